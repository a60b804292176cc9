//! Which modules are roots, which are published, and the deployments of each.

use super::config::Declared;
use super::inputs::{Given, Overrides, Root, StateFile};
use super::modules::{Folders, computed_sources};
use super::paths::{relative, slashed};
use super::scan::Folder;
use super::terragrunt::{Unit, UnitSource};
use super::var_files::VarFile;
use crate::source::Problem;
use crate::value::{Cause, Type, Value};
use crate::workspace::{Audience, Deployment, Input, ModuleId, Workspace, variable_type};
use rayon::prelude::*;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

const EXAMPLE_FOLDERS: [&str; 7] = ["example", "examples", "test", "tests", "fixtures", "testdata", "wrappers"];
const ENVIRONMENT_FOLDERS: [&str; 7] = ["env", "envs", "environments", "live", "stages", "accounts", "variables"];
const LIBRARY_FOLDERS: [&str; 2] = ["modules", "wrappers"];

/// Everything found beside the modules themselves.
pub struct Estate<'a> {
    pub cwd: &'a Path,
    pub folders: &'a Folders,
    pub callers: &'a HashMap<PathBuf, Vec<PathBuf>>,
    pub selected: &'a BTreeSet<PathBuf>,
    pub declared: Vec<&'a Declared>,
    pub environment: BTreeMap<String, String>,
    pub overrides: Overrides<'a>,
    /// For `moves`, whose root is a root whatever it looks like.
    pub only_root: Option<&'a Path>,
}

struct Survey<'a> {
    estate: &'a Estate<'a>,
    workspace: &'a Workspace,
    var_files: HashMap<&'a Path, Vec<&'a VarFile>>,
    units: &'a [Unit],
    /// The folder part of each remote source, with the whole source.
    remote_parts: Vec<(&'a str, &'a str)>,
    /// Folders that are called from where we cannot evaluate, each with whether all below it may be.
    unreadable_calls: Vec<(PathBuf, bool, String)>,
}

impl Estate<'_> {
    /// The repository that holds the folder, or the top of what was searched.
    fn top_of<'d>(&self, dir: &'d Path) -> &'d Path {
        let searched = || dir.ancestors().take_while(|dir| self.folders.contains_key(*dir));
        searched().find(|dir| self.folders[*dir].is_repository).or(searched().last()).unwrap_or(dir)
    }

    fn is_within(&self, dir: &Path, kinds: &[&str]) -> bool {
        names_below(self.top_of(dir), dir).any(|name| kinds.contains(&name))
    }

    /// Adds every root's deployments. The problems are those of variable files and units that matter.
    pub fn deploy(&self, workspace: &mut Workspace, read_state: &dyn Fn(&Path) -> Result<StateFile, Problem>) -> Result<Vec<Problem>, Problem> {
        let paths: Vec<&PathBuf> = self.folders.values().flat_map(|folder| &folder.var_files).collect();
        let var_files: Vec<VarFile> = paths.par_iter().map(|path| VarFile::read(path)).collect();
        let unit_dirs: Vec<&PathBuf> = self.folders.values().filter(|folder| folder.has_unit && self.only_root.is_none()).map(|folder| &folder.dir).collect();
        let units: Vec<Unit> = unit_dirs.par_iter().map(|dir| Unit::read(dir)).collect();
        let survey = Survey::new(self, workspace, &var_files, &units);
        let state_root = survey.root_of_state()?;
        let mut problems = Vec::new();
        let mut deployments = Vec::new();
        for id in workspace.ids() {
            deployments.extend(survey.deployments_of(id, state_root == Some(id), read_state, &mut problems)?);
        }
        deployments.into_iter().for_each(|deployment| workspace.add_deployment(deployment));
        Ok(problems)
    }
}

impl<'a> Survey<'a> {
    fn new(estate: &'a Estate<'a>, workspace: &'a Workspace, files: &'a [VarFile], units: &'a [Unit]) -> Self {
        let mut roots: HashMap<&Path, Vec<&Folder>> = HashMap::new();
        for folder in estate.folders.values().filter(|folder| folder.is_module() && !estate.callers.contains_key(&folder.dir)) {
            roots.entry(estate.top_of(&folder.dir)).or_default().push(folder);
        }
        let mut var_files: HashMap<&Path, Vec<&VarFile>> = HashMap::new();
        for file in files {
            let Some(folder) = file.path.parent().and_then(|dir| estate.folders.get(dir)) else { continue };
            let owners = match folder.is_module() || folder.has_unit {
                true => vec![folder],
                false => {
                    // `test` is as often the name of an environment.
                    let is_for_tests = estate.is_within(&folder.dir, &["examples", "tests", "fixtures", "testdata"]);
                    file.owners(estate.folders, roots.get(estate.top_of(&folder.dir)).map_or(&[], Vec::as_slice), is_for_tests)
                }
            };
            owners.into_iter().for_each(|owner| var_files.entry(&owner.dir).or_default().push(file));
        }
        let sources: BTreeSet<&str> = estate.folders.values().flat_map(|folder| &folder.sources).map(String::as_str).filter(|source| source.contains([':', '@'])).collect();
        let remote_parts = sources.into_iter().filter_map(|source| Some((folder_part(source)?, source))).collect();
        let mut unreadable_calls = Vec::new();
        for module in workspace.ids().map(|id| workspace.module(id)) {
            let shown = |path: &Path| relative(path, estate.cwd);
            if let Some((problem, folder)) = module.problems.first().zip(estate.folders.get(&module.dir)) {
                unreadable_calls.extend(folder.local_callees().map(|callee| (callee, false, shown(&problem.path))));
            }
            unreadable_calls.extend(computed_sources(module).map(|dir| (dir, true, format!("a computed `source` in {}", shown(&module.dir)))));
        }
        Self { estate, workspace, var_files, units, remote_parts, unreadable_calls }
    }

    fn files_of(&self, dir: &Path) -> (Vec<&'a VarFile>, Vec<&'a VarFile>) {
        let files = self.var_files.get(dir).into_iter().flatten().copied();
        let (mut automatic, named): (Vec<_>, Vec<_>) = files.partition(|file| file.path.parent() == Some(dir) && file.automatic_rank().is_some());
        automatic.sort_by_key(|file| file.automatic_rank());
        (automatic, named)
    }

    fn units_of(&self, dir: &Path) -> impl Iterator<Item = &'a Unit> {
        self.units.iter().filter(move |unit| matches!(&unit.source, UnitSource::Local(source) if source == dir))
    }

    /// Whether something shows that the folder is deployed itself.
    fn is_run_directly(&self, id: ModuleId) -> bool {
        let module = self.workspace.module(id);
        let (automatic, named) = self.files_of(&module.dir);
        let is_sample = |file: &&VarFile| self.estate.is_within(file.path.parent().unwrap_or(&file.path), &EXAMPLE_FOLDERS) || ["example", "sample"].iter().any(|word| file.stem().contains(word));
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
        let module = self.workspace.module(id);
        let is_declared = self.estate.declared.iter().any(|declared| declared.root == module.dir);
        if module.backend().is_some() || is_declared || depth > crate::module::MAX_ALIASES {
            return false;
        }
        let top = self.estate.top_of(&module.dir);
        let inner = slashed(module.dir.strip_prefix(top).unwrap_or(&module.dir));
        let repository = top.file_name().unwrap_or_default().to_string_lossy();
        if self.remote_parts.iter().any(|(part, source)| *part == inner && (source.contains(repository.as_ref()) || self.workspace.callers(id).is_empty())) {
            return true;
        }
        let (examples, others): (Vec<_>, Vec<_>) = self.workspace.callers(id).iter().partition(|call| self.is_example_of(call.caller, id));
        let is_described = self.estate.selected.contains(&module.dir) && (self.estate.overrides.state.is_some() || self.estate.overrides.given.iter().any(|given| self.sets_variable_of(given, id)));
        let looks_like_a_library = || {
            self.estate.is_within(&module.dir, &LIBRARY_FOLDERS) && module.top_level("provider").next().is_none() && !self.is_run_directly(id) && !(is_described && self.estate.selected.len() == 1)
        };
        self.units_of(&module.dir).next().is_none()
            && match examples.is_empty() {
                true => others.is_empty() && looks_like_a_library(),
                false => others.iter().all(|call| self.is_published(call.caller, depth + 1)),
            }
    }

    fn sets_variable_of(&self, given: &Given, id: ModuleId) -> bool {
        self.workspace.module(id).variables().any(|(name, _)| match given {
            Given::Variable(set, _) => set == name,
            Given::File(file) => file.names.contains(name),
        })
    }

    fn is_root(&self, id: ModuleId) -> bool {
        let dir = &self.workspace.module(id).dir;
        if let Some(only) = self.estate.only_root {
            return only == dir;
        }
        let is_uncalled = self.workspace.callers(id).is_empty() && !self.unreadable_calls.iter().any(|(callee, below, _)| callee == dir && !below);
        let by_terragrunt = self.units_of(dir).next().is_some();
        self.estate.declared.iter().any(|declared| declared.root == *dir) || (!by_terragrunt && (self.is_run_directly(id) || (is_uncalled && !self.is_published(id, 0))))
    }

    /// The root that declares most of what the state holds.
    fn root_of_state(&self) -> Result<Option<ModuleId>, Problem> {
        let Some(file) = self.estate.overrides.state else { return Ok(None) };
        let held: BTreeSet<_> = file.state.instances.keys().filter_map(|address| address.blocks().next()).collect();
        let dir = |id: &ModuleId| &self.workspace.module(*id).dir;
        let score = |id: &ModuleId| {
            let module = self.workspace.module(*id);
            let moved = module.moved();
            let known = held.iter().filter(|block| module.block(block).is_some() || moved.iter().any(|(own, _)| own.from.blocks().next() == Some(**block))).count();
            (known > 0, self.estate.selected.contains(dir(id)), known, file.path.starts_with(dir(id)))
        };
        let roots: Vec<ModuleId> = self.workspace.ids().filter(|id| self.is_root(*id) || self.units_of(dir(id)).next().is_some()).collect();
        let best = roots.iter().map(score).max();
        match roots.iter().filter(|id| Some(score(id)) == best).collect::<Vec<_>>()[..] {
            [only] if held.is_empty() || score(only).0 => Ok(Some(*only)),
            [first, second, ..] if score(first).0 => {
                let names = [first, second].map(|id| relative(dir(id), self.estate.cwd));
                let message = format!("this state fits both {} and {}; name one root as the path, or give each deployment its `state` in `.tfcodemod.toml`", names[0], names[1]);
                Err(Problem::new(&file.path, message))
            }
            _ => Err(Problem::new(&file.path, "this state holds nothing that a root here declares; export it in the root that you are converting")),
        }
    }

    fn deployments_of(
        &self,
        id: ModuleId,
        has_state: bool,
        read_state: &dyn Fn(&Path) -> Result<StateFile, Problem>,
        problems: &mut Vec<Problem>,
    ) -> Result<Vec<Deployment>, Problem> {
        let (estate, module) = (self.estate, self.workspace.module(id));
        let is_selected = estate.selected.contains(&module.dir);
        let (automatic, named) = self.files_of(&module.dir);
        let is_example = estate.is_within(&module.dir, &EXAMPLE_FOLDERS) && module.backend().is_none() && !has_state && estate.only_root.is_none();
        let overrides = if is_selected || has_state { Overrides { state: estate.overrides.state.filter(|_| has_state), ..estate.overrides } } else { Overrides::default() };
        let audience = if is_example { Audience::Example } else { Audience::Real };
        let root = Root { id, module, audience, automatic, named, environment: &estate.environment, overrides, cwd: estate.cwd };
        let mut deployments = Vec::new();
        let declared: Vec<&&Declared> = estate.declared.iter().filter(|declared| declared.root == module.dir).collect();
        for declared in &declared {
            let mut deployment = root.declared(declared, problems);
            if let Some(path) = declared.state.as_ref().filter(|_| !has_state || estate.declared.len() > 1) {
                root.attach(&mut deployment, &read_state(path)?);
            }
            deployments.push(deployment);
        }
        if declared.is_empty() {
            if self.is_root(id) {
                deployments = root.discovered();
                problems.extend(root.automatic.iter().chain(&root.named).filter(|_| is_selected).filter_map(|file| file.values.as_ref().err().cloned()));
            }
            for unit in self.units_of(&module.dir) {
                problems.extend(unit.problem.clone().filter(|_| is_selected));
                deployments.push(self.of_unit(&root, unit));
            }
        }
        root.attach_override(&mut deployments, declared.is_empty() && self.is_root(id))?;
        // The state's deployment is the one to repair. The others are kept where they have states to compare with.
        if estate.only_root.is_some() {
            deployments.retain(|deployment| deployment.state.is_some());
        }
        root.finish(&mut deployments);
        if estate.only_root.is_none() {
            deployments.extend(self.stand_ins(id, !declared.is_empty()));
        }
        Ok(deployments)
    }

    fn stand_ins(&self, id: ModuleId, is_declared: bool) -> Vec<Deployment> {
        let module = self.workspace.module(id);
        let calls = self.unreadable_calls.iter().filter(|(dir, below, _)| *dir == module.dir || (*below && module.dir.starts_with(dir) && self.workspace.callers(id).is_empty() && module.backend().is_none()));
        let may_deploy_it = |unit: &&Unit| match &unit.source {
            UnitSource::Elsewhere(end) if end.is_empty() => {
                self.workspace.callers(id).is_empty() && unit.inputs.as_ref().is_none_or(|inputs| module.variables().any(|(name, _)| inputs.contains_key(name)))
            }
            UnitSource::Elsewhere(end) => module.dir.ends_with(folder_part(end).unwrap_or(end).trim_start_matches(['/', '.'])) && !end.trim_matches(['/', '.']).is_empty(),
            UnitSource::Local(_) => false,
        };
        let units = self.units.iter().filter(|_| !is_declared).filter(may_deploy_it).map(|unit| format!("the `source` of the Terragrunt unit {}", relative(&unit.dir, self.estate.cwd)));
        let unreadable = calls.map(|(.., what)| what.clone()).chain(units).next().map(Audience::Unreadable);
        let public = self.is_published(id, 0).then_some(Audience::Public);
        let stand_in = |audience: Audience| {
            let source = if let Audience::Unreadable(what) = &audience { format!("whatever {what} passes") } else { "the inputs of callers elsewhere".to_owned() };
            Deployment { sources: vec![source], ..Deployment::new(id, "unseen", audience) }
        };
        unreadable.into_iter().chain(public).map(stand_in).collect()
    }

    /// Terragrunt passes inputs through the environment, so variable files win over them.
    fn of_unit(&self, root: &Root<'_>, unit: &Unit) -> Deployment {
        let shown = relative(&unit.dir, self.estate.cwd);
        let name = if shown == "." { "default".to_owned() } else { shown.replace("../", "").replace('/', "-") };
        let mut deployment = Deployment { is_terragrunt: true, ..Deployment::new(root.id, name, root.audience.clone()) };
        deployment.sources.push(relative(&unit.dir.join(super::scan::UNIT_FILE), self.estate.cwd));
        for (name, variable) in root.module.variables() {
            let Some(value) = unit.inputs.as_ref().and_then(|inputs| inputs.get(name)) else { continue };
            // Without a declared type the engine takes the JSON text for a string, and Terragrunt leaves null out.
            let arrives_whole = value.as_str().is_some() || (variable.value("type").is_some() && !value.is_null() && (value.is_primitive() || variable_type(variable).is_some_and(|ty| !ty.is_primitive() || ty == Type::Any)));
            let value = if arrives_whole || value.as_unknown().is_some() { as_json(value) } else { Value::unsupported(format!("the Terragrunt input `{name}`, as the engine reads it")) };
            deployment.inputs.insert(name.to_owned(), Input::Value(value));
        }
        let is_copied_in = unit.dir != root.module.dir;
        let own_files = if is_copied_in { self.files_of(&unit.dir).0 } else { Vec::new() };
        let mut automatic: Vec<&VarFile> = root.automatic.iter().copied().filter(|file| !own_files.iter().any(|own| own.automatic_rank() == file.automatic_rank())).chain(own_files.clone()).collect();
        automatic.sort_by_key(|file| file.automatic_rank());
        let mut deployment = Root { automatic, named: Vec::new(), audience: root.audience.clone(), ..*root }.base(deployment);
        if unit.inputs.is_none() || (is_copied_in && self.estate.folders.get(&unit.dir).is_some_and(Folder::is_module)) {
            root.forget(&mut deployment, |_| Some(Cause::Unsupported(format!("the inputs of the Terragrunt unit {shown}"))));
        }
        deployment
    }
}

/// The folders that lead from `top` to `dir`, except those that name an environment, as in `envs/test`.
fn names_below<'d>(top: &'d Path, dir: &'d Path) -> impl Iterator<Item = &'d str> {
    let is_environment = |folder: &Path| {
        let parent = folder.parent().and_then(Path::file_name).and_then(|name| name.to_str());
        parent.is_some_and(|parent| ENVIRONMENT_FOLDERS.contains(&parent)) || folder.with_file_name("prod").is_dir()
    };
    let folders = dir.ancestors().take_while(move |folder| *folder != top).filter(move |folder| !(folder.ends_with("test") && is_environment(folder)));
    folders.filter_map(|folder| folder.file_name()?.to_str())
}

/// The value as it is after a trip through JSON, where a set is just a list.
fn as_json(value: &Value) -> Value {
    match (value.as_items(), value.as_entries()) {
        (Some(items), _) => Value::tuple(items.iter().map(as_json)).marked(value.marks),
        (_, Some(entries)) => Value::object(entries.iter().map(|(key, entry)| (key.clone(), as_json(entry)))).marked(value.marks),
        _ => value.clone(),
    }
}

/// `modules/vpc` in `git::https://host/repo.git//modules/vpc?ref=v1`.
fn folder_part(source: &str) -> Option<&str> {
    let path = source.split_once("://").map_or(source, |(_, rest)| rest).split('?').next()?;
    path.split_once("//").map(|(_, folder)| folder.trim_matches('/'))
}
