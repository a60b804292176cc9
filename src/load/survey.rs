//! Which modules are roots, which are published, and which files and units belong to each.

use super::estate::Estate;
use super::inputs::Given;
use super::sources::Lead;
use crate::files::relative;

use super::config::Declared;
use super::folder::Folder;
use super::terragrunt::{Unit, UnitSource};
use super::var_files::{Uncalled, VarFile};
use crate::workspace::{Audience, Deployment, ModuleId, Workspace};
use foldhash::HashMap;
use rayon::prelude::*;
use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::Path;
use std::sync::{Mutex, OnceLock, PoisonError};

pub(super) const EXAMPLE_FOLDERS: [&str; 7] =
    ["example", "examples", "test", "tests", "fixtures", "testdata", "wrappers"];
const ENVIRONMENT_FOLDERS: [&str; 7] = ["env", "envs", "environments", "live", "stages", "accounts", "variables"];
const LIBRARY_FOLDERS: [&str; 2] = ["modules", "wrappers"];

pub(super) struct Survey<'a> {
    pub estate: &'a Estate<'a>,
    pub workspace: &'a Workspace,
    /// For each folder: the repository that holds it, or the top of what was searched.
    tops: HashMap<&'a OsStr, &'a Path>,
    var_files: HashMap<&'a OsStr, Vec<&'a VarFile>>,
    declared: HashMap<&'a Path, Vec<&'a Declared>>,
    local_units: HashMap<&'a Path, Vec<&'a Unit>>,
    /// Those whose source we cannot follow, with one for each ending that is known.
    other_units: Vec<&'a Unit>,
    /// The remote sources, by their folder parts.
    remote_parts: HashMap<&'a str, BTreeSet<&'a str>>,
    unreadable_calls: Vec<UnreadableCall>,
    /// For each of `tops`, something below it that could not be opened.
    closed: HashMap<&'a Path, &'a Path>,
    published: Mutex<HashMap<ModuleId, bool>>,
}

/// A call that we cannot evaluate.
struct UnreadableCall {
    caller: ModuleId,
    lead: Lead,
    /// How a message names it.
    what: String,
}

impl<'a> Survey<'a> {
    pub(super) fn new(
        estate: &'a Estate<'a>,
        workspace: &'a Workspace,
        files: &'a [VarFile],
        units: &'a [Unit],
    ) -> Self {
        let (tops, var_files, declared, local_units, other_units, remote_parts, closed, published) = Default::default();
        let unreadable_calls = unreadable_calls(estate, workspace);
        let mut survey = Self {
            estate,
            workspace,
            tops,
            var_files,
            declared,
            local_units,
            other_units,
            remote_parts,
            unreadable_calls,
            closed,
            published,
        };
        let mut parents_first: Vec<&Folder> = estate.folders.all().iter().collect();
        parents_first.sort_by_key(|folder| folder.dir.as_os_str().len());
        for folder in parents_first {
            let above = folder.dir.parent().and_then(|parent| survey.tops.get(parent.as_os_str()));
            survey.tops.insert(
                folder.dir.as_os_str(),
                above.filter(|_| !folder.is_repository).copied().unwrap_or(&folder.dir),
            );
            for (part, source) in folder.remote_sources.iter().filter_map(|source| Some((folder_part(source)?, source)))
            {
                survey
                    .remote_parts
                    .entry(part)
                    .or_default()
                    .extend(source.contains([':', '@']).then_some(source.as_str()));
            }
        }
        estate.declared.iter().for_each(|declared| survey.declared.entry(&declared.root).or_default().push(declared));
        let mut endings = BTreeSet::new();
        for unit in units {
            match &unit.source {
                UnitSource::Local(module) => survey.local_units.entry(module).or_default().push(unit),
                UnitSource::Elsewhere(end) => {
                    survey.other_units.extend((end.is_empty() || endings.insert(end)).then_some(unit))
                }
            }
        }
        for path in estate.closed.iter().chain(units.iter().filter(|unit| unit.is_closed).map(|unit| &unit.dir)) {
            if let Some(top) = path.ancestors().find_map(|dir| survey.tops.get(dir.as_os_str())) {
                survey.closed.entry(top).or_insert(path);
            }
        }
        survey.assign(files);
        survey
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

    fn top_of(&self, dir: &'a Path) -> &'a Path {
        self.tops.get(dir.as_os_str()).copied().unwrap_or(dir)
    }

    pub(super) fn is_within(&self, dir: &'a Path, kinds: &[&str]) -> bool {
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

    /// Whether something shows that the folder is deployed itself.
    fn is_run_directly(&self, id: ModuleId) -> bool {
        let module = self.workspace.module(id);
        let (automatic, named) = self.files_of(&module.dir);
        let is_sample = |file: &&'a VarFile| {
            self.is_within(file.path.parent().unwrap_or(&file.path), &EXAMPLE_FOLDERS)
                || ["example", "sample"].iter().any(|word| file.stem().contains(word))
        };
        let has_real_caller = self.workspace.callers(id).iter().any(|call| !self.is_example_of(call.caller, id));
        module.backend().is_some()
            || self.estate.folders.get(&module.dir).is_some_and(|folder| folder.has_state)
            || (!has_real_caller && (!automatic.is_empty() || !named.iter().all(is_sample)))
    }

    fn is_example_of(&self, caller: ModuleId, callee: ModuleId) -> bool {
        let (caller, callee) = (self.workspace.module(caller), self.workspace.module(callee));
        let shared = caller.dir.ancestors().find(|dir| callee.dir.starts_with(dir)).unwrap_or(&caller.dir);
        names_below(shared, &caller.dir).any(|name| EXAMPLE_FOLDERS.contains(&name))
    }

    /// Whether it has callers that nobody can see from here.
    fn is_published(&self, id: ModuleId, depth: usize) -> bool {
        let known = || self.published.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(verdict) = known().get(&id).copied() {
            return verdict;
        }
        let verdict = self.looks_published(id, depth);
        known().insert(id, verdict);
        verdict
    }

    fn looks_published(&self, id: ModuleId, depth: usize) -> bool {
        let module = self.workspace.module(id);
        if self.estate.published.contains(&&module.dir) {
            return true;
        }
        let is_declared = !self.declared_for(&module.dir).is_empty();
        if module.backend().is_some() || is_declared || depth > crate::module::MAX_ALIASES {
            return false;
        }
        let top = self.top_of(&module.dir);
        let inner = relative(&module.dir, top);
        let repository = top.file_name().unwrap_or_default().to_string_lossy();
        if self
            .remote_parts
            .get(inner.as_str())
            .into_iter()
            .flatten()
            .any(|source| source.contains(repository.as_ref()) || self.workspace.callers(id).is_empty())
        {
            return true;
        }
        let (examples, others): (Vec<_>, Vec<_>) =
            self.workspace.callers(id).iter().partition(|call| self.is_example_of(call.caller, id));
        let is_described = self.estate.selected.contains(&module.dir)
            && (self.estate.overrides.state.is_some()
                || self.estate.overrides.given.iter().any(|given| self.sets_variable_of(given, id)));
        let looks_like_a_library = || {
            self.is_within(&module.dir, &LIBRARY_FOLDERS)
                && module.top_level("provider").next().is_none()
                && !self.is_run_directly(id)
                && !(is_described && self.estate.selected.len() == 1)
        };
        self.units_of(&module.dir).next().is_none()
            && match examples.is_empty() {
                true => others.is_empty() && looks_like_a_library(),
                false => others.iter().all(|call| self.is_published(call.caller, depth + 1)),
            }
    }

    pub(super) fn sets_variable_of(&self, given: &Given, id: ModuleId) -> bool {
        self.workspace.module(id).variables().any(|(name, _)| given.sets(name))
    }

    pub(super) fn is_root(&self, id: ModuleId) -> bool {
        let dir = &self.workspace.module(id).dir;
        if let Some(only) = self.estate.only_root {
            return only == dir;
        }
        let is_uncalled = self.workspace.callers(id).is_empty()
            && !self.unreadable_calls.iter().any(|call| matches!(&call.lead, Lead::To(callee) if callee == dir));
        let by_terragrunt = self.units_of(dir).next().is_some();
        !self.declared_for(dir).is_empty()
            || (!by_terragrunt && (self.is_run_directly(id) || (is_uncalled && !self.is_published(id, 0))))
    }

    pub(super) fn stand_ins(&self, id: ModuleId, is_declared: bool) -> Vec<Deployment> {
        let module = self.workspace.module(id);
        let calls = self.unreadable_calls.iter().filter(|call| match &call.lead {
            Lead::To(dir) => *dir == module.dir,
            _ if call.caller == id || module.backend().is_some() => false,
            Lead::Below(dir) => module.dir.starts_with(dir),
            Lead::Anywhere => {
                self.top_of(&module.dir) == self.top_of(&self.workspace.module(call.caller).dir)
                    && !is_declared
                    && !self.is_run_directly(id)
            }
        });
        let may_deploy_it = |unit: &&Unit| match &unit.source {
            UnitSource::Elsewhere(end) if end.is_empty() => {
                self.workspace.callers(id).is_empty()
                    && unit
                        .inputs
                        .as_ref()
                        .is_none_or(|inputs| module.variables().any(|(name, _)| inputs.get(name).is_some()))
            }
            UnitSource::Elsewhere(end) => {
                module.dir.ends_with(folder_part(end).unwrap_or(end).trim_start_matches(['/', '.']))
                    && !end.trim_matches(['/', '.']).is_empty()
            }
            UnitSource::Local(_) => false,
        };
        let units = self
            .other_units
            .iter()
            .copied()
            .filter(|_| !is_declared)
            .filter(may_deploy_it)
            .map(|unit| format!("the `source` of the Terragrunt unit {}", relative(&unit.dir, self.estate.cwd)));
        let closed = self.closed.get(self.top_of(&module.dir)).filter(|_| !is_declared && !self.is_run_directly(id));
        let closed = closed.map(|path| relative(path, self.estate.cwd));
        let unreadable =
            calls.map(|call| call.what.clone()).chain(units).chain(closed).next().map(Audience::Unreadable);
        let public = self.is_published(id, 0).then_some(Audience::Public);
        let stand_in = |audience: Audience| {
            let source = if let Audience::Unreadable(what) = &audience {
                format!("whatever {what} passes")
            } else {
                "the inputs of callers elsewhere".to_owned()
            };
            Deployment { sources: vec![source], ..Deployment::new(id, "unseen", audience) }
        };
        unreadable.into_iter().chain(public).map(stand_in).collect()
    }
}

/// The folders that lead from `top` to `dir`, except those that name an environment, as in `envs/test`.
fn names_below<'d>(top: &'d Path, dir: &'d Path) -> impl Iterator<Item = &'d str> {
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
fn folder_part(source: &str) -> Option<&str> {
    let path = source.split_once("://").map_or(source, |(_, rest)| rest).split('?').next()?;
    path.split_once("//").map(|(_, folder)| folder.trim_matches('/'))
}

fn unreadable_calls(estate: &Estate<'_>, workspace: &Workspace) -> Vec<UnreadableCall> {
    let mut calls = Vec::new();
    for caller in workspace.ids() {
        let module = workspace.module(caller);
        let Some(folder) = estate.folders.get(&module.dir) else { continue };
        if let Some(problem) = module.problems.first() {
            let what = || relative(&problem.path, estate.cwd);
            let leads = folder.local_callees().cloned().map(Lead::To);
            calls.extend(leads.map(|lead| UnreadableCall { caller, lead, what: what() }));
        }
        let what = || format!("a computed `source` in {}", relative(&module.dir, estate.cwd));
        calls.extend(folder.leads.iter().map(|lead| UnreadableCall { caller, lead: lead.clone(), what: what() }));
    }
    calls
}
