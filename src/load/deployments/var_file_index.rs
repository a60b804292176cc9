//! The variable files of each root and each Terragrunt unit.

use super::inputs::LoadInputs;
use super::repositories::Repositories;
use super::var_file_owners::{LooseFile, Owners, Uncalled, module_above};
use crate::load::conventions::TEST_INPUT_FOLDERS;
use crate::load::discover::{Folder, Folders};
use crate::load::samples::is_a_sample;
use crate::load::var_file::VarFile;
use crate::model::module::Module;
use foldhash::HashMap;
use rayon::prelude::*;
use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::Path;

pub struct VarFileIndex<'a> {
    inputs: &'a LoadInputs<'a>,
    /// By the folder of their owner.
    real: HashMap<&'a OsStr, Vec<&'a VarFile>>,
    samples: HashMap<&'a OsStr, Vec<&'a VarFile>>,
    /// For each repository, the variables of the files that fit too many roots, each with one of those files.
    unplaced: HashMap<&'a OsStr, HashMap<&'a str, &'a Path>>,
}

/// The variable files of one folder. Samples are left out.
pub struct OwnFiles<'a> {
    /// Those that the engine reads by itself, in its order.
    pub automatic: Vec<&'a VarFile>,
    /// Those that must be passed with `-var-file`.
    pub named: Vec<&'a VarFile>,
}

impl<'a> VarFileIndex<'a> {
    pub fn new(inputs: &'a LoadInputs<'a>, repositories: &Repositories<'a>, files: &'a [VarFile]) -> Self {
        let mut placing = Placing { inputs, repositories, owned: Vec::new(), loose: BTreeMap::new() };
        for file in files {
            placing.add(file);
        }
        let mut index =
            Self { inputs, real: HashMap::default(), samples: HashMap::default(), unplaced: HashMap::default() };
        let mut uncalled = placing.uncalled_modules();
        let Placing { mut owned, loose, .. } = placing;
        for (top, files) in loose {
            let owners = uncalled.entry(top).or_default().owners_of(&files);
            for (owners, LooseFile { file, .. }) in owners.into_iter().zip(files) {
                match owners {
                    Owners::Known(roots) => owned.extend(roots.into_iter().map(|root| (root, file))),
                    Owners::TooMany => {
                        let variables = file.names.iter().map(|name| (name.as_str(), file.path.as_path()));
                        index.unplaced.entry(top).or_default().extend(variables);
                    }
                }
            }
        }
        // All lie in one slice, so this restores the order of the search, which keeps the files of a folder together.
        owned.sort_by_key(|(_, file)| std::ptr::from_ref(*file));
        // The engine reads an automatic file whatever it is called.
        let are_samples: Vec<bool> = owned
            .par_iter()
            .map(|(owner, file)| !file.is_automatic_in(&owner.dir) && is_a_sample(&file.path, &owner.dir))
            .collect();
        for ((owner, file), is_sample) in owned.into_iter().zip(are_samples) {
            let files = if is_sample { &mut index.samples } else { &mut index.real };
            files.entry(owner.dir.as_os_str()).or_default().push(file);
        }
        index
    }

    pub fn of(&self, dir: &Path) -> OwnFiles<'a> {
        let files = self.real.get(dir.as_os_str()).into_iter().flatten().copied();
        let (mut automatic, named): (Vec<_>, Vec<_>) = files.partition(|file| file.is_automatic_in(dir));
        automatic.sort_by_key(|file| file.automatic_rank());
        OwnFiles { automatic, named }
    }

    /// All the files of this folder, the samples too.
    pub fn with_samples(&self, dir: &Path) -> impl Iterator<Item = &'a VarFile> {
        [&self.real, &self.samples].map(|files| files.get(dir.as_os_str())).into_iter().flatten().flatten().copied()
    }

    /// A file that sets this variable, and that fits too many roots of the repository at `top`.
    pub fn unplaced_file(&self, top: &Path, variable: &str) -> Option<&'a Path> {
        self.unplaced.get(top.as_os_str())?.get(variable).copied()
    }

    /// Whether a file of this folder holds something like a path to a parent folder.
    pub fn may_climb(&self, dir: &Path) -> bool {
        self.real.get(dir.as_os_str()).is_some_and(|files| files.iter().any(|file| file.may_climb))
    }

    /// The root's variables that are set by a file which we cannot see or cannot place, each with the evidence in words.
    /// `top` is that of the root's repository.
    pub fn set_out_of_sight(&self, root: &Module, top: &Path) -> BTreeMap<String, String> {
        let mut signs = BTreeMap::new();
        if self.unplaced.contains_key(top.as_os_str()) {
            for (name, _) in root.variables() {
                let Some(file) = self.unplaced_file(top, name) else { continue };
                let sign = format!(
                    "is set in files such as {}, too many of which fit too many roots to tell whose they are",
                    self.inputs.show(file)
                );
                signs.insert(name.to_owned(), sign);
            }
        }
        for sample in self.samples.get(root.dir.as_os_str()).into_iter().flatten() {
            for name in sample.names.iter().filter(|name| root.variable(name).is_some()) {
                signs.entry(name.clone()).or_insert_with(|| {
                    let sample = self.inputs.show(&sample.path);
                    format!("the sample {sample} sets, so a file that cannot be seen here sets it too")
                });
            }
        }
        signs
    }
}

/// Sorts the files into those whose place shows their owner, and the loose ones.
struct Placing<'a, 'r> {
    inputs: &'a LoadInputs<'a>,
    repositories: &'r Repositories<'a>,
    owned: Vec<(&'a Folder, &'a VarFile)>,
    /// By the top of their repository.
    loose: BTreeMap<&'a OsStr, Vec<LooseFile<'a>>>,
}

impl<'a> Placing<'a, '_> {
    fn add(&mut self, file: &'a VarFile) {
        let folders = self.inputs.folders;
        let Some(folder) = file.path.ancestors().find_map(|dir| folders.get(dir)) else { return };
        if folder.has_unit {
            self.owned.push((folder, file));
            return;
        }
        let lies_in_a_module = folder.is_module() && file.path.parent() == Some(&folder.dir);
        if !lies_in_a_module {
            self.add_loose(folder, file);
            return;
        }
        self.owned.push((folder, file));
        let sets_a_variable_here = file.names.iter().any(|name| folder.declares(name));
        if !sets_a_variable_here && folder.holds_only_settings() {
            self.add_loose(folder, file);
        } else if let Some(root) = root_above_that_needs(file, folder, folders) {
            self.owned.push((root, file));
        }
    }

    fn add_loose(&mut self, folder: &'a Folder, file: &'a VarFile) {
        let top = self.repositories.top_of(&folder.dir);
        self.loose.entry(top.as_os_str()).or_default().push(LooseFile {
            file,
            above: module_above(self.inputs.folders, &folder.dir),
            is_for_tests: self.repositories.lies_in(&folder.dir, &TEST_INPUT_FOLDERS),
        });
    }

    /// The modules that may own a loose file, by the top of their repository.
    fn uncalled_modules(&self) -> HashMap<&'a OsStr, Uncalled<'a>> {
        let mut uncalled: HashMap<&OsStr, Uncalled<'_>> = HashMap::default();
        for folder in self.inputs.folders.all().iter().filter(|folder| folder.is_module()) {
            let top = self.repositories.top_of(&folder.dir).as_os_str();
            if self.loose.contains_key(top) && !self.inputs.callers.is_called(&folder.dir) {
                uncalled.entry(top).or_default().add(folder);
            }
        }
        uncalled
    }
}

/// A variable that the file's own folder has no use for may be meant for the root above it.
fn root_above_that_needs<'a>(file: &VarFile, folder: &Folder, folders: &'a Folders) -> Option<&'a Folder> {
    let unused = || file.names.iter().filter(|name| folder.holds_only_settings() || !folder.declares(name));
    if folder.is_repository || unused().next().is_none() {
        return None;
    }
    let root = module_above(folders, folder.dir.parent()?)?;
    if unused().any(|name| root.declares(name)) { Some(root) } else { None }
}
