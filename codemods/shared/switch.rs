//! Counts that are 0 or 1, and the conditions that turn a block off.

use super::context::Context;
use crate::base::address::BlockAddr;
use crate::base::limits::Fuel;
use crate::eval::value::Marks;
use crate::instance::Instance;
use crate::model::module::{Module, Name};
use crate::syntax::{Expr, ExprKind, Operator};
use std::rc::Rc;

const MOST_NESTED_SWITCHES: usize = 12;

pub fn count_of<'a>(module: &'a Module, block: &BlockAddr) -> Option<&'a Expr> {
    module.block(block).filter(|decl| !decl.is_ambiguous())?.value("count")
}

/// Whether the count can be nothing but 0 or 1, and is not simply one of the two.
pub fn is_switch(module: &Module, count: &Expr) -> bool {
    count.whole_number().is_none() && at_most_one(module, count, &Fuel::new())
}

fn at_most_one(module: &Module, count: &Expr, fuel: &Fuel) -> bool {
    let count = module.resolve(count);
    let small = |part: &Expr| at_most_one(module, part, fuel);
    if !fuel.take_step() {
        return false;
    }
    match &count.kind {
        ExprKind::Conditional { then, otherwise, .. } | ExprKind::Binary(then, Operator::Mul, otherwise) => {
            small(then) && small(otherwise)
        }
        ExprKind::Call { name, args, expand: false } => match (name.as_str(), &args[..]) {
            ("min", _) => args.iter().any(small),
            ("max" | "tonumber", _) => args.iter().all(small),
            ("signum", _) => true,
            ("length", [list]) => holds_at_most_one(module, list, fuel),
            _ => false,
        },
        _ => count.whole_number().is_some_and(|number| number <= 1),
    }
}

fn holds_at_most_one(module: &Module, list: &Expr, fuel: &Fuel) -> bool {
    let list = module.resolve(list);
    let is_short = |branch: &Expr| match &branch.without_parentheses().kind {
        ExprKind::Tuple(items) => items.len() <= 1 && items.iter().all(|item| item.whole_number().is_some()),
        _ => false,
    };
    if let ExprKind::Conditional { then, otherwise, .. } = &list.kind {
        return is_short(then) && is_short(otherwise);
    }
    let count = block_listed_by(list).and_then(|block| count_of(module, &block));
    count.is_some_and(|count| at_most_one(module, count, fuel))
}

/// The block in `block` or `block[*].a`, which both have one item for each of its instances.
pub fn block_listed_by(list: &Expr) -> Option<BlockAddr> {
    Name::block_of(if let ExprKind::Splat { source, .. } = &list.kind { source } else { list })
}

/// A condition around a `count` or `for_each`, whose other branch gives no instances.
#[derive(Clone, Copy, PartialEq)]
pub struct Switch<'a> {
    pub condition: &'a Expr,
    /// The value of the condition for which there are instances.
    pub on_when: bool,
}

/// Takes `a ? (b ? length(list) : 0) : 0` apart into its switches, outermost first, and the expression within them.
pub fn peel_switches<'a>(module: &'a Module, mut expr: &'a Expr) -> (Vec<Switch<'a>>, &'a Expr) {
    let mut switches = Vec::new();
    while switches.len() < MOST_NESTED_SWITCHES
        && let ExprKind::Conditional { condition, then, otherwise } = &module.resolve(expr).kind
        && (then.gives_no_instances() || otherwise.gives_no_instances())
    {
        switches.push(Switch { condition, on_when: otherwise.gives_no_instances() });
        expr = if otherwise.gives_no_instances() { then } else { otherwise };
    }
    (switches, expr)
}

/// Whether this is a set or a map by its spelling or its declared type. That spares most blocks an evaluation.
pub fn is_surely_keyed(module: &Module, expr: &Expr) -> bool {
    fn is_keyed(module: &Module, expr: &Expr, fuel: &Fuel) -> bool {
        let expr = module.resolve(expr);
        match (&expr.kind, Name::of(expr)) {
            (ExprKind::Object(_), _) => true,
            (ExprKind::For(body), _) => body.key.is_some(),
            (ExprKind::Call { name, .. }, _) => matches!(name.as_str(), "toset" | "tomap" | "merge" | "zipmap"),
            (ExprKind::Conditional { then, otherwise, .. }, _) => {
                fuel.take_step() && [then, otherwise].into_iter().any(|branch| is_keyed(module, branch, fuel))
            }
            (_, Some(variable @ Name::Variable(_))) => {
                let declared = module.get(&variable).and_then(|decl| decl.attribute("type")?.text());
                declared.is_some_and(|ty| ty.starts_with("map(") || ty.starts_with("object("))
            }
            _ => false,
        }
    }
    is_keyed(module, expr, &Fuel::new())
}

/// Whether the block is sure to have no instances in this module instance, by its own switches or by a caller's.
pub fn is_off(cx: &Context<'_>, module_instance: &Rc<Instance>, switches: &[Switch<'_>]) -> bool {
    module_instance.is_switched_off || is_off_by_itself(cx, module_instance, switches)
}

/// Whether one of the block's own switches is sure to be off.
pub fn is_off_by_itself(cx: &Context<'_>, module_instance: &Rc<Instance>, switches: &[Switch<'_>]) -> bool {
    switches.iter().any(|switch| {
        let condition = cx.eval.value(module_instance, switch.condition);
        condition.to_bool() == Ok(!switch.on_when) && !condition.marks.contains(Marks::UNCONFIRMED)
    })
}
