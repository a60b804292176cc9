//! Putting new files in place for as long as the engine takes to plan them.

use super::apply::{entries_for, put_in_place};
use super::journal::Journal;
use super::lock::Lock;
use super::recover::cannot_undo;
use crate::base::source::Problem;
use crate::planner::FileChange;
use std::path::PathBuf;

/// Calls `work` while the new files are in place, and then puts the old ones back. After a kill, the next run does.
///
/// A copy would not do, since a plan may depend on the path of its folder and on any file around it.
pub fn with_files_in_place<T>(
    changes: &[&FileChange],
    barred: Vec<PathBuf>,
    work: impl FnOnce() -> T,
) -> Result<T, Problem> {
    let (entries, files) = entries_for(changes.iter().copied());
    let journal = Journal::new(entries, barred).into_trial();
    // It also keeps another run from taking the journal for that of a dead one.
    let _held = Lock::around(journal.folders().into_iter())?;
    put_in_place(&journal, &files)?;
    let result = journal.remove_barriers().map(|()| work());
    journal.undo().and_then(|()| journal.clear()).and(result).map_err(cannot_undo)
}
