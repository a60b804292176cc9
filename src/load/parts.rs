//! The folders that a run needs, and the parts into which they fall when nothing ties one to another.

use super::folder::{Folder, FoundFile};
use super::folders::{Dirs, Folders};
use super::sources::Lead;
use foldhash::HashMap;
use petgraph::unionfind::UnionFind;
use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

/// The folders that seem to call each one.
pub type Callers = HashMap<OsString, Vec<PathBuf>>;

#[derive(PartialEq, Eq, Hash)]
pub enum Identity<'a> {
    Path(&'a OsStr),
    Inode((u64, u64)),
}

pub fn identity(file: &FoundFile) -> Identity<'_> {
    file.inode.map_or(Identity::Path(file.real().as_os_str()), Identity::Inode)
}

pub fn callers_by_outline(folders: &Folders) -> Callers {
    let mut callers = Callers::default();
    for folder in folders.all() {
        folder.local_callees().for_each(|callee| callers.entry(callee.into()).or_default().push(folder.dir.clone()));
    }
    callers
}

/// Drops folders such as `common/` that only hold the files which roots link to, and are no modules themselves.
pub fn drop_link_pools(folders: &mut Folders, callers: &Callers) {
    let files = folders.all().iter().flat_map(|folder| &folder.configuration);
    let linked: BTreeSet<PathBuf> = files.filter_map(|file| file.target.clone()).collect();
    for folder in folders.all_mut().iter_mut().filter(|folder| folder.var_files.is_empty() && !folder.has_state) {
        let name = || folder.dir.file_name().unwrap_or_default().to_string_lossy();
        if folder.configuration.iter().all(|file| linked.contains(&file.path))
            && !callers.contains_key(folder.dir.as_os_str())
            && ["base", "common", "shared", "template", "templates"].contains(&name().trim_start_matches(['_', '.']))
        {
            folder.configuration.clear();
        }
    }
}

/// The selected modules, those that share a file with them, all their callers, and all that any of these call.
pub fn needed(folders: &mut Folders, selected: &Dirs, callers: &Callers) -> Dirs {
    let is_selected = |(folder, _): &(&Folder, &FoundFile)| selected.contains(&folder.dir);
    let sharing = sharing(folders.all().iter()).into_values().filter(|holders| holders.iter().any(is_selected));
    let mut open: Vec<&Path> =
        sharing.flatten().map(|(folder, _)| folder.dir.as_path()).chain(selected.iter()).collect();
    let may_call_any = |folder: &&Folder| folder.leads.iter().any(|lead| !matches!(lead, Lead::To(_)));
    open.extend(folders.all().iter().filter(may_call_any).map(|folder| folder.dir.as_path()));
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

/// The files that have several names, each with all that these folders hold.
pub fn sharing<'a>(
    folders: impl Iterator<Item = &'a Folder> + Clone,
) -> HashMap<Identity<'a>, Vec<(&'a Folder, &'a FoundFile)>> {
    let files = folders.flat_map(|folder| folder.configuration.iter().map(move |file| (folder, file)));
    let links = files.clone().filter(|(_, file)| file.inode.is_some() || file.target.is_some());
    let mut sharing: HashMap<_, Vec<_>> = links.map(|(_, file)| (identity(file), Vec::new())).collect();
    let has_links = !sharing.is_empty();
    for (folder, file) in files.take_while(|_| has_links) {
        sharing.get_mut(&identity(file)).into_iter().for_each(|holders| holders.push((folder, file)));
    }
    sharing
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
