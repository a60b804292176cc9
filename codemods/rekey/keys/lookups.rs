//! What `collection[count.index]` reads: the item, its key, or the instance of another member.

use super::list_shape::ListShape;
use crate::base::address::BlockAddr;
use crate::codemods::rekey::recognise::{CountedList, FirstItems, Member, Pairs, projected};
use crate::codemods::shared::Context;
use crate::codemods::shared::conditions::{Fact, facts};
use crate::codemods::shared::switch::Switch;
use crate::model::module::{MAX_ALIASES, Name};
use crate::syntax::{Expr, ExprKind};

#[derive(PartialEq)]
pub enum Base<'a> {
    Items,
    /// The keys of the map, or the items of the list in step that are the family's keys.
    Keys,
    Sibling(BlockAddr),
    /// A sibling that has only the first item's instance while the switch is on.
    SharedSibling(BlockAddr, Switch<'a>),
    /// One of the two items in a pair.
    Side(Pairs<'a>, usize),
    /// The position of that item in its own list, by which an instance of this block is found.
    PositionOfSide(Pairs<'a>, usize, BlockAddr),
}

/// A collection that holds, in the list's order, the same part of each item or instance.
pub struct IndexedList<'a> {
    pub base: Base<'a>,
    /// The traversals that lead to that part, in the order in which they apply.
    pub steps: Vec<&'a Expr>,
}

/// What `reader` gets by indexing `collection` with its position. Returns `None` if the key cannot find the same.
pub fn resolve_indexed_list<'a>(
    cx: &Context<'a>,
    counted: &CountedList<'a>,
    shape: ListShape,
    reader: &Member<'a>,
    mut collection: &'a Expr,
) -> Option<IndexedList<'a>> {
    let is_own = |expr: &Expr| cx.module.same(expr, counted.collection);
    let mut steps = Vec::new();
    // Whether it is the first list in a `concat`, where more items follow.
    let mut is_padded = false;
    for _ in 0..MAX_ALIASES {
        let inner = cx.module.resolve(collection);
        if let Some(base) = own_base(cx, counted, shape, collection) {
            // `concat` may convert items to the type of what follows them, unless they are strings.
            let may_convert = is_padded && base == Base::Items && !(shape.all_strings && steps.is_empty());
            return if may_convert { None } else { Some(IndexedList { base, steps }) };
        }
        if let Some(sibling) = Name::block_of(inner).and_then(|block| counted.member(&block)) {
            // The padding is what the reader gets while the sibling is switched off.
            let may_read_padding = is_padded && !is_on_whenever(cx, sibling, reader);
            // Keys that are positions sort as text, so only a direct index finds such a sibling.
            let is_in_order = sibling.has_count() || (steps.is_empty() && !is_padded);
            let base = Base::Sibling(sibling.address().clone());
            return if is_in_order && !may_read_padding { Some(IndexedList { base, steps }) } else { None };
        }

        if let Some((source, each)) = projected(inner) {
            steps.insert(0, each);
            // A loop walks a map in the order of `values`, where a splat would wrap it in a list.
            if shape.is_map && is_own(source) && matches!(inner.kind, ExprKind::For(_)) && !is_padded {
                return Some(IndexedList { base: Base::Items, steps });
            }
            collection = source;
        } else if let Some([first, padding @ ..]) = inner.call("concat") {
            // One secret list makes all of the result secret.
            let is_secret = |list: &Expr| cx.module_instances().iter().any(|own| cx.eval.value(own, list).is_secret());
            if padding.iter().any(is_secret) {
                return None;
            }
            is_padded = true;
            collection = first;
        } else if (shape.has_one_type || shape.is_set)
            && let Some(listed) = inner.argument_of("tolist")
            && is_own(listed)
        {
            collection = listed;
        } else if shape.is_set
            && shape.all_strings
            && let Some(sorted) = inner.argument_of("sort")
            && is_own(sorted)
        {
            collection = sorted;
        } else {
            return None;
        }
    }
    None
}

/// Whether this is the family's own list, or the keys or values of its map.
fn own_base<'a>(cx: &Context<'a>, counted: &CountedList<'a>, shape: ListShape, collection: &Expr) -> Option<Base<'a>> {
    let is_own = |expr: &Expr| cx.module.same(expr, counted.collection);
    if !shape.is_map {
        let starts_with_own =
            FirstItems::of(counted.collection).is_some_and(|own| cx.module.same(collection, own.list));
        return if is_own(collection) || starts_with_own || is_before_fallback(cx, counted, collection) {
            Some(Base::Items)
        } else {
            None
        };
    }
    let inner = cx.module.resolve(collection);
    let unsorted = inner.argument_of("sort").map_or(inner, |sorted| cx.module.resolve(sorted));
    if unsorted.argument_of("keys").is_some_and(is_own) {
        Some(Base::Keys)
    } else if inner.argument_of("values").is_some_and(is_own) {
        Some(Base::Items)
    } else {
        None
    }
}

/// Whether the family walks `list` with a fallback, which has not converted its items.
fn is_before_fallback<'a>(cx: &Context<'a>, counted: &CountedList<'a>, list: &Expr) -> bool {
    let with_fallback = cx.module.resolve(counted.collection);
    let is_unchanged = |module_instance| {
        let (plain, walked) = (cx.eval.value(module_instance, list), cx.eval.value(module_instance, with_fallback));
        walked.as_items().is_some_and(|items| items.is_empty() || plain.as_items() == Some(items))
    };
    counted.before_fallback(cx).is_some_and(|inner| cx.module.same(inner, list))
        && cx.module_instances().iter().all(is_unchanged)
}

fn is_on_whenever<'a>(cx: &Context<'a>, sibling: &Member<'a>, reader: &Member<'a>) -> bool {
    let when_on = |member: &Member<'a>| -> Vec<Fact<'a>> {
        member.switches.iter().flat_map(|switch| facts(cx.module, switch.condition, switch.on_when)).collect()
    };
    let known = when_on(reader);
    when_on(sibling).iter().all(|fact| known.contains(fact))
}
