//! Every workaround for hcl-edit, in one place.
//!
//! The parser gets a copy of the source with the same length, so that its spans stay true:
//!
//! - comments, a byte-order mark and newlines that mean nothing become spaces;
//! - literal text and digits become filler, and are read from the source afterwards;
//! - a heredoc becomes a quoted string;
//! - an object becomes a list of its keys and values, so that a key may repeat.
//!
//! The pass also refuses what the parser would wrongly accept, or take exponential time to refuse.

use super::SyntaxError;
use super::lex::{self, Token, TokenKind};

pub(super) enum Start {
    Body,
    Expression,
    Template,
}

#[derive(Clone, Copy, PartialEq)]
enum Nesting {
    Body,
    Object,
    /// Parentheses, lists, `for` expressions and templates, where a newline means nothing.
    Other,
}

struct Frame {
    nesting: Nesting,
    /// Past the `=` of the current attribute or object item.
    in_value: bool,
    /// The current key or value has begun.
    begun: bool,
    open_conditionals: usize,
    awaits_operand: bool,
}

impl Frame {
    fn new(nesting: Nesting) -> Self {
        Self { nesting, in_value: false, begun: false, open_conditionals: 0, awaits_operand: true }
    }
}

struct Masker<'a> {
    source: &'a str,
    copy: Vec<u8>,
    frame: Frame,
    outer: Vec<Frame>,
}

pub(super) fn mask(source: &str, start: Start) -> Result<String, SyntaxError> {
    let (tokens, nesting) = match start {
        Start::Body => (lex::tokens(source)?, Nesting::Body),
        Start::Expression => (lex::tokens(source)?, Nesting::Other),
        Start::Template => (lex::template_tokens(source)?, Nesting::Other),
    };
    let mut masker = Masker { source, copy: vec![b' '; source.len()], frame: Frame::new(nesting), outer: Vec::new() };
    for (index, &token) in tokens.iter().enumerate() {
        masker.token(token, &tokens[index + 1..])?;
    }
    String::from_utf8(masker.copy).map_err(|_| SyntaxError::new(0, "the text is not UTF-8"))
}

impl Masker<'_> {
    fn keep(&mut self, token: Token) {
        self.copy[token.range()].copy_from_slice(token.text(self.source).as_bytes());
    }

    fn fill(&mut self, token: Token, byte: u8) {
        self.copy[token.range()].fill(byte);
    }

    fn enter(&mut self, nesting: Nesting) {
        self.operand();
        self.outer.push(std::mem::replace(&mut self.frame, Frame::new(nesting)));
    }

    fn leave(&mut self) {
        if let Some(frame) = self.outer.pop() {
            self.frame = frame;
        }
    }

    fn operand(&mut self) {
        self.frame.begun = true;
        self.frame.awaits_operand = false;
    }

    fn token(&mut self, token: Token, following: &[Token]) -> Result<(), SyntaxError> {
        use TokenKind::*;
        let starts_line = self.frame.nesting == Nesting::Body && !self.frame.in_value && !self.frame.begun;
        if starts_line && !matches!(token.kind, Name | Newline | LineComment | BlockComment | Close(_)) {
            return Err(SyntaxError::new(token.start, "expected an argument or a block"));
        }
        match token.kind {
            LineComment | BlockComment => {}
            Newline => self.newline(token)?,
            Symbol => self.symbol(token)?,
            Text => self.fill(token, b'_'),
            Name => {
                self.keep(token);
                self.operand();
            }
            Number => {
                self.fill(token, b'1');
                self.operand();
            }
            Open(b'{') => self.brace(token, following),
            Open(_) | QuoteOpen | SequenceOpen => {
                self.keep(token);
                self.enter(Nesting::Other);
            }
            HeredocOpen => {
                self.fill(token, b'_');
                self.copy[token.start] = b'"';
                self.enter(Nesting::Other);
            }
            HeredocClose => {
                self.fill(token, b'_');
                self.copy[token.end - 1] = b'"';
                self.leave();
            }
            Close(_) if self.frame.nesting == Nesting::Object => {
                self.end_item(token)?;
                self.fill(token, b']');
                self.leave();
            }
            Close(_) | QuoteClose | SequenceClose => {
                self.expect_complete(token)?;
                self.keep(token);
                self.leave();
            }
        }
        Ok(())
    }

    fn brace(&mut self, token: Token, following: &[Token]) {
        let first = following.iter().find(|next| !next.is_comment() && next.kind != TokenKind::Newline);
        let nesting = if self.frame.nesting == Nesting::Body && !self.frame.in_value {
            Nesting::Body
        } else if first.is_some_and(|first| first.text(self.source) == "for") {
            Nesting::Other
        } else {
            Nesting::Object
        };
        self.fill(token, if nesting == Nesting::Object { b'[' } else { b'{' });
        self.enter(nesting);
    }

    fn newline(&mut self, token: Token) -> Result<(), SyntaxError> {
        match self.frame.nesting {
            Nesting::Other => {}
            Nesting::Body => {
                self.expect_complete(token)?;
                self.copy[token.end - 1] = b'\n';
                self.frame = Frame::new(Nesting::Body);
            }
            Nesting::Object if self.frame.begun || self.frame.in_value => {
                self.end_item(token)?;
                self.copy[token.start] = b',';
            }
            Nesting::Object => {}
        }
        Ok(())
    }

    fn symbol(&mut self, token: Token) -> Result<(), SyntaxError> {
        let symbol = token.text(self.source);
        let follows_dot_or_bracket =
            || self.copy[..token.start].trim_ascii_end().last().is_some_and(|byte| b".[".contains(byte));
        let is_splat = symbol == "*" && follows_dot_or_bracket();
        if self.frame.awaits_operand && !is_splat && !matches!(symbol, "-" | "!") {
            return Err(SyntaxError::new(token.start, format!("expected an expression before `{symbol}`")));
        }
        self.keep(token);
        let (nesting, in_value) = (self.frame.nesting, self.frame.in_value);
        match symbol {
            "?" => self.frame.open_conditionals += 1,
            ":" if self.frame.open_conditionals > 0 => self.frame.open_conditionals -= 1,
            "=" | ":" if nesting != Nesting::Other && !in_value => {
                if nesting == Nesting::Object {
                    self.fill(token, b',');
                }
                self.frame = Frame { in_value: true, ..Frame::new(nesting) };
                return Ok(());
            }
            "," if nesting == Nesting::Object => return self.end_item(token),
            "," => {
                self.frame = Frame { in_value, ..Frame::new(nesting) };
                return Ok(());
            }
            _ => {}
        }
        self.frame.begun = true;
        self.frame.awaits_operand = !is_splat && symbol != "...";
        Ok(())
    }

    fn expect_complete(&self, token: Token) -> Result<(), SyntaxError> {
        let frame = &self.frame;
        if (frame.awaits_operand && (frame.begun || frame.in_value)) || frame.open_conditionals > 0 {
            return Err(SyntaxError::new(token.start, "the expression is not complete"));
        }
        Ok(())
    }

    fn end_item(&mut self, token: Token) -> Result<(), SyntaxError> {
        self.expect_complete(token)?;
        if self.frame.begun && !self.frame.in_value {
            return Err(SyntaxError::new(token.start, "expected `=` and a value after the key"));
        }
        self.frame = Frame::new(Nesting::Object);
        Ok(())
    }
}
