//! Expressions that no file holds yet, such as the list that a count stands for.
//!
//! They are evaluated and written like any other. The user's own parts of them are still copied from the source.

use super::context::Context;
use crate::base::source::{FileId, Span};
use crate::syntax::{Expr, ExprKind};

impl<'a> Context<'a> {
    pub fn build_call(&self, function: &str, arguments: &[&Expr]) -> &'a Expr {
        let args = arguments.iter().map(|argument| argument.without_parentheses().clone()).collect();
        self.build(ExprKind::Call { name: function.into(), args, expand: false })
    }

    pub fn build_number(&self, number: usize) -> &'a Expr {
        self.build(ExprKind::Number(number.to_string().into()))
    }

    /// Values are cached by their spans, so each gets one of its own.
    fn build(&self, kind: ExprKind) -> &'a Expr {
        let built = &self.run.memory.built;
        built.alloc(Expr { kind, span: Span::new(FileId::BUILT, built.len()..built.len() + 1) })
    }
}
