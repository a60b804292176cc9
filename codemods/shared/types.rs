//! The types of a conditional's branches, and whether it matters that one is converted to the other's.

use super::context::Context;
use crate::base::address::BlockAddr;
use crate::base::provider_facts::{TEXT_ATTRIBUTES, UNTYPED_RESOURCES};
use crate::eval::value::Type;
use crate::model::module::Name;
use crate::model::references::Use;
use crate::model::workspace::variable_type;
use crate::syntax::{Expr, ExprKind};

/// Whether a provider converts the argument to a type of its own.
pub fn has_schema(place: &Use<'_>) -> bool {
    matches!(place.top.kind.as_str(), "resource" | "data") && is_typed(place.top.label())
}

fn is_typed(resource_kind: &str) -> bool {
    !UNTYPED_RESOURCES.contains(&resource_kind)
}

/// Whether `own` keeps its value beside one of type `new`, in the conditional or call at `place.ancestors[depth]`.
pub fn keeps_its_value(cx: &Context<'_>, place: &Use<'_>, depth: usize, own: &Expr, new: &Type) -> bool {
    (goes_to_a_schema(place, depth) && converts_back(cx, own)) || leaves_as_it_is(&type_of(cx, own), new)
}

/// Whether a value of type `own` comes out the same from a conditional whose other branch has the type `new`.
fn leaves_as_it_is(own: &Type, new: &Type) -> bool {
    match own {
        // Anything else beside a string would fail with the switch on too.
        Type::String => new.is_primitive() || *new == Type::Any,
        _ => own == new && own.is_exact(),
    }
}

/// As [`evaluated_type`], with what we know of providers' attributes and of the types that outputs declare.
pub fn type_of(cx: &Context<'_>, expr: &Expr) -> Type {
    let of_branch = |branch: &Expr| match provider_attribute(cx, branch) {
        Some(name) if TEXT_ATTRIBUTES.contains(&name) => Type::String,
        _ => output_type(cx, branch).unwrap_or_else(|| evaluated_type(cx, branch)),
    };
    match expr.without_parentheses().kind {
        ExprKind::Conditional { .. } if all_branches(expr, &|branch| of_branch(branch) == Type::String) => Type::String,
        _ => of_branch(expr.without_parentheses()),
    }
}

/// The declared type of the `a` in `module.x[0].a`.
fn output_type(cx: &Context<'_>, expr: &Expr) -> Option<Type> {
    let (instance, name) = expr.member()?;
    let callee = cx.workspace.callee(cx.id, &Name::block_of(instance.as_index()?.0)?)?;
    let output = cx.workspace.module(callee).get(&Name::Output(name.into()))?;
    variable_type(output).filter(Type::is_exact).map(|ty| ty.without_defaults())
}

/// The type that the expression has whatever the module's inputs are. It is `Type::Any` where that is not known.
pub fn evaluated_type(cx: &Context<'_>, expr: &Expr) -> Type {
    cx.value_for_any_inputs(expr).ty()
}

/// Whether `place.ancestors[depth]` is all of an argument that a provider converts.
fn goes_to_a_schema(place: &Use<'_>, depth: usize) -> bool {
    let hands_on = |pair: &[&Expr]| match &pair[0].kind {
        ExprKind::Conditional { condition, .. } => !condition.is(pair[1]),
        other => matches!(other, ExprKind::Wrapped(_)),
    };
    has_schema(place) && place.attribute.name != "for_each" && place.ancestors[..=depth].windows(2).all(hands_on)
}

/// Whether the provider's conversion undoes that of the conditional. It does for a primitive, and for what a provider
/// has typed, but a tuple may lose its order on the way through another type.
fn converts_back(cx: &Context<'_>, expr: &Expr) -> bool {
    all_branches(expr, &|branch| provider_attribute(cx, branch).is_some() || evaluated_type(cx, branch).is_primitive())
}

fn all_branches(expr: &Expr, test: &impl Fn(&Expr) -> bool) -> bool {
    match &expr.without_parentheses().kind {
        ExprKind::Conditional { then, otherwise, .. } => all_branches(then, test) && all_branches(otherwise, test),
        _ => test(expr.without_parentheses()),
    }
}

/// The `a` of `x.a` or `x[key].a`, where a schema gives it a type.
fn provider_attribute<'e>(cx: &Context<'_>, expr: &'e Expr) -> Option<&'e str> {
    let (object, name) = expr.member()?;
    let block = Name::block_of(object).or_else(|| Name::block_of(object.as_index()?.0))?;
    let BlockAddr::Resource { kind, .. } = &block else { return None };
    let is_one_instance = cx.module.block(&block)?.is_repeated() == Name::block_of(object).is_none();
    if is_one_instance && (TEXT_ATTRIBUTES.contains(&name) || is_typed(kind)) { Some(name) } else { None }
}
