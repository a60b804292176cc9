//! Expressions that no file holds yet, such as the list that a count stands for.
//!
//! They are evaluated and written like any other. The user's own parts of them are still copied from the source.

use super::context::Context;
use crate::base::address::BlockAddr;
use crate::base::source::{FileId, Span};
use crate::model::workspace::ModuleId;
use crate::syntax::{Expr, ExprKind};

impl<'a> Context<'a> {
    /// The list that the block has taken its keys from in this run, if that is not the one that it counts.
    pub fn borrowed_keys_of(&self, module: ModuleId, block: &BlockAddr) -> Option<&'a Expr> {
        let list = self.run.memory.borrowed_keys.borrow().get(&(module, block.clone()))?.clone();
        Some(self.run.memory.built.alloc(list))
    }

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
