//! The folders that a run needs, and the parts into which they fall when nothing ties one to another.

use super::folder::{Folder, FoundFile};
use super::folders::{Dirs, Folders};
use super::links::sharing;
use foldhash::HashMap;
use petgraph::unionfind::UnionFind;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

/// The folders that seem to call each one.
pub type Callers = HashMap<OsString, Vec<PathBuf>>;

pub fn callers_by_outline(folders: &Folders) -> Callers {
    let mut callers = Callers::default();
    for folder in folders.all() {
        folder.local_callees().for_each(|callee| callers.entry(callee.into()).or_default().push(folder.dir.clone()));
    }
    callers
}

/// The selected modules, those that share a file with them, all their callers, and all that any of these call.
pub fn needed(folders: &mut Folders, selected: &Dirs, callers: &Callers) -> Dirs {
    let is_selected = |(folder, _): &(&Folder, &FoundFile)| selected.contains(&folder.dir);
    let sharing = sharing(folders.all().iter()).into_values().filter(|holders| holders.iter().any(is_selected));
    let mut open: Vec<&Path> =
        sharing.flatten().map(|(folder, _)| folder.dir.as_path()).chain(selected.iter()).collect();
    let (mut needed, mut below) = (Dirs::default(), Vec::new());
    while let Some(dir) = open.pop() {
        if let Some(folder) = folders.get(dir).filter(|folder| folder.is_module() && needed.insert(dir)) {
            open.extend(callers.get(dir.as_os_str()).into_iter().flatten().map(PathBuf::as_path));
            below.extend(folder.local_callees().cloned());
        }
    }
    while let Some(dir) = below.pop() {
        if folders.get(&dir).is_none() {
            Folder::read(&dir).into_iter().for_each(|folder| folders.add(folder));
        }
        if let Some(folder) = folders.get(&dir).filter(|folder| folder.is_module() && needed.insert(&dir)) {
            below.extend(folder.local_callees().cloned());
        }
    }
    needed
}

/// Folders that calls or linked files tie together. The parts and their folders keep the order given.
pub fn split<'a>(folders: &[&'a Folder]) -> Vec<Vec<&'a Folder>> {
    let positions: HashMap<&OsStr, usize> =
        folders.iter().enumerate().map(|(at, folder)| (folder.dir.as_os_str(), at)).collect();
    let mut ties = UnionFind::new(folders.len());
    let mut tie = |one: &Path, other: &Path| {
        if let Some((one, other)) = positions.get(one.as_os_str()).zip(positions.get(other.as_os_str())) {
            ties.union(*one, *other);
        }
    };
    folders.iter().for_each(|folder| folder.local_callees().for_each(|callee| tie(&folder.dir, callee)));
    for holders in sharing(folders.iter().copied()).values() {
        holders.windows(2).for_each(|pair| tie(&pair[0].0.dir, &pair[1].0.dir));
    }
    let (mut parts, mut numbers): (Vec<Vec<&Folder>>, HashMap<usize, usize>) = Default::default();
    for (folder, label) in folders.iter().zip(ties.into_labeling()) {
        let number = *numbers.entry(label).or_insert(parts.len());
        match parts.get_mut(number) {
            Some(part) => part.push(folder),
            None => parts.push(vec![folder]),
        }
    }
    parts
}
