//! Cuts a text into tokens. It refuses unbalanced brackets and quotes.

use super::escapes::Quoting;
use super::runs;
use super::token::{Token, TokenKind};
use crate::base::limits::{MAX_NESTING, MAX_TOKENS};
use crate::base::source::BYTE_ORDER_MARK;
use crate::syntax::error::{Parsed, SyntaxError};
use std::cell::Cell;
use std::ops::Range;

/// Blocks and values each have a limit on nesting, and a level of a template opens both a quote and a `${`. The check
/// applies the exact limits.
const MAX_OPEN: usize = 4 * MAX_NESTING;

/// The spare buffer keeps room for this many tokens, which is enough for nearly any file.
const MAX_SPARE_TOKENS: usize = 1 << 18;

thread_local! {
    /// An empty buffer for [`with_tokens`]. Memory that was used before is much quicker to fill.
    static SPARE_BUFFER: Cell<Vec<Token>> = const { Cell::new(Vec::new()) };
}

pub fn tokens(source: &str) -> Parsed<Vec<Token>> {
    let buffer = Vec::with_capacity(expected_tokens(source.len()));
    Scanner { source, at: after_byte_order_mark(source), open: Vec::new(), tokens: buffer }.run(source.len())
}

/// Lends the tokens of `range` to `read`. The range must start outside all quotes.
pub fn with_tokens<T>(source: &str, range: Range<usize>, read: impl FnOnce(&[Token]) -> Parsed<T>) -> Parsed<T> {
    let mut buffer = SPARE_BUFFER.take();
    buffer.reserve(expected_tokens(range.len()));
    let scanner = Scanner { source, at: range.start, open: Vec::with_capacity(8), tokens: buffer };
    let mut tokens = scanner.run(range.end)?;
    let result = read(&tokens);
    tokens.clear();
    tokens.shrink_to(MAX_SPARE_TOKENS);
    SPARE_BUFFER.set(tokens);
    result
}

/// The tokens of a template that has no quotes around it.
pub fn template_tokens(source: &str) -> Parsed<Vec<Token>> {
    Scanner { source, at: 0, open: vec![(Inside::BareTemplate, 0)], tokens: Vec::new() }.run(source.len())
}

/// The offset at which the text proper starts.
pub fn after_byte_order_mark(source: &str) -> usize {
    if source.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 }
}

/// A generous guess. Room that stays empty costs nothing, while growing a vector copies it.
fn expected_tokens(bytes: usize) -> usize {
    (bytes / 3).min(MAX_TOKENS)
}

/// Something that has been opened and not yet closed.
#[derive(Clone, Copy)]
enum Inside<'a> {
    Bracket {
        closer: u8,
    },
    /// `${ ... }` or `%{ ... }`.
    Sequence,
    Quotes,
    Heredoc {
        delimiter: &'a str,
    },
    BareTemplate,
}

/// Why the scan stops at the current place. It is smaller than a [`SyntaxError`], which keeps the inner loop quick.
#[derive(Clone, Copy)]
enum Stop {
    Invalid(&'static str),
    TooDeep,
}

struct Scanner<'a> {
    source: &'a str,
    at: usize,
    /// What is open and where it starts, innermost last.
    open: Vec<(Inside<'a>, usize)>,
    tokens: Vec<Token>,
}

impl<'a> Scanner<'a> {
    fn run(mut self, end: usize) -> Parsed<Vec<Token>> {
        while self.at < end {
            let step = match self.open.last() {
                None | Some((Inside::Bracket { .. } | Inside::Sequence, _)) => self.code(end),
                Some(&(inside, _)) => self.template(inside),
            };
            match step {
                Ok(()) => {}
                Err(Stop::Invalid(message)) => return Err(SyntaxError::new(self.at, message)),
                Err(Stop::TooDeep) => return Err(SyntaxError::too_deep(self.at)),
            }
            if self.tokens.len() > MAX_TOKENS {
                return Err(SyntaxError::too_long(self.at));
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
        if self.open.len() > MAX_OPEN {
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

    fn is_in_sequence(&self) -> bool {
        matches!(self.open.last(), Some((Inside::Sequence, _)))
    }

    /// A quick loop over blanks and the commonest tokens, which leave nothing open. It stops at any other token.
    #[inline]
    fn common_tokens(&mut self, end: usize) {
        use TokenKind::*;
        // A token has at least one byte, so this keeps the loop near the limit on tokens without counting them.
        let end = end.min(self.at + MAX_TOKENS);
        let bytes = self.source.as_bytes();
        // Local variables can stay in registers, unlike the fields of `self`.
        let mut tokens = std::mem::take(&mut self.tokens);
        let mut start = self.at;
        while start < end {
            // Returns the end of the new token.
            let mut emit = |kind: TokenKind, start: usize, length: usize| {
                tokens.push(Token { kind, start, end: start + length });
                start + length
            };
            let rest = bytes.get(start..).unwrap_or_default();
            start = match rest {
                [b'a'..=b'z' | b'A'..=b'Z', ..] => match rest.split_at(runs::name(rest)) {
                    // The name may go on with a letter outside ASCII.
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
        self.tokens = tokens;
        self.at = start;
    }

    /// Scans outside literal text: any common tokens, and then one more of any kind.
    #[inline]
    fn code(&mut self, end: usize) -> Result<(), Stop> {
        use TokenKind::*;
        self.common_tokens(end);
        if self.at >= end {
            return Ok(());
        }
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
            [b'<', b'<', ..] => self.open_heredoc()?,
            [b'}', ..] if self.is_in_sequence() => self.leave(SequenceClose, 1),
            [b'~', b'}', ..] if self.is_in_sequence() => self.leave(SequenceClose, 2),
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
        let mut end = skip_digits(bytes, 0);
        // After a dot the number is an index, so `list.0.1` takes two steps.
        let previous = self.tokens.iter().rfind(|token| !token.is_comment());
        let is_index = previous.is_some_and(|token| token.text(self.source) == ".");
        if !is_index && bytes.get(end) == Some(&b'.') {
            let after_dot = end + 1;
            let fraction_end = skip_digits(bytes, after_dot);
            // The dot belongs to the number if digits or an exponent follow it.
            if skip_exponent(bytes, fraction_end) > after_dot {
                end = fraction_end;
            }
        }
        skip_exponent(bytes, end)
    }

    fn open_heredoc(&mut self) -> Result<(), Stop> {
        let rest = self.rest();
        let marker = &first_line(rest)["<<".len()..];
        let delimiter = marker.strip_prefix('-').unwrap_or(marker);
        match rest.find('\n') {
            Some(newline) if !delimiter.is_empty() && name_length(delimiter) == delimiter.len() => {
                self.enter(Inside::Heredoc { delimiter }, TokenKind::HeredocOpen, newline + 1)
            }
            _ => Err(Stop::Invalid("a heredoc starts with `<<NAME` and a line end")),
        }
    }

    /// Whether the next line holds only the delimiter, and has a line end.
    fn is_at_heredoc_end(&self, delimiter: &str) -> bool {
        let starts_line = self.source.as_bytes()[..self.at].ends_with(b"\n");
        // Looking at the start of the line first spares most lines the search for their end.
        starts_line
            && self.rest().trim_start_matches(|c: char| c != '\n' && c.is_whitespace()).starts_with(delimiter)
            && first_line(self.rest()).trim() == delimiter
            && self.bytes().contains(&b'\n')
    }

    /// Scans one token of a quoted string, a heredoc or a bare template.
    #[inline]
    fn template(&mut self, inside: Inside<'a>) -> Result<(), Stop> {
        if let Inside::Heredoc { delimiter } = inside
            && self.is_at_heredoc_end(delimiter)
        {
            self.leave(TokenKind::HeredocClose, first_line(self.rest()).len());
            return Ok(());
        }
        let quoting = if matches!(inside, Inside::Quotes) { Quoting::Quoted } else { Quoting::Raw };
        match (text_length(self.bytes(), quoting), self.bytes()) {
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
fn text_length(bytes: &[u8], quoting: Quoting) -> usize {
    let is_quoted = quoting == Quoting::Quoted;
    let mut at = 0;
    loop {
        at += runs::text(&bytes[at..]);
        match bytes[at..] {
            [] | [b'$' | b'%', b'{', ..] => return at,
            [b'"' | b'\n', ..] if is_quoted => return at,
            [b'$', b'$', b'{', ..] | [b'%', b'%', b'{', ..] => at += 3,
            [b'\\', b'"' | b'\\', ..] if is_quoted => at += 2,
            [b'\n', ..] => return at + 1,
            _ => at += 1,
        }
    }
}

/// The offset after the digits at `start`.
fn skip_digits(bytes: &[u8], start: usize) -> usize {
    start + bytes.iter().skip(start).take_while(|byte| byte.is_ascii_digit()).count()
}

/// The offset after the exponent at `start`, or `start` if there is none.
fn skip_exponent(bytes: &[u8], start: usize) -> usize {
    match bytes[start..] {
        [b'e' | b'E', b'0'..=b'9', ..] => skip_digits(bytes, start + 1),
        [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => skip_digits(bytes, start + 2),
        _ => start,
    }
}

/// The first line, without its line end.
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
    for (offset, character) in text.char_indices() {
        let fits = if offset == 0 {
            character == '_' || unicode_ident::is_xid_start(character)
        } else {
            character == '-' || unicode_ident::is_xid_continue(character)
        };
        if !fits {
            return offset;
        }
    }
    text.len()
}
