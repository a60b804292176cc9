//! What lies around each folder, as far as that is known before any module is parsed.

use super::computed_callers::ComputedCallers;
use super::inputs::LoadInputs;
use super::remote_sources::{names_a_repository, subfolder_of};
use super::repositories::Repositories;
use super::var_file_index::VarFileIndex;
use crate::load::config::Declared;
use crate::load::terragrunt::{Unit, UnitSource};
use crate::load::var_file::VarFile;
use foldhash::HashMap;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

pub struct RepoIndex<'a> {
    pub inputs: &'a LoadInputs<'a>,
    pub repositories: Repositories<'a>,
    pub var_files: VarFileIndex<'a>,
    pub computed_callers: ComputedCallers<'a>,
    /// The units whose source we cannot follow, by as much of its ending as is known.
    pub unresolved_units: BTreeMap<&'a str, Vec<&'a Unit>>,
    /// For each ending of a source, a unit that generates such a module call.
    pub generated_calls: BTreeMap<&'a str, &'a Unit>,
    /// By the folder of the root.
    declared: HashMap<&'a Path, Vec<&'a Declared>>,
    /// By the folder of the module that they deploy.
    local_units: HashMap<&'a Path, Vec<&'a Unit>>,
    /// The sources that name a folder in a repository, by that folder.
    remote_sources: HashMap<&'a str, BTreeSet<&'a str>>,
    /// For the top of each repository, something in it that could not be opened.
    closed: HashMap<&'a Path, &'a Path>,
}

impl<'a> RepoIndex<'a> {
    pub fn new(inputs: &'a LoadInputs<'a>, var_files: &'a [VarFile], units: &'a [Unit]) -> Self {
        let repositories = Repositories::new(inputs.files.fs, inputs.folders);
        let var_files = VarFileIndex::new(inputs, &repositories, var_files);
        let mut index = Self {
            inputs,
            computed_callers: ComputedCallers::new(inputs.folders.all(), &repositories, &var_files),
            repositories,
            var_files,
            unresolved_units: BTreeMap::new(),
            generated_calls: BTreeMap::new(),
            declared: HashMap::default(),
            local_units: HashMap::default(),
            remote_sources: HashMap::default(),
            closed: HashMap::default(),
        };
        for source in inputs.folders.all().iter().flat_map(|folder| &folder.remote_sources) {
            if let Some(subfolder) = subfolder_of(source)
                && names_a_repository(source)
            {
                index.remote_sources.entry(subfolder).or_default().insert(source);
            }
        }
        for declared in &inputs.declared {
            index.declared.entry(&declared.root).or_default().push(declared);
        }
        for path in &inputs.closed {
            index.add_closed(path);
        }
        for unit in units {
            index.add_unit(unit);
        }
        index
    }

    fn add_unit(&mut self, unit: &'a Unit) {
        match &unit.source {
            UnitSource::Local { module, .. } => self.local_units.entry(module).or_default().push(unit),
            UnitSource::Elsewhere(ending) => self.unresolved_units.entry(ending).or_default().push(unit),
        }
        for ending in &unit.effects.calls {
            self.generated_calls.insert(ending, unit);
        }
        if unit.is_closed {
            self.add_closed(&unit.dir);
        }
    }

    fn add_closed(&mut self, path: &'a Path) {
        if let Some(top) = self.repositories.top_above(path) {
            self.closed.entry(top).or_insert(path);
        }
    }

    /// The deployments that `.tfcodemod.toml` declares for this root.
    pub fn declared_for(&self, root: &Path) -> &[&'a Declared] {
        self.declared.get(root).map_or(&[], Vec::as_slice)
    }

    /// The units that deploy this module.
    pub fn units_of(&self, module: &Path) -> &[&'a Unit] {
        self.local_units.get(module).map_or(&[], Vec::as_slice)
    }

    /// The remote sources that have this folder after their `//`.
    pub fn remote_sources_with(&self, subfolder: &str) -> impl Iterator<Item = &'a str> {
        self.remote_sources.get(subfolder).into_iter().flatten().copied()
    }

    /// Something in the repository of `dir` that could not be opened.
    pub fn closed_near(&self, dir: &Path) -> Option<&'a Path> {
        self.closed.get(self.repositories.top_of(dir)).copied()
    }
}
