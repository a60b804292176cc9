//! Items that hold their own position, as those of `[for i, name in names : { name = name, slot = i }]` do.

use super::list_sources::sources_of;
use crate::base::limits::Fuel;
use crate::codemods::shared::Context;
use crate::codemods::shared::switch::is_surely_keyed;
use crate::eval::value::Type;
use crate::model::module::Name;
use crate::model::workspace::ModuleId;
use crate::syntax::{Expr, ExprKind, For};

/// The attributes that a loop, here or in a caller, computes from the item's position. `None` is the whole item.
pub fn numbered_parts<'a>(cx: &Context<'a>, list: &'a Expr) -> Vec<Option<&'a str>> {
    let (mut parts, mut open, fuel) = (Vec::new(), vec![(cx.id, list)], Fuel::new());
    while fuel.take_step()
        && let Some((id, list)) = open.pop()
    {
        for source in sources_of(cx.workspace.module(id), list).into_iter().map(Expr::without_parentheses) {
            if let ExprKind::For(body) = &source.kind
                && let Some(position) = position_variable(cx, id, body)
            {
                parts.extend(parts_holding(&body.value, position));
            } else if let Some(Name::Variable(name)) = Name::of(source) {
                for call in cx.workspace.callers(id) {
                    let argument = cx.workspace.module(call.caller).block(&call.block).and_then(|own| own.value(&name));
                    open.extend(argument.map(|argument| (call.caller, argument)));
                }
            }
        }
    }
    parts
}

fn position_variable<'a>(cx: &Context<'a>, id: ModuleId, body: &'a For) -> Option<&'a str> {
    let module = cx.workspace.module(id);
    if let Some([.., end]) = module.resolve(&body.collection).call("range") {
        // A plain number of copies has no item that could be removed from its middle.
        return module.resolve(end).argument_of("length").map(|_| body.value_var.as_str());
    }
    let position = body.key_var.as_deref()?;
    if walks_positions(cx, id, body) { Some(position) } else { None }
}

/// Whether the first of the loop's two variables is a position. Where no type tells, its name does.
pub fn walks_positions(cx: &Context<'_>, id: ModuleId, body: &For) -> bool {
    if is_surely_keyed(cx.workspace.module(id), &body.collection) {
        return false;
    }
    let ty = cx.eval.value(&cx.eval.with_unknown_inputs(id), &body.collection).ty();
    ty.is_ordered() || (ty == Type::Any && matches!(body.key_var.as_deref(), Some("i" | "idx" | "index" | "position")))
}

fn parts_holding<'a>(item: &'a Expr, position: &str) -> Vec<Option<&'a str>> {
    let item = item.without_parentheses();
    match (&item.kind, item.call("merge")) {
        (ExprKind::For(inner), _) => parts_holding(&inner.value, position),
        (ExprKind::Object(entries), _) => {
            entries.iter().filter(|(_, value)| holds_variable(value, position)).map(|(name, _)| name.string()).collect()
        }
        (_, Some(merged)) => merged.iter().flat_map(|part| parts_holding(part, position)).collect(),
        _ if holds_variable(item, position) => vec![None],
        _ => Vec::new(),
    }
}

/// Whether the expression holds the variable itself, and not just what is found under it.
pub fn holds_variable(expr: &Expr, variable: &str) -> bool {
    let mut found = false;
    expr.walk(&mut |_, node| {
        found |= node.keyword() == Some(variable);
        node.traversed().is_none() && node.as_index().is_none()
    });
    found
}
