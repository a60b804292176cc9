//! Where the paths on the command line lie.

use crate::base::paths::normalize;
use crate::files::{RealDisk, folder_of, repository_of};
use glob::{MatchOptions, Pattern};
use std::path::{Path, PathBuf};

pub struct CheckedPaths(Vec<Checked>);

enum Checked {
    /// A folder and all below it.
    Tree(PathBuf),
    /// The folder of a file, without those below it.
    Module(PathBuf),
    Glob(PathBuf),
}

impl CheckedPaths {
    pub fn new(paths: &[PathBuf], cwd: &Path) -> Self {
        let checked = |path: &PathBuf| match dunce::canonicalize(path) {
            Ok(real) if real.is_dir() => Checked::Tree(real),
            Ok(real) => Checked::Module(folder_of(&real).to_owned()),
            Err(_) => Checked::Glob(normalize(&cwd.join(path))),
        };
        Self(paths.iter().map(checked).collect())
    }

    /// The root of a repository that holds all the paths, or else `folder`.
    ///
    /// The one around `folder` comes first, so that checking only a submodule does not change the root.
    pub fn repository_or(&self, folder: &Path) -> PathBuf {
        let paths = || self.0.iter().map(Checked::path);
        let mut repositories = [folder].into_iter().chain(paths()).filter_map(|dir| repository_of(&RealDisk, dir));
        repositories.find(|root| paths().all(|path| path.starts_with(root))).unwrap_or(folder).to_owned()
    }

    /// The folder need not exist any more.
    pub fn holds_module(&self, dir: &Path) -> bool {
        self.0.iter().any(|checked| match checked {
            Checked::Tree(top) => dir.starts_with(top),
            Checked::Module(own) => dir == own,
            Checked::Glob(glob) => {
                let options = MatchOptions { require_literal_separator: true, ..MatchOptions::new() };
                let Ok(pattern) = Pattern::new(&glob.to_string_lossy()) else { return false };
                dir.ancestors().any(|ancestor| pattern.matches_path_with(ancestor, options))
            }
        })
    }
}

impl Checked {
    fn path(&self) -> &Path {
        match self {
            Self::Tree(path) | Self::Module(path) | Self::Glob(path) => path,
        }
    }
}
