//! The tree that the rest of the program reads. Equality ignores where a node stands.

use super::deferred::{BlockBody, Deferred};
use super::lex::{TokenKind, tokens};
use crate::base::source::{Span, Word};

/// With more attributes, a body finds them through a sorted index.
const MOST_SEARCHED: usize = 24;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Body {
    pub attributes: Vec<Attribute>,
    pub blocks: Vec<Block>,
    /// Positions in `attributes`, in the order of the names.
    by_name: Box<[usize]>,
    /// A bit for each name, so that most searches for an absent one end here.
    pub(super) name_bits: u64,
}

/// Many blocks are only asked whether they have these, so each has a bit to itself.
const OFTEN_ASKED: [&[u8]; 4] = [b"count", b"for_each", b"default", b"sensitive"];
pub(super) const UNSHARED_BITS: u64 = (1 << OFTEN_ASKED.len()) - 1;

#[inline]
pub(super) fn name_bit(name: &[u8]) -> u64 {
    let hash = name.len() * 7 + usize::from(name.first().copied().unwrap_or(0));
    let shared = OFTEN_ASKED.len() + hash % (64 - OFTEN_ASKED.len());
    1 << OFTEN_ASKED.iter().position(|known| *known == name).unwrap_or(shared)
}

impl Body {
    pub fn new(attributes: Vec<Attribute>, blocks: Vec<Block>) -> Self {
        let mut by_name: Box<[usize]> = (0..attributes.len()).filter(|_| attributes.len() > MOST_SEARCHED).collect();
        by_name.sort_by_key(|position| &attributes[*position].name);
        Self {
            name_bits: attributes.iter().fold(0, |bits, own| bits | name_bit(own.name.as_bytes())),
            attributes,
            blocks,
            by_name,
        }
    }

    #[inline]
    pub fn attribute(&self, name: &str) -> Option<&Attribute> {
        if self.name_bits & name_bit(name.as_bytes()) == 0 { None } else { self.search(name) }
    }

    fn search(&self, name: &str) -> Option<&Attribute> {
        let first = self.by_name.partition_point(|position| self.attributes[*position].name.as_str() < name);
        let candidates = match self.by_name.get(first) {
            _ if self.by_name.is_empty() => &self.attributes[..],
            found => std::slice::from_ref(&self.attributes[*found?]),
        };
        candidates.iter().find(|attribute| attribute.name == name)
    }

    pub fn value(&self, name: &str) -> Option<&Expr> {
        self.attribute(name).map(Attribute::value)
    }

    pub fn blocks_of<'a>(&'a self, kind: &'a str) -> impl Iterator<Item = &'a Block> {
        self.blocks.iter().filter(move |block| block.kind == kind)
    }

    /// Every attribute at any depth, with the blocks that lead to it.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&[&'a Block], &'a Attribute)) {
        fn descend<'a>(body: &'a Body, path: &mut Vec<&'a Block>, visit: &mut impl FnMut(&[&'a Block], &'a Attribute)) {
            body.attributes.iter().for_each(|attribute| visit(path, attribute));
            for block in &body.blocks {
                path.push(block);
                descend(&block.body, path, visit);
                path.pop();
            }
        }
        descend(self, &mut Vec::new(), visit);
    }
}

#[derive(Clone, Debug)]
pub struct Attribute {
    pub name: Word,
    pub(super) value: Deferred,
    pub span: Span,
}

impl Attribute {
    pub fn value(&self) -> &Expr {
        self.value.get()
    }

    /// The value as it is written, which can rule things out without parsing it. Nothing in JSON.
    pub fn text(&self) -> Option<&str> {
        self.value.text()
    }

    /// False only if the value refers to nothing, as every reference has a dot.
    pub fn may_refer(&self) -> bool {
        let is_plain_string = |text: &str| {
            text.starts_with('"') && !text.contains('{') && text.matches('"').count() == 2 && text.ends_with('"')
        };
        self.text().is_none_or(|text| text.contains('.') && !is_plain_string(text))
    }

    /// False only if the value cannot hold this name.
    pub fn may_mention(&self, name: &str) -> bool {
        self.text().is_none_or(|text| text.contains(name))
    }

    pub fn name_span(&self) -> Span {
        Span { end: (self.span.start + self.name.len()).min(self.span.end), ..self.span }
    }
}

impl PartialEq for Attribute {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name && self.value() == other.value()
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
    pub fn label(&self) -> &str {
        self.labels.first().map_or("", Word::as_str)
    }

    /// Where a label is written, without its quotes. Returns `None` if there is no such label, and in JSON.
    pub fn label_span(&self, position: usize) -> Option<Span> {
        // Few callers ask, so the header is scanned again and no block stores these spans.
        let header = self.body.text_before(self.span.start)?;
        let header_tokens = tokens(header).ok()?;
        let mut words = Vec::new();
        for (index, token) in header_tokens.iter().enumerate() {
            match token.kind {
                TokenKind::Name => words.push(token.range()),
                TokenKind::QuoteOpen => {
                    let closer = header_tokens[index..].iter().find(|next| next.kind == TokenKind::QuoteClose)?;
                    words.push(token.end..closer.start);
                }
                _ => {}
            }
        }
        let (_kind, labels) = words.split_first()?;
        let label = labels.get(position)?;
        Some(Span::new(self.span.file, self.span.start + label.start..self.span.start + label.end))
    }

    /// The name that a `dynamic` block binds.
    pub fn iterator(&self) -> Option<&str> {
        (self.kind == "dynamic").then(|| self.body.value("iterator").and_then(Expr::keyword).unwrap_or(self.label()))
    }
}

impl PartialEq for Block {
    fn eq(&self, other: &Self) -> bool {
        self.kind == other.kind && self.labels == other.labels && *self.body == *other.body
    }
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

impl PartialEq for Expr {
    fn eq(&self, other: &Self) -> bool {
        self.kind == other.kind
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum ExprKind {
    Null,
    Bool(bool),
    /// As written, since a float would round it.
    Number(Word),
    String(Word),
    Template(Vec<TemplatePart>),
    Tuple(Vec<Expr>),
    Object(Vec<(Expr, Expr)>),
    /// `(x)` or `"${x}"`, which both give `x` unchanged.
    Wrapped(Box<Expr>),
    /// A free name, such as `var` or a resource type.
    Root(Word),
    /// A name bound by a `for` or a `dynamic` block.
    Bound(Word),
    Attr(Box<Expr>, Word),
    Index(Box<Expr>, Box<Expr>),
    /// `each` is the traversal that the splat reaches, and starts at [`ExprKind::Element`].
    Splat {
        source: Box<Expr>,
        each: Box<Expr>,
    },
    Element,
    Call {
        name: Word,
        args: Vec<Expr>,
        expand: bool,
    },
    Not(Box<Expr>),
    Negate(Box<Expr>),
    Binary(Box<Expr>, Operator, Box<Expr>),
    Conditional {
        condition: Box<Expr>,
        then: Box<Expr>,
        otherwise: Box<Expr>,
    },
    For(Box<For>),
}

pub use hcl_edit::expr::BinaryOperator as Operator;

#[derive(Clone, Debug, PartialEq)]
pub enum TemplatePart {
    Text(String),
    /// Text whose white space we cannot be sure to trim as the engine does.
    UnsureText,
    Value(Expr),
    /// A `for` directive, as a `for` expression whose results are joined.
    Loop(Expr),
}

#[derive(Clone, Debug, PartialEq)]
pub struct For {
    pub key_var: Option<Word>,
    pub value_var: Word,
    pub collection: Expr,
    pub key: Option<Expr>,
    pub value: Expr,
    pub grouped: bool,
    pub filter: Option<Expr>,
}

impl Expr {
    /// The expression without redundant parentheses or quotes.
    pub fn bare(&self) -> &Self {
        match &self.kind {
            ExprKind::Wrapped(inner) => inner.bare(),
            _ => self,
        }
    }

    pub fn is(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }

    pub fn keyword(&self) -> Option<&str> {
        match &self.kind {
            ExprKind::Root(name) | ExprKind::Bound(name) => Some(name),
            _ => None,
        }
    }

    pub fn string(&self) -> Option<&str> {
        match &self.bare().kind {
            ExprKind::String(text) => Some(text),
            _ => None,
        }
    }

    /// A literal whole number, quoted or not.
    pub fn whole_number(&self) -> Option<usize> {
        match &self.bare().kind {
            ExprKind::Number(digits) | ExprKind::String(digits) => digits.parse().ok(),
            _ => None,
        }
    }

    pub fn is_empty_collection(&self) -> bool {
        match &self.bare().kind {
            ExprKind::Tuple(items) => items.is_empty(),
            ExprKind::Object(items) => items.is_empty(),
            ExprKind::Call { name, args, .. } if matches!(name.as_str(), "toset" | "tolist" | "tomap") => {
                args.iter().all(Self::is_empty_collection)
            }
            _ => false,
        }
    }

    /// Whether this, as a `count` or a `for_each`, plainly gives no instances.
    pub fn gives_no_instances(&self) -> bool {
        self.whole_number() == Some(0) || self.is_empty_collection()
    }

    /// The arguments, if this is a plain call of `function`.
    pub fn call(&self, function: &str) -> Option<&[Self]> {
        match &self.bare().kind {
            ExprKind::Call { name, args, expand: false } if name == function => Some(args),
            _ => None,
        }
    }

    /// The argument, if this is a call of `function` with exactly one.
    pub fn argument_of(&self, function: &str) -> Option<&Self> {
        match self.call(function)? {
            [only] => Some(only),
            _ => None,
        }
    }

    /// The object and the name in `object.name` or `object["name"]`.
    pub fn member(&self) -> Option<(&Self, &str)> {
        match &self.kind {
            ExprKind::Attr(object, name) => Some((object, name)),
            ExprKind::Index(object, key) => Some((object, key.string()?)),
            _ => None,
        }
    }

    /// The collection and the position in `collection[position]` or `element(collection, position)`.
    pub fn lookup(&self) -> Option<(&Self, &Self)> {
        match (&self.kind, self.call("element")) {
            (ExprKind::Index(collection, position), _) => Some((collection, position)),
            (ExprKind::Call { .. }, Some([collection, position])) => Some((collection, position)),
            _ => None,
        }
    }

    /// What an attribute access, index or splat is applied to.
    pub fn traversed(&self) -> Option<&Self> {
        match &self.kind {
            ExprKind::Attr(object, _) | ExprKind::Index(object, _) | ExprKind::Splat { source: object, .. } => {
                Some(object)
            }
            _ => None,
        }
    }

    /// Where a chain of traversals starts.
    pub fn origin(&self) -> &Self {
        self.traversed().map_or(self, Self::origin)
    }

    /// Whether `test` holds for some child. It is tried on them in order.
    fn any_child<'a>(&'a self, test: &mut dyn FnMut(&'a Self) -> bool) -> bool {
        use ExprKind::*;
        match &self.kind {
            Null | Bool(_) | Number(_) | String(_) | Root(_) | Bound(_) | Element => false,
            Template(parts) => parts
                .iter()
                .any(|part| matches!(part, TemplatePart::Value(expr) | TemplatePart::Loop(expr) if test(expr))),
            Tuple(items) | Call { args: items, .. } => items.iter().any(test),
            Object(items) => items.iter().any(|(key, value)| test(key) || test(value)),
            Wrapped(inner) | Attr(inner, _) | Not(inner) | Negate(inner) => test(inner),
            Index(left, right) | Binary(left, _, right) | Splat { source: left, each: right } => {
                test(left) || test(right)
            }
            Conditional { condition, then, otherwise } => test(condition) || test(then) || test(otherwise),
            For(body) => {
                [&body.collection].into_iter().chain(&body.key).chain([&body.value]).chain(&body.filter).any(test)
            }
        }
    }

    /// Visits each node with its ancestors, outermost first, and descends while `visit` returns true.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&[&'a Self], &'a Self) -> bool) {
        fn descend<'a>(
            node: &'a Expr,
            ancestors: &mut Vec<&'a Expr>,
            visit: &mut impl FnMut(&[&'a Expr], &'a Expr) -> bool,
        ) {
            if visit(ancestors, node) {
                ancestors.push(node);
                node.any_child(&mut |child| {
                    descend(child, ancestors, visit);
                    false
                });
                ancestors.pop();
            }
        }
        descend(self, &mut Vec::with_capacity(16), visit);
    }

    pub fn any(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self) || self.any_child(&mut |child| child.any(test))
    }

    pub fn mentions(&self, name: &str) -> bool {
        self.any(&|node| node.keyword() == Some(name))
    }
}
