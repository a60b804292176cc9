//! Paths, and the repositories around them.

use std::path::Path;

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
