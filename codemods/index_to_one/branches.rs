//! A conditional converts its result to the type of both branches. One that stops failing may gain a type.

use crate::codemods::Context;
use crate::codemods::one::shows_the_type_of_null;
use crate::refs::Use;
use crate::syntax::{Expr, ExprKind, Operator};
use crate::value::Type;

/// Functions that give a value, and so a type, for a null argument.
const TAKE_NULL: [&str; 17] = [
    "coalesce",
    "coalescelist",
    "contains",
    "format",
    "formatlist",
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

/// Whether a null in place of this reference's error could change the value of a branch beside it.
pub fn lends_a_new_type(cx: &Context<'_>, whole: &Use<'_>) -> bool {
    let type_of = |expr: &Expr| cx.eval.value(&cx.eval.open(cx.id), expr).ty();
    // `typed_as` has the type that `inner` gains, where it had none while it failed.
    let (mut inner, mut is_null, mut typed_as) = (whole.node, true, None);
    for (depth, &outer) in whole.ancestors.iter().enumerate().rev() {
        match &outer.kind {
            ExprKind::Wrapped(_) => {}
            ExprKind::Conditional { condition, then, otherwise } if !condition.is(inner) => {
                let other = if then.is(inner) { otherwise } else { then };
                let is_harmless = |new: Type| match other.bare().kind {
                    ExprKind::Null => !shows_the_type_of_null(whole, depth),
                    _ => leaves_as_it_is(&type_of(other), &new),
                };
                if typed_as.is_some_and(|expr| !is_harmless(type_of(expr))) {
                    return true;
                }
                // A null takes the type of the other branch.
                if other.bare().kind != ExprKind::Null && (is_null || typed_as.is_some()) {
                    typed_as = Some(other);
                }
            }
            ExprKind::Call { name, .. } if TAKE_NULL.contains(&name.as_str()) => {
                (is_null, typed_as) = (false, Some(outer))
            }
            ExprKind::Splat { .. } => (is_null, typed_as) = (false, Some(outer)),
            ExprKind::Binary(_, Operator::Eq | Operator::NotEq, _) => (is_null, typed_as) = (false, None),
            ExprKind::Tuple(_) | ExprKind::Object(_) => (is_null, typed_as) = (false, typed_as.map(|_| outer)),
            ExprKind::For(body) if body.value.is(inner) => (is_null, typed_as) = (false, typed_as.map(|_| outer)),
            // All else still fails.
            _ if is_null => return false,
            // These have one type whether they fail or not.
            ExprKind::Conditional { .. }
            | ExprKind::Template(_)
            | ExprKind::Binary(..)
            | ExprKind::Not(_)
            | ExprKind::Negate(_) => typed_as = None,
            _ => typed_as = Some(outer),
        }
        inner = outer;
    }
    false
}

/// Whether a value of type `own` comes out the same from a conditional whose other branch has the type `new`.
fn leaves_as_it_is(own: &Type, new: &Type) -> bool {
    match own {
        // Anything else beside a string would fail with the switch on too.
        Type::String => new.is_primitive() || *new == Type::Any,
        _ => own == new && own.is_exact(),
    }
}
