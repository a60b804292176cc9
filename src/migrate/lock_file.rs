//! Leaving a root's dependency lock file as it was, though `init` runs there.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

/// A lock file that was not there before is removed when this is dropped.
pub struct LockFile {
    path: PathBuf,
    was_there: bool,
}

impl LockFile {
    pub fn of(root: &Path) -> Self {
        let path = root.join(".terraform.lock.hcl");
        Self { was_there: path.symlink_metadata().is_ok(), path }
    }

    /// Without a lock file, `init` has to write one for `plan` to work.
    pub fn flag_for_init(&self) -> Option<OsString> {
        if self.was_there { Some("-lockfile=readonly".into()) } else { None }
    }
}

impl Drop for LockFile {
    fn drop(&mut self) {
        if !self.was_there {
            // A root without providers gets none.
            let _ = std::fs::remove_file(&self.path);
        }
    }
}
