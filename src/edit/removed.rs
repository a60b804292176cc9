//! Which text a set of edits removes.

use super::text::Edit;
use crate::base::source::{FileId, Span};
use foldhash::HashMap;
use std::ops::Range;

/// Stretches of source, sorted by their starts. Each is stored with the furthest end so far.
#[derive(Default)]
struct Stretches(HashMap<FileId, Vec<Range<usize>>>);

impl Stretches {
    fn new(spans: impl IntoIterator<Item = Span>) -> Self {
        let mut by_file: HashMap<FileId, Vec<Range<usize>>> = HashMap::default();
        for span in spans.into_iter().filter(|span| !span.is_empty()) {
            by_file.entry(span.file).or_default().push(span.range());
        }
        for ranges in by_file.values_mut() {
            ranges.sort_unstable_by_key(|range| range.start);
            let mut furthest = 0;
            for range in ranges {
                furthest = range.end.max(furthest);
                range.end = furthest;
            }
        }
        Self(by_file)
    }

    /// Whether one of them holds all of the span.
    fn hold(&self, span: Span) -> bool {
        self.0.get(&span.file).is_some_and(|ranges| {
            let before = &ranges[..ranges.partition_point(|range| range.start <= span.start)];
            before.last().is_some_and(|range| span.end <= range.end)
        })
    }
}

/// Text that is in no result, so that it needs no edit of its own. Ask only about whole expressions.
pub struct Removed {
    /// Within each edit, the gaps between the copies of its own text.
    dropped: Stretches,
    /// What an edit copies from elsewhere, and so keeps in use.
    borrowed: Stretches,
}

impl Removed {
    pub fn by<'e>(edits: impl IntoIterator<Item = &'e Edit>) -> Self {
        let (mut dropped, mut borrowed) = (Vec::new(), Vec::new());
        for edit in edits {
            let (mut own, foreign): (Vec<Span>, Vec<Span>) =
                edit.text.copies().partition(|copy| edit.span.contains(*copy));
            borrowed.extend(foreign);
            own.sort_unstable_by_key(|copy| copy.start);

            let mut rest = edit.span;
            for copy in own {
                dropped.push(rest.before(copy));
                rest.start = rest.start.max(copy.end);
            }
            dropped.push(rest);
        }
        Self { dropped: Stretches::new(dropped), borrowed: Stretches::new(borrowed) }
    }

    pub fn holds(&self, span: Span) -> bool {
        self.dropped.hold(span) && !self.is_copied_elsewhere(span)
    }

    pub(super) fn is_copied_elsewhere(&self, span: Span) -> bool {
        self.borrowed.hold(span)
    }
}
