//! The values of the names that a module declares: variables, locals, outputs and blocks.

use super::evaluator::Evaluator;
use super::module_instance::{Instance, Progress};
use crate::eval::value::{Cause, Marks, Summarise, Type, Value, convert};
use crate::model::module::{Decl, Name};
use crate::model::workspace::{default_of, variable_type};
use std::rc::Rc;

/// The steps that converting a value takes, for each part of the result.
const STEPS_FOR_A_PART: usize = 2;
/// The conversion of a value with more parts than this is cached.
const MOST_PARTS_CONVERTED_AGAIN: usize = 32;

impl Evaluator<'_> {
    /// The value of a declared name. It is computed on first use.
    pub fn named(&self, instance: &Rc<Instance>, name: &Name) -> Value {
        let module = self.workspace.module(instance.module);
        if let Some(problem) = module.problems.first() {
            let file_name = problem.path.file_name().unwrap_or_default().to_string_lossy();
            return Value::unknown(Cause::Unreadable(file_name.into()));
        }
        let Some(decl) = module.get(name) else { return Value::unsupported("a name that is not declared") };
        let cache = &instance.cache.declarations;
        match cache.borrow().get(&decl.number) {
            Some(Progress::Done(value)) => return value.clone(),
            Some(Progress::Evaluating) => return Value::unsupported("a value that depends on itself"),
            None => {}
        }
        cache.borrow_mut().insert(decl.number, Progress::Evaluating);
        let value = self.work.step(|| Ok(self.compute(instance, decl))).unwrap_or_else(|limit| Value::failed(&limit));
        cache.borrow_mut().insert(decl.number, Progress::Done(value.clone()));
        value
    }

    fn compute(&self, instance: &Rc<Instance>, decl: Decl<'_>) -> Value {
        if decl.is_ambiguous() {
            return Value::unsupported("a name that is declared twice, or differently for OpenTofu")
                .marked(declared_marks(decl));
        }
        let without_value = || Value::unsupported("a declaration without a value");
        match decl.name {
            Name::Variable(variable) => self.variable(instance, variable, decl).marked(declared_marks(decl)),
            Name::Block(block) => self.block(instance, block, decl),
            Name::Local(_) => decl.local_value().map_or_else(without_value, |expr| self.value(instance, expr)),
            Name::Output(_) | Name::Provider(_) => {
                let value = decl.value("value").map_or_else(without_value, |expr| self.value(instance, expr));
                let doubt = if self.workspace.is_unpinned(instance.module) { Marks::UNPINNED } else { Marks::empty() };
                self.with_declared_type(instance, &value, decl).marked(declared_marks(decl) | doubt)
            }
        }
    }

    fn variable(&self, instance: &Instance, name: &str, decl: Decl<'_>) -> Value {
        let default = || {
            default_of(decl, self.declared_type(instance, decl).as_ref())
                .unwrap_or_else(|| Value::unsupported(format!("`var.{name}`, which its caller does not set")))
        };
        let given = if let Some(call) = &instance.called_by {
            let block = self.workspace.module(call.parent.module).block(&call.block);
            match block.and_then(|block| block.value(name)) {
                Some(argument) => self.value_in(&call.parent, &call.repetition, argument),
                None => default(),
            }
        } else if let Some(inputs) = &instance.probe {
            inputs.variables.get(name).cloned().unwrap_or_else(|| Value::unknown(Cause::Caller(name.into())))
        } else if let Some(deployment) = self.deployment_of(instance) {
            deployment.value_of(name, decl, self.declared_type(instance, decl).as_ref())
        } else {
            Value::unknown(Cause::Caller(name.into()))
        };
        let takes_default = given.is_null() && decl.flag("nullable") == Some(false);
        let chosen = if takes_default { default().marked(given.marks) } else { given };
        self.with_declared_type(instance, &chosen, decl)
    }

    fn declared_type(&self, instance: &Instance, decl: Decl<'_>) -> Option<Type> {
        self.types.borrow_mut().entry((instance.module, decl.number)).or_insert_with(|| variable_type(decl)).clone()
    }

    /// Converts the value of a variable or an output to its declared type. One that does not fit becomes unknown.
    fn with_declared_type(&self, instance: &Instance, value: &Value, decl: Decl<'_>) -> Value {
        let converted = match self.declared_type(instance, decl) {
            None => None,
            Some(Type::Any) => Some(value.clone()),
            Some(ty) if value.summary().parts <= MOST_PARTS_CONVERTED_AGAIN => self.convert(value, &ty),
            Some(ty) => {
                let key = (instance.module, decl.number, value.clone());
                self.conversions.borrow_mut().entry(key).or_insert_with(|| self.convert(value, &ty)).clone()
            }
        };
        converted.unwrap_or_else(|| {
            Value::unknown_from([value, &Value::unsupported("a value that does not fit its declared type")])
        })
    }

    /// Returns `None` if the value does not fit, or if the budget is used up.
    fn convert(&self, value: &Value, ty: &Type) -> Option<Value> {
        if self.work.is_exhausted() {
            return None;
        }
        let converted = convert(value, ty).ok()?;
        self.work.spend(STEPS_FOR_A_PART * converted.summary().parts).ok()?;
        Some(converted)
    }
}

/// The marks from `sensitive = true` and `ephemeral = true`.
fn declared_marks(decl: Decl<'_>) -> Marks {
    let flags = [("sensitive", Marks::SENSITIVE), ("ephemeral", Marks::EPHEMERAL)];
    flags.into_iter().filter(|(flag, _)| decl.flag(flag) == Some(true)).map(|(_, mark)| mark).collect()
}
