//! Cleaning up after a run that was killed.

use super::disk::{FileError, ForFile, may_exist, remove};
use super::journal::{BARRIER, Journal, PREFIX, SUFFIX};
use super::lock::Lock;
use crate::base::source::Problem;
use std::fs;
use std::path::{Path, PathBuf};

/// Whether this is the name of one of our working files. The test is strict, because they are deleted without asking.
pub fn is_leftover(name: &str) -> bool {
    let id = name.strip_prefix(PREFIX).and_then(|rest| rest.split_once('-')).map(|(id, _)| id);
    name == BARRIER || id.is_some_and(|id| id.len() == 16 && id.bytes().all(|byte| byte.is_ascii_hexdigit()))
}

fn leftovers(dir: &Path) -> Result<Vec<PathBuf>, FileError> {
    let mut found = Vec::new();
    for entry in fs::read_dir(dir).for_file(dir)? {
        let entry = entry.for_file(dir)?;
        if is_leftover(&entry.file_name().to_string_lossy()) {
            found.push(entry.path());
        }
    }
    Ok(found)
}

fn is_record(path: &Path) -> bool {
    path.to_string_lossy().ends_with(SUFFIX)
}

/// Whether a leftover of this name shows that its folder's files may be partly old and partly new.
pub fn shows_an_unfinished_write(leftover: &str) -> bool {
    leftover == BARRIER || leftover.ends_with(SUFFIX)
}

/// Undoes each change that is half made, and removes what is left of it.
pub fn recover(folders: &[PathBuf]) -> Result<(), Problem> {
    let _held = Lock::around(folders.iter().map(PathBuf::as_path))?;
    // A journal may need the backups in any folder, so nothing is swept until every journal is undone.
    for dir in folders {
        undo_journals(dir).map_err(cannot_undo)?;
    }
    for dir in folders {
        sweep(dir).map_err(cannot_undo)?;
    }
    Ok(())
}

pub(super) fn cannot_undo(FileError { path, error }: FileError) -> Problem {
    let way_out = format!(
        "restore its files from `{PREFIX}*-old-*` or from version control, and then delete `{BARRIER}` and `{PREFIX}*`"
    );
    Problem::new(path, format!("an unfinished change cannot be undone here: {error}; {way_out}"))
}

fn undo_journals(dir: &Path) -> Result<(), FileError> {
    for record in leftovers(dir)?.iter().filter(|path| is_record(path)) {
        if let Some(journal) = Journal::open(record).for_file(record)? {
            journal.undo()?;
            journal.clear()?;
        }
    }
    Ok(())
}

/// Removes the working files that no journal accounts for.
fn sweep(dir: &Path) -> Result<(), FileError> {
    // A barrier is made after its journal and removed before it, so one that is still here has lost its journal.
    if may_exist(&dir.join(BARRIER)) {
        return Err(FileError::other(dir, "its journal is gone"));
    }
    for path in leftovers(dir)? {
        remove(&path)?;
    }
    Ok(())
}
