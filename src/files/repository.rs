//! The git repository around a path.

use super::file_system::FileSystem;
use std::path::Path;

pub fn repository_of<'p>(fs: &dyn FileSystem, dir: &'p Path) -> Option<&'p Path> {
    dir.ancestors().find(|ancestor| fs.exists(&ancestor.join(".git")))
}

/// The folder in which to look for the callers and variable files of the module in `dir`.
pub fn search_root<'p>(fs: &dyn FileSystem, dir: &'p Path, cwd: &'p Path) -> &'p Path {
    repository_of(fs, dir).unwrap_or(if dir.starts_with(cwd) { cwd } else { dir })
}

/// Whether a link on this path leads out of the repository that holds the link.
pub fn leaves_its_repository(fs: &dyn FileSystem, path: &Path) -> bool {
    // `components` drops a trailing slash, which would make the system follow the link.
    path.ancestors().any(|step| fs.is_link(step.components().as_path()) && leads_out(fs, step))
}

fn leads_out(fs: &dyn FileSystem, link: &Path) -> bool {
    let (Ok(holder), Ok(target)) = (fs.canonicalize(folder_of(link)), fs.canonicalize(link)) else { return false };
    repository_of(fs, &holder).is_some_and(|repository| !target.starts_with(repository))
}

/// The folder that holds `path`, which is `.` for a bare name.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|dir| !dir.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
