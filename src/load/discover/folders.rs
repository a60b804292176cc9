//! Collections of folders.
//!
//! Their paths are canonical, so they are hashed as bytes, which is far quicker than by components.

use super::folder::Folder;
use foldhash::{HashMap, HashSet};
use std::collections::hash_map::Entry;
use std::ffi::OsString;
use std::path::Path;

#[derive(Default)]
pub struct Folders {
    /// In the order in which they were added.
    found: Vec<Folder>,
    positions: HashMap<OsString, usize>,
}

impl Folders {
    pub fn get(&self, dir: &Path) -> Option<&Folder> {
        self.found.get(*self.positions.get(dir.as_os_str())?)
    }

    pub fn all(&self) -> &[Folder] {
        &self.found
    }

    pub fn all_mut(&mut self) -> &mut [Folder] {
        &mut self.found
    }

    /// The folders with these paths, in the order of the paths.
    pub fn among(&self, dirs: &Dirs) -> Vec<&Folder> {
        let mut found: Vec<&Folder> = self.found.iter().filter(|folder| dirs.contains(&folder.dir)).collect();
        found.sort_by_key(|folder| &folder.dir);
        found
    }

    /// Does nothing if the folder is known already.
    pub fn add(&mut self, folder: Folder) {
        if let Entry::Vacant(entry) = self.positions.entry(folder.dir.clone().into()) {
            entry.insert(self.found.len());
            self.found.push(folder);
        }
    }
}

/// A set of folders' paths.
#[derive(Clone, Default)]
pub struct Dirs(HashSet<OsString>);

impl Dirs {
    /// Returns whether the path is new.
    pub fn insert(&mut self, dir: &Path) -> bool {
        self.0.insert(dir.into())
    }

    pub fn contains(&self, dir: &Path) -> bool {
        self.0.contains(dir.as_os_str())
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = &Path> {
        self.0.iter().map(Path::new)
    }

    pub fn retain(&mut self, keep: impl Fn(&Path) -> bool) {
        self.0.retain(|dir| keep(Path::new(dir)));
    }
}
