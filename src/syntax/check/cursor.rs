//! A place in a list of tokens. It passes over comments.

use crate::base::limits::MAX_NESTING;
use crate::syntax::error::{Parsed, SyntaxError};
use crate::syntax::tokens::{Token, TokenKind, has_valid_escapes};

/// What a line end means at the cursor.
#[derive(Clone, Copy, PartialEq)]
pub enum Newlines {
    /// It ends an item, as in a body or an object.
    Significant,
    /// It means nothing, as inside all other brackets.
    Skipped,
}

pub struct Cursor<'a> {
    pub source: &'a str,
    /// Where the last token that was taken ends.
    pub end: usize,
    rest: &'a [Token],
    newlines: Newlines,
}

impl<'a> Cursor<'a> {
    pub fn new(source: &'a str, tokens: &'a [Token], newlines: Newlines) -> Self {
        Self { source, end: 0, rest: tokens, newlines }
    }

    /// The next token that matters here.
    #[inline]
    pub(super) fn peek(&mut self) -> Option<Token> {
        loop {
            let (token, rest) = self.rest.split_first()?;
            let is_skipped_newline = self.newlines == Newlines::Skipped && token.kind == TokenKind::Newline;
            if !token.is_comment() && !is_skipped_newline {
                return Some(*token);
            }
            self.rest = rest;
        }
    }

    #[inline]
    pub(super) fn next_kind(&mut self) -> Option<TokenKind> {
        self.peek().map(|token| token.kind)
    }

    /// The text of the next token. Returns `None` if that is of another kind.
    #[inline]
    pub(super) fn next_text(&mut self, kind: TokenKind) -> Option<&'a [u8]> {
        let token = self.peek().filter(|token| token.kind == kind)?;
        self.source.as_bytes().get(token.range())
    }

    /// Where the next token starts.
    pub fn offset(&mut self) -> usize {
        self.peek().map_or(self.source.len(), |token| token.start)
    }

    /// Takes the token that was peeked at.
    #[inline]
    pub(super) fn advance(&mut self) {
        if let Some((token, rest)) = self.rest.split_first() {
            self.end = token.end;
            self.rest = rest;
        }
    }

    #[inline]
    pub(super) fn take(&mut self, kind: TokenKind) -> Option<Token> {
        let token = self.peek().filter(|token| token.kind == kind)?;
        self.advance();
        Some(token)
    }

    #[inline]
    pub(super) fn take_all(&mut self, kind: TokenKind) {
        while self.take(kind).is_some() {}
    }

    #[inline]
    pub(super) fn take_symbol(&mut self, symbol: &str) -> bool {
        self.take_text(TokenKind::Symbol, symbol)
    }

    pub(super) fn take_keyword(&mut self, keyword: &str) -> bool {
        self.take_text(TokenKind::Name, keyword)
    }

    #[inline]
    fn take_text(&mut self, kind: TokenKind, text: &str) -> bool {
        let is_next = self.next_text(kind) == Some(text.as_bytes());
        if is_next {
            self.advance();
        }
        is_next
    }

    /// Takes a value that is one word or one plain string and ends its line. This is a shortcut for most arguments.
    #[inline]
    pub(super) fn take_simple_value(&mut self) -> bool {
        use TokenKind::*;
        if self.newlines == Newlines::Skipped {
            return false;
        }
        let length = match self.rest {
            [Token { kind: Name | Number, .. }, Token { kind: Newline, .. }, ..] => 1,
            [
                Token { kind: QuoteOpen, .. },
                text @ Token { kind: Text, .. },
                Token { kind: QuoteClose, .. },
                Token { kind: Newline, .. },
                ..,
            ] if has_valid_escapes(*text, self.source) => 3,
            _ => return false,
        };
        self.end = self.rest[length - 1].end;
        self.rest = &self.rest[length..];
        true
    }

    #[inline]
    pub(super) fn expect(&mut self, kind: TokenKind, what: &str) -> Parsed<Token> {
        self.take(kind).ok_or_else(|| self.expected(what))
    }

    pub(super) fn expect_symbol(&mut self, symbol: &str) -> Parsed<()> {
        if self.take_symbol(symbol) { Ok(()) } else { Err(self.expected(&format!("`{symbol}`"))) }
    }

    /// Fails if a token is left. `what` names what could have stood there.
    pub fn expect_end(&mut self, what: &str) -> Parsed<()> {
        if self.peek().is_none() { Ok(()) } else { Err(self.expected(what)) }
    }

    #[cold]
    pub(super) fn expected(&mut self, what: &str) -> SyntaxError {
        SyntaxError::new(self.offset(), format!("expected {what}"))
    }

    #[inline]
    pub(super) fn ensure_shallow(&mut self, depth: usize) -> Parsed<()> {
        if depth <= MAX_NESTING { Ok(()) } else { Err(SyntaxError::too_deep(self.offset())) }
    }

    /// Runs `inner` with another meaning of line ends.
    #[inline]
    pub(super) fn with_newlines<T>(&mut self, newlines: Newlines, inner: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.newlines, newlines);
        let result = inner(self);
        self.newlines = outer;
        result
    }
}
