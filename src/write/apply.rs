//! Writing so that each group of files changes whole or not at all, whatever fails and whenever the run is killed.
//!
//! Every new text is staged beside its file, and every old file gets a second name. A journal then lists them, and the
//! staged files are renamed into place. While one of them is left, the change is undone, by this run or by the next.

mod journal;
mod lock;
mod recover;

pub use lock::Lock;
pub use recover::{is_leftover, is_unfinished, recover};

use crate::base::source::Problem;
use crate::planner::{FileChange, Writes};
use journal::{BARRIER, Entry, Journal};
use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// No engine plans a module that holds this.
const BARRIER_TEXT: &str = "\
# tfcodemod was interrupted while it changed this module, and a plan could destroy objects.
# Run `tfcodemod fix` again, which finishes the job and removes this file.
locals {
  tfcodemod_unfinished = tfcodemod_was_interrupted.run_fix_again
}
";

/// A step that failed, and the file that it was for.
struct Fault(PathBuf, io::Error);

fn at<T>(path: &Path, result: io::Result<T>) -> Result<T, Fault> {
    result.map_err(|error| Fault(path.to_owned(), error))
}

/// How a group's writing ended.
pub struct Written {
    pub is_applied: bool,
    pub problem: Option<Problem>,
}

pub fn write_all(writes: &Writes, _held: &Lock) -> Written {
    let names = writes
        .files
        .iter()
        .flat_map(|file| [&file.path].into_iter().chain(&file.hard_links).map(move |path| (path, file)));
    let (entries, files): (Vec<Entry>, Vec<&FileChange>) =
        names.map(|(path, file)| (Entry::new(path, file), file)).unzip();
    let journal = Journal::new(entries, writes.barred.clone());
    let (fault, is_whole) = match prepare(&journal, &files) {
        Err(fault) => (Some(fault), true),
        Ok(()) => {
            commit(&journal, &files).map_or_else(|fault| (Some(fault), journal.undo().is_ok()), |()| (None, true))
        }
    };
    let left_behind = is_whole.then(|| journal.clear().err()).flatten();
    let outcome = match is_whole {
        true => "nothing that belongs with it was changed",
        false => "the change is half made, so run `tfcodemod fix` again to finish it",
    };
    Written {
        is_applied: fault.is_none(),
        problem: match (fault, left_behind) {
            (Some(Fault(path, error)), _) => Some(Problem::new(path, format!("cannot be written: {error}; {outcome}"))),
            (_, Some(Fault(path, error))) => Some(Problem::new(
                path,
                format!("cannot be removed: {error}; the change is made, and `tfcodemod fix` clears this away"),
            )),
            (None, None) => None,
        },
    }
}

fn prepare(journal: &Journal, files: &[&FileChange]) -> Result<(), Fault> {
    let mut first_name = PathBuf::new();
    for (number, (entry, file)) in journal.entries.iter().zip(files).enumerate() {
        let (path, staged) = (&entry.path, journal.staged(number));
        at(path, ensure_as_read(path, file))?;
        if *path == file.path {
            at(path, stage(file, &staged))?;
            first_name = staged;
        } else {
            at(path, fs::hard_link(&first_name, staged))?;
        }
        if file.old.is_some() && journal.is_needed() {
            // Some file systems have no links.
            at(
                path,
                fs::hard_link(path, journal.backup(number))
                    .or_else(|_| fs::copy(path, journal.backup(number)).map(drop)),
            )?;
        }
    }
    journal.save()?;
    journal.barred.iter().try_for_each(|dir| {
        let (staged, barrier) = (journal.staged_barrier(dir), dir.join(BARRIER));
        at(&barrier, create(&staged, BARRIER_TEXT, 0o666).and_then(|_| fs::rename(&staged, &barrier)))
    })
}

fn commit(journal: &Journal, files: &[&FileChange]) -> Result<(), Fault> {
    journal.entries.iter().zip(files).enumerate().try_for_each(|(number, (Entry { path, .. }, file))| {
        at(path, ensure_as_read(path, file).and_then(|()| fs::rename(journal.staged(number), path)))
    })
}

/// A rename would replace a read-only file as readily as any other.
fn ensure_as_read(path: &Path, file: &FileChange) -> io::Result<()> {
    let found = fs::symlink_metadata(path);
    let complaint = match (&file.old, &found) {
        (None, Err(error)) if error.kind() == io::ErrorKind::NotFound => return Ok(()),
        (_, Err(_)) => return found.map(drop),
        (_, Ok(found)) if !found.is_file() => "a link or a folder has that name",
        (_, Ok(found)) if found.permissions().readonly() => "it is read-only",
        #[cfg(unix)]
        _ if rustix::fs::access(path, rustix::fs::Access::WRITE_OK).is_err() => "it is read-only for this user",
        (Some(old), _) if fs::read(path)? == old.as_bytes() => return Ok(()),
        _ => "it changed during the run, so run again",
    };
    Err(io::Error::other(complaint))
}

fn stage(file: &FileChange, staged: &Path) -> io::Result<()> {
    if file.old.is_none() {
        if let Some(folder) = file.path.parent().filter(|_| file.is_script) {
            fs::create_dir_all(folder)?;
        }
        return create(staged, &file.new, if file.is_script { 0o777 } else { 0o666 }).map(drop);
    }
    let (metadata, staged) = (fs::metadata(&file.path)?, create(staged, &file.new, 0o600)?);
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        // Only a privileged user may give a file away. Anyone else can still keep a group that they share.
        let group = Some(metadata.gid());
        let _ = fchown(&staged, Some(metadata.uid()), group).or_else(|_| fchown(&staged, None, group));
    }
    staged.set_permissions(metadata.permissions())
}

/// Fails where anything has that name, and so follows no link.
fn create(path: &Path, text: &str, #[cfg_attr(not(unix), expect(unused))] mode: u32) -> io::Result<File> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, mode);
    let mut file = options.write(true).create_new(true).open(path)?;
    file.write_all(text.as_bytes())?;
    file.sync_data().map(|()| file)
}

fn remove(path: &Path) -> Result<(), Fault> {
    at(path, fs::remove_file(path).or_else(|error| if exists(path) { Err(error) } else { Ok(()) }))
}

/// True where we cannot tell.
fn exists(path: &Path) -> bool {
    use io::ErrorKind::{NotADirectory, NotFound};
    !fs::symlink_metadata(path).is_err_and(|error| matches!(error.kind(), NotFound | NotADirectory))
}
