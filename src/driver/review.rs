//! Asking about one whole change at a time. Nothing is written until the last answer.

use super::planning::Planning;
use crate::base::source::{Problem, Span};
use crate::change::Change;
use crate::planner::{FileChange, Group};
use crate::report::Entry;
use anyhow::Result;
use std::collections::HashSet;

/// Decides which changes are made.
pub trait Reviewer: Sync {
    fn ask(&self, proposal: &Proposal) -> Result<Answer>;
}

/// A change that is made whole or not at all.
pub struct Proposal {
    pub entries: Vec<Entry>,
    /// The files as they would be after this change alone, in the order of writing.
    pub files: Result<Vec<FileChange>, Problem>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Answer {
    Yes,
    No,
    /// Make this change and all that remain.
    All,
    /// Make only the changes that were accepted before.
    Quit,
}

/// Leaves in the groups only the changes that the reviewer accepts.
pub(super) fn review(planning: &Planning<'_>, groups: &mut [Group], reviewer: &dyn Reviewer) -> Result<()> {
    let mut has_quit = false;
    for group in groups {
        let mut accepted: HashSet<Span> = HashSet::new();
        loop {
            let is_accepted = |change: &Change| change.subjects().all(|subject| accepted.contains(&subject));
            let open: Vec<&Change> = group.outcome.changes.iter().filter(|change| !is_accepted(change)).collect();
            let Some(first) = open.first() else { break };
            if has_quit {
                let subjects = subjects_of(&open);
                planning.decline(group, subjects);
                continue;
            }
            // Modules that link to one file change together.
            let asked: Vec<&Change> = open.iter().copied().filter(|change| share_a_subject(change, first)).collect();
            let subjects = subjects_of(&asked);
            match reviewer.ask(&proposal(planning, &asked))? {
                Answer::Yes => accepted.extend(subjects),
                Answer::No => planning.decline(group, subjects),
                Answer::All => return Ok(()),
                Answer::Quit => has_quit = true,
            }
        }
    }
    Ok(())
}

fn subjects_of(changes: &[&Change]) -> Vec<Span> {
    changes.iter().flat_map(|change| change.subjects()).collect()
}

fn share_a_subject(one: &Change, other: &Change) -> bool {
    one.subjects().any(|subject| other.subjects().any(|own| own == subject))
}

fn proposal(planning: &Planning<'_>, changes: &[&Change]) -> Proposal {
    let findings = changes.iter().flat_map(|change| change.findings.clone()).collect();
    Proposal {
        entries: planning.places.entries(findings),
        files: planning.assemble(changes).map(|writes| writes.files),
    }
}
