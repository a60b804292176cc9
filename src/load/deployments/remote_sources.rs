//! Telling which local folder a remote source may stand for.

use std::path::Path;

/// `modules/vpc` in `git::https://host/repo.git//modules/vpc?ref=v1`.
pub fn subfolder_of(source: &str) -> Option<&str> {
    let without_scheme = source.split_once("://").map_or(source, |(_, rest)| rest);
    let without_query = without_scheme.split('?').next()?;
    without_query.split_once("//").map(|(_, folder)| folder.trim_matches('/'))
}

/// Whether it is a URL or an SSH address, and not an address in a registry.
pub fn names_a_repository(source: &str) -> bool {
    source.contains([':', '@'])
}

/// Whether a source that has this ending may name the folder.
pub fn may_name(ending: &str, dir: &Path) -> bool {
    let subfolder = subfolder_of(ending);
    let last_steps = subfolder.unwrap_or(ending).trim_start_matches(['/', '.']);
    if !last_steps.is_empty() && dir.ends_with(last_steps) {
        return true;
    }
    // Without a subfolder, a remote source names the top of a repository.
    let is_whole_repository = matches!(subfolder, None | Some("" | ".")) && names_a_repository(ending);
    let last_step = ending.trim_end_matches(['/', '.']).rsplit('/').next().unwrap_or_default();
    is_whole_repository && dir.ends_with(last_step.trim_end_matches(".git"))
}
