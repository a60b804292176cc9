//! What is known to hold at a place, and whether that guards a reference to a switched block.

use super::switch::{block_listed_by, count_of, is_switch, peel_switches};
use crate::base::address::BlockAddr;
use crate::base::limits::Fuel;
use crate::model::module::Module;
use crate::model::references::Use;
use crate::syntax::{Expr, ExprKind, Operator};

/// Functions whose result is empty, or zero, exactly if their argument is empty.
const EMPTY_WITH_THEIR_ARGUMENT: [&str; 6] = ["length", "toset", "tolist", "keys", "values", "sort"];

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
        ExprKind::Conditional { condition, then, otherwise } if truth && otherwise.kind == ExprKind::Bool(false) => {
            return of(condition, true).into_iter().chain(of(then, true)).collect();
        }
        ExprKind::Conditional { condition, then, otherwise } if truth && then.kind == ExprKind::Bool(false) => {
            return of(condition, false).into_iter().chain(of(otherwise, true)).collect();
        }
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
                (Some(list), Eq, Some(1)) if is_a_switched_block(module, list) => {
                    Fact::HasItems(module.canonical(list), truth)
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

fn is_a_switched_block(module: &Module, list: &Expr) -> bool {
    block_listed_by(list).and_then(|block| count_of(module, &block)).is_some_and(|count| is_switch(module, count))
}

/// What holds while a `count`, a `for_each` or a list gives at least one instance or item.
struct WhileNotEmpty<'a> {
    facts: Vec<Fact<'a>>,
    /// The list that must have items too. Without one, the facts say all that we know.
    list: Option<&'a Expr>,
    /// Whether the facts and an item in that list are also enough.
    is_enough: bool,
}

impl<'a> WhileNotEmpty<'a> {
    /// It looks one step deep: through the switches, and then through one function, loop or block.
    fn of(module: &'a Module, expr: &'a Expr) -> Self {
        let (switches, inner) = peel_switches(module, expr);
        let mut own: Vec<Fact<'a>> =
            switches.iter().flat_map(|switch| facts(module, switch.condition, switch.on_when)).collect();
        let whole = module.resolve(inner);
        let (list, is_enough) = if let Some(list) =
            EMPTY_WITH_THEIR_ARGUMENT.iter().find_map(|name| whole.argument_of(name))
        {
            (Some(list), true)
        } else if let ExprKind::For(body) = &whole.kind {
            own.extend(body.filter.iter().flat_map(|filter| facts(module, filter, true)));
            let reads_the_item = |filter: &Expr| filter.any(&|node| matches!(node.kind, ExprKind::Bound(_)));
            (Some(&body.collection), !body.filter.as_ref().is_some_and(reads_the_item))
        } else if whole.whole_number().is_some() {
            (None, whole.whole_number() != Some(0))
        } else if !switches.is_empty() {
            (Some(inner), true)
        } else {
            let decl = block_listed_by(whole).and_then(|block| module.block(&block)).filter(|own| !own.is_ambiguous());
            let repetition = decl.and_then(|decl| decl.value("count").or(decl.value("for_each")));
            (repetition, repetition.is_some())
        };
        Self { facts: own, list, is_enough }
    }
}

/// All that follows if `expr` gives an instance or an item.
fn facts_while_not_empty<'a>(module: &'a Module, expr: &'a Expr) -> Vec<Fact<'a>> {
    let (mut known, mut next, fuel) = (Vec::new(), Some(expr), Fuel::new());
    while fuel.take_step()
        && let Some(list) = next
    {
        let step = WhileNotEmpty::of(module, list);
        known.push(Fact::HasItems(module.canonical(list), true));
        known.extend(step.facts);
        next = step.list;
    }
    known
}

/// Whether these facts show that `expr` gives an instance or an item.
fn shows_not_empty<'a>(module: &'a Module, known: &[Fact<'a>], expr: &'a Expr, fuel: &Fuel) -> bool {
    let is_this = |list: &Expr| {
        list == module.canonical(expr) || block_listed_by(list).is_some_and(|own| Some(own) == block_listed_by(expr))
    };
    if known.iter().any(|fact| matches!(fact, Fact::HasItems(list, true) if is_this(list))) {
        return true;
    }
    let step = WhileNotEmpty::of(module, expr);
    let holds = |fact: &Fact<'a>| match fact {
        Fact::HasItems(list, true) => shows_not_empty(module, known, list, fuel),
        other => known.contains(other),
    };
    fuel.take_step()
        && step.is_enough
        && step.facts.iter().all(holds)
        && step.list.is_none_or(|list| shows_not_empty(module, known, list, fuel))
}

/// Whether these facts show that the block has an instance.
fn shows_an_instance<'a>(module: &'a Module, known: &[Fact<'a>], block: &BlockAddr) -> bool {
    let counts_the_block =
        |fact: &Fact<'_>| matches!(fact, Fact::HasItems(list, true) if block_listed_by(list).as_ref() == Some(block));
    known.iter().any(counts_the_block)
        || count_of(module, block).is_some_and(|count| shows_not_empty(module, known, count, &Fuel::new()))
}

/// Whether `place` is only evaluated while `block` has its instance.
pub fn is_guarded<'a>(module: &'a Module, block: &BlockAddr, place: &Use<'a>) -> bool {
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
        around.into_iter().chain(dynamic).flat_map(|repetition| facts_while_not_empty(module, repetition)).collect();
    for (outer, inner) in place.ancestors.iter().zip(place.ancestors.iter().skip(1).chain([&place.node])) {
        if let ExprKind::Conditional { condition, then, .. } = &outer.kind
            && !condition.is(inner)
        {
            known.extend(facts(module, condition, then.is(inner)));
        }
    }
    shows_an_instance(module, &known, block)
}

/// Whether the block has its instance exactly while `condition` has this truth.
pub fn is_the_switch<'a>(module: &'a Module, block: &BlockAddr, condition: &'a Expr, truth: bool) -> bool {
    let Some(count) = count_of(module, block) else { return false };
    let (stated, while_on) = (facts(module, condition, truth), facts_while_not_empty(module, count));
    let follows = |fact: &Fact<'a>| match fact {
        Fact::HasItems(list, true) if block_listed_by(list).as_ref() == Some(block) => true,
        other => while_on.contains(other),
    };
    stated.iter().all(follows) && shows_an_instance(module, &stated, block)
}
