//! What lies around each folder, as far as that is known before any module is parsed.

use super::config::Declared;
use super::estate::Estate;
use super::folder::Folder;
use super::leads::Leads;
use super::terragrunt::{Unit, UnitSource};
use super::var_files::{Uncalled, VarFile};
use foldhash::HashMap;
use rayon::prelude::*;
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::path::Path;
use std::sync::OnceLock;

const ENVIRONMENT_FOLDERS: [&str; 7] = ["env", "envs", "environments", "live", "stages", "accounts", "variables"];

pub struct Surroundings<'a> {
    pub estate: &'a Estate<'a>,
    /// For each folder: the repository that holds it, or the top of what was searched.
    tops: HashMap<&'a OsStr, &'a Path>,
    var_files: HashMap<&'a OsStr, Vec<&'a VarFile>>,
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
        let uncalled = OnceLock::new();
        let find_uncalled = || {
            let mut by_top: HashMap<&OsStr, Uncalled<'_>> = HashMap::default();
            for folder in folders
                .all()
                .iter()
                .filter(|folder| folder.is_module() && !self.estate.callers.contains_key(folder.dir.as_os_str()))
            {
                by_top.entry(self.top_of(&folder.dir).as_os_str()).or_default().add(folder);
            }
            by_top
        };
        let owners = |file: &VarFile| match file.path.ancestors().find_map(|dir| folders.get(dir)) {
            None => Vec::new(),
            Some(folder) if folder.is_module() || folder.has_unit => vec![folder],
            Some(folder) => {
                // `test` is as often the name of an environment.
                let is_for_tests = self.is_within(&folder.dir, &["examples", "tests", "fixtures", "testdata"]);
                let roots = uncalled.get_or_init(find_uncalled).get(self.top_of(&folder.dir).as_os_str());
                file.owners(folders, roots.unwrap_or(&Uncalled::default()), is_for_tests)
            }
        };
        let owners: Vec<Vec<&Folder>> = files.par_iter().map(owners).collect();
        for (file, owners) in files.iter().zip(owners) {
            owners.into_iter().for_each(|owner| self.var_files.entry(owner.dir.as_os_str()).or_default().push(file));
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

    pub(super) fn files_of(&self, dir: &Path) -> (Vec<&'a VarFile>, Vec<&'a VarFile>) {
        let files = self.var_files.get(dir.as_os_str()).into_iter().flatten().copied();
        let (mut automatic, named): (Vec<_>, Vec<_>) =
            files.partition(|file| file.automatic_rank().is_some() && file.path.parent() == Some(dir));
        automatic.sort_by_key(|file| file.automatic_rank());
        (automatic, named)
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
