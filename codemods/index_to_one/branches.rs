//! A conditional converts its result to the type of both branches. One that stops failing may gain a type.

use crate::addr::BlockAddr;
use crate::codemods::Context;
use crate::codemods::one::{TEXT_ATTRIBUTES, has_schema, is_typed, shows_the_type_of_null};
use crate::module::Name;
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
    // `typed_as` has the type that `inner` gains, where it had none while it failed.
    let (mut inner, mut is_null, mut typed_as) = (whole.node, true, None);
    for (depth, &outer) in whole.ancestors.iter().enumerate().rev() {
        match &outer.kind {
            ExprKind::Wrapped(_) => {}
            ExprKind::Conditional { condition, then, otherwise } if !condition.is(inner) => {
                let other = if then.is(inner) { otherwise } else { then };
                let is_harmless = |new: Type| match other.bare().kind {
                    ExprKind::Null => !shows_the_type_of_null(whole, depth),
                    _ if goes_to_a_schema(whole, depth) && converts_back(cx, other) => true,
                    _ => leaves_as_it_is(&type_of(cx, other), &new),
                };
                if typed_as.is_some_and(|expr| !is_harmless(type_of(cx, expr))) {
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

fn type_of(cx: &Context<'_>, expr: &Expr) -> Type {
    let is_text = |branch: &Expr| match provider_attribute(cx, branch) {
        Some(name) if TEXT_ATTRIBUTES.contains(&name) => true,
        _ => evaluated_type(cx, branch) == Type::String,
    };
    if all_branches(expr, &is_text) { Type::String } else { evaluated_type(cx, expr) }
}

fn evaluated_type(cx: &Context<'_>, expr: &Expr) -> Type {
    cx.eval.value(&cx.eval.open(cx.id), expr).ty()
}

/// Whether the conditional at `place.ancestors[depth]` is all of an argument that a provider converts.
fn goes_to_a_schema(place: &Use<'_>, depth: usize) -> bool {
    let hands_on = |pair: &[&Expr]| match &pair[0].kind {
        ExprKind::Conditional { condition, .. } => !condition.is(pair[1]),
        other => matches!(other, ExprKind::Wrapped(_)),
    };
    has_schema(place) && place.attribute.name != "for_each" && place.ancestors[..=depth].windows(2).all(hands_on)
}

/// A tuple may lose its order on the way through another type. A primitive does not, nor what a provider has typed.
fn converts_back(cx: &Context<'_>, expr: &Expr) -> bool {
    all_branches(expr, &|branch| provider_attribute(cx, branch).is_some() || evaluated_type(cx, branch).is_primitive())
}

fn all_branches(expr: &Expr, test: &impl Fn(&Expr) -> bool) -> bool {
    match &expr.bare().kind {
        ExprKind::Conditional { then, otherwise, .. } => all_branches(then, test) && all_branches(otherwise, test),
        _ => test(expr.bare()),
    }
}

/// The `a` of `x.a` or `x[key].a`, where a schema gives it a type.
fn provider_attribute<'e>(cx: &Context<'_>, expr: &'e Expr) -> Option<&'e str> {
    let (object, name) = expr.member()?;
    let block = Name::block_of(object).or_else(|| Name::block_of(object.lookup()?.0))?;
    let BlockAddr::Resource { kind, .. } = &block else { return None };
    let is_one_instance = cx.module.block(&block)?.is_repeated() == Name::block_of(object).is_none();
    (is_one_instance && (TEXT_ATTRIBUTES.contains(&name) || is_typed(kind))).then_some(name)
}
