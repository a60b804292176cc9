//! The PATH arguments.

use super::folder::Folder;
use super::folders::Folders;
use super::globs::matches_of;
use crate::base::paths::is_within;
use crate::files::{FileSystem, folder_of, leaves_its_repository};
use anyhow::{Context, Result, bail};
use std::path::{Path, PathBuf};

/// One argument, and the folders that it names.
pub struct PathArgument {
    pub text: String,
    /// Whether it is a path and not a glob. Such a folder is searched even if git ignores it.
    pub is_literal: bool,
    /// The folders that it names. Everything below them is selected too.
    trees: Vec<PathBuf>,
    /// The folders of the files that it names.
    folders: Vec<PathBuf>,
    /// The folders that it reaches through a link out of a repository. Nothing may be written there.
    escapes: Vec<PathBuf>,
}

impl PathArgument {
    pub fn expand(fs: &dyn FileSystem, cwd: &Path, argument: &Path) -> Result<Self> {
        let text = argument.to_string_lossy().into_owned();
        let is_literal = fs.exists(&cwd.join(argument));
        let matches = if is_literal {
            vec![argument.to_owned()]
        } else {
            matches_of(fs, cwd, &text).with_context(|| format!("`{text}` is neither a path nor a valid glob"))?
        };
        if matches.is_empty() {
            bail!("`{text}` matches nothing; check the path, and put a glob in quotes");
        }
        let mut expanded = Self { text, is_literal, trees: Vec::new(), folders: Vec::new(), escapes: Vec::new() };
        for given in matches {
            let path = cwd.join(&given);
            let is_dir = fs.is_dir(&path);
            let folder = if is_dir { &path } else { folder_of(&path) };
            let real = fs.canonicalize(folder).with_context(|| format!("cannot read `{}`", given.display()))?;
            if leaves_its_repository(fs, folder) {
                expanded.escapes.push(real.clone());
            }
            if is_dir {
                expanded.trees.push(real);
            } else {
                expanded.folders.push(real);
            }
        }
        expanded.folders.dedup();
        Ok(expanded)
    }

    /// The folders that it names, or whose files it names.
    pub fn places(&self) -> impl Iterator<Item = &Path> {
        self.trees.iter().chain(&self.folders).map(PathBuf::as_path)
    }

    pub fn escapes_to(&self, dir: &Path) -> bool {
        self.escapes.iter().any(|target| dir.starts_with(target))
    }

    pub fn selects(&self, dir: &Path) -> bool {
        self.selects_all_below(dir) || self.folders.iter().any(|folder| folder.as_os_str() == dir.as_os_str())
    }

    pub fn selects_all_below(&self, dir: &Path) -> bool {
        self.trees.iter().any(|tree| is_within(dir, tree))
    }

    pub fn selected_among<'f>(&self, folders: &'f Folders) -> Vec<&'f Folder> {
        if self.trees.is_empty() {
            // A hook may pass thousands of files, so each must not cost a pass over all folders.
            return self.folders.iter().filter_map(|dir| folders.get(dir)).collect();
        }
        folders.all().iter().filter(|folder| self.selects(&folder.dir)).collect()
    }
}
