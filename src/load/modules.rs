//! Parsing the modules that a run needs, and tying them into a workspace.

use super::Progress;
use super::folder::{Folder, FoundFile, is_local_source, local_source};
use crate::addr::BlockAddr;
use crate::module::{ConfigFile, Dialect, Module};
use crate::source::{FileId, Problem, SourceFile};
use crate::syntax::{Expr, ExprKind, Part};
use crate::workspace::{Call, ModuleId, Workspace};
use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

const FILES_WORTH_A_THREAD: usize = 8;

pub type Folders = BTreeMap<PathBuf, Folder>;

/// The folders of the remote modules that `init` has installed, by their calls' names joined with dots.
pub type Installed = BTreeMap<String, InstalledCopy>;

pub struct InstalledCopy {
    pub dir: PathBuf,
    source: String,
}

#[derive(PartialEq, Eq, Hash)]
enum Identity<'a> {
    Path(&'a OsStr),
    Inode((u64, u64)),
}

fn identity(file: &FoundFile) -> Identity<'_> {
    file.inode.map_or(Identity::Path(file.real().as_os_str()), Identity::Inode)
}

/// Who seems to call each folder.
pub fn callers_by_outline(folders: &Folders) -> HashMap<PathBuf, Vec<PathBuf>> {
    let mut callers: HashMap<PathBuf, Vec<PathBuf>> = HashMap::default();
    for (caller, folder) in folders {
        folder.local_callees().for_each(|callee| callers.entry(callee.clone()).or_default().push(caller.clone()));
    }
    callers
}

/// Drops folders such as `common/` that only hold the files which roots link to, and are no modules themselves.
pub fn drop_link_pools(folders: &mut Folders, callers: &HashMap<PathBuf, Vec<PathBuf>>) {
    let files = folders.values().flat_map(|folder| &folder.configuration);
    let linked: BTreeSet<PathBuf> = files.filter_map(|file| file.target.clone()).collect();
    for folder in folders
        .values_mut()
        .filter(|folder| !callers.contains_key(&folder.dir) && folder.var_files.is_empty() && !folder.has_state)
    {
        let name = folder.dir.file_name().unwrap_or_default().to_string_lossy();
        if ["base", "common", "shared", "template", "templates"].contains(&name.trim_start_matches(['_', '.']))
            && folder.configuration.iter().all(|file| linked.contains(&file.path))
        {
            folder.configuration.clear();
        }
    }
}

/// The selected modules, those that share a file with them, all their callers, and all that any of these call.
pub fn needed(
    folders: &mut Folders,
    selected: &BTreeSet<PathBuf>,
    callers: &HashMap<PathBuf, Vec<PathBuf>>,
) -> BTreeSet<PathBuf> {
    let is_selected = |folder: &&Folder| selected.contains(&folder.dir);
    let sharing =
        sharing(folders.values()).into_values().filter(|holders| holders.iter().any(|(folder, _)| is_selected(folder)));
    let mut open: Vec<&PathBuf> = sharing.flatten().map(|(folder, _)| &folder.dir).chain(selected).collect();
    let mut above = HashSet::default();
    while let Some(dir) = open.pop() {
        if above.insert(dir.as_os_str()) {
            open.extend(callers.get(dir).into_iter().flatten());
        }
    }
    let is_needed = |folder: &&Folder| folder.is_module() && above.contains(folder.dir.as_os_str());
    let mut open: Vec<PathBuf> = folders.values().filter(is_needed).flat_map(Folder::local_callees).cloned().collect();
    let mut needed: BTreeSet<PathBuf> = folders.values().filter(is_needed).map(|folder| folder.dir.clone()).collect();
    while let Some(dir) = open.pop() {
        if !folders.contains_key(&dir) {
            folders.extend(Folder::read(&dir).map(|folder| (dir.clone(), folder)));
        }
        if let Some(folder) = folders.get(&dir).filter(|folder| folder.is_module() && needed.insert(dir.clone())) {
            open.extend(folder.local_callees().cloned());
        }
    }
    needed
}

/// The files that have several names, each with all that these folders hold.
fn sharing<'a>(
    folders: impl Iterator<Item = &'a Folder> + Clone,
) -> HashMap<Identity<'a>, Vec<(&'a Folder, &'a FoundFile)>> {
    let files = folders.flat_map(|folder| folder.configuration.iter().map(move |file| (folder, file)));
    let links = files.clone().filter(|(_, file)| file.inode.is_some() || file.target.is_some());
    let mut sharing: HashMap<_, Vec<_>> = links.map(|(_, file)| (identity(file), Vec::new())).collect();
    for (folder, file) in files {
        sharing.get_mut(&identity(file)).into_iter().for_each(|holders| holders.push((folder, file)));
    }
    sharing
}

/// Returns the workspace, and each module's id by its folder.
pub fn build(
    folders: &Folders,
    needed: &BTreeSet<PathBuf>,
    may_prune: bool,
    progress: &dyn Progress,
) -> (Workspace, BTreeMap<PathBuf, ModuleId>) {
    let wanted: Vec<&Folder> = needed.par_iter().filter_map(|dir| folders.get(dir)).collect();
    let next_id = AtomicU32::new(0);
    let new_source = |names: BTreeSet<&PathBuf>, file: &FoundFile| {
        let (id, mut names) = (FileId(next_id.fetch_add(1, Ordering::Relaxed)), names.into_iter().cloned());
        Ok(Arc::new(SourceFile::new(id, names.next().unwrap_or_default(), names.collect(), file.text.clone()?)))
    };
    let shared: HashMap<Identity<'_>, Arc<SourceFile>> = sharing(wanted.iter().copied())
        .into_iter()
        .filter_map(|(own, holders)| {
            Some((own, new_source(holders.iter().map(|(_, file)| file.real()).collect(), holders.first()?.1).ok()?))
        })
        .collect();
    let source = |file: &FoundFile| {
        shared.get(&identity(file)).cloned().map_or_else(|| new_source([file.real()].into(), file), Ok)
    };
    let called: HashSet<&OsStr> =
        wanted.iter().flat_map(|folder| folder.local_callees()).map(|dir| dir.as_os_str()).collect();
    progress.begin("Parsing", wanted.len());
    let parse = |folder: &&Folder| {
        let parsed: Vec<Result<ConfigFile, Problem>> = folder
            .configuration
            .par_iter()
            .with_min_len(FILES_WORTH_A_THREAD)
            .filter_map(|file| Some(parse_file(file, Dialect::of(&file.path)?, source(file))))
            .collect();
        let problems = parsed.iter().filter_map(|file| file.as_ref().err().cloned()).collect();
        let mut module = Module::new(folder.dir.clone(), parsed.into_iter().flatten().collect());
        module.problems = problems;
        if folder.has_leftovers && crate::write::is_unfinished(&folder.dir) {
            let why = "a `fix` is writing here, or was interrupted; run `tfcodemod fix` again to finish it";
            module.problems.push(Problem::new(&folder.dir, why));
        }
        if may_prune && !called.contains(folder.dir.as_os_str()) && is_inert(&module) {
            module.keep_only_outline();
        }
        let tests =
            [*folder].into_iter().chain(folders.get(&folder.dir.join("tests"))).flat_map(|folder| &folder.tests);
        module.tests = tests.filter_map(|test| source(test).ok()).collect();
        let callee =
            |source: &str| folder.local_sources.get(source).cloned().or_else(|| local_source(&folder.dir, source));
        let calls: Vec<(BlockAddr, PathBuf)> =
            calls_of(&module).filter_map(|(block, source)| Some((block.clone(), callee(source?)?))).collect();
        progress.step();
        (module, calls)
    };
    let (modules, calls): (Vec<Module>, Vec<_>) = wanted.par_iter().map(parse).unzip();
    let mut workspace = Workspace::default();
    let ids: BTreeMap<PathBuf, ModuleId> =
        modules.into_iter().map(|module| (module.dir.clone(), workspace.add_module(module))).collect();
    for (caller, calls) in workspace.ids().zip(calls) {
        for (block, callee) in calls.into_iter().filter_map(|(block, dir)| Some((block, ids.get(&dir)?))) {
            workspace.add_call(Call { caller, block }, *callee);
        }
    }
    (workspace, ids)
}

/// A change rests on every file of its modules, and not only on those that it edits.
pub fn ensure_as_read(module: &Module) -> Result<(), Problem> {
    let folder = Folder::read(&module.dir)?;
    let now: BTreeMap<&PathBuf, _> =
        folder.configuration.iter().map(|file| (&file.path, file.text.as_ref().ok())).collect();
    let then: BTreeMap<&PathBuf, _> = module.files.iter().map(|file| (&file.path, Some(&file.source.text))).collect();
    let is_as_broken = |path: &PathBuf| module.problems.iter().any(|problem| problem.path == *path);
    let changed =
        now.keys().chain(then.keys()).copied().find(|path| now.get(path) != then.get(path) && !is_as_broken(path));
    let interrupted = (folder.has_leftovers && module.problems.is_empty()).then_some(&module.dir);
    changed.or(interrupted).map_or(Ok(()), |path| {
        Err(Problem::new(path, "this changed during the run, so nothing that rests on it was written; run again"))
    })
}

/// Whether the module holds nothing to change, and passes nothing to a module that might. Most are so.
fn is_inert(module: &Module) -> bool {
    let is_remote =
        |source: Option<&Expr>| source.and_then(Expr::string).is_some_and(|source| !is_local_source(source));
    module.blocks().all(|(block, decl)| !decl.is_repeated() && (!block.is_module() || is_remote(decl.value("source"))))
}

fn parse_file(
    file: &FoundFile,
    dialect: Dialect,
    source: Result<Arc<SourceFile>, Problem>,
) -> Result<ConfigFile, Problem> {
    let source = source?;
    ConfigFile::parse(file.path.clone(), dialect, Arc::clone(&source))
        .map_err(|error| error.in_file(&file.path, &source.text))
}

/// Each call, with its source unless that is computed.
fn calls_of(module: &Module) -> impl Iterator<Item = (&BlockAddr, Option<&str>)> {
    let calls = module.blocks().filter(|(block, _)| block.is_module());
    calls.map(|(block, decl)| (block, decl.value("source").and_then(|source| module.resolve(source).string())))
}

/// The folders below which a module may be called through a source such as `"./stacks/${var.name}"`.
pub fn computed_sources(module: &Module) -> impl Iterator<Item = PathBuf> {
    calls_of(module).filter(|(_, source)| source.is_none()).filter_map(|(block, _)| {
        let ExprKind::Template(parts) = &module.resolve(module.block(block)?.value("source")?).kind else {
            return None;
        };
        let Some(Part::Text(start)) = parts.first() else { return None };
        local_source(&module.dir, &start[..=start.rfind('/')?])
    })
}

/// Ties the calls of remote modules to their installed copies.
pub fn add_installed(
    workspace: &mut Workspace,
    ids: &BTreeMap<PathBuf, ModuleId>,
    root: ModuleId,
    installed: &Installed,
) {
    for (key, InstalledCopy { dir, source }) in installed {
        let (callers, name) = key.rsplit_once('.').unwrap_or(("", key));
        let caller =
            if callers.is_empty() { Some(&root) } else { installed.get(callers).and_then(|copy| ids.get(&copy.dir)) };
        let block = BlockAddr::Module(name.into());
        if let Some((&caller, &callee)) = caller.zip(ids.get(dir))
            && let Some(wanted) = workspace.module(caller).block(&block).and_then(|call| call.value("source")?.string())
            // A copy of another revision is not the module that the next plan will read.
            && revision(wanted) == revision(source)
            && workspace.callee(caller, &block).is_none()
        {
            workspace.add_call(Call { caller, block }, callee);
        }
    }
}

fn revision(source: &str) -> Option<String> {
    let encoded = source.split(['?', '&']).skip(1).find_map(|parameter| parameter.strip_prefix("ref="))?;
    Some(percent_encoding::percent_decode_str(encoded).decode_utf8_lossy().into_owned())
}

pub fn read_installed(disk: &super::Disk, root: &Path) -> Result<Installed, Problem> {
    let data_dir = std::env::var_os("TF_DATA_DIR").unwrap_or(".terraform".into());
    let path = root.join(data_dir).join("modules").join("modules.json");
    if !path.exists() {
        return Ok(Installed::new());
    }
    let manifest: serde_json::Value = serde_json::from_str(&disk.text(&path).map_err(|unreadable| unreadable.problem)?)
        .map_err(|_| Problem::new(&path, "this is not valid JSON; run `terraform init` again"))?;
    let entry = |entry: &serde_json::Value| {
        let key = entry["Key"].as_str().filter(|key| !key.is_empty())?;
        let dir = dunce::canonicalize(root.join(entry["Dir"].as_str()?)).ok()?;
        Some((key.to_owned(), InstalledCopy { dir, source: entry["Source"].as_str().unwrap_or_default().to_owned() }))
    };
    Ok(crate::state::array(&manifest["Modules"]).filter_map(entry).collect())
}
