//! What lies around each folder, as far as that is known before any module is parsed.

use super::config::Declared;
use super::estate::Estate;
use super::folder::Folder;
use super::leads::Leads;
use super::samples::is_a_sample;
use super::terragrunt::{Unit, UnitSource};
use super::var_file_owners::{LooseFile, Owners, Uncalled, module_above};
use super::var_files::VarFile;
use crate::base::paths::relative;
use crate::model::module::Module;
use foldhash::HashMap;
use rayon::prelude::*;

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::path::Path;

const ENVIRONMENT_FOLDERS: [&str; 7] = ["env", "envs", "environments", "live", "stages", "accounts", "variables"];

pub struct Surroundings<'a> {
    pub estate: &'a Estate<'a>,
    /// For each folder: the repository that holds it, or the top of what was searched.
    tops: HashMap<&'a OsStr, &'a Path>,
    var_files: HashMap<&'a OsStr, Vec<&'a VarFile>>,
    samples: HashMap<&'a OsStr, Vec<&'a VarFile>>,
    /// For each of `tops`, the variables of files that fit too many roots, each with one of those files.
    unplaced: HashMap<&'a OsStr, HashMap<&'a str, &'a Path>>,
    declared: HashMap<&'a Path, Vec<&'a Declared>>,
    local_units: HashMap<&'a Path, Vec<&'a Unit>>,
    /// Those whose source we cannot follow, by the ending that is known.
    pub(super) other_units: BTreeMap<&'a str, Vec<&'a Unit>>,
    /// For each ending of a source, a unit that generates such a module call.
    pub(super) generated_calls: BTreeMap<&'a str, &'a Unit>,
    /// The remote sources, by their folder parts.
    pub(super) remote_parts: HashMap<&'a str, BTreeSet<&'a str>>,
    pub(super) leads: Leads<'a>,
    /// For each of `tops`, something below it that could not be opened.
    pub(super) closed: HashMap<&'a Path, &'a Path>,
}

impl<'a> Surroundings<'a> {
    pub fn new(estate: &'a Estate<'a>, files: &'a [VarFile], units: &'a [Unit]) -> Self {
        let (tops, var_files, declared, local_units, other_units, generated_calls, remote_parts, leads, closed) =
            Default::default();
        let mut around = Self {
            estate,
            tops,
            var_files,
            declared,
            local_units,
            other_units,
            generated_calls,
            remote_parts,
            leads,
            closed,
            samples: HashMap::default(),
            unplaced: HashMap::default(),
        };
        let mut parents_first: Vec<&Folder> = estate.folders.all().iter().collect();
        parents_first.sort_by_key(|folder| folder.dir.as_os_str().len());
        for folder in parents_first {
            let above = folder.dir.parent().and_then(|parent| around.tops.get(parent.as_os_str()));
            around.tops.insert(
                folder.dir.as_os_str(),
                above.filter(|_| !folder.is_repository).copied().unwrap_or(&folder.dir),
            );
            for (part, source) in folder.remote_sources.iter().filter_map(|source| Some((folder_part(source)?, source)))
            {
                around
                    .remote_parts
                    .entry(part)
                    .or_default()
                    .extend(source.contains([':', '@']).then_some(source.as_str()));
            }
        }
        estate.declared.iter().for_each(|declared| around.declared.entry(&declared.root).or_default().push(declared));
        for unit in units {
            match &unit.source {
                UnitSource::Local { module, .. } => around.local_units.entry(module).or_default().push(unit),
                UnitSource::Elsewhere(end) => around.other_units.entry(end).or_default().push(unit),
            }
            around.generated_calls.extend(unit.effects.calls.iter().map(|end| (end.as_str(), unit)));
        }
        for path in estate.closed.iter().chain(units.iter().filter(|unit| unit.is_closed).map(|unit| &unit.dir)) {
            if let Some(top) = path.ancestors().find_map(|dir| around.tops.get(dir.as_os_str())) {
                around.closed.entry(top).or_insert(path);
            }
        }
        around.assign(files);
        let top_of = |dir: &'a Path| around.tops.get(dir.as_os_str()).copied().unwrap_or(dir);
        let may_climb = |dir: &Path| {
            around.var_files.get(dir.as_os_str()).is_some_and(|files| files.iter().any(|file| file.may_climb))
        };
        around.leads = Leads::new(estate.folders.all(), top_of, may_climb);
        around
    }

    fn assign(&mut self, files: &'a [VarFile]) {
        let folders = self.estate.folders;
        let mut loose: BTreeMap<&'a OsStr, Vec<LooseFile<'a>>> = BTreeMap::new();
        let mut owned: Vec<(&'a Folder, &'a VarFile)> = Vec::new();
        for file in files {
            let Some(folder) = file.path.ancestors().find_map(|dir| folders.get(dir)) else { continue };
            let lies_in_it = folder.has_unit || (folder.is_module() && file.path.parent() == Some(&folder.dir));
            let is_stray = || !folder.has_unit && folder.holds_only_settings();
            if lies_in_it {
                owned.push((folder, file));
            }
            if !lies_in_it || (is_stray() && !file.names.iter().any(|name| folder.declares(name))) {
                // `test` is as often the name of an environment.
                let is_for_tests = self.is_within(&folder.dir, &["examples", "tests", "fixtures", "testdata"]);
                let top = self.tops.get(folder.dir.as_os_str()).copied().unwrap_or(&folder.dir).as_os_str();
                loose.entry(top).or_default().push(LooseFile {
                    file,
                    above: module_above(folders, &folder.dir),
                    is_for_tests,
                });
            } else if !folder.has_unit && !folder.is_repository {
                // What its own folder has no use for is meant for the root above.
                let is_unused = |name: &&String| is_stray() || !folder.declares(name);
                let above = || folder.dir.parent().and_then(|parent| module_above(folders, parent));
                if file.names.iter().any(|name| is_unused(&name)) {
                    let takes_it =
                        |above: &&Folder| file.names.iter().filter(is_unused).any(|name| above.declares(name));
                    owned.extend(above().filter(takes_it).map(|above| (above, file)));
                }
            }
        }
        let mut uncalled: HashMap<&OsStr, Uncalled<'_>> = HashMap::default();
        for folder in folders.all().iter().filter(|folder| folder.is_module()) {
            let top = self.tops.get(folder.dir.as_os_str()).copied().unwrap_or(&folder.dir).as_os_str();
            if loose.contains_key(top) && !self.estate.callers.contains_key(folder.dir.as_os_str()) {
                uncalled.entry(top).or_default().add(folder);
            }
        }
        for (top, files) in loose {
            for (owners, LooseFile { file, .. }) in
                uncalled.entry(top).or_default().owners_of(&files).into_iter().zip(&files)
            {
                match owners {
                    Owners::Known(roots) => owned.extend(roots.into_iter().map(|root| (root, *file))),
                    Owners::TooMany => self
                        .unplaced
                        .entry(top)
                        .or_default()
                        .extend(file.names.iter().map(|name| (name.as_str(), file.path.as_path()))),
                }
            }
        }
        // In the order in which they were found, which keeps the files of a folder together.
        owned.sort_by_key(|(_, file)| std::ptr::from_ref(*file));
        let is_sample: Vec<bool> = owned
            .par_iter()
            .map(|(owner, file)| !file.is_automatic_in(&owner.dir) && is_a_sample(&file.path, &owner.dir))
            .collect();
        for ((owner, file), is_sample) in owned.into_iter().zip(is_sample) {
            let files = if is_sample { &mut self.samples } else { &mut self.var_files };
            files.entry(owner.dir.as_os_str()).or_default().push(file);
        }
    }

    pub(super) fn top_of<'d>(&'d self, dir: &'d Path) -> &'d Path {
        self.tops.get(dir.as_os_str()).copied().unwrap_or(dir)
    }

    pub(super) fn is_within(&self, dir: &Path, kinds: &[&str]) -> bool {
        names_below(self.top_of(dir), dir).any(|name| kinds.contains(&name))
    }

    pub(super) fn declared_for(&self, root: &Path) -> &[&'a Declared] {
        self.declared.get(root).map_or(&[], Vec::as_slice)
    }

    /// The automatic variable files in their order, and the named ones. Samples are neither.
    pub(super) fn files_of(&self, dir: &Path) -> (Vec<&'a VarFile>, Vec<&'a VarFile>) {
        let files = self.var_files.get(dir.as_os_str()).into_iter().flatten().copied();
        let (mut automatic, named): (Vec<_>, Vec<_>) = files.partition(|file| file.is_automatic_in(dir));
        automatic.sort_by_key(|file| file.automatic_rank());
        (automatic, named)
    }

    /// The root's variables that some file sets which we cannot see or cannot place, each with the sign of that.
    pub(super) fn set_out_of_sight(&self, root: &Module) -> BTreeMap<String, String> {
        let (dir, cwd) = (root.dir.as_path(), self.estate.cwd);
        let mut signs = BTreeMap::new();
        if let Some(unplaced) = self.unplaced.get(self.top_of(dir).as_os_str()) {
            for (name, file) in root.variables().filter_map(|(name, _)| Some((name, unplaced.get(name)?))) {
                let sign = format!(
                    "is set in files such as {}, too many of which fit too many roots to tell whose they are",
                    relative(file, cwd)
                );
                signs.insert(name.to_owned(), sign);
            }
        }
        for sample in self.samples.get(dir.as_os_str()).into_iter().flatten() {
            for name in sample.names.iter().filter(|name| root.variable(name).is_some()) {
                let sign = || {
                    format!(
                        "the sample {} sets, so a file that cannot be seen here sets it too",
                        relative(&sample.path, cwd)
                    )
                };
                signs.entry(name.clone()).or_insert_with(sign);
            }
        }
        signs
    }

    pub(super) fn units_of(&self, dir: &Path) -> impl Iterator<Item = &'a Unit> {
        self.local_units.get(dir).into_iter().flatten().copied()
    }
}

/// The folders that lead from `top` to `dir`, except those that name an environment, as in `envs/test`.
pub(super) fn names_below<'d>(top: &'d Path, dir: &'d Path) -> impl Iterator<Item = &'d str> {
    let is_environment = |folder: &Path| {
        let parent = folder.parent().and_then(Path::file_name).and_then(|name| name.to_str());
        parent.is_some_and(|parent| ENVIRONMENT_FOLDERS.contains(&parent)) || folder.with_file_name("prod").is_dir()
    };
    let folders = dir
        .ancestors()
        .take_while(move |folder| folder.as_os_str().len() > top.as_os_str().len())
        .filter(move |folder| !(folder.file_name().is_some_and(|name| name == "test") && is_environment(folder)));
    folders.filter_map(|folder| folder.file_name()?.to_str())
}

/// `modules/vpc` in `git::https://host/repo.git//modules/vpc?ref=v1`.
pub(super) fn folder_part(source: &str) -> Option<&str> {
    let path = source.split_once("://").map_or(source, |(_, rest)| rest).split('?').next()?;
    path.split_once("//").map(|(_, folder)| folder.trim_matches('/'))
}

/// Whether a source that ends so may name this folder.
pub(super) fn may_name(end: &str, dir: &Path) -> bool {
    let folder = folder_part(end).unwrap_or(end).trim_start_matches(['/', '.']);
    // Without a folder part, a remote source names the top of a repository.
    let is_whole_repository = folder_part(end).is_none_or(|part| matches!(part, "" | ".")) && end.contains([':', '@']);
    let repository = end.trim_end_matches(['/', '.']).rsplit('/').next().unwrap_or_default().trim_end_matches(".git");
    (!folder.is_empty() && dir.ends_with(folder)) || (is_whole_repository && dir.ends_with(repository))
}
