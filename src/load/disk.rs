//! The files that a run reads beside its modules, each noted so that a change during the run shows.

use crate::eval::{Files, Pick};
use crate::files::{Unreadable, decode, read_file, read_plain_file};
use crate::files::{normalize, search_root};
use crate::limits::{MAX_FILE_BYTES, MAX_LISTED_FILES};
use crate::source::Problem;
use crate::value::{Evaluated, Failure};
use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// A pipeline may write the file before it plans, so its absence here proves nothing.
const MISSING: Failure = Failure::Unsure("a file that is not there");
const OUTSIDE: Failure = Failure::Unsure("a file outside the repository");
const NOT_PLAIN: Failure = Failure::Unsure("a device, a pipe or a folder in place of a file");
const TOO_LARGE: Failure = Failure::Unsure("a file that is past tfcodemod's size limit");
const UNLISTED: Failure = Failure::Unsure("a folder with a link loop, or with files past tfcodemod's limit");

pub struct Disk {
    cwd: PathBuf,
    digests: Mutex<BTreeMap<PathBuf, u64>>,
}

fn digest(bytes: &[u8]) -> u64 {
    foldhash::quality::FixedState::default().hash_one(bytes)
}

impl Disk {
    pub fn new(cwd: &Path) -> Self {
        Self { cwd: cwd.to_owned(), digests: Mutex::default() }
    }

    fn digests(&self) -> MutexGuard<'_, BTreeMap<PathBuf, u64>> {
        self.digests.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn noted(&self, path: &Path) -> io::Result<Vec<u8>> {
        read_plain_file(path).inspect(|bytes| _ = self.digests().entry(path.to_owned()).or_insert(digest(bytes)))
    }

    pub(super) fn text(&self, path: &Path) -> Result<String, Unreadable> {
        decode(path, self.noted(path))
    }

    /// A file on the command line may be a pipe.
    pub(super) fn named_text(&self, path: &Path) -> Result<String, Unreadable> {
        if path.is_file() { self.text(path) } else { decode(path, read_file(path, MAX_FILE_BYTES).map(|read| read.0)) }
    }

    pub fn ensure_unchanged(&self) -> Result<(), Problem> {
        let is_same = |path: &Path, known: u64| read_plain_file(path).is_ok_and(|bytes| digest(&bytes) == known);
        match self.digests().iter().find(|(path, known)| !is_same(path, **known)) {
            Some((path, _)) => {
                Err(Problem::new(path, "this changed during the run, so nothing was written; run again"))
            }
            None => Ok(()),
        }
    }

    /// Fails unless the path, with its links followed, lies in the repository of one of `readers`.
    fn confine(&self, path: &Path, readers: &[&Path]) -> Evaluated<()> {
        let real = |start: &Path| Some(dunce::canonicalize(start).ok()?.join(path.strip_prefix(start).ok()?));
        let real = normalize(&path.ancestors().find_map(real).ok_or(MISSING)?);
        if readers.iter().any(|reader| real.starts_with(search_root(reader, &self.cwd))) {
            Ok(())
        } else {
            Err(OUTSIDE)
        }
    }
}

impl Files for Disk {
    fn read(&self, path: &Path, readers: &[&Path]) -> Evaluated<Vec<u8>> {
        self.confine(path, readers)?;
        self.noted(path).map_err(|error| match error.kind() {
            ErrorKind::FileTooLarge => TOO_LARGE,
            ErrorKind::Other => NOT_PLAIN,
            _ => MISSING,
        })
    }

    fn is_file(&self, path: &Path, readers: &[&Path]) -> Evaluated<bool> {
        self.confine(path, readers)?;
        match path.metadata() {
            Ok(found) if found.is_file() => Ok(true),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(false),
            _ => Err(NOT_PLAIN),
        }
    }

    fn list(&self, folder: &Path, depth: Option<usize>, readers: &[&Path], pick: Pick<'_>) -> Evaluated<Vec<PathBuf>> {
        self.confine(folder, readers)?;
        let files = list(folder, depth, pick)?;
        let is_behind_link = |file: &&PathBuf| file.ancestors().any(|step| folder.join(step).is_symlink());
        files.iter().filter(is_behind_link).try_for_each(|file| self.confine(&folder.join(file), readers))?;
        Ok(files)
    }
}

/// As [`Files::list`], wherever links lead.
pub(super) fn list(folder: &Path, depth: Option<usize>, pick: Pick<'_>) -> Evaluated<Vec<PathBuf>> {
    let walk = ignore::WalkBuilder::new(folder).standard_filters(false).follow_links(true).max_depth(depth).build();
    let mut files = Vec::new();
    for (seen, entry) in walk.enumerate() {
        let entry = entry.ok().filter(|_| seen < MAX_LISTED_FILES).ok_or(if seen == 0 { MISSING } else { UNLISTED })?;
        let name = entry.path().strip_prefix(folder).map_err(|_| MISSING)?;
        if pick(name)? && entry.file_type().is_some_and(|kind| kind.is_file()) {
            files.push(name.to_owned());
        }
    }
    Ok(files)
}
