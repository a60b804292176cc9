//! Checking, just before writing, that a module is still as it was read.

use crate::base::source::Problem;
use crate::load::discover::{Folder, read_folder};
use crate::load::tracked_files::TrackedFiles;
use crate::model::module::Module;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// A change rests on every file of its modules, and not only on those that it edits.
pub fn ensure_as_read(module: &Module, files: &TrackedFiles<'_>) -> Result<(), Problem> {
    let changed = |path: &Path| {
        Err(Problem::new(path, "this changed during the run, so nothing that rests on it was written; run again"))
    };
    let folder = read_folder(files.fs, &module.dir)?;
    if let Some(path) = changed_configuration(module, &folder) {
        return changed(path);
    }
    if let Some(new_input) = folder.var_files.iter().find(|path| !files.has_tried_to_read(path)) {
        return changed(new_input);
    }
    // Another `fix` has started to write here since.
    if folder.has_leftovers && module.problems.is_empty() {
        return changed(&module.dir);
    }
    Ok(())
}

/// A file that was added, edited or removed. One that was broken before does not count.
fn changed_configuration<'a>(module: &'a Module, folder: &'a Folder) -> Option<&'a PathBuf> {
    let now: BTreeMap<&PathBuf, _> = folder.configuration.iter().map(|file| (&file.path, &file.text)).collect();
    let before: BTreeMap<&PathBuf, _> = module.files.iter().map(|file| (&file.path, &file.source.text)).collect();
    let is_same = |path: &PathBuf| match (now.get(path), before.get(path)) {
        (Some(Ok(now)), Some(before)) => now == *before,
        _ => false,
    };
    let was_broken = |path: &PathBuf| module.problems.iter().any(|problem| problem.path == *path);
    now.keys().chain(before.keys()).copied().find(|path| !is_same(path) && !was_broken(path))
}
