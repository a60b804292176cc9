//! The folders that may be called through a computed source, each with its callers.

use super::repositories::Repositories;
use super::var_file_index::VarFileIndex;
use crate::load::discover::{ComputedSource, Folder};
use foldhash::HashMap;
use std::collections::BTreeMap;
use std::path::Path;

/// One caller may be the module in question, which does not count. So two are enough.
const CALLERS_KEPT: usize = 2;

#[derive(Default)]
pub struct ComputedCallers<'a> {
    exactly: CallersByFolder<'a>,
    below: CallersByFolder<'a>,
    /// By the top of the repository.
    anywhere: CallersByFolder<'a>,
}

impl<'a> ComputedCallers<'a> {
    pub fn new(folders: &'a [Folder], repositories: &Repositories<'a>, var_files: &VarFileIndex<'_>) -> Self {
        let mut callers = Self::default();
        let mut trees = Vec::new();
        for folder in folders {
            let caller = folder.dir.as_path();
            for source in &folder.computed_sources {
                match source {
                    ComputedSource::Exactly(dir) => {
                        callers.exactly.add(dir, caller);
                    }
                    ComputedSource::Below(dir) => {
                        trees.push((dir.as_path(), caller));
                        // An input with `../` in it can take the source out of the folder with which it starts.
                        if var_files.may_climb(caller) {
                            callers.anywhere.add(repositories.top_of(caller), caller);
                        }
                    }
                    ComputedSource::Anywhere => {
                        callers.anywhere.add(repositories.top_of(caller), caller);
                    }
                }
            }
        }
        // A link within a tree brings its target within reach too.
        let links = folders.iter().flat_map(|folder| &folder.linked_folders);
        let links: BTreeMap<&Path, &Path> = links.map(|(link, target)| (link.as_path(), target.as_path())).collect();
        while let Some((dir, caller)) = trees.pop() {
            if callers.below.add(dir, caller) {
                let links_within = links.range(dir..).take_while(|(link, _)| link.starts_with(dir));
                trees.extend(links_within.map(|(_, target)| (*target, caller)));
            }
        }
        callers
    }

    /// A folder with a source that may be exactly `dir`.
    pub fn naming(&self, dir: &Path) -> Option<&'a Path> {
        self.exactly.of(dir).next()
    }

    /// Another folder, with a source that starts with `dir` or with a folder above it.
    pub fn starting_above(&self, dir: &Path) -> Option<&'a Path> {
        if self.below.0.is_empty() {
            return None;
        }
        dir.ancestors().flat_map(|tree| self.below.of(tree)).find(|caller| *caller != dir)
    }

    /// Another folder in the repository at `top`, with a source of which nothing is known.
    pub fn unbounded(&self, dir: &Path, top: &Path) -> Option<&'a Path> {
        self.anywhere.of(top).find(|caller| *caller != dir)
    }
}

#[derive(Default)]
struct CallersByFolder<'a>(HashMap<&'a Path, Vec<&'a Path>>);

impl<'a> CallersByFolder<'a> {
    /// Returns whether the caller was added.
    fn add(&mut self, dir: &'a Path, caller: &'a Path) -> bool {
        let known = self.0.entry(dir).or_default();
        if known.len() >= CALLERS_KEPT || known.contains(&caller) {
            return false;
        }
        known.push(caller);
        true
    }

    fn of(&self, dir: &Path) -> impl Iterator<Item = &'a Path> {
        self.0.get(dir).into_iter().flatten().copied()
    }
}
