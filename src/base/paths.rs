//! Working with paths as text, without asking the disk.

use std::path::{Component, Path, PathBuf};

/// Resolves `.` and `..` without asking the disk, as the engine does for a module's source.
pub fn normalize(path: &Path) -> PathBuf {
    let mut clean = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => _ = clean.pop(),
            other => clean.push(other),
        }
    }
    clean
}

/// A path with forward slashes on every system.
pub fn slashed(path: &Path) -> String {
    let text = path.to_str().map_or_else(|| path.to_string_lossy(), Into::into);
    let text = if cfg!(windows) { text.replace(std::path::MAIN_SEPARATOR, "/") } else { text.into_owned() };
    if text.is_empty() { ".".to_owned() } else { text }
}

/// `path` as seen from `base`.
pub fn relative(path: &Path, base: &Path) -> String {
    let below = path.to_str().zip(base.to_str()).and_then(|(path, base)| path.strip_prefix(base)?.strip_prefix('/'));
    match below.filter(|rest| !rest.contains("./") && !rest.ends_with(['.', '/'])) {
        Some(rest) => slashed(Path::new(rest)),
        None => slashed(&pathdiff::diff_paths(path, base).unwrap_or_else(|| path.to_owned())),
    }
}
