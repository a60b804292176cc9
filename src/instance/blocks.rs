//! The values of resources, data sources and module calls.

use super::{CalledBy, Evaluator, Instance, Repetition};
use crate::base::address::{BlockAddr, Key, ResourceMode};
use crate::base::limits::Fuel;
use crate::base::source::Word;
use crate::eval::value::{Cause, Marks, Type, Value, marks_by_name};
use crate::model::module::{Decl, Module, Name};
use crate::syntax::{Attribute, Expr};
use std::rc::Rc;

/// Whatever lies further away is taken to hold a resource.
const MAX_DEPENDENCY_DEPTH: usize = 4;
const STEPS_FOR_AN_INSTANCE: usize = 8;

impl Evaluator<'_> {
    pub(super) fn block(&self, instance: &Rc<Instance>, block: &BlockAddr, decl: Decl<'_>) -> Value {
        let arguments = if block.is_module() { Vec::new() } else { arguments_that_may_be_secret(decl) };
        self.block_with(instance, block, decl, &arguments)
    }

    /// Of its attributes, only those that `arguments` set can be secret.
    pub(super) fn block_with(
        &self,
        instance: &Rc<Instance>,
        block: &BlockAddr,
        decl: Decl<'_>,
        arguments: &[&Attribute],
    ) -> Value {
        let expansion = self.expand(instance, block);
        let deployed = if block.has_mode(ResourceMode::Data) { self.deployed(instance, block) } else { None };

        let one = |repetition: &Repetition| {
            if let Err(past) = self.work.spend(STEPS_FOR_AN_INSTANCE) {
                return Value::failed(&past);
            }
            let value = match block {
                BlockAddr::Module(_) => return self.outputs(instance, block, repetition),
                _ if block.has_mode(ResourceMode::Managed) => Value::unknown(Cause::Resource(block.to_string().into())),
                _ if block.has_mode(ResourceMode::Ephemeral) => {
                    Value::unknown(Cause::Apply(block.to_string().into())).marked(Marks::EPHEMERAL)
                }
                _ if self.is_read_at_apply(instance, repetition, decl) => {
                    Value::unknown(Cause::Apply(format!("{block}, which waits for other resources").into()))
                }
                _ => match deployed.as_ref().and_then(|deployed| deployed.get(&repetition.key())) {
                    Some(attributes) => with_secrets_marked(block, attributes).marked(Marks::FROM_STATE),
                    None => Value::unknown(Cause::Data(block.to_string().into())),
                },
            };
            value
                .identified_by(identity(instance, block, repetition))
                .with_secret_attributes(self.secret_arguments(instance, repetition, arguments))
        };
        let doubts = expansion.marks - Marks::SECRET;
        match &expansion.instances[..] {
            [Repetition::Single] => match decl.enabled_by().map(|enabled| self.value(instance, enabled)) {
                None => one(&Repetition::Single),
                Some(enabled) => match enabled.to_bool() {
                    Ok(true) => one(&Repetition::Single).marked(enabled.marks - Marks::SECRET),
                    Ok(false) => Value::null().marked(enabled.marks - Marks::SECRET),
                    Err(_) => Value::unknown_from([&enabled, &one(&Repetition::Single)]),
                },
            },
            [any @ Repetition::Unknown(count)] => {
                let ty = if decl.has("count") { Type::list(Type::Any) } else { Type::map(Type::Any) };
                Value::unknown_from([count, &one(any)]).typed(ty)
            }
            all if decl.has("count") => Value::tuple(all.iter().map(one)).marked(doubts),
            all => Value::object(all.iter().filter_map(|repetition| match repetition {
                Repetition::Each(key, _) => Some((key.clone(), one(repetition))),
                _ => None,
            }))
            .marked(doubts),
        }
    }

    fn outputs(&self, instance: &Rc<Instance>, block: &BlockAddr, repetition: &Repetition) -> Value {
        let Some(child) = self.child(instance, block, repetition) else {
            return Value::unknown(Cause::RemoteModule(block.to_string().into()))
                .identified_by(identity(instance, block, repetition));
        };
        let module = self.workspace.module(child.module);
        if !module.problems.is_empty() {
            return Value::unknown(Cause::Unreadable(block.to_string().into()));
        }
        Value::object(module.declarations().filter_map(|decl| match decl.name {
            Name::Output(output) => Some((output.clone(), self.named(&child, decl.name))),
            _ => None,
        }))
    }

    /// The engine marks an attribute that is set to something sensitive. `terraform_data` hands its input on as `output`.
    fn secret_arguments(
        &self,
        instance: &Rc<Instance>,
        repetition: &Repetition,
        arguments: &[&Attribute],
    ) -> Vec<(Word, Marks)> {
        let secret = |argument: &&Attribute| {
            let value = self.value_in(instance, repetition, argument.value());
            let inside = if value.is_secret() { value.marks & Marks::SECRET_INSIDE } else { Marks::SECRET_INSIDE };
            value.deep_marks().intersects(Marks::SECRET).then(|| (argument.name.clone(), Marks::SENSITIVE | inside))
        };
        let with_output =
            |(name, marks)| (name == "input").then(|| ("output".into(), marks)).into_iter().chain([(name, marks)]);
        arguments.iter().filter_map(secret).flat_map(with_output).collect()
    }

    /// In a new environment, a data source that depends on a resource is not read until apply.
    fn is_read_at_apply(&self, instance: &Rc<Instance>, repetition: &Repetition, decl: Decl<'_>) -> bool {
        let is_late = |expr: &Expr| self.value_in(instance, repetition, expr).deep_cause().is_some_and(Cause::is_late);
        let call_waits = |call: &CalledBy| {
            let module = self.workspace.module(call.parent.module);
            module
                .block(&call.block)
                .and_then(|decl| decl.value("depends_on"))
                .is_some_and(|list| names_a_resource(module, list, true, 0, &Fuel::new()))
        };
        let module = self.workspace.module(instance.module);
        decl.attributes().into_iter().any(|(_, attribute)| {
            names_a_resource(module, attribute.value(), attribute.name == "depends_on", 0, &Fuel::new())
        }) || std::iter::successors(instance.called_by.as_ref(), |call| call.parent.called_by.as_ref()).any(call_waits)
            || decl.arguments().into_iter().any(|(_, expr)| is_late(expr))
    }
}

fn arguments_that_may_be_secret(decl: Decl<'_>) -> Vec<&Attribute> {
    let refers =
        |node: &Expr| Name::of(node).is_some() || node.call("sensitive").is_some() || node.keyword() == Some("each");
    let planned = decl.planned_attributes().map(|(_, attribute)| attribute);
    planned
        .filter(|own| {
            (own.may_refer() || own.may_mention("sensitive") || own.may_mention("each")) && own.value().any(&refers)
        })
        .collect()
}

/// Whether the expression refers to a managed resource. What it depends on counts too, for a `depends_on`.
fn names_a_resource(module: &Module, expr: &Expr, is_dependency: bool, depth: usize, fuel: &Fuel) -> bool {
    expr.any(&|node| match Name::of(node) {
        Some(Name::Block(block)) if block.has_mode(ResourceMode::Managed) => true,
        Some(name) if is_dependency => match module.get(&name) {
            Some(decl)
                if depth < MAX_DEPENDENCY_DEPTH
                    && fuel.take_step()
                    && !matches!(name, Name::Block(BlockAddr::Module(_)) | Name::Variable(_)) =>
            {
                decl.attributes()
                    .into_iter()
                    .any(|(_, attribute)| names_a_resource(module, attribute.value(), true, depth + 1, fuel))
            }
            _ => true,
        },
        _ => false,
    })
}

/// What tells an instance from its siblings: after a removal, the place that its item had before.
fn identity(instance: &Instance, block: &BlockAddr, repetition: &Repetition) -> Option<Key> {
    match (repetition, &instance.removal) {
        (Repetition::Index(index), Some(removal)) if *index >= removal.position && removal.family.contains(block) => {
            Some(Key::Index(index + 1))
        }
        _ => repetition.key(),
    }
}

fn with_secrets_marked(block: &BlockAddr, attributes: &Value) -> Value {
    let address = block.to_string();
    let entries = attributes.as_entries().into_iter().flatten();
    Value::object(entries.map(|(name, value)| (name.clone(), value.clone().marked(marks_by_name(&address, name)))))
        .marked(attributes.marks)
}
