//! All that the codemods have decided.

use super::finding::Finding;
use super::proposal::Change;
use super::refusal::Refusal;
use super::subject::Subject;
use crate::base::address::BlockAddr;
use crate::base::source::Span;
use crate::edit::Removed;
use foldhash::HashSet;

#[derive(Default)]
pub struct Outcome {
    pub changes: Vec<Change>,
    pub refusals: Vec<Finding>,
    /// Blocks that would have been converted, but that are ignored, declined or not targeted.
    pub passed_over: Vec<BlockAddr>,
}

impl Outcome {
    pub fn refuse(&mut self, subject: &Subject, refusal: Refusal) {
        self.refusals.push(Finding::refused(subject, refusal));
    }

    /// The spans that have a finding so far.
    pub fn judged(&self) -> HashSet<Span> {
        let findings = self.changes.iter().flat_map(|change| &change.findings).chain(&self.refusals);
        findings.map(|finding| finding.subject.span).collect()
    }

    /// The text that the changes so far remove.
    pub fn removed(&self) -> Removed {
        Removed::by(self.changes.iter().flat_map(|change| &change.edits))
    }

    /// Turns every change into this refusal.
    pub fn withdraw_changes(&mut self, refusal: &Refusal) {
        let findings = self.changes.drain(..).flat_map(|change| change.findings);
        self.refusals.extend(findings.map(|finding| Finding::refused(&finding.subject, refusal.clone())));
    }

    /// Turns every change and every other refusal into this one.
    pub fn refuse_everything(&mut self, refusal: &Refusal) {
        for finding in &mut self.refusals {
            *finding = Finding::refused(&finding.subject, refusal.clone());
        }
        self.withdraw_changes(refusal);
    }

    pub fn append(&mut self, other: Self) {
        self.changes.extend(other.changes);
        self.refusals.extend(other.refusals);
        self.passed_over.extend(other.passed_over);
    }
}
