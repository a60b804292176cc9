//! `count = length(list)` becomes `for_each`.

use super::api::{Codemod, Pass, Trigger};
use super::rekey::recognise::{AssumedCount, Iteration, Numbering, Source};
use super::shared::conditions::{Fact, facts};
use super::shared::switch::{Switch, is_switch, peel_switches};
use super::shared::{Context, RepeatedBlock};
use crate::base::address::BlockAddr;
use crate::base::limits::Fuel;
use crate::change::{Code, Decided, Labels, Refusal};
use crate::model::module::Module;
use crate::syntax::{Expr, ExprKind, Operator};

pub const CODEMOD: Codemod = Codemod {
    name: "count-to-for-each",
    summary: "`count = length(list)` becomes `for_each`, with `moved` blocks",
    page: include_str!("README.md"),
    is_default: true,
    labels: Labels::PLAIN,
    triggers: &[Trigger::Argument("count")],
    passes: &[Pass::Families { argument: "count", recognise }],
};

fn recognise<'a>(cx: &Context<'a>, block: &RepeatedBlock<'a>) -> Option<Decided<Iteration<'a>>> {
    if is_switch(cx.module, block.attribute.value()) {
        return None;
    }
    let (mut switches, count) = switched_count(cx.module, block.attribute.value());
    if cx.module.definition(count).is_some() {
        let why = "its count leads through more locals than tfcodemod's limit allows, or through a circle of them";
        return Some(Err(Refusal::new(
            Code::NotEvaluated,
            why,
            "name the last of those locals in `count`, and run again",
        )));
    }
    let mut lengths = Lengths::default();
    lengths.collect(cx.module, count, &Fuel::new());
    lengths.lists.retain(|list| Source::of(cx, list).is_list_driven(cx));
    let first = lengths.lists.first()?;
    if lengths.has_other_cases {
        let why = "the count is a list's length only for some inputs, and `for_each` over that list would lose the other cases";
        let next = "build one list in a local that covers every case, count that, and run again";
        return Some(Err(Refusal::new(Code::CountNotALength, why, next)));
    }
    let is_indexed =
        |list: &&&Expr| indexed(cx, block.address).any(|found| found.any(&|node| cx.module.same(node, list)));
    let list = *lengths.lists.iter().find(is_indexed).unwrap_or(first);
    // `length(list) > 0 ? length(list) : 0` needs no switch.
    let has_items = [Fact::HasItems(cx.module.canonical(list), true)];
    switches.retain(|switch| facts(cx.module, switch.condition, switch.on_when) != has_items);
    let assumed_count = if count.argument_of("length").is_some() { None } else { Some(AssumedCount { count, list }) };
    let source = Source::of(cx, reordered(cx, block.address, list));
    Some(Ok(Iteration { switches, source, numbering: Numbering::Count, assumed_count }))
}

/// The switches and the count within them. It also reads `length(list) * (on ? 1 : 0)` as a switch.
fn switched_count<'a>(module: &'a Module, count: &'a Expr) -> (Vec<Switch<'a>>, &'a Expr) {
    let (mut switches, inner) = peel_switches(module, count);
    let mut inner = module.resolve(inner);
    let (fuel, mut factors) = (Fuel::new(), Vec::new());
    while fuel.take_step()
        && let ExprKind::Binary(left, Operator::Mul, right) = &inner.kind
        && let Some((more, other)) = [(left, right), (right, left)]
            .into_iter()
            .find_map(|(factor, other)| Some((switches_of_factor(module, factor, &fuel)?, other)))
    {
        let (own, length) = peel_switches(module, other);
        switches.extend(own);
        factors.splice(..0, more);
        inner = module.resolve(length);
    }
    ([switches, factors].concat(), inner)
}

/// The conditions under which a factor is 1, if it is 0 otherwise.
fn switches_of_factor<'a>(module: &'a Module, factor: &'a Expr, fuel: &Fuel) -> Option<Vec<Switch<'a>>> {
    let (switches, inner) = peel_switches(module, factor);
    match &module.resolve(inner).kind {
        ExprKind::Binary(left, Operator::Mul, right) if fuel.take_step() => {
            let of = |part| switches_of_factor(module, part, fuel);
            Some([switches, of(left)?, of(right)?].concat())
        }
        _ => {
            if inner.whole_number() == Some(1) {
                Some(switches)
            } else {
                None
            }
        }
    }
}

/// The lists whose lengths make up a count.
#[derive(Default)]
struct Lengths<'a> {
    lists: Vec<&'a Expr>,
    /// A conditional or a `try` chooses between a length and something else.
    has_other_cases: bool,
}

impl<'a> Lengths<'a> {
    fn collect(&mut self, module: &'a Module, count: &'a Expr, fuel: &Fuel) {
        if !fuel.take_step() {
            return;
        }
        let count = module.resolve(count);
        let parts: Vec<&Expr> = match &count.kind {
            ExprKind::Call { name, args, .. } => match name.as_str() {
                "length" => return self.lists.extend(args.first()),
                "max" | "min" | "ceil" | "floor" | "tonumber" | "try" => {
                    self.has_other_cases |= name == "try";
                    args.iter().collect()
                }
                _ => return,
            },
            ExprKind::Binary(left, Operator::Plus | Operator::Minus | Operator::Mul | Operator::Div, right) => {
                vec![left, right]
            }
            ExprKind::Conditional { then, otherwise, .. } => {
                self.has_other_cases = true;
                vec![then, otherwise]
            }
            _ => return,
        };
        for part in parts {
            self.collect(module, part, fuel);
        }
    }
}

/// The collections that the block indexes with `count.index`.
fn indexed<'c, 'a>(cx: &'c Context<'a>, block: &BlockAddr) -> impl Iterator<Item = &'a Expr> + use<'c, 'a> {
    cx.uses.repetition_in(block).iter().filter_map(|place| Some(place.unwrapped().parent()?.as_index()?.0))
}

/// A block that counts `list` but reads only `sort(list)` walks the sorted one.
fn reordered<'a>(cx: &Context<'a>, block: &BlockAddr, list: &'a Expr) -> &'a Expr {
    let reorders = |found: &&Expr| cx.module.before_reordering(found).is_some_and(|inner| cx.module.same(inner, list));
    if indexed(cx, block).any(|found| cx.module.same(found, list)) {
        return list;
    }
    indexed(cx, block).find(reorders).unwrap_or(list)
}
