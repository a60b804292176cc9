//! `check`, `diff`, `fix` and `moves`: load, plan, perhaps write, and report.

use super::Status;
use super::part::Results;
use super::terminal::{Bar, Terminal};
use crate::base::parallel::free_later;
use crate::base::paths::relative;
use crate::load::{self, Disk, Loaded, Request, describe};
use crate::planner::FileChange;
use crate::report::{self, Format, Report, RunKind, unified_diff};
use anyhow::{Context, Result, bail};
use rayon::prelude::*;
use std::path::Path;

pub(super) struct Rewrite {
    pub mode: RunKind,
    pub request: Request,
    pub format: Format,

    pub terminal: Terminal,
    pub is_verbose: bool,
    pub statistics: bool,
    pub exit_code: bool,
    pub interactive: bool,
}

impl Rewrite {
    pub(super) fn run(&self) -> Result<Status> {
        if self.interactive && self.request.state.as_deref() == Some(Path::new("-")) {
            bail!("`--interactive` reads its answers from stdin, so give `--state` a file");
        }
        let cwd = std::env::current_dir().and_then(dunce::canonicalize).context("cannot find the working directory")?;
        let (bar, disk) = (Bar::new(), Disk::new(&cwd));
        let process = |loaded: Loaded| {
            let result = self.process(&loaded, &cwd, &disk, &bar);
            if loaded.is_the_only_part {
                free_later(loaded);
            }
            result
        };
        let (parts, problems) = load::in_parts(&self.request, &cwd, &disk, &bar, process)?;
        drop(bar);
        self.report(Results::joined(parts, problems), &cwd)
    }

    fn report(&self, results: Results, cwd: &Path) -> Result<Status> {
        let Results { entries, deployments, files, guards, passed_over, problems, modules } = results;
        let show = |path: &Path| relative(&cwd.join(path), cwd);
        let report = Report {
            mode: self.mode,
            is_verbose: self.is_verbose,
            deployments,
            entries,
            passed_over,
            problems: problems.iter().map(|problem| (show(&problem.path), problem)).collect(),
            patch: (self.mode == RunKind::Diff).then(|| self.patch(&files, cwd)),
            files: files.iter().map(|file| (show(&file.path), file)).collect(),
            guards: guards.iter().map(|guard| (show(&guard.path), guard)).collect(),
            modules,
        };
        self.print(&report)?;
        problems.iter().for_each(|problem| self.terminal.error(&describe(problem, cwd)));
        let status = match self.mode {
            _ if !problems.is_empty() => Status::Failed,
            RunKind::Check if !report.entries.is_empty() => Status::Findings,
            RunKind::Diff if self.exit_code && !report.files.is_empty() => Status::Findings,
            _ => Status::Done,
        };
        free_later((report.entries, report.deployments));
        Ok(status)
    }

    /// A patch cannot reach above the folder in which it is applied.
    fn patch(&self, files: &[FileChange], cwd: &Path) -> String {
        let holds_all = |dir: &&Path| files.iter().all(|file| file.is_script || file.path.starts_with(dir));
        let outermost = files
            .iter()
            .find(|file| !file.is_script)
            .into_iter()
            .flat_map(|file| file.path.ancestors().skip(1))
            .filter(holds_all);
        let base = Some(cwd)
            .filter(holds_all)
            .or(outermost.clone().find(|dir| dir.join(".git").exists()))
            .or(outermost.clone().next())
            .unwrap_or(cwd);
        if base != cwd {
            self.terminal.tell(&format!("note: apply this patch in {}\n", report::printable(&relative(base, cwd))));
        }
        let coloured = self.format == Format::Text && self.terminal.stdout_is_coloured();
        let names = files
            .iter()
            .flat_map(|file| [&file.path].into_iter().chain(&file.hard_links).map(move |path| (path, file)));
        let (inside, outside): (Vec<_>, Vec<_>) = names.partition(|(path, _)| path.starts_with(base));
        if !outside.is_empty() {
            self.terminal
                .tell("note: the scripts lie outside this folder, so the patch lacks them; only `fix` writes them\n");
        }
        inside
            .par_iter()
            .map(|(path, file)| unified_diff(&relative(path, base), file.old_text(), &file.new, coloured))
            .collect()
    }

    fn print(&self, report: &Report<'_>) -> std::io::Result<()> {
        match (self.format, &report.patch) {
            (Format::Text, Some(patch)) => {
                self.terminal.print_exactly(patch)?;
                self.terminal.tell(&format!(
                    "{}{}",
                    if patch.is_empty() { "" } else { "\n" },
                    report.render(Format::Text)
                ));
                Ok(())
            }
            (Format::Text, None) if self.statistics => self.terminal.print(&report::statistics(report)),
            (Format::Text, None) => self.terminal.print(&report.render(Format::Text)),
            (format, _) => self.terminal.print_exactly(&report.render(format)),
        }
    }
}
