//! Asking what a module would give with other inputs.

use super::names::InstanceScope;
use super::{Evaluator, Instance, Repetition};
use crate::base::source::Word;
use crate::eval::value::{Evaluated, Value};
use crate::eval::{Files, Interpreter, LaidOver, Scope};
use crate::model::module::Name;
use crate::syntax::Expr;
use std::collections::BTreeMap;
use std::path::Path;
use std::rc::Rc;

/// All that a probe knows of its deployment besides the files. Other variables and every data source are unknown.
#[derive(Clone, Default)]
pub struct ProbeInputs {
    pub variables: BTreeMap<Word, Value>,
    pub workspace: Option<String>,
}

impl Evaluator<'_> {
    /// A copy of the instance that has these inputs and no caller.
    pub fn probe(&self, like: &Instance, inputs: ProbeInputs) -> Rc<Instance> {
        Rc::new(Instance { probe: Some(Rc::new(inputs)), ..self.blank(like.module, like.deployment) })
    }

    /// The variables that have been read in the instance so far.
    pub fn variables_read(&self, instance: &Instance) -> Vec<Word> {
        let values = instance.values.borrow();
        let variables = self.workspace.module(instance.module).variables();
        variables.filter(|(_, decl)| values.contains_key(&decl.number)).map(|(name, _)| name.into()).collect()
    }

    /// The value of `terraform.workspace`, if that is known.
    pub fn workspace_name<'i>(&'i self, instance: &'i Instance) -> Option<&'i str> {
        match &instance.probe {
            Some(inputs) => inputs.workspace.as_deref(),
            None => self.deployment_of(instance)?.workspace.as_deref(),
        }
    }

    /// Evaluates an expression that reads a local which is not written yet.
    pub fn eval_with_local(&self, instance: &Rc<Instance>, expr: &Expr, name: &str, value: &Value) -> Evaluated {
        let inner = InstanceScope { evaluator: self, instance, repetition: &Repetition::Single };
        Interpreter::new(&WithLocal { inner, name: Name::Local(name.into()), value }, &self.work).eval(expr)
    }
}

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
