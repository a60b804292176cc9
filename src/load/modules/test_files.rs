//! Which test files refer to which modules.

use crate::base::source::{Content, FileId, SourceFile};
use crate::files::FileSystem;
use crate::load::conventions::DEFAULT_TEST_FOLDER;
use crate::load::discover::{Folder, Folders, FoundFile, local_source};
use crate::model::module::Test;
use foldhash::HashMap;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// For each module's folder, the files that may test it.
#[derive(Default)]
pub struct TestFiles<'a>(HashMap<PathBuf, Vec<TestFile<'a>>>);

pub struct TestFile<'a> {
    pub file: &'a FoundFile,
    /// The module in which `terraform test` is run. A `run` block tests that one, unless it names a source.
    run_in: &'a Path,
}

impl<'a> TestFiles<'a> {
    pub fn new(fs: &dyn FileSystem, folders: &'a Folders) -> Self {
        let mut all = Self::default();
        for folder in folders.all().iter().filter(|folder| !folder.tests.is_empty()) {
            for run_in in modules_that_run_tests_of(folder, folders) {
                for file in &folder.tests {
                    all.add(fs, file, run_in);
                }
            }
        }
        all
    }

    fn add(&mut self, fs: &dyn FileSystem, file: &'a FoundFile, run_in: &'a Path) {
        let mut tested = BTreeSet::from([run_in.to_owned()]);
        if let Ok(text) = &file.text
            && text.contains("source")
        {
            tested.extend(folders_named_in(fs, text, run_in));
        }
        for dir in tested {
            self.0.entry(dir).or_default().push(TestFile { file, run_in });
        }
    }

    pub fn of(&self, module: &Path) -> &[TestFile<'a>] {
        self.0.get(module).map_or(&[], Vec::as_slice)
    }
}

impl TestFile<'_> {
    /// Parses the file as a test of the module in the folder `module`.
    pub fn parse(&self, fs: &dyn FileSystem, source: Arc<SourceFile>, module: &Path) -> Test {
        Test::parse(source, |named| match named {
            Some(named) => local_source(fs, self.run_in, named).as_deref() == Some(module),
            None => self.run_in == module,
        })
    }
}

fn modules_that_run_tests_of<'a>(folder: &'a Folder, folders: &'a Folders) -> Vec<&'a Path> {
    let mut modules = Vec::new();
    if folder.is_module() {
        modules.push(folder.dir.as_path());
    }
    // `-test-directory` may name any folder below a module.
    if !folder.is_module() || folder.dir.ends_with(DEFAULT_TEST_FOLDER) {
        let mut parents = folder.dir.ancestors().skip(1).filter_map(|dir| folders.get(dir));
        if let Some(parent) = parents.find(|parent| parent.is_module()) {
            modules.push(&parent.dir);
        }
    }
    modules
}

/// The local modules that a test file names as sources.
fn folders_named_in(fs: &dyn FileSystem, text: &Content, run_in: &Path) -> Vec<PathBuf> {
    let source = SourceFile::new(FileId::DETACHED, PathBuf::new(), Vec::new(), Arc::clone(text));
    let test = Test::parse(Arc::new(source), |_| true);
    // If the file cannot be parsed, any of its strings may be a source.
    let sources: Vec<&str> = if test.body.is_some() { test.sources().collect() } else { text.split('"').collect() };
    sources.into_iter().filter_map(|source| local_source(fs, run_in, source)).collect()
}
