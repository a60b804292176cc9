//! The files that a run reads beside its modules. Each is noted, so that a change during the run can be detected.

use super::conventions::{DATA_FOLDER, GIT_FOLDER};
use super::ignore_rules::rules_of;
use crate::base::limits::{MAX_FILE_BYTES, MAX_LISTED_FILES};
use crate::base::paths::normalize;
use crate::base::source::Problem;
use crate::eval::value::{Evaluated, Failure};
use crate::eval::{Files, Pick};
use crate::files::{FileKind, FileSystem, Unreadable, WalkOptions, decode_from, search_root};
use ignore::gitignore::Gitignore;
use std::collections::BTreeMap;
use std::hash::{BuildHasher, Hash};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// A pipeline may write the file before it plans, so its absence here proves nothing.
const MISSING: Failure = Failure::Unsure("a file that is not there");
const OUTSIDE: Failure = Failure::Unsure("a file outside the repository");
const NOT_PLAIN: Failure = Failure::Unsure("a device, a pipe or a folder in place of a file");
const TOO_LARGE: Failure = Failure::Unsure("a file that is past tfcodemod's size limit");
const UNLISTED: Failure =
    Failure::Unsure("a folder with a broken link or a link loop, or with files past tfcodemod's limit");

/// A file system that remembers what it was asked. As [`Files`], it is also the evaluator's confined view.
pub struct TrackedFiles<'a> {
    /// For the questions that need no tracking.
    pub fs: &'a dyn FileSystem,
    pub cwd: PathBuf,
    /// A digest of the first answer to each question, or `None` if that was an error.
    answers: Mutex<BTreeMap<(PathBuf, Question), Option<u64>>>,
    /// By the folder that holds them.
    ignore_rules: Mutex<BTreeMap<PathBuf, Option<Gitignore>>>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Question {
    Content,
    IsFile,
    Listing { depth: Option<usize> },
}

/// The files below a folder, relative to it.
struct Listing {
    picked: Vec<PathBuf>,
    /// Of all names, picked or not. It leaves out what git or the engine may write meanwhile.
    digest: u64,
}

fn digest(value: impl Hash) -> u64 {
    foldhash::quality::FixedState::default().hash_one(value)
}

impl<'a> TrackedFiles<'a> {
    pub fn over(fs: &'a dyn FileSystem, cwd: &Path) -> Self {
        Self { fs, cwd: cwd.to_owned(), answers: Mutex::default(), ignore_rules: Mutex::default() }
    }

    pub(super) fn text(&self, path: &Path) -> Result<String, Unreadable> {
        decode_from(self.fs, path, self.read_and_note(path))
    }

    /// As [`Self::text`], for a file on the command line, which may be a pipe.
    pub(super) fn text_of_argument(&self, path: &Path) -> Result<String, Unreadable> {
        if self.fs.is_file(path) {
            return self.text(path);
        }
        decode_from(self.fs, path, self.fs.read(path, MAX_FILE_BYTES).map(|content| content.bytes))
    }

    pub(super) fn has_tried_to_read(&self, path: &Path) -> bool {
        self.answers().contains_key(&(path.to_owned(), Question::Content))
    }

    /// Asks every question again, and fails if an answer differs.
    pub fn ensure_unchanged(&self) -> Result<(), Problem> {
        for ((path, question), answer) in self.answers().iter() {
            if self.ask(path, *question) != *answer {
                return Err(Problem::new(path, "this changed during the run, so nothing was written; run again"));
            }
        }
        Ok(())
    }

    fn ask(&self, path: &Path, question: Question) -> Option<u64> {
        match question {
            Question::Content => self.fs.read_plain(path).ok().map(digest),
            Question::IsFile => Some(digest(self.fs.is_file(path))),
            Question::Listing { depth } => self.listing(path, depth, &|_| Ok(false)).ok().map(|listing| listing.digest),
        }
    }

    fn answers(&self) -> MutexGuard<'_, BTreeMap<(PathBuf, Question), Option<u64>>> {
        self.answers.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn note(&self, path: &Path, question: Question, answer: Option<u64>) {
        self.answers().entry((path.to_owned(), question)).or_insert(answer);
    }

    fn read_and_note(&self, path: &Path) -> io::Result<Vec<u8>> {
        let read = self.fs.read_plain(path);
        self.note(path, Question::Content, read.as_ref().ok().map(digest));
        read
    }

    fn listing(&self, folder: &Path, max_depth: Option<usize>, pick: Pick<'_>) -> Evaluated<Listing> {
        let mut listing = Listing { picked: Vec::new(), digest: 0 };
        for (seen, entry) in self.fs.walk(folder, WalkOptions { max_depth, ..WalkOptions::default() }).enumerate() {
            if seen >= MAX_LISTED_FILES {
                return Err(UNLISTED);
            }
            // The first entry is the folder itself.
            let entry = entry.map_err(|_| if seen == 0 { MISSING } else { UNLISTED })?;
            let name = entry.path.strip_prefix(folder).map_err(|_| MISSING)?;
            // `pick` sees folders too, and may fail on them.
            if pick(name)? && entry.is_file {
                listing.picked.push(name.to_owned());
            }
            if entry.is_file && !name.iter().any(|step| step == GIT_FOLDER || step == DATA_FOLDER) {
                listing.digest = listing.digest.wrapping_add(digest(name));
            }
        }
        Ok(listing)
    }

    /// Fails unless the path, with its links followed, lies in the repository of one of `readers`.
    fn confine(&self, path: &Path, readers: &[&Path]) -> Evaluated<()> {
        // The path may not exist, so links are followed in the longest start of it that does.
        let resolve = |start: &Path| Some(self.fs.canonicalize(start).ok()?.join(path.strip_prefix(start).ok()?));
        let real = normalize(&path.ancestors().find_map(resolve).ok_or(MISSING)?);
        let is_inside = readers.iter().any(|reader| real.starts_with(search_root(self.fs, reader, &self.cwd)));
        if is_inside { Ok(()) } else { Err(OUTSIDE) }
    }
}

impl Files for TrackedFiles<'_> {
    fn read(&self, path: &Path, readers: &[&Path]) -> Evaluated<Vec<u8>> {
        self.confine(path, readers)?;
        self.read_and_note(path).map_err(|error| match error.kind() {
            ErrorKind::FileTooLarge => TOO_LARGE,
            ErrorKind::Other => NOT_PLAIN,
            _ => MISSING,
        })
    }

    fn is_file(&self, path: &Path, readers: &[&Path]) -> Evaluated<bool> {
        self.confine(path, readers)?;
        self.note(path, Question::IsFile, self.ask(path, Question::IsFile));
        match self.fs.kind(path) {
            Ok(FileKind::File) => Ok(true),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(false),
            _ => Err(NOT_PLAIN),
        }
    }

    fn is_ignored(&self, path: &Path) -> bool {
        let path = normalize(path);
        let top = search_root(self.fs, &path, &self.cwd);
        let is_dir = self.fs.is_dir(&path);
        let mut known = self.ignore_rules.lock().unwrap_or_else(PoisonError::into_inner);
        // The nearest rule that matches decides.
        for dir in path.ancestors().skip(1).take_while(|dir| dir.starts_with(top)) {
            let Some(rules) = known.entry(dir.to_owned()).or_insert_with(|| rules_of(self.fs, dir, top)) else {
                continue;
            };
            let verdict = rules.matched_path_or_any_parents(&path, is_dir);
            if !verdict.is_none() {
                return verdict.is_ignore();
            }
        }
        false
    }

    fn list(&self, folder: &Path, depth: Option<usize>, readers: &[&Path], pick: Pick<'_>) -> Evaluated<Vec<PathBuf>> {
        self.confine(folder, readers)?;
        let listing = self.listing(folder, depth, pick)?;
        self.note(folder, Question::Listing { depth }, Some(listing.digest));
        for file in &listing.picked {
            if file.ancestors().any(|step| self.fs.is_link(&folder.join(step))) {
                self.confine(&folder.join(file), readers)?;
            }
        }
        Ok(listing.picked)
    }
}
