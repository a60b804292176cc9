//! Two lists of ids in one `concat` may follow the same zones, so each gets its own name before its keys.

use super::origin::{Origin, OriginKind};
use crate::codemods::shared::{block_label, name_in};
use crate::model::module::Name;
use crate::syntax::{Expr, ExprKind};

/// The origin of these lists, one after the other.
pub fn joined(parts: Vec<Origin<'_>>) -> OriginKind<'_> {
    if parts.iter().filter(|part| follows_a_list(part)).count() < 2 {
        return OriginKind::Joined(parts);
    }
    OriginKind::Joined(
        parts.into_iter().map(|part| if follows_a_list(&part) { prefixed(part) } else { part }).collect(),
    )
}

fn follows_a_list(origin: &Origin<'_>) -> bool {
    origin.all().iter().any(|part| matches!(part.kind, OriginKind::Follows(_)))
}

fn prefixed(mut origin: Origin<'_>) -> Origin<'_> {
    let block = origin.list.traversed().and_then(Name::block_of).filter(|block| !block.is_module());
    let Some(prefix) = block.as_ref().map(block_label).or_else(|| label_in(origin.list)).map(str::to_owned) else {
        return origin;
    };
    if let OriginKind::Follows(followed) = &mut origin.kind {
        followed.prefix = Some(prefix);
        return origin;
    }
    Origin { module: origin.module, list: origin.list, kind: OriginKind::Prefixed(prefix, Box::new(origin)) }
}

/// The name of the block that a loop reads, or else that of the list.
fn label_in(list: &Expr) -> Option<&str> {
    let ExprKind::For(body) = &list.kind else { return name_in(list) };
    let mut steps = std::iter::successors(Some(&body.value), |step| step.traversed());
    steps.find(|step| Name::block_of(step).is_some()).map_or(name_in(list), name_in)
}
