//! The files that a run reads beside its modules, each noted so that a change during the run shows.

use super::ignore_rules::rules_of;
use crate::base::limits::{MAX_FILE_BYTES, MAX_LISTED_FILES};
use crate::base::paths::normalize;
use crate::base::source::Problem;
use crate::eval::value::{Evaluated, Failure};
use crate::eval::{Files, Pick};
use crate::files::search_root;
use crate::files::{Unreadable, decode, read_file, read_plain_file};
use ignore::gitignore::Gitignore;
use std::cell::RefCell;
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

pub struct Disk {
    cwd: PathBuf,
    /// A digest of what each look first showed, or nothing if it failed.
    seen: Mutex<BTreeMap<(PathBuf, Look), Option<u64>>>,
    /// By the folder that holds them.
    ignore_rules: Mutex<BTreeMap<PathBuf, Option<Gitignore>>>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Look {
    Content,
    Presence,
    Listing { depth: Option<usize> },
}

fn digest(value: impl Hash) -> u64 {
    foldhash::quality::FixedState::default().hash_one(value)
}

/// The same in whatever order the system lists them, and whatever git or the engine does meanwhile.
fn digest_of_names(names: &[PathBuf]) -> u64 {
    let is_content = |name: &&PathBuf| !name.iter().any(|step| step == ".git" || step == ".terraform");
    names.iter().filter(is_content).map(digest).fold(0, u64::wrapping_add)
}

impl Look {
    fn again(self, path: &Path) -> Option<u64> {
        match self {
            Self::Content => read_plain_file(path).ok().map(digest),
            Self::Presence => Some(digest(path.is_file())),
            Self::Listing { depth } => list(path, depth, &|_| Ok(true)).ok().map(|names| digest_of_names(&names)),
        }
    }
}

impl Disk {
    pub fn new(cwd: &Path) -> Self {
        Self { cwd: cwd.to_owned(), seen: Mutex::default(), ignore_rules: Mutex::default() }
    }

    fn seen(&self) -> MutexGuard<'_, BTreeMap<(PathBuf, Look), Option<u64>>> {
        self.seen.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn note(&self, path: &Path, look: Look, digest: Option<u64>) {
        self.seen().entry((path.to_owned(), look)).or_insert(digest);
    }

    fn noted(&self, path: &Path) -> io::Result<Vec<u8>> {
        let read = read_plain_file(path);
        self.note(path, Look::Content, read.as_ref().ok().map(digest));
        read
    }

    pub(super) fn has_tried(&self, path: &Path) -> bool {
        self.seen().contains_key(&(path.to_owned(), Look::Content))
    }

    pub(super) fn text(&self, path: &Path) -> Result<String, Unreadable> {
        decode(path, self.noted(path))
    }

    /// A file on the command line may be a pipe.
    pub(super) fn named_text(&self, path: &Path) -> Result<String, Unreadable> {
        if path.is_file() { self.text(path) } else { decode(path, read_file(path, MAX_FILE_BYTES).map(|read| read.0)) }
    }

    pub fn ensure_unchanged(&self) -> Result<(), Problem> {
        match self.seen().iter().find(|((path, look), known)| look.again(path) != **known) {
            Some(((path, _), _)) => {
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
        self.note(path, Look::Presence, Look::Presence.again(path));
        match path.metadata() {
            Ok(found) if found.is_file() => Ok(true),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(false),
            _ => Err(NOT_PLAIN),
        }
    }

    fn is_ignored(&self, path: &Path) -> bool {
        let path = normalize(path);
        let (top, is_dir) = (search_root(&path, &self.cwd), path.is_dir());
        let mut known = self.ignore_rules.lock().unwrap_or_else(PoisonError::into_inner);
        let mut verdicts = path.ancestors().skip(1).take_while(|dir| dir.starts_with(top)).filter_map(|dir| {
            let rules = known.entry(dir.to_owned()).or_insert_with(|| rules_of(dir, dir == top)).as_ref()?;
            let verdict = rules.matched_path_or_any_parents(&path, is_dir);
            (!verdict.is_none()).then(|| verdict.is_ignore())
        });
        verdicts.next().unwrap_or(false)
    }

    fn list(&self, folder: &Path, depth: Option<usize>, readers: &[&Path], pick: Pick<'_>) -> Evaluated<Vec<PathBuf>> {
        self.confine(folder, readers)?;
        let all = RefCell::new(Vec::new());
        let files = walk(folder, depth, &|name, is_file| {
            all.borrow_mut().extend(is_file.then(|| name.to_owned()));
            pick(name)
        })?;
        self.note(folder, Look::Listing { depth }, Some(digest_of_names(&all.borrow())));
        let is_behind_link = |file: &&PathBuf| file.ancestors().any(|step| folder.join(step).is_symlink());
        files.iter().filter(is_behind_link).try_for_each(|file| self.confine(&folder.join(file), readers))?;
        Ok(files)
    }
}

/// As [`Files::list`], wherever links lead.
fn list(folder: &Path, depth: Option<usize>, pick: Pick<'_>) -> Evaluated<Vec<PathBuf>> {
    walk(folder, depth, &|name, _| pick(name))
}

/// `pick` is also told whether the entry is a file.
fn walk(folder: &Path, depth: Option<usize>, pick: &dyn Fn(&Path, bool) -> Evaluated<bool>) -> Evaluated<Vec<PathBuf>> {
    let walk = ignore::WalkBuilder::new(folder).standard_filters(false).follow_links(true).max_depth(depth).build();
    let mut files = Vec::new();
    for (seen, entry) in walk.enumerate() {
        let entry = entry.ok().filter(|_| seen < MAX_LISTED_FILES).ok_or(if seen == 0 { MISSING } else { UNLISTED })?;
        let name = entry.path().strip_prefix(folder).map_err(|_| MISSING)?;
        let is_file = entry.file_type().is_some_and(|kind| kind.is_file());
        if pick(name, is_file)? && is_file {
            files.push(name.to_owned());
        }
    }
    Ok(files)
}
