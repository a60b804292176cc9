//! The steps of loading, in order.

use super::batch::Batch;
use super::config::{Configs, Declared, UnusedKeys, read_configs, read_rules};
use super::deployments::{Given, LoadInputs, Overrides, RepoIndex, StateFile, add_deployments};
use super::describe::describe;
use super::discover::{
    Callers, Dirs, Folder, Folders, PathArgument, Scan, drop_link_pools, needed_modules, partition, read_folder,
};
use super::environment::Environment;
use super::installed::{Installed, link_installed_modules};
use super::modules::{ModuleParser, TestFiles};
use super::name_check::check_names;
use super::progress::Progress;
use super::renaming::renaming;
use super::request::{Request, STDIN_PATH};
use super::selection::Selector;
use super::terragrunt::{Unit, UnitSource, read_units};
use super::tracked_files::TrackedFiles;
use super::var_file::VarFile;
use crate::base::parallel::{free_later, heaviest_first};
use crate::base::paths::{normalize, relative};
use crate::base::source::Problem;
use anyhow::{Result, anyhow};
use rayon::prelude::*;
use std::collections::BTreeSet;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub struct Loader<'a> {
    request: &'a Request,
    files: &'a TrackedFiles<'a>,
    environment: &'a Environment,
    progress: &'a dyn Progress,
    given: Vec<Given>,
    state: Option<StateFile>,
    arguments: Vec<PathArgument>,
}

/// The module folders that a run reads.
struct Chosen {
    /// Those that may change.
    selected: Dirs,
    /// Those, and all that their changes depend on.
    needed: Dirs,
    callers: Callers,
}

impl<'a> Loader<'a> {
    /// Reads the files that the request names, and expands its paths. It reads `stdin` only for `--state -`.
    pub fn new(
        request: &'a Request,
        files: &'a TrackedFiles<'a>,
        environment: &'a Environment,
        progress: &'a dyn Progress,
        stdin: &mut dyn Read,
    ) -> Result<Self> {
        let fatal = |problem: Problem| anyhow!(describe(&problem, &files.cwd));
        let mut given = Vec::new();
        for argument in &request.variables {
            given.push(Given::read(files, argument).map_err(fatal)?);
        }
        let state = match request.state.as_deref() {
            Some(path) if path == Path::new(STDIN_PATH) => Some(StateFile::from_stdin(stdin).map_err(fatal)?),
            Some(path) => Some(StateFile::read(files.fs, &files.cwd, path).map_err(fatal)?),
            None => None,
        };
        let mut arguments = Vec::new();
        for path in &request.paths {
            arguments.push(PathArgument::expand(files.fs, &files.cwd, path)?);
        }
        Ok(Self { request, files, environment, progress, given, state, arguments })
    }

    /// Reads the folders in the repositories around the paths.
    pub fn scan(&self) -> Scan {
        Scan::around(self.files.fs, &self.arguments, &self.files.cwd, self.progress)
    }

    /// The folders that this run may write to, and in which an interrupted `fix` has left files.
    pub fn folders_with_leftovers(&self, scan: &Scan) -> Vec<PathBuf> {
        let script_dir = self.request.absolute_script_dir(&self.files.cwd);
        let is_ours =
            |dir: &PathBuf| script_dir.as_ref() == Some(dir) || (self.is_in_paths(dir) && self.is_in_scope(dir));
        let with_leftovers = scan.folders.all().iter().filter(|folder| folder.has_leftovers);
        with_leftovers.map(|folder| folder.dir.clone()).filter(is_ours).collect()
    }

    /// Loads each batch and hands it to `process`, so that few are in memory at once. It also gives the warnings.
    pub fn map_batches<T: Send>(
        &self,
        scan: Scan,
        process: impl Fn(Batch) -> Result<T> + Sync,
    ) -> Result<(Vec<T>, Vec<Problem>)> {
        let Self { request, files, progress, .. } = *self;
        let fatal = |problem: Problem| anyhow!(describe(&problem, &files.cwd));
        let Scan { mut folders, closed, .. } = scan;
        let configs = read_configs(files, &folders, &self.arguments).map_err(fatal)?;
        let rule_files = request.rule_files.iter().map(|file| normalize(&files.cwd.join(file)));
        let rules = read_rules(files, rule_files).map_err(fatal)?;
        let selector = Selector::new(request, &rules, &self.arguments, &configs, &files.cwd)?;
        let installed = match self.only_root() {
            Some(root) => Installed::read(files, self.environment, root).map_err(fatal)?,
            None => Installed::default(),
        };
        let Chosen { selected, needed, callers } = self.choose_modules(&mut folders, &selector, &installed)?;
        let inputs = LoadInputs {
            files,
            closed,
            folders: &folders,
            callers: &callers,
            selected: &selected,
            declared: self.declared_deployments(&configs),
            published: configs.values().flat_map(|config| &config.published).collect(),
            environment: self.environment,
            overrides: self.overrides(),
            only_root: self.only_root(),
            migration: request.migration.as_ref(),
        };
        let var_files = self.read_var_files(&folders);
        let units = self.read_units(&folders, &selected).map_err(fatal)?;

        let needed = folders.among(&needed);
        progress.begin("Planning", needed.len());
        let (index, batches) = rayon::join(
            || RepoIndex::new(&inputs, &var_files, &units),
            || if request.needs_one_batch() { vec![needed] } else { partition(&needed) },
        );
        let parser = ModuleParser {
            files,
            folders: &folders,
            tests: TestFiles::new(files.fs, &folders),
            selector: &selector,
            may_prune: !request.names_blocks(),
            progress,
        };
        let is_the_only_one = batches.len() == 1;
        let sees_all_of = |dir: &Path| {
            !request.is_one_root
                && request.migration.is_none()
                && request.rename.is_none()
                && self.arguments.iter().any(|argument| argument.selects_all_below(dir))
                && selector.triggers_in(dir).find_all_repeated_blocks()
        };
        let unused_keys = UnusedKeys::new(&configs, sees_all_of);
        let load = |batch: Vec<&Folder>| {
            let mut workspace = parser.workspace_of(&batch);
            if let Some(root) = self.only_root().and_then(|dir| workspace.at(dir)) {
                installed.add_calls(&mut workspace, root);
            }
            if let Some(migration) = &request.migration {
                workspace.set_schemas(Arc::clone(&migration.schemas));
            }
            let mut problems = add_deployments(&index, &mut workspace).map_err(fatal)?;
            if self.only_root().is_none() {
                link_installed_modules(files, self.environment, &mut workspace);
            }
            let mut selection = selector.selection(&workspace, &selected);
            if let Some(rename) = &request.rename {
                selection.renaming = renaming(rename, &index, &mut workspace)?;
            }
            check_names(request, &workspace, &selection)?;
            unused_keys.look_in(&workspace);
            for id in workspace.ids().filter(|id| selection.modules.contains_key(id)) {
                problems.extend_from_slice(&workspace.module(id).problems);
            }
            process(Batch { workspace, selection, problems, is_the_only_one })
        };
        let results = heaviest_first(batches, |batch| batch.iter().map(|folder| folder.bytes()).sum(), load);
        drop((index, parser));
        free_later((folders, var_files, callers));
        Ok((results.into_iter().collect::<Result<_>>()?, unused_keys.warnings()))
    }

    /// The root that `moves` is run on.
    fn only_root(&self) -> Option<&Path> {
        if self.request.is_one_root { self.arguments.first()?.places().next() } else { None }
    }

    fn is_in_paths(&self, dir: &Path) -> bool {
        self.arguments.iter().any(|argument| argument.selects(dir))
    }

    /// `migrate` searches all around its root, but keeps to the modules that have to do with it.
    fn is_in_scope(&self, dir: &Path) -> bool {
        self.request.migration.as_ref().is_none_or(|migration| migration.scope.writable.contains(dir))
    }

    fn overrides(&self) -> Overrides<'_> {
        Overrides { given: &self.given, workspace: self.request.workspace.as_deref(), state: self.state.as_ref() }
    }

    /// Adds to `folders` the modules that are needed but that the scan did not reach.
    fn choose_modules(&self, folders: &mut Folders, selector: &Selector<'_>, installed: &Installed) -> Result<Chosen> {
        let mut selected = selector.modules(folders, self.only_root())?;
        for dir in installed.dirs() {
            if let Ok(folder) = read_folder(self.files.fs, dir) {
                folders.add(folder);
            }
            selected.insert(dir);
        }
        // `moves` works on one root and all that it calls, whatever else calls those modules.
        let is_one_root = self.only_root().is_some();
        let callers = if is_one_root { Callers::default() } else { Callers::among(folders) };
        drop_link_pools(folders, |dir| callers.is_called(dir));
        selected.retain(|dir| folders.get(dir).is_some_and(Folder::is_module) && self.is_in_scope(dir));
        if let Some(rename) = &self.request.rename {
            let with_callers = callers.with_all_callers(&BTreeSet::from([rename.dir.clone()]));
            selected.retain(|dir| with_callers.contains(dir));
            selected.insert(&rename.dir);
        }
        let needed = needed_modules(self.files.fs, folders, &selected, &callers);
        if is_one_root {
            selected = needed.clone();
        }
        Ok(Chosen { selected, needed, callers })
    }

    fn declared_deployments<'c>(&self, configs: &'c Configs) -> Vec<&'c Declared> {
        let all = configs.values().flat_map(|config| &config.deployments);
        all.filter(|declared| self.only_root().is_none_or(|root| declared.root == root)).collect()
    }

    fn read_var_files(&self, folders: &Folders) -> Vec<VarFile> {
        let paths: Vec<&PathBuf> = folders.all().iter().flat_map(|folder| &folder.var_files).collect();
        paths.par_iter().map(|path| VarFile::read(self.files, path)).collect()
    }

    fn read_units(&self, folders: &Folders, selected: &Dirs) -> Result<Vec<Unit>, Problem> {
        if self.only_root().is_some() {
            return Ok(Vec::new());
        }
        let units = read_units(self.files, folders.all());
        if selected.is_empty() {
            self.refuse_units_as_paths(&units)?;
        }
        Ok(units)
    }

    /// A path with units but no module has nothing to change, so the error names the module that was probably meant.
    fn refuse_units_as_paths(&self, units: &[Unit]) -> Result<(), Problem> {
        for unit in units {
            if let UnitSource::Local { module, .. } = &unit.source
                && self.is_in_paths(&unit.dir)
                && self.files.fs.is_dir(module)
                && *module != unit.dir
            {
                let module = relative(module, &self.files.cwd);
                let message = format!("this unit only deploys a module; name that as the path: {module}");
                return Err(Problem::new(&unit.dir, message));
            }
        }
        Ok(())
    }
}
