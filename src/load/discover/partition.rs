//! The folders that a run needs, and the batches into which they fall when nothing ties one to another.

use super::folder::Folder;
use super::folders::{Dirs, Folders};
use super::links::shared_files;
use super::read_folder::read_folder;
use crate::base::components::connected_components;
use crate::files::FileSystem;
use foldhash::HashMap;
use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

/// For each folder, the folders that seem to call it.
#[derive(Default)]
pub struct Callers(HashMap<OsString, Vec<PathBuf>>);

impl Callers {
    pub fn among(folders: &Folders) -> Self {
        let mut callers = Self::default();
        for folder in folders.all() {
            for callee in folder.local_callees() {
                callers.0.entry(callee.into()).or_default().push(folder.dir.clone());
            }
        }
        callers
    }

    pub fn is_called(&self, dir: &Path) -> bool {
        self.0.contains_key(dir.as_os_str())
    }

    /// These folders, and all that call them, directly or not.
    pub fn with_all_callers(&self, dirs: &BTreeSet<PathBuf>) -> BTreeSet<PathBuf> {
        let (mut found, mut open) = (BTreeSet::new(), Vec::from_iter(dirs.iter().map(PathBuf::as_path)));
        while let Some(dir) = open.pop() {
            if found.insert(dir.to_owned()) {
                open.extend(self.of(dir));
            }
        }
        found
    }

    fn of(&self, dir: &Path) -> impl Iterator<Item = &Path> {
        self.0.get(dir.as_os_str()).into_iter().flatten().map(PathBuf::as_path)
    }
}

/// The selected modules, those that share a file with them, all their callers, and all that any of these call.
///
/// A called folder that the search did not reach is read, and added to `folders`.
pub fn needed_modules(fs: &dyn FileSystem, folders: &mut Folders, selected: &Dirs, callers: &Callers) -> Dirs {
    let mut upwards: Vec<&Path> = Vec::new();
    for holders in shared_files(folders.all().iter()).into_values() {
        if holders.iter().any(|holder| selected.contains(&holder.folder.dir)) {
            upwards.extend(holders.iter().map(|holder| holder.folder.dir.as_path()));
        }
    }
    upwards.extend(selected.iter());
    let mut needed = Dirs::default();
    let mut downwards: Vec<PathBuf> = Vec::new();
    while let Some(dir) = upwards.pop() {
        if let Some(folder) = folders.get(dir)
            && folder.is_module()
            && needed.insert(dir)
        {
            upwards.extend(callers.of(dir));
            downwards.extend(folder.local_callees().cloned());
        }
    }
    while let Some(dir) = downwards.pop() {
        if folders.get(&dir).is_none()
            && let Ok(folder) = read_folder(fs, &dir)
        {
            folders.add(folder);
        }
        if let Some(folder) = folders.get(&dir)
            && folder.is_module()
            && needed.insert(&dir)
        {
            downwards.extend(folder.local_callees().cloned());
        }
    }
    needed
}

/// Groups the folders that calls or linked files tie together. The batches and their folders keep the order given.
pub fn partition<'a>(folders: &[&'a Folder]) -> Vec<Vec<&'a Folder>> {
    let mut ties: Vec<(&Path, &Path)> = Vec::new();
    for folder in folders {
        ties.extend(folder.local_callees().map(|callee| (folder.dir.as_path(), callee.as_path())));
    }
    for holders in shared_files(folders.iter().copied()).values() {
        for (one, next) in holders.iter().zip(holders.iter().skip(1)) {
            ties.push((&one.folder.dir, &next.folder.dir));
        }
    }
    let positions: HashMap<&OsStr, usize> =
        folders.iter().enumerate().map(|(position, folder)| (folder.dir.as_os_str(), position)).collect();
    let position_of = |dir: &Path| positions.get(dir.as_os_str()).copied();
    let ties = ties.into_iter().filter_map(|(one, other)| position_of(one).zip(position_of(other)));
    let batches = connected_components(folders.len(), ties);
    batches.into_iter().map(|batch| batch.into_iter().map(|position| folders[position]).collect()).collect()
}
