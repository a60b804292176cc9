//! The record of one group's writes, from which they can be undone.

use super::{Fault, at, create, exists, remove};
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

/// The engine ignores files whose names start with a dot.
pub(super) const PREFIX: &str = ".tfcodemod-";
pub(super) const SUFFIX: &str = "-journal";
pub(super) const BARRIER: &str = "tfcodemod-unfinished.tf";

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Entry {
    pub path: PathBuf,
    is_new: bool,
    /// Of the new text.
    digest: Vec<u8>,
}

impl Entry {
    pub fn new(path: &Path, file: &FileChange) -> Self {
        Self { path: path.to_owned(), is_new: file.old.is_none(), digest: Sha256::digest(&file.new).to_vec() }
    }
}

/// What each folder holds. Paths are relative to it, so that the tree may be moved or copied.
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
    pub barred: Vec<PathBuf>,
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

impl Journal {
    pub fn new(entries: Vec<Entry>, barred: Vec<PathBuf>) -> Self {
        Self { id: format!("{:016x}", RandomState::new().hash_one(std::process::id())), entries, barred }
    }

    /// The journal that a record belongs to. Nothing if it was never complete or is cleared, so that no file is half changed.
    pub fn open(record: &Path) -> io::Result<Option<Self>> {
        let name = record.file_name().unwrap_or_default().to_string_lossy();
        let read = |dir: &Path| match read_plain_file(&dir.join(&*name)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            bytes => Ok::<_, io::Error>(serde_json::from_slice::<Record>(&bytes?).ok()),
        };
        let home = match read(folder_of(record))? {
            Some(Record::See(home)) => normalize(&folder_of(record).join(home)),
            _ => folder_of(record).to_owned(),
        };
        let Some(Record::Journal { mut entries, mut barred }) = read(&home)? else { return Ok(None) };
        let paths = entries.iter_mut().map(|entry| &mut entry.path).chain(&mut barred);
        paths.for_each(|path| *path = normalize(&home.join(&*path)));
        let journal = Self { id: name.trim_start_matches(PREFIX).trim_end_matches(SUFFIX).to_owned(), entries, barred };
        // A journal is trusted only with folders that name it themselves.
        let is_named_by_all = journal.folders().into_iter().all(|dir| exists(&dir.join(&*name)));
        if is_named_by_all {
            Ok(Some(journal))
        } else {
            Err(io::Error::other("a folder that it lists has lost its record"))
        }
    }

    /// One rename is whole by itself.
    pub fn is_needed(&self) -> bool {
        self.entries.len() > 1
    }

    fn own_file(&self, dir: &Path, ending: &str) -> PathBuf {
        dir.join(format!("{PREFIX}{}{ending}", self.id))
    }

    pub fn staged(&self, number: usize) -> PathBuf {
        self.own_file(folder_of(&self.entries[number].path), &format!("-new-{number}"))
    }

    pub fn backup(&self, number: usize) -> PathBuf {
        self.own_file(folder_of(&self.entries[number].path), &format!("-old-{number}"))
    }

    pub fn staged_barrier(&self, dir: &Path) -> PathBuf {
        self.own_file(dir, "-barrier")
    }

    /// The first holds the journal, and each other one a record that leads there.
    pub fn folders(&self) -> BTreeSet<&Path> {
        self.entries
            .iter()
            .map(|entry| folder_of(&entry.path))
            .chain(self.barred.iter().map(PathBuf::as_path))
            .collect()
    }

    /// The journal itself comes last, so that it is never there without the records.
    pub fn save(&self) -> Result<(), Fault> {
        let folders = self.folders();
        let Some(&home) = folders.first().filter(|_| self.is_needed()) else { return Ok(()) };
        let seen_from = |dir: &Path, path: &Path| pathdiff::diff_paths(path, dir).unwrap_or_else(|| path.to_owned());
        folders.into_iter().rev().try_for_each(|dir| {
            let record = match dir == home {
                true => Record::Journal {
                    entries: self
                        .entries
                        .iter()
                        .map(|own| Entry { path: seen_from(home, &own.path), ..own.clone() })
                        .collect(),
                    barred: self.barred.iter().map(|dir| seen_from(home, dir)).collect(),
                },
                false => Record::See(seen_from(dir, home)),
            };
            let path = self.own_file(dir, SUFFIX);
            at(
                &path,
                serde_json::to_string(&record)
                    .map_err(io::Error::other)
                    .and_then(|text| create(&path, &text, 0o666))
                    .map(drop),
            )
        })
    }

    /// Puts the old files back, unless all the new ones are in place. It passes through the states that writing did.
    pub fn undo(&self) -> Result<(), Fault> {
        let renamed: Vec<usize> = (0..self.entries.len()).filter(|number| !exists(&self.staged(*number))).collect();
        if renamed.len() == self.entries.len() {
            return Ok(());
        }
        let to_undo = renamed.into_iter().rev().map(|number| (&self.entries[number], self.backup(number)));
        let to_undo: Vec<_> =
            to_undo.filter(|(entry, backup)| exists(if entry.is_new { &entry.path } else { backup })).collect();
        for (Entry { path, digest, .. }, backup) in &to_undo {
            let text = at(path, read_plain_file(path))?;
            if Sha256::digest(&text).as_slice() != digest && !read_plain_file(backup).is_ok_and(|old| old == text) {
                return at(path, Err(io::Error::other("it has been edited since")));
            }
        }
        to_undo.into_iter().try_for_each(
            |(Entry { path, is_new, .. }, backup)| {
                if *is_new { remove(path) } else { at(path, fs::rename(backup, path)) }
            },
        )
    }

    /// For when the files are all old or all new. The journal goes before the staged files, whose absence it would misread.
    pub fn clear(&self) -> Result<(), Fault> {
        let barriers = self.barred.iter().flat_map(|dir| [dir.join(BARRIER), self.staged_barrier(dir)]);
        let records = self.folders().into_iter().filter(|_| self.is_needed()).map(|dir| self.own_file(dir, SUFFIX));
        let copies = (0..self.entries.len()).flat_map(|number| [self.staged(number), self.backup(number)]);
        barriers.chain(records).chain(copies).try_for_each(|path| remove(&path))
    }
}
