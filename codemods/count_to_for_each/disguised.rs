//! Counts that are computed from lengths, and the list that has one item for each of their instances.

use super::indexed::{Lookup, list_behind};
use crate::base::address::BlockAddr;
use crate::base::limits::Fuel;
use crate::change::{Code, Decided, Refusal};
use crate::codemods::rekey::recognise::{
    AssumedCount, CountEvidence, FirstItems, Lengths, Pairs, Source, is_length_of, is_within,
};
use crate::codemods::shared::Context;
use crate::codemods::shared::switch::{Switch, is_off};
use crate::eval::value::{Type, Value};
use crate::syntax::{Expr, ExprKind, Operator};

/// The list that the block reads, if the count is a sum that gives its length.
pub fn summed_list<'a>(cx: &Context<'a>, lookups: &[Lookup<'a>], count: &'a Expr) -> Option<&'a Expr> {
    lookups.iter().map(|lookup| list_behind(cx, lookup.list)).find(|list| is_length_of(cx.module, count, list))
}

/// The pairs of two lists, if the count is the product of their lengths, and the block reads it as two nested loops.
pub fn pairs<'a>(cx: &Context<'a>, block: &BlockAddr, count: &'a Expr) -> Option<&'a Expr> {
    let ExprKind::Binary(left, Operator::Mul, right) = &count.kind else { return None };
    let list_in = |factor| cx.module.resolve(factor).argument_of("length").filter(|list| is_a_plain_list(cx, list));
    let (left, right) = (list_in(left)?, list_in(right)?);
    let reads_both = |pairs: &Pairs<'a>| {
        let sides: Vec<usize> =
            cx.uses.repetition_in(block).iter().filter_map(|place| Some(pairs.side_at(cx.module, place)?.0)).collect();
        sides.contains(&0) && sides.contains(&1)
    };
    // `setproduct` would convert items of several types to one.
    let has_one_type = |value: Value| value.ty().parts().windows(2).all(|pair| pair[0] == pair[1]);
    if !values_of(cx, left).chain(values_of(cx, right)).all(has_one_type) {
        return None;
    }
    [Pairs([left, right]), Pairs([right, left])].into_iter().find(reads_both).map(|pairs| pairs.build(cx))
}

/// The first items of `list`, for a count such as `min(2, length(list))` or `single ? 1 : length(list)`.
pub fn first_items<'a>(
    cx: &Context<'a>,
    switches: &[Switch<'a>],
    first: FirstItems<'a>,
    lengths: &Lengths<'a>,
) -> Option<Decided<(&'a Expr, Option<AssumedCount<'a>>)>> {
    let FirstItems { list, count } = first;
    let is_proven = is_within(cx.module, count, list, &Fuel::new());
    if !(is_proven || lengths.may_be_one) || !is_a_plain_list(cx, list) {
        return None;
    }
    for module_instance in cx.module_instances().iter().filter(|own| !is_off(cx, own, switches)) {
        let (items, wanted) = (cx.eval.value(module_instance, list), cx.eval.value(module_instance, count));
        if items.as_unknown().is_none() && wanted.to_index().is_ok_and(|wanted| wanted > items.width()) {
            let why = format!("it has more instances than its list has items in {}", cx.describe(module_instance));
            let next = "build one list with an item for each instance, count that, and run again";
            return Some(Err(Refusal::new(Code::CountNotALength, why, next)));
        }
    }
    let list = first.build(cx);
    let assumed = AssumedCount { count, list, evidence: CountEvidence::Computed };
    Some(Ok((list, if is_proven { None } else { Some(assumed) })))
}

/// Whether it has positions: it is no set, no map, and no block's instances.
fn is_a_plain_list<'a>(cx: &Context<'a>, list: &'a Expr) -> bool {
    let may_be_a_list =
        |value: Value| value.is_null() || matches!(value.ty(), Type::List(_) | Type::Tuple(_) | Type::Any);
    matches!(Source::of(cx, list), Source::List(_)) && values_of(cx, list).all(may_be_a_list)
}

fn values_of(cx: &Context<'_>, list: &Expr) -> impl Iterator<Item = Value> {
    cx.module_instances().iter().map(move |module_instance| cx.eval.value(module_instance, list))
}
