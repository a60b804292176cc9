//! Counts that are a plain number, but that are meant as the length of a list which the block reads.

use super::indexed::{Lookup, list_behind, lookups_in, unlisted};
use super::switches::switched_count;
use crate::base::address::BlockAddr;
use crate::base::limits::Fuel;
use crate::base::provider_facts::VALIDATION_OPTIONS;
use crate::codemods::rekey::keys::words_of;
use crate::codemods::rekey::recognise::{AssumedCount, CountEvidence, Source, projected};
use crate::codemods::shared::switch::{Switch, count_of, is_off, is_switch};
use crate::codemods::shared::{Context, name_in};
use crate::model::module::Name;
use crate::syntax::{Expr, ExprKind};
use foldhash::HashSet;

/// Words in the name of a number or a list that do not say what it counts.
const FILLERS: [&str; 12] =
    ["count", "length", "len", "num", "number", "of", "size", "total", "list", "id", "arn", "name"];

/// What the block walks, and what has to be checked for that. Returns `None` for a plain number of copies.
pub fn list_beside<'a>(
    cx: &Context<'a>,
    block: &BlockAddr,
    fuel: &Fuel,
) -> Option<(Source<'a>, Option<AssumedCount<'a>>)> {
    let whole = count_of(cx.module, block).filter(|count| !is_switch(cx.module, count) && fuel.take_step())?;
    let (switches, count) = switched_count(cx, whole);
    if count.whole_number().is_some_and(|number| number < 2) || !(count.whole_number().is_some() || is_an_input(count))
    {
        return None;
    }
    let lookups = lookups_in(cx, block);
    if let Some(parent) = lookups.iter().find_map(|lookup| parent_with_the_same_count(cx, block, lookup, fuel)) {
        return Some((Source::Block(parent), None));
    }
    let lookups: Vec<Lookup<'a>> = lookups
        .into_iter()
        .map(|lookup| Lookup { list: whole_items(cx, list_behind(cx, lookup.list)), ..lookup })
        .filter(|lookup| matches!(Source::of(cx, lookup.list), Source::List(_)))
        .collect();
    if let Some(number) = count.whole_number() {
        let is_written_out = |lookup: &&Lookup<'a>| {
            !lookup.allows_a_shorter_list
                && matches!(&cx.module.resolve(lookup.list).kind, ExprKind::Tuple(items) if items.len() == number)
        };
        return Some((Source::List(lookups.iter().find(is_written_out)?.list), None));
    }
    let list = list_that_it_measures(cx, &switches, count, &lookups)?;
    Some((Source::List(list), Some(AssumedCount { count, list, evidence: CountEvidence::PassedBeside })))
}

/// A set with unknown parts cannot be counted in a new environment, so any count beside it stands for its length.
pub fn set_beside<'a>(cx: &Context<'a>, lookups: &[Lookup<'a>], count: &'a Expr) -> Option<AssumedCount<'a>> {
    let has_unknown_parts = |list: &&Expr| {
        let is_an_attribute = cx.module.resolve(list).any(&|node| Name::block_of(node).is_some());
        let mut values = cx.module_instances().iter().map(|module_instance| cx.eval.value(module_instance, list));
        // Where a certificate's options are not known at all, the refusal should still be about them.
        let are_options = cx.module.resolve(list).member().is_some_and(|(_, name)| name == VALIDATION_OPTIONS);
        are_options || (is_an_attribute && values.any(|value| value.is_set() && !value.is_wholly_known()))
    };
    let mut lists = lookups.iter().map(|lookup| whole_items(cx, lookup.list));
    let counted = count.argument_of("length").map(|list| whole_items(cx, list));
    if counted.is_some_and(|counted| lists.clone().any(|list| cx.module.same(list, counted))) {
        return None;
    }
    let list = lists.find(has_unknown_parts)?;
    Some(AssumedCount { count, list, evidence: CountEvidence::PassedBeside })
}

/// `users` for `users[*].name`.
fn whole_items<'a>(cx: &Context<'a>, list: &'a Expr) -> &'a Expr {
    unlisted(cx, projected(cx.module.resolve(list)).map_or(list, |(source, _)| source))
}

/// Whether it is a variable, or a part of one.
fn is_an_input(expr: &Expr) -> bool {
    let mut steps = std::iter::successors(Some(expr), |step| Some(step.member()?.0));
    steps.any(|step| matches!(Name::of(step), Some(Name::Variable(_))))
}

/// The block whose instance it reads, if that has the same count, is on whenever this one is, and walks a list.
fn parent_with_the_same_count<'a>(
    cx: &Context<'a>,
    block: &BlockAddr,
    lookup: &Lookup<'a>,
    fuel: &Fuel,
) -> Option<BlockAddr> {
    let Source::Block(parent) = Source::of(cx, lookup.list) else { return None };
    let (own_switches, own) = switched_count(cx, count_of(cx.module, block)?);
    let (switches, count) = switched_count(cx, count_of(cx.module, &parent)?);
    let is_shared = |switch: &Switch<'_>| {
        own_switches.iter().any(|own| own.on_when == switch.on_when && cx.module.same(own.condition, switch.condition))
    };
    let follows = parent != *block && cx.module.same(own, count) && switches.iter().all(is_shared);
    if follows && list_beside(cx, &parent, fuel).is_some() { Some(parent) } else { None }
}

/// The list that is as long as the count everywhere. Without one, it is a list that is passed beside it.
fn list_that_it_measures<'a>(
    cx: &Context<'a>,
    switches: &[Switch<'a>],
    count: &'a Expr,
    lookups: &[Lookup<'a>],
) -> Option<&'a Expr> {
    let mut fallback = None;
    for &Lookup { list, allows_a_shorter_list } in lookups {
        // The first few of a data source's items are picked, and not measured.
        if cx.module.resolve(list).origin().keyword() == Some("data") {
            continue;
        }
        let (mut lengths, mut differs, mut is_a_map) = (HashSet::default(), false, false);
        for module_instance in cx.module_instances().iter().filter(|own| !is_off(cx, own, switches)) {
            let items = cx.eval.value(module_instance, list);
            is_a_map |= items.ty().is_keyed();
            if let Some((items, number)) = items.as_items().zip(cx.eval.value(module_instance, count).to_index().ok()) {
                differs |= items.len() != number;
                lengths.insert(number);
            }
        }
        lengths.remove(&0);
        // Three servers over three zones may be a coincidence.
        let is_meant = !allows_a_shorter_list || (!differs && (lengths.len() > 1 || are_named_alike(count, list)));
        if is_a_map || !is_meant {
            continue;
        }
        if !differs && !lengths.is_empty() {
            return Some(list);
        }
        if is_passed_beside(cx.module.canonical(list), count) || are_named_alike(count, list) {
            fallback.get_or_insert(list);
        }
    }
    fallback
}

/// Whether both are variables, or attributes of one object.
fn is_passed_beside(list: &Expr, count: &Expr) -> bool {
    list.member().zip(count.member()).is_some_and(|((one, _), (other, _))| one == other)
}

/// As `group_count` and `group_ids` are.
fn are_named_alike(count: &Expr, list: &Expr) -> bool {
    let subject = |expr: &Expr| -> Vec<String> {
        let words = words_of(name_in(expr).unwrap_or_default()).into_iter();
        let singular = words.map(|word| word.trim_end_matches('s').to_owned());
        singular.filter(|word| !FILLERS.contains(&word.as_str())).collect()
    };
    !subject(count).is_empty() && subject(count) == subject(list)
}
