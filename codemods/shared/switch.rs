//! Counts that are 0 or 1, and the conditions under which a reference to such a block is safe.

use super::context::Context;
use crate::base::address::BlockAddr;
use crate::base::limits::Fuel;
use crate::eval::value::Marks;
use crate::instance::Instance;
use crate::model::module::{Module, Name};
use crate::model::references::Use;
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
fn block_listed_by(list: &Expr) -> Option<BlockAddr> {
    Name::block_of(if let ExprKind::Splat { source, .. } = &list.kind { source } else { list })
}

/// Something that is known to be true or false, in a form in which equal things compare equal.
#[derive(PartialEq)]
pub enum Fact<'a> {
    Truth(&'a Expr, bool),
    Equal(&'a Expr, &'a Expr, bool),
    HasItems(&'a Expr, bool),
}

/// What follows if `condition` has the given truth.
pub fn facts<'a>(module: &'a Module, condition: &'a Expr, truth: bool) -> Vec<Fact<'a>> {
    facts_at(module, condition, truth, &Fuel::new())
}

fn facts_at<'a>(module: &'a Module, condition: &'a Expr, truth: bool, fuel: &Fuel) -> Vec<Fact<'a>> {
    use Operator::*;
    let condition = module.resolve(condition);
    let of = |part: &'a Expr, truth: bool| facts_at(module, part, truth, fuel);
    if !fuel.take_step() {
        return vec![Fact::Truth(condition, truth)];
    }
    let fact = match &condition.kind {
        ExprKind::Not(inner) => return of(inner, !truth),
        ExprKind::Binary(left, operator, right) => {
            match (module.resolve(left).argument_of("length"), operator, right.whole_number()) {
                (_, And, _) if truth => return of(left, true).into_iter().chain(of(right, true)).collect(),
                (_, Or, _) if !truth => return of(left, false).into_iter().chain(of(right, false)).collect(),
                (Some(list), Greater | NotEq, Some(0)) | (Some(list), GreaterEq, Some(1)) => {
                    Fact::HasItems(module.canonical(list), truth)
                }
                (Some(list), Eq, Some(0)) | (Some(list), Less, Some(1)) => {
                    Fact::HasItems(module.canonical(list), !truth)
                }
                (_, Eq | NotEq, _) => {
                    Fact::Equal(module.canonical(left), module.canonical(right), truth == (*operator == Eq))
                }
                _ => Fact::Truth(condition, truth),
            }
        }
        _ => Fact::Truth(condition, truth),
    };
    vec![fact]
}

/// A condition around a `count` or `for_each`, whose other branch gives no instances.
#[derive(Clone, Copy)]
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

/// What holds if there is an instance, and whether that is also enough for there to be one.
fn facts_when_on<'a>(module: &'a Module, repetition: &'a Expr) -> (Vec<Fact<'a>>, bool) {
    let (switches, inner) = peel_switches(module, repetition);
    let inner = module.resolve(inner);
    let list = inner.argument_of("length").map(|list| Fact::HasItems(module.canonical(list), true));
    let is_enough = list.is_some() || inner.whole_number() == Some(1);
    (
        switches.iter().flat_map(|switch| facts(module, switch.condition, switch.on_when)).chain(list).collect(),
        is_enough,
    )
}

/// Whether `place` is only evaluated while `block` has its instance.
pub fn is_guarded<'a>(module: &'a Module, block: &BlockAddr, place: &Use<'a>) -> bool {
    let Some(count) = count_of(module, block) else { return false };
    // A block's own `count` or `for_each` is evaluated whether or not it has instances.
    let is_in_repetition = place.is_in("count") || place.is_in("for_each");
    let owner = if is_in_repetition { None } else { place.owner().and_then(|owner| module.block(&owner)) };
    let around = owner.and_then(|decl| decl.value("count").or(decl.value("for_each")));
    let dynamic = place
        .nested
        .iter()
        .filter_map(|block| block.body.value("for_each"))
        .filter(|each| !each.is(place.attribute.value()));
    let mut known: Vec<Fact<'a>> =
        around.into_iter().chain(dynamic).flat_map(|repetition| facts_when_on(module, repetition).0).collect();
    for (outer, inner) in place.ancestors.iter().zip(place.ancestors.iter().skip(1).chain([&place.node])) {
        if let ExprKind::Conditional { condition, then, .. } = &outer.kind
            && !condition.is(inner)
        {
            known.extend(facts(module, condition, then.is(inner)));
        }
    }
    let (needed, is_enough) = facts_when_on(module, count);
    let counts_the_block =
        |fact: &Fact<'_>| matches!(fact, Fact::HasItems(list, true) if block_listed_by(list).as_ref() == Some(block));
    around.is_some_and(|around| module.same(around, count))
        || known.iter().any(counts_the_block)
        || (is_enough && needed.iter().all(|fact| known.contains(fact)))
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
