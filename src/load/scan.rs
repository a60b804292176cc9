//! The folders around a run's paths, once what an interrupted `fix` left there is undone.

use super::arguments::PathArgument;
use super::folder::Folder;
use super::folders::Folders;
use super::{Progress, Request, search};
use crate::base::paths::normalize;
use crate::base::source::Problem;
use crate::files::{self};
use crate::write;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

pub struct Scan {
    pub folders: Folders,
    /// The folders and configuration files that could not be opened.
    pub closed: Vec<PathBuf>,
    /// Only those within the paths.
    pub problems: Vec<Problem>,
}

impl Scan {
    pub fn new(
        request: &Request,
        arguments: &[PathArgument],
        cwd: &Path,
        progress: &dyn Progress,
    ) -> Result<Self, Problem> {
        let is_in_paths = |path: &Path| arguments.iter().any(|argument| argument.selects(path));
        let (mut folders, mut problems) = scan_around(arguments, cwd, progress);
        let script_dir = request.script_dir.as_ref().map(|dir| normalize(&cwd.join(dir)));
        let is_ours = |folder: &&Folder| script_dir.as_ref() == Some(&folder.dir) || is_in_paths(&folder.dir);
        let leftovers = folders.all().iter().filter(|folder| folder.has_leftovers).filter(is_ours);
        let leftovers: Vec<PathBuf> = leftovers.map(|folder| folder.dir.clone()).collect();
        if request.is_writing && !leftovers.is_empty() {
            write::recover(&leftovers)?;
            (folders, problems) = scan_around(arguments, cwd, progress);
        }
        let closed = problems.iter().map(|problem| problem.path.clone());
        let closed = closed.chain(folders.all().iter().filter_map(|folder| folder.closed.clone())).collect();
        problems.retain(|problem| is_in_paths(&problem.path));
        Ok(Self { folders, closed, problems })
    }
}

fn scan_around(arguments: &[PathArgument], cwd: &Path, progress: &dyn Progress) -> (Folders, Vec<Problem>) {
    let around: BTreeSet<&Path> =
        arguments.iter().flat_map(PathArgument::places).map(|dir| files::search_root(dir, cwd)).collect();
    let named =
        arguments.iter().filter(|argument| argument.is_literal).flat_map(PathArgument::places).map(PathBuf::as_path);
    let (mut folders, mut problems) = (Folders::default(), Vec::new());
    for root in around.into_iter().chain(named) {
        let found = if folders.get(root).is_some() { Vec::new() } else { search::search(root, progress) };
        let readable = found.into_iter().filter_map(|found| found.map_err(|problem| problems.push(problem)).ok());
        readable.for_each(|folder| folders.add(folder));
    }
    (folders, problems)
}
