//! The globs of `--exclude` and of `exclude`.

use crate::base::paths::{normalize, relative, slashed};
use anyhow::{Context, Result};
use glob::{MatchOptions, Pattern};
use std::path::{Path, PathBuf};

/// A glob for paths to leave alone. Without a slash it matches a name at any depth.
#[derive(Clone, Debug)]
pub struct Exclude {
    base: PathBuf,
    pattern: Pattern,
}

impl Exclude {
    /// A relative glob starts in `base`.
    pub fn new(base: &Path, glob: &str) -> Result<Self> {
        let given = slashed(Path::new(glob));
        let trimmed = given.trim_end_matches('/');
        if trimmed.starts_with("../") {
            let escaped_base = PathBuf::from(Pattern::escape(&slashed(base)));
            let absolute = normalize(&escaped_base.join(trimmed));
            return Self::new(base, &slashed(&absolute));
        }
        let anchored =
            if trimmed.contains('/') { trimmed.trim_start_matches("./").to_owned() } else { format!("**/{trimmed}") };
        let pattern = Pattern::new(&anchored).with_context(|| format!("`{glob}` is no valid glob"))?;
        Ok(Self { base: base.to_owned(), pattern })
    }

    /// Whether it matches the path or a folder above it. The base and its own parents never match.
    pub fn matches(&self, path: &Path) -> bool {
        let options = MatchOptions { require_literal_separator: true, ..MatchOptions::new() };
        let is_absolute = Path::new(self.pattern.as_str()).is_absolute();
        let mut candidates = path.ancestors().take_while(|ancestor| !self.base.starts_with(ancestor));
        candidates.any(|candidate| {
            let text = if is_absolute { slashed(candidate) } else { relative(candidate, &self.base) };
            self.pattern.matches_with(&text, options)
        })
    }
}
