//! The one way in which loading sees files and folders.

use crate::base::limits::MAX_FILE_BYTES;
use glob::PatternError;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

/// Read-only access to files and folders. Links are followed, unless a method says otherwise.
pub trait FileSystem: Sync {
    /// Fails with [`io::ErrorKind::FileTooLarge`] if the file has more than `limit` bytes. It may be a pipe.
    fn read(&self, path: &Path, limit: u64) -> io::Result<FileContent>;

    /// The names in a folder, in any order. A link is listed as a link.
    fn list(&self, dir: &Path) -> io::Result<Vec<(OsString, FileKind)>>;

    fn kind(&self, path: &Path) -> io::Result<FileKind>;

    /// Whether the last step of the path is a symbolic link.
    fn is_link(&self, path: &Path) -> bool;

    /// The absolute path without links, `.` or `..`.
    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf>;

    /// `top` and everything below it, depth first and by name.
    fn walk(&self, top: &Path, options: WalkOptions) -> Box<dyn Iterator<Item = io::Result<WalkEntry>> + '_>;

    /// The paths that match, by name. Use [`Self::walk`] for `**`, which would never end here in a loop of links.
    fn glob(&self, pattern: &str) -> Result<Vec<PathBuf>, PatternError>;

    fn exists(&self, path: &Path) -> bool {
        self.kind(path).is_ok()
    }

    fn is_file(&self, path: &Path) -> bool {
        matches!(self.kind(path), Ok(FileKind::File))
    }

    fn is_dir(&self, path: &Path) -> bool {
        matches!(self.kind(path), Ok(FileKind::Folder))
    }

    /// Reads a file that the user did not name. It refuses a pipe, since opening one might never return.
    fn read_plain(&self, path: &Path) -> io::Result<Vec<u8>> {
        if self.kind(path)? != FileKind::File {
            return Err(io::Error::other("it is not a plain file"));
        }
        Ok(self.read(path, MAX_FILE_BYTES)?.bytes)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FileKind {
    File,
    Folder,
    Link,
    /// A pipe, a socket or a device.
    Special,
}

pub struct FileContent {
    pub bytes: Vec<u8>,
    /// Set only if the file has several names through hard links.
    pub inode: Option<Inode>,
}

/// What the hard links to one file have in common.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Inode {
    pub device: u64,
    pub number: u64,
}

#[derive(Clone, Copy, Default)]
pub struct WalkOptions {
    pub max_depth: Option<usize>,
    /// Files and folders of these names are left out, with all that they hold.
    pub skipped_names: &'static [&'static str],
    /// Whether to leave a link out when it is met again by another way.
    pub follows_each_link_once: bool,
}

pub struct WalkEntry {
    pub path: PathBuf,
    pub is_file: bool,
}
