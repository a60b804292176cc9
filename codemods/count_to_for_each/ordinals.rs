//! Blocks that gain nothing from keys, since their objects are named by their positions.

use crate::base::address::BlockAddr;
use crate::change::{Code, Refusal};
use crate::codemods::rekey::keys::{is_a_remark, key_given_for};
use crate::codemods::shared::Context;
use crate::model::references::Use;
use crate::model::settings::Positions;
use crate::syntax::{Expr, ExprKind};

/// The arguments by which a provider tells one object from another.
const NAMING_ARGUMENTS: [&str; 6] =
    ["name", "name_prefix", "bucket", "identifier", "cluster_identifier", "function_name"];

/// Whoever pins the numbers or chooses a key has asked for the conversion.
pub fn refusal<'a>(cx: &Context<'a>, block: &'a BlockAddr) -> Option<Refusal> {
    if cx.settings.positions == Positions::Pin || key_given_for(cx, &[block]).is_some() || !block.needs_moves() {
        return None;
    }
    let positions = cx.uses.repetition_in(block);
    // Where the block reads nothing else by its position, the ordinal is all that tells its objects apart.
    let has_only_ordinals = positions.iter().all(is_written_into_a_text);
    let ordinal = positions.iter().find(|place| {
        let mut in_this_argument = positions.iter().filter(|other| other.attribute.span == place.attribute.span);
        if NAMING_ARGUMENTS.iter().any(|name| place.is_in(name)) {
            in_this_argument.all(is_written_into_a_text)
        } else {
            has_only_ordinals && place.nested.is_empty() && !is_a_remark(&place.attribute.name)
        }
    })?;
    let why = format!(
        "its objects are named by their ordinal in `{}`, so `for_each` would gain nothing: removing an item would still rename all after it",
        ordinal.attribute.name
    );
    let next = "leave it as it is, with a `tfcodemod:ignore` comment to say so; `--positions pin` would keep each number with its item";
    Some(Refusal::new(Code::NamedByOrdinal, why, next))
}

/// Whether the number itself shows in a string, and does not pick something from a list.
fn is_written_into_a_text(position: &Use<'_>) -> bool {
    let is_a_text = |node: &Expr| matches!(node.kind, ExprKind::Template(_)) || node.call("format").is_some();
    let only_computes = |node: &&&Expr| matches!(node.kind, ExprKind::Wrapped(_) | ExprKind::Binary(..));
    position.ancestors.iter().rev().find(|node| !only_computes(node)).is_some_and(|node| is_a_text(node))
}
