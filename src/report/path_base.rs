//! Showing paths from another folder than the working directory.

use super::entry::Entry;
use crate::base::paths::{normalize, relative};
use std::path::{Path, PathBuf};

pub struct PathBase<'a> {
    pub cwd: &'a Path,
    /// The folder from which paths are shown.
    pub top: PathBuf,
}

impl PathBase<'_> {
    /// Takes a path that is absolute, or relative to the working directory.
    pub fn show(&self, path: impl AsRef<Path>) -> String {
        relative(&normalize(&self.cwd.join(path)), &self.top)
    }

    pub fn rebase(&self, entry: &mut Entry) {
        entry.module = self.show(&entry.module);
        entry.location.path = self.show(&entry.location.path);
        if let Some(obstacle) = &mut entry.obstacle {
            obstacle.path = self.show(&obstacle.path);
        }
        for file in &mut entry.move_files {
            *file = self.show(&file);
        }
    }
}
