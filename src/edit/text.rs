//! An edit, and the text that it puts in.

use super::precedence::Precedence;
use crate::base::source::{Sources, Span};
use crate::syntax::{Expr, ExprKind};

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Piece {
    New(String),
    /// Source text, with the edits inside it applied. If an edit replaces all of it with something looser than
    /// `needed`, that gets brackets.
    Copy {
        span: Span,
        needed: Precedence,
    },
}

/// A replacement. It is made of new text and of copied spans, so that the edits within a copy still apply.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Text(pub(super) Vec<Piece>);

impl Text {
    pub fn then(mut self, more: impl Into<Self>) -> Self {
        self.0.extend(more.into().0);
        self
    }

    /// `function(a, b)`
    pub fn call(function: &str, arguments: impl IntoIterator<Item = Self>) -> Self {
        let arguments = arguments.into_iter().reduce(|all, argument| all.then(", ").then(argument));
        Self::from(format!("{function}(")).then(arguments.unwrap_or_default()).then(")")
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn copies(&self) -> impl Iterator<Item = Span> {
        self.0.iter().filter_map(|piece| match piece {
            Piece::Copy { span, .. } => Some(*span),
            Piece::New(_) => None,
        })
    }

    /// The text with its copies as they stand in the source, before any edit.
    pub fn plain(&self, sources: &Sources) -> String {
        let pieces = self.0.iter().map(|piece| match piece {
            Piece::New(text) => text,
            Piece::Copy { span, .. } => sources.slice(*span),
        });
        pieces.collect()
    }
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl From<String> for Text {
    fn from(text: String) -> Self {
        Self(vec![Piece::New(text)])
    }
}

impl From<Span> for Text {
    fn from(span: Span) -> Self {
        Self(vec![Piece::Copy { span, needed: Precedence::Conditional }])
    }
}

impl From<&Expr> for Text {
    fn from(expr: &Expr) -> Self {
        match &expr.kind {
            ExprKind::Number(digits) if expr.is_built() => digits.as_str().into(),
            ExprKind::Call { name, args, .. } if expr.is_built() => Self::call(name, args.iter().map(Self::from)),
            _ => expr.span.into(),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Edit {
    pub span: Span,
    pub text: Text,
    pub(super) precedence: Precedence,
}

impl Edit {
    /// Puts the text in as it is. To replace an expression, use [`Hcl::replacing`](super::Hcl::replacing).
    pub fn new(span: Span, text: impl Into<Text>) -> Self {
        Self { span, text: text.into(), precedence: Precedence::Operand }
    }
}
