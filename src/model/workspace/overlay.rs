//! How Terragrunt's copy of a root differs from the root.

use glob::{MatchOptions, Pattern};
use std::path::{Path, PathBuf};

/// What Terragrunt does to its copy of the root.
#[derive(Clone, Debug, Default)]
pub struct Overlay {
    /// One for each unit that the deployment stands for.
    pub copies: Vec<WorkingCopy>,
    /// The names of the root's configuration files that are copied in or generated.
    pub configuration: Vec<PathBuf>,
    /// The text of all configuration files that are copied in or generated.
    pub text: String,
    pub replacement: Option<Replacement>,
}

/// The folder in which Terragrunt runs the engine for one unit. Its paths are those of the originals.
#[derive(Clone, Debug)]
pub struct WorkingCopy {
    /// The folder that is copied: the root, or one above it.
    pub top: PathBuf,
    pub rules: CopyRules,
    /// The unit's folders, whose files are copied over the root's.
    pub folders: Vec<PathBuf>,
    pub generated: Vec<PathBuf>,
    /// Whether something in the unit, such as a hook, may write any file.
    pub is_unknown: bool,
}

/// Why the declarations in the copy may not be those that we read.
#[derive(Clone, Debug)]
pub enum Replacement {
    /// This file replaces or overrides declarations, or adds some that we cannot follow.
    File(PathBuf),
    /// `exclude_from_copy` may match this file.
    LeftOut(PathBuf),
    /// The unit has a construct whose effect we cannot tell. The text describes it.
    Unknown(String),
}

/// `include_in_copy` and `exclude_from_copy`.
#[derive(Clone, Debug, Default)]
pub struct CopyRules {
    pub included: Vec<Pattern>,
    /// `None` is a pattern that we cannot read, which may match any file.
    pub excluded: Vec<Option<Pattern>>,
}

impl CopyRules {
    pub fn include(&mut self, patterns: &[String]) {
        self.included.extend(patterns.iter().filter_map(|text| pattern(text)));
    }

    pub fn exclude(&mut self, patterns: &[String]) {
        self.excluded.extend(patterns.iter().map(|text| pattern(text)));
    }

    /// Whether `path` may be missing from the copy of `top`. Hidden files are left out unless they are included.
    pub fn may_leave_out(&self, top: &Path, path: &Path) -> bool {
        let Ok(inner) = path.strip_prefix(top) else { return true };
        let is_hidden = inner.iter().any(|step| step.as_encoded_bytes().starts_with(b"."));
        (is_hidden && !self.included.iter().any(|pattern| covers(pattern, inner))) || self.may_exclude(top, path)
    }

    /// Whether `exclude_from_copy` may match `path`.
    pub fn may_exclude(&self, top: &Path, path: &Path) -> bool {
        let Ok(inner) = path.strip_prefix(top) else { return false };
        self.excluded.iter().any(|pattern| pattern.as_ref().is_none_or(|pattern| covers(pattern, inner)))
    }
}

/// Returns `None` if Terragrunt may read the pattern differently than we do.
fn pattern(text: &str) -> Option<Pattern> {
    let text = text.trim_start_matches("./").trim_matches('/');
    let is_plain =
        !text.contains(['{', '[', '\\', '!']) && !text.split('/').any(|step| matches!(step, "" | "." | ".."));
    if is_plain { Pattern::new(text).ok() } else { None }
}

/// Whether the pattern matches the path, or a folder that holds it.
fn covers(pattern: &Pattern, path: &Path) -> bool {
    let options = MatchOptions { require_literal_separator: true, ..MatchOptions::new() };
    path.ancestors().any(|step| !step.as_os_str().is_empty() && pattern.matches_path_with(step, options))
}
