//! Runs the codemods over a workspace, in memory.

mod assemble;
mod guard_file;
mod links;

pub use assemble::{FileChange, Output, Writes};
pub use guard_file::GuardSummary;

use crate::base::limits::{BASE_STEPS, STEPS_PER_BYTE, STEPS_PER_DEPLOYMENT};
use crate::base::source::{Problem, Span};
use crate::change::{Code, Refusal};
use crate::codemods::{self, Context, Outcome, Run, Veto};
use crate::eval::{Files, Work};
use crate::instance::Evaluator;
use crate::model::module::ConfigFile;
use crate::model::settings::{Selection, Settings};
use crate::model::workspace::{ModuleId, Workspace};

use foldhash::HashMap;
use std::path::Path;

#[derive(Clone, Copy, PartialEq)]
pub enum Job {
    Codemods,
    /// Pair a state's indexes with keys that are already written.
    Moves,
}

pub struct Planner<'a> {
    pub workspace: &'a Workspace,
    pub selection: &'a Selection,
    pub files: &'a dyn Files,
    pub show: &'a (dyn Fn(&Path) -> String + Sync),
    pub job: Job,
}

/// What is planned for modules that are tied to each other. Groups are independent.
pub struct Group {
    pub modules: Vec<ModuleId>,
    vetoes: HashMap<Span, Veto>,
    pub outcome: Outcome,
}

impl Planner<'_> {
    pub fn groups(&self) -> Vec<Vec<ModuleId>> {
        let mut groups = self.workspace.groups();
        groups.retain(|group| group.iter().any(|id| self.has_work(*id)));
        groups
    }

    fn has_work(&self, id: ModuleId) -> bool {
        let module = self.workspace.module(id);
        self.selection.modules.contains_key(&id)
            && module.problems.is_empty()
            && module.blocks().any(|(_, decl)| decl.is_repeated() || self.job == Job::Moves)
    }

    /// A rough measure of how long planning takes.
    pub fn weight(&self, modules: &[ModuleId]) -> usize {
        modules.iter().map(|id| self.bytes_of(*id)).sum()
    }

    fn bytes_of(&self, id: ModuleId) -> usize {
        self.workspace.module(id).files.iter().map(|file| file.source.text.len()).sum()
    }

    pub fn plan(&self, modules: Vec<ModuleId>) -> Group {
        let mut group = Group { modules, vetoes: HashMap::default(), outcome: Outcome::default() };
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
        let (workspace, is_moves) = (self.workspace, self.job == Job::Moves);
        let allowance = self.allowance(group);
        let eval = Evaluator::new(workspace, self.files, Work::new(allowance));
        let run = Run {
            aside: eval.aside(allowance),
            move_count: Default::default(),
            eval,
            selection: self.selection,
            vetoes: &group.vetoes,
            is_pairing: is_moves,
            renamings: Default::default(),
            distrusted: Default::default(),
            engine_bounds: Default::default(),
            show: self.show,
        };
        if !is_moves {
            self.find_contradictions(&run, group);
        }
        let mut all = Outcome::default();
        for &id in &group.modules {
            let Some(settings) = self.selection.modules.get(&id).filter(|_| self.has_work(id)) else { continue };
            let routes = workspace.routes(id);
            let cx = Context::new(&run, id, settings, &routes);
            let mut outcome = if is_moves { codemods::pair_with_state(&cx) } else { codemods::run(&cx) };
            if workspace.is_in_circle(id) {
                let why = "the modules that lead here call each other in a circle";
                outcome.withdraw_changes(&Refusal::new(Code::NotEvaluated, why, "break the circle, and run again"));
            } else if run.eval.work.is_exhausted() {
                codemods::give_up(&cx, &mut outcome, is_moves);
            }
            all.changes.append(&mut outcome.changes);
            all.refusals.append(&mut outcome.refusals);
            all.passed_over.append(&mut outcome.passed_over);
        }
        if is_moves && all.refusals.is_empty() && self.selection.modules.values().all(|own| own.targets.is_empty()) {
            let guards =
                all.changes.iter_mut().flat_map(|change| &mut change.findings).flat_map(|finding| &mut finding.guards);
            guards.for_each(|guard| guard.earlier.run_is_complete = true);
        }
        all
    }

    /// Comes first, since a module further down may show that a list of its caller is not the one that is deployed.
    fn find_contradictions(&self, run: &Run<'_>, group: &Group) {
        let mut deployments = group.modules.iter().flat_map(|id| self.workspace.deployments_of(*id));
        if deployments.all(|id| self.workspace.deployment(*id).state.is_none()) {
            return;
        }
        let plain = Settings::default();
        for &id in group.modules.iter().filter(|id| self.workspace.module(**id).problems.is_empty()) {
            let settings = self.selection.modules.get(&id).map_or(&plain, AsRef::as_ref);
            codemods::find_contradictions(&Context::new(run, id, settings, &self.workspace.routes(id)));
        }
    }

    /// The steps that a group may take, which grow with what it is given.
    fn allowance(&self, group: &Group) -> usize {
        let steps = |id: &ModuleId| {
            let deployments = self.workspace.deployments_of(*id).iter().map(|id| self.workspace.deployment(*id));
            self.bytes_of(*id) * STEPS_PER_BYTE
                + deployments.map(|own| STEPS_PER_DEPLOYMENT + own.size() * STEPS_PER_BYTE).sum::<usize>()
        };
        BASE_STEPS + group.modules.iter().map(steps).sum::<usize>()
    }

    /// A value that failed to parse when it was read leaves nothing in its group to rely on.
    pub fn late_problem(&self, group: &Group) -> Option<Problem> {
        group.modules.iter().flat_map(|id| &self.workspace.module(*id).files).find_map(ConfigFile::late_problem)
    }
}
