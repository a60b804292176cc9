//! An argument, whose value is built when it is first read.

use super::document::Region;
use crate::base::source::{Span, Word};
use crate::syntax::hcl_edit::build_expr;
use crate::syntax::tokens::with_tokens;
use crate::syntax::tree::{Expr, ExprKind};
use std::ops::Range;
use std::sync::{Arc, OnceLock};

#[derive(Clone, Debug)]
pub struct Attribute {
    pub name: Word,
    /// From the name to the end of the value.
    pub span: Span,
    value: AttributeValue,
}

#[derive(Clone, Debug)]
enum AttributeValue {
    Native {
        region: Arc<Region>,
        range: Range<usize>,
        built: OnceLock<Box<Expr>>,
    },
    /// It is built at once, and has no text in the native syntax.
    Json(Box<Expr>),
}

impl Attribute {
    /// The text at `value` must have passed the check.
    pub(super) fn native(name: Word, span: Span, region: &Arc<Region>, value: Range<usize>) -> Self {
        let value = AttributeValue::Native { region: Arc::clone(region), range: value, built: OnceLock::new() };
        Self { name, span, value }
    }

    pub(in crate::syntax) fn from_json(name: Word, span: Span, value: Expr) -> Self {
        Self { name, span, value: AttributeValue::Json(Box::new(value)) }
    }

    /// Changes which iterators the value sees. The value must not have been read yet.
    pub(super) fn set_region(&mut self, new_region: &Arc<Region>) {
        if let AttributeValue::Native { region, .. } = &mut self.value {
            *region = Arc::clone(new_region);
        }
    }

    pub fn value(&self) -> &Expr {
        match &self.value {
            AttributeValue::Native { region, range, built } => built.get_or_init(|| Box::new(build(region, range))),
            AttributeValue::Json(expr) => expr,
        }
    }

    /// The value as it is written, which can rule things out without building it. Returns `None` in JSON.
    pub fn text(&self) -> Option<&str> {
        match &self.value {
            AttributeValue::Native { region, range, .. } => region.document.text().get(range.clone()),
            AttributeValue::Json(_) => None,
        }
    }

    /// Returns `false` only if the value holds no reference. Every reference has a dot.
    pub fn may_refer(&self) -> bool {
        self.text().is_none_or(|text| text.contains('.') && !is_plain_string(text))
    }

    /// Returns `false` only if the value does not hold this name.
    pub fn may_mention(&self, name: &str) -> bool {
        self.text().is_none_or(|text| text.contains(name))
    }

    pub fn name_span(&self) -> Span {
        // In JSON the span is empty, and so shorter than the name.
        let end = self.span.end.min(self.span.start + self.name.len());
        Span { end, ..self.span }
    }
}

impl PartialEq for Attribute {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name && self.value() == other.value()
    }
}

fn build(region: &Region, range: &Range<usize>) -> Expr {
    let document = &region.document;
    let text = document.text();
    let built = with_tokens(text, range.clone(), |tokens| build_expr(document.file, text, tokens, region.iterators()));
    built.unwrap_or_else(|error| {
        // The fault voids all that is made of this file. Until it is noticed, a name that refers to nothing stands in.
        document.record_fault(error);
        Expr { kind: ExprKind::Root(Word::default()), span: Span::new(document.file, range.clone()) }
    })
}

/// Whether the text is one quoted string with no interpolation or directive.
fn is_plain_string(text: &str) -> bool {
    text.starts_with('"') && !text.contains('{') && text.matches('"').count() == 2 && text.ends_with('"')
}
