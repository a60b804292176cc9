//! `check`, `diff`, `fix`, `rename` and `moves`: run the driver, and print its results.

use super::baseline::BaselineOptions;
use super::checked_paths::CheckedPaths;
use super::interactive::Prompt;
use super::progress_bar::Bar;
use super::status::Status;
use super::terminal::Terminal;
use crate::base::parallel::free_later;
use crate::base::paths::relative;
use crate::driver::{Driver, Results};
use crate::files::RealDisk;
use crate::load::{Environment, Request, STDIN_PATH, describe};
use crate::planner::FileChange;
use crate::report::{self, BaselineEffect, Format, PathBase, Report, RunKind, unified_diff};
use anyhow::{Context, Result, bail};
use rayon::prelude::*;
use std::path::{Path, PathBuf};

pub struct Rewrite {
    pub mode: RunKind,
    pub request: Request,
    pub format: Format,
    pub terminal: Terminal,
    pub is_verbose: bool,
    pub statistics: bool,
    pub baseline: BaselineOptions,
    pub exit_code: bool,
    pub interactive: bool,
}

impl Rewrite {
    pub fn run(&self) -> Result<Status> {
        if self.interactive && self.request.state.as_deref() == Some(Path::new(STDIN_PATH)) {
            bail!("`--interactive` reads its answers from stdin, so give `--state` a file");
        }
        let cwd = working_directory()?;
        let baseline_task = self.baseline.task()?;
        let mut results = self.drive(&cwd)?;
        let baseline = match baseline_task {
            Some(task) => task.apply(&mut results, &self.request, &cwd, self.terminal)?,
            None => None,
        };
        self.report(results, baseline, &cwd)
    }

    fn drive(&self, cwd: &Path) -> Result<Results> {
        let prompt = Prompt { terminal: self.terminal, cwd };
        let driver = Driver {
            request: &self.request,
            fs: &RealDisk,
            cwd,
            environment: &Environment::new(std::env::vars_os()),
            progress: &Bar::new(),
            reviewer: if self.interactive { Some(&prompt) } else { None },
            prover: None,
        };
        driver.run(&mut std::io::stdin())
    }

    pub fn report(&self, results: Results, baseline: Option<BaselineEffect>, cwd: &Path) -> Result<Status> {
        let Results { mut entries, deployments, files, guards, passed_over, problems, warnings, modules, proof } =
            results;
        let mut base = PathBase { cwd, top: cwd.to_owned() };
        if self.format.has_paths_from_the_repository() {
            base.top = CheckedPaths::new(&self.request.paths, cwd).repository_or(cwd);
            entries.iter_mut().for_each(|entry| base.rebase(entry));
        }
        let show = |path: &Path| base.show(path);
        let report = Report {
            mode: self.mode,
            is_a_rename: self.request.rename.is_some(),
            is_verbose: self.is_verbose,
            deployments,
            entries,
            passed_over,
            problems: problems.iter().map(|problem| (show(&problem.path), problem)).collect(),
            patch: if self.mode == RunKind::Diff { Some(self.patch(&files, cwd)) } else { None },
            files: files.iter().map(|file| (show(&file.path), file)).collect(),
            guards: guards.iter().map(|guard| (show(&guard.path), guard)).collect(),
            modules,
            baseline,
            proof,
        };
        self.print(&report)?;
        for warning in &warnings {
            self.terminal.tell(&format!("warning: {}\n", report::printable(&describe(warning, cwd))));
        }
        for problem in &problems {
            self.terminal.error(&describe(problem, cwd));
        }
        let status = self.status(&report);
        free_later((report.entries, report.deployments));
        Ok(status)
    }

    fn status(&self, report: &Report<'_>) -> Status {
        // A rename is all that its run is for, so a script must not go on without it.
        let is_refused = report.is_a_rename && report.totals().left_alone > 0;
        if is_refused || !report.problems.is_empty() {
            return Status::Failed;
        }
        let has_findings = match self.mode {
            RunKind::Check => !report.entries.is_empty(),
            RunKind::Diff => self.exit_code && !report.files.is_empty(),
            RunKind::Fix | RunKind::Moves => false,
        };
        if has_findings { Status::Findings } else { Status::Done }
    }

    fn patch(&self, files: &[FileChange], cwd: &Path) -> String {
        let base = patch_base(files, cwd);
        if base != cwd {
            self.terminal.tell(&format!("note: apply this patch in {}\n", report::printable(&relative(base, cwd))));
        }
        let mut names: Vec<(&Path, &FileChange)> = Vec::new();
        for file in files {
            names.push((&file.path, file));
            names.extend(file.hard_links.iter().map(|link| (link.as_path(), file)));
        }
        let (inside, outside): (Vec<_>, Vec<_>) = names.into_iter().partition(|(path, _)| path.starts_with(base));
        if !outside.is_empty() {
            self.terminal
                .tell("note: the scripts lie outside this folder, so the patch lacks them; only `fix` writes them\n");
        }
        let is_coloured = self.format == Format::Text && self.terminal.stdout_is_coloured();
        inside
            .par_iter()
            .map(|(path, file)| unified_diff(&relative(path, base), file.old_text(), &file.new, is_coloured))
            .collect()
    }

    fn print(&self, report: &Report<'_>) -> std::io::Result<()> {
        if self.format == Format::Sarif
            && let Some(remark) = report::remark_on_sarif_limit(report)
        {
            self.terminal.tell(&format!("warning: {remark}\n"));
        }
        if self.format != Format::Text {
            return self.terminal.print_exactly(&report.render(self.format));
        }
        if let Some(patch) = &report.patch {
            self.terminal.print_exactly(patch)?;
            let gap = if patch.is_empty() { "" } else { "\n" };
            self.terminal.tell(&format!("{gap}{}", report.render(Format::Text)));
            Ok(())
        } else if self.statistics {
            self.terminal.print(&report::statistics(report))
        } else {
            self.terminal.print(&report.render(Format::Text))
        }
    }
}

/// Absolute, and without links.
pub fn working_directory() -> Result<PathBuf> {
    std::env::current_dir().and_then(dunce::canonicalize).context("cannot find the working directory")
}

/// The folder in which to apply the patch, since a patch cannot reach above that.
///
/// It is the first of these that holds every changed file: the working directory, a repository, any folder.
fn patch_base<'a>(files: &'a [FileChange], cwd: &'a Path) -> &'a Path {
    let changed: Vec<&Path> = files.iter().filter(|file| !file.is_script).map(|file| file.path.as_path()).collect();
    let holds_all = |dir: &Path| changed.iter().all(|path| path.starts_with(dir));
    let Some(first) = changed.first() else { return cwd };
    if holds_all(cwd) {
        return cwd;
    }
    let holders: Vec<&Path> = first.ancestors().skip(1).filter(|dir| holds_all(dir)).collect();
    let repository = holders.iter().find(|dir| dir.join(".git").exists());
    repository.or(holders.first()).copied().unwrap_or(cwd)
}
