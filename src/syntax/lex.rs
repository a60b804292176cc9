//! A quick scan into tokens, for the grammar, masking, layout and comments. It refuses unbalanced text.

use super::{SyntaxError, runs};
use crate::base::limits::{MAX_NESTING, MAX_TOKENS};
use crate::base::source::BYTE_ORDER_MARK;
use std::cell::Cell;
use std::ops::Range;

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

    #[inline]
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

/// Enough for nearly any file, and little to hold on to.
const MOST_TOKENS_KEPT: usize = 1 << 18;

thread_local! {
    /// Memory that was touched before is much quicker to fill.
    static SPARE: Cell<Vec<Token>> = const { Cell::new(Vec::new()) };
}

pub(super) fn without_mark(source: &str) -> Range<usize> {
    source.strip_prefix(BYTE_ORDER_MARK).map_or(0, |_| BYTE_ORDER_MARK.len())..source.len()
}

/// Enough for dense text. Room that stays empty costs nothing, but growing copies all.
fn room_for(bytes: usize) -> usize {
    (bytes / 3).min(MAX_TOKENS)
}

pub fn tokens(source: &str) -> Result<Vec<Token>, SyntaxError> {
    let tokens = Vec::with_capacity(room_for(source.len()));
    Scanner { source, at: without_mark(source).start, open: Vec::new(), tokens }.run(source.len())
}

/// The range must start outside all quotes.
pub(super) fn with_tokens<T>(
    source: &str,
    range: Range<usize>,
    read: impl FnOnce(&[Token]) -> Result<T, SyntaxError>,
) -> Result<T, SyntaxError> {
    let mut tokens = SPARE.take();
    tokens.reserve(room_for(range.len()));
    let mut tokens = Scanner { source, at: range.start, open: Vec::with_capacity(8), tokens }.run(range.end)?;
    let result = read(&tokens);
    tokens.clear();
    tokens.shrink_to(MOST_TOKENS_KEPT);
    SPARE.set(tokens);
    result
}

pub(super) fn template_tokens(source: &str) -> Result<Vec<Token>, SyntaxError> {
    Scanner { source, at: 0, open: vec![(Inside::BareTemplate, 0)], tokens: Vec::new() }.run(source.len())
}

/// Why the scan stops at the current place.
#[derive(Clone, Copy)]
enum Stop {
    Invalid(&'static str),
    TooDeep,
}

impl<'a> Scanner<'a> {
    fn run(mut self, end: usize) -> Result<Vec<Token>, SyntaxError> {
        while self.at < end {
            let step = match self.open.last() {
                None | Some((Inside::Bracket { .. } | Inside::Sequence, _)) => self.code(end),
                Some(&(inside, _)) => self.template(inside),
            };
            return Err(match step {
                Ok(()) if self.tokens.len() <= MAX_TOKENS => continue,
                Ok(()) => SyntaxError::too_long(self.at),
                Err(Stop::Invalid(message)) => SyntaxError::new(self.at, message),
                Err(Stop::TooDeep) => SyntaxError::too_deep(self.at),
            });
        }
        match self.open.last() {
            None | Some((Inside::BareTemplate, _)) => Ok(self.tokens),
            Some(&(Inside::Heredoc { delimiter }, start)) => {
                Err(SyntaxError::new(start, format!("this heredoc needs a closing `{delimiter}` and a line end")))
            }
            Some(&(_, start)) => Err(SyntaxError::new(start, "this bracket or quote is never closed")),
        }
    }

    #[inline]
    fn bytes(&self) -> &'a [u8] {
        self.source.as_bytes().get(self.at..).unwrap_or_default()
    }

    fn rest(&self) -> &'a str {
        self.source.get(self.at..).unwrap_or_default()
    }

    #[inline]
    fn emit(&mut self, kind: TokenKind, length: usize) {
        self.tokens.push(Token { kind, start: self.at, end: self.at + length });
        self.at += length;
    }

    #[inline(always)]
    fn enter(&mut self, inside: Inside<'a>, kind: TokenKind, length: usize) -> Result<(), Stop> {
        // Blocks nest apart from values, and a template takes two steps for each level.
        if self.open.len() > 4 * MAX_NESTING {
            return Err(Stop::TooDeep);
        }
        self.open.push((inside, self.at));
        self.emit(kind, length);
        Ok(())
    }

    #[inline]
    fn leave(&mut self, kind: TokenKind, length: usize) {
        self.open.pop();
        self.emit(kind, length);
    }

    /// Takes blanks and the commonest tokens, which open and close nothing, for as long as they follow each other.
    #[inline]
    fn common_tokens(&mut self, end: usize) {
        use TokenKind::*;
        // No token is shorter than a byte, so this keeps close to the limit with no count of its own.
        let end = end.min(self.at + MAX_TOKENS);
        let (bytes, mut tokens, mut start) = (self.source.as_bytes(), std::mem::take(&mut self.tokens), self.at);
        while start < end {
            let mut emit = |kind: TokenKind, start: usize, length: usize| {
                tokens.push(Token { kind, start, end: start + length });
                start + length
            };
            let rest = bytes.get(start..).unwrap_or_default();
            start = match rest {
                [b'a'..=b'z' | b'A'..=b'Z', ..] => match rest.split_at(runs::name(rest)) {
                    (_, [0x80..=0xff, ..]) => break,
                    (name, [b'.', b'a'..=b'z', ..]) if start + name.len() < end => {
                        let dot = emit(Name, start, name.len());
                        emit(Symbol, dot, 1)
                    }
                    (name, _) => emit(Name, start, name.len()),
                },
                [b' ', ..] => start + runs::blanks(rest),
                [b'\n', after @ ..] => emit(Newline, start, 1) + runs::blanks(after),
                [b'=', b' ', ..] => emit(Symbol, start, 1) + 1,
                [b',', ..] => emit(Symbol, start, 1),
                [b'"', inside @ ..] => match runs::text(inside) {
                    length @ 1.. if inside.get(length) == Some(&b'"') => {
                        emit(QuoteOpen, start, 1);
                        emit(Text, start + 1, length);
                        emit(QuoteClose, start + 1 + length, 1)
                    }
                    _ => break,
                },
                _ => break,
            };
        }
        (self.tokens, self.at) = (tokens, start);
    }

    #[inline]
    fn code(&mut self, end: usize) -> Result<(), Stop> {
        use TokenKind::*;
        self.common_tokens(end);
        if self.at >= end {
            return Ok(());
        }
        let in_sequence = |this: &Self| matches!(this.open.last(), Some((Inside::Sequence, _)));
        match self.bytes() {
            [b' ' | b'\t', ..] => self.at += runs::blanks(self.bytes()),
            [b'a'..=b'z' | b'A'..=b'Z' | b'_' | 0x80.., ..] => match name_length(self.rest()) {
                0 => return Err(Stop::Invalid("this character cannot stand here")),
                length => self.emit(Name, length),
            },
            [b'\n', ..] => self.emit(Newline, 1),
            [b'\r', b'\n', ..] => self.emit(Newline, 2),
            [b'\r', ..] => {
                return Err(Stop::Invalid("a carriage return alone ends no line; save the file with LF or CRLF"));
            }
            [b'#', ..] | [b'/', b'/', ..] => self.emit(LineComment, first_line(self.rest()).len()),
            [b'/', b'*', rest @ ..] => {
                let length = memchr::memmem::find(rest, b"*/").ok_or(Stop::Invalid("this comment is never closed"))?;
                self.emit(BlockComment, length + 4);
            }
            [b'"', ..] => self.enter(Inside::Quotes, QuoteOpen, 1)?,
            [b'<', b'<', ..] => self.heredoc()?,
            [b'}', ..] if in_sequence(self) => self.leave(SequenceClose, 1),
            [b'~', b'}', ..] if in_sequence(self) => self.leave(SequenceClose, 2),
            [b'(', ..] => self.enter(Inside::Bracket { closer: b')' }, Open(b'('), 1)?,
            [b'[', ..] => self.enter(Inside::Bracket { closer: b']' }, Open(b'['), 1)?,
            [b'{', ..] => self.enter(Inside::Bracket { closer: b'}' }, Open(b'{'), 1)?,
            &[byte @ (b')' | b']' | b'}'), ..] => match self.open.last() {
                Some((Inside::Bracket { closer }, _)) if *closer == byte => self.leave(Close(byte), 1),
                _ => return Err(Stop::Invalid("this bracket closes nothing that is open")),
            },
            [b'0'..=b'9', ..] => self.emit(Number, self.number_length()),
            [b'.', b'.', b'.', ..] => self.emit(Symbol, 3),
            [b'=' | b'!' | b'<' | b'>', b'=', ..]
            | [b'=', b'>', ..]
            | [b'&', b'&', ..]
            | [b'|', b'|', ..]
            | [b':', b':', ..] => self.emit(Symbol, 2),
            [b'=' | b'!' | b'<' | b'>' | b'+' | b'-' | b'*' | b'/' | b'%' | b'?' | b':' | b',' | b'.', ..] => {
                self.emit(Symbol, 1)
            }
            _ => return Err(Stop::Invalid("this character cannot stand here")),
        }
        Ok(())
    }

    fn number_length(&self) -> usize {
        let bytes = self.bytes();
        let digits_from = |from: usize| from + bytes.iter().skip(from).take_while(|byte| byte.is_ascii_digit()).count();
        let mut end = digits_from(0);
        // `list.0.1` takes two steps.
        let is_index =
            self.tokens.iter().rfind(|token| !token.is_comment()).is_some_and(|token| token.text(self.source) == ".");
        let with_exponent = |end: usize| match bytes[end..] {
            [b'e' | b'E', b'0'..=b'9', ..] => digits_from(end + 1),
            [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => digits_from(end + 2),
            _ => end,
        };
        if !is_index && bytes.get(end) == Some(&b'.') && with_exponent(digits_from(end + 1)) > end + 1 {
            end = digits_from(end + 1);
        }
        with_exponent(end)
    }

    fn heredoc(&mut self) -> Result<(), Stop> {
        let rest = self.rest();
        let marker = &first_line(rest)[2..];
        let delimiter = marker.strip_prefix('-').unwrap_or(marker);
        match rest.find('\n') {
            Some(newline) if !delimiter.is_empty() && name_length(delimiter) == delimiter.len() => {
                self.enter(Inside::Heredoc { delimiter }, TokenKind::HeredocOpen, newline + 1)
            }
            _ => Err(Stop::Invalid("a heredoc starts with `<<NAME` and a line end")),
        }
    }

    #[inline]
    fn template(&mut self, inside: Inside<'a>) -> Result<(), Stop> {
        if let Inside::Heredoc { delimiter } = inside
            && self.source.as_bytes()[..self.at].ends_with(b"\n")
            && self.rest().trim_start_matches(|c: char| c != '\n' && c.is_whitespace()).starts_with(delimiter)
            && first_line(self.rest()).trim() == delimiter
            && self.bytes().contains(&b'\n')
        {
            self.leave(TokenKind::HeredocClose, first_line(self.rest()).len());
            return Ok(());
        }
        match (text_length(self.bytes(), matches!(inside, Inside::Quotes)), self.bytes()) {
            (0, [b'"', ..]) => self.leave(TokenKind::QuoteClose, 1),
            (0, [b'$' | b'%', b'{', b'~', ..]) => self.enter(Inside::Sequence, TokenKind::SequenceOpen, 3)?,
            (0, [b'$' | b'%', ..]) => self.enter(Inside::Sequence, TokenKind::SequenceOpen, 2)?,
            (0, _) => return Err(Stop::Invalid("a quoted string must end on its own line")),
            (length, _) => self.emit(TokenKind::Text, length),
        }
        Ok(())
    }
}

/// Literal text runs to a sequence, the closing quote, or the end of the line.
#[inline(always)]
fn text_length(bytes: &[u8], quoted: bool) -> usize {
    let mut at = 0;
    loop {
        at += runs::text(&bytes[at..]);
        match bytes[at..] {
            [] | [b'$' | b'%', b'{', ..] => return at,
            [b'"' | b'\n', ..] if quoted => return at,
            [b'$', b'$', b'{', ..] | [b'%', b'%', b'{', ..] => at += 3,
            [b'\\', b'"' | b'\\', ..] if quoted => at += 2,
            [b'\n', ..] => return at + 1,
            _ => at += 1,
        }
    }
}

fn first_line(text: &str) -> &str {
    let line = &text[..memchr::memchr(b'\n', text.as_bytes()).unwrap_or(text.len())];
    line.strip_suffix('\r').unwrap_or(line)
}

#[inline]
fn name_length(text: &str) -> usize {
    let ascii = runs::name(text.as_bytes());
    if text.as_bytes().get(ascii).is_none_or(u8::is_ascii) { ascii } else { unicode_name_length(text) }
}

#[cold]
fn unicode_name_length(text: &str) -> usize {
    let fits = |(at, c): &(usize, char)| match at {
        0 => *c == '_' || unicode_ident::is_xid_start(*c),
        _ => *c == '-' || unicode_ident::is_xid_continue(*c),
    };
    text.char_indices().find(|letter| !fits(letter)).map_or(text.len(), |(at, _)| at)
}
