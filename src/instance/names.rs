//! The values of variables, locals, outputs and blocks.

use super::{Evaluator, Instance, Repetition};
use crate::base::address::{BlockAddr, Key, ResourceMode};
use crate::base::provider_facts::IDENTITY_ATTRIBUTES;
use crate::eval::value::{Cause, Evaluated, Marks, Summarise, Type, Value, convert};
use crate::eval::{Files, LaidOver, Scope};
use crate::model::module::{Decl, Name, meta_reference};
use crate::model::workspace::{default_of, variable_type};
use crate::syntax::{Block, Expr};
use std::path::Path;
use std::rc::Rc;

const STEPS_FOR_A_PART: usize = 2;
const MOST_PARTS_CONVERTED_AGAIN: usize = 32;

pub(super) struct InstanceScope<'a, 'w> {
    pub evaluator: &'a Evaluator<'w>,
    pub instance: &'a Rc<Instance>,
    pub repetition: &'a Repetition,
}

impl Scope for InstanceScope<'_, '_> {
    fn named(&self, expr: &Expr) -> Option<Evaluated> {
        if let Some(removal) = self.instance.removal.as_ref().filter(|removal| removal.list == *expr) {
            return Some(Ok(removal.shorter.clone()));
        }
        expr.member()?;
        let by_name = || Some(self.evaluator.named(self.instance, &Name::of(expr)?));
        self.meta(expr).or_else(by_name).or_else(|| self.single_output(expr)).map(Ok)
    }

    /// A resource's arguments are evaluated only to find which attributes are secret, and most reads are of others.
    fn named_for(&self, expr: &Expr, attribute: &str) -> Option<Value> {
        let (evaluator, instance) = (self.evaluator, self.instance);
        let is_identity = IDENTITY_ATTRIBUTES.contains(&attribute)
            && instance.removal.as_ref().is_none_or(|removal| removal.list != *expr);
        let block = is_identity.then(|| Name::block_of(expr))?.filter(|block| block.has_mode(ResourceMode::Managed))?;
        let module = Some(evaluator.workspace.module(instance.module)).filter(|module| module.problems.is_empty())?;
        let decl = module.block(&block).filter(|decl| !decl.is_ambiguous())?;

        let is_configured = |(_, part): (_, &Block)| part.body.attribute(attribute).is_some();
        if decl.occurrences().any(is_configured) {
            return None;
        }
        if let Some(known) = instance.bare_resources.borrow().get(&decl.number) {
            return Some(known.clone());
        }
        let value = evaluator.block_with(instance, &block, decl, &[]);
        instance.bare_resources.borrow_mut().insert(decl.number, value.clone());
        Some(value)
    }

    fn files(&self) -> Option<(&dyn Files, &Path)> {
        Some((self.evaluator.files, &self.evaluator.workspace.module(self.instance.module).dir))
    }

    fn laid_over(&self, path: &Path) -> LaidOver<'_> {
        self.evaluator.laid_over(self.instance, path)
    }

    fn stands_for_every_checkout(&self) -> bool {
        self.instance.deployment.is_none() || self.instance.probe.is_some()
    }

    fn working_dir(&self) -> Option<&Path> {
        let deployment = self
            .evaluator
            .deployment_of(self.instance)
            .filter(|deployment| !deployment.is_stand_in() && !deployment.is_terragrunt)?;
        Some(&self.evaluator.workspace.module(deployment.root).dir)
    }
}

impl InstanceScope<'_, '_> {
    fn meta(&self, expr: &Expr) -> Option<Value> {
        Some(match (meta_reference(expr)?, self.repetition) {
            (("count", "index"), Repetition::Index(index)) => (*index).into(),
            (("each", "key"), Repetition::Each(key, _)) => key.as_str().into(),
            (("each", "value"), Repetition::Each(_, value)) => value.clone(),
            (("each", "value"), Repetition::Unknown(collection)) => collection.unknown_part(None),
            (("count" | "each", _), Repetition::Unknown(collection)) => collection.clone().typed(Type::Any),
            (("path", "module"), _) => self.module_path(),
            (("path", "root" | "cwd"), _) if self.working_dir().is_none() => {
                Value::unknown(Cause::Caller("path.root".into()))
            }
            (("path", "root"), _) => ".".into(),
            (("path", "cwd"), _) => Value::from(".").marked(Marks::LOCATION),
            (("terraform" | "tofu", "workspace"), _) => {
                let known = self.evaluator.workspace_name(self.instance);
                known.map_or(Value::unknown(Cause::Workspace).typed(Type::String), Value::from)
            }
            (("self", _), _) => Value::unknown(Cause::Apply("self".into())),
            _ => return None,
        })
    }

    fn module_path(&self) -> Value {
        let dir = &self.evaluator.workspace.module(self.instance.module).dir;
        match self.working_dir() {
            Some(root) if root == dir => ".".into(),
            _ => Value::from(dir.to_string_lossy().as_ref()).marked(Marks::LOCATION),
        }
    }

    /// Reads `module.name.output` or `module.name[0].output` alone, since the other outputs may depend on the reader.
    fn single_output(&self, expr: &Expr) -> Option<Value> {
        let (call, output) = expr.member()?;
        let (block, key) = match call.lookup() {
            Some((block, key)) => (
                block,
                Some(key.string().map(|name| Key::Name(name.to_owned())).or(key.whole_number().map(Key::Index))?),
            ),
            None => (call, None),
        };
        let block = Name::block_of(block).filter(BlockAddr::is_module)?;
        if self.evaluator.workspace.module(self.instance.module).block(&block)?.enabled_by().is_some() {
            return None;
        }
        let expansion = self.evaluator.expand(self.instance, &block);
        let repetition = expansion.find(key.as_ref())?;
        let child = self.evaluator.child(self.instance, &block, repetition)?;
        let output = Name::Output(output.into());
        self.evaluator.workspace.module(child.module).get(&output)?;
        Some(self.evaluator.named(&child, &output))
    }
}

impl Evaluator<'_> {
    pub fn named(&self, instance: &Rc<Instance>, name: &Name) -> Value {
        let module = self.workspace.module(instance.module);
        if let Some(problem) = module.problems.first() {
            return Value::unknown(Cause::Unreadable(
                problem.path.file_name().unwrap_or_default().to_string_lossy().into(),
            ));
        }
        let Some(decl) = module.get(name) else { return Value::unsupported("a name that is not declared") };
        if let Some(known) = instance.values.borrow().get(&decl.number) {
            return known.clone().unwrap_or_else(|| Value::unsupported("a value that depends on itself"));
        }
        instance.values.borrow_mut().insert(decl.number, None);
        let value = self.work.step(|| Ok(self.compute(instance, decl))).unwrap_or_else(|past| Value::failed(&past));
        instance.values.borrow_mut().insert(decl.number, Some(value.clone()));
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
                self.conform(instance, &value, decl).marked(declared_marks(decl))
            }
        }
    }

    fn variable(&self, instance: &Instance, name: &str, decl: Decl<'_>) -> Value {
        let default = || {
            default_of(decl, self.declared_type(instance, decl).as_ref())
                .unwrap_or_else(|| Value::unsupported(format!("`var.{name}`, which its caller does not set")))
        };
        let given = match (&instance.called_by, self.deployment_of(instance)) {
            (Some(call), _) => {
                match self.workspace.module(call.parent.module).block(&call.block).and_then(|block| block.value(name)) {
                    Some(argument) => self.value_in(&call.parent, &call.repetition, argument),
                    None => default(),
                }
            }
            (None, Some(deployment)) if instance.probe.is_none() => {
                deployment.value_of(name, decl, self.declared_type(instance, decl).as_ref())
            }
            (None, _) => {
                let probed = instance.probe.as_ref().and_then(|inputs| inputs.variables.get(name));
                probed.cloned().unwrap_or_else(|| Value::unknown(Cause::Caller(name.into())))
            }
        };
        let chosen =
            if given.is_null() && decl.flag("nullable") == Some(false) { default().marked(given.marks) } else { given };
        self.conform(instance, &chosen, decl)
    }

    fn declared_type(&self, instance: &Instance, decl: Decl<'_>) -> Option<Type> {
        self.types.borrow_mut().entry((instance.module, decl.number)).or_insert_with(|| variable_type(decl)).clone()
    }

    fn conform(&self, instance: &Instance, value: &Value, decl: Decl<'_>) -> Value {
        let convert = |ty: &Type| {
            self.work.spend(0).ok()?;
            let converted = convert(value, ty).ok()?;
            self.work.spend(STEPS_FOR_A_PART * converted.summary().parts).ok().map(|()| converted)
        };
        let converted = self.declared_type(instance, decl).and_then(|ty| match ty {
            Type::Any => Some(value.clone()),
            _ if value.summary().parts <= MOST_PARTS_CONVERTED_AGAIN => convert(&ty),
            _ => {
                let key = (instance.module, decl.number, value.clone());
                self.conversions.borrow_mut().entry(key).or_insert_with(|| convert(&ty)).clone()
            }
        });
        converted.unwrap_or_else(|| {
            Value::unknown_from([value, &Value::unsupported("a value that does not fit its declared type")])
        })
    }
}

fn declared_marks(decl: Decl<'_>) -> Marks {
    let flags = [("sensitive", Marks::SENSITIVE), ("ephemeral", Marks::EPHEMERAL)];
    flags.into_iter().filter(|(flag, _)| decl.flag(flag) == Some(true)).map(|(_, mark)| mark).collect()
}
