//! Planning one part of a run, perhaps writing it, and keeping what the report needs.

use super::rewrite::Rewrite;
use super::terminal::Bar;
use super::{interactive, save};
use crate::base::parallel::heaviest_first;
use crate::base::paths::{normalize, relative};
use crate::base::source::Problem;
use crate::change::Finding;
use crate::files::leaves_its_repository;
use crate::load::{self, Disk, Loaded, Progress};
use crate::planner::{FileChange, Group, GuardSummary, Job, Output, Planner, Writes};
use crate::report::{DeploymentEntry, Entry, Places, RunKind};
use anyhow::{Result, bail};
use rayon::prelude::*;
use std::path::Path;

#[derive(Default)]
pub(super) struct Results {
    pub entries: Vec<Entry>,
    pub deployments: Vec<DeploymentEntry>,
    pub files: Vec<FileChange>,
    pub guards: Vec<GuardSummary>,
    pub passed_over: Vec<String>,
    pub problems: Vec<Problem>,
    pub modules: usize,
}

impl Results {
    /// In an order that does not depend on the parts.
    pub fn joined(parts: Vec<Self>, problems: Vec<Problem>) -> Self {
        let mut parts = parts.into_iter();
        let mut all = parts.next().unwrap_or_default();
        all.entries.reserve_exact(parts.as_slice().iter().map(|part| part.entries.len()).sum());
        all.problems.extend(problems);
        for part in parts {
            all.entries.extend(part.entries);
            all.deployments.extend(part.deployments);
            all.files.extend(part.files);
            all.guards.extend(part.guards);
            all.passed_over.extend(part.passed_over);
            all.problems.extend(part.problems);
            all.modules += part.modules;
        }
        all.sort();
        all
    }

    fn sort(&mut self) {
        self.entries.sort_by(|a, b| a.place().cmp(&b.place()));
        self.deployments.sort_by(|a, b| Path::new(&a.root).cmp(Path::new(&b.root)));
        self.files.sort_by(|a, b| a.path.cmp(&b.path));
        self.guards.sort_by(|a, b| a.path.cmp(&b.path));
        self.problems.sort();
        self.problems.dedup();
    }
}

impl Rewrite {
    pub(super) fn process(&self, loaded: &Loaded, cwd: &Path, disk: &Disk, bar: &Bar) -> Result<Results> {
        let Loaded { workspace, selection, .. } = loaded;
        let selected = || workspace.ids().filter(|id| selection.modules.contains_key(id));
        let deployments = || selected().flat_map(|id| workspace.deployments_of(id).iter().copied());
        if self.mode == RunKind::Moves && deployments().all(|id| workspace.deployment(id).state.is_none()) {
            bail!(
                "`moves` needs the state: run `{}` and pass `--state state.json`",
                crate::model::state::EXPORT_COMMAND
            );
        }
        let show = |path: &Path| relative(path, cwd);
        let job = if self.mode == RunKind::Moves { Job::Moves } else { Job::Codemods };
        let planner = Planner { workspace, selection, files: disk, show: &show, job };
        let script_dir = self.request.script_dir.as_ref().map(|dir| normalize(&cwd.join(dir)));
        if let Some(dir) = script_dir.as_ref().filter(|dir| leaves_its_repository(dir)) {
            bail!("`{}` leads out of the repository through a link; give `--moves-script` the real path", show(dir));
        }
        let output = Output::new(&planner, script_dir.as_deref(), load::read_script);
        let places = Places { workspace, output: &output, cwd };

        let mut groups = plan(&planner, bar);
        if self.request.is_writing {
            bar.clear();
        }
        if self.interactive {
            interactive::review(&planner, &places, &mut groups, self.terminal)?;
        }
        let assemble = |group: &Group| {
            let changes: Vec<_> = group.outcome.changes.iter().collect();
            planner.late_problem(group).map_or_else(|| output.assemble(&changes), Err)
        };
        let mut writes: Vec<Result<Writes, Problem>> = groups.par_iter().with_max_len(8).map(assemble).collect();
        let mut results =
            Results { problems: loaded.problems.clone(), modules: selection.modules.len(), ..Results::default() };
        if self.request.is_writing {
            results.problems.extend(save::save(workspace, disk, &groups, &mut writes));
        }
        let expected = groups.iter().map(|group| group.outcome.changes.len() + group.outcome.refusals.len());
        let mut findings: Vec<Finding> = Vec::with_capacity(expected.sum());
        for (Group { outcome, .. }, writes) in groups.into_iter().zip(writes) {
            match writes {
                Ok(writes) => {
                    results.files.extend(writes.files);
                    results.guards.extend(writes.guards);
                    findings.extend(outcome.changes.into_iter().flat_map(|change| change.findings));
                }
                // A group that fails reports none of its changes as made.
                Err(problem) => results.problems.push(problem),
            }
            findings.extend(outcome.refusals);
            results.passed_over.extend(outcome.passed_over.iter().map(|subject| subject.block.to_string()));
        }
        let entries = places.entries(findings);
        Ok(Results { deployments: places.deployments(deployments(), &entries), entries, ..results })
    }
}

fn plan(planner: &Planner<'_>, bar: &Bar) -> Vec<Group> {
    let groups = planner.groups();
    bar.grow(groups.len());
    let plan = |modules| {
        let group = planner.plan(modules);
        bar.step();
        group
    };
    heaviest_first(groups, |modules| planner.weight(modules), plan)
}
