//! All that the codemods have decided.

use super::code::Code;
use super::finding::Finding;
use super::proposal::Change;
use super::refusal::Refusal;
use super::subject::{Subject, SubjectId};
use crate::base::address::BlockAddr;
use crate::base::source::Span;
use crate::base::wording::joined_with_and;
use crate::edit::Removed;
use foldhash::{HashMap, HashSet};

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

    /// Takes back the word `converted` from each block that follows one which is not cured. That is known only once
    /// all modules are planned.
    pub fn mark_followers_of_shifting_blocks(&mut self) {
        let mut findings: Vec<&mut Finding> = self.changes.iter_mut().flat_map(|change| &mut change.findings).collect();
        let block_of =
            |finding: &Finding| Some((finding.subject.module, finding.subject.declaration.name()?.as_block()?.clone()));
        findings.retain(|finding| finding.code == Code::Converted);
        let mut cured: HashSet<_> = findings.iter().filter_map(|finding| block_of(finding)).collect();
        findings.retain(|finding| !finding.follows.is_empty());
        while let Some(position) =
            findings.iter().position(|own| own.follows.iter().any(|block| !cured.contains(block)))
        {
            let finding = findings.swap_remove(position);
            let shifting: Vec<String> = finding
                .follows
                .iter()
                .filter(|block| !cured.contains(*block))
                .map(|(_, block)| block.to_string())
                .collect();
            finding.code = Code::PositionRemains;
            finding.shifting = vec!["for_each".to_owned()];
            finding.next_step =
                Some(format!("to stop that, cure {}, from which its items come", joined_with_and(&shifting)));
            if let Some(block) = block_of(finding) {
                cured.remove(&block);
            }
        }
        // The figure leaves out what shifts in those blocks, also for a block that was not cured anyway.
        for finding in self.changes.iter_mut().flat_map(|change| &mut change.findings) {
            if finding.follows.iter().any(|block| !cured.contains(block))
                && let Some(cost) = &mut finding.removal_cost
            {
                cost.after_fix = None;
            }
        }
    }

    /// Turns every change into this refusal.
    pub fn withdraw_changes(&mut self, refusal: &Refusal) {
        let findings = self.changes.drain(..).flat_map(|change| change.findings);
        self.refusals.extend(findings.map(|finding| Finding::refused(&finding.subject, refusal.clone())));
    }

    /// Turns each change that has one of these subjects into that subject's refusal.
    pub fn withdraw(&mut self, refused: &HashMap<SubjectId, Refusal>) {
        let refusal_of = |change: &Change| change.findings.iter().find_map(|own| refused.get(&own.subject.id()));
        for change in self.changes.extract_if(.., |change| refusal_of(change).is_some()) {
            let Some(refusal) = refusal_of(&change) else { continue };
            self.refusals.extend(change.findings.iter().map(|own| Finding::refused(&own.subject, refusal.clone())));
        }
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
