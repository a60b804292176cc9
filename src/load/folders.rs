//! Collections of folders. Their paths are canonical, so they compare as bytes, which is far quicker than by components.

use super::folder::Folder;
use foldhash::{HashMap, HashSet};
use std::ffi::OsString;
use std::path::Path;

#[derive(Default)]
pub struct Folders {
    /// Each search gives its folders in the order of their paths.
    found: Vec<Folder>,
    positions: HashMap<OsString, usize>,
}

impl Folders {
    pub fn get(&self, dir: &Path) -> Option<&Folder> {
        self.positions.get(dir.as_os_str()).map(|position| &self.found[*position])
    }

    pub fn all(&self) -> &[Folder] {
        &self.found
    }

    /// In the order of their paths.
    pub fn among(&self, dirs: &Dirs) -> Vec<&Folder> {
        let mut found: Vec<&Folder> = self.found.iter().filter(|folder| dirs.contains(&folder.dir)).collect();
        found.sort_by_key(|folder| &folder.dir);
        found
    }

    pub fn all_mut(&mut self) -> &mut [Folder] {
        &mut self.found
    }

    /// Keeps the first of a folder that is found twice.
    pub fn add(&mut self, folder: Folder) {
        if *self.positions.entry(folder.dir.clone().into()).or_insert(self.found.len()) == self.found.len() {
            self.found.push(folder);
        }
    }
}

#[derive(Clone, Default)]
pub struct Dirs(HashSet<OsString>);

impl Dirs {
    pub fn insert(&mut self, dir: &Path) -> bool {
        !self.contains(dir) && self.0.insert(dir.into())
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

/// Whether `dir` is `top` or lies below it.
pub fn is_within(dir: &Path, top: &Path) -> bool {
    let top = top.as_os_str().as_encoded_bytes();
    let is_separator = |byte: Option<&u8>| byte.is_none_or(|byte| std::path::is_separator(char::from(*byte)));
    dir.as_os_str()
        .as_encoded_bytes()
        .strip_prefix(top)
        .is_some_and(|rest| is_separator(rest.first()) || is_separator(top.last()))
}
