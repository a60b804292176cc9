//! Finding every folder that git does not ignore.

use super::Progress;
use super::folder::{Folder, STACK_FOLDER};
use crate::files::read_plain_file;
use crate::files::repository_of;
use crate::source::{BYTE_ORDER_MARK, Problem};
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use rayon::prelude::*;
use std::collections::LinkedList;
use std::path::Path;

const NOT_SEARCHED: [&str; 3] = [".terraform", ".terragrunt-cache", STACK_FOLDER];

/// The ignore files that apply in a folder, outermost first.
type Rules<'a> = [&'a Gitignore];

/// Each folder is read once, for its files and for the way on. No link is followed.
pub fn search(root: &Path, progress: &dyn Progress) -> Vec<Result<Folder, Problem>> {
    let top = repository_of(root).unwrap_or(root);
    let mut above: Vec<&Path> = root.ancestors().skip(1).take_while(|dir| dir.starts_with(top)).collect();
    above.reverse();
    let inherited: Vec<Gitignore> = above.into_iter().filter_map(|dir| rules_of(dir, dir == top)).collect();
    progress.begin("Reading", 1);
    descend(root, &inherited.iter().collect::<Vec<_>>(), progress).into_iter().collect()
}

fn descend(dir: &Path, inherited: &Rules<'_>, progress: &dyn Progress) -> LinkedList<Result<Folder, Problem>> {
    let mut folder = match Folder::read(dir) {
        Ok(folder) => folder,
        Err(problem) => return [Err(problem)].into(),
    };
    let names = std::mem::take(&mut folder.subfolders);
    let has_rules = !names.is_empty() && (folder.has_gitignore || folder.is_repository);
    let own = has_rules.then(|| rules_of(dir, folder.is_repository)).flatten();
    let rules: Vec<&Gitignore> = inherited.iter().copied().filter(|_| !folder.is_repository).chain(&own).collect();
    let is_ignored = |dir: &Path| {
        let verdict = rules.iter().rev().map(|rules| rules.matched(dir, true)).find(|verdict| !verdict.is_none());
        verdict.is_some_and(|verdict| verdict.is_ignore())
    };
    let below =
        names.iter().filter(|name| !NOT_SEARCHED.iter().any(|skipped| name == skipped)).map(|name| dir.join(name));
    let below: Vec<_> = below.filter(|dir| !is_ignored(dir)).collect();
    progress.grow(below.len());
    progress.step();
    let joined = |mut first: LinkedList<_>, mut second| {
        first.append(&mut second);
        first
    };
    joined(
        [Ok(folder)].into(),
        below.par_iter().map(|dir| descend(dir, &rules, progress)).reduce(LinkedList::new, joined),
    )
}

fn rules_of(dir: &Path, is_repository: bool) -> Option<Gitignore> {
    let mut builder = GitignoreBuilder::new(dir);
    let files = is_repository.then_some(".git/info/exclude").into_iter().chain([".gitignore"]);
    for bytes in files.filter_map(|name| read_plain_file(&dir.join(name)).ok()) {
        // Git too passes over a line that it cannot read.
        let text = String::from_utf8_lossy(&bytes);
        text.trim_start_matches(BYTE_ORDER_MARK).lines().for_each(|line| _ = builder.add_line(None, line));
    }
    builder.build().ok()
}
