//! `verify --write-moves`: adding the suggested moves to the root's `moved.tf`.

use super::judge::Verdict;
use super::suggestion::{Fate, Suggestion, decide};
use crate::base::address::Move;
use crate::base::paths::relative;
use crate::base::source::Problem;
use crate::files::{FileSystem, RealDisk};
use crate::load::{Batch, Environment, Loader, Progress, Request, TrackedFiles, describe, ensure_as_read};
use crate::model::workspace::Workspace;
use crate::planner::{Job, Output, Planner, Writes};
use crate::write::{Lock, write_all};
use anyhow::{Context, Result, anyhow, bail};
use std::path::Path;

/// Writes the suggestions that nothing stands against, and says what became of each. `cwd` is absolute.
///
/// It writes none for an incomplete plan, in which a destroy and a create may match only because their true partners
/// are left out.
pub fn write_moves(
    verdict: &Verdict,
    root: &Path,
    cwd: &Path,
    environment: &Environment,
    progress: &dyn Progress,
) -> Result<Vec<Suggestion>> {
    if verdict.gap.is_some() || verdict.missing_moves.is_empty() {
        return Ok(Suggestion::all_of(verdict));
    }
    let dir = RealDisk.canonicalize(&cwd.join(root)).with_context(|| format!("cannot find `{}`", root.display()))?;
    // The root is loaded as `moves` loads it, with the `moved` blocks of its local and installed modules.
    let request = Request { paths: vec![root.to_owned()], is_one_root: true, is_writing: true, ..Request::default() };
    let files = TrackedFiles::over(&RealDisk, cwd);
    let loader = Loader::new(&request, &files, environment, progress, &mut std::io::empty())?;
    let scan = loader.scan();
    if loader.folders_with_leftovers(&scan).contains(&dir) {
        bail!("an interrupted run has left files in `{}`; run `tfcodemod fix`, and verify again", root.display());
    }
    let (batches, _) = loader.map_batches(scan, |batch| {
        add_to_root(&batch, &dir, &files, &verdict.missing_moves).map_err(|problem| anyhow!(describe(&problem, cwd)))
    })?;
    Ok(batches.into_iter().flatten().collect())
}

fn add_to_root(
    batch: &Batch,
    dir: &Path,
    files: &TrackedFiles<'_>,
    moves: &[Move],
) -> Result<Vec<Suggestion>, Problem> {
    let Batch { workspace, selection, .. } = batch;
    let Some(root) = workspace.at(dir) else {
        return Err(Problem::new(dir, "this folder holds no Terraform files; name the root's folder"));
    };
    if selection.unwritable.contains(&root) {
        return Err(Problem::new(dir, "a link leads out of the repository to this folder; name it by its real path"));
    }
    // A file that cannot be read may hold a `moved` block that is in the way.
    if let Some(problem) = workspace.ids().flat_map(|id| &workspace.module(id).problems).next() {
        return Err(problem.clone());
    }

    let show = |path: &Path| relative(path, &files.cwd);
    let planner = Planner { workspace, selection, files, show: &show, job: Job::Moves };
    let output = Output::new(&planner, None, &|_| None);
    let suggestions = decide(&planner, &output, root, moves);
    let to_write = suggestions.iter().filter(|suggestion| matches!(suggestion.fate, Fate::Written { .. }));
    let to_write: Vec<Move> = to_write.map(|suggestion| suggestion.statement.clone()).collect();
    if !to_write.is_empty() {
        save(&output.assemble_moves(root, &to_write)?, workspace, files)?;
    }
    Ok(suggestions)
}

fn save(writes: &Writes, workspace: &Workspace, files: &TrackedFiles<'_>) -> Result<(), Problem> {
    let lock = Lock::around(writes.files.iter().map(|file| file.path.as_path()))?;
    for id in workspace.ids() {
        ensure_as_read(workspace.module(id), files)?;
    }
    match write_all(writes, &lock).problem {
        Some(problem) => Err(problem),
        None => Ok(()),
    }
}
