//! Checking a list against the instances in a state.

use super::compare::{attribute_at, contradicts, plainly_contradicts};
use super::key_plan::KeyPlan;
use super::sample::Sample;
use super::state_arguments::{StateArgument, configured_arguments, deployed_by_position, state_arguments};
use crate::base::source::Word;
use crate::base::wording;
use crate::change::{Code, Decided, Refusal};
use crate::codemods::rekey::recognise::{CountedList, Member};
use crate::codemods::shared::Context;
use crate::codemods::shared::switch::is_off;
use crate::eval::part_at;
use crate::eval::value::Value;
use crate::instance::Instance;
use crate::model::module::meta_reference;
use crate::syntax::Expr;
use std::collections::BTreeMap;
use std::rc::Rc;

pub fn check_against_state<'a>(
    cx: &Context<'a>,
    counted: &CountedList<'a>,
    plan: &KeyPlan<'_>,
    member: &Member<'a>,
    sample: &Sample,
) -> Decided<()> {
    let module_instance = &sample.module_instance;
    let deployed = deployed_by_position(cx, module_instance, member);
    let Some(items) = sample.items() else { return Ok(()) };
    if deployed.is_empty() {
        return Ok(());
    }
    let contradiction = |what: String| {
        let why = format!("the state contradicts the source in {}: {what}", cx.describe(module_instance));
        let next = "pass the inputs that were really applied, or a JSON plan as `--state`; if the list has changed, apply that first";
        Refusal::new(Code::StateContradicts, why, next)
    };

    let arguments = state_arguments(cx, counted, plan.shape, member);
    // The inputs of a plan are certain, so a difference is a pending change, which the second plan must repeat.
    if let Some(deployment) = cx.eval.deployment_of(module_instance).filter(|own| own.plan.is_some()) {
        ensure_no_pending_shift(cx, module_instance, &arguments, items, &deployed)?;
        // If an input was forgotten, only a guard would keep the real plan from replacing what has no move.
        let is_guarded = cx.settings.writes_guards && !deployment.is_declared;
        return match deployed.keys().find(|position| **position >= items.len()) {
            Some(position) if !is_guarded => {
                Err(contradiction(format!("it holds an instance {position}, which the plan would destroy")))
            }
            _ => Ok(()),
        };
    }

    let expansion = cx.eval.expand(module_instance, member.address());
    let expected = if is_off(cx, module_instance, &member.switches) {
        0
    } else if expansion.unknown_value().is_none() {
        expansion.instances.len()
    } else if member.is_filtered {
        deployed.len()
    } else {
        items.len()
    };
    if deployed.len() != expected || deployed.keys().any(|position| *position >= items.len()) {
        let held = wording::counted(deployed.len(), "instance");
        return Err(contradiction(format!("it holds {held}, and the source gives {expected}")));
    }

    for (position, attributes) in &deployed {
        let differs = |own: &&StateArgument<'_>| match (
            part_at(&items[*position], &own.field),
            part_at(attributes, &own.argument),
        ) {
            (Ok(wanted), Ok(held)) => contradicts(&wanted, &held),
            _ => false,
        };
        let exact = arguments.iter().find(differs).map(|own| own.argument.join("."));
        if let Some(argument) = exact.or_else(|| derived_difference(cx, module_instance, member, *position, attributes))
        {
            return Err(contradiction(format!("`{argument}` of instance {position} is not what that item gives")));
        }
    }
    Ok(())
}

/// Moves by today's positions would keep the damage of an edit that has shifted the list, and that is not applied yet.
fn ensure_no_pending_shift(
    cx: &Context<'_>,
    module_instance: &Instance,
    arguments: &[StateArgument<'_>],
    items: &[Value],
    deployed: &BTreeMap<usize, Value>,
) -> Decided<()> {
    let fits = |item: &Value, attributes: &Value| {
        arguments.iter().all(|own| match (part_at(item, &own.field), part_at(attributes, &own.argument)) {
            (Ok(wanted), Ok(held)) => !contradicts(&wanted, &held),
            _ => true,
        })
    };
    for (position, attributes) in deployed {
        let is_in_place = items.get(*position).is_some_and(|item| fits(item, attributes));
        if !is_in_place
            && !arguments.is_empty()
            && let Some(now) = items.iter().position(|item| fits(item, attributes))
        {
            let why = format!(
                "in {}, the list was edited since the last apply: the item of instance {position} is now at index {now}",
                cx.describe(module_instance)
            );
            let next = "take that edit back, migrate and apply, and then make it again; it then touches no other item";
            return Err(Refusal::new(Code::StateContradicts, why, next));
        }
    }
    Ok(())
}

/// An argument that varies with the instance, and whose value is not the one in the state.
fn derived_difference(
    cx: &Context<'_>,
    module_instance: &Rc<Instance>,
    member: &Member<'_>,
    position: usize,
    attributes: &Value,
) -> Option<String> {
    let expansion = cx.eval.expand(module_instance, member.address());
    let repetition = expansion.find(Some(&member.old_key(position)))?;
    let varies = |expr: &Expr| expr.any(&|node| matches!(meta_reference(node), Some(("count" | "each", _))));
    let arguments = configured_arguments(cx, module_instance, member.address(), repetition, &varies);
    let differs = |(name, wanted): &&(Word, Value)| {
        attribute_at(attributes, name).is_some_and(|held| plainly_contradicts(wanted, held))
    };
    arguments.as_entries()?.iter().find(differs).map(|(name, _)| name.to_string())
}
