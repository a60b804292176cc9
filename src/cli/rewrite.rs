//! `check`, `diff`, `fix` and `moves`: load, plan, perhaps write, and report.

use super::terminal::{Bar, Terminal};
use super::{Status, interactive, save};
use crate::engine::{Engine, FileChange, Group, Job, Output, Writes};
use crate::files::{leaves_its_repository, normalize, relative};
use crate::load::{self, Disk, Loaded, Progress, Request, describe};
use crate::report::{self, Format, Mode, Places, Report, unified_diff};
use crate::settings::Selection;
use crate::source::Problem;
use crate::workspace::Workspace;
use anyhow::{Context, Result, bail};
use rayon::prelude::*;
use std::path::Path;

pub(super) struct Rewrite {
    pub mode: Mode,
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
        let Loaded { workspace, selection, problems } = load::load(&self.request, &cwd, &disk, &bar)?;
        let status = self.rewrite(&cwd, &disk, &workspace, &selection, problems, bar);
        free_later((workspace, selection));
        status
    }

    fn rewrite(
        &self,
        cwd: &Path,
        disk: &Disk,
        workspace: &Workspace,
        selection: &Selection,
        mut problems: Vec<Problem>,
        bar: Bar,
    ) -> Result<Status> {
        let deployments = || {
            workspace
                .ids()
                .filter(|id| selection.modules.contains_key(id))
                .flat_map(|id| workspace.deployments_of(id).iter().copied())
        };
        if self.mode == Mode::Moves && deployments().all(|id| workspace.deployment(id).state.is_none()) {
            bail!("`moves` needs the state: run `{}` and pass `--state state.json`", crate::state::EXPORT_COMMAND);
        }
        let show = |path: &Path| relative(path, cwd);
        let job = if self.mode == Mode::Moves { Job::Moves } else { Job::Codemods };
        let engine = Engine { workspace, selection, files: disk, show: &show, job };
        let script_dir = self.request.script_dir.as_ref().map(|dir| normalize(&cwd.join(dir)));
        if let Some(dir) = script_dir.as_ref().filter(|dir| leaves_its_repository(dir)) {
            bail!("`{}` leads out of the repository through a link; give `--moves-script` the real path", show(dir));
        }
        let output = Output::new(&engine, script_dir.as_deref(), load::read_script);
        let places = Places { workspace, output: &output, cwd };

        let modules = engine.groups();
        bar.begin("Planning", modules.len());
        let assemble = |group: &Group| {
            engine
                .late_problem(group)
                .map_or_else(|| output.assemble(&group.outcome.changes.iter().collect::<Vec<_>>()), Err)
        };
        let mut groups = heaviest_first(
            modules,
            |group| engine.weight(group),
            |group| {
                bar.step();
                engine.plan(group)
            },
        );
        drop(bar);
        if self.interactive {
            interactive::review(&engine, &places, &mut groups, self.terminal)?;
        }
        let mut results: Vec<Result<Writes, Problem>> = groups.par_iter().with_max_len(8).map(assemble).collect();
        if self.request.is_writing {
            problems.extend(save::save(workspace, disk, &groups, &mut results));
        }
        for (group, problem) in
            groups.iter_mut().zip(&results).filter_map(|(group, result)| Some((group, result.as_ref().err()?)))
        {
            // A group that fails reports none of its changes as made.
            group.outcome.changes.clear();
            problems.push(problem.clone());
        }
        problems.sort();
        problems.dedup();

        let outcomes = || groups.iter().map(|group| &group.outcome);
        let entries =
            places.entries(outcomes().flat_map(|outcome| {
                outcome.changes.iter().flat_map(|change| &change.findings).chain(&outcome.refusals)
            }));
        let mut files: Vec<&FileChange> = results.iter().flatten().flat_map(|writes| &writes.files).collect();
        files.sort_by_key(|file| &file.path);
        let report = Report {
            mode: self.mode,
            is_verbose: self.is_verbose,
            deployments: places.deployments(deployments(), &entries),
            entries,
            passed_over: outcomes()
                .flat_map(|outcome| &outcome.passed_over)
                .map(|subject| subject.block.to_string())
                .collect(),
            problems: problems.iter().map(|problem| (places.show(&problem.path), problem)).collect(),
            patch: (self.mode == Mode::Diff).then(|| self.patch(&files, cwd)),
            files: files.iter().map(|file| (places.show(&file.path), *file)).collect(),
            modules: selection.modules.len(),
        };
        self.print(&report)?;
        problems.iter().for_each(|problem| self.terminal.error(&describe(problem, cwd)));
        let status = match self.mode {
            _ if !problems.is_empty() => Status::Failed,
            Mode::Check if !report.entries.is_empty() => Status::Findings,
            Mode::Diff if self.exit_code && !report.files.is_empty() => Status::Findings,
            _ => Status::Done,
        };
        drop(report);
        free_later((groups, results));
        Ok(status)
    }

    /// A patch cannot reach above the folder in which it is applied.
    fn patch(&self, files: &[&FileChange], cwd: &Path) -> String {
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
            self.terminal.tell(&format!("note: apply this patch in {}\n", relative(base, cwd)));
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

/// Maps in parallel and keeps the order. Threads take the heaviest item left, so that none ends up alone with a large one.
fn heaviest_first<T: Send, R: Send>(
    items: Vec<T>,
    weight: impl Fn(&T) -> usize,
    map: impl Fn(T) -> R + Sync,
) -> Vec<R> {
    let mut numbered: Vec<(usize, T)> = items.into_iter().enumerate().collect();
    numbered.sort_by_cached_key(|(_, item)| std::cmp::Reverse(weight(item)));
    let mut results: Vec<(usize, R)> =
        numbered.into_iter().par_bridge().map(|(number, item)| (number, map(item))).collect();
    results.sort_unstable_by_key(|(number, _)| *number);
    results.into_iter().map(|(_, result)| result).collect()
}

/// Freeing a large tree takes a while, and a process that is about to end need not wait for it.
fn free_later(large: impl Send + 'static) {
    let _ = std::thread::Builder::new().stack_size(super::STACK_SIZE).spawn(|| drop(large));
}
