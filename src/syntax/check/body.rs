//! The grammar of a body: its arguments, its blocks and their labels.

use super::cursor::Cursor;
use crate::syntax::error::{Parsed, SyntaxError};
use crate::syntax::tokens::{Token, TokenKind::*};
use foldhash::HashSet;
use std::ops::Range;

/// The start of an argument or a block.
pub enum BodyItem {
    /// The cursor is after the `=`.
    Argument { name: Token },
    /// The cursor is before the labels.
    Block { kind: Token },
}

impl Cursor<'_> {
    /// Checks a body up to its closing brace or the end of the file. `read_item` must take the rest of each item.
    /// A file has depth 0.
    pub fn body(&mut self, depth: usize, mut read_item: impl FnMut(&mut Self, BodyItem) -> Parsed<()>) -> Parsed<()> {
        self.ensure_shallow(depth)?;
        // A block on one line holds exactly one argument.
        if depth > 0
            && let Some(name) = self.take(Name)
        {
            self.expect_symbol("=")?;
            return read_item(self, BodyItem::Argument { name });
        }
        let mut names = ArgumentNames::default();
        loop {
            self.take_all(Newline);
            let Some(name) = self.take(Name) else { return Ok(()) };
            let item = if self.take_symbol("=") {
                if !names.insert(&self.source.as_bytes()[name.range()]) {
                    return Err(SyntaxError::new(name.start, "this argument is set twice"));
                }
                BodyItem::Argument { name }
            } else {
                BodyItem::Block { kind: name }
            };
            read_item(self, item)?;
            if self.peek().is_some() {
                self.expect(Newline, "a line end")?;
            }
        }
    }

    /// Checks a body with all that it holds, and tells `on_argument` the name of each of its own arguments.
    pub fn skip_body(&mut self, depth: usize, mut on_argument: impl FnMut(Token)) -> Parsed<()> {
        self.body(depth, |cursor, item| match item {
            BodyItem::Argument { name } => {
                on_argument(name);
                cursor.value()
            }
            BodyItem::Block { .. } => cursor.skip_block(depth),
        })
    }

    /// Checks a block from its labels to its closing brace. `depth` is that of the body around it.
    pub fn skip_block(&mut self, depth: usize) -> Parsed<()> {
        self.block_header(|_| {})?;
        self.skip_body(depth + 1, |_| {})?;
        self.close_block()
    }

    /// Takes a block's labels and its opening brace. `on_label` gets the range of each label, without quotes.
    pub fn block_header(&mut self, mut on_label: impl FnMut(Range<usize>)) -> Parsed<()> {
        let mut wanted = "`=` or `{`";
        loop {
            if let Some(name) = self.take(Name) {
                on_label(name.range());
            } else if let Some(opener) = self.take(QuoteOpen) {
                self.quoted_text()?;
                let closer = self.expect(QuoteClose, "plain text in a label")?;
                on_label(opener.end..closer.start);
            } else {
                self.expect(Open(b'{'), wanted)?;
                return Ok(());
            }
            wanted = "`{`";
        }
    }

    pub fn close_block(&mut self) -> Parsed<()> {
        self.expect(Close(b'}'), "an argument, a block or `}`")?;
        Ok(())
    }
}

/// The set of names that one body has used so far. Most bodies are small, and need no allocation.
#[derive(Default)]
struct ArgumentNames<'a> {
    first: [&'a [u8]; 16],
    first_count: usize,
    more: Option<HashSet<&'a [u8]>>,
}

impl<'a> ArgumentNames<'a> {
    /// Returns whether the name is new.
    fn insert(&mut self, name: &'a [u8]) -> bool {
        if self.first[..self.first_count].contains(&name) {
            return false;
        }
        if self.first_count == self.first.len() {
            return self.more.get_or_insert_default().insert(name);
        }
        self.first[self.first_count] = name;
        self.first_count += 1;
        true
    }
}
