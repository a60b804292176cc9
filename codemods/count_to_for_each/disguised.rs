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
use crate::codemods::shared::types::evaluated_type;
use crate::eval::value::{Type, Value};
use crate::instance::Instance;
use crate::syntax::{Expr, ExprKind, Operator};
use std::rc::Rc;

/// The list that the block reads, if the count is a sum that gives its length.
pub fn summed_list<'a>(cx: &Context<'a>, lookups: &[Lookup<'a>], count: &'a Expr) -> Option<&'a Expr> {
    lookups.iter().map(|lookup| list_behind(cx, lookup.list)).find(|list| is_length_of(cx.module, count, list))
}

/// The pairs of two lists, if the count is the product of their lengths, and the block reads it as two nested loops.
pub fn pairs<'a>(cx: &Context<'a>, block: &BlockAddr, lookups: &[Lookup<'a>], count: &'a Expr) -> Option<&'a Expr> {
    let ExprKind::Binary(left, Operator::Mul, right) = &count.kind else { return None };
    let list_in = |factor| cx.module.resolve(factor).argument_of("length").filter(|list| is_a_plain_list(cx, list));
    let (left, right) = (list_in(left)?, list_in(right)?);
    let reads_both = |pairs: &Pairs<'a>| {
        let sides: Vec<usize> =
            cx.uses.repetition_in(block).iter().filter_map(|place| Some(pairs.side_at(cx.module, place)?.0)).collect();
        sides.contains(&0) && sides.contains(&1)
    };
    let is_their_product = |list: &&Expr| match cx.module.resolve(list).call("setproduct") {
        Some([one, other]) => {
            [(one, other), (other, one)].iter().any(|(a, b)| cx.module.same(a, left) && cx.module.same(b, right))
        }
        _ => false,
    };
    if let Some(product) = lookups.iter().map(|lookup| lookup.list).find(is_their_product) {
        return Some(product);
    }
    if !keeps_its_types(cx, left) || !keeps_its_types(cx, right) {
        return None;
    }
    [Pairs([left, right]), Pairs([right, left])].into_iter().find(reads_both).map(|pairs| pairs.build(cx))
}

/// `setproduct` converts the items of a list to one type. That changes nothing if a type is declared, or if they are
/// all strings or all numbers.
fn keeps_its_types(cx: &Context<'_>, list: &Expr) -> bool {
    let are_all = |ty: Type| values_of(cx, list).all(|value| value.children().all(|item| item.ty() == ty));
    matches!(evaluated_type(cx, list), Type::List(item) if item.is_exact())
        || are_all(Type::String)
        || are_all(Type::Number)
}

/// The first items of `list`, for a count such as `min(2, length(list))` or `single ? 1 : length(list)`.
pub fn first_items<'a>(
    cx: &Context<'a>,
    block: &BlockAddr,
    switches: &[Switch<'a>],
    first: FirstItems<'a>,
    lengths: &Lengths<'a>,
) -> Option<Decided<(&'a Expr, Option<AssumedCount<'a>>)>> {
    let FirstItems { list, count } = first;
    let is_proven = is_within(cx.module, count, list, &Fuel::new());
    if !(is_proven || lengths.may_be_one) || !is_a_plain_list(cx, list) {
        return None;
    }
    let mut live: Vec<&Rc<Instance>> = cx.module_instances().iter().filter(|own| !is_off(cx, own, switches)).collect();
    if live.is_empty() {
        live.extend(cx.module_instances());
    }
    if is_always_one_for_all(cx, first, &live) && !surely_reads(cx, block, list) {
        let why = "in every deployment it is one object that serves all items, and the first item's key would have it replaced with that item";
        let next = "leave it as it is, with a `tfcodemod:ignore` comment to say so";
        return Some(Err(Refusal::new(Code::CountNotALength, why, next)));
    }
    for module_instance in live {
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

fn is_always_one_for_all<'a>(cx: &Context<'a>, first: FirstItems<'a>, module_instances: &[&Rc<Instance>]) -> bool {
    first.one_for_all(cx.module).is_some_and(|(is_shared, _)| {
        module_instances.iter().all(|own| cx.eval.value(own, is_shared.condition).to_bool() == Ok(is_shared.on_when))
    })
}

/// Whether the block reads the list by its position, itself or through another block, and not only in some branch.
fn surely_reads<'a>(cx: &Context<'a>, block: &BlockAddr, list: &'a Expr) -> bool {
    cx.uses.repetition_in(block).iter().any(|place| {
        let lookup = place.ancestors.iter().rposition(|outer| outer.as_index().is_some());
        lookup.is_some_and(|depth| {
            let is_in_a_branch =
                place.ancestors[..depth].iter().any(|outer| matches!(outer.kind, ExprKind::Conditional { .. }));
            let indexed = place.ancestors[depth].as_index().map(|(indexed, _)| list_behind(cx, indexed));
            !is_in_a_branch && indexed.is_some_and(|indexed| cx.module.same(indexed, list))
        })
    })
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
