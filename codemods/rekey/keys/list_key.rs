//! The key of a counted list, given its samples: the map's own, that of another list, or one that is chosen for it.

use super::choice::{KeySample, choose_key, ensure_serves};
use super::conventions::names_ids;
use super::given_key::key_given_for;
use super::item_reads::ListInUse;
use super::keying::{Choice, Keying};
use super::list_shape::ListShape;
use super::sample::{Need, Sample, items_of};
use super::sample_policy::would_hide_a_repeat;
use crate::change::{Code, Decided, Refusal};
use crate::codemods::rekey::recognise::{CountedList, sources_of};
use crate::codemods::shared::Context;
use crate::eval::value::{Type, Value};
use crate::model::settings::ChosenKey;
use crate::syntax::Expr;

/// `shared` is the key of another list of the family, if this one is to take that.
pub fn choose_for_list<'a>(
    cx: &Context<'a>,
    counted: &CountedList<'a>,
    shape: ListShape,
    samples: &[Sample],
    shared: Option<&Choice<'a>>,
) -> Decided<Choice<'a>> {
    // What the module shows with its inputs unknown holds for any caller.
    let for_any_caller = cx.eval.with_unknown_inputs(cx.id);
    let own = cx.eval.value(&for_any_caller, counted.collection);
    let own_items = items_of(&own).unwrap_or_default();
    let others: Vec<(&Sample, Vec<Value>)> = samples
        .iter()
        .flat_map(|sample| sample.alternatives.iter().skip(1).filter_map(move |list| Some((sample, items_of(list)?))))
        .collect();
    let mut known = Vec::new();
    for (Sample { module_instance, need, .. }, items) in &others {
        known.push(KeySample { module_instance, items, need: *need, is_partial: false });
    }
    for sample in samples {
        let Sample { module_instance, need, is_from_state, .. } = sample;
        if let Some(items) = sample.items() {
            known.push(KeySample { module_instance, items, need: *need, is_partial: *is_from_state });
        }
    }
    known.push(KeySample {
        module_instance: &for_any_caller,
        items: &own_items,
        need: Need::SwitchedOff,
        is_partial: false,
    });

    let list = ListInUse::counted(cx, counted, shape);
    if shape.is_map {
        if shared.is_some() || matches!(key_given_for(cx, &list.blocks), Some((_, ChosenKey::Expression(_)))) {
            let why = "it counts a map, which has keys of its own and can take no others";
            return Err(Refusal::new(Code::NoKey, why, "leave out its `--key-expr`, and run again"));
        }
        ensure_serves(cx, &Keying::MapKey, &known)?;
        return Ok(Choice::by_name(Keying::MapKey, "the map names its entries"));
    }
    if let Some(shared) = shared {
        ensure_serves(cx, &shared.keying, &known)?;
        return Ok(shared.clone());
    }

    let values = samples.iter().map(|sample| &sample.value).chain([&own]);
    let declared = values.map(Value::item_type).find(|ty| *ty != Type::Any).unwrap_or(Type::Any);
    let choice = choose_key(cx, &list, &known, &declared)?;
    if choice.keying != Keying::Item {
        return Ok(choice);
    }
    let is_named_for_ids = counted.collection.without_parentheses().member().is_some_and(|(_, name)| names_ids(name));
    let is_an_input = |sample: &Sample| sample.need == Need::Required && sample.items.is_err();
    if is_named_for_ids && !samples.iter().all(is_an_input) && known.iter().all(|sample| sample.items.is_empty()) {
        let why =
            "no deployment shows an item, and by its name the list holds ids, which are often not known until apply";
        return Err(Refusal::new(Code::NoKey, why, "let callers pass a map from names to ids, and count that"));
    }
    // A provider may have stored a number as a string.
    let may_be_numbers = samples.iter().any(|sample| sample.is_from_state) && !shape.all_strings;
    // `toset` would drop a repeated item in silence, where a loop stops the plan.
    let must_not_repeat = own.deep_cause().is_some() && would_hide_a_repeat(cx, counted);
    let needs_a_map = may_be_numbers || must_not_repeat || is_picked_from_mixed_items(cx, counted, samples);
    Ok(if needs_a_map { Choice { keying: Keying::ItemAsText, ..choice } } else { choice })
}

/// Whether the strings are picked from among numbers or bools, one of which the next edit may bring in.
fn is_picked_from_mixed_items<'a>(cx: &Context<'a>, counted: &CountedList<'a>, samples: &[Sample]) -> bool {
    let is_mixed = |source: &Expr, sample: &Sample| {
        let ty = cx.eval.value(&sample.module_instance, source).ty();
        let parts = ty.parts();
        parts.contains(&&Type::String) && parts.iter().any(|part| matches!(part, Type::Number | Type::Bool))
    };
    let mut untyped = samples.iter().filter(|sample| matches!(sample.value.ty(), Type::Tuple(_)));
    let sources = sources_of(cx.module, counted.collection);
    untyped.any(|sample| sources.iter().skip(1).any(|source| is_mixed(source, sample)))
}
