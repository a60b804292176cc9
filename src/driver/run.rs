//! The steps of a run, in order.

use super::planning::Planning;
use super::proving::prove;
use super::results::Results;
use super::review::{Reviewer, review};
use super::save::save;
use super::trial::{Attempt, Prover};
use crate::base::parallel::free_later;
use crate::base::paths::relative;
use crate::files::{FileSystem, leaves_its_repository};
use crate::load::{Batch, Environment, Loader, Progress, Request, Scan, TrackedFiles, describe};
use crate::model::state::EXPORT_COMMAND;
use crate::planner::Job;
use crate::write::recover;
use anyhow::{Result, anyhow, bail};
use std::io::Read;
use std::path::{Path, PathBuf};

pub struct Driver<'a> {
    pub request: &'a Request,
    /// What is read. Writing always goes to the real disk, so a request that writes must read from there too.
    pub fs: &'a dyn FileSystem,
    /// Absolute, and without links.
    pub cwd: &'a Path,
    pub environment: &'a Environment,
    pub progress: &'a dyn Progress,
    /// Without one, every change is made.
    pub reviewer: Option<&'a dyn Reviewer>,
    /// For `migrate`: only the changes that its plans accept are made.
    pub prover: Option<&'a dyn Prover>,
}

impl Driver<'_> {
    /// Plans the changes, and writes them if the request says so. It reads `stdin` only for `--state -`.
    pub fn run(&self, stdin: &mut dyn Read) -> Result<Results> {
        let files = TrackedFiles::over(self.fs, self.cwd);
        let loader = Loader::new(self.request, &files, self.environment, self.progress, stdin)?;
        let scan = self.scan_and_recover(&loader)?;
        let search_problems = scan.problems.clone();
        let (batches, warnings) = loader.map_batches(scan, |batch| {
            let results = self.process(&batch, &files);
            if batch.is_the_only_one {
                free_later(batch);
            }
            results
        })?;
        let mut results = Results::joined(batches, search_problems);
        results.warnings.extend(warnings);
        Ok(results)
    }

    /// A run that writes first undoes what an interrupted one has left half made. Only then does it scan twice.
    fn scan_and_recover(&self, loader: &Loader<'_>) -> Result<Scan> {
        let scan = loader.scan();
        if !self.request.is_writing {
            return Ok(scan);
        }
        let interrupted = loader.folders_with_leftovers(&scan);
        if interrupted.is_empty() {
            return Ok(scan);
        }
        recover(&interrupted).map_err(|problem| anyhow!(describe(&problem, self.cwd)))?;
        Ok(loader.scan())
    }

    fn process(&self, batch: &Batch, files: &TrackedFiles<'_>) -> Result<Results> {
        let job = match self.request {
            Request { is_one_root: true, .. } => Job::Moves,
            Request { rename: Some(_), .. } => Job::Rename,
            _ => Job::Codemods,
        };
        let has_state = || batch.selected_deployments().any(|id| batch.workspace.deployment(id).state.is_some());
        if job == Job::Moves && !has_state() {
            bail!("`moves` needs the state: run `{EXPORT_COMMAND}` and pass `--state state.json`");
        }
        let script_dir = self.checked_script_dir()?;
        Planning::with(batch, job, files, self.cwd, script_dir.as_deref(), |planning| {
            self.plan_and_save(batch, planning, files)
        })
    }

    fn plan_and_save(&self, batch: &Batch, planning: &Planning<'_>, files: &TrackedFiles<'_>) -> Result<Results> {
        let mut groups = planning.plan_groups(self.progress);
        if self.request.is_writing || self.prover.is_some() {
            // Such a run has only this batch.
            self.progress.finish();
        }
        if let Some((prover, migration)) = self.prover.zip(self.request.migration.as_ref()) {
            let (attempt, proof) = prove(planning, groups, migration, prover)?;
            return Ok(Results { proof: Some(proof), ..self.finish(batch, planning, files, attempt) });
        }
        if let Some(reviewer) = self.reviewer {
            review(planning, &mut groups, reviewer)?;
        }
        let mut writes = planning.assemble_groups(&groups);
        // A reviewer has not seen what later rounds would change, so that is left for the next run.
        if self.reviewer.is_none() {
            planning.run_until_settled(&mut groups, &mut writes);
        }
        Ok(self.finish(batch, planning, files, Attempt { groups, writes }))
    }

    fn finish(&self, batch: &Batch, planning: &Planning<'_>, files: &TrackedFiles<'_>, attempt: Attempt) -> Results {
        let Attempt { groups, mut writes } = attempt;
        let write_problems =
            if self.request.is_writing { save(&batch.workspace, files, &groups, &mut writes) } else { Vec::new() };
        let mut results = Results::of_batch(batch, &planning.places, groups, writes);
        results.problems.extend(write_problems);
        results
    }

    fn checked_script_dir(&self) -> Result<Option<PathBuf>> {
        let Some(dir) = self.request.absolute_script_dir(self.cwd) else { return Ok(None) };
        if leaves_its_repository(self.fs, &dir) {
            let shown = relative(&dir, self.cwd);
            bail!("`{shown}` leads out of the repository through a link; give `--moves-script` the real path");
        }
        Ok(Some(dir))
    }
}
