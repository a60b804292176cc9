//! `"${x}"` becomes `x`.

use super::api::{Codemod, Pass, Rewrite, Trigger};
use super::shared::{Context, Proposals};
use crate::change::{Decided, Labels};
use crate::edit::Hcl;
use crate::model::references::Use;
use crate::syntax::{Expr, ExprKind};

pub const CODEMOD: Codemod = Codemod {
    name: "unwrap-interpolation",
    summary: "`\"${x}\"` becomes `x`",
    page: include_str!("README.md"),
    is_default: false,
    labels: Labels {
        noun: "expression",
        fixable: "Interpolations that need no quotes",
        fixed: "Interpolations that have lost their quotes",
        markdown: "Interpolations that lose their quotes",
    },
    triggers: &[Trigger::Test(may_hold_a_lone_interpolation)],
    passes: &[Pass::Module(run)],
};

/// It passes over a string that plainly goes on after its first interpolation, as `"${var.name}-db"` does.
fn may_hold_a_lone_interpolation(text: &str) -> bool {
    memchr::memchr_iter(b'$', text.as_bytes()).any(|dollar| {
        let (before, rest) = text.split_at(dollar);
        let Some(inside) = rest.strip_prefix("${") else { return false };
        let end = || &inside[inside.find(['{', '}', '"', '#', '/', '<']).unwrap_or(0)..];
        before.ends_with('"') && end().strip_prefix('}').is_none_or(|after| after.starts_with('"'))
    })
}

fn run<'a>(cx: &Context<'a>, proposals: &mut Proposals<'_, 'a>) {
    let is_quoted = |node: &Expr| matches!(node.kind, ExprKind::Wrapped(_)) && cx.text(node.span).starts_with('"');
    proposals.for_each_place(may_hold_a_lone_interpolation, is_quoted, |proposals, place| {
        if let ExprKind::Wrapped(inner) = &place.node.kind
            && place.is_evaluated()
        {
            proposals.rewrite(place, rewrite(cx, place, inner));
        }
    });
}

fn rewrite(cx: &Context<'_>, place: &Use<'_>, inner: &Expr) -> Decided<Rewrite> {
    cx.require_modern_syntax()?;
    let new = if would_lengthen_a_reference(place, inner) { Hcl::from(inner).in_brackets() } else { inner.into() };
    Ok(Rewrite::to(new, "the quotes around a lone interpolation are dropped"))
}

/// The engine checks a reference to a block against its schema, and works out from it what to wait for. So such a
/// reference must not take in the step that follows it, nor a literal key.
fn would_lengthen_a_reference(place: &Use<'_>, inner: &Expr) -> bool {
    let is_of_a_block =
        |expr: &Expr| matches!(&expr.origin().kind, ExprKind::Root(root) if root != "var" && root != "local");
    match place.parent().and_then(Expr::traversed) {
        Some(object) if object.is(place.node) => is_of_a_block(inner),
        Some(object) => is_of_a_block(object) && matches!(inner.kind, ExprKind::Number(_) | ExprKind::String(_)),
        None => false,
    }
}
