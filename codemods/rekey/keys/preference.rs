//! The lists whose own items would give keys today, but keys that the next edit breaks.

use super::key_plan::KeyPlan;
use super::origins::{Origin, OriginKind, Site, Traced, trace};
use crate::base::address::ResourceMode;
use crate::codemods::rekey::recognise::CountedList;
use crate::codemods::shared::Context;
use crate::eval::value::{Cause, Value};
use crate::model::module::Name;
use crate::syntax::Expr;

/// How much better the names of the items are than the items.
pub enum Preference<'a> {
    /// A switch leaves out an id today. The items would fail as keys once it is turned on.
    NamesOnly(Traced<'a>),
    /// The list is empty today, or it has pairs of which only one side is known.
    NamesFirst(Traced<'a>),
}

/// Returns `None` if the items are to be tried first.
pub fn preference<'a>(cx: &Context<'a>, counted: &CountedList<'a>, has_moves: bool) -> Option<Preference<'a>> {
    let (list, sites) = (counted.collection, cx.module_instances().iter().map(Site::of));
    let holds_ids =
        |site: Site| site.for_any_inputs(cx).value(cx, list).deep_cause().is_some_and(Cause::is_known_after_apply);
    if !sites.clone().any(holds_ids) {
        return None;
    }
    let traced = trace(cx, list, has_moves).ok()?;
    let (values, parts): (Vec<Value>, _) = (sites.map(|site| site.value(cx, list)).collect(), traced.origin.all());
    if values.iter().all(Value::is_wholly_known) {
        if parts.iter().any(|part| may_hide_an_id(part)) {
            return Some(Preference::NamesOnly(traced));
        }
        return if values.iter().all(|value| value.width() == 0) { Some(Preference::NamesFirst(traced)) } else { None };
    }
    let has_pairs = parts.iter().any(|part| matches!(part.kind, OriginKind::Product(_) | OriginKind::NestedLoops(..)));
    let has_no_name = || KeyPlan::make(cx, counted, None).is_ok_and(|plan| plan.choice.is_a_judgement);
    if has_pairs && has_no_name() { Some(Preference::NamesFirst(traced)) } else { None }
}

fn may_hide_an_id(origin: &Origin<'_>) -> bool {
    let names_an_object = |node: &Expr| Name::block_of(node).is_some_and(|block| !block.has_mode(ResourceMode::Data));
    match &origin.kind {
        OriginKind::Optional(_) => origin.list.any(&names_an_object),
        OriginKind::Either(..) => {
            origin.all().iter().any(|part| part.parts().is_empty() && part.list.any(&names_an_object))
        }
        _ => false,
    }
}
