//! Writing `collection[key]` where the collection may be a resource.

use super::context::Context;
use crate::base::address::is_identifier;
use crate::edit::Hcl;
use crate::model::module::{Decl, Name};
use crate::model::references::Use;
use crate::syntax::{Expr, ExprKind};

/// `collection[key]`, spelled so that the engine accepts it at `place`.
///
/// The engine checks a reference against the provider's schema before it evaluates anything, and allows no literal
/// index on an instance or a nested block.
pub fn index_into(cx: &Context<'_>, place: &Use<'_>, collection: &Expr, key: &Expr) -> Hcl {
    let is_literal = matches!(key.kind, ExprKind::String(_) | ExprKind::Number(_) | ExprKind::Bool(_));
    if !is_literal || !may_be_a_block(cx, place, collection) {
        return Hcl::from(collection).index(key);
    }
    match key.string() {
        Some(name) if is_identifier(name) && !place.in_try() => Hcl::from(collection).followed_by(format!(".{name}")),
        // `try` cannot catch a failure of that check, and brackets end the part that is checked.
        _ => Hcl::from(collection).in_brackets().index(key),
    }
}

/// Whether this may be one instance of a block, or a block that is nested in one.
fn may_be_a_block(cx: &Context<'_>, place: &Use<'_>, expr: &Expr) -> bool {
    let Some((decl, mut steps)) = block_and_steps(cx, place, expr) else { return false };
    let is_self = expr.origin().keyword() == Some("self");
    if decl.is_repeated() && !is_self && steps.pop().is_none() {
        return false;
    }
    match steps.first().map(|last| &last.kind) {
        None => true,
        // A module's outputs have no schema.
        Some(_) if decl.name.as_block().is_some_and(|block| block.is_module()) => false,
        Some(ExprKind::Index(_, key)) => matches!(key.kind, ExprKind::Number(_)),
        Some(ExprKind::Attr(_, name)) => decl
            .attributes()
            .iter()
            .flat_map(|(nested, _)| nested)
            .any(|block| block.kind == *name || block.label() == name),
        Some(_) => false,
    }
}

/// The block from which a traversal starts, and the steps after it, last first.
fn block_and_steps<'a, 'e>(cx: &Context<'a>, place: &Use<'_>, mut expr: &'e Expr) -> Option<(Decl<'a>, Vec<&'e Expr>)> {
    let mut steps = Vec::new();
    loop {
        let block = if expr.keyword() == Some("self") { place.owner() } else { Name::block_of(expr) };
        if let Some(block) = block {
            return Some((cx.module.block(&block)?, steps));
        }
        steps.push(expr);
        expr = expr.traversed()?;
    }
}
