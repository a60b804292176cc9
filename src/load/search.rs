//! Finding every folder that git does not ignore, and the variable files of roots in those that it does.

use super::Progress;
use super::folder::{COPY_FOLDERS, Folder, var_files_below};
use super::ignore_rules::rules_of;
use crate::base::source::Problem;
use crate::files::repository_of;
use ignore::gitignore::Gitignore;
use rayon::prelude::*;
use std::collections::LinkedList;
use std::path::Path;

/// What a folder takes from those above it.
struct Above<'a> {
    /// The ignore files that apply, outermost first.
    rules: Vec<&'a Gitignore>,
    has_module: bool,
}

/// Each folder is read once, for its files and for the way on. No link is followed.
pub fn search(root: &Path, progress: &dyn Progress) -> Vec<Result<Folder, Problem>> {
    let top = repository_of(root).unwrap_or(root);
    let mut above: Vec<&Path> = root.ancestors().skip(1).take_while(|dir| dir.starts_with(top)).collect();
    above.reverse();
    let inherited: Vec<Gitignore> = above.into_iter().filter_map(|dir| rules_of(dir, dir == top)).collect();
    progress.begin("Reading", 1);
    descend(root, &Above { rules: inherited.iter().collect(), has_module: false }, progress).into_iter().collect()
}

fn descend(dir: &Path, above: &Above<'_>, progress: &dyn Progress) -> LinkedList<Result<Folder, Problem>> {
    let mut folder = match Folder::read(dir) {
        Ok(folder) => folder,
        Err(problem) => return [Err(problem)].into(),
    };
    let names = std::mem::take(&mut folder.subfolders);
    let has_rules = !names.is_empty() && (folder.has_gitignore || folder.is_repository);
    let own = has_rules.then(|| rules_of(dir, folder.is_repository)).flatten();
    let inherited = if folder.is_repository { &[] } else { &above.rules[..] };
    let here = Above {
        rules: inherited.iter().copied().chain(&own).collect(),
        has_module: above.has_module || folder.is_module(),
    };
    let is_ignored = |dir: &Path| {
        let verdict = here.rules.iter().rev().map(|rules| rules.matched(dir, true)).find(|verdict| !verdict.is_none());
        verdict.is_some_and(|verdict| verdict.is_ignore())
    };
    let below =
        names.iter().filter(|name| !COPY_FOLDERS.iter().any(|skipped| name == skipped)).map(|name| dir.join(name));
    let (ignored, below): (Vec<_>, Vec<_>) = below.partition(|dir| is_ignored(dir));
    if here.has_module {
        // A stock ignore file for Python hides `env/`, and such files are also kept out of git on purpose.
        folder.var_files.extend(ignored.iter().flat_map(|dir| var_files_below(dir)));
    }
    progress.grow(below.len());
    progress.step();
    let joined = |mut first: LinkedList<_>, mut second| {
        first.append(&mut second);
        first
    };
    joined(
        [Ok(folder)].into(),
        below.par_iter().map(|dir| descend(dir, &here, progress)).reduce(LinkedList::new, joined),
    )
}
