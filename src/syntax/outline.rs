//! Checks a whole file and finds its blocks and arguments. Their values are left for later.

use super::SyntaxError;
use super::ast::{Attribute, Block, Body};
use super::cursor::{Checked, Cursor};
use super::deferred::{Deferred, Scope};
use super::lex::{Token, TokenKind::*};
use super::template::unescape;
use crate::source::{Span, Word};
use foldhash::HashSet;
use std::sync::Arc;

impl Cursor<'_> {
    pub(super) fn file(&mut self, scope: &Arc<Scope>, is_wanted: fn(&str) -> bool) -> Checked<Body> {
        let body = self.body(scope, 0, is_wanted)?;
        if self.peek().is_some() { Err(self.expected("an argument or a block")) } else { Ok(body) }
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

    fn body(&mut self, scope: &Arc<Scope>, depth: usize, is_wanted: fn(&str) -> bool) -> Checked<Body> {
        let (mut attributes, mut blocks) = (Vec::new(), Vec::new());
        self.lines(depth, |this, name, is_argument| match is_argument {
            true => this.attribute(name, scope).map(|attribute| attributes.push(attribute)),
            false if is_wanted(name.text(this.source)) => {
                this.block(name, scope, depth).map(|block| blocks.push(block))
            }
            false => this.skip_block(depth),
        })?;
        attributes.shrink_to_fit();
        blocks.shrink_to_fit();
        Ok(Body::new(attributes, blocks))
    }

    fn skip_block(&mut self, depth: usize) -> Checked<()> {
        self.header(|_| {})?;
        self.lines(
            depth + 1,
            |this, _, is_argument| if is_argument { this.expression(0).map(drop) } else { this.skip_block(depth + 1) },
        )?;
        self.close_block()
    }

    fn close_block(&mut self) -> Checked<()> {
        self.expect(Close(b'}'), "an argument, a block or `}`").map(drop)
    }

    /// From after the `=`.
    fn attribute(&mut self, name: Token, scope: &Arc<Scope>) -> Checked<Attribute> {
        let start = self.offset();
        self.expression(0)?;
        Ok(Attribute {
            name: name.text(self.source).into(),
            span: Span::new(scope.file(), name.start..self.end),
            value: Deferred::new(scope, start..self.end),
        })
    }

    fn block(&mut self, kind: Token, outer: &Arc<Scope>, depth: usize) -> Checked<Block> {
        let mut labels: Vec<Word> = Vec::new();
        self.header(|label| {
            labels.reserve_exact(if labels.is_empty() { 2 } else { 0 });
            labels.push(if label.contains(['$', '%', '\\']) {
                unescape(label, true).unwrap_or_default().into()
            } else {
                label.into()
            });
        })?;
        let own = (kind.text(self.source) == "dynamic").then(|| Scope::within(outer));
        let scope = own.as_ref().unwrap_or(outer);
        let mut body = self.body(scope, depth + 1, |_| true)?;
        self.close_block()?;
        if let Some(own) = own {
            let named = body.attribute("iterator").and_then(Attribute::text);
            let named = named.filter(|name| hcl_edit::Ident::try_new(*name).is_ok());
            own.bind(named.or(labels.first().map(Word::as_str)).unwrap_or_default());
            // The iterator is not in scope in the collection that it walks.
            if let Some(collection) = body.attributes.iter_mut().find(|attribute| attribute.name == "for_each") {
                collection.value.move_to(outer);
            }
        }
        let span = Span::new(outer.file(), kind.start..self.end);
        Ok(Block { kind: kind.text(self.source).into(), labels, body, span })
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
