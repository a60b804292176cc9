//! Bodies and blocks, and how they are read from tokens.
//!
//! The types and their reader share a file because each needs the other: reading a body makes blocks, and a block
//! reads its own body on first use.

use super::attribute::Attribute;
use super::document::{Document, Region};
use super::name_filter::{NameFilter, Presence};
use crate::base::source::{Span, Word};
use crate::syntax::check::{BodyItem, Cursor, Newlines};
use crate::syntax::error::Parsed;
use crate::syntax::tokens::{Token, after_byte_order_mark, unquote, with_tokens};
use crate::syntax::tree::Expr;
use std::cell::Cell;
use std::ops::{Deref, Range};
use std::sync::{Arc, OnceLock};

/// A body with more attributes than this finds them through a sorted index.
const MAX_UNINDEXED_ATTRIBUTES: usize = 24;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Body {
    pub attributes: Vec<Attribute>,
    pub blocks: Vec<Block>,
    /// The positions in `attributes`, sorted by name. A small body leaves this empty.
    by_name: Box<[usize]>,
    names: NameFilter,
}

impl Body {
    pub fn new(attributes: Vec<Attribute>, blocks: Vec<Block>) -> Self {
        let mut by_name = Box::<[usize]>::default();
        if attributes.len() > MAX_UNINDEXED_ATTRIBUTES {
            by_name = (0..attributes.len()).collect();
            by_name.sort_by_key(|position| &attributes[*position].name);
        }
        let mut names = NameFilter::default();
        for attribute in &attributes {
            names.insert(attribute.name.as_bytes());
        }
        Self { attributes, blocks, by_name, names }
    }

    #[inline]
    pub fn attribute(&self, name: &str) -> Option<&Attribute> {
        if self.names.presence(name) == Presence::Absent { None } else { self.search(name) }
    }

    fn search(&self, name: &str) -> Option<&Attribute> {
        if self.by_name.is_empty() {
            return self.attributes.iter().find(|attribute| attribute.name == name);
        }
        let rank = self.by_name.partition_point(|position| self.attributes[*position].name.as_str() < name);
        let position = *self.by_name.get(rank)?;
        self.attributes.get(position).filter(|attribute| attribute.name == name)
    }

    pub fn value(&self, name: &str) -> Option<&Expr> {
        self.attribute(name).map(Attribute::value)
    }

    pub fn blocks_of<'a>(&'a self, kind: &'a str) -> impl Iterator<Item = &'a Block> {
        self.blocks.iter().filter(move |block| block.kind == kind)
    }

    /// Visits every attribute at any depth, with the blocks that lead to it.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&[&'a Block], &'a Attribute)) {
        self.walk_below(&mut Vec::new(), visit);
    }

    fn walk_below<'a>(&'a self, path: &mut Vec<&'a Block>, visit: &mut impl FnMut(&[&'a Block], &'a Attribute)) {
        for attribute in &self.attributes {
            visit(path, attribute);
        }
        for block in &self.blocks {
            path.push(block);
            block.body.walk_below(path, visit);
            path.pop();
        }
    }
}

#[derive(Clone, Debug)]
pub struct Block {
    pub kind: Word,
    pub labels: Vec<Word>,
    pub body: BlockBody,
    pub span: Span,
}

impl Block {
    /// The first label, or an empty text if there is none.
    pub fn label(&self) -> &str {
        self.labels.first().map_or("", Word::as_str)
    }

    /// Where a label is written, without its quotes. Returns `None` if there is no such label, and in JSON.
    pub fn label_span(&self, position: usize) -> Option<Span> {
        // Few callers ask, so the block is scanned again and does not store these spans.
        let text = self.body.written.as_ref()?.region.document.text();
        let after_kind = self.span.start + self.kind.len()..self.span.end;
        let mut labels = Vec::new();
        let read_labels = |tokens: &[Token]| {
            Cursor::new(text, tokens, Newlines::Significant).block_header(|label| labels.push(label))
        };
        with_tokens(text, after_kind, read_labels).ok()?;
        Some(Span::new(self.span.file, labels.get(position)?.clone()))
    }

    /// The text between its braces. Returns `None` in JSON.
    pub fn inside(&self) -> Option<Span> {
        let start = self.body.written.as_ref()?.range.start;
        Some(Span::new(self.span.file, start..self.span.end - 1))
    }

    /// The name that a `dynamic` block binds. Returns `None` for other blocks.
    pub fn iterator(&self) -> Option<&str> {
        if self.kind != "dynamic" {
            return None;
        }
        let renamed = self.body.value("iterator").and_then(Expr::keyword);
        Some(renamed.unwrap_or(self.label()))
    }
}

impl PartialEq for Block {
    fn eq(&self, other: &Self) -> bool {
        self.kind == other.kind && self.labels == other.labels && *self.body == *other.body
    }
}

/// A [`Body`] that may not have been built yet. Dereferencing builds it, and the methods here avoid that if they can.
#[derive(Clone, Debug)]
pub struct BlockBody {
    built: OnceLock<Box<Body>>,
    /// `None` in JSON.
    written: Option<WrittenBody>,
}

/// The text between a block's braces, which has passed the check.
#[derive(Clone, Debug)]
struct WrittenBody {
    region: Arc<Region>,
    range: Range<usize>,
    names: NameFilter,
}

impl BlockBody {
    /// The text of the body, for a search that may make building it needless. Returns `None` once it is built.
    pub fn unbuilt_text(&self) -> Option<&str> {
        if self.built.get().is_some() {
            return None;
        }
        let written = self.written.as_ref()?;
        written.region.document.text().get(written.range.clone())
    }

    #[inline]
    pub fn attribute(&self, name: &str) -> Option<&Attribute> {
        let is_absent = match self.presence(name) {
            Presence::Absent => true,
            Presence::Present => false,
            Presence::Possible => self.unbuilt_text().is_some_and(|text| !text.contains(name)),
        };
        if is_absent { None } else { Body::attribute(self, name) }
    }

    #[inline]
    pub fn has(&self, name: &str) -> bool {
        match self.presence(name) {
            Presence::Absent => false,
            Presence::Present => true,
            Presence::Possible => self.attribute(name).is_some(),
        }
    }

    pub fn value(&self, name: &str) -> Option<&Expr> {
        self.attribute(name).map(Attribute::value)
    }

    #[inline]
    fn presence(&self, name: &str) -> Presence {
        self.written.as_ref().map_or(Presence::Possible, |written| written.names.presence(name))
    }

    fn build(&self) -> Body {
        let Some(WrittenBody { region, range, .. }) = &self.written else { return Body::default() };
        let text = region.document.text();
        let built = with_tokens(text, range.clone(), |tokens| {
            // The true depth was checked with the file. Here it only tells a block from a file.
            read_outermost_body(&mut Cursor::new(text, tokens, Newlines::Significant), region, 1, |_| true)
        });
        built.unwrap_or_else(|error| {
            region.document.record_fault(error);
            Body::default()
        })
    }
}

impl From<Body> for BlockBody {
    fn from(body: Body) -> Self {
        Self { built: Box::new(body).into(), written: None }
    }
}

impl Deref for BlockBody {
    type Target = Body;

    #[inline]
    fn deref(&self) -> &Body {
        self.built.get_or_init(|| Box::new(self.build()))
    }
}

/// Checks a whole file, and returns its arguments and the top-level blocks whose kind is wanted.
pub fn outline_only(document: &Arc<Document>, is_wanted: fn(&str) -> bool) -> Parsed<Body> {
    let text = document.text();
    with_tokens(text, after_byte_order_mark(text)..text.len(), |tokens| {
        let mut cursor = Cursor::new(text, tokens, Newlines::Significant);
        let body = read_outermost_body(&mut cursor, &Region::top_of(document), 0, is_wanted)?;
        cursor.expect_end("an argument or a block")?;
        Ok(body)
    })
}

thread_local! {
    /// An empty reader, kept so that its vectors need not grow again.
    static SPARE_READER: Cell<BodyReader> = Cell::default();
}

fn read_outermost_body(
    cursor: &mut Cursor<'_>,
    region: &Arc<Region>,
    depth: usize,
    is_wanted: fn(&str) -> bool,
) -> Parsed<Body> {
    let mut reader = SPARE_READER.take();
    let body = reader.body(cursor, region, depth, is_wanted)?;
    SPARE_READER.set(reader);
    Ok(body)
}

/// Gathers the items of all the bodies that are open, innermost last. A finished body takes its own items off the
/// end, and so gets vectors of just the right size.
#[derive(Default)]
struct BodyReader {
    attributes: Vec<Attribute>,
    blocks: Vec<Block>,
}

impl BodyReader {
    fn body(
        &mut self,
        cursor: &mut Cursor<'_>,
        region: &Arc<Region>,
        depth: usize,
        is_wanted: fn(&str) -> bool,
    ) -> Parsed<Body> {
        let first_attribute = self.attributes.len();
        let first_block = self.blocks.len();
        cursor.body(depth, |cursor, item| {
            match item {
                BodyItem::Argument { name } => self.attributes.push(read_attribute(cursor, name, region)?),
                BodyItem::Block { kind } if is_wanted(kind.text(cursor.source)) => {
                    let block = self.block(cursor, kind, region, depth)?;
                    self.blocks.push(block);
                }
                BodyItem::Block { .. } => cursor.skip_block(depth)?,
            }
            Ok(())
        })?;
        Ok(Body::new(self.attributes.split_off(first_attribute), self.blocks.split_off(first_block)))
    }

    /// `depth` is that of the body around the block.
    fn block(&mut self, cursor: &mut Cursor<'_>, keyword: Token, region: &Arc<Region>, depth: usize) -> Parsed<Block> {
        let source = cursor.source;
        let kind = keyword.text(source);
        let labels = read_labels(cursor)?;
        let start = cursor.end;
        let (built, names) = if is_built_on_demand(kind, depth) {
            let mut names = NameFilter::default();
            cursor.skip_body(depth + 1, |name| names.insert(&source.as_bytes()[name.range()]))?;
            (OnceLock::new(), names)
        } else {
            let body = if kind == "dynamic" {
                self.dynamic_body(cursor, labels.first().map_or("", Word::as_str), region, depth + 1)?
            } else {
                self.body(cursor, region, depth + 1, |_| true)?
            };
            let names = body.names;
            (OnceLock::from(Box::new(body)), names)
        };
        let written = WrittenBody { region: Arc::clone(region), range: start..cursor.end, names };
        cursor.close_block()?;
        Ok(Block {
            kind: kind.into(),
            labels,
            body: BlockBody { built, written: Some(written) },
            span: Span::new(region.document.file, keyword.start..cursor.end),
        })
    }

    fn dynamic_body(
        &mut self,
        cursor: &mut Cursor<'_>,
        label: &str,
        outer: &Arc<Region>,
        depth: usize,
    ) -> Parsed<Body> {
        let inner = Region::within(outer);
        let mut body = self.body(cursor, &inner, depth, |_| true)?;
        let iterator_text = body.attribute("iterator").and_then(Attribute::text);
        let renamed = iterator_text.filter(|text| hcl_edit::Ident::try_new(*text).is_ok());
        inner.set_iterator(renamed.unwrap_or(label));
        // The iterator is not in scope in the collection that it walks.
        if let Some(collection) = body.attributes.iter_mut().find(|attribute| attribute.name == "for_each") {
            collection.set_region(outer);
        }
        Ok(body)
    }
}

/// These blocks make up most of a configuration, and most of them are never looked into.
fn is_built_on_demand(kind: &str, depth: usize) -> bool {
    matches!(
        (kind, depth),
        ("resource" | "data" | "module" | "variable" | "output" | "provider", 0) | ("required_providers", 1)
    )
}

/// The cursor is after the `=`.
fn read_attribute(cursor: &mut Cursor<'_>, name: Token, region: &Arc<Region>) -> Parsed<Attribute> {
    let value_start = cursor.offset();
    cursor.value()?;
    let span = Span::new(region.document.file, name.start..cursor.end);
    Ok(Attribute::native(name.text(cursor.source).into(), span, region, value_start..cursor.end))
}

/// Also takes the opening brace.
fn read_labels(cursor: &mut Cursor<'_>) -> Parsed<Vec<Word>> {
    let source = cursor.source;
    let mut labels = Vec::new();
    cursor.block_header(|range| {
        // Terraform's blocks have at most two labels, and a vector would make room for four.
        if labels.is_empty() {
            labels.reserve_exact(2);
        }
        labels.push(source.get(range).and_then(unquote).unwrap_or_default());
    })?;
    Ok(labels)
}
