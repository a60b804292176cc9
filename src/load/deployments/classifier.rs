//! Which modules are roots, and which are published for callers elsewhere.

use super::inputs::LoadInputs;
use super::repo_index::RepoIndex;
use super::var_file_index::OwnFiles;
use crate::base::paths::relative;
use crate::load::conventions::{EXAMPLE_FOLDERS, LIBRARY_FOLDERS};
use crate::load::var_file::VarFile;
use crate::model::module::MAX_ALIASES;
use crate::model::workspace::{ModuleId, Workspace};
use foldhash::HashMap;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

pub struct RootClassifier<'a> {
    pub inputs: &'a LoadInputs<'a>,
    pub index: &'a RepoIndex<'a>,
    pub workspace: &'a Workspace,
    /// The folders that a module with a broken file seems to call, each with that file.
    broken_callers: HashMap<&'a Path, &'a Path>,
    /// The answers of [`Self::is_published`] so far.
    published: Mutex<HashMap<ModuleId, bool>>,
}

impl<'a> RootClassifier<'a> {
    pub fn new(index: &'a RepoIndex<'a>, workspace: &'a Workspace) -> Self {
        let mut broken_callers: HashMap<&Path, &Path> = HashMap::default();
        for module in workspace.ids().map(|id| workspace.module(id)) {
            if let Some(problem) = module.problems.first()
                && let Some(folder) = index.inputs.folders.get(&module.dir)
            {
                for callee in folder.local_callees() {
                    broken_callers.entry(callee).or_insert(&problem.path);
                }
            }
        }
        Self { inputs: index.inputs, index, workspace, broken_callers, published: Mutex::default() }
    }

    pub fn dir(&self, id: ModuleId) -> &'a Path {
        &self.workspace.module(id).dir
    }

    pub fn is_selected(&self, id: ModuleId) -> bool {
        self.inputs.selected.contains(self.dir(id))
    }

    /// Whether `.tfcodemod.toml` lists the module's deployments.
    pub fn is_declared(&self, id: ModuleId) -> bool {
        !self.index.declared_for(self.dir(id)).is_empty()
    }

    pub fn is_deployed_by_terragrunt(&self, id: ModuleId) -> bool {
        !self.index.units_of(self.dir(id)).is_empty()
    }

    /// A broken file in a module that seems to call this one.
    pub fn broken_caller(&self, id: ModuleId) -> Option<&'a Path> {
        self.broken_callers.get(self.dir(id)).copied()
    }

    /// Whether the engine is run in the module's own folder.
    pub fn is_root(&self, id: ModuleId) -> bool {
        if let Some(only_root) = self.inputs.only_root {
            return only_root == self.dir(id);
        }
        if self.is_declared(id) || self.inputs.is_planned_in(self.dir(id)) {
            return true;
        }
        if self.is_deployed_by_terragrunt(id) {
            return false;
        }
        self.is_run_directly(id) || (!self.may_be_called(id) && !self.is_published(id))
    }

    /// Whether a backend, a state or a variable file shows that the folder is deployed itself.
    pub fn is_run_directly(&self, id: ModuleId) -> bool {
        let module = self.workspace.module(id);
        let has_run_here = self.inputs.has_local_state(&module.dir) || self.inputs.is_planned_in(&module.dir);
        if module.backend().is_some() || has_run_here {
            return true;
        }
        let is_called = self.workspace.callers(id).iter().any(|call| !self.is_example_of(call.caller, id));
        let deploys_it = |file: &VarFile| {
            !is_called || file.is_closed || file.names.iter().any(|name| module.variable(name).is_some())
        };
        let is_for_tests = |file: &VarFile| {
            self.index.repositories.lies_in(file.path.parent().unwrap_or(&file.path), &EXAMPLE_FOLDERS)
        };
        let OwnFiles { automatic, named } = self.index.var_files.of(&module.dir);
        automatic.into_iter().any(deploys_it) || named.into_iter().any(|file| !is_for_tests(file) && deploys_it(file))
    }

    fn may_be_called(&self, id: ModuleId) -> bool {
        !self.workspace.callers(id).is_empty()
            || self.broken_caller(id).is_some()
            || self.index.computed_callers.naming(self.dir(id)).is_some()
    }

    fn is_example_of(&self, caller: ModuleId, callee: ModuleId) -> bool {
        let (caller, callee) = (self.dir(caller), self.dir(callee));
        let common_parent = caller.ancestors().find(|dir| callee.starts_with(dir)).unwrap_or(caller);
        self.index.repositories.lies_in_below(common_parent, caller, &EXAMPLE_FOLDERS)
    }

    /// Whether it has callers that we cannot see from here.
    pub fn is_published(&self, id: ModuleId) -> bool {
        self.is_published_at(id, 0)
    }

    /// `depth` counts the calls that were followed upwards, which may run in a circle.
    fn is_published_at(&self, id: ModuleId, depth: usize) -> bool {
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
        if self.inputs.published.contains(&&module.dir) {
            return true;
        }
        if module.backend().is_some() || self.is_declared(id) || depth > MAX_ALIASES {
            return false;
        }
        if self.is_named_by_a_remote_source(id) {
            return true;
        }
        if self.is_deployed_by_terragrunt(id) {
            return false;
        }
        let (examples, others): (Vec<_>, Vec<_>) =
            self.workspace.callers(id).iter().partition(|call| self.is_example_of(call.caller, id));
        if examples.is_empty() {
            others.is_empty() && self.looks_like_a_library(id)
        } else {
            // Examples are written for outside callers, unless something here really deploys the module.
            others.iter().all(|call| self.is_published_at(call.caller, depth + 1))
        }
    }

    /// Whether a source such as `git::https://host/repo.git//modules/vpc` may stand for this very folder.
    fn is_named_by_a_remote_source(&self, id: ModuleId) -> bool {
        let top = self.index.repositories.top_of(self.dir(id));
        let repository = top.file_name().unwrap_or_default().to_string_lossy();
        let has_no_local_caller = self.workspace.callers(id).is_empty();
        self.index
            .remote_sources_with(&relative(self.dir(id), top))
            .any(|source| has_no_local_caller || source.contains(repository.as_ref()))
    }

    fn looks_like_a_library(&self, id: ModuleId) -> bool {
        let module = self.workspace.module(id);
        let overrides = &self.inputs.overrides;
        // Someone who names only this module, and gives its inputs or its state, runs it as a root.
        let is_run_as_a_root = || {
            self.inputs.selected.len() == 1
                && self.is_selected(id)
                && (overrides.state.is_some() || overrides.sets_a_variable_of(module))
        };
        self.index.repositories.lies_in(&module.dir, &LIBRARY_FOLDERS)
            && module.top_level("provider").next().is_none()
            && !self.is_run_directly(id)
            && !is_run_as_a_root()
    }
}
