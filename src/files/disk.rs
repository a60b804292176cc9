//! The real disk.

use super::file_system::{FileContent, FileKind, FileSystem, Inode, WalkEntry, WalkOptions};
use super::repository::folder_of;
use glob::PatternError;
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs::{self, File, FileType, Metadata};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

pub struct RealDisk;

impl FileSystem for RealDisk {
    fn read(&self, path: &Path, limit: u64) -> io::Result<FileContent> {
        let file = File::open(path)?;
        let metadata = file.metadata()?;
        Ok(FileContent { bytes: read_at_most(file, metadata.len(), limit)?, inode: shared_inode(&metadata) })
    }

    fn list(&self, dir: &Path) -> io::Result<Vec<(OsString, FileKind)>> {
        let mut entries = Vec::new();
        for entry in fs::read_dir(dir)? {
            let entry = entry?;
            entries.push((entry.file_name(), kind_of(entry.file_type()?)));
        }
        Ok(entries)
    }

    fn kind(&self, path: &Path) -> io::Result<FileKind> {
        Ok(kind_of(path.metadata()?.file_type()))
    }

    fn is_link(&self, path: &Path) -> bool {
        path.is_symlink()
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        dunce::canonicalize(path)
    }

    fn walk(&self, top: &Path, options: WalkOptions) -> Box<dyn Iterator<Item = io::Result<WalkEntry>> + '_> {
        let followed = FollowedLinks::default();
        let is_wanted = move |entry: &ignore::DirEntry| {
            if options.skipped_names.iter().any(|name| entry.file_name() == *name) {
                return false;
            }
            !options.follows_each_link_once || !entry.path_is_symlink() || followed.insert(entry.path())
        };
        let entries = ignore::WalkBuilder::new(top)
            .standard_filters(false)
            .follow_links(true)
            .max_depth(options.max_depth)
            .sort_by_file_name(Ord::cmp)
            .filter_entry(is_wanted)
            .build();
        Box::new(entries.map(|entry| {
            let entry = entry.map_err(io::Error::other)?;
            let is_file = entry.file_type().is_some_and(|kind| kind.is_file());
            Ok(WalkEntry { path: entry.into_path(), is_file })
        }))
    }

    fn glob(&self, pattern: &str) -> Result<Vec<PathBuf>, PatternError> {
        Ok(glob::glob(pattern)?.flatten().collect())
    }
}

/// The links that a walk has met, each by the real path of the link itself.
#[derive(Default)]
struct FollowedLinks(Mutex<BTreeSet<PathBuf>>);

impl FollowedLinks {
    /// Returns whether the link is new.
    fn insert(&self, link: &Path) -> bool {
        let holder = dunce::canonicalize(folder_of(link)).unwrap_or_default();
        let real = holder.join(link.file_name().unwrap_or_default());
        self.0.lock().unwrap_or_else(PoisonError::into_inner).insert(real)
    }
}

fn kind_of(file_type: FileType) -> FileKind {
    if file_type.is_file() {
        FileKind::File
    } else if file_type.is_dir() {
        FileKind::Folder
    } else if file_type.is_symlink() {
        FileKind::Link
    } else {
        FileKind::Special
    }
}

#[cfg(unix)]
fn shared_inode(metadata: &Metadata) -> Option<Inode> {
    use std::os::unix::fs::MetadataExt;
    if metadata.nlink() > 1 { Some(Inode { device: metadata.dev(), number: metadata.ino() }) } else { None }
}

#[cfg(not(unix))]
fn shared_inode(_: &Metadata) -> Option<Inode> {
    None
}

/// Reads all that `reader` gives, which may be a pipe that never ends. `expected` is its size, as far as that is known.
pub fn read_at_most(reader: impl Read, expected: u64, limit: u64) -> io::Result<Vec<u8>> {
    let too_large = || {
        let message = format!("it is larger than tfcodemod's limit of {} MiB", limit >> 20);
        io::Error::new(io::ErrorKind::FileTooLarge, message)
    };
    if expected > limit {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(usize::try_from(expected).map_err(|_| too_large())?);
    reader.take(limit + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limit { Err(too_large()) } else { Ok(bytes) }
}

/// [`FileSystem::read_plain`], for code that works only on the real disk.
pub fn read_plain_file(path: &Path) -> io::Result<Vec<u8>> {
    RealDisk.read_plain(path)
}
