//! A conditional gives its result the type and the marks of both branches. One that stops failing may gain either.

use super::LEAVE_IT;
use crate::base::address::BlockAddr;
use crate::change::{Code, Decided, Refusal};
use crate::codemods::Context;
use crate::codemods::one::shows_the_type_of_null;
use crate::codemods::one::types::{keeps_its_value, type_of};
use crate::eval::value::Marks;
use crate::instance::Repetition;
use crate::model::module::Name;
use crate::model::references::Use;
use crate::syntax::{Expr, ExprKind, Operator};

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
pub fn ensure_others_stay(cx: &Context<'_>, block: &BlockAddr, whole: &Use<'_>) -> Decided<()> {
    let (mut inner, mut is_null) = (whole.node, true);
    // What has the type that `inner` gains, and what has the marks. It had neither while it failed.
    let (mut typed_as, mut marked_as): (Option<&Expr>, Option<&Expr>) = (None, None);
    // `one()` of an empty list gives a null of the list's type.
    if cx.workspace.callee(cx.id, block).is_some_and(|callee| cx.workspace.module(callee).has_only_typed_outputs()) {
        typed_as = Some(inner);
    }
    for (depth, &outer) in whole.ancestors.iter().enumerate().rev() {
        match &outer.kind {
            ExprKind::Wrapped(_) => {}
            ExprKind::Conditional { condition, then, otherwise } if !condition.is(inner) => {
                let other = if then.is(inner) { otherwise } else { then };
                let is_beside_null = other.bare().kind == ExprKind::Null;
                let converts = |new| match is_beside_null {
                    true => shows_the_type_of_null(cx, whole, depth, &new),
                    false => !keeps_its_value(cx, whole, depth, other, &new),
                };
                if typed_as.is_some_and(|expr| converts(type_of(cx, expr))) {
                    return Err(revived(Code::ValueWouldChange, "its type could change the other branch's value"));
                }
                if marked_as.take().is_some_and(|expr| reads_a_secret(cx, block, whole, expr)) {
                    return Err(revived(
                        Code::SpreadsSensitivity,
                        "a secret in it would make the other branch sensitive",
                    ));
                }
                // A null takes the type of the other branch.
                if !is_beside_null && (is_null || typed_as.is_some()) {
                    typed_as = Some(other);
                }
            }
            ExprKind::Tuple(_) | ExprKind::Object(_) => (is_null, typed_as) = (false, typed_as.map(|_| outer)),
            ExprKind::For(body) if body.value.is(inner) => (is_null, typed_as) = (false, typed_as.map(|_| outer)),
            _ if is_null && !takes_null(outer) => return Ok(()),
            // These have one type whether they fail or not.
            ExprKind::Template(_) | ExprKind::Binary(..) | ExprKind::Not(_) | ExprKind::Negate(_) => {
                (is_null, typed_as, marked_as) = (false, None, Some(outer))
            }
            _ => (is_null, typed_as, marked_as) = (false, Some(outer), Some(outer)),
        }
        inner = outer;
    }
    Ok(())
}

fn takes_null(expr: &Expr) -> bool {
    match &expr.kind {
        // A provider's function may.
        ExprKind::Call { name, .. } => TAKE_NULL.contains(&name.as_str()) || name.contains("::"),
        other => matches!(other, ExprKind::Splat { .. } | ExprKind::Binary(_, Operator::Eq | Operator::NotEq, _)),
    }
}

fn revived(code: Code, effect: &str) -> Refusal {
    let why = format!("with the switch off, this branch would no longer fail, and {effect}");
    Refusal::new(code, why, LEAVE_IT)
}

/// Other than from `block`, which has no instance then. All of `expr` would fail here too, and show no marks.
fn reads_a_secret(cx: &Context<'_>, block: &BlockAddr, place: &Use<'_>, expr: &Expr) -> bool {
    let (mut reads, mut makes_one) = (Vec::new(), false);
    expr.walk(&mut |_, node| {
        makes_one |= node.call("sensitive").is_some();
        let is_read = matches!(node.origin().kind, ExprKind::Root(_));
        let is_own = || node.any(&|part| Name::block_of(part).as_ref() == Some(block));
        if is_read && !is_own() {
            reads.push(node);
        }
        !is_read
    });
    if expr.any(&|node| matches!(node.kind, ExprKind::Bound(_))) {
        let loops = place.ancestors.iter().filter_map(|outer| match &outer.kind {
            ExprKind::For(body) => Some(&body.collection),
            _ => None,
        });
        reads.extend(loops.chain(place.nested.iter().filter_map(|nested| nested.body.value("for_each"))));
    }
    let owner = place.owner().filter(|_| reads.iter().any(|read| read.mentions("each")));
    makes_one
        || cx.sites().iter().any(|site| {
            let each =
                owner.as_ref().map_or([Repetition::Single].into(), |owner| cx.eval.expand(site, owner).instances);
            let is_secret =
                |repetition, read| cx.eval.value_in(site, repetition, read).deep_marks().intersects(Marks::SECRET);
            each.iter().any(|repetition| reads.iter().any(|read| is_secret(repetition, read)))
        })
}
