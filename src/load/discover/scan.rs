//! The folders around a run's paths.

use super::arguments::PathArgument;
use super::folders::Folders;
use super::search::search;
use crate::base::source::Problem;
use crate::files::{FileSystem, search_root};
use crate::load::progress::Progress;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

pub struct Scan {
    pub(in crate::load) folders: Folders,
    /// The folders and configuration files that could not be opened.
    pub(in crate::load) closed: Vec<PathBuf>,
    /// The folders within the paths that could not be read.
    pub problems: Vec<Problem>,
}

impl Scan {
    /// Searches the whole repository of each path, since callers and variable files may lie anywhere in it.
    pub(in crate::load) fn around(
        fs: &dyn FileSystem,
        arguments: &[PathArgument],
        cwd: &Path,
        progress: &dyn Progress,
    ) -> Self {
        let places = arguments.iter().flat_map(PathArgument::places);
        let repositories: BTreeSet<&Path> = places.map(|dir| search_root(fs, dir, cwd)).collect();
        // The search of its repository misses a named folder that git ignores.
        let named = arguments.iter().filter(|argument| argument.is_literal).flat_map(PathArgument::places);
        let mut folders = Folders::default();
        let mut problems = Vec::new();
        for root in repositories.into_iter().chain(named) {
            if folders.get(root).is_some() {
                continue;
            }
            for found in search(fs, root, progress) {
                match found {
                    Ok(folder) => folders.add(folder),
                    Err(problem) => problems.push(problem),
                }
            }
        }
        let mut closed: Vec<PathBuf> = problems.iter().map(|problem| problem.path.clone()).collect();
        closed.extend(folders.all().iter().filter_map(|folder| folder.closed.clone()));
        problems.retain(|problem| arguments.iter().any(|argument| argument.selects(&problem.path)));
        Self { folders, closed, problems }
    }
}
