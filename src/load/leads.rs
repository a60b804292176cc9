//! The folders that may be called through a source that is computed.

use super::folder::Folder;
use super::sources::Lead;
use foldhash::HashMap;
use std::collections::BTreeMap;
use std::path::Path;

/// The first two callers. One may be the module in question, which does not count.
type Callers<'a> = HashMap<&'a Path, Vec<&'a Path>>;

#[derive(Default)]
pub struct Leads<'a> {
    to: Callers<'a>,
    below: Callers<'a>,
    /// By the top of the repository.
    anywhere: Callers<'a>,
}

/// Whether the caller is new there.
fn note<'a>(callers: &mut Callers<'a>, place: &'a Path, caller: &'a Path) -> bool {
    let known = callers.entry(place).or_default();
    let is_new = known.len() < 2 && !known.contains(&caller);
    known.extend(is_new.then_some(caller));
    is_new
}

impl<'a> Leads<'a> {
    /// `may_climb` tells whether a folder's inputs could take a source out of the folder with which it starts.
    pub fn new(
        folders: &'a [Folder],
        top_of: impl Fn(&'a Path) -> &'a Path,
        may_climb: impl Fn(&Path) -> bool,
    ) -> Self {
        let (mut leads, mut open) = (Self::default(), Vec::new());
        for folder in folders.iter().filter(|folder| !folder.leads.is_empty()) {
            let (caller, may_climb) = (folder.dir.as_path(), may_climb(&folder.dir));
            for lead in &folder.leads {
                match lead {
                    Lead::To(dir) => _ = note(&mut leads.to, dir, caller),
                    Lead::Below(dir) => open.push((dir.as_path(), caller)),
                    Lead::Anywhere => {}
                }
                if *lead == Lead::Anywhere || (may_climb && matches!(lead, Lead::Below(_))) {
                    note(&mut leads.anywhere, top_of(caller), caller);
                }
            }
        }
        let links = folders.iter().flat_map(|folder| &folder.linked_folders);
        let links: BTreeMap<&Path, &Path> = links.map(|(link, target)| (link.as_path(), target.as_path())).collect();
        while let Some((dir, caller)) = open.pop() {
            if note(&mut leads.below, dir, caller) {
                let below = links.range(dir..).take_while(|(link, _)| link.starts_with(dir));
                open.extend(below.map(|(_, target)| (*target, caller)));
            }
        }
        leads
    }

    /// A folder with a source that may be exactly this one.
    pub fn naming(&self, dir: &Path) -> Option<&'a Path> {
        self.to.get(dir)?.first().copied()
    }

    /// Another folder, with a source that starts with this one or with one above it.
    pub fn starting_above(&self, dir: &Path) -> Option<&'a Path> {
        let places = dir.ancestors().take_while(|_| !self.below.is_empty());
        places.filter_map(|place| self.below.get(place)).flatten().copied().find(|caller| *caller != dir)
    }

    /// Another folder in the repository, with a source of which nothing is known.
    pub fn unbounded(&self, dir: &Path, top: &Path) -> Option<&'a Path> {
        self.anywhere.get(top)?.iter().copied().find(|caller| *caller != dir)
    }
}
