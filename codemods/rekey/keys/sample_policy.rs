//! Which gaps in what we know of a list refuse its family, and which only need an assumption.

use super::given_key::key_given_for;
use super::list_shape::ListShape;
use super::sample::{MissingItems, Sample};
use crate::change::{Assumptions, Code, Decided, Refusal};
use crate::codemods::rekey::recognise::{CountedList, Member};
use crate::codemods::shared::Context;
use crate::codemods::shared::unknown::{pointing_to_migrate, refusal_for, replaced_by_terragrunt, skip_or_refuse};
use crate::eval::value::{Cause, Type};
use crate::model::references::Use;
use crate::syntax::Expr;

pub fn accept_sample<'a>(
    cx: &Context<'a>,
    counted: &CountedList<'a>,
    shape: ListShape,
    sample: &Sample,
    assumptions: &mut Assumptions,
) -> Decided<()> {
    let Sample { module_instance, value, need, .. } = sample;
    let deployment = cx.eval.deployment_of(module_instance);
    if let Some(replacement) = deployment.and_then(|deployment| deployment.overlay.replacement.as_ref()) {
        return Err(replaced_by_terragrunt(cx, module_instance, replacement));
    }
    let is_list_among_maps = shape.is_map && !need.is_off() && value.as_items().is_some_and(|items| !items.is_empty());
    if is_list_among_maps || (value.is_primitive() && need.is_off()) {
        let why = format!("what it counts is of another kind in {} than elsewhere", cx.describe(module_instance));
        return Err(Refusal::new(Code::MixedTypes, why, "give it one type, with `[]` or `{}` for none, and run again"));
    }
    match &sample.items {
        Ok(_) => Ok(()),
        Err(MissingItems::NoCollection) => {
            let why = format!("what it counts is no list in {}", cx.describe(module_instance));
            let next = "if that came from `--var` or `TF_VAR_`, give the variable a type: without one the engine takes the text for a string";
            Err(Refusal::new(Code::CountNotALength, why, next))
        }
        Err(MissingItems::BlankDefault) => {
            let why = format!(
                "the list is empty in {} only because of a blank default, which says nothing about what is deployed",
                cx.describe(module_instance)
            );
            let refusal = Refusal::new(Code::InputUnknown, why, "give the real inputs with `--var` or `--var-file`");
            skip_or_refuse(cx, module_instance, pointing_to_migrate(cx, module_instance, refusal), assumptions)
        }
        // An unknown input is no such case, since whoever sets the list may also turn the switch on.
        Err(MissingItems::Unknown(Cause::Data(_) | Cause::Unsupported(_) | Cause::Workspace)) if need.is_off() => {
            Ok(())
        }
        Err(MissingItems::Unknown(Cause::Input(_) | Cause::EmptyDefault(_) | Cause::Workspace))
            if needs_no_items(cx, counted, shape, sample) =>
        {
            Ok(())
        }
        Err(MissingItems::Unknown(cause)) => {
            let refusal = refusal_for(cx, module_instance, "the list depends", cause);
            if cause.is_known_after_apply() {
                Err(refusal)
            } else {
                skip_or_refuse(cx, module_instance, refusal, assumptions)
            }
        }
    }
}

/// Data sources have no moves, so it is enough that any items give keys: those of a map, or strings that may repeat.
fn needs_no_items<'a>(cx: &Context<'a>, counted: &CountedList<'a>, shape: ListShape, sample: &Sample) -> bool {
    let is_given_a_key = |member: &Member<'a>| key_given_for(cx, &[member.address()]).is_some();
    let only_reads = counted.members().iter().all(|member| {
        !member.address().needs_moves() && member.iteration.assumed_count.is_none() && !is_given_a_key(member)
    });
    let has_strings = sample.value.item_type() == Type::String;
    only_reads && (shape.is_map || (has_strings && !would_hide_a_repeat(cx, counted)))
}

/// Whether dropping a repeated item from a list that we have not seen would change a value, with no guard to stop it.
pub fn would_hide_a_repeat<'a>(cx: &Context<'a>, counted: &CountedList<'a>) -> bool {
    let reads_its_item = |place: &Use<'a>| {
        let lookup = place.unwrapped().parent().and_then(Expr::as_index);
        lookup.is_some_and(|(list, _)| cx.module.same(list, counted.collection))
    };
    let counts_it = |place: &Use<'a>| place.last_step().passed_to("length").is_some();
    let shows_repeats = |member: &Member<'a>| {
        !cx.uses.repetition_in(member.address()).iter().all(reads_its_item)
            || cx.uses.of_block(member.address()).iter().any(counts_it)
    };
    let (moved, unmoved): (Vec<_>, Vec<_>) =
        counted.members().iter().partition(|member| member.address().needs_moves());
    let is_always_guarded = moved.iter().any(|member| member.switches.is_empty());
    !is_always_guarded && unmoved.into_iter().any(shows_repeats)
}

/// With every deployment switched off and no list in sight, we would convert blind.
pub fn ensure_some_list_is_seen(cx: &Context<'_>, samples: &[Sample], assumptions: &mut Assumptions) -> Decided<()> {
    let sees_nothing = samples.iter().all(|sample| sample.need.is_off() && sample.items.is_err());
    if sees_nothing
        && let Some(first) = samples.first()
        && let Some(cause) = first.value.cause()
    {
        let refusal = refusal_for(cx, &first.module_instance, "the list depends", cause);
        return skip_or_refuse(cx, &first.module_instance, refusal, assumptions);
    }
    Ok(())
}
