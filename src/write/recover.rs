//! What a run that was killed has left behind.

use super::journal::{BARRIER, Journal, PREFIX, SUFFIX};
use super::{Fault, Lock, at, exists, remove};
use crate::base::source::Problem;
use std::fs;
use std::path::{Path, PathBuf};

/// Only the names that we make, since they are deleted unasked.
pub fn is_leftover(name: &str) -> bool {
    let id = name.strip_prefix(PREFIX).and_then(|rest| rest.split_once('-')).map(|(id, _)| id);
    name == BARRIER || id.is_some_and(|id| id.len() == 16 && id.bytes().all(|byte| byte.is_ascii_hexdigit()))
}

fn leftovers(dir: &Path) -> Result<Vec<PathBuf>, Fault> {
    let entries = at(dir, fs::read_dir(dir).and_then(Iterator::collect::<Result<Vec<_>, _>>))?;
    Ok(entries
        .iter()
        .filter(|entry| is_leftover(&entry.file_name().to_string_lossy()))
        .map(fs::DirEntry::path)
        .collect())
}

fn is_record(path: &Path) -> bool {
    path.to_string_lossy().ends_with(SUFFIX)
}

/// Whether the folder's files may be partly old and partly new.
pub fn is_unfinished(dir: &Path) -> bool {
    leftovers(dir).is_ok_and(|files| files.iter().any(|path| is_record(path) || path.ends_with(BARRIER)))
}

/// Undoes each change that is half made, and removes what is left of it.
pub fn recover(folders: &[PathBuf]) -> Result<(), Problem> {
    let _held = Lock::around(folders.iter().map(PathBuf::as_path))?;
    let undo_in = |dir: &PathBuf| {
        leftovers(dir)?.iter().filter(|path| is_record(path)).try_for_each(|record| {
            at(record, Journal::open(record))?.map_or(Ok(()), |journal| journal.undo().and_then(|()| journal.clear()))
        })
    };
    let sweep = |dir: &PathBuf| match exists(&dir.join(BARRIER)) {
        // It comes after the journal and goes before it.
        true => at(dir, Err(std::io::Error::other("its journal is gone"))),
        false => leftovers(dir)?.iter().try_for_each(|path| remove(path)),
    };
    folders.iter().try_for_each(undo_in).and_then(|()| folders.iter().try_for_each(sweep)).map_err(
        |Fault(path, error)| {
            let way_out = format!("restore its files from version control, and delete `{BARRIER}` and `{PREFIX}*`");
            Problem::new(path, format!("an interrupted `fix` cannot be undone here: {error}; {way_out}"))
        },
    )
}
