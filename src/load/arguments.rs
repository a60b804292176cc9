//! The PATH arguments, and the globs that exclude paths.

use super::folders::is_within;
use crate::base::paths::{normalize, relative, slashed};
use crate::files::leaves_its_repository;

use anyhow::{Context, Result, bail};
use glob::{MatchOptions, Pattern};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

/// One argument, and the folders that it names.
pub struct PathArgument {
    pub text: String,
    /// With everything below them.
    pub trees: Vec<PathBuf>,
    /// The folders of the files that it names.
    pub folders: Vec<PathBuf>,
    /// A path given outright is searched even if it is ignored.
    pub is_literal: bool,
    /// Those that it reaches through a link out of a repository, where nothing may be written.
    escapes: Vec<PathBuf>,
}

impl PathArgument {
    pub fn expand(argument: &Path) -> Result<Self> {
        let text = argument.to_string_lossy().into_owned();
        let is_literal = argument.exists();
        let matches: Vec<PathBuf> = match is_literal {
            true => vec![argument.to_owned()],
            false => matches_of(&text).with_context(|| format!("`{text}` is neither a path nor a valid glob"))?,
        };
        if matches.is_empty() {
            bail!("`{text}` matches nothing; check the path, and put a glob in quotes");
        }
        let mut expanded = Self { text, trees: Vec::new(), folders: Vec::new(), is_literal, escapes: Vec::new() };
        for path in matches {
            let folder = if path.is_dir() {
                &path
            } else {
                path.parent().filter(|parent| *parent != Path::new("")).unwrap_or(Path::new("."))
            };
            let real = dunce::canonicalize(folder).with_context(|| format!("cannot read `{}`", path.display()))?;
            expanded.escapes.extend(leaves_its_repository(folder).then(|| real.clone()));
            if path.is_dir() { &mut expanded.trees } else { &mut expanded.folders }.push(real);
        }
        expanded.folders.dedup();
        Ok(expanded)
    }

    pub fn places(&self) -> impl Iterator<Item = &PathBuf> {
        self.trees.iter().chain(&self.folders)
    }

    pub fn escapes_to(&self, dir: &Path) -> bool {
        self.escapes.iter().any(|target| dir.starts_with(target))
    }

    pub fn selects(&self, dir: &Path) -> bool {
        self.trees.iter().any(|tree| is_within(dir, tree))
            || self.folders.iter().any(|folder| folder.as_os_str() == dir.as_os_str())
    }
}

/// `**` follows each link once, since loops of them would give paths without end.
fn matches_of(glob: &str) -> Result<Vec<PathBuf>> {
    let pattern = Pattern::new(glob)?;
    let Some((start, _)) = glob.split_once("**") else {
        return Ok(glob::glob(glob)?.flatten().filter(|path| path.exists()).collect());
    };
    let tops: Vec<PathBuf> = if start.is_empty() { vec![".".into()] } else { glob::glob(start)?.flatten().collect() };
    let below = |top: &PathBuf| {
        let followed = Mutex::new(BTreeSet::new());
        let is_new = move |link: &Path| {
            followed.lock().is_ok_and(|mut followed| {
                followed.insert(
                    link.parent()
                        .and_then(|dir| dunce::canonicalize(dir).ok())
                        .zip(link.file_name().map(ToOwned::to_owned)),
                )
            })
        };
        let mut walk = ignore::WalkBuilder::new(top);
        walk.standard_filters(false).follow_links(true).sort_by_file_name(Ord::cmp);
        walk.filter_entry(move |entry| !entry.path_is_symlink() || is_new(entry.path())).build().flatten()
    };
    let options = MatchOptions { require_literal_separator: true, ..MatchOptions::new() };
    let is_match = |path: &PathBuf| {
        let plain = slashed(path.strip_prefix(".").unwrap_or(path));
        let spellings =
            [format!("./{plain}"), plain].into_iter().filter(|text| text.starts_with("./") == glob.starts_with("./"));
        spellings.flat_map(|text| [format!("{text}/"), text]).any(|text| {
            (!text.ends_with('/') || (glob.ends_with('/') && path.is_dir())) && pattern.matches_with(&text, options)
        })
    };
    let wanted = |path: &PathBuf| is_match(path) && if glob.ends_with("**") { path.is_dir() } else { path.exists() };
    Ok(tops.iter().flat_map(below).map(ignore::DirEntry::into_path).filter(wanted).collect())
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
