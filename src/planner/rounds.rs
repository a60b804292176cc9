//! Making the changes that had to wait because their edits overlapped others.
//!
//! The codemods run again on the edited text, in the declarations where that happened, until nothing changes.

use super::assemble::{Output, authors};
use super::file_change::{Writes, our_fault};
use super::run::{Group, Planner};
use crate::base::source::{Problem, Span};
use crate::change::{Change, Code, Declaration, Finding};
use crate::codemods::Vetoes;
use crate::model::workspace::ModuleId;
use foldhash::HashMap;
use rayon::prelude::*;
use std::collections::BTreeMap;
use std::path::PathBuf;

/// Two codemods that undo each other would otherwise go on for ever.
const MAX_ROUNDS: usize = 10;

/// A group that needs another round.
struct Unsettled<'g> {
    group: &'g mut Group,
    writes: &'g mut Result<Writes, Problem>,
    /// Each declaration in which edits overlapped, with the first place of that in the text that the user has.
    /// The findings of later rounds point there, since their own spans are in a text that nobody sees.
    places: HashMap<(ModuleId, Declaration), Span>,
}

/// `writes` has one item for each group. Both gain what the later rounds change and find.
pub fn make_deferred_changes(planner: &Planner<'_>, groups: &mut [Group], writes: &mut [Result<Writes, Problem>]) {
    let mut open: Vec<Unsettled<'_>> = groups.iter_mut().zip(writes).filter_map(Unsettled::new).collect();
    for round in 1..=MAX_ROUNDS {
        if open.is_empty() {
            return;
        }
        let modules: Vec<ModuleId> = open.iter().flat_map(|own| &own.group.modules).copied().collect();
        let files = open.iter().flat_map(|own| own.writes.iter()).flat_map(|writes| &writes.files);
        let texts: BTreeMap<PathBuf, String> = files.map(|file| (file.path.clone(), file.new.clone())).collect();
        let workspace = match planner.workspace.with_new_texts(&modules, &texts) {
            Ok(workspace) => workspace,
            Err(problem) => {
                for own in open {
                    *own.writes = Err(problem.clone());
                }
                return;
            }
        };
        let again = Planner { workspace: &workspace, ..*planner };
        let output = Output::new(&again, None, &|_| None);
        let run_again = |own: &mut Unsettled<'_>| match own.run_again(&again, &output, round) {
            Ok(has_changed) => has_changed,
            Err(problem) => {
                *own.writes = Err(problem);
                false
            }
        };
        open = open.into_par_iter().filter_map(|mut own| if run_again(&mut own) { Some(own) } else { None }).collect();
    }
}

impl<'g> Unsettled<'g> {
    fn new((group, writes): (&'g mut Group, &'g mut Result<Writes, Problem>)) -> Option<Self> {
        let is_deferred = |finding: &Finding| finding.code == Code::OverlappingEdit;
        if writes.is_err() || !group.outcome.refusals.iter().any(is_deferred) {
            return None;
        }
        let mut places = HashMap::default();
        for Finding { subject, .. } in group.outcome.refusals.extract_if(.., |finding| is_deferred(finding)) {
            places.entry((subject.module, subject.declaration)).or_insert(subject.span);
        }
        Some(Self { group, writes, places })
    }

    /// Returns whether anything changed.
    fn run_again(&mut self, planner: &Planner<'_>, output: &Output<'_>, round: usize) -> Result<bool, Problem> {
        let vetoes = Vetoes { all_but: Some(self.places.keys().cloned().collect()), ..Vetoes::default() };
        let next = planner.plan_with(self.group.modules.clone(), vetoes);
        if let Some(problem) = planner.late_problem(&next) {
            return Err(problem);
        }
        if next.outcome.changes.is_empty() {
            self.add_new_refusals(next.outcome.refusals);
            return Ok(false);
        }
        let changes: Vec<&Change> = next.outcome.changes.iter().collect();
        let later = output.assemble(&changes)?;
        if round == MAX_ROUNDS {
            let path = later.files.first().map(|file| file.path.clone()).unwrap_or_default();
            return Err(our_fault(&path, &format!("{} would rewrite it without end", authors(&changes))));
        }
        if let Ok(writes) = self.writes {
            writes.add_later(later);
        }
        for change in next.outcome.changes {
            let findings = change.findings.into_iter().filter_map(|finding| self.in_original_text(finding)).collect();
            self.group.outcome.changes.push(Change { findings, ..Change::default() });
        }
        Ok(true)
    }

    /// Those that the first round made too are reported already.
    fn add_new_refusals(&mut self, refusals: Vec<Finding>) {
        for refusal in refusals {
            let is_the_same = |known: &Finding| {
                (known.subject.module, &known.subject.declaration, &known.message)
                    == (refusal.subject.module, &refusal.subject.declaration, &refusal.message)
            };
            if !self.group.outcome.refusals.iter().any(is_the_same) {
                let refusal = self.in_original_text(refusal);
                self.group.outcome.refusals.extend(refusal);
            }
        }
    }

    fn in_original_text(&self, mut finding: Finding) -> Option<Finding> {
        finding.subject.span = *self.places.get(&(finding.subject.module, finding.subject.declaration.clone()))?;
        finding.obstacle = None;
        Some(finding)
    }
}
