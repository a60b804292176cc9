//! What a value or a body needs in order to be built later: the text of its file, and the iterators around it.

use crate::base::source::{Content, FileId, Word};
use crate::syntax::error::SyntaxError;
use std::sync::{Arc, OnceLock};

/// The text of a file, shared by all its blocks and arguments.
#[derive(Debug)]
pub struct Document {
    pub(super) file: FileId,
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

    /// Set if something passed the check but could not be built. Nothing read from this file can then be trusted.
    pub fn fault(&self) -> Option<&SyntaxError> {
        self.fault.get()
    }

    /// Only the first fault is kept.
    pub(super) fn record_fault(&self, error: SyntaxError) {
        self.fault.get_or_init(|| error);
    }
}

/// A part of a document in which the same iterators are bound: the top of the file, or the inside of a `dynamic`
/// block.
#[derive(Debug)]
pub struct Region {
    pub document: Arc<Document>,
    outer: Option<Arc<Region>>,
    /// It is set at the end of the `dynamic` block, since the `iterator` argument may come last.
    iterator: OnceLock<Word>,
}

impl Region {
    pub fn top_of(document: &Arc<Document>) -> Arc<Self> {
        Arc::new(Self { document: Arc::clone(document), outer: None, iterator: OnceLock::new() })
    }

    pub fn within(outer: &Arc<Self>) -> Arc<Self> {
        let document = Arc::clone(&outer.document);
        Arc::new(Self { document, outer: Some(Arc::clone(outer)), iterator: OnceLock::new() })
    }

    pub fn set_iterator(&self, name: &str) {
        self.iterator.get_or_init(|| name.into());
    }

    /// The iterators of all the `dynamic` blocks around this place.
    pub fn iterators(&self) -> Vec<Word> {
        let regions = std::iter::successors(Some(self), |region| region.outer.as_deref());
        regions.filter_map(|region| region.iterator.get().cloned()).collect()
    }
}
