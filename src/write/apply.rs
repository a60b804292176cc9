//! Staging one group's new files, and renaming them into place.

use super::disk::{EXECUTABLE_MODE, FileError, ForFile, ORDINARY_MODE, PRIVATE_MODE, create};
use super::journal::{Entry, Journal};
use super::lock::Lock;
use crate::base::source::Problem;
use crate::planner::{FileChange, Writes};
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

/// How a group's writing ended.
pub struct Written {
    pub is_applied: bool,
    pub problem: Option<Problem>,
}

/// Writes all of one group's files, or none of them.
pub fn write_all(writes: &Writes, _held: &Lock) -> Written {
    let (entries, files) = entries_for(&writes.files);
    let journal = Journal::new(entries, writes.barred.clone());
    if let Err(problem) = put_in_place(&journal, &files) {
        return Written { is_applied: false, problem: Some(problem) };
    }
    let problem = journal.clear().err().map(|FileError { path, error }| {
        let message = format!("cannot be removed: {error}; the change is made, and `tfcodemod fix` clears this away");
        Problem::new(path, message)
    });
    Written { is_applied: true, problem }
}

/// A file with hard links gets an entry for each of its names. The second list has the change for each entry.
pub(super) fn entries_for<'f>(changes: impl IntoIterator<Item = &'f FileChange>) -> (Vec<Entry>, Vec<&'f FileChange>) {
    let (mut entries, mut files) = (Vec::new(), Vec::new());
    for file in changes {
        for path in std::iter::once(&file.path).chain(&file.hard_links) {
            entries.push(Entry::new(path, file));
            files.push(file);
        }
    }
    (entries, files)
}

/// Replaces all the files or none. If it succeeds, the journal and the barriers are still there.
pub(super) fn put_in_place(journal: &Journal, files: &[&FileChange]) -> Result<(), Problem> {
    prepare(journal, files).map_err(|failure| abandoned(journal, failure))?;
    commit(journal, files).map_err(|failure| match journal.undo() {
        Ok(()) => abandoned(journal, failure),
        // The journal stays, so that the next run can try again.
        Err(_) => not_written(failure, "the change is half made, so run `tfcodemod fix` again to finish it"),
    })
}

/// Cleans up after a failure that left all the old files in place.
fn abandoned(journal: &Journal, failure: FileError) -> Problem {
    // The first failure is the one to report. The next `fix` removes whatever is left here.
    let _ = journal.clear();
    not_written(failure, "nothing that belongs with it was changed")
}

fn not_written(FileError { path, error }: FileError, outcome: &str) -> Problem {
    Problem::new(path, format!("cannot be written: {error}; {outcome}"))
}

/// Makes the staged files, the backups, the journal and the barriers. No file of the user's changes yet.
fn prepare(journal: &Journal, files: &[&FileChange]) -> Result<(), FileError> {
    let mut last_staged = PathBuf::new();
    for (number, (entry, file)) in journal.entries.iter().zip(files).enumerate() {
        let (path, staged) = (&entry.path, journal.staged(number));
        ensure_as_read(path, file).for_file(path)?;
        if *path == file.path {
            stage(file, &staged).for_file(path)?;
            last_staged = staged;
        } else {
            // This is another name of the file that was staged last.
            fs::hard_link(&last_staged, staged).for_file(path)?;
        }
        if file.old.is_some() && journal.is_needed() {
            back_up(path, &journal.backup(number)).for_file(path)?;
        }
    }
    journal.save()?;
    journal.add_barriers()
}

fn back_up(path: &Path, backup: &Path) -> io::Result<()> {
    // Some file systems have no hard links.
    if fs::hard_link(path, backup).is_err() {
        fs::copy(path, backup)?;
    }
    Ok(())
}

fn commit(journal: &Journal, files: &[&FileChange]) -> Result<(), FileError> {
    for (number, (Entry { path, .. }, file)) in journal.entries.iter().zip(files).enumerate() {
        ensure_as_read(path, file).for_file(path)?;
        fs::rename(journal.staged(number), path).for_file(path)?;
    }
    Ok(())
}

/// Checks that the file is as it was read, and that the user may write it. A rename alone would replace a read-only
/// file as readily as any other.
fn ensure_as_read(path: &Path, file: &FileChange) -> io::Result<()> {
    let found = match fs::symlink_metadata(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound && file.old.is_none() => return Ok(()),
        found => found?,
    };
    if !found.is_file() {
        return Err(io::Error::other("a link or a folder has that name"));
    }
    if found.permissions().readonly() {
        return Err(io::Error::other("it is read-only"));
    }
    #[cfg(unix)]
    if rustix::fs::access(path, rustix::fs::Access::WRITE_OK).is_err() {
        return Err(io::Error::other("it is read-only for this user"));
    }
    match &file.old {
        Some(old) if fs::read(path)? == old.as_bytes() => Ok(()),
        _ => Err(io::Error::other("it changed during the run, so run again")),
    }
}

/// Writes the new text to `staged`, with the owner and the permissions of the file that it will replace.
fn stage(file: &FileChange, staged: &Path) -> io::Result<()> {
    if file.old.is_none() {
        if file.is_script
            && let Some(folder) = file.path.parent()
        {
            fs::create_dir_all(folder)?;
        }
        create(staged, &file.new, if file.is_script { EXECUTABLE_MODE } else { ORDINARY_MODE })?;
        return Ok(());
    }
    let metadata = fs::metadata(&file.path)?;
    let staged = create(staged, &file.new, PRIVATE_MODE)?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        // Only a privileged user may give a file away. Anyone else can still keep a group that they share.
        let group = Some(metadata.gid());
        let _ = fchown(&staged, Some(metadata.uid()), group).or_else(|_| fchown(&staged, None, group));
    }
    staged.set_permissions(metadata.permissions())
}
