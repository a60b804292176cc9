//! Which modules are roots, which are published, and which have callers that we cannot evaluate.

use super::estate::Estate;
use super::inputs::Given;
use super::surroundings::{Surroundings, may_name, names_below};
use super::terragrunt::Unit;
use super::var_files::VarFile;
use crate::base::paths::relative;
use crate::model::workspace::{Deployment, DeploymentKind, ModuleId, Workspace};
use foldhash::HashMap;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

pub(super) const EXAMPLE_FOLDERS: [&str; 7] =
    ["example", "examples", "test", "tests", "fixtures", "testdata", "wrappers"];
const LIBRARY_FOLDERS: [&str; 2] = ["modules", "wrappers"];

pub(super) struct Survey<'a> {
    pub estate: &'a Estate<'a>,
    pub around: &'a Surroundings<'a>,
    pub workspace: &'a Workspace,
    /// The folders that a module with a broken file seems to call, each with that file.
    broken_callers: HashMap<&'a Path, &'a Path>,
    published: Mutex<HashMap<ModuleId, bool>>,
}

impl<'a> Survey<'a> {
    pub(super) fn new(around: &'a Surroundings<'a>, workspace: &'a Workspace) -> Self {
        let mut broken_callers: HashMap<&Path, &Path> = HashMap::default();
        for module in workspace.ids().map(|id| workspace.module(id)) {
            if let Some((problem, folder)) = module.problems.first().zip(around.estate.folders.get(&module.dir)) {
                folder.local_callees().for_each(|callee| _ = broken_callers.entry(callee).or_insert(&problem.path));
            }
        }
        Self { estate: around.estate, around, workspace, broken_callers, published: Mutex::default() }
    }

    /// Whether something shows that the folder is deployed itself.
    fn is_run_directly(&self, id: ModuleId) -> bool {
        let module = self.workspace.module(id);
        let (automatic, named) = self.around.files_of(&module.dir);
        let is_for_tests =
            |file: &VarFile| self.around.is_within(file.path.parent().unwrap_or(&file.path), &EXAMPLE_FOLDERS);
        let is_called = self.workspace.callers(id).iter().any(|call| !self.is_example_of(call.caller, id));
        let deploys_it = |file: &VarFile| {
            !is_called || file.is_closed || file.names.iter().any(|name| module.variable(name).is_some())
        };
        let mut files = automatic.into_iter().chain(named.into_iter().filter(|file| !is_for_tests(file)));
        module.backend().is_some()
            || self.estate.folders.get(&module.dir).is_some_and(|folder| folder.has_state)
            || files.any(deploys_it)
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
        let is_declared = !self.around.declared_for(&module.dir).is_empty();
        if module.backend().is_some() || is_declared || depth > crate::model::module::MAX_ALIASES {
            return false;
        }
        let top = self.around.top_of(&module.dir);
        let inner = relative(&module.dir, top);
        let repository = top.file_name().unwrap_or_default().to_string_lossy();
        if self
            .around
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
            self.around.is_within(&module.dir, &LIBRARY_FOLDERS)
                && module.top_level("provider").next().is_none()
                && !self.is_run_directly(id)
                && !(is_described && self.estate.selected.len() == 1)
        };
        self.around.units_of(&module.dir).next().is_none()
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
            && !self.broken_callers.contains_key(dir.as_path())
            && self.around.leads.naming(dir).is_none();
        let by_terragrunt = self.around.units_of(dir).next().is_some();
        !self.around.declared_for(dir).is_empty()
            || (!by_terragrunt && (self.is_run_directly(id) || (is_uncalled && !self.is_published(id, 0))))
    }

    /// A folder whose call with a computed source may be of this module.
    fn computing_caller(&self, id: ModuleId, is_declared: bool) -> Option<&'a Path> {
        let (module, leads) = (self.workspace.module(id), &self.around.leads);
        // A variable file does not show that nothing calls a module.
        let stands_alone =
            || is_declared || self.estate.folders.get(&module.dir).is_some_and(|folder| folder.has_state);
        let unbounded = || leads.unbounded(&module.dir, self.around.top_of(&module.dir)).filter(|_| !stands_alone());
        let vague = || leads.starting_above(&module.dir).or_else(unbounded).filter(|_| module.backend().is_none());
        leads.naming(&module.dir).or_else(vague)
    }

    /// Among those whose source we cannot follow.
    fn units_that_may_deploy(&self, id: ModuleId) -> Vec<&'a Unit> {
        let (module, mut found) = (self.workspace.module(id), Vec::new());
        for (end, units) in &self.around.other_units {
            if end.is_empty() && self.workspace.callers(id).is_empty() {
                found.extend(units.iter().filter(|unit| module.variables().any(|(name, _)| unit.may_set(name))));
            } else if may_name(end, &module.dir) {
                found.extend(units);
            }
        }
        found
    }

    /// A unit that generates a `module` block whose source may be this module.
    fn generating_caller(&self, id: ModuleId) -> Option<&'a Unit> {
        let module = self.workspace.module(id);
        let may_be_it =
            |end: &str| if end.is_empty() { module.backend().is_none() } else { may_name(end, &module.dir) };
        self.around.generated_calls.iter().find(|(end, _)| may_be_it(end)).map(|(_, unit)| *unit)
    }

    pub(super) fn stand_ins(&self, id: ModuleId, is_declared: bool) -> Vec<Deployment> {
        let module = self.workspace.module(id);
        let broken = self.broken_callers.get(module.dir.as_path()).map(|file| relative(file, self.estate.cwd));
        let computed = self.computing_caller(id, is_declared);
        let computed =
            computed.map(|caller| format!("a call with no fixed `source` in {}", relative(caller, self.estate.cwd)));
        let (deploying, generating) =
            if is_declared { (Vec::new(), None) } else { (self.units_that_may_deploy(id), self.generating_caller(id)) };
        let shown = |unit: &Unit| relative(&unit.dir, self.estate.cwd);
        let units = deploying.iter().map(|unit| format!("the `source` of the Terragrunt unit {}", shown(unit)));
        let units =
            units.chain(generating.map(|unit| format!("a call that the Terragrunt unit {} generates", shown(unit))));
        let closed = self
            .around
            .closed
            .get(self.around.top_of(&module.dir))
            .filter(|_| !is_declared && !self.is_run_directly(id));
        let closed = closed.map(|path| relative(path, self.estate.cwd));
        let unreadable =
            broken.into_iter().chain(computed).chain(units).chain(closed).next().map(DeploymentKind::Unreadable);
        let public = self.is_published(id, 0).then_some(DeploymentKind::Public);
        let stand_in = |kind: DeploymentKind| {
            let source = if let DeploymentKind::Unreadable(what) = &kind {
                format!("whatever {what} passes")
            } else {
                "the inputs of callers elsewhere".to_owned()
            };
            Deployment { sources: vec![source], ..Deployment::new(id, "unseen", kind) }
        };
        let overlay = self.overlay_of(id, deploying.iter().copied());
        let unreadable = unreadable.map(|kind| Deployment { overlay, ..stand_in(kind) });
        unreadable.into_iter().chain(public.map(stand_in)).collect()
    }
}
