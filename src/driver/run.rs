//! The steps of a run, in order.

use super::planning::Planning;
use super::results::Results;
use super::review::{Reviewer, review};
use super::save::save;
use crate::base::parallel::free_later;
use crate::base::paths::{normalize, relative};
use crate::files::leaves_its_repository;
use crate::load::{self, Batch, Disk, Progress, Request};
use crate::model::state::EXPORT_COMMAND;
use crate::planner::Job;
use anyhow::{Result, bail};
use std::path::{Path, PathBuf};

pub struct Driver<'a> {
    pub request: &'a Request,
    /// Absolute, and without links.
    pub cwd: &'a Path,
    pub progress: &'a dyn Progress,
    /// Without one, every change is made.
    pub reviewer: Option<&'a dyn Reviewer>,
}

impl Driver<'_> {
    /// Plans the changes, and writes them if the request says so.
    pub fn run(&self) -> Result<Results> {
        let files = Disk::new(self.cwd);
        let process = |batch: Batch| {
            let results = self.process(&batch, &files);
            if batch.is_the_only_one {
                free_later(batch);
            }
            results
        };
        let (batches, search_problems) = load::in_parts(self.request, self.cwd, &files, self.progress, process)?;
        Ok(Results::joined(batches, search_problems))
    }

    fn process(&self, batch: &Batch, files: &Disk) -> Result<Results> {
        let job = if self.request.is_one_root { Job::Moves } else { Job::Codemods };
        let has_state = || batch.selected_deployments().any(|id| batch.workspace.deployment(id).state.is_some());
        if job == Job::Moves && !has_state() {
            bail!("`moves` needs the state: run `{EXPORT_COMMAND}` and pass `--state state.json`");
        }
        let script_dir = self.checked_script_dir()?;
        Planning::with(batch, job, files, self.cwd, script_dir.as_deref(), |planning| {
            self.plan_and_save(batch, planning, files)
        })
    }

    fn plan_and_save(&self, batch: &Batch, planning: &Planning<'_>, files: &Disk) -> Result<Results> {
        let mut groups = planning.plan_groups(self.progress);
        if self.request.is_writing {
            // A run that writes has only this batch.
            self.progress.finish();
        }
        if let Some(reviewer) = self.reviewer {
            review(planning, &mut groups, reviewer)?;
        }
        let mut writes = planning.assemble_groups(&groups);
        let write_problems =
            if self.request.is_writing { save(&batch.workspace, files, &groups, &mut writes) } else { Vec::new() };
        let mut results = Results::of_batch(batch, &planning.places, groups, writes);
        results.problems.extend(write_problems);
        Ok(results)
    }

    fn checked_script_dir(&self) -> Result<Option<PathBuf>> {
        let Some(given) = &self.request.script_dir else { return Ok(None) };
        let dir = normalize(&self.cwd.join(given));
        if leaves_its_repository(&dir) {
            let shown = relative(&dir, self.cwd);
            bail!("`{shown}` leads out of the repository through a link; give `--moves-script` the real path");
        }
        Ok(Some(dir))
    }
}
