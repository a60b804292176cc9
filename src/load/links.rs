//! Files that several folders hold, through symbolic or hard links.

use super::folder::{Folder, FoundFile};
use super::folders::Folders;
use foldhash::HashMap;
use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

#[derive(PartialEq, Eq, Hash)]
pub enum Identity<'a> {
    Path(&'a OsStr),
    Inode((u64, u64)),
}

pub fn identity(file: &FoundFile) -> Identity<'_> {
    file.inode.map_or(Identity::Path(file.real().as_os_str()), Identity::Inode)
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

/// Drops folders such as `common/` that only hold the files which roots link to, and are no modules themselves.
pub fn drop_pools(folders: &mut Folders, is_called: impl Fn(&Path) -> bool) {
    let files = folders.all().iter().flat_map(|folder| &folder.configuration);
    let linked: BTreeSet<PathBuf> = files.filter_map(|file| file.target.clone()).collect();
    for folder in folders.all_mut().iter_mut().filter(|folder| folder.var_files.is_empty() && !folder.has_state) {
        let name = || folder.dir.file_name().unwrap_or_default().to_string_lossy();
        if folder.configuration.iter().all(|file| linked.contains(&file.path))
            && !is_called(&folder.dir)
            && ["base", "common", "shared", "template", "templates"].contains(&name().trim_start_matches(['_', '.']))
        {
            folder.configuration.clear();
        }
    }
}
