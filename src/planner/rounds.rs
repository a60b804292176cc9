//! Running the codemods again on edited text, until nothing changes.
//!
//! A change may have had to wait because its edits overlapped others, and a rewritten expression may match another
//! codemod. Later rounds look only in the declarations where one of those happened. Renames come in the last.

use super::assemble::Output;
use super::failures::never_settles;
use super::file_change::Writes;
use super::run::{Group, Planner};
use crate::base::source::{Problem, Span, Word};
use crate::change::{Change, Code, Declaration, Finding, Outcome, Subject};
use crate::codemods::Vetoes;
use crate::model::workspace::ModuleId;
use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use std::collections::BTreeMap;
use std::path::PathBuf;

/// Two codemods that undo each other would otherwise go on for ever.
const MAX_ROUNDS: usize = 10;

/// The declaration in which an expression is written.
type Home = (ModuleId, Declaration);

/// A group that needs another round.
struct Unsettled<'g> {
    group: &'g mut Group,
    writes: &'g mut Result<Writes, Problem>,
    /// Each declaration to look at again, with each codemod's first place in the text that the user has. The findings
    /// of later rounds point there, since their own spans are in a text that nobody sees.
    places: HashMap<Home, Vec<(&'static str, Span)>>,
    /// The rules that were still at work in the second half of the rounds, where they may take turns.
    late_rules: Vec<Word>,
}

/// `writes` has one item for each group. Both gain what the later rounds change and find.
pub fn run_until_settled(planner: &Planner<'_>, groups: &mut [Group], writes: &mut [Result<Writes, Problem>]) {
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

fn home_of(subject: &Subject) -> Option<Home> {
    Some((subject.module, subject.written_in.clone()?))
}

/// The subjects whose declarations are to be looked at again.
fn open_subjects(outcome: &Outcome) -> Vec<&Subject> {
    let waiting = outcome.refusals.iter().filter(|finding| finding.code == Code::OverlappingEdit);
    let rewritten = outcome.changes.iter().filter(|change| change.may_match_again).flat_map(|change| &change.findings);
    waiting.chain(rewritten).map(|finding| &finding.subject).collect()
}

impl<'g> Unsettled<'g> {
    fn new((group, writes): (&'g mut Group, &'g mut Result<Writes, Problem>)) -> Option<Self> {
        let mut places: HashMap<Home, Vec<(&str, Span)>> = HashMap::default();
        for subject in open_subjects(&group.outcome) {
            let Some(home) = home_of(subject) else { continue };
            let known = places.entry(home).or_default();
            if known.iter().all(|(codemod, _)| *codemod != subject.codemod.name) {
                known.push((subject.codemod.name, subject.span));
            }
        }
        // On edited text, a change that a plan has disproved could not be told from a new one.
        for disproved in group.outcome.refusals.iter().filter(|finding| finding.code == Code::NotProven) {
            if let Some(home) = home_of(&disproved.subject) {
                places.remove(&home);
            }
        }
        if writes.is_ok() && !places.is_empty() {
            Some(Self { group, writes, places, late_rules: Vec::new() })
        } else {
            None
        }
    }

    /// Returns whether another round is needed.
    fn run_again(&mut self, planner: &Planner<'_>, output: &Output<'_>, round: usize) -> Result<bool, Problem> {
        let mut only_within: HashMap<ModuleId, HashSet<Declaration>> = HashMap::default();
        for (module, declaration) in self.places.keys() {
            only_within.entry(*module).or_default().insert(declaration.clone());
        }
        let vetoes = Vetoes { only_within: Some(only_within), ..Vetoes::default() };
        let next = planner.plan_with(self.group.modules.clone(), vetoes);
        if let Some(problem) = planner.late_problem(&next) {
            return Err(problem);
        }
        let still_open: HashSet<Home> = open_subjects(&next.outcome).into_iter().filter_map(home_of).collect();
        let Outcome { changes, refusals, .. } = next.outcome;
        self.update_refusals(refusals);
        if changes.is_empty() {
            return Ok(false);
        }
        let all_changes: Vec<&Change> = changes.iter().collect();
        let later = output.assemble(&all_changes)?;
        if round == MAX_ROUNDS {
            let path = later.files.first().map(|file| file.path.clone()).unwrap_or_default();
            return Err(never_settles(&path, &all_changes, &self.late_rules));
        }
        if round > MAX_ROUNDS / 2 {
            self.late_rules
                .extend(changes.iter().flat_map(|change| &change.findings).filter_map(|own| own.rule.clone()));
        }
        if let Ok(writes) = self.writes {
            writes.add_later(later);
        }
        for change in changes {
            let findings = change.findings.into_iter().filter_map(|finding| self.in_original_text(finding)).collect();
            self.group.outcome.changes.push(Change { findings, ..Change::default() });
        }
        self.places.retain(|home, _| still_open.contains(home));
        Ok(!self.places.is_empty())
    }

    /// The latest round says what is left alone. Where an earlier one said the same, its exact place is kept.
    fn update_refusals(&mut self, last: Vec<Finding>) {
        let gist =
            |finding: &Finding| (home_of(&finding.subject), finding.subject.codemod.name, finding.message.clone());
        let still_true: HashSet<_> = last.iter().map(gist).collect();
        let was_looked_at =
            |finding: &Finding| home_of(&finding.subject).is_some_and(|home| self.places.contains_key(&home));
        self.group.outcome.refusals.retain(|first| !was_looked_at(first) || still_true.contains(&gist(first)));
        let known: HashSet<_> = self.group.outcome.refusals.iter().map(gist).collect();
        let new = last.into_iter().filter(|finding| !known.contains(&gist(finding)));
        let new: Vec<Finding> = new.filter_map(|finding| self.in_original_text(finding)).collect();
        self.group.outcome.refusals.extend(new);
    }

    fn in_original_text(&self, mut finding: Finding) -> Option<Finding> {
        let places = self.places.get(&home_of(&finding.subject)?)?;
        let own = places.iter().find(|(codemod, _)| *codemod == finding.subject.codemod.name);
        (_, finding.subject.span) = *own.or(places.first())?;
        finding.obstacle = None;
        Some(finding)
    }
}
