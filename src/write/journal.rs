//! The record of one group's writes, from which they can be undone.

use super::disk::{FileError, ForFile, ORDINARY_MODE, create, may_exist, remove};
use crate::base::paths::normalize;
use crate::files::read_plain_file;
use crate::planner::FileChange;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use std::collections::BTreeSet;
use std::fs;
use std::hash::{BuildHasher, RandomState};
use std::io;
use std::path::{Path, PathBuf};

/// Starts the name of every working file. The engine ignores files whose names start with a dot.
pub(super) const PREFIX: &str = ".tfcodemod-";
/// Ends the name of a [`Record`].
pub(super) const SUFFIX: &str = "-journal";
/// Ends the name of the file that marks a trial.
const TRIAL_SUFFIX: &str = "-trial";
/// The file that fails every plan while a module is half changed.
pub(super) const BARRIER: &str = "tfcodemod-unfinished.tf";

/// The reference is invalid on purpose, so that no engine can plan a module that is half changed.
const BARRIER_TEXT: &str = "\
# tfcodemod was interrupted while it changed this module, and a plan could destroy objects.
# Run `tfcodemod fix` again, which finishes the job and removes this file.
locals {
  tfcodemod_unfinished = tfcodemod_was_interrupted.run_fix_again
}
";

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Entry {
    pub path: PathBuf,
    is_new: bool,
    /// The SHA-256 of the new text.
    digest: Vec<u8>,
}

impl Entry {
    pub fn new(path: &Path, file: &FileChange) -> Self {
        Self { path: path.to_owned(), is_new: file.old.is_none(), digest: Sha256::digest(&file.new).to_vec() }
    }

    /// Undoing must not throw away what the user has written since.
    fn ensure_not_edited(&self, backup: &Path) -> Result<(), FileError> {
        let text = read_plain_file(&self.path).for_file(&self.path)?;
        let is_new_text = Sha256::digest(&text).as_slice() == self.digest;
        if is_new_text || read_plain_file(backup).is_ok_and(|old| old == text) {
            Ok(())
        } else if self.is_new {
            Err(FileError::other(&self.path, "it has been edited since"))
        } else {
            let backup = backup.file_name().unwrap_or_default().display();
            Err(FileError::other(&self.path, &format!("it has been edited since, and its old text is in `{backup}`")))
        }
    }
}

/// Each folder of a change holds a record: the journal itself, or the way to the folder that has it. Paths are relative
/// to the record's folder, so that the tree may be moved or copied.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Record {
    Journal { entries: Vec<Entry>, barred: Vec<PathBuf> },
    See(PathBuf),
}

pub(super) struct Journal {
    id: String,
    /// In the order of writing.
    pub entries: Vec<Entry>,
    /// The folders that get a [`BARRIER`].
    pub barred: Vec<PathBuf>,
    /// A trial is undone even if all its files are in place. A working file beside the journal marks it.
    is_trial: bool,
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

impl Journal {
    pub fn new(entries: Vec<Entry>, barred: Vec<PathBuf>) -> Self {
        let id = format!("{:016x}", RandomState::new().hash_one(std::process::id()));
        Self { id, entries, barred, is_trial: false }
    }

    /// Every folder is barred, since nobody must plan an unproven change that could not be undone.
    pub fn into_trial(self) -> Self {
        let barred = self.folders().into_iter().map(Path::to_owned).collect();
        Self { is_trial: true, barred, ..self }
    }

    /// Reads the journal that a record belongs to. Returns `None` if the journal was never complete or is already
    /// cleared. In both cases no change is half made.
    pub fn open(record: &Path) -> io::Result<Option<Self>> {
        let name = record.file_name().unwrap_or_default().to_string_lossy();
        let home = match read_record(&folder_of(record).join(&*name))? {
            Some(Record::See(home)) => normalize(&folder_of(record).join(home)),
            _ => folder_of(record).to_owned(),
        };
        let Some(Record::Journal { mut entries, mut barred }) = read_record(&home.join(&*name))? else {
            return Ok(None);
        };
        for path in entries.iter_mut().map(|entry| &mut entry.path).chain(&mut barred) {
            *path = normalize(&home.join(&*path));
        }
        let id = name.trim_start_matches(PREFIX).trim_end_matches(SUFFIX).to_owned();
        let mut journal = Self { id, entries, barred, is_trial: false };
        journal.is_trial = may_exist(&journal.working_file(&home, TRIAL_SUFFIX));
        // A journal may only touch folders that hold a record of it.
        if !journal.folders().into_iter().all(|dir| may_exist(&dir.join(&*name))) {
            return Err(io::Error::other("a folder that it lists has lost its record"));
        }
        Ok(Some(journal))
    }

    /// A single file that is to stay needs no journal, because one rename is atomic.
    pub fn is_needed(&self) -> bool {
        self.entries.len() > 1 || self.is_trial
    }

    fn working_file(&self, dir: &Path, ending: &str) -> PathBuf {
        dir.join(format!("{PREFIX}{}{ending}", self.id))
    }

    pub fn staged(&self, number: usize) -> PathBuf {
        self.working_file(folder_of(&self.entries[number].path), &format!("-new-{number}"))
    }

    pub fn backup(&self, number: usize) -> PathBuf {
        self.working_file(folder_of(&self.entries[number].path), &format!("-old-{number}"))
    }

    fn staged_barrier(&self, dir: &Path) -> PathBuf {
        self.working_file(dir, "-barrier")
    }

    pub fn add_barriers(&self) -> Result<(), FileError> {
        for dir in &self.barred {
            let (staged, barrier) = (self.staged_barrier(dir), dir.join(BARRIER));
            create(&staged, BARRIER_TEXT, ORDINARY_MODE).for_file(&barrier)?;
            fs::rename(&staged, &barrier).for_file(&barrier)?;
        }
        Ok(())
    }

    pub fn remove_barriers(&self) -> Result<(), FileError> {
        for dir in &self.barred {
            remove(&dir.join(BARRIER))?;
            remove(&self.staged_barrier(dir))?;
        }
        Ok(())
    }

    /// The folders that the change touches. The first holds the journal, and each other one a record that leads there.
    pub fn folders(&self) -> BTreeSet<&Path> {
        self.entries
            .iter()
            .map(|entry| folder_of(&entry.path))
            .chain(self.barred.iter().map(PathBuf::as_path))
            .collect()
    }

    /// Writes the records. The journal itself comes last, so that it is never there without the others.
    pub fn save(&self) -> Result<(), FileError> {
        if !self.is_needed() {
            return Ok(());
        }
        let folders = self.folders();
        let Some(&home) = folders.first() else { return Ok(()) };
        if self.is_trial {
            let mark = self.working_file(home, TRIAL_SUFFIX);
            create(&mark, "", ORDINARY_MODE).for_file(&mark)?;
        }
        for dir in folders.into_iter().rev() {
            let record = if dir == home { self.record_in(home) } else { Record::See(seen_from(dir, home)) };
            let path = self.working_file(dir, SUFFIX);
            let text = serde_json::to_string(&record).map_err(io::Error::other).for_file(&path)?;
            create(&path, &text, ORDINARY_MODE).for_file(&path)?;
        }
        Ok(())
    }

    fn record_in(&self, home: &Path) -> Record {
        let relative = |entry: &Entry| Entry { path: seen_from(home, &entry.path), ..entry.clone() };
        Record::Journal {
            entries: self.entries.iter().map(relative).collect(),
            barred: self.barred.iter().map(|dir| seen_from(home, dir)).collect(),
        }
    }

    /// Puts the old files back, unless all the new ones are in place and are to stay. It works backwards, so that the
    /// folders only pass through states that they had while they were written.
    pub fn undo(&self) -> Result<(), FileError> {
        let renamed: Vec<usize> = (0..self.entries.len()).filter(|number| !may_exist(&self.staged(*number))).collect();
        if renamed.len() == self.entries.len() && !self.is_trial {
            return Ok(());
        }
        if self.is_trial {
            // They were taken down for the engine. A full disk must not keep the old files from coming back.
            let _ = self.add_barriers();
        }
        let mut to_undo = Vec::new();
        for number in renamed.into_iter().rev() {
            let (entry, backup) = (&self.entries[number], self.backup(number));
            // An earlier attempt may have undone it already.
            if may_exist(if entry.is_new { &entry.path } else { &backup }) {
                entry.ensure_not_edited(&backup)?;
                to_undo.push((entry, backup));
            }
        }
        for (entry, backup) in to_undo {
            if entry.is_new {
                remove(&entry.path)?;
            } else {
                fs::rename(backup, &entry.path).for_file(&entry.path)?;
            }
        }
        Ok(())
    }

    /// Removes the working files, once the user's files are all old or all new. The journal goes before the staged
    /// files, because it takes a missing staged file to mean that the file was renamed into place.
    pub fn clear(&self) -> Result<(), FileError> {
        self.remove_barriers()?;
        if self.is_needed() {
            for dir in self.folders() {
                remove(&self.working_file(dir, SUFFIX))?;
            }
        }
        if let Some(home) = self.folders().first()
            && self.is_trial
        {
            remove(&self.working_file(home, TRIAL_SUFFIX))?;
        }
        for number in 0..self.entries.len() {
            remove(&self.staged(number))?;
            remove(&self.backup(number))?;
        }
        Ok(())
    }
}

/// Returns `None` if the record is missing or cut off.
fn read_record(path: &Path) -> io::Result<Option<Record>> {
    match read_plain_file(path) {
        Ok(bytes) => Ok(serde_json::from_slice(&bytes).ok()),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(error),
    }
}

fn seen_from(dir: &Path, path: &Path) -> PathBuf {
    pathdiff::diff_paths(path, dir).unwrap_or_else(|| path.to_owned())
}
