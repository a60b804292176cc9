//! The lists that a block indexes with its position.

use super::switches::switched_count;
use crate::base::address::BlockAddr;
use crate::codemods::rekey::recognise::Source;
use crate::codemods::shared::Context;
use crate::codemods::shared::switch::count_of;
use crate::model::module::meta_reference;
use crate::syntax::Expr;

/// One `list[count.index]` or `element(list, count.index)`.
#[derive(Clone, Copy)]
pub struct Lookup<'a> {
    pub list: &'a Expr,
    /// The list may be shorter than the count, since `element` wraps around, or since the error would be ignored.
    pub allows_a_shorter_list: bool,
}

pub fn lookups_in<'a>(cx: &Context<'a>, block: &BlockAddr) -> Vec<Lookup<'a>> {
    let mut lookups = Vec::new();
    for place in cx.uses.repetition_in(block).iter().filter(|own| meta_reference(own.node) == Some(("count", "index")))
    {
        let place = place.unwrapped();
        if let Some(parent) = place.parent()
            && let Some((list, _)) = parent.as_index()
        {
            let allows_a_shorter_list = parent.is_element() || place.in_try() || place.in_conditional();
            lookups.push(Lookup { list, allows_a_shorter_list });
        }
    }
    lookups
}

/// The list itself, or the one that a block counts if these are its instances.
pub fn list_behind<'a>(cx: &Context<'a>, list: &'a Expr) -> &'a Expr {
    let Source::Block(block) = Source::of(cx, list) else { return list };
    let counted = count_of(cx.module, &block).and_then(|count| switched_count(cx, count).1.argument_of("length"));
    counted.unwrap_or(list)
}

/// A block that counts `list` but reads only `sort(list)` walks the sorted one.
pub fn reordered<'a>(cx: &Context<'a>, lookups: &[Lookup<'a>], list: &'a Expr) -> &'a Expr {
    let indexed = || lookups.iter().map(|lookup| lookup.list);
    let reorders = |found: &&Expr| cx.module.before_reordering(found).is_some_and(|inner| cx.module.same(inner, list));
    if indexed().any(|found| cx.module.same(found, list)) {
        return list;
    }
    indexed().find(reorders).unwrap_or(list)
}

/// The set in `tolist(set)`, if its items have unknown parts. A new environment can loop over it, but not list it.
pub fn unlisted<'a>(cx: &Context<'a>, list: &'a Expr) -> &'a Expr {
    let Some(inner) = cx.module.resolve(list).argument_of("tolist") else { return list };
    let mut values = cx.module_instances().iter().map(|module_instance| cx.eval.value(module_instance, inner));
    if values.any(|value| value.is_set() && !value.is_wholly_known()) { inner } else { list }
}
