//! The lists that stand for a count which is no plain length: the first items of a list, and the pairs of two.

use crate::codemods::shared::switch::Switch;
use crate::codemods::shared::{Context, item_name};
use crate::model::module::Module;
use crate::model::references::Use;
use crate::syntax::{Expr, ExprKind, Operator};

/// `slice(list, 0, count)`, for a count such as `min(2, length(list))`.
#[derive(Clone, Copy)]
pub struct FirstItems<'a> {
    pub list: &'a Expr,
    pub count: &'a Expr,
}

impl<'a> FirstItems<'a> {
    pub fn build(self, cx: &Context<'a>) -> &'a Expr {
        cx.build_call("slice", &[self.list, cx.build_number(0), self.count])
    }

    pub fn of(collection: &'a Expr) -> Option<Self> {
        match collection.call("slice") {
            Some([list, _, count]) if collection.is_built() => Some(Self { list, count }),
            _ => None,
        }
    }

    /// In `single ? 1 : rest`, the switch under which one instance serves all items, and the count otherwise.
    pub fn one_for_all(self, module: &'a Module) -> Option<(Switch<'a>, &'a Expr)> {
        let ExprKind::Conditional { condition, then, otherwise } = &module.resolve(self.count).kind else {
            return None;
        };
        match (then.whole_number(), otherwise.whole_number()) {
            (Some(1), _) => Some((Switch { condition, on_when: true }, otherwise)),
            (_, Some(1)) => Some((Switch { condition, on_when: false }, then)),
            _ => None,
        }
    }
}

/// The conditional in `single ? 0 : count.index`, given the position in it and the switch `single`.
pub fn zero_while<'a>(module: &Module, switch: Switch<'_>, position: &Use<'a>) -> Option<Use<'a>> {
    let position = position.unwrapped();
    let outer = position.up()?;
    let ExprKind::Conditional { condition, then, otherwise } = &outer.node.kind else { return None };
    let (while_on, while_off) = if switch.on_when { (then, otherwise) } else { (otherwise, then) };
    let matches =
        module.same(condition, switch.condition) && while_on.whole_number() == Some(0) && while_off.is(position.node);
    if matches { Some(outer.unwrapped()) } else { None }
}

/// `setproduct(outer, inner)`, for the count `length(outer) * length(inner)`.
#[derive(Clone, Copy, PartialEq)]
pub struct Pairs<'a>(pub [&'a Expr; 2]);

impl<'a> Pairs<'a> {
    pub fn build(self, cx: &Context<'a>) -> &'a Expr {
        cx.build_call("setproduct", &self.0)
    }

    pub fn of(collection: &'a Expr) -> Option<Self> {
        match collection.call("setproduct") {
            Some([outer, inner]) if collection.is_built() => Some(Self([outer, inner])),
            _ => None,
        }
    }

    /// What the item of each list is called in a pair.
    pub fn names(self) -> [String; 2] {
        let names = self.0.map(|list| item_name(list, &[]));
        if names[0] == names[1] { ["outer".to_owned(), "inner".to_owned()] } else { names }
    }

    /// Which of the two lists this use of the position counts through, with the whole expression that does so:
    /// `floor(count.index / length(inner))` for the outer list, and `count.index % length(inner)` for the inner one.
    pub fn side_at(self, module: &Module, position: &Use<'a>) -> Option<(usize, Use<'a>)> {
        let position = position.unwrapped();
        let outer = position.up()?;
        let inner = self.0[1];
        let is_inner_length =
            |divisor| module.resolve(divisor).argument_of("length").is_some_and(|list| module.same(list, inner));
        match &outer.node.kind {
            ExprKind::Binary(_, Operator::Div, divisor) if is_inner_length(divisor) => {
                Some((0, outer.passed_to("floor")?.unwrapped()))
            }
            ExprKind::Binary(_, Operator::Mod, divisor) if is_inner_length(divisor) => Some((1, outer.unwrapped())),
            // `element` takes the remainder itself.
            _ if outer
                .node
                .call("element")
                .is_some_and(|args| args.first().is_some_and(|own| module.same(own, inner))) =>
            {
                Some((1, position))
            }
            _ => None,
        }
    }
}
