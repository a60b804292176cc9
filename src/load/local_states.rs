//! The states in a root's own folder, which a first `init` would take for old ones and move into the backend.

use super::config::Declared;
use super::conventions::{LOCAL_STATE_FILE, WORKSPACES_FOLDER};
use super::discover::{Folder, parse_detached};
use crate::files::{FileSystem, WalkOptions};
use crate::model::module::{Extent, Module};
use std::path::PathBuf;

/// A state that `init` may copy and then empty, if it is run for one of these deployments in a new data folder.
pub fn state_that_init_would_move(fs: &dyn FileSystem, root: &Folder, declared: &[Declared]) -> Option<PathBuf> {
    let files = root.configuration.iter().filter_map(|file| parse_detached(file, Extent::Settings));
    let module = Module::new(root.dir.clone(), files.collect());
    let mut backends = module.top_level("terraform").flat_map(|settings| settings.body.blocks_of("backend"));
    // Such a backend keeps its states in these very files.
    let is_plainly_local = module.backend()? == "local"
        && backends.all(|backend| backend.label() == "local" && backend.body.attributes.is_empty())
        && declared.iter().all(|deployment| deployment.backend_config.is_empty());
    if declared.is_empty() || is_plainly_local {
        return None;
    }
    let of_workspaces = fs.walk(&root.dir.join(WORKSPACES_FOLDER), WalkOptions::default()).flatten();
    let mut states = [root.dir.join(LOCAL_STATE_FILE)].into_iter().chain(of_workspaces.map(|entry| entry.path));
    // A state that is too large to read is not empty either.
    let is_empty = |path: &PathBuf| fs.read_plain(path).is_ok_and(|bytes| bytes.is_empty());
    states.find(|path| path.ends_with(LOCAL_STATE_FILE) && fs.is_file(path) && !is_empty(path))
}
