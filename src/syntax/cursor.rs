//! A place in a file's tokens, for the checks of [`super::grammar`] and [`super::outline`].

use super::ast::Operator;
use super::lex::{Token, TokenKind};
use super::{SyntaxError, runs};

pub(super) type Checked<T> = Result<T, SyntaxError>;

#[derive(Clone)]
pub(super) struct Cursor<'a> {
    pub source: &'a str,
    rest: &'a [Token],
    /// Where the last token that was taken ends.
    pub end: usize,
    /// Inside most brackets a line end means nothing.
    skips_newlines: bool,
}

impl<'a> Cursor<'a> {
    pub fn new(source: &'a str, tokens: &'a [Token], skips_newlines: bool) -> Self {
        Self { source, rest: tokens, end: 0, skips_newlines }
    }

    /// The next token that matters here.
    #[inline]
    pub fn peek(&mut self) -> Option<Token> {
        loop {
            let (token, rest) = self.rest.split_first()?;
            if !(token.is_comment() || (self.skips_newlines && token.kind == TokenKind::Newline)) {
                return Some(*token);
            }
            self.rest = rest;
        }
    }

    #[inline]
    pub fn kind(&mut self) -> Option<TokenKind> {
        self.peek().map(|token| token.kind)
    }

    /// The text of the next token, if that is of this kind.
    #[inline]
    pub fn text_of(&mut self, kind: TokenKind) -> &'a [u8] {
        let token = self.peek().filter(|token| token.kind == kind);
        token.and_then(|token| self.source.as_bytes().get(token.range())).unwrap_or_default()
    }

    /// The binary operator that is next.
    #[inline]
    pub fn operator(&mut self) -> Option<Operator> {
        use Operator::*;
        Some(match self.text_of(TokenKind::Symbol) {
            b"+" => Plus,
            b"-" => Minus,
            b"*" => Mul,
            b"/" => Div,
            b"%" => Mod,
            b"==" => Eq,
            b"!=" => NotEq,
            b"<" => Less,
            b"<=" => LessEq,
            b">" => Greater,
            b">=" => GreaterEq,
            b"&&" => And,
            b"||" => Or,
            _ => return None,
        })
    }

    /// Takes a value that is one word, or one string with no escape, if its line ends there. Most arguments have such.
    #[inline]
    pub fn take_simple_value(&mut self) -> bool {
        use TokenKind::*;
        let is_bare = |text: &Token| runs::text(&self.source.as_bytes()[text.start..]) == text.range().len();
        let length = match self.rest {
            [Token { kind: Name | Number, .. }, Token { kind: Newline, .. }, ..] => 1,
            [
                Token { kind: QuoteOpen, .. },
                text @ Token { kind: Text, .. },
                Token { kind: QuoteClose, .. },
                Token { kind: Newline, .. },
                ..,
            ] if is_bare(text) => 3,
            _ => return false,
        };
        (self.end, self.rest) = (self.rest[length - 1].end, &self.rest[length..]);
        true
    }

    pub fn offset(&mut self) -> usize {
        self.peek().map_or(self.source.len(), |token| token.start)
    }

    /// Takes the token that was peeked at.
    #[inline]
    pub fn advance(&mut self) {
        if let Some((token, rest)) = self.rest.split_first() {
            (self.end, self.rest) = (token.end, rest);
        }
    }

    #[inline]
    pub fn take(&mut self, kind: TokenKind) -> Option<Token> {
        self.peek().filter(|token| token.kind == kind).inspect(|_| self.advance())
    }

    #[inline]
    pub fn take_text(&mut self, kind: TokenKind, text: &str) -> bool {
        let is_next = self.text_of(kind) == text.as_bytes();
        if is_next {
            self.advance();
        }
        is_next
    }

    #[inline]
    pub fn take_symbol(&mut self, symbol: &str) -> bool {
        self.take_text(TokenKind::Symbol, symbol)
    }

    pub fn take_keyword(&mut self, keyword: &str) -> bool {
        self.take_text(TokenKind::Name, keyword)
    }

    #[inline]
    pub fn expect(&mut self, kind: TokenKind, what: &str) -> Checked<Token> {
        self.take(kind).ok_or_else(|| self.expected(what))
    }

    pub fn expect_symbol(&mut self, symbol: &str) -> Checked<()> {
        if self.take_symbol(symbol) { Ok(()) } else { Err(self.expected(&format!("`{symbol}`"))) }
    }

    #[cold]
    pub fn expected(&mut self, what: &str) -> SyntaxError {
        SyntaxError::new(self.offset(), format!("expected {what}"))
    }

    /// Passes over the bracket or quote that is next, to the end of what it encloses.
    pub fn skip_enclosed(&mut self) {
        use TokenKind::*;
        let mut depth = 0;
        let closer = self.rest.iter().position(|token| {
            match token.kind {
                Open(_) | QuoteOpen => depth += 1,
                Close(_) | QuoteClose => depth -= 1,
                _ => {}
            }
            depth == 0
        });
        self.rest = &self.rest[closer.unwrap_or(self.rest.len())..];
        self.advance();
    }

    /// Those from here to where `later` has taken its last one.
    pub fn tokens_until(&mut self, later: &Self) -> &'a [Token] {
        self.peek();
        let passed = &self.rest[..self.rest.len() - later.rest.len()];
        &passed[..passed.partition_point(|token| token.end <= later.end)]
    }

    pub fn skipping_newlines(&self) -> Self {
        Self { skips_newlines: true, ..*self }
    }

    /// Runs `inner` where line ends are skipped, or where they are not.
    #[inline]
    pub fn with_newlines<T>(&mut self, skipped: bool, inner: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.skips_newlines, skipped);
        let result = inner(self);
        self.skips_newlines = outer;
        result
    }
}
