//! What git ignores.

use super::conventions::{GIT_EXCLUDE_FILE, GIT_IGNORE_FILE};
use crate::base::source::BYTE_ORDER_MARK;
use crate::files::FileSystem;
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use std::path::Path;

/// The rules that `dir` adds, in the repository whose top folder is `top`.
pub fn rules_of(fs: &dyn FileSystem, dir: &Path, top: &Path) -> Option<Gitignore> {
    let names: &[&str] = if dir == top { &[GIT_EXCLUDE_FILE, GIT_IGNORE_FILE] } else { &[GIT_IGNORE_FILE] };
    let mut builder = GitignoreBuilder::new(dir);
    for name in names {
        let Ok(bytes) = fs.read_plain(&dir.join(name)) else { continue };
        for line in String::from_utf8_lossy(&bytes).trim_start_matches(BYTE_ORDER_MARK).lines() {
            // Git also passes over a line that it cannot read.
            let _ = builder.add_line(None, line);
        }
    }
    builder.build().ok()
}
