//! The PATH arguments, and the repositories around them.

use anyhow::{Context, Result, bail};
use glob::{MatchOptions, Pattern};
use std::path::{Component, Path, PathBuf};

/// One argument, and the folders that it names.
pub struct PathArgument {
    pub text: String,
    /// With everything below them.
    pub trees: Vec<PathBuf>,
    /// The folders of the files that it names.
    pub folders: Vec<PathBuf>,
    /// A path given outright is searched even if it is ignored.
    pub is_literal: bool,
}

impl PathArgument {
    pub fn expand(argument: &Path) -> Result<Self> {
        let text = argument.to_string_lossy().into_owned();
        let is_literal = argument.exists();
        let matches: Vec<PathBuf> = match is_literal {
            true => vec![argument.to_owned()],
            false => glob::glob(&text)
                .with_context(|| format!("`{text}` is neither a path nor a valid glob"))?
                .flatten()
                .filter(|path| path.exists())
                .collect(),
        };
        if matches.is_empty() {
            bail!("`{text}` matches nothing; check the path, and put a glob in quotes");
        }
        let mut expanded = Self { text, trees: Vec::new(), folders: Vec::new(), is_literal };
        for path in matches {
            let folder = if path.is_dir() {
                &path
            } else {
                path.parent().filter(|parent| *parent != Path::new("")).unwrap_or(Path::new("."))
            };
            let real = dunce::canonicalize(folder).with_context(|| format!("cannot read `{}`", path.display()))?;
            if path.is_dir() { &mut expanded.trees } else { &mut expanded.folders }.push(real);
        }
        expanded.folders.dedup();
        Ok(expanded)
    }

    pub fn places(&self) -> impl Iterator<Item = &PathBuf> {
        self.trees.iter().chain(&self.folders)
    }

    pub fn selects(&self, dir: &Path) -> bool {
        self.trees.iter().any(|tree| dir.starts_with(tree)) || self.folders.iter().any(|folder| folder == dir)
    }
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
    let text = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    if text.is_empty() { ".".to_owned() } else { text }
}

/// `path` as seen from `base`.
pub fn relative(path: &Path, base: &Path) -> String {
    slashed(&pathdiff::diff_paths(path, base).unwrap_or_else(|| path.to_owned()))
}

/// A glob for paths to leave alone. Without a slash it matches a name at any depth.
#[derive(Clone, Debug)]
pub struct Exclude {
    base: PathBuf,
    pattern: Pattern,
}

impl Exclude {
    pub fn new(base: &Path, glob: &str) -> Result<Self> {
        let given = slashed(Path::new(glob));
        let trimmed = given.trim_end_matches('/');
        if trimmed.starts_with("../") {
            return Self::new(base, &slashed(&normalize(&Path::new(&Pattern::escape(&slashed(base))).join(trimmed))));
        }
        let anchored =
            if trimmed.contains('/') { trimmed.trim_start_matches("./").to_owned() } else { format!("**/{trimmed}") };
        Ok(Self {
            base: base.to_owned(),
            pattern: Pattern::new(&anchored).with_context(|| format!("`{glob}` is no valid glob"))?,
        })
    }

    pub fn matches(&self, path: &Path) -> bool {
        let options = MatchOptions { require_literal_separator: true, ..MatchOptions::new() };
        let mut candidates = path.ancestors().take_while(|ancestor| !self.base.starts_with(ancestor));
        candidates.any(|candidate| {
            [relative(candidate, &self.base), slashed(candidate)].iter().enumerate().any(|(is_absolute, text)| {
                (is_absolute == 1) == Path::new(self.pattern.as_str()).is_absolute()
                    && self.pattern.matches_with(text, options)
            })
        })
    }
}
