//! The values of resources, data sources and module calls.

use super::evaluator::Evaluator;
use super::module_instance::{CalledBy, Instance};
use super::repetition::Repetition;
use crate::base::address::{BlockAddr, Key, ResourceMode, position_in};
use crate::base::limits::Fuel;
use crate::base::source::Word;
use crate::eval::value::{Cause, Marks, NoCopy, Type, Value, marks_by_name};
use crate::model::module::{Decl, Module, Name};
use crate::model::schemas::Schemas;
use crate::syntax::{Attribute, Expr};
use std::rc::Rc;

/// How far `depends_on` is followed. Whatever lies further away is assumed to depend on a resource.
const MAX_DEPENDENCY_DEPTH: usize = 4;
const STEPS_FOR_AN_INSTANCE: usize = 8;

/// What will be read of a block's instances.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reading {
    Anything,
    OnlyIds,
}

impl Evaluator<'_> {
    /// The value of a reference to the whole block.
    pub(super) fn block(&self, instance: &Rc<Instance>, block: &BlockAddr, decl: Decl<'_>) -> Value {
        self.block_with(instance, block, decl, Reading::Anything)
    }

    /// Like [`block`](Self::block), but it may leave out what will not be read.
    pub(super) fn block_with(
        &self,
        instance: &Rc<Instance>,
        block: &BlockAddr,
        decl: Decl<'_>,
        reading: Reading,
    ) -> Value {
        let needs_arguments = reading == Reading::Anything && !block.is_module();
        let arguments = &if needs_arguments { arguments_that_may_be_secret(decl) } else { Vec::new() };
        let expansion = self.expand(instance, block);
        let deployed = if block.has_mode(ResourceMode::Data) {
            self.deployed(instance, block)
        } else {
            self.resource_in_state(instance, block, &expansion)
        };

        let one = |repetition: &Repetition| {
            if let Err(limit) = self.work.spend(STEPS_FOR_AN_INSTANCE) {
                return Value::failed(&limit);
            }
            let BlockAddr::Resource { mode, .. } = block else { return self.outputs(instance, block, repetition) };
            let in_state = deployed.as_ref().and_then(|deployed| deployed.get(&identity(instance, block, repetition)));
            let value = match mode {
                ResourceMode::Managed => match in_state {
                    Some(attributes) => {
                        with_secrets_marked(block, attributes, self.workspace.schemas()).marked(Marks::FROM_STATE)
                    }
                    None if needs_arguments => Value::unknown(Cause::Resource(block.to_string().into()))
                        .with_known_attributes(self.known_attributes(instance, repetition, block, decl)),
                    None => Value::unknown(Cause::Resource(block.to_string().into())),
                },
                ResourceMode::Ephemeral => {
                    Value::unknown(Cause::Apply(block.to_string().into())).marked(Marks::EPHEMERAL)
                }
                ResourceMode::Data => self.data_source(instance, repetition, block, decl, in_state),
            };
            let mut secrets = self.secret_arguments(instance, repetition, arguments);
            secrets.extend_from_slice(self.workspace.schemas().secrets_of(block));
            value.identified_by(identity(instance, block, repetition)).with_secret_attributes(secrets)
        };
        // Our doubts about which instances there are pass to the value. A secret `count` does not make it secret.
        let doubts = expansion.marks - Marks::SECRET;
        match &expansion.instances[..] {
            [Repetition::Single] => {
                let Some(condition) = decl.enabled_by() else { return one(&Repetition::Single) };
                let enabled = self.value(instance, condition);
                match enabled.to_bool() {
                    Ok(true) => one(&Repetition::Single).marked(enabled.marks - Marks::SECRET),
                    Ok(false) => Value::null().marked(enabled.marks - Marks::SECRET),
                    Err(_) => Value::unknown_from([&enabled, &one(&Repetition::Single)]),
                }
            }
            [any @ Repetition::Unknown(count)] => {
                let ty = if decl.has("count") { Type::list(Type::Any) } else { Type::map(Type::Any) };
                Value::unknown_from([count, &one(any)]).typed(ty)
            }
            all if decl.has("count") => Value::tuple(all.iter().map(one)).marked(doubts),
            all => {
                let entries = all.iter().filter_map(|repetition| match repetition {
                    Repetition::Each(key, _) => Some((key.clone(), one(repetition))),
                    _ => None,
                });
                Value::object(entries).marked(doubts)
            }
        }
    }

    /// One instance of a data source. It is known only from the state, and only if a new environment could read it too.
    fn data_source(
        &self,
        instance: &Rc<Instance>,
        repetition: &Repetition,
        block: &BlockAddr,
        decl: Decl<'_>,
        in_state: Option<&Value>,
    ) -> Value {
        let is_read_already = self.resources_in_state.is_some() && in_state.is_some();
        if !is_read_already && self.is_read_at_apply(instance, repetition, decl) {
            return Value::unknown(Cause::Apply(format!("{block}, which waits for other resources").into()));
        }
        match in_state {
            Some(attributes) => {
                with_secrets_marked(block, attributes, self.workspace.schemas()).marked(Marks::FROM_STATE)
            }
            None => Value::unknown(Cause::Data(block.to_string().into())),
        }
    }

    /// One instance of a module call: an object of its outputs.
    fn outputs(&self, instance: &Rc<Instance>, block: &BlockAddr, repetition: &Repetition) -> Value {
        let Some(child) = self.child(instance, block, repetition) else {
            let why = self.callee(instance, block).err().unwrap_or(NoCopy::Missing);
            return Value::unknown(Cause::RemoteModule(block.to_string().into(), why))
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

    /// The attributes that the engine marks because they are set to something sensitive.
    fn secret_arguments(
        &self,
        instance: &Rc<Instance>,
        repetition: &Repetition,
        arguments: &[&Attribute],
    ) -> Vec<(Word, Marks)> {
        let mut secrets = Vec::new();
        for argument in arguments {
            let value = self.value_in(instance, repetition, argument.value());
            if !value.deep_marks().intersects(Marks::SECRET) {
                continue;
            }
            let is_secret_as_a_whole = value.is_secret() && !value.marks.contains(Marks::SECRET_INSIDE);
            let marks = if is_secret_as_a_whole { Marks::SENSITIVE } else { Marks::SENSITIVE | Marks::SECRET_INSIDE };
            // `terraform_data` hands its `input` on as `output`.
            if argument.name == "input" {
                secrets.push(("output".into(), marks));
            }
            secrets.push((argument.name.clone(), marks));
        }
        secrets
    }

    /// In a new environment, a data source that depends on a resource is not read until apply.
    fn is_read_at_apply(&self, instance: &Rc<Instance>, repetition: &Repetition, decl: Decl<'_>) -> bool {
        let is_late = |expr: &Expr| {
            self.value_in(instance, repetition, expr).deep_cause().is_some_and(Cause::is_known_after_apply)
        };
        let call_waits = |call: &CalledBy| {
            let caller = self.workspace.module(call.parent.module);
            let depends_on = caller.block(&call.block).and_then(|decl| decl.value("depends_on"));
            depends_on.is_some_and(|list| may_depend_on_a_resource(caller, list, 0, &Fuel::new()))
        };
        let module = self.workspace.module(instance.module);
        let attribute_waits = |attribute: &Attribute| {
            if attribute.name == "depends_on" {
                may_depend_on_a_resource(module, attribute.value(), 0, &Fuel::new())
            } else {
                names_a_resource(attribute.value())
            }
        };
        decl.attributes().into_iter().any(|(_, attribute)| attribute_waits(attribute))
            || instance.calls().any(call_waits)
            || decl.arguments().into_iter().any(|(_, expr)| is_late(expr))
    }
}

/// An argument can be secret only if it refers to something, or calls `sensitive`.
fn arguments_that_may_be_secret(decl: Decl<'_>) -> Vec<&Attribute> {
    // A look at the text spares parsing most values.
    let is_worth_parsing = |attribute: &Attribute| {
        attribute.may_refer() || attribute.may_mention("sensitive") || attribute.may_mention("each")
    };
    let may_be_secret =
        |node: &Expr| Name::of(node).is_some() || node.call("sensitive").is_some() || node.keyword() == Some("each");
    let planned = decl.planned_attributes().map(|(_, attribute)| attribute);
    planned.filter(|attribute| is_worth_parsing(attribute) && attribute.value().any(&may_be_secret)).collect()
}

/// Whether the expression itself refers to a managed resource.
fn names_a_resource(expr: &Expr) -> bool {
    expr.any(&|node| Name::block_of(node).is_some_and(|block| block.has_mode(ResourceMode::Managed)))
}

/// Whether the expression may depend on a managed resource, directly or through other declarations.
fn may_depend_on_a_resource(module: &Module, expr: &Expr, depth: usize, fuel: &Fuel) -> bool {
    expr.any(&|node| {
        let Some(name) = Name::of(node) else { return false };
        if name.as_block().is_some_and(|block| block.has_mode(ResourceMode::Managed)) {
            return true;
        }
        // Whatever we do not follow may lead to one.
        let Some(decl) = module.get(&name) else { return true };
        let leads_to_another_module = matches!(name, Name::Block(BlockAddr::Module(_)) | Name::Variable(_));
        if depth >= MAX_DEPENDENCY_DEPTH || !fuel.take_step() || leads_to_another_module {
            return true;
        }
        let attributes = decl.attributes();
        attributes.iter().any(|(_, attribute)| may_depend_on_a_resource(module, attribute.value(), depth + 1, fuel))
    })
}

/// What tells an instance from its siblings. After a removal, that is the index that its item had before.
fn identity(instance: &Instance, block: &BlockAddr, repetition: &Repetition) -> Option<Key> {
    let key = repetition.key()?;
    let Some(removal) = instance.removal.as_ref().filter(|removal| removal.family.contains(block)) else {
        return Some(key);
    };
    Some(match key {
        Key::Index(index) if index >= removal.position => Key::Index(index + 1),
        Key::Name(ref name) => match position_in(name) {
            Some(index) if index >= removal.position => Key::Name((index + 1).to_string()),
            _ => key,
        },
        Key::Index(_) => key,
    })
}

/// Marks the attributes that are secret judging by their names, or by the provider's schema.
fn with_secrets_marked(block: &BlockAddr, attributes: &Value, schemas: &Schemas) -> Value {
    let address = block.to_string();
    // The state marks the secret parts of an attribute itself, so the others stay usable.
    let is_secret = |name: &Word| schemas.secrets_of(block).contains(&(name.clone(), Marks::SENSITIVE));
    let marks = |name: &Word| if is_secret(name) { Marks::SENSITIVE } else { marks_by_name(&address, name) };
    let entries = attributes.as_entries().into_iter().flatten();
    Value::object(entries.map(|(name, value)| (name.clone(), value.clone().marked(marks(name)))))
        .marked(attributes.marks)
}
