//! Reading everything that a run needs from disk.

mod arguments;
mod choices;
mod config;
mod disk;
mod environment;
mod estate;
mod folder;
mod folders;
mod glance;
mod ignore_rules;
mod inputs;
mod leads;
mod links;
mod modules;
mod parts;
mod samples;
mod scan;
mod search;
mod sources;
mod surroundings;
mod survey;
mod terragrunt;
mod test_files;
mod triggers;
mod unit_inputs;
mod unit_overlay;
mod var_file_owners;
mod var_files;
mod version_files;

pub use config::{codemod_name, engine_version, suggestion};
pub use disk::Disk;
pub use environment::VariableArgument;
pub use modules::ensure_as_read;

use crate::base::limits::MAX_STATE_BYTES;
use crate::base::parallel::{free_later, heaviest_first};
use crate::base::paths::{normalize, relative};
use crate::base::source::Problem;
use crate::files::{self};
use crate::model::settings::{KeyChoice, Positions, Selection, Target};
use crate::model::state::State;
use crate::model::workspace::{DeploymentId, Workspace};
use anyhow::{Result, anyhow};
use arguments::PathArgument;
use choices::Choices;
use config::Config;
use estate::Estate;
use folder::Folder;
use folders::Folders;
use inputs::{Given, Overrides, StateFile};
use scan::Scan;
use semver::Version;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use surroundings::Surroundings;
use var_files::VarFile;

pub trait Progress: Sync {
    fn begin(&self, phase: &'static str, total: usize);
    /// More of the phase has come into view.
    fn grow(&self, more: usize);
    fn step(&self);
    /// No more steps will come.
    fn finish(&self);
}

/// What the command line asks for. Whatever is set here wins over `.tfcodemod.toml`.
#[derive(Default)]
pub struct Request {
    pub paths: Vec<PathBuf>,
    /// The one path is a root, to be read with all its modules, installed ones too.
    pub is_one_root: bool,
    pub only: Vec<&'static str>,
    pub skip: Vec<&'static str>,
    pub targets: Vec<Target>,
    pub exclude: Vec<String>,
    pub keys: Vec<KeyChoice>,
    pub variables: Vec<VariableArgument>,
    pub workspace: Option<String>,
    pub state: Option<PathBuf>,
    pub positions: Option<Positions>,
    pub keep_guarded: bool,
    pub terraform_version: Option<Version>,
    pub allow_assumptions: bool,
    pub script_dir: Option<PathBuf>,
    pub no_guard: bool,
    /// So that it first undoes what an interrupted run has left half made.
    pub is_writing: bool,
}

impl Request {
    /// Whether something in it is looked up among the blocks of all modules.
    fn names_blocks(&self) -> bool {
        self.is_one_root || !self.targets.is_empty() || !self.keys.is_empty() || self.state.is_some()
    }

    /// Inputs go to the root that they fit best, scripts need distinct names, and all is planned before any is written.
    fn needs_one_part(&self) -> bool {
        self.names_blocks() || !self.variables.is_empty() || self.script_dir.is_some() || self.is_writing
    }
}

/// Modules that have nothing to do with any others of the run.
pub struct Batch {
    pub workspace: Workspace,
    pub selection: Selection,
    /// What could not be read or parsed, without stopping the rest.
    pub problems: Vec<Problem>,
    pub is_the_only_one: bool,
}

impl Batch {
    /// The deployments of the roots within the paths.
    pub fn selected_deployments(&self) -> impl Iterator<Item = DeploymentId> {
        let selected = self.workspace.ids().filter(|id| self.selection.modules.contains_key(id));
        selected.flat_map(|id| self.workspace.deployments_of(id).iter().copied())
    }
}

pub fn describe(problem: &Problem, cwd: &Path) -> String {
    let at = problem.position.map_or(String::new(), |position| format!(":{}:{}", position.line, position.column));
    format!("{}{at}: {}", relative(&cwd.join(&problem.path), cwd), problem.message)
}

/// Loads each part and hands it to `process`, so that few are in memory at once. Also gives the search's problems.
pub fn in_parts<T: Send>(
    request: &Request,
    cwd: &Path,
    disk: &Disk,
    progress: &dyn Progress,
    process: impl Fn(Batch) -> Result<T> + Sync,
) -> Result<(Vec<T>, Vec<Problem>)> {
    let fatal = |problem: Problem| anyhow!(describe(&problem, cwd));
    let given = request
        .variables
        .iter()
        .map(|argument| read_variable(argument, cwd, disk))
        .collect::<Result<Vec<_>, _>>()
        .map_err(fatal)?;
    let state = request.state.as_deref().map(|path| read_state(path, cwd)).transpose().map_err(fatal)?;
    let arguments = request.paths.iter().map(|path| PathArgument::expand(path)).collect::<Result<Vec<_>>>()?;
    let Scan { mut folders, closed, problems } = Scan::new(request, &arguments, cwd, progress).map_err(fatal)?;
    let configs = read_configs(disk, &folders, &arguments).map_err(fatal)?;
    let choices = Choices::new(request, &arguments, &configs, cwd)?;
    let only_root = arguments
        .first()
        .and_then(|argument| argument.places().next())
        .filter(|_| request.is_one_root)
        .map(PathBuf::as_path);
    let installed =
        only_root.map(|root| modules::read_installed(disk, root)).transpose().map_err(fatal)?.unwrap_or_default();
    let mut selected = choices.modules(&folders, only_root)?;
    for dir in installed.values().map(|copy| &copy.dir) {
        Folder::read(dir).into_iter().for_each(|folder| folders.add(folder));
        selected.insert(dir);
    }
    let callers = if only_root.is_some() { Default::default() } else { parts::callers_by_outline(&folders) };
    links::drop_pools(&mut folders, |dir| callers.contains_key(dir.as_os_str()));
    selected.retain(|dir| folders.get(dir).is_some_and(Folder::is_module));
    let needed = parts::needed(&mut folders, &selected, &callers);
    let wanted = folders.among(&needed);
    let selected = if only_root.is_some() { needed } else { selected };
    let overrides = Overrides { given: &given, workspace: request.workspace.as_deref(), state: state.as_ref() };
    let declared = configs
        .values()
        .flat_map(|config| &config.deployments)
        .filter(|declared| only_root.is_none_or(|root| declared.root == root))
        .collect();
    let is_in_paths = |dir: &Path| arguments.iter().any(|argument| argument.selects(dir));
    let estate = Estate {
        cwd,
        disk,
        closed,
        folders: &folders,
        callers: &callers,
        selected: &selected,
        is_in_paths: &is_in_paths,
        declared,
        published: configs.values().flat_map(|config| &config.published).collect(),
        environment: environment::Environment::read(),
        overrides,
        only_root,
    };
    let (var_files, units) = (estate.var_files(), estate.units().map_err(fatal)?);
    progress.begin("Planning", wanted.len());
    let (around, parts) = rayon::join(
        || Surroundings::new(&estate, &var_files, &units),
        || if request.needs_one_part() { vec![wanted] } else { parts::split(&wanted) },
    );
    let (is_the_only_one, tests) = (parts.len() == 1, test_files::TestFiles::new(&folders));
    let load = |part: Vec<&Folder>| {
        let mut workspace = modules::build(&estate, &tests, &choices, &part, !request.names_blocks(), progress);
        if let Some(root) = only_root.and_then(|dir| workspace.at(dir)) {
            modules::add_installed(&mut workspace, root, &installed);
        }
        let mut problems = around.deploy(&mut workspace, &|path| read_state(path, cwd)).map_err(fatal)?;
        let selection = choices.selection(&workspace, &selected)?;
        let in_paths = workspace.ids().filter(|id| selection.modules.contains_key(id));
        problems.extend(in_paths.flat_map(|id| &workspace.module(id).problems).cloned());
        process(Batch { workspace, selection, problems, is_the_only_one })
    };
    let results = heaviest_first(parts, |part| part.iter().map(|folder| folder.bytes()).sum(), load);
    drop((around, tests));
    free_later((folders, var_files, callers));
    Ok((results.into_iter().collect::<Result<_>>()?, problems))
}

fn read_variable(argument: &VariableArgument, cwd: &Path, disk: &Disk) -> Result<Given, Problem> {
    match argument {
        VariableArgument::Value(name, text) => Ok(Given::Variable(name.clone(), text.clone())),
        VariableArgument::File(path) => {
            let path = normalize(&cwd.join(path));
            let file = VarFile::parse(&path, disk.named_text(&path));
            file.values.as_ref().map_err(Problem::clone)?;
            Ok(Given::File(file))
        }
    }
}

pub fn read_script(path: &Path) -> Option<String> {
    files::read_plain_file(path).ok().map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
}

/// The bytes of a file, or of stdin for `-`.
pub fn read_input(path: &Path) -> std::io::Result<Vec<u8>> {
    match path == Path::new("-") {
        true => files::read_at_most(std::io::stdin().lock(), 0, MAX_STATE_BYTES),
        false => files::read_file(path, MAX_STATE_BYTES).map(|(bytes, _)| bytes),
    }
}

fn read_state(path: &Path, cwd: &Path) -> Result<StateFile, Problem> {
    let unreadable = |error| format!("cannot be read: {error}; make it with `{}`", crate::model::state::EXPORT_COMMAND);
    let state = read_input(path)
        .map_err(unreadable)
        .and_then(|bytes| State::parse(&bytes))
        .map_err(|message| Problem::new(path, message))?;
    Ok(StateFile {
        path: if path == Path::new("-") { path.to_owned() } else { normalize(&cwd.join(path)) },
        state: Arc::new(state),
    })
}

/// Those in the folders that were searched, and the nearest one above each path.
fn read_configs(
    disk: &Disk,
    folders: &Folders,
    arguments: &[PathArgument],
) -> Result<BTreeMap<PathBuf, Config>, Problem> {
    let found = folders.all().iter().filter(|folder| folder.has_config).map(|folder| folder.dir.as_path());
    let above = arguments
        .iter()
        .flat_map(PathArgument::places)
        .filter_map(|dir| dir.ancestors().find(|dir| dir.join(folder::CONFIG_FILE).is_file()));
    found
        .chain(above)
        .collect::<BTreeSet<_>>()
        .into_iter()
        .map(|dir| Ok((dir.to_owned(), Config::read(disk, dir)?)))
        .collect()
}
