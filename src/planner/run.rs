//! Planning one group of modules.

use super::conflicts;
use crate::base::limits::{BASE_STEPS, STEPS_PER_BYTE, STEPS_PER_DEPLOYMENT};
use crate::base::source::{Problem, Span};
use crate::change::{Code, Outcome, Refusal, SubjectId};
use crate::codemods::{self, Codemod, Context, Job, Run, Vetoes, work_limit_refusal};
use crate::eval::{Files, Work};
use crate::instance::Evaluator;
use crate::model::module::ConfigFile;
use crate::model::settings::{Selection, Settings};
use crate::model::workspace::{ModuleId, Workspace};
use foldhash::HashMap;
use std::path::Path;

#[derive(Clone, Copy)]
pub struct Planner<'a> {
    pub workspace: &'a Workspace,
    pub selection: &'a Selection,
    /// For `file()` and the functions like it.
    pub files: &'a dyn Files,
    /// How a path reads in a message.
    pub show: &'a (dyn Fn(&Path) -> String + Sync),
    pub job: Job,
}

/// What is planned for modules that calls or linked files tie together. Groups are independent of each other.
pub struct Group {
    /// Callers come before their callees.
    pub modules: Vec<ModuleId>,
    vetoes: Vetoes,
    pub outcome: Outcome,
}

impl Planner<'_> {
    /// The groups in which some codemod may have work.
    pub fn groups(&self) -> Vec<Vec<ModuleId>> {
        let mut groups = self.workspace.groups();
        groups.retain(|group| group.iter().any(|id| self.codemods_for(*id).next().is_some()));
        groups
    }

    /// Those that are enabled for the module, and whose triggers it holds.
    fn codemods_for(&self, id: ModuleId) -> impl Iterator<Item = &'static Codemod> {
        let module = self.workspace.module(id);
        let enabled = match (self.selection.modules.get(&id), self.job) {
            (None, _) => Vec::new(),
            _ if !module.problems.is_empty() => Vec::new(),
            (_, Job::Moves) => vec![codemods::MOVES],
            (_, Job::Rename) => vec![codemods::RENAME],
            (Some(settings), Job::Codemods) => {
                codemods::ALL.iter().copied().filter(|codemod| settings.codemods.contains(&codemod.name)).collect()
            }
        };
        enabled.into_iter().filter(|codemod| codemod.is_triggered_by(module))
    }

    /// A rough measure of how long planning takes.
    pub fn weight(&self, modules: &[ModuleId]) -> usize {
        modules.iter().map(|id| self.bytes_of(*id)).sum()
    }

    fn bytes_of(&self, id: ModuleId) -> usize {
        self.workspace.module(id).files.iter().map(|file| file.source.text.len()).sum()
    }

    pub fn plan(&self, modules: Vec<ModuleId>) -> Group {
        self.plan_with(modules, Vetoes::default())
    }

    /// Plans the group as if these subjects had been refused for these reasons.
    pub fn plan_without(&self, modules: Vec<ModuleId>, refused: HashMap<SubjectId, Refusal>) -> Group {
        self.plan_with(modules, Vetoes { refused, ..Vetoes::default() })
    }

    pub(super) fn plan_with(&self, modules: Vec<ModuleId>, vetoes: Vetoes) -> Group {
        let mut group = Group { modules, vetoes, outcome: Outcome::default() };
        self.plan_until_free_of_conflicts(&mut group);
        group
    }

    /// Plans again without these changes, since the moves of the others may rest on them.
    pub fn decline(&self, group: &mut Group, subjects: impl IntoIterator<Item = Span>) {
        group.vetoes.declined.extend(subjects);
        self.plan_until_free_of_conflicts(group);
    }

    fn plan_until_free_of_conflicts(&self, group: &mut Group) {
        loop {
            group.outcome = self.run_codemods(group);
            let changes = &group.outcome.changes;
            // A change has its code only once it is planned, and the others may rest on it.
            let findings = changes.iter().flat_map(|change| &change.findings);
            let unwanted = findings.filter(|finding| !finding.has_a_wanted_code(self.selection));
            let declined_before = group.vetoes.declined.len();
            group.vetoes.declined.extend(unwanted.map(|finding| finding.subject.span));
            if group.vetoes.declined.len() > declined_before {
                continue;
            }
            if self.settle_conflicts(group) {
                return;
            }
        }
    }

    /// Refuses the changes that conflict. Returns `false` if the others may rest on one of those, and so must be
    /// planned again. None rests on a change that only has to wait.
    fn settle_conflicts(&self, group: &mut Group) -> bool {
        loop {
            let changes = &group.outcome.changes;
            let mut conflicts = conflicts::renames_among_others(changes);
            conflicts.extend(conflicts::in_linked_files(self.workspace, self.selection, self.show, changes));
            conflicts.extend(conflicts::overlapping(&self.workspace.sources, changes));
            conflicts.extend(conflicts::still_shifting(self.selection, changes));
            if group.vetoes.only_within.is_some() {
                conflicts.extend(conflicts::needing_moves(changes));
            }
            conflicts.retain(|(subject, _)| !group.vetoes.refused.contains_key(subject));
            if conflicts.is_empty() {
                return true;
            }
            let all_wait = conflicts.iter().all(|(_, refusal)| refusal.code == Code::OverlappingEdit);
            group.vetoes.refused.extend(conflicts);
            if !all_wait {
                return false;
            }
            group.outcome.withdraw(&group.vetoes.refused);
        }
    }

    fn run_codemods(&self, group: &Group) -> Outcome {
        let steps = self.steps_allowed(group);
        let mut eval = Evaluator::new(self.workspace, self.files, Work::new(steps));
        if self.job == Job::Moves {
            eval = eval.reading_resources_from_state();
        }
        let run = Run {
            job: self.job,
            eval_for_reports: eval.with_own_budget(steps),
            eval,
            selection: self.selection,
            vetoes: &group.vetoes,
            show: self.show,
            codemods_named: codemods::names_in,
            memory: Default::default(),
        };
        if self.job == Job::Codemods && group.vetoes.only_within.is_none() {
            self.find_contradictions(&run, group);
        }
        let mut all = Outcome::default();
        for &id in group.modules.iter().filter(|id| group.vetoes.is_open(**id)) {
            all.append(self.run_in_module(&run, id));
        }
        all.mark_followers_of_shifting_blocks();
        let has_no_targets = || self.selection.modules.values().all(|settings| settings.targets.is_empty());
        if self.job == Job::Moves && all.refusals.is_empty() && has_no_targets() {
            for guard in all.changes.iter_mut().flat_map(|change| &mut change.moves).flat_map(|block| &mut block.guards)
            {
                guard.earlier.run_is_complete = true;
            }
        }
        all
    }

    fn run_in_module(&self, run: &Run<'_>, id: ModuleId) -> Outcome {
        let codemods = Vec::from_iter(self.codemods_for(id));
        if codemods.is_empty() {
            return Outcome::default();
        }
        let Some(settings) = self.selection.modules.get(&id) else { return Outcome::default() };
        let routes = self.workspace.routes(id);
        let mut outcome = codemods::run(&Context::new(run, id, settings, &routes), &codemods);
        if self.workspace.is_in_circle(id) {
            let why = "the modules that lead here call each other in a circle";
            outcome.withdraw_changes(&Refusal::new(Code::NotEvaluated, why, "break the circle, and run again"));
        } else if run.eval.work.is_exhausted() {
            outcome.refuse_everything(&work_limit_refusal());
        }
        outcome
    }

    /// This comes first, since a module further down may show that a list of its caller is not the one that is deployed.
    fn find_contradictions(&self, run: &Run<'_>, group: &Group) {
        let mut deployments = group.modules.iter().flat_map(|id| self.workspace.deployments_of(*id));
        if deployments.all(|id| self.workspace.deployment(*id).state.is_none()) {
            return;
        }
        let defaults = Settings::default();
        for &id in group.modules.iter().filter(|id| self.workspace.module(**id).problems.is_empty()) {
            let settings = self.selection.modules.get(&id).map_or(&defaults, AsRef::as_ref);
            codemods::find_contradictions(&Context::new(run, id, settings, &self.workspace.routes(id)), codemods::ALL);
        }
    }

    /// The steps that evaluating a group may take. They grow with its files and its deployments.
    fn steps_allowed(&self, group: &Group) -> usize {
        let steps = |id: &ModuleId| {
            let deployments = self.workspace.deployments_of(*id).iter().map(|id| self.workspace.deployment(*id));
            let for_deployments: usize =
                deployments.map(|own| STEPS_PER_DEPLOYMENT + own.size() * STEPS_PER_BYTE).sum();
            self.bytes_of(*id) * STEPS_PER_BYTE + for_deployments
        };
        BASE_STEPS + group.modules.iter().map(steps).sum::<usize>()
    }

    /// Values are parsed when they are first read. If one failed then, nothing that was planned for its group is sound.
    pub fn late_problem(&self, group: &Group) -> Option<Problem> {
        group.modules.iter().flat_map(|id| &self.workspace.module(*id).files).find_map(ConfigFile::late_problem)
    }
}
