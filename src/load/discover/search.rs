//! Finding every folder that git does not ignore, and the variable files of roots in those that it does.
//!
//! The `ignore` crate matches the rules, but its walk does not fit here. It opens each `.gitignore` itself, with no limit
//! on size, and waits for ever if that is a pipe. It also never shows what it skips, while we need the ignored files of
//! each folder, and the names of its ignored subfolders.

use super::folder::Folder;
use super::read_folder::{read_folder, var_files_below};
use crate::base::source::Problem;
use crate::files::{FileSystem, repository_of};
use crate::load::conventions::COPY_FOLDERS;
use crate::load::ignore_rules::rules_of;
use crate::load::progress::Progress;
use ignore::gitignore::Gitignore;
use rayon::prelude::*;
use std::collections::LinkedList;
use std::path::{Path, PathBuf};

/// A list, so that joining what the subfolders give does not copy it again at each level.
type Found = LinkedList<Result<Folder, Problem>>;

/// Reads `root` and the folders below it, in the order of their paths. No link is followed.
pub fn search(fs: &dyn FileSystem, root: &Path, progress: &dyn Progress) -> Found {
    let top = repository_of(fs, root).unwrap_or(root);
    let parents = root.ancestors().skip(1).take_while(|dir| dir.starts_with(top));
    let rules: Vec<Gitignore> = parents.filter_map(|dir| rules_of(fs, dir, top)).collect();
    progress.begin("Reading", 1);
    Search { fs, progress, top, rules: rules.iter().rev().collect(), is_below_a_module: false }.descend(root)
}

/// The state of the search in one folder.
#[derive(Clone)]
struct Search<'a> {
    fs: &'a dyn FileSystem,
    progress: &'a dyn Progress,
    /// The top of the repository.
    top: &'a Path,
    /// The ignore files that apply, outermost first.
    rules: Vec<&'a Gitignore>,
    is_below_a_module: bool,
}

impl Search<'_> {
    fn descend(&self, dir: &Path) -> Found {
        let mut folder = match read_folder(self.fs, dir) {
            Ok(folder) => folder,
            Err(problem) => return Found::from([Err(problem)]),
        };
        let mut inner = self.clone();
        inner.is_below_a_module |= folder.is_module();
        if folder.is_repository {
            inner.top = dir;
            inner.rules.clear();
        }
        let needs_rules = !folder.subfolders.is_empty() && (folder.has_gitignore || folder.is_repository);
        let own_rules = if needs_rules { rules_of(self.fs, dir, inner.top) } else { None };
        inner.rules.extend(&own_rules);

        let names = folder.subfolders.iter().filter(|name| !COPY_FOLDERS.iter().any(|copies| name == copies));
        let (ignored, searched): (Vec<PathBuf>, Vec<PathBuf>) =
            names.map(|name| dir.join(name)).partition(|subfolder| inner.is_ignored(subfolder));
        if inner.is_below_a_module {
            // A stock ignore file for Python hides `env/`, and variable files are also kept out of git on purpose.
            folder.var_files.extend(ignored.iter().flat_map(|subfolder| var_files_below(self.fs, subfolder)));
        }
        self.progress.grow(searched.len());
        self.progress.step();

        let below: Vec<Found> = searched.par_iter().map(|subfolder| inner.descend(subfolder)).collect();
        let mut found = Found::from([Ok(folder)]);
        for mut more in below {
            found.append(&mut more);
        }
        found
    }

    /// The nearest rule that matches decides.
    fn is_ignored(&self, dir: &Path) -> bool {
        let mut verdicts = self.rules.iter().rev().map(|rules| rules.matched(dir, true));
        verdicts.find(|verdict| !verdict.is_none()).is_some_and(|verdict| verdict.is_ignore())
    }
}
