//! How tightly each kind of expression holds together, which decides where it needs brackets.

use crate::syntax::{Expr, ExprKind, Operator};

/// From the loosest to the tightest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Precedence {
    Conditional,
    Or,
    And,
    Equality,
    Comparison,
    Sum,
    Product,
    Unary,
    /// An attribute or an index that followed a splat would apply to each of its items.
    Splat,
    /// A name, a literal, a call, or anything in brackets. An attribute or an index may follow it.
    Operand,
}

impl Precedence {
    pub fn of(expr: &Expr) -> Self {
        match &expr.kind {
            ExprKind::Conditional { .. } => Self::Conditional,
            ExprKind::Binary(_, operator, _) => Self::of_operator(*operator),
            // A number may have a sign, and a dot after it would read as a fraction.
            ExprKind::Not(_) | ExprKind::Negate(_) | ExprKind::Number(_) => Self::Unary,
            ExprKind::Splat { .. } => Self::Splat,
            _ => Self::Operand,
        }
    }

    pub fn of_operator(operator: Operator) -> Self {
        match operator {
            Operator::Or => Self::Or,
            Operator::And => Self::And,
            Operator::Eq | Operator::NotEq => Self::Equality,
            Operator::Less | Operator::LessEq | Operator::Greater | Operator::GreaterEq => Self::Comparison,
            Operator::Plus | Operator::Minus => Self::Sum,
            Operator::Mul | Operator::Div | Operator::Mod => Self::Product,
        }
    }

    /// What may stand to the right of the operator. Operators group to the left, so `a - (b - c)` needs its brackets.
    pub fn right_of(operator: Operator) -> Self {
        match Self::of_operator(operator) {
            Self::Or => Self::And,
            Self::And => Self::Equality,
            Self::Equality => Self::Comparison,
            Self::Comparison => Self::Sum,
            Self::Sum => Self::Product,
            _ => Self::Unary,
        }
    }

    /// The loosest expression that may take the place of `child` in `parent` without brackets.
    pub fn needed_in(parent: &Expr, child: &Expr) -> Self {
        if parent.traversed().is_some_and(|traversed| traversed.is(child)) {
            return Self::Operand;
        }
        match &parent.kind {
            ExprKind::Not(_) | ExprKind::Negate(_) => Self::Unary,
            ExprKind::Binary(left, operator, _) if left.is(child) => Self::of_operator(*operator),
            ExprKind::Binary(_, operator, _) => Self::right_of(*operator),
            // Some of these would parse without brackets, but nobody could read them.
            ExprKind::Conditional { .. } => Self::Or,
            ExprKind::For(body) if body.collection.is(child) => Self::Or,
            _ => Self::Conditional,
        }
    }
}
