//! A conditional gives its result the type and the marks of both branches. One that stops failing may gain either.

use crate::base::address::BlockAddr;
use crate::change::{Code, Decided, Refusal};
use crate::codemods::shared::one::shows_the_type_of_null;
use crate::codemods::shared::types::{keeps_its_value, type_of};
use crate::codemods::shared::{Context, may_be_secret};
use crate::model::references::Use;
use crate::syntax::{Expr, ExprKind, Operator};

pub const LEAVE_IT: &str = "leave the `[0]`; a `# tfcodemod:ignore` comment above it silences this";

/// Functions that give a value, and so a type, for a null argument.
const TAKE_NULL: [&str; 19] = [
    "coalesce",
    "coalescelist",
    "contains",
    "ephemeralasnull",
    "format",
    "formatlist",
    "issensitive",
    "jsonencode",
    "lookup",
    "merge",
    "nonsensitive",
    "sensitive",
    "tobool",
    "tolist",
    "tomap",
    "tonumber",
    "toset",
    "tostring",
    "yamlencode",
];

/// Refuses where a null in place of this reference's error could change what a branch beside it gives.
pub fn ensure_other_branches_stay<'a>(cx: &Context<'a>, block: &BlockAddr, whole: &Use<'a>) -> Decided<()> {
    // This walks outwards with the switch off. `inner` failed until now, and so had neither a type nor marks.
    let (mut inner, mut is_null) = (whole.node, true);
    // An expression with the type that `inner` gains, and one with the marks that it gains.
    let (mut typed_as, mut marked_as): (Option<&Expr>, Option<&Expr>) = (None, None);
    // `one()` of an empty list gives a null of the list's type.
    if cx.workspace.callee(cx.id, block).is_some_and(|callee| cx.workspace.module(callee).has_only_typed_outputs()) {
        typed_as = Some(inner);
    }
    for (depth, &outer) in whole.ancestors.iter().enumerate().rev() {
        if let ExprKind::Conditional { condition, then, otherwise } = &outer.kind
            && !condition.is(inner)
        {
            let other = if then.is(inner) { otherwise } else { then };
            if typed_as.is_some_and(|expr| would_convert(cx, whole, depth, other, expr)) {
                return Err(no_longer_fails(Code::ValueWouldChange, "its type could change the other branch's value"));
            }
            // The block itself has no instance then, and so no secret.
            if marked_as.take().is_some_and(|expr| may_be_secret(cx, whole, expr, Some(block))) {
                return Err(no_longer_fails(
                    Code::SpreadsSensitivity,
                    "a secret in it would make the other branch sensitive",
                ));
            }
            // A null takes the type of the other branch.
            if other.without_parentheses().kind != ExprKind::Null && (is_null || typed_as.is_some()) {
                typed_as = Some(other);
            }
        } else if is_collection_around(outer, inner) {
            (is_null, typed_as) = (false, typed_as.and(Some(outer)));
        } else if !matches!(outer.kind, ExprKind::Wrapped(_)) {
            // Whatever refuses a null still fails, as it did before.
            if is_null && !takes_null(outer) {
                return Ok(());
            }
            let has_its_type_even_if_it_fails = matches!(
                outer.kind,
                ExprKind::Template(_) | ExprKind::Binary(..) | ExprKind::Not(_) | ExprKind::Negate(_)
            );
            typed_as = if has_its_type_even_if_it_fails { None } else { Some(outer) };
            (is_null, marked_as) = (false, Some(outer));
        }
        inner = outer;
    }
    Ok(())
}

/// Whether `other`, a branch of the conditional at `depth`, could change once the one beside it has the type of `typed_as`.
fn would_convert(cx: &Context<'_>, whole: &Use<'_>, depth: usize, other: &Expr, typed_as: &Expr) -> bool {
    let new_type = type_of(cx, typed_as);
    if other.without_parentheses().kind == ExprKind::Null {
        shows_the_type_of_null(cx, whole, depth, &new_type)
    } else {
        !keeps_its_value(cx, whole, depth, other, &new_type)
    }
}

fn is_collection_around(outer: &Expr, inner: &Expr) -> bool {
    match &outer.kind {
        ExprKind::Tuple(_) | ExprKind::Object(_) => true,
        ExprKind::For(body) => body.value.is(inner),
        _ => false,
    }
}

fn takes_null(expr: &Expr) -> bool {
    match &expr.kind {
        // A provider's function may take one too.
        ExprKind::Call { name, .. } => TAKE_NULL.contains(&name.as_str()) || name.contains("::"),
        other => matches!(other, ExprKind::Splat { .. } | ExprKind::Binary(_, Operator::Eq | Operator::NotEq, _)),
    }
}

fn no_longer_fails(code: Code, effect: &str) -> Refusal {
    let why = format!("with the switch off, this branch would no longer fail, and {effect}");
    Refusal::new(code, why, LEAVE_IT)
}
