//! Following locals to the expressions that define them.

use super::index::Module;
use super::name::Name;
use crate::syntax::{Expr, ExprKind};
use std::hash::BuildHasher;

/// A longer chain of locals is taken to be a cycle.
pub const MAX_ALIASES: usize = 32;

impl Module {
    /// The definition of the local that `expr` names, if it has just one and we may copy it.
    pub fn definition(&self, expr: &Expr) -> Option<&Expr> {
        let name @ Name::Local(_) = Name::of(expr.without_parentheses())? else { return None };
        let decl = self.get(&name).filter(|decl| !decl.is_ambiguous() && decl.is_editable())?;
        decl.local_value()
    }

    /// The expression, then the definition of the local that it names, and so on, each without its parentheses.
    pub fn definition_chain<'a>(&'a self, expr: &'a Expr) -> impl Iterator<Item = &'a Expr> {
        std::iter::successors(Some(expr.without_parentheses()), |expr| {
            self.definition(expr).map(Expr::without_parentheses)
        })
        .take(MAX_ALIASES)
    }

    /// Follows locals as far as they lead.
    pub fn resolve<'a>(&'a self, expr: &'a Expr) -> &'a Expr {
        self.definition_chain(expr).last().unwrap_or(expr)
    }

    /// The list that the expression sorts or reverses.
    pub fn before_reordering<'a>(&'a self, expr: &'a Expr) -> Option<&'a Expr> {
        let call = self.resolve(expr);
        call.argument_of("sort").or(call.argument_of("reverse"))
    }

    /// Follows locals only while they are aliases, that is, defined as another reference.
    pub fn canonical<'a>(&'a self, expr: &'a Expr) -> &'a Expr {
        let is_reference = |expr: &&Expr| matches!(expr.origin().kind, ExprKind::Root(_));
        self.definition_chain(expr).skip(1).take_while(is_reference).last().unwrap_or(expr.without_parentheses())
    }

    /// Whether both expressions name the same thing. Two locals that merely have equal definitions do not.
    pub fn same(&self, left: &Expr, right: &Expr) -> bool {
        fn alike(left: &Expr, right: &Expr) -> bool {
            match left.member().zip(right.member()) {
                Some(((left, name), (right, other))) => name == other && alike(left, right),
                None => left == right,
            }
        }
        alike(self.canonical(left), self.canonical(right))
    }

    /// A hash that is equal for expressions that are the [`same`](Self::same), and seldom for others.
    pub fn fingerprint(&self, expr: &Expr) -> u64 {
        let mut sum: u64 = 0;
        self.canonical(expr).walk(&mut |_, node| {
            use ExprKind::*;
            if let Root(word) | Bound(word) | Attr(_, word) | String(word) | Number(word) = &node.kind {
                sum = sum.wrapping_add(foldhash::quality::FixedState::default().hash_one(word));
            }
            true
        });
        sum
    }
}
