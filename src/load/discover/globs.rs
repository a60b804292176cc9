//! Expanding a glob on the command line.

use crate::base::paths::slashed;
use crate::files::{FileSystem, WalkOptions};
use glob::{MatchOptions, Pattern, PatternError};
use std::path::{Path, PathBuf};

/// The paths that match. They are relative to `cwd` if the glob is.
pub fn matches_of(fs: &dyn FileSystem, cwd: &Path, glob: &str) -> Result<Vec<PathBuf>, PatternError> {
    let pattern = Pattern::new(glob)?;
    let Some((start, _)) = glob.split_once("**") else {
        let mut paths = expand(fs, cwd, glob)?;
        paths.retain(|path| fs.exists(&cwd.join(path)));
        return Ok(paths);
    };
    let tops = if start.is_empty() { vec![PathBuf::new()] } else { expand(fs, cwd, start)? };
    // Loops of links would otherwise give paths without end.
    let options = WalkOptions { follows_each_link_once: true, ..WalkOptions::default() };
    let mut paths = Vec::new();
    for top in tops {
        for entry in fs.walk(&cwd.join(top), options).flatten() {
            let path = as_in_glob(&entry.path, cwd, glob);
            if is_match(&pattern, path, || fs.is_dir(&entry.path)) {
                paths.push(path.to_owned());
            }
        }
    }
    Ok(paths)
}

/// Expands a glob that has no `**`.
fn expand(fs: &dyn FileSystem, cwd: &Path, glob: &str) -> Result<Vec<PathBuf>, PatternError> {
    // Checked on its own first, so that an error gives a position in what the user typed.
    Pattern::new(glob)?;
    // A pattern must be UTF-8. If `cwd` is not, the pattern stays relative.
    let base = Pattern::escape(cwd.to_str().unwrap_or_default());
    let paths = fs.glob(&Path::new(&base).join(glob).to_string_lossy())?;
    Ok(paths.iter().map(|path| as_in_glob(path, cwd, glob).to_owned()).collect())
}

/// Makes the path relative if the glob is.
fn as_in_glob<'p>(path: &'p Path, cwd: &Path, glob: &str) -> &'p Path {
    if Path::new(glob).is_absolute() { path } else { path.strip_prefix(cwd).unwrap_or(path) }
}

/// Compares the path as the glob would spell it, with the same `./` in front and the same `/` behind.
fn is_match(pattern: &Pattern, path: &Path, is_dir: impl Fn() -> bool) -> bool {
    let glob = pattern.as_str();
    let options = MatchOptions { require_literal_separator: true, ..MatchOptions::new() };
    let prefix = if glob.starts_with("./") { "./" } else { "" };
    let text = format!("{prefix}{}", slashed(path));
    if pattern.matches_with(&text, options) {
        // A `**` at the end stands for folders only.
        return !glob.ends_with("**") || is_dir();
    }
    glob.ends_with('/') && pattern.matches_with(&format!("{text}/"), options) && is_dir()
}
