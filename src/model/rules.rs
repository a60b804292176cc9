//! The rules that users write.

use crate::base::source::{Content, Word};
use crate::model::module::Name;
use crate::syntax::{Body, Expr, ExprKind};

#[derive(Debug)]
pub struct Rule {
    pub name: Word,
    /// The text of its file, which the spans in it refer to.
    pub source: Content,
    pub kind: RuleKind,
}

#[derive(Debug)]
pub enum RuleKind {
    Expression { from: Expr, to: Expr },
    Arguments(ArgumentRule),
}

#[derive(Debug)]
pub struct ArgumentRule {
    /// A block of the type that it applies to, with an empty name.
    pub applies_to: Name,
    pub from: Body,
    pub to: Body,
}

impl ArgumentRule {
    /// If so, it holds for a block that does not set the arguments too.
    pub fn matches_any_values(&self) -> bool {
        let mut holds = true;
        self.from.walk(&mut |_, argument| holds &= placeholder(argument.value()).is_some());
        holds
    }
}

/// The name, if this is one in upper case, which stands for any expression.
pub fn placeholder(expr: &Expr) -> Option<&Word> {
    let is_upper_case = |name: &str| {
        name.starts_with(|c: char| c.is_ascii_uppercase())
            && name.chars().all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_')
    };
    match &expr.kind {
        ExprKind::Root(name) if is_upper_case(name) => Some(name),
        _ => None,
    }
}
