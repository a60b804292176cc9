//! Files that several folders hold, through symbolic or hard links.

use super::folder::{Folder, FoundFile};
use super::folders::Folders;
use crate::files::Inode;
use crate::load::conventions::LINK_POOL_FOLDERS;
use foldhash::HashMap;
use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

/// What all the names of one file have in common.
#[derive(PartialEq, Eq, Hash)]
pub enum Identity<'a> {
    Path(&'a OsStr),
    Inode(Inode),
}

impl<'a> Identity<'a> {
    pub fn of(file: &'a FoundFile) -> Self {
        match file.inode {
            Some(inode) => Self::Inode(inode),
            None => Self::Path(file.real_path().as_os_str()),
        }
    }
}

/// One name of a shared file.
pub struct Holder<'a> {
    pub folder: &'a Folder,
    pub file: &'a FoundFile,
}

/// The files that have several names, each with its names in these folders.
pub fn shared_files<'a>(folders: impl Iterator<Item = &'a Folder> + Clone) -> HashMap<Identity<'a>, Vec<Holder<'a>>> {
    let all = folders.flat_map(|folder| folder.configuration.iter().map(move |file| Holder { folder, file }));
    let links = all.clone().filter(|holder| holder.file.inode.is_some() || holder.file.target.is_some());
    let mut shared: HashMap<_, Vec<_>> = links.map(|link| (Identity::of(link.file), Vec::new())).collect();
    if shared.is_empty() {
        return shared;
    }
    // The target of a symbolic link is a holder too, though nothing marks it as one.
    for holder in all {
        if let Some(holders) = shared.get_mut(&Identity::of(holder.file)) {
            holders.push(holder);
        }
    }
    shared
}

/// Empties folders such as `common/` that only hold the files which roots link to, and are not modules themselves.
pub fn drop_link_pools(folders: &mut Folders, is_called: impl Fn(&Path) -> bool) {
    let files = folders.all().iter().flat_map(|folder| &folder.configuration);
    let targets: BTreeSet<PathBuf> = files.filter_map(|file| file.target.clone()).collect();
    for folder in folders.all_mut() {
        let may_be_deployed = !folder.var_files.is_empty() || folder.has_state;
        if !may_be_deployed
            && folder.configuration.iter().all(|file| targets.contains(&file.path))
            && !is_called(&folder.dir)
            && is_named_like_a_pool(&folder.dir)
        {
            folder.configuration.clear();
        }
    }
}

fn is_named_like_a_pool(dir: &Path) -> bool {
    let name = dir.file_name().unwrap_or_default().to_string_lossy();
    LINK_POOL_FOLDERS.contains(&name.trim_start_matches(['_', '.']))
}
