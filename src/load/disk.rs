//! The real file system, as `file()` and `fileset()` see it.

use crate::eval::Files;
use std::fs;
use std::path::{Path, PathBuf};

const MAX_FILES: usize = 200_000;

pub struct Disk;

impl Files for Disk {
    fn read(&self, path: &Path) -> Option<Vec<u8>> {
        // A device or a pipe might never end.
        path.is_file().then(|| fs::read(path).ok())?
    }

    fn is_file(&self, path: &Path) -> bool {
        path.is_file()
    }

    fn list(&self, folder: &Path, depth: Option<usize>) -> Option<Vec<PathBuf>> {
        let mut files = Vec::new();
        for entry in
            ignore::WalkBuilder::new(folder).standard_filters(false).follow_links(true).max_depth(depth).build()
        {
            let entry = entry.ok().filter(|_| files.len() < MAX_FILES)?;
            if entry.file_type()?.is_file() {
                files.push(entry.path().strip_prefix(folder).ok()?.to_owned());
            }
        }
        Some(files)
    }
}

/// The text of a file that the engine would read, which is UTF-8.
pub fn read_text(path: &Path) -> Result<String, crate::source::Problem> {
    let problem = |message: String| crate::source::Problem::new(path, message);
    let bytes = fs::read(path).map_err(|error| problem(format!("cannot be read: {error}")))?;
    String::from_utf8(bytes).map_err(|error| {
        let valid = String::from_utf8_lossy(&error.as_bytes()[..error.utf8_error().valid_up_to()]).into_owned();
        crate::source::Problem {
            position: Some(crate::source::position(&valid, valid.len())),
            ..problem("this is not UTF-8 text; save the file as UTF-8".to_owned())
        }
    })
}
