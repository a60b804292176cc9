//! Finding the `.tfcodemod.toml` files that apply to a run.

use super::file::Config;
use crate::base::source::Problem;
use crate::load::conventions::CONFIG_FILE;
use crate::load::discover::{Folders, PathArgument};
use crate::load::tracked_files::TrackedFiles;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

/// By the folder that holds each.
pub type Configs = BTreeMap<PathBuf, Config>;

/// Reads those in the folders that were searched, and the nearest one above each path.
pub fn read_configs(
    files: &TrackedFiles<'_>,
    folders: &Folders,
    arguments: &[PathArgument],
) -> Result<Configs, Problem> {
    let found = folders.all().iter().filter(|folder| folder.has_config);
    let mut dirs: BTreeSet<&Path> = found.map(|folder| folder.dir.as_path()).collect();
    for place in arguments.iter().flat_map(PathArgument::places) {
        dirs.extend(place.ancestors().find(|dir| files.fs.is_file(&dir.join(CONFIG_FILE))));
    }
    dirs.into_iter().map(|dir| Ok((dir.to_owned(), Config::read(files, dir)?))).collect()
}
