//! Whether a position that stays in a block may be pinned, and whether it does any harm.

use crate::codemods::rekey::recognise::{ListReaders, Relation, relation};
use crate::codemods::shared::Context;
use crate::codemods::shared::switch::Switch;
use crate::model::references::Use;
use crate::syntax::{Expr, ExprKind, Operator};

/// Functions that make a number from numbers.
const ARITHMETIC: [&str; 5] = ["abs", "ceil", "floor", "max", "min"];

/// The list that a block has its instances from.
pub struct WalkedList<'w, 'a> {
    pub list: &'a Expr,
    pub switches: &'w [Switch<'a>],
    /// The other lists that give its keys, and so have to be edited with it.
    pub key_lists: Vec<&'w Expr>,
    /// For the list, and for the others of its family.
    pub readers: &'w ListReaders<'a>,
}

pub enum PositionUse<'a> {
    /// It picks the matching item of this list, which loses an item when the walked one does. That is harmless.
    Paired(&'a Expr),
    /// It shifts, unless it is pinned.
    Number {
        /// The position, or the sum around it that adds a list's length.
        whole: Use<'a>,
        /// The sum reads the walked list, so pinning the position alone would not hold it still.
        reads_the_list: bool,
    },
    /// It shifts, and has to follow the list as it shrinks.
    Live,
}

impl<'a> WalkedList<'_, 'a> {
    /// Follows the position outwards, through all that computes with it.
    pub fn classify(&self, cx: &Context<'a>, position: &Use<'a>) -> PositionUse<'a> {
        use Operator::*;
        let (mut inner, mut whole) = (position.clone(), position.clone());
        let (mut is_bare, mut reads_the_list) = (true, false);
        while let Some(outer) = inner.up() {
            let beside = |one: &'a Expr, other: &'a Expr| if one.is(inner.node) { other } else { one };
            if let Some((list, index)) = outer.node.as_index()
                && index.is(inner.node)
            {
                let wraps = outer.node.is_element() || is_a_remainder(index);
                match self.relation_to(cx, list, wraps) {
                    relation if relation.keeps_pairs() && is_bare => return PositionUse::Paired(list),
                    Relation::Fixed | Relation::Longer => break,
                    _ => return PositionUse::Live,
                }
            }
            match &outer.node.kind {
                ExprKind::Wrapped(_) => {}
                ExprKind::Binary(_, Mod, divisor) if wraps_around(cx, &outer, divisor) => {}
                ExprKind::Binary(left, operator @ (Plus | Minus | Mul | Div | Mod), right) => {
                    let (other, is_added) = (beside(left, right), *operator == Plus);
                    let follows_the_list = self.readers.is_read_by(other);
                    if follows_the_list || (is_added && holds_a_length(cx, other)) {
                        whole = outer.clone();
                    }
                    (is_bare, reads_the_list) = (false, reads_the_list || follows_the_list);
                }
                // As in `count.index == length(list) - 1`, which has to find the new last item.
                ExprKind::Binary(left, _, right) if reads_the_list || self.readers.is_read_by(beside(left, right)) => {
                    return PositionUse::Live;
                }
                ExprKind::Call { name, args, .. } if name == "slice" || ARITHMETIC.contains(&name.as_str()) => {
                    if args.iter().any(|other| !other.is(inner.node) && self.readers.is_read_by(other)) {
                        return PositionUse::Live;
                    }
                    is_bare = false;
                }
                ExprKind::Conditional { condition, .. } if !condition.is(inner.node) => is_bare = false,
                ExprKind::Negate(_) => is_bare = false,
                _ if outer.node.argument_of("tostring").or(outer.node.argument_of("tonumber")).is_some() => {}
                _ => break,
            }
            inner = outer;
        }
        PositionUse::Number { whole, reads_the_list }
    }

    fn relation_to(&self, cx: &Context<'a>, other: &'a Expr, wraps: bool) -> Relation {
        match relation(cx, self.list, self.switches, other, wraps) {
            Relation::Longer if self.key_lists.iter().any(|list| cx.module.same(list, other)) => Relation::InStep,
            Relation::Longer | Relation::Fixed if self.readers.is_read_by(other) => Relation::Unclear,
            relation => relation,
        }
    }
}

fn is_a_remainder(index: &Expr) -> bool {
    matches!(index.without_parentheses().kind, ExprKind::Binary(_, Operator::Mod, _))
}

/// Whether this is the remainder in `list[… % length(list)]`, which is what `element` does.
fn wraps_around(cx: &Context<'_>, remainder: &Use<'_>, divisor: &Expr) -> bool {
    let indexed = remainder.unwrapped().parent().and_then(Expr::as_index);
    let counted = cx.module.resolve(divisor).argument_of("length");
    indexed.zip(counted).is_some_and(|((indexed, _), counted)| cx.module.same(indexed, counted))
}

fn holds_a_length(cx: &Context<'_>, expr: &Expr) -> bool {
    expr.any(&|node| cx.module.resolve(node).call("length").is_some())
}
