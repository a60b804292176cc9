//! `count = length(list)` becomes `for_each`.

use super::rekey::{Numbering, Recognised, Source, Walk};
use super::switch::{Fact, Guard, facts, is_switch, peel_guards};
use super::{Codemod, Context};
use crate::base::address::BlockAddr;
use crate::base::limits::Fuel;
use crate::change::{Code, Refusal};
use crate::model::module::{Decl, Module};
use crate::syntax::{Expr, ExprKind, Operator};

pub const CODEMOD: Codemod = Codemod {
    name: "count-to-for-each",
    summary: "`count = length(list)` becomes `for_each`, with `moved` blocks",
    page: include_str!("README.md"),
    is_default: true,
    triggers: &[super::Trigger::Argument("count")],
    recognise: Some(recognise),
    rewrite: None,
};

fn recognise<'a>(cx: &Context<'a>, block: &BlockAddr, decl: Decl<'a>) -> Option<Recognised<'a>> {
    let attribute = decl.attribute("count").filter(|count| !is_switch(cx.module, count.value()))?;
    let subject = cx.subject(CODEMOD.name, block, attribute.span);
    let (mut guards, count) = guarded_count(cx.module, attribute.value());
    if cx.module.definition(count).is_some() {
        let why = "its count leads through more locals than tfcodemod's limit allows, or through a circle of them";
        return Some(Recognised::Refused(
            subject,
            Refusal::new(Code::NotEvaluated, why, "name the last of those locals in `count`, and run again"),
        ));
    }
    let exact = count.argument_of("length");
    let mut lists = Vec::new();
    let has_other_branch = measured_lists(cx.module, count, &Fuel::new(), &mut lists);
    lists.retain(|list| Source::of(cx, list).is_list_driven(cx));
    if has_other_branch && !lists.is_empty() {
        let why = "the count is a list's length only for some inputs, and `for_each` over that list would lose the other cases";
        let next = "build one list in a local that covers every case, count that, and run again";
        return Some(Recognised::Refused(subject, Refusal::new(Code::CountNotALength, why, next)));
    }
    let looked_up = |list: &&&Expr| lookups(cx, block).any(|found| found.any(&|node| cx.module.same(node, list)));
    let list = *lists.iter().find(looked_up).or(lists.first())?;
    guards.retain(|guard| {
        facts(cx.module, guard.condition, guard.on_when) != [Fact::HasItems(cx.module.canonical(list), true)]
    });
    let source = Source::of(cx, reordered(cx, block, list));
    let assumed_count = exact.is_none().then_some((count, list));
    Some(Recognised::Walk(Walk {
        subject,
        decl,
        attribute,
        guards,
        source,
        assumed_count,
        numbering: Numbering::Count,
    }))
}

/// Also reads `length(list) * (on ? 1 : 0)` as a guard.
fn guarded_count<'a>(module: &'a Module, count: &'a Expr) -> (Vec<Guard<'a>>, &'a Expr) {
    let (mut guards, inner) = peel_guards(module, count);
    let mut inner = module.resolve(inner);
    let (fuel, mut factors) = (Fuel::new(), Vec::new());
    while fuel.take_step()
        && let ExprKind::Binary(left, Operator::Mul, right) = &inner.kind
        && let Some((more, other)) = [(left, right), (right, left)]
            .into_iter()
            .find_map(|(factor, other)| Some((guards_of_factor(module, factor, &fuel)?, other)))
    {
        let (own, length) = peel_guards(module, other);
        guards.extend(own);
        factors.splice(..0, more);
        inner = module.resolve(length);
    }
    ([guards, factors].concat(), inner)
}

/// The conditions under which a factor is 1, if it is 0 otherwise.
fn guards_of_factor<'a>(module: &'a Module, factor: &'a Expr, fuel: &Fuel) -> Option<Vec<Guard<'a>>> {
    let (guards, inner) = peel_guards(module, factor);
    match &module.resolve(inner).kind {
        ExprKind::Binary(left, Operator::Mul, right) if fuel.take_step() => {
            let of = |part| guards_of_factor(module, part, fuel);
            Some([guards, of(left)?, of(right)?].concat())
        }
        _ => (inner.whole_number() == Some(1)).then_some(guards),
    }
}

/// Collects the lists whose lengths make up the count, and tells whether a conditional chooses among them.
fn measured_lists<'a>(module: &'a Module, count: &'a Expr, fuel: &Fuel, lists: &mut Vec<&'a Expr>) -> bool {
    let count = module.resolve(count);
    let (parts, chooses): (Vec<&Expr>, bool) = match &count.kind {
        _ if !fuel.take_step() => return false,
        ExprKind::Call { name, args, .. } if name == "length" => {
            lists.extend(args.first());
            return false;
        }
        ExprKind::Call { name, args, .. } if matches!(name.as_str(), "max" | "min" | "ceil" | "floor" | "tonumber") => {
            (args.iter().collect(), false)
        }
        ExprKind::Call { name, args, .. } if name == "try" => (args.iter().collect(), true),
        ExprKind::Binary(left, Operator::Plus | Operator::Minus | Operator::Mul | Operator::Div, right) => {
            (vec![left, right], false)
        }
        ExprKind::Conditional { then, otherwise, .. } => (vec![then, otherwise], true),
        _ => return false,
    };
    let nested: Vec<bool> = parts.into_iter().map(|part| measured_lists(module, part, fuel, lists)).collect();
    chooses || nested.contains(&true)
}

/// The collections that the block indexes with `count.index`.
fn lookups<'c, 'a>(cx: &'c Context<'a>, block: &BlockAddr) -> impl Iterator<Item = &'a Expr> + use<'c, 'a> {
    cx.uses.repetition_in(block).iter().filter_map(|place| Some(place.unwrapped().parent()?.lookup()?.0))
}

/// A block that counts `list` but reads only `sort(list)` walks the sorted one.
fn reordered<'a>(cx: &Context<'a>, block: &BlockAddr, list: &'a Expr) -> &'a Expr {
    let reorders = |found: &&Expr| cx.module.before_reordering(found).is_some_and(|inner| cx.module.same(inner, list));
    let is_read_as_it_is = lookups(cx, block).any(|found| cx.module.same(found, list));
    lookups(cx, block).find(reorders).filter(|_| !is_read_as_it_is).unwrap_or(list)
}
