//! Checks a whole file and finds its blocks and arguments. Their values are left for later.

use super::SyntaxError;
use super::ast::{Attribute, Block, Body, name_bit};
use super::cursor::{Checked, Cursor};
use super::deferred::{BlockBody, Deferred, Scope};
use super::lex::{Token, TokenKind::*};
use super::template::unescape;
use crate::base::source::{Span, Word};
use foldhash::HashSet;
use std::cell::Cell;
use std::sync::Arc;

/// What the bodies that are being read hold so far, innermost last. Each then takes just the room that it needs.
#[derive(Default)]
struct OpenBodies {
    attributes: Vec<Attribute>,
    blocks: Vec<Block>,
}

thread_local! {
    static OPEN: Cell<OpenBodies> = Cell::default();
}

impl Cursor<'_> {
    pub(super) fn file(&mut self, scope: &Arc<Scope>, is_wanted: fn(&str) -> bool) -> Checked<Body> {
        let body = self.outermost_body(scope, 0, is_wanted)?;
        if self.peek().is_some() { Err(self.expected("an argument or a block")) } else { Ok(body) }
    }

    /// A file, or what follows the opening brace of a block that was skipped.
    pub(super) fn outermost_body(
        &mut self,
        scope: &Arc<Scope>,
        depth: usize,
        is_wanted: fn(&str) -> bool,
    ) -> Checked<Body> {
        let mut open = OPEN.take();
        let body = self.body(&mut open, scope, depth, is_wanted)?;
        OPEN.set(open);
        Ok(body)
    }

    /// Calls `line` after the first word of each argument or block, and tells it whether that is an argument.
    fn lines(&mut self, depth: usize, mut line: impl FnMut(&mut Self, Token, bool) -> Checked<()>) -> Checked<()> {
        self.ensure_shallow(depth)?;
        if depth > 0
            && let Some(name) = self.take(Name)
        {
            // A block on one line holds one argument.
            return self.expect_symbol("=").and_then(|()| line(self, name, true));
        }
        let mut names = Names::default();
        loop {
            while self.take(Newline).is_some() {}
            let Some(name) = self.take(Name) else { return Ok(()) };
            let is_argument = self.take_symbol("=");
            if is_argument && !names.insert(&self.source.as_bytes()[name.range()]) {
                return Err(SyntaxError::new(name.start, "this argument is set twice"));
            }
            line(self, name, is_argument)?;
            if self.peek().is_some() {
                self.expect(Newline, "a line end")?;
            }
        }
    }

    fn body(
        &mut self,
        open: &mut OpenBodies,
        scope: &Arc<Scope>,
        depth: usize,
        is_wanted: fn(&str) -> bool,
    ) -> Checked<Body> {
        let (attributes, blocks) = (open.attributes.len(), open.blocks.len());
        self.lines(depth, |this, name, is_argument| match is_argument {
            true => this.attribute(name, scope).map(|attribute| open.attributes.push(attribute)),
            false if is_wanted(name.text(this.source)) => {
                this.block(open, name, scope, depth).map(|block| open.blocks.push(block))
            }
            false => this.skip_block(depth),
        })?;
        Ok(Body::new(open.attributes.split_off(attributes), open.blocks.split_off(blocks)))
    }

    fn skip_block(&mut self, depth: usize) -> Checked<()> {
        self.header(|_| {})?;
        self.skip_body(depth + 1)?;
        self.close_block()
    }

    /// Gives the bits of its arguments' names.
    fn skip_body(&mut self, depth: usize) -> Checked<u64> {
        let mut name_bits = 0;
        self.lines(depth, |this, name, is_argument| {
            if !is_argument {
                return this.skip_block(depth);
            }
            name_bits |= name_bit(&this.source.as_bytes()[name.range()]);
            this.argument_value()
        })?;
        Ok(name_bits)
    }

    fn close_block(&mut self) -> Checked<()> {
        self.expect(Close(b'}'), "an argument, a block or `}`").map(drop)
    }

    /// From after the `=`.
    fn attribute(&mut self, name: Token, scope: &Arc<Scope>) -> Checked<Attribute> {
        let start = self.offset();
        self.argument_value()?;
        Ok(Attribute {
            name: name.text(self.source).into(),
            span: Span::new(scope.file(), name.start..self.end),
            value: Deferred::new(scope, start..self.end),
        })
    }

    fn block(&mut self, open: &mut OpenBodies, kind: Token, outer: &Arc<Scope>, depth: usize) -> Checked<Block> {
        let mut labels: Vec<Word> = Vec::new();
        self.header(|label| {
            labels.reserve_exact(if labels.is_empty() { 2 } else { 0 });
            labels.push(if label.contains(['$', '%', '\\']) {
                unescape(label, true).unwrap_or_default().into()
            } else {
                label.into()
            });
        })?;
        let start = self.end;
        let body = match (kind.text(self.source), depth) {
            ("resource" | "data" | "module" | "variable" | "output" | "provider", 0) | ("required_providers", 1) => {
                let name_bits = self.skip_body(depth + 1)?;
                BlockBody::new(outer, start..self.end, name_bits)
            }
            ("dynamic", _) => {
                let body = self.dynamic_body(open, labels.first().map_or("", Word::as_str), outer, depth + 1)?;
                BlockBody::built(outer, start..self.end, body)
            }
            _ => {
                let body = self.body(open, outer, depth + 1, |_| true)?;
                BlockBody::built(outer, start..self.end, body)
            }
        };
        self.close_block()?;
        let span = Span::new(outer.file(), kind.start..self.end);
        Ok(Block { kind: kind.text(self.source).into(), labels, body, span })
    }

    fn dynamic_body(&mut self, open: &mut OpenBodies, label: &str, outer: &Arc<Scope>, depth: usize) -> Checked<Body> {
        let own = Scope::within(outer);
        let mut body = self.body(open, &own, depth, |_| true)?;
        let named = body.attribute("iterator").and_then(Attribute::text);
        own.bind(named.filter(|name| hcl_edit::Ident::try_new(*name).is_ok()).unwrap_or(label));
        // The iterator is not in scope in the collection that it walks.
        if let Some(collection) = body.attributes.iter_mut().find(|attribute| attribute.name == "for_each") {
            collection.value.move_to(outer);
        }
        Ok(body)
    }

    /// A block's labels as they are written, and its opening brace.
    fn header(&mut self, mut label: impl FnMut(&str)) -> Checked<()> {
        let mut wanted = "`=` or `{`";
        loop {
            if let Some(name) = self.take(Name) {
                label(name.text(self.source));
            } else if let Some(opener) = self.take(QuoteOpen) {
                self.quoted_text()?;
                let closer = self.expect(QuoteClose, "plain text in a label")?;
                label(self.source.get(opener.end..closer.start).unwrap_or_default());
            } else {
                return self.expect(Open(b'{'), wanted).map(drop);
            }
            wanted = "`{`";
        }
    }
}

/// The arguments of one body. The first few need no allocation.
#[derive(Default)]
struct Names<'a> {
    first: [&'a [u8]; 16],
    count: usize,
    more: Option<HashSet<&'a [u8]>>,
}

impl<'a> Names<'a> {
    /// Whether the name is new.
    fn insert(&mut self, name: &'a [u8]) -> bool {
        if self.first[..self.count].contains(&name) {
            return false;
        }
        let Some(free) = self.first.get_mut(self.count) else { return self.more.get_or_insert_default().insert(name) };
        (*free, self.count) = (name, self.count + 1);
        true
    }
}
