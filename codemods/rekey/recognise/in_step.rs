//! How a second list, which a block indexes with its position, relates to the list that it counts.

use super::derived_lists::FirstItems;
use super::list_sources::{ListReaders, item_for_item_source};
use crate::codemods::shared::switch::{Switch, is_off};
use crate::codemods::shared::{Context, name_in};
use crate::eval::value::{Cause, Marks, Value};
use crate::syntax::{Expr, ExprKind};
use foldhash::HashSet;
use std::cmp::Ordering;
use std::net::IpAddr;

/// Things that others are spread over. Two lists of these are about the same places.
const PLACES: [&str; 6] = ["zone", "az", "region", "subnet", "cidr", "range"];

/// What happens to the second list when an item is removed from the counted one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Relation {
    /// One is made from the other, so it loses the same item.
    ItemForItem,
    /// It has the same length, so whoever edits one edits both.
    InStep,
    /// It has more items than the block uses, and stays as it is.
    Longer,
    /// It stays as it is: a data source gives it, or it is shorter and wraps around.
    Fixed,
    /// It may shrink too, but we cannot show that it loses the item at the same place.
    Unclear,
}

impl Relation {
    pub fn keeps_pairs(self) -> bool {
        matches!(self, Self::ItemForItem | Self::InStep)
    }
}

/// `switches` are those of the block. `wraps` says that it reads `other` with `element`, which accepts a shorter list.
pub fn relation(cx: &Context<'_>, own: &Expr, switches: &[Switch<'_>], other: &Expr, wraps: bool) -> Relation {
    // Other inputs may make it shorter than it is today.
    if FirstItems::of(other).is_some() && !cx.module.same(own, other) {
        return Relation::Unclear;
    }
    let (own_source, other_source) = (item_for_item_source(cx.module, own), item_for_item_source(cx.module, other));
    if cx.module.same(own_source, other_source) {
        return Relation::ItemForItem;
    }
    if ListReaders::new(cx.module, [own]).is_read_by(other) {
        return Relation::Unclear;
    }
    // A list of ids may come from a block that shifts itself, unless they are written out one by one.
    let is_written_out = matches!(cx.module.resolve(other).kind, ExprKind::Tuple(_));
    let (mut lengths, mut is_editable) = (Vec::new(), true);
    for module_instance in cx.module_instances().iter().filter(|instance| !is_off(cx, instance, switches)) {
        let (counted, indexed) = (cx.eval.value(module_instance, own), cx.eval.value(module_instance, other));
        if counted.as_unknown().is_none() && counted.width() == 0 {
            continue;
        }
        let has_names = indexed.as_entries().is_some();
        if has_names || (is_from_a_data_source(&indexed) && !is_from_a_data_source(&counted)) {
            return Relation::Fixed;
        }
        if counted.as_unknown().is_some() || indexed.as_unknown().is_some() {
            return Relation::Unclear;
        }
        is_editable &= is_written_out || (indexed.is_wholly_known() && !is_from_a_data_source(&indexed));
        // One item beside one item may as well be one that all are to share.
        let is_shared = wraps && indexed.width() == 1 && counted.width() == 1;
        lengths.push(if is_shared { None } else { Some(indexed.width().cmp(&counted.width())) });
    }
    let has = |order: Ordering| lengths.contains(&Some(order));
    if lengths.is_empty() {
        Relation::Unclear
    } else if has(Ordering::Equal) {
        if is_editable && !has(Ordering::Less) { Relation::InStep } else { Relation::Unclear }
    } else if has(Ordering::Greater) && !has(Ordering::Less) && is_editable {
        Relation::Longer
    } else {
        Relation::Fixed
    }
}

/// Whether `element(other, count.index)` may be meant to spread the items of `own`, as three hosts are over three zones.
/// That the lengths are equal today does not tell.
pub fn may_wrap_around(cx: &Context<'_>, own: &Expr, other: &Expr) -> bool {
    let lists = || cx.module_instances().iter().map(|module_instance| cx.eval.value(module_instance, own));
    let lengths: HashSet<usize> = lists().map(|list| list.width()).filter(|length| *length > 1).collect();
    let is_a_range = |item: &Value| {
        let range = item.as_str().and_then(|text| text.split_once('/'));
        range.is_some_and(|(address, _)| address.parse::<IpAddr>().is_ok())
    };
    let is_named_for_places = |name: &str| {
        name.split('_')
            .any(|word| PLACES.contains(&word.trim_end_matches(|last: char| last == 's' || last.is_numeric())))
    };
    lengths.len() < 2
        && !cx.module.same(item_for_item_source(cx.module, own), item_for_item_source(cx.module, other))
        && !name_in(own).is_some_and(is_named_for_places)
        && !lists().any(|list| list.children().any(is_a_range))
}

fn is_from_a_data_source(list: &Value) -> bool {
    list.marks.contains(Marks::FROM_STATE) || matches!(list.cause(), Some(Cause::Data(_)))
}
