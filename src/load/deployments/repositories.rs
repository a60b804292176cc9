//! The repository of each folder, and the folders on the way down from its top.

use crate::files::FileSystem;
use crate::load::conventions::{ENVIRONMENT_FOLDERS, PRODUCTION_FOLDER, TEST_OR_ENVIRONMENT_FOLDER};
use crate::load::discover::{Folder, Folders};
use foldhash::HashMap;
use std::ffi::OsStr;
use std::path::Path;

pub struct Repositories<'a> {
    fs: &'a dyn FileSystem,
    /// For each folder, the top of its repository. Outside a repository, it is the top of what was searched.
    tops: HashMap<&'a OsStr, &'a Path>,
}

impl<'a> Repositories<'a> {
    pub fn new(fs: &'a dyn FileSystem, folders: &'a Folders) -> Self {
        let mut parents_first: Vec<&Folder> = folders.all().iter().collect();
        parents_first.sort_by_key(|folder| folder.dir.as_os_str().len());
        let mut tops: HashMap<&OsStr, &Path> = HashMap::default();
        for folder in parents_first {
            let inherited = folder.dir.parent().and_then(|parent| tops.get(parent.as_os_str()).copied());
            let top = if folder.is_repository { &folder.dir } else { inherited.unwrap_or(&folder.dir) };
            tops.insert(folder.dir.as_os_str(), top);
        }
        Self { fs, tops }
    }

    /// A folder that was not read counts as its own top.
    pub fn top_of<'d>(&self, dir: &'d Path) -> &'d Path
    where
        'a: 'd,
    {
        self.tops.get(dir.as_os_str()).copied().unwrap_or(dir)
    }

    /// The top of the nearest folder at or above `path` that was read.
    pub fn top_above(&self, path: &Path) -> Option<&'a Path> {
        path.ancestors().find_map(|dir| self.tops.get(dir.as_os_str()).copied())
    }

    /// Whether `dir` is or lies in a folder with one of these names, within its repository.
    pub fn lies_in(&self, dir: &Path, names: &[&str]) -> bool {
        self.lies_in_below(self.top_of(dir), dir, names)
    }

    /// As [`Self::lies_in`], but only the folders below `top` count. An environment such as `envs/test` never does.
    pub fn lies_in_below(&self, top: &Path, dir: &Path, names: &[&str]) -> bool {
        let mut below_top = dir.ancestors().take_while(|folder| folder.as_os_str().len() > top.as_os_str().len());
        below_top.any(|folder| has_name_among(folder, names) && !self.is_test_environment(folder))
    }

    fn is_test_environment(&self, folder: &Path) -> bool {
        has_name_among(folder, &[TEST_OR_ENVIRONMENT_FOLDER])
            && (folder.parent().is_some_and(|parent| has_name_among(parent, &ENVIRONMENT_FOLDERS))
                || self.fs.is_dir(&folder.with_file_name(PRODUCTION_FOLDER)))
    }
}

fn has_name_among(folder: &Path, names: &[&str]) -> bool {
    folder.file_name().is_some_and(|own| names.iter().any(|name| own == *name))
}
