//! Parsing the modules of one batch, and tying them into a workspace.

use super::test_files::TestFiles;
use super::version_files::nearest_version_files;
use crate::base::address::BlockAddr;
use crate::base::source::{FileId, Problem, SourceFile};
use crate::load::discover::{Folder, Folders, FoundFile, Identity, calls_of, shared_files};
use crate::load::progress::Progress;
use crate::load::selection::Selector;
use crate::load::tracked_files::TrackedFiles;
use crate::model::module::{ConfigFile, Extent, Module};
use crate::model::workspace::{Call, Workspace};
use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

const FILES_WORTH_A_THREAD: usize = 8;
/// Modules differ a lot in size, so a thread takes only a few at a time.
const MODULES_PER_TASK: usize = 16;

pub struct ModuleParser<'a> {
    pub files: &'a TrackedFiles<'a>,
    pub folders: &'a Folders,
    pub tests: TestFiles<'a>,
    pub selector: &'a Selector<'a>,
    /// Whether to keep only the settings of a module that has nothing to change and no calls. Most modules are so.
    pub may_prune: bool,
    pub progress: &'a dyn Progress,
}

impl ModuleParser<'_> {
    pub fn workspace_of(&self, batch: &[&Folder]) -> Workspace {
        let sources = SourceFiles::new(batch);
        let called: HashSet<&OsStr> =
            batch.iter().flat_map(|folder| folder.local_callees()).map(|dir| dir.as_os_str()).collect();
        let parse = |folder| {
            let module = self.parse(folder, self.extent_of(folder, &called), &sources);
            let calls = local_calls(folder, &module);
            self.progress.step();
            (module, calls)
        };
        let (modules, calls): (Vec<Module>, Vec<_>) =
            batch.par_iter().copied().with_max_len(MODULES_PER_TASK).map(parse).unzip();
        let mut workspace = Workspace::with_room_for(&modules);
        for module in modules {
            workspace.add_module(module);
        }
        for (caller, calls) in workspace.ids().zip(calls) {
            for (block, dir) in calls {
                if let Some(callee) = workspace.at(dir) {
                    workspace.add_call(Call { caller, block }, callee);
                }
            }
        }
        workspace
    }

    fn extent_of(&self, folder: &Folder, called: &HashSet<&OsStr>) -> Extent {
        let is_pruned = self.may_prune
            && !called.contains(folder.dir.as_os_str())
            && !folder.may_matter(self.selector.triggers_in(&folder.dir));
        if is_pruned { Extent::Settings } else { Extent::Whole }
    }

    fn parse(&self, folder: &Folder, extent: Extent, sources: &SourceFiles<'_>) -> Module {
        let parsed: Vec<Result<ConfigFile, Problem>> = folder
            .configuration
            .par_iter()
            .with_min_len(FILES_WORTH_A_THREAD)
            .map(|file| file.parse(sources.of(file)?, extent))
            .collect();
        let mut problems: Vec<Problem> = parsed.iter().filter_map(|file| file.as_ref().err().cloned()).collect();
        if folder.is_half_written {
            let why = "a `fix` or `migrate` is writing here, or was interrupted; run `tfcodemod fix` again, or `migrate`, to finish it";
            problems.push(Problem::new(&folder.dir, why));
        }
        let mut files: Vec<ConfigFile> = parsed.into_iter().flatten().collect();
        // A shared file stays even if it is empty now, since it may change only if all its holders agree.
        if extent == Extent::Settings && !folder.configuration.iter().any(|file| sources.is_shared(file)) {
            files.retain(|file| !file.body.blocks.is_empty());
        }
        let mut module = Module::new(folder.dir.clone(), files);
        module.problems = problems;
        if extent == Extent::Whole {
            module.version_files = nearest_version_files(self.folders, self.files, &folder.dir);
            for test in self.tests.of(&folder.dir) {
                if let Ok(source) = sources.of(test.file) {
                    module.tests.push(test.parse(self.files.fs, source, &folder.dir));
                }
            }
        }
        module
    }
}

/// The calls with a local source, each with the folder that it names.
fn local_calls<'f>(folder: &'f Folder, module: &Module) -> Vec<(BlockAddr, &'f Path)> {
    // Looking at a call parses its source, so that is spared where none can be local.
    if folder.local_sources.is_empty() {
        return Vec::new();
    }
    let mut calls = Vec::new();
    for (block, source) in calls_of(module) {
        if let Some(callee) = source.and_then(|source| folder.local_sources.get(source)) {
            calls.push((block.clone(), callee.as_path()));
        }
    }
    calls
}

/// Gives each file of a batch its id. All the names of a linked file get the same one.
struct SourceFiles<'a> {
    next_id: AtomicU32,
    shared: HashMap<Identity<'a>, Arc<SourceFile>>,
}

impl<'a> SourceFiles<'a> {
    fn new(batch: &[&'a Folder]) -> Self {
        let mut sources = Self { next_id: AtomicU32::new(0), shared: HashMap::default() };
        for (identity, holders) in shared_files(batch.iter().copied()) {
            let names: BTreeSet<&Path> = holders.iter().map(|holder| holder.file.real_path()).collect();
            if let Some(first) = holders.first()
                && let Ok(source) = sources.create(first.file, names)
            {
                sources.shared.insert(identity, source);
            }
        }
        sources
    }

    fn of(&self, file: &FoundFile) -> Result<Arc<SourceFile>, Problem> {
        match self.shared.get(&Identity::of(file)) {
            Some(source) => Ok(Arc::clone(source)),
            None => self.create(file, [file.real_path()]),
        }
    }

    fn is_shared(&self, file: &FoundFile) -> bool {
        self.shared.contains_key(&Identity::of(file))
    }

    /// The first of `names` becomes the file's path, and the others are its hard links.
    fn create<'n>(
        &self,
        file: &FoundFile,
        names: impl IntoIterator<Item = &'n Path>,
    ) -> Result<Arc<SourceFile>, Problem> {
        let id = FileId(self.next_id.fetch_add(1, Ordering::Relaxed));
        let mut names = names.into_iter().map(Path::to_owned);
        let path = names.next().unwrap_or_default();
        Ok(Arc::new(SourceFile::new(id, path, names.collect(), file.text.clone()?)))
    }
}
