//! A quick scan into tokens, for masking, layout and comments. It refuses unbalanced text.

use super::SyntaxError;
use crate::source::BYTE_ORDER_MARK;
use std::ops::Range;

/// Far beyond what the parser takes, and small enough for any recursion over the tree.
const MAX_DEPTH: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    Name,
    Number,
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
    Text,
    /// `${` or `%{`.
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

    pub fn is_comment(self) -> bool {
        matches!(self.kind, TokenKind::LineComment | TokenKind::BlockComment)
    }
}

#[derive(Clone, Copy)]
enum Inside<'a> {
    Bracket { closer: u8 },
    Sequence,
    Quotes,
    Heredoc { delimiter: &'a str },
    BareTemplate,
}

struct Scanner<'a> {
    source: &'a str,
    at: usize,
    open: Vec<(Inside<'a>, usize)>,
    tokens: Vec<Token>,
}

pub fn tokens(source: &str) -> Result<Vec<Token>, SyntaxError> {
    let at = if source.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
    Scanner { source, at, open: Vec::new(), tokens: Vec::with_capacity(source.len() / 6) }.run()
}

pub(super) fn template_tokens(source: &str) -> Result<Vec<Token>, SyntaxError> {
    Scanner { source, at: 0, open: vec![(Inside::BareTemplate, 0)], tokens: Vec::new() }.run()
}

impl<'a> Scanner<'a> {
    fn run(mut self) -> Result<Vec<Token>, SyntaxError> {
        while self.at < self.source.len() {
            match self.open.last() {
                None | Some((Inside::Bracket { .. } | Inside::Sequence, _)) => self.code()?,
                Some(&(inside, _)) => self.template(inside)?,
            }
        }
        match self.open.last() {
            None | Some((Inside::BareTemplate, _)) => Ok(self.tokens),
            Some(&(Inside::Heredoc { delimiter }, start)) => {
                Err(SyntaxError::new(start, format!("this heredoc needs a closing `{delimiter}` and a line end")))
            }
            Some(&(_, start)) => Err(SyntaxError::new(start, "this bracket or quote is never closed")),
        }
    }

    fn rest(&self) -> &'a str {
        self.source.get(self.at..).unwrap_or_default()
    }

    fn fail<T>(&self, message: &str) -> Result<T, SyntaxError> {
        Err(SyntaxError::new(self.at, message))
    }

    fn emit(&mut self, kind: TokenKind, length: usize) {
        self.tokens.push(Token { kind, start: self.at, end: self.at + length });
        self.at += length;
    }

    fn enter(&mut self, inside: Inside<'a>, kind: TokenKind, length: usize) -> Result<(), SyntaxError> {
        if self.open.len() >= MAX_DEPTH {
            return self.fail("nested too deeply");
        }
        self.open.push((inside, self.at));
        self.emit(kind, length);
        Ok(())
    }

    fn leave(&mut self, kind: TokenKind, length: usize) {
        self.open.pop();
        self.emit(kind, length);
    }

    fn code(&mut self) -> Result<(), SyntaxError> {
        use TokenKind::*;
        let rest = self.rest();
        let inside = self.open.last().map(|(inside, _)| *inside);
        match rest.as_bytes() {
            [b' ' | b'\t', ..] => self.at += rest.bytes().take_while(|byte| matches!(byte, b' ' | b'\t')).count(),
            [b'\n', ..] => self.emit(Newline, 1),
            [b'\r', b'\n', ..] => self.emit(Newline, 2),
            [b'\r', ..] => return self.fail("a carriage return alone ends no line; save the file with LF or CRLF"),
            [b'#', ..] | [b'/', b'/', ..] => self.emit(LineComment, first_line(rest).len()),
            [b'/', b'*', ..] => match rest[2..].find("*/") {
                Some(length) => self.emit(BlockComment, length + 4),
                None => return self.fail("this comment is never closed"),
            },
            [b'"', ..] => self.enter(Inside::Quotes, QuoteOpen, 1)?,
            [b'<', b'<', ..] => self.heredoc(rest)?,
            [b'}', ..] if matches!(inside, Some(Inside::Sequence)) => self.leave(SequenceClose, 1),
            [b'~', b'}', ..] if matches!(inside, Some(Inside::Sequence)) => self.leave(SequenceClose, 2),
            [b'(', ..] => self.enter(Inside::Bracket { closer: b')' }, Open(b'('), 1)?,
            [b'[', ..] => self.enter(Inside::Bracket { closer: b']' }, Open(b'['), 1)?,
            [b'{', ..] => self.enter(Inside::Bracket { closer: b'}' }, Open(b'{'), 1)?,
            &[byte @ (b')' | b']' | b'}'), ..] => match inside {
                Some(Inside::Bracket { closer }) if closer == byte => self.leave(Close(byte), 1),
                _ => return self.fail("this bracket closes nothing that is open"),
            },
            [b'0'..=b'9', ..] => self.emit(Number, self.number_length(rest)),
            [b'.', b'.', b'.', ..] => self.emit(Symbol, 3),
            [b'=' | b'!' | b'<' | b'>', b'=', ..]
            | [b'=', b'>', ..]
            | [b'&', b'&', ..]
            | [b'|', b'|', ..]
            | [b':', b':', ..] => {
                self.emit(Symbol, 2);
            }
            [b'=' | b'!' | b'<' | b'>' | b'+' | b'-' | b'*' | b'/' | b'%' | b'?' | b':' | b',' | b'.', ..] => {
                self.emit(Symbol, 1)
            }
            _ => match name_length(rest) {
                0 => return self.fail("this character cannot stand here"),
                length => self.emit(Name, length),
            },
        }
        Ok(())
    }

    fn number_length(&self, rest: &str) -> usize {
        let bytes = rest.as_bytes();
        let digits_from = |from: usize| from + bytes.iter().skip(from).take_while(|byte| byte.is_ascii_digit()).count();
        let mut end = digits_from(0);
        if self.tokens.last().is_some_and(|token| token.text(self.source) == ".") {
            return end;
        }
        if let [b'.', b'0'..=b'9', ..] = bytes[end..] {
            end = digits_from(end + 1);
        }
        match bytes[end..] {
            [b'e' | b'E', b'0'..=b'9', ..] => digits_from(end + 1),
            [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => digits_from(end + 2),
            _ => end,
        }
    }

    fn heredoc(&mut self, rest: &'a str) -> Result<(), SyntaxError> {
        let marker = &first_line(rest)[2..];
        let delimiter = marker.strip_prefix('-').unwrap_or(marker);
        match rest.find('\n') {
            Some(newline) if !delimiter.is_empty() && name_length(delimiter) == delimiter.len() => {
                self.enter(Inside::Heredoc { delimiter }, TokenKind::HeredocOpen, newline + 1)
            }
            _ => self.fail("a heredoc starts with `<<NAME` and a line end"),
        }
    }

    fn template(&mut self, inside: Inside<'a>) -> Result<(), SyntaxError> {
        let rest = self.rest();
        let quoted = matches!(inside, Inside::Quotes);
        if let Inside::Heredoc { delimiter } = inside
            && self.source.as_bytes()[..self.at].ends_with(b"\n")
            && first_line(rest).trim() == delimiter
            && rest.contains('\n')
        {
            self.leave(TokenKind::HeredocClose, first_line(rest).len());
            return Ok(());
        }
        match (text_length(rest.as_bytes(), quoted), rest.as_bytes()) {
            (0, [b'"', ..]) => self.leave(TokenKind::QuoteClose, 1),
            (0, [_, b'{', b'~', ..]) if !rest.starts_with('\n') => {
                self.enter(Inside::Sequence, TokenKind::SequenceOpen, 3)?
            }
            (0, [b'$' | b'%', ..]) => self.enter(Inside::Sequence, TokenKind::SequenceOpen, 2)?,
            (0, _) => return self.fail("a quoted string must end on its own line"),
            (length, _) => self.emit(TokenKind::Text, length),
        }
        Ok(())
    }
}

/// Literal text runs to a sequence, the closing quote, or the end of the line.
fn text_length(bytes: &[u8], quoted: bool) -> usize {
    let mut at = 0;
    loop {
        match bytes.get(at..).unwrap_or_default() {
            [] => return bytes.len(),
            [b'$', b'$', b'{', ..] | [b'%', b'%', b'{', ..] => at += 3,
            [b'$' | b'%', b'{', ..] => return at,
            [b'"' | b'\n', ..] if quoted => return at,
            [b'\\', b'"' | b'\\', ..] if quoted => at += 2,
            [b'\n', ..] => return at + 1,
            _ => at += 1,
        }
    }
}

fn first_line(text: &str) -> &str {
    let line = text.split('\n').next().unwrap_or_default();
    line.strip_suffix('\r').unwrap_or(line)
}

/// The parser judges which characters beyond ASCII may stand in a name.
fn name_length(text: &str) -> usize {
    text.bytes().take_while(|&byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | 0x80..)).count()
}
