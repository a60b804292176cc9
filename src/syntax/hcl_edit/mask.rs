//! Every workaround for hcl-edit, in one place.
//!
//! hcl-edit gets one value at a time, as a short copy that keeps only the structure. `{ id = f(a.b, "c") }` becomes
//! `[x,x(x.x,"_")]`. Each byte of the copy remembers its token, which gives the true spans and texts afterwards.
//!
//! - Comments, and newlines that mean nothing, are left out, because hcl-edit refuses some of them.
//! - Names, numbers and literal text become one character each. hcl-edit misreads some, and is slow on long ones.
//! - A heredoc becomes a quoted string, because hcl-edit misses the end of some heredocs.
//! - An object becomes a list of its keys and values. hcl-edit refuses a repeated key, and compares all pairs of keys.
//! - A long list is cut into batches that are parsed one by one, because hcl-edit's tree is many times as large as ours.

use crate::syntax::tokens::{Token, TokenKind};
use std::ops::Range;

/// A run of items is cut out once its copy is longer than this.
const BATCH_BYTES: usize = 4096;

/// A batch leaves a variable behind, whose name is this and the batch's number. No other name in a copy starts so.
const BATCH_PREFIX: &str = "batch";

pub struct MaskedValue {
    pub root: MaskedText,
    /// Each is a list of the items that were cut out.
    batches: Vec<MaskedText>,
}

impl MaskedValue {
    /// The batch that a variable of the copy stands for. Returns `None` for an ordinary variable.
    pub fn batch(&self, variable: &str) -> Option<&MaskedText> {
        let number: usize = variable.strip_prefix(BATCH_PREFIX)?.parse().ok()?;
        self.batches.get(number)
    }
}

pub struct MaskedText {
    pub text: String,
    /// For each byte of `text`, the index of the token that it stands for.
    origins: Vec<usize>,
}

impl MaskedText {
    /// The indexes of the first and the last token that a range of the copy stands for.
    pub fn tokens_of(&self, range: Range<usize>) -> Option<(usize, usize)> {
        let origins = self.origins.get(range)?;
        Some((*origins.first()?, *origins.last()?))
    }

    fn with_capacity(bytes: usize) -> Self {
        Self { text: String::with_capacity(bytes), origins: Vec::with_capacity(bytes) }
    }

    fn push(&mut self, text: &str, origin: usize) {
        self.text.push_str(text);
        self.origins.resize(self.text.len(), origin);
    }

    /// Removes everything from `start` on, and returns it in square brackets.
    fn cut_list(&mut self, start: usize, origin: usize) -> Self {
        let mut list = Self::with_capacity(self.text.len() - start + 2);
        list.push("[", origin);
        list.text.extend(self.text.drain(start..));
        list.origins.extend(self.origins.drain(start..));
        list.push("]", origin);
        list
    }
}

/// What the innermost open bracket holds at the current token.
#[derive(Clone, Copy, PartialEq)]
enum Inside {
    /// A `:` ends the key unless it belongs to a `?`.
    ObjectKey {
        open_conditionals: usize,
    },
    ObjectValue,
    /// Parentheses or square brackets, in which a comma ends an item.
    List,
    /// A `for` expression, a template, or no bracket at all.
    Other,
}

const NEW_KEY: Inside = Inside::ObjectKey { open_conditionals: 0 };

#[derive(Clone, Copy)]
struct Bracket {
    inside: Inside,
    /// Where the items that are in no batch yet start in the copy.
    items_start: usize,
}

struct Masker<'a> {
    source: &'a str,
    tokens: &'a [Token],
    masked: MaskedValue,
    bracket: Bracket,
    outer_brackets: Vec<Bracket>,
    /// The kind of the last token that was copied.
    previous: Option<TokenKind>,
}

/// The tokens must have passed the check.
pub fn mask(source: &str, tokens: &[Token]) -> MaskedValue {
    let mut masker = Masker {
        source,
        tokens,
        masked: MaskedValue { root: MaskedText::with_capacity(BATCH_BYTES.min(2 * tokens.len())), batches: Vec::new() },
        bracket: Bracket { inside: Inside::Other, items_start: 0 },
        outer_brackets: Vec::new(),
        previous: None,
    };
    for (index, token) in tokens.iter().enumerate() {
        let is_idle_newline = token.kind == TokenKind::Newline && masker.bracket.inside != Inside::ObjectValue;
        if !token.is_comment() && !is_idle_newline {
            masker.copy_token(index);
        }
    }
    masker.masked
}

impl Masker<'_> {
    fn copy_token(&mut self, index: usize) {
        use TokenKind::*;
        let token = self.tokens[index];
        let text = token.text(self.source);
        if self.would_merge(token.kind, text) {
            self.push(" ", index);
        }
        match token.kind {
            Name => self.push(if self.may_be_keyword(text) { text } else { "x" }, index),
            Number => self.push("1", index),
            Text => self.push("_", index),
            Symbol => self.copy_symbol(text, index),
            Newline => self.end_item(index),
            Open(_) if self.is_before_for(index) => self.open(text, Inside::Other, index),
            Open(b'{') => self.open("[", NEW_KEY, index),
            Open(_) => self.open(text, Inside::List, index),
            QuoteOpen | HeredocOpen => self.open("\"", Inside::Other, index),
            SequenceOpen => self.open(text, Inside::Other, index),
            Close(b'}') if self.bracket.inside != Inside::Other => self.close("]", index),
            Close(_) | SequenceClose => self.close(text, index),
            QuoteClose | HeredocClose => self.close("\"", index),
            LineComment | BlockComment => {}
        }
        self.previous = Some(token.kind);
    }

    /// Whether a token needs a space before it, so that it is not read as a part of the previous one.
    fn would_merge(&self, kind: TokenKind, text: &str) -> bool {
        match self.previous {
            Some(TokenKind::Name) => matches!(kind, TokenKind::Name | TokenKind::Number) || text == "-",
            Some(TokenKind::Number) => text == ".",
            _ => false,
        }
    }

    fn may_be_keyword(&self, name: &str) -> bool {
        match name {
            "in" | "if" | "else" | "endif" | "endfor" => true,
            // Anywhere else `for` is a variable, and must not become a keyword by being the first item of a batch.
            "for" => matches!(self.previous, Some(TokenKind::Open(_) | TokenKind::SequenceOpen)),
            _ => false,
        }
    }

    fn is_before_for(&self, index: usize) -> bool {
        let mut later = self.tokens[index + 1..].iter();
        let next = later.find(|token| !token.is_comment() && token.kind != TokenKind::Newline);
        next.is_some_and(|token| token.text(self.source) == "for")
    }

    fn copy_symbol(&mut self, symbol: &str, index: usize) {
        match (symbol, &mut self.bracket.inside) {
            (",", Inside::ObjectValue | Inside::List) => self.end_item(index),
            ("=" | ":", &mut NEW_KEY) => {
                self.bracket.inside = Inside::ObjectValue;
                self.push(",", index);
            }
            ("?", Inside::ObjectKey { open_conditionals }) => {
                *open_conditionals += 1;
                self.push(symbol, index);
            }
            (":", Inside::ObjectKey { open_conditionals }) => {
                *open_conditionals -= 1;
                self.push(symbol, index);
            }
            _ => self.push(symbol, index),
        }
    }

    /// Copies the comma or newline after an item of a list or an object.
    fn end_item(&mut self, index: usize) {
        let MaskedValue { root, batches } = &mut self.masked;
        if root.text.len() - self.bracket.items_start > BATCH_BYTES {
            let batch = root.cut_list(self.bracket.items_start, index);
            root.push(&format!("{BATCH_PREFIX}{},", batches.len()), index);
            batches.push(batch);
            self.bracket.items_start = root.text.len();
        } else {
            root.push(",", index);
        }
        if self.bracket.inside == Inside::ObjectValue {
            self.bracket.inside = NEW_KEY;
        }
    }

    fn open(&mut self, opener: &str, inside: Inside, index: usize) {
        self.push(opener, index);
        self.outer_brackets.push(self.bracket);
        self.bracket = Bracket { inside, items_start: self.masked.root.text.len() };
    }

    fn close(&mut self, closer: &str, index: usize) {
        self.push(closer, index);
        if let Some(outer) = self.outer_brackets.pop() {
            self.bracket = outer;
        }
    }

    fn push(&mut self, text: &str, index: usize) {
        self.masked.root.push(text, index);
    }
}
