//! `one()` of no instances gives a null, which may have a type. This finds the places where that type makes a difference.

use crate::base::limits::Fuel;
use crate::codemods::shared::Context;
use crate::codemods::shared::types::{has_schema, keeps_its_value};
use crate::eval::value::Type;
use crate::model::module::Name;
use crate::model::references::Use;
use crate::model::workspace::variable_type;
use crate::syntax::{Expr, ExprKind};

/// Functions whose results are the same for a null of any type.
const DROP_TYPES: [&str; 10] =
    ["can", "compact", "join", "jsonencode", "length", "templatefile", "tobool", "tonumber", "tostring", "yamlencode"];
/// Functions that put what they are given into their result, perhaps within a collection.
const HAND_ON: [&str; 6] = ["concat", "flatten", "merge", "nonsensitive", "sensitive", "try"];

/// Whether anything may change if the null that `place.ancestors[depth]` gives gains or loses the type `ty`.
pub fn shows_the_type_of_null(cx: &Context<'_>, place: &Use<'_>, depth: usize, ty: &Type) -> bool {
    let null = Use { node: place.ancestors[depth], ancestors: place.ancestors[..depth].to_vec(), ..place.clone() };
    shows(cx, &null, Some(ty), &Fuel::new())
}

/// Follows the null outwards from `place`. `ty` becomes `None` once the null may lie within a collection.
fn shows(cx: &Context<'_>, place: &Use<'_>, mut ty: Option<&Type>, fuel: &Fuel) -> bool {
    if !fuel.take_step() {
        return true;
    }
    let is_null = |expr: &Expr| expr.without_parentheses().kind == ExprKind::Null;
    let mut inner = place.node;
    for (depth, &outer) in place.ancestors.iter().enumerate().rev() {
        let keeps_value = |own: &Expr| {
            own.is(inner) || is_null(own) || keeps_its_value(cx, place, depth, own, ty.unwrap_or(&Type::Any))
        };
        match &outer.kind {
            ExprKind::Wrapped(_) => {}
            ExprKind::Conditional { condition, .. } if condition.is(inner) => return false,
            ExprKind::Conditional { then, otherwise, .. } => {
                if !(keeps_value(then) && keeps_value(otherwise)) {
                    return true;
                }
                // A null takes the type of the other branch.
                if ty.is_some() && !is_null(then) && !is_null(otherwise) {
                    return false;
                }
            }
            ExprKind::Call { name, args, .. } => match name.as_str() {
                "coalesce" if ty.is_some() => return !args.iter().all(keeps_value),
                name if DROP_TYPES.contains(&name) => return false,
                name if HAND_ON.contains(&name) => ty = None,
                _ => return true,
            },
            ExprKind::Tuple(_) | ExprKind::Object(_) => ty = None,
            ExprKind::For(body) if body.value.is(inner) => ty = None,
            // A part of a collection may be the null, and a splat fails for a null list alone.
            ExprKind::Attr(..) | ExprKind::Index(..) if ty.is_none() => {}
            ExprKind::Splat { .. } => return true,
            // All else fails for any null, or compares it.
            _ => return ty.is_none(),
        }
        inner = outer;
    }
    shows_beyond_the_argument(cx, place, ty, fuel)
}

/// Follows the null onwards from the whole value of its argument: into a local, a module's variable, or the state.
fn shows_beyond_the_argument(cx: &Context<'_>, place: &Use<'_>, ty: Option<&Type>, fuel: &Fuel) -> bool {
    let name = &place.attribute.name;
    match place.top.kind.as_str() {
        "locals" => cx.uses.of(&Name::Local(name.clone())).iter().any(|read| shows(cx, read, ty, fuel)),
        "module" => {
            let callee = place.owner().and_then(|call| cx.workspace.callee(cx.id, &call));
            let variable = callee.and_then(|callee| cx.workspace.module(callee).get(&Name::Variable(name.clone())));
            !variable.and_then(variable_type).is_some_and(|declared| declared.is_exact())
        }
        // A root's output that is null as a whole is left out of the state.
        "output" => ty.is_none() || !cx.workspace.callers(cx.id).is_empty(),
        "resource" | "data" => !has_schema(place),
        _ => false,
    }
}
