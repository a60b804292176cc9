//! Working with paths as text, without asking the disk.

use std::path::{Component, MAIN_SEPARATOR, Path, PathBuf};

/// Resolves `.` and `..` without asking the disk, as the engine does for a module's source.
pub fn normalize(path: &Path) -> PathBuf {
    let mut clean = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => {
                clean.pop();
            }
            other => clean.push(other),
        }
    }
    clean
}

/// A path with forward slashes on every system. The empty path becomes `.`.
pub fn slashed(path: &Path) -> String {
    if path.as_os_str().is_empty() { ".".to_owned() } else { path.to_string_lossy().replace(MAIN_SEPARATOR, "/") }
}

/// `path` as seen from `base`.
pub fn relative(path: &Path, base: &Path) -> String {
    slashed(pathdiff::diff_paths(path, base).as_deref().unwrap_or(path))
}

/// Whether `path` is `top` or lies below it. Both must be canonical, since they are compared as bytes for speed.
pub fn is_within(path: &Path, top: &Path) -> bool {
    let top = top.as_os_str().as_encoded_bytes();
    let Some(rest) = path.as_os_str().as_encoded_bytes().strip_prefix(top) else { return false };
    let is_boundary = |byte: Option<&u8>| byte.is_none_or(|byte| std::path::is_separator(char::from(*byte)));
    is_boundary(rest.first()) || is_boundary(top.last())
}

/// Whether the name is that of a JSON file, or of a sample such as `prod.tfvars.json.example`.
pub fn holds_json(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.ends_with(".json") || name.contains(".tfvars.json")
}
