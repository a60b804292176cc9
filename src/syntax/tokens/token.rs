//! A token: its kind, and where it stands in the text.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    Name,
    Number,
    /// An operator or a punctuation mark.
    Symbol,
    Newline,
    LineComment,
    BlockComment,
    /// `(`, `[` or `{`.
    Open(u8),
    /// `)`, `]` or `}`.
    Close(u8),
    QuoteOpen,
    QuoteClose,
    /// `<<EOT` and its line end.
    HeredocOpen,
    /// The closing line, without its line end.
    HeredocClose,
    /// Literal text in a template. It never runs past a line end.
    Text,
    /// `${` or `%{`, with its `~` if it has one.
    SequenceOpen,
    SequenceClose,
}

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: TokenKind,
    pub start: usize,
    pub end: usize,
}

impl Token {
    pub fn range(self) -> Range<usize> {
        self.start..self.end
    }

    pub fn text(self, source: &str) -> &str {
        source.get(self.range()).unwrap_or_default()
    }

    #[inline]
    pub fn is_comment(self) -> bool {
        matches!(self.kind, TokenKind::LineComment | TokenKind::BlockComment)
    }
}
