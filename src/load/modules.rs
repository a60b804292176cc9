//! Parsing the modules that a run needs, and tying them into a workspace.

use super::choices::Choices;
use super::estate::Estate;
use super::folder::{Folder, FoundFile};
use super::{Progress, version_files};

use super::links::{Identity, identity, sharing};
use super::sources::calls_of;
use super::test_files::{TestFile, TestFiles};
use crate::base::address::BlockAddr;
use crate::base::source::{FileId, Problem, SourceFile};
use crate::model::module::{ConfigFile, Extent, Module};
use crate::model::workspace::{Call, ModuleId, Workspace};
use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

const FILES_WORTH_A_THREAD: usize = 8;

/// The folders of the remote modules that `init` has installed, by their calls' names joined with dots.
pub type Installed = BTreeMap<String, InstalledCopy>;

pub struct InstalledCopy {
    pub dir: PathBuf,
    source: String,
}

/// With `may_prune`, a module that holds nothing to change and calls nothing keeps only its settings. Most are so.
pub fn build(
    estate: &Estate<'_>,
    tests: &TestFiles<'_>,
    choices: &Choices<'_>,
    wanted: &[&Folder],
    may_prune: bool,
    progress: &dyn Progress,
) -> Workspace {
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
    let parse = |folder: &Folder| {
        let is_inert = may_prune
            && !called.contains(folder.dir.as_os_str())
            && !folder.may_matter(choices.triggers_in(&folder.dir));
        let extent = if is_inert { Extent::Settings } else { Extent::Whole };
        let may_drop = is_inert && !folder.configuration.iter().any(|file| shared.contains_key(&identity(file)));
        let parsed: Vec<Result<ConfigFile, Problem>> = folder
            .configuration
            .par_iter()
            .with_min_len(FILES_WORTH_A_THREAD)
            .map(|file| file.parse(source(file)?, extent))
            .filter(|parsed| !may_drop || parsed.as_ref().map_or(true, |file| !file.body.blocks.is_empty()))
            .collect();
        let problems = parsed.iter().filter_map(|file| file.as_ref().err().cloned()).collect();
        let mut module = Module::new(folder.dir.clone(), parsed.into_iter().flatten().collect());
        module.problems = problems;
        if folder.has_leftovers && crate::write::is_unfinished(&folder.dir) {
            let why = "a `fix` is writing here, or was interrupted; run `tfcodemod fix` again to finish it";
            module.problems.push(Problem::new(&folder.dir, why));
        }
        if !is_inert {
            module.version_files = version_files::nearest(estate.folders, estate.disk, &folder.dir);
            let parse_test = |test: &TestFile<'_>| Some(test.parse(source(test.file).ok()?, &folder.dir));
            module.tests = tests.of(&folder.dir).iter().filter_map(parse_test).collect();
        }
        let callee = |source: &str| folder.local_sources.get(source).cloned();
        let calls: Vec<(BlockAddr, PathBuf)> = match folder.local_sources.is_empty() {
            true => Vec::new(),
            false => calls_of(&module).filter_map(|(block, source)| Some((block.clone(), callee(source?)?))).collect(),
        };
        progress.step();
        (module, calls)
    };
    let (modules, calls): (Vec<Module>, Vec<_>) = wanted.par_iter().copied().with_max_len(16).map(parse).unzip();
    let mut workspace = Workspace::with_room_for(&modules);
    modules.into_iter().for_each(|module| workspace.add_module(module));
    for (caller, calls) in workspace.ids().zip(calls) {
        for (block, dir) in calls {
            workspace
                .at(&dir)
                .into_iter()
                .for_each(|callee| workspace.add_call(Call { caller, block: block.clone() }, callee));
        }
    }
    workspace
}

/// A change rests on every file of its modules, and not only on those that it edits.
pub fn ensure_as_read(module: &Module, disk: &super::Disk) -> Result<(), Problem> {
    let folder = Folder::read(&module.dir)?;
    let now: BTreeMap<&PathBuf, _> =
        folder.configuration.iter().map(|file| (&file.path, file.text.as_ref().ok())).collect();
    let then: BTreeMap<&PathBuf, _> = module.files.iter().map(|file| (&file.path, Some(&file.source.text))).collect();
    let is_as_broken = |path: &PathBuf| module.problems.iter().any(|problem| problem.path == *path);
    let changed =
        now.keys().chain(then.keys()).copied().find(|path| now.get(path) != then.get(path) && !is_as_broken(path));
    let interrupted = (folder.has_leftovers && module.problems.is_empty()).then_some(&module.dir);
    let new_input = folder.var_files.iter().find(|path| !disk.has_tried(path));
    changed.or(new_input).or(interrupted).map_or(Ok(()), |path| {
        Err(Problem::new(path, "this changed during the run, so nothing that rests on it was written; run again"))
    })
}

/// Ties the calls of remote modules to their installed copies.
pub fn add_installed(workspace: &mut Workspace, root: ModuleId, installed: &Installed) {
    for (key, InstalledCopy { dir, source }) in installed {
        let (callers, name) = key.rsplit_once('.').unwrap_or(("", key));
        let caller = if callers.is_empty() {
            Some(root)
        } else {
            installed.get(callers).and_then(|copy| workspace.at(&copy.dir))
        };
        let block = BlockAddr::Module(name.into());
        if let Some((caller, callee)) = caller.zip(workspace.at(dir))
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
    Ok(crate::model::state::array(&manifest["Modules"]).filter_map(entry).collect())
}
