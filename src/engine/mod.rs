//! Runs the codemods over a workspace, in memory.

mod assemble;
mod links;

pub use assemble::{FileChange, Output};

use crate::codemods::{self, Context, Outcome, Run, Veto};
use crate::eval::Files;
use crate::finding::{Code, Refusal};
use crate::instance::Evaluator;
use crate::settings::Selection;
use crate::source::Span;
use crate::workspace::{ModuleId, Workspace};
use std::cell::RefCell;
use std::collections::HashMap;
use std::path::Path;

#[derive(Clone, Copy, PartialEq)]
pub enum Job {
    Codemods,
    /// Pair a state's indexes with keys that are already written.
    Moves,
}

pub struct Engine<'a> {
    pub workspace: &'a Workspace,
    pub selection: &'a Selection,
    pub files: &'a dyn Files,
    pub show: &'a (dyn Fn(&Path) -> String + Sync),
    pub job: Job,
}

/// What is planned for modules that are tied to each other. Groups are independent.
pub struct Group {
    modules: Vec<ModuleId>,
    vetoes: HashMap<Span, Veto>,
    pub outcome: Outcome,
}

impl Engine<'_> {
    pub fn groups(&self) -> Vec<Vec<ModuleId>> {
        let mut groups = self.workspace.groups();
        groups.retain(|group| group.iter().any(|id| self.selection.modules.contains_key(id)));
        groups
    }

    pub fn plan(&self, modules: Vec<ModuleId>) -> Group {
        let mut group = Group { modules, vetoes: HashMap::new(), outcome: Outcome::default() };
        self.replan(&mut group);
        group
    }

    /// Plans again without these changes, since the moves of the others may rest on them.
    pub fn decline(&self, group: &mut Group, subjects: impl IntoIterator<Item = Span>) {
        group.vetoes.extend(subjects.into_iter().map(|span| (span, Veto::Declined)));
        self.replan(group);
    }

    fn replan(&self, group: &mut Group) {
        loop {
            group.outcome = self.run(group);
            let mut conflicts = links::conflicts(self, &group.outcome.changes);
            conflicts.retain(|(span, _)| !group.vetoes.contains_key(span));
            if conflicts.is_empty() {
                return;
            }
            group.vetoes.extend(conflicts.into_iter().map(|(span, refusal)| (span, Veto::Refused(refusal))));
        }
    }

    fn run(&self, group: &Group) -> Outcome {
        let eval = Evaluator::new(self.workspace, self.files);
        let run = Run {
            eval,
            selection: self.selection,
            vetoes: &group.vetoes,
            renamings: RefCell::default(),
            show: self.show,
        };
        let mut all = Outcome::default();
        for &id in &group.modules {
            let module = self.workspace.module(id);
            let Some(settings) = self.selection.modules.get(&id) else { continue };
            if !module.problems.is_empty()
                || !module
                    .declarations()
                    .any(|decl| decl.name.as_block().is_some() && (decl.is_repeated() || self.job == Job::Moves))
            {
                continue;
            }
            let routes = self.workspace.routes(id);
            let cx = Context::new(&run, id, settings, routes.as_deref().unwrap_or_default());
            let mut outcome = if self.job == Job::Moves { codemods::pair_with_state(&cx) } else { codemods::run(&cx) };
            if routes.is_none() {
                let refusal = Refusal::new(
                    Code::NotEvaluated,
                    "the modules that lead here call each other in a circle",
                    "break the circle, and run again",
                );
                let findings = outcome.changes.drain(..).flat_map(|change| change.findings);
                outcome.refusals.extend(findings.map(|finding| finding.subject.refused(refusal.clone())));
            }
            all.changes.append(&mut outcome.changes);
            all.refusals.append(&mut outcome.refusals);
            all.passed_over.append(&mut outcome.passed_over);
        }
        all
    }
}
