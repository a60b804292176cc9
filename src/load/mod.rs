//! Reading everything that a run needs from disk.

mod arguments;
mod config;
mod disk;
mod estate;
mod folder;
mod folders;
mod inputs;
mod modules;
mod search;
mod survey;
mod terragrunt;
mod unit_inputs;
mod var_files;

pub use config::{codemod_name, engine_version, suggestion};
pub use disk::Disk;
pub use modules::ensure_as_read;

use crate::files::{self, normalize, relative};
use crate::limits::MAX_STATE_BYTES;
use crate::settings::{KeyChoice, Positions, Selection, Settings, Target};
use crate::source::Problem;
use crate::state::State;
use crate::workspace::Workspace;
use crate::write;
use anyhow::{Result, anyhow, bail};
use arguments::{Exclude, PathArgument};
use config::{Choice, Config};
use estate::Estate;
use folders::{Dirs, Folders};
use inputs::{Given, Overrides, StateFile};
use semver::Version;
use std::collections::{BTreeMap, BTreeSet};

use std::path::{Path, PathBuf};
use std::sync::Arc;
use var_files::VarFile;

pub trait Progress: Sync {
    fn begin(&self, phase: &'static str, total: usize);
    /// More of the phase has come into view.
    fn grow(&self, more: usize);
    fn step(&self);
}

pub enum VariableArgument {
    Value(String, String),
    File(PathBuf),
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
    pub writes_scripts: bool,
    /// So that it first undoes what an interrupted run has left half made.
    pub is_writing: bool,
}

pub struct Loaded {
    pub workspace: Workspace,
    pub selection: Selection,
    /// What could not be read or parsed, without stopping the rest.
    pub problems: Vec<Problem>,
}

pub fn describe(problem: &Problem, cwd: &Path) -> String {
    let at = problem.position.map_or(String::new(), |position| format!(":{}:{}", position.line, position.column));
    format!("{}{at}: {}", relative(&cwd.join(&problem.path), cwd), problem.message)
}

pub fn load(request: &Request, cwd: &Path, disk: &Disk, progress: &dyn Progress) -> Result<Loaded> {
    let fatal = |problem: Problem| anyhow!(describe(&problem, cwd));
    let given = request
        .variables
        .iter()
        .map(|argument| read_variable(argument, cwd, disk))
        .collect::<Result<Vec<_>, _>>()
        .map_err(fatal)?;
    let state = request.state.as_deref().map(|path| read_state(path, cwd)).transpose().map_err(fatal)?;
    let arguments = request.paths.iter().map(|path| PathArgument::expand(path)).collect::<Result<Vec<_>>>()?;
    let (mut folders, mut problems) = scan_around(&arguments, cwd, progress);
    let leftovers: Vec<PathBuf> =
        folders.all().iter().filter(|folder| folder.has_leftovers).map(|folder| folder.dir.clone()).collect();
    if request.is_writing && !leftovers.is_empty() {
        write::recover(&leftovers).map_err(fatal)?;
        (folders, problems) = scan_around(&arguments, cwd, progress);
    }
    let closed = problems.iter().map(|problem| problem.path.clone());
    let closed = closed.chain(folders.all().iter().filter_map(|folder| folder.closed.clone())).collect();
    problems.retain(|problem| arguments.iter().any(|argument| argument.selects(&problem.path)));
    let configs = read_configs(disk, &folders, &arguments).map_err(fatal)?;
    let excludes = request.exclude.iter().map(|glob| Exclude::new(cwd, glob)).collect::<Result<Vec<_>>>()?;
    let config_of = |path: &Path| path.ancestors().take_while(|_| !configs.is_empty()).find_map(|dir| configs.get(dir));
    let has_excludes = !excludes.is_empty() || configs.values().any(|config| !config.exclude.is_empty());
    let is_excluded = |path: &Path| {
        has_excludes
            && excludes
                .iter()
                .chain(config_of(path).iter().flat_map(|config| &config.exclude))
                .any(|exclude| exclude.matches(path))
    };
    let only_root = arguments
        .first()
        .and_then(|argument| argument.places().next())
        .filter(|_| request.is_one_root)
        .map(PathBuf::as_path);
    let installed =
        only_root.map(|root| modules::read_installed(disk, root)).transpose().map_err(fatal)?.unwrap_or_default();
    let mut selected = select(&folders, &arguments, only_root)?;
    selected.retain(|dir| {
        only_root.is_some()
            || !has_excludes
            || folders.get(dir).is_some_and(|folder| !folder.configuration.iter().all(|file| is_excluded(&file.path)))
    });
    for dir in installed.values().map(|copy| &copy.dir) {
        folder::Folder::read(dir).into_iter().for_each(|folder| folders.add(folder));
        selected.insert(dir);
    }
    let callers = if only_root.is_some() { Default::default() } else { modules::callers_by_outline(&folders) };
    modules::drop_link_pools(&mut folders, &callers);
    selected.retain(|dir| folders.get(dir).is_some_and(folder::Folder::is_module));
    let needed = modules::needed(&mut folders, &selected, &callers);
    // These are looked up among all the blocks.
    let names_blocks = !request.targets.is_empty() || !request.keys.is_empty() || state.is_some();
    let mut workspace = modules::build(&folders, &needed, only_root.is_none() && !names_blocks, progress);
    if let Some(root) = only_root.and_then(|dir| workspace.at(dir)) {
        modules::add_installed(&mut workspace, root, &installed);
        selected = needed;
    }
    let environment = std::env::vars_os()
        .filter_map(|(name, value)| {
            Some((name.to_str()?.strip_prefix("TF_VAR_")?.to_owned(), value.into_string().ok()?))
        })
        .collect();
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
        environment,
        overrides,
        only_root,
    };
    problems.extend(estate.deploy(&mut workspace, &|path| read_state(path, cwd)).map_err(fatal)?);

    let mut selection = Selection::default();
    let default_config = Config::default();
    let may_write = |dir: &Path| arguments.iter().any(|argument| argument.selects(dir) && !argument.escapes_to(dir));
    for id in workspace.ids().filter(|id| selected.contains(&workspace.module(*id).dir)) {
        let dir = &workspace.module(id).dir;
        let (module, is_behind_link) =
            (workspace.module(id), arguments.iter().any(|argument| argument.escapes_to(dir)));
        selection.modules.insert(id, Arc::new(settings(request, config_of(dir).unwrap_or(&default_config))));
        problems.extend(module.problems.iter().cloned());
        for file in &module.files {
            selection
                .excluded
                .extend((is_excluded(&file.path) || is_excluded(&file.source.path)).then_some(file.source.id));
            let is_own = only_root.is_none() && file.source.path.as_os_str() == file.path.as_os_str();
            let is_inside = (is_own && !is_behind_link) || file.source.path.parent().is_some_and(may_write);
            selection.outside.extend((!is_inside).then_some(file.source.id));
        }
    }
    check_names(request, &workspace, &selection)?;
    Ok(Loaded { workspace, selection, problems })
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
    let unreadable = |error| format!("cannot be read: {error}; make it with `{}`", crate::state::EXPORT_COMMAND);
    let state = read_input(path)
        .map_err(unreadable)
        .and_then(|bytes| State::parse(&bytes))
        .map_err(|message| Problem::new(path, message))?;
    Ok(StateFile {
        path: if path == Path::new("-") { path.to_owned() } else { normalize(&cwd.join(path)) },
        state: Arc::new(state),
    })
}

fn scan_around(arguments: &[PathArgument], cwd: &Path, progress: &dyn Progress) -> (Folders, Vec<Problem>) {
    let around: BTreeSet<&Path> =
        arguments.iter().flat_map(PathArgument::places).map(|dir| files::search_root(dir, cwd)).collect();
    let named =
        arguments.iter().filter(|argument| argument.is_literal).flat_map(PathArgument::places).map(PathBuf::as_path);
    let (mut folders, mut problems) = (Folders::default(), Vec::new());
    for root in around.into_iter().chain(named) {
        let found = if folders.get(root).is_some() { Vec::new() } else { search::search(root, progress) };

        let readable = found.into_iter().filter_map(|found| found.map_err(|problem| problems.push(problem)).ok());
        readable.for_each(|folder| folders.add(folder));
    }
    (folders, problems)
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

fn select(folders: &Folders, arguments: &[PathArgument], only_root: Option<&Path>) -> Result<Dirs> {
    let mut selected = Dirs::default();
    for argument in arguments {
        let below = folders.all().iter().filter(|folder| !argument.trees.is_empty() && argument.selects(&folder.dir));
        let within = below.chain(argument.folders.iter().filter_map(|dir| folders.get(dir)));
        let within: Vec<_> = within.filter(|folder| only_root.is_none_or(|root| root == folder.dir)).collect();
        if !within.iter().any(|folder| folder.is_module() || (folder.has_unit && only_root.is_none())) {
            bail!("`{}` holds no Terraform files; name a folder with `.tf` files in or below it", argument.text);
        }
        within.into_iter().filter(|folder| folder.is_module()).for_each(|folder| _ = selected.insert(&folder.dir));
    }
    Ok(selected)
}

fn settings(request: &Request, config: &Config) -> Settings {
    let mut codemods = if request.only.is_empty() {
        config.codemods.clone()
    } else {
        Choice { only: request.only.clone(), ..Choice::default() }
    };
    codemods.skip.extend(&request.skip);
    Settings {
        codemods: codemods.enabled(),
        targets: request.targets.clone(),
        keys: config.keys.iter().chain(&request.keys).cloned().collect(),
        positions: request.positions.or(config.positions).unwrap_or_default(),
        keep_guarded: request.keep_guarded || config.keep_guarded,
        oldest_engine: request.terraform_version.clone().or(config.terraform_version.clone()),
        allow_assumptions: request.allow_assumptions,
        writes_scripts: request.writes_scripts,
    }
}

/// A misspelt `--key` or `--var` would otherwise lead to a conversion that the user did not ask for.
fn check_names(request: &Request, workspace: &Workspace, selection: &Selection) -> Result<()> {
    let selected = || workspace.ids().filter(|id| selection.modules.contains_key(id));
    if selected().any(|id| !workspace.module(id).problems.is_empty()) {
        return Ok(());
    }
    let flags = request
        .targets
        .iter()
        .map(|target| ("--target", target))
        .chain(request.keys.iter().map(|key| ("--key", &key.target)));
    for (flag, target) in flags {
        let blocks = || selected().flat_map(|id| workspace.module(id).blocks().map(move |(block, _)| (id, block)));
        let is_named = selected().any(|id| {
            let routes = workspace.routes(id);
            workspace.module(id).blocks().any(|(block, _)| target.covers(&routes, block))
        });
        if !is_named {
            let names: BTreeSet<String> = blocks().map(|(_, block)| block.to_string()).collect();
            bail!(
                "`{flag} {target}` names no block within the paths; {}",
                suggestion(&target.to_string(), names.iter().map(String::as_str))
            );
        }
    }
    let roots = || {
        selected().filter(|id| {
            workspace.deployments_of(*id).iter().any(|deployment| !workspace.deployment(*deployment).is_stand_in())
        })
    };
    let declared: BTreeSet<&str> = roots()
        .take_while(|_| !request.variables.is_empty())
        .flat_map(|id| workspace.module(id).variables())
        .map(|(name, _)| name)
        .collect();
    for argument in &request.variables {
        if let VariableArgument::Value(name, _) = argument
            && !declared.contains(name.as_str())
        {
            bail!(
                "`--var {name}` names no variable of a root within the paths; {}",
                suggestion(name, declared.iter().copied())
            );
        }
    }
    Ok(())
}
