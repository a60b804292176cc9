//! The file operations that writing and undoing share.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

// The permissions of new files, before the umask is applied.
pub const ORDINARY_MODE: u32 = 0o666;
pub const EXECUTABLE_MODE: u32 = 0o777;
pub const PRIVATE_MODE: u32 = 0o600;

/// An operation that failed, with the file to name in the message.
pub struct FileError {
    pub path: PathBuf,
    pub error: io::Error,
}

impl FileError {
    pub fn other(path: &Path, why: &str) -> Self {
        Self { path: path.to_owned(), error: io::Error::other(why) }
    }
}

pub trait ForFile<T> {
    /// Names the file that an error is about.
    fn for_file(self, path: &Path) -> Result<T, FileError>;
}

impl<T> ForFile<T> for io::Result<T> {
    fn for_file(self, path: &Path) -> Result<T, FileError> {
        self.map_err(|error| FileError { path: path.to_owned(), error })
    }
}

/// Writes a new file through to the disk. It fails if anything has that name already, so it never follows a link.
pub fn create(path: &Path, text: &str, #[cfg_attr(not(unix), expect(unused))] mode: u32) -> io::Result<File> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, mode);
    let mut file = options.write(true).create_new(true).open(path)?;
    file.write_all(text.as_bytes())?;
    file.sync_data()?;
    Ok(file)
}

/// Removes the file if it is there.
pub fn remove(path: &Path) -> Result<(), FileError> {
    match fs::remove_file(path) {
        Err(error) if may_exist(path) => Err(error).for_file(path),
        _ => Ok(()),
    }
}

/// Returns `false` only if the system says that nothing has this name.
pub fn may_exist(path: &Path) -> bool {
    use io::ErrorKind::{NotADirectory, NotFound};
    !fs::symlink_metadata(path).is_err_and(|error| matches!(error.kind(), NotFound | NotADirectory))
}
