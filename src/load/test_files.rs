//! Which test files refer to which modules.

use super::folder::FoundFile;
use super::folders::Folders;
use super::sources::local_source;
use crate::base::source::{FileId, SourceFile};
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
    /// The module in which `terraform test` is run. A run tests that one, unless it names a source relative to it.
    run_in: &'a Path,
}

impl<'a> TestFiles<'a> {
    pub fn new(folders: &'a Folders) -> Self {
        let mut all = Self::default();
        for folder in folders.all().iter().filter(|folder| !folder.tests.is_empty()) {
            // `-test-directory` may name any folder below a module.
            let is_for_the_parent = !folder.is_module() || folder.dir.ends_with("tests");
            let mut above = folder.dir.ancestors().skip(1).filter_map(|dir| folders.get(dir));
            let parent = if is_for_the_parent { above.find(|folder| folder.is_module()) } else { None };
            for run_in in [folder].into_iter().chain(parent).filter(|folder| folder.is_module()) {
                folder.tests.iter().for_each(|file| all.add(file, &run_in.dir));
            }
        }
        all
    }

    fn add(&mut self, file: &'a FoundFile, run_in: &'a Path) {
        let mut tested = BTreeSet::from([run_in.to_owned()]);
        if let Ok(text) = &file.text
            && text.contains("source")
        {
            let test = Test::parse(
                Arc::new(SourceFile::new(FileId::DETACHED, PathBuf::new(), Vec::new(), Arc::clone(text))),
                |_| true,
            );
            // Where the file cannot be parsed, any of its strings may be a source.
            let sources: Vec<&str> =
                if test.body.is_some() { test.sources().collect() } else { text.split('"').collect() };
            tested.extend(sources.into_iter().filter_map(|source| local_source(run_in, source)));
        }
        tested.into_iter().for_each(|dir| self.0.entry(dir).or_default().push(TestFile { file, run_in }));
    }

    pub fn of(&self, module: &Path) -> &[TestFile<'a>] {
        self.0.get(module).map_or(&[], Vec::as_slice)
    }
}

impl TestFile<'_> {
    pub fn parse(&self, source: Arc<SourceFile>, module: &Path) -> Test {
        Test::parse(source, |named| match named {
            Some(named) => local_source(self.run_in, named).as_deref() == Some(module),
            None => self.run_in == module,
        })
    }
}
