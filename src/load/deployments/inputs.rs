//! Everything that was found or given beside the modules themselves.

use super::overrides::Overrides;
use crate::base::paths::relative;
use crate::load::config::Declared;
use crate::load::discover::{Callers, Dirs, Folders};
use crate::load::environment::Environment;
use crate::load::request::Migration;
use crate::load::tracked_files::TrackedFiles;
use std::path::{Path, PathBuf};

pub struct LoadInputs<'a> {
    pub files: &'a TrackedFiles<'a>,
    /// The folders and configuration files that could not be opened, and so may call any module.
    pub closed: Vec<PathBuf>,
    pub folders: &'a Folders,
    pub callers: &'a Callers,
    /// The modules within the paths.
    pub selected: &'a Dirs,
    /// The deployments in `.tfcodemod.toml`.
    pub declared: Vec<&'a Declared>,
    /// The modules that `.tfcodemod.toml` calls published.
    pub published: Vec<&'a PathBuf>,
    pub environment: &'a Environment,
    pub overrides: Overrides<'a>,
    /// The root that `moves` is run on. It counts as a root whatever it looks like.
    pub only_root: Option<&'a Path>,
    pub migration: Option<&'a Migration>,
}

impl LoadInputs<'_> {
    /// The path as messages give it.
    pub fn show(&self, path: &Path) -> String {
        relative(path, &self.files.cwd)
    }

    /// What `migrate` has learnt, if it is run on this root.
    pub fn migration_of(&self, dir: &Path) -> Option<&Migration> {
        self.migration.filter(|migration| migration.scope.root == dir)
    }

    /// Whether `migrate` has run the engine in this very folder, and not through a unit.
    pub fn is_planned_in(&self, dir: &Path) -> bool {
        self.migration_of(dir).is_some_and(|migration| migration.scope.unit.is_none())
    }

    pub fn has_local_state(&self, dir: &Path) -> bool {
        self.folders.get(dir).is_some_and(|folder| folder.has_state)
    }
}
