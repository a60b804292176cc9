//! Values and block bodies, which are built when they are first read. Most never are.

use super::ast::{Attribute, Body, Expr, ExprKind, UNSHARED_BITS, name_bit};
use super::{SyntaxError, outline_checked_body, parse_checked_value};
use crate::base::source::{Content, FileId, Span, Word};
use std::ops::{Deref, Range};
use std::sync::{Arc, OnceLock};

/// A file whose syntax has been checked.
#[derive(Debug)]
pub struct Document {
    file: FileId,
    text: Content,
    fault: OnceLock<SyntaxError>,
}

impl Document {
    pub fn new(file: FileId, text: Content) -> Arc<Self> {
        Arc::new(Self { file, text, fault: OnceLock::new() })
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Set if the parser has refused a value that passed the check. Nothing read from this file can then be trusted.
    pub fn fault(&self) -> Option<&SyntaxError> {
        self.fault.get()
    }
}

/// The top of a file, or the inside of a `dynamic` block.
#[derive(Debug)]
pub(super) struct Scope {
    document: Arc<Document>,
    outer: Option<Arc<Scope>>,
    /// Known only at the end of the block, since `iterator` may come last.
    iterator: OnceLock<Word>,
}

impl Scope {
    pub fn of(document: &Arc<Document>) -> Arc<Self> {
        Arc::new(Self { document: Arc::clone(document), outer: None, iterator: OnceLock::new() })
    }

    pub fn within(outer: &Arc<Self>) -> Arc<Self> {
        let document = Arc::clone(&outer.document);
        Arc::new(Self { document, outer: Some(Arc::clone(outer)), iterator: OnceLock::new() })
    }

    pub fn bind(&self, iterator: &str) {
        self.iterator.get_or_init(|| iterator.into());
    }

    pub fn file(&self) -> FileId {
        self.document.file
    }

    fn bound_names(&self) -> Vec<Word> {
        let scopes = std::iter::successors(Some(self), |scope| scope.outer.as_deref());
        scopes.filter_map(|scope| scope.iterator.get().cloned()).collect()
    }
}

#[derive(Clone, Debug)]
pub(super) enum Deferred {
    Written {
        scope: Arc<Scope>,
        range: Range<usize>,
        parsed: OnceLock<Box<Expr>>,
    },
    /// From JSON, whose text is not the expression's.
    Built(Box<Expr>),
}

impl Deferred {
    pub fn new(scope: &Arc<Scope>, range: Range<usize>) -> Self {
        Self::Written { scope: Arc::clone(scope), range, parsed: OnceLock::new() }
    }

    pub fn move_to(&mut self, other: &Arc<Scope>) {
        if let Self::Written { scope, .. } = self {
            *scope = Arc::clone(other);
        }
    }

    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Written { scope, range, .. } => scope.document.text.get(range.clone()),
            Self::Built(_) => None,
        }
    }

    pub fn get(&self) -> &Expr {
        match self {
            Self::Built(expr) => expr,
            Self::Written { scope, range, parsed } => parsed.get_or_init(|| {
                let (document, span) = (&scope.document, Span::new(scope.file(), range.clone()));
                Box::new(parse_checked_value(&document.text, span, scope.bound_names()).unwrap_or_else(|error| {
                    document.fault.get_or_init(|| error);
                    Expr { kind: ExprKind::Root(Word::default()), span }
                }))
            }),
        }
    }
}

#[derive(Clone, Debug)]
pub struct BlockBody {
    built: OnceLock<Box<Body>>,
    written: Option<Written>,
}

/// The text between a block's braces.
#[derive(Clone, Debug)]
struct Written {
    scope: Arc<Scope>,
    range: Range<usize>,
    /// The bits of its arguments' names.
    name_bits: u64,
}

impl From<Body> for BlockBody {
    fn from(body: Body) -> Self {
        Self { built: Box::new(body).into(), written: None }
    }
}

impl BlockBody {
    pub(super) fn new(scope: &Arc<Scope>, range: Range<usize>, name_bits: u64) -> Self {
        Self { built: OnceLock::new(), written: Some(Written { scope: Arc::clone(scope), range, name_bits }) }
    }

    pub(super) fn built(scope: &Arc<Scope>, range: Range<usize>, body: Body) -> Self {
        let written = Written { scope: Arc::clone(scope), range, name_bits: body.name_bits };
        Self { built: Box::new(body).into(), written: Some(written) }
    }

    /// The text from `start` to just before the opening brace.
    pub(super) fn text_before(&self, start: usize) -> Option<&str> {
        let written = self.written.as_ref()?;
        written.scope.document.text.get(start..written.range.start)?.strip_suffix('{')
    }

    /// Nothing unless reading it may spare building the body.
    pub fn unbuilt_text(&self) -> Option<&str> {
        let written = self.written.as_ref().filter(|_| self.built.get().is_none())?;
        written.scope.document.text.get(written.range.clone())
    }

    /// Seldom builds the body for an argument that it lacks.
    #[inline]
    pub fn attribute(&self, name: &str) -> Option<&Attribute> {
        let is_absent = match self.known_to_have(name) {
            Some(has) => !has,
            None => self.unbuilt_text().is_some_and(|text| !text.contains(name)),
        };
        if is_absent { None } else { Body::attribute(self, name) }
    }

    #[inline]
    pub fn has(&self, name: &str) -> bool {
        self.known_to_have(name).unwrap_or_else(|| self.attribute(name).is_some())
    }

    #[inline]
    fn known_to_have(&self, name: &str) -> Option<bool> {
        let shown = self.written.as_ref()?.name_bits & name_bit(name.as_bytes());
        (shown & !UNSHARED_BITS == 0).then_some(shown != 0)
    }

    pub fn value(&self, name: &str) -> Option<&Expr> {
        self.attribute(name).map(Attribute::value)
    }
}

impl Deref for BlockBody {
    type Target = Body;

    #[inline]
    fn deref(&self) -> &Body {
        let build = |Written { scope, range, .. }: &Written| {
            let built = outline_checked_body(&scope.document.text, range.clone(), scope);
            built.map_err(|error| _ = scope.document.fault.get_or_init(|| error)).ok()
        };
        self.built.get_or_init(|| Box::new(self.written.as_ref().and_then(build).unwrap_or_default()))
    }
}
