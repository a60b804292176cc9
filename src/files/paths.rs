//! Paths, and the repositories around them.

use std::path::{Component, Path, PathBuf};

/// Whether a link on this path leads out of the repository that holds the link.
pub fn leaves_its_repository(path: &Path) -> bool {
    let escapes = |link: &Path| {
        let holder =
            dunce::canonicalize(link.parent().filter(|dir| *dir != Path::new("")).unwrap_or(Path::new("."))).ok()?;
        Some(!dunce::canonicalize(link).ok()?.starts_with(repository_of(&holder)?))
    };
    path.ancestors().any(|step| step.components().as_path().is_symlink() && escapes(step) == Some(true))
}

pub fn repository_of(dir: &Path) -> Option<&Path> {
    dir.ancestors().find(|ancestor| ancestor.join(".git").exists())
}

/// Where callers and variable files are sought.
pub fn search_root<'a>(dir: &'a Path, cwd: &'a Path) -> &'a Path {
    repository_of(dir).unwrap_or(if dir.starts_with(cwd) { cwd } else { dir })
}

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
