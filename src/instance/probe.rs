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
        let inner = InstanceScope { evaluator: self, instance, repetition: &Repetition::Single };
        Interpreter::new(&WithLocal { inner, name: Name::Local(name.into()), value }, &self.work).eval(expr)
    }
}

/// An instance's scope with one more local.
struct WithLocal<'a, 'w> {
    inner: InstanceScope<'a, 'w>,
    name: Name,
    value: &'a Value,
}

impl Scope for WithLocal<'_, '_> {
    fn named(&self, expr: &Expr) -> Option<Evaluated> {
        if Name::of(expr).as_ref() == Some(&self.name) { Some(Ok(self.value.clone())) } else { self.inner.named(expr) }
    }

    fn files(&self) -> Option<(&dyn Files, &Path)> {
        self.inner.files()
    }

    fn laid_over(&self, path: &Path) -> LaidOver<'_> {
        self.inner.laid_over(path)
    }

    fn working_dir(&self) -> Option<&Path> {
        self.inner.working_dir()
    }
}
