//! Checks a whole file and finds its blocks and arguments. Their values are left for later.

use super::SyntaxError;
use super::ast::{Attribute, Block, Body};
use super::cursor::{Checked, Cursor};
use super::deferred::{Deferred, Scope};
use super::lex::{Token, TokenKind::*};
use super::template::unescape;
use crate::source::{Span, Word};
use std::sync::Arc;

impl Cursor<'_> {
    pub(super) fn file(&mut self, scope: &Arc<Scope>) -> Checked<Body> {
        let body = self.body(scope, 0)?;
        if self.peek().is_some() { Err(self.expected("an argument or a block")) } else { Ok(body) }
    }

    fn body(&mut self, scope: &Arc<Scope>, depth: usize) -> Checked<Body> {
        self.ensure_shallow(depth)?;
        let (mut attributes, mut blocks) = (Vec::new(), Vec::new());
        loop {
            while self.take(Newline).is_some() {}
            let Some(name) = self.take(Name) else { break };
            if self.take_symbol("=") {
                attributes.push(self.attribute(name, scope)?);
            } else {
                blocks.push(self.block(name, scope, depth)?);
            }
            if self.peek().is_some() {
                self.expect(Newline, "a line end")?;
            }
        }
        attributes.shrink_to_fit();
        blocks.shrink_to_fit();
        let body = Body::new(attributes, blocks);
        match body.repeated_attribute() {
            Some(second) => Err(SyntaxError::new(second.span.start, "this argument is set twice")),
            None => Ok(body),
        }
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
        let labels = std::iter::from_fn(|| self.label().transpose()).collect::<Checked<Vec<Word>>>()?;
        self.expect(Open(b'{'), if labels.is_empty() { "`=` or `{`" } else { "`{`" })?;
        let own = (kind.text(self.source) == "dynamic").then(|| Scope::within(outer));
        let scope = own.as_ref().unwrap_or(outer);
        let mut body = match self.take(Name) {
            Some(name) => {
                self.expect_symbol("=")?;
                Body::new(vec![self.attribute(name, scope)?], Vec::new())
            }
            None => self.body(scope, depth + 1)?,
        };
        self.expect(Close(b'}'), "an argument, a block or `}`")?;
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

    fn label(&mut self) -> Checked<Option<Word>> {
        if let Some(name) = self.take(Name) {
            return Ok(Some(name.text(self.source).into()));
        }
        let Some(opener) = self.take(QuoteOpen) else { return Ok(None) };
        self.quoted_text()?;
        let closer = self.expect(QuoteClose, "plain text in a label")?;
        Ok(self.source.get(opener.end..closer.start).and_then(|text| unescape(text, true)).map(Word::from))
    }
}
