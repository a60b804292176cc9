//! Asking what a module would give with other inputs.

use super::evaluator::Evaluator;
use super::module_instance::{Instance, ProbeInputs, Removal};
use super::repetition::Repetition;
use super::scope::InstanceScope;
use crate::base::source::Word;
use crate::eval::value::{Evaluated, Value};
use crate::eval::{Files, Interpreter, LaidOver, Scope};
use crate::model::module::Name;
use crate::syntax::Expr;
use std::path::Path;
use std::rc::Rc;

impl Evaluator<'_> {
    /// Finds in this evaluator the instance that corresponds to one from another evaluator.
    pub fn same_instance_as(&self, instance: &Instance) -> Option<Rc<Instance>> {
        match (&instance.called_by, instance.deployment) {
            (Some(call), _) => self.child(&self.same_instance_as(&call.parent)?, &call.block, &call.repetition),
            (None, Some(deployment)) => Some(self.root(deployment)),
            (None, None) => Some(self.with_unknown_inputs(instance.module)),
        }
    }

    /// A copy of the instance, as it would be after an item is removed from one of its lists.
    pub fn after_removal(&self, instance: &Instance, removal: Removal) -> Rc<Instance> {
        Rc::new(Instance {
            called_by: instance.called_by.clone(),
            path: instance.path.clone(),
            removal: Some(removal),
            ..self.new_instance(instance.module, instance.deployment)
        })
    }

    /// A copy of the instance that has these inputs and no caller.
    pub fn probe(&self, like: &Instance, inputs: ProbeInputs) -> Rc<Instance> {
        Rc::new(Instance { probe: Some(Rc::new(inputs)), ..self.new_instance(like.module, like.deployment) })
    }

    /// The variables that have been read in the instance so far.
    pub fn variables_read(&self, instance: &Instance) -> Vec<Word> {
        let evaluated = instance.cache.declarations.borrow();
        let variables = self.workspace.module(instance.module).variables();
        variables.filter(|(_, decl)| evaluated.contains_key(&decl.number)).map(|(name, _)| name.into()).collect()
    }

    /// Evaluates an expression as if the module had a local of this name and value, as code that we plan to write may.
    pub fn eval_with_local(&self, instance: &Rc<Instance>, expr: &Expr, name: &str, value: &Value) -> Evaluated {
        let local = Some(Name::Local(name.into()));
        let given = |node: &Expr| if Name::of(node) == local { Some(value.clone()) } else { None };
        self.eval_with(instance, &Repetition::Single, expr, &given)
    }

    /// Evaluates an expression in which some nodes have the values that `given` returns for them.
    pub fn eval_with(
        &self,
        instance: &Rc<Instance>,
        repetition: &Repetition,
        expr: &Expr,
        given: &dyn Fn(&Expr) -> Option<Value>,
    ) -> Evaluated {
        let inner = InstanceScope { evaluator: self, instance, repetition };
        Interpreter::new(&WithGivenValues { inner, given }, &self.work).eval(expr)
    }
}

struct WithGivenValues<'a, 'w> {
    inner: InstanceScope<'a, 'w>,
    given: &'a dyn Fn(&Expr) -> Option<Value>,
}

impl Scope for WithGivenValues<'_, '_> {
    fn named(&self, expr: &Expr) -> Option<Evaluated> {
        (self.given)(expr).map(Ok).or_else(|| self.inner.named(expr))
    }

    fn named_for(&self, expr: &Expr, attribute: &str) -> Option<Value> {
        self.inner.named_for(expr, attribute)
    }

    fn files(&self) -> Option<(&dyn Files, &Path)> {
        self.inner.files()
    }

    fn laid_over(&self, path: &Path) -> LaidOver<'_> {
        self.inner.laid_over(path)
    }

    fn stands_for_every_checkout(&self) -> bool {
        self.inner.stands_for_every_checkout()
    }

    fn working_dir(&self) -> Option<&Path> {
        self.inner.working_dir()
    }
}
