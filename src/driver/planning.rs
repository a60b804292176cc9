//! Every call that the driver makes into the planner.

use super::trial::Attempt;
use crate::base::parallel::heaviest_first;
use crate::base::paths::relative;
use crate::base::source::{Problem, Span};
use crate::change::{Change, Refusal, SubjectId};
use crate::load::{Batch, Progress, TrackedFiles};
use crate::model::workspace::ModuleId;
use crate::planner::{Group, Job, Output, Planner, Writes, run_until_settled};
use crate::report::Places;
use foldhash::HashMap;
use rayon::prelude::*;
use std::path::Path;

/// Groups differ a lot in size, so a thread takes only a few at a time.
const GROUPS_PER_TASK: usize = 8;

/// The planner for one batch, with the places where its changes go.
pub struct Planning<'a> {
    planner: &'a Planner<'a>,
    pub places: Places<'a>,
}

impl Planning<'_> {
    /// Calls `work` with the planning for this batch. It is lent and not returned, since its parts borrow each other.
    pub fn with<T>(
        batch: &Batch,
        job: Job,
        files: &TrackedFiles<'_>,
        cwd: &Path,
        script_dir: Option<&Path>,
        work: impl FnOnce(&Planning<'_>) -> T,
    ) -> T {
        let show = |path: &Path| relative(path, cwd);
        let planner = Planner { workspace: &batch.workspace, selection: &batch.selection, files, show: &show, job };
        let read_script = |path: &Path| Some(String::from_utf8_lossy(&files.fs.read_plain(path).ok()?).into_owned());
        let output = Output::new(&planner, script_dir, &read_script);
        work(&Planning { planner: &planner, places: Places { workspace: &batch.workspace, output: &output, cwd } })
    }

    pub fn plan_groups(&self, progress: &dyn Progress) -> Vec<Group> {
        let groups = self.planner.groups();
        progress.grow(groups.len());
        let plan = |modules| {
            let group = self.planner.plan(modules);
            progress.step();
            group
        };
        heaviest_first(groups, |modules| self.planner.weight(modules), plan)
    }

    /// Plans the group again without the changes to these blocks.
    pub fn decline(&self, group: &mut Group, subjects: Vec<Span>) {
        self.planner.decline(group, subjects);
    }

    /// Plans these groups from the start, as if those subjects had been refused, and makes their files.
    pub(super) fn attempt_without(&self, groups: &[Vec<ModuleId>], refused: &HashMap<SubjectId, Refusal>) -> Attempt {
        let plan = |modules: &Vec<ModuleId>| self.planner.plan_without(modules.clone(), refused.clone());
        let mut groups: Vec<Group> = groups.par_iter().map(plan).collect();
        let mut writes = self.assemble_groups(&groups);
        self.run_until_settled(&mut groups, &mut writes);
        Attempt { groups, writes }
    }

    /// The files as they would be after these changes alone.
    pub fn assemble(&self, changes: &[&Change]) -> Result<Writes, Problem> {
        self.places.output.assemble(changes)
    }

    /// What each group would write, in the same order.
    pub fn assemble_groups(&self, groups: &[Group]) -> Vec<Result<Writes, Problem>> {
        groups.par_iter().with_max_len(GROUPS_PER_TASK).map(|group| self.assemble_group(group)).collect()
    }

    /// Adds the changes that had to wait for others, or that others have made possible.
    pub fn run_until_settled(&self, groups: &mut [Group], writes: &mut [Result<Writes, Problem>]) {
        run_until_settled(self.planner, groups, writes);
    }

    fn assemble_group(&self, group: &Group) -> Result<Writes, Problem> {
        if let Some(problem) = self.planner.late_problem(group) {
            return Err(problem);
        }
        let changes: Vec<&Change> = group.outcome.changes.iter().collect();
        self.assemble(&changes)
    }
}
