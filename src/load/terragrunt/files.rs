//! Terragrunt files, parsed once however many units include or read them.

use crate::base::source::{FileId, Problem, Word};
use crate::load::tracked_files::TrackedFiles;
use crate::syntax::{Body, Expr, parse_body};
use foldhash::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub struct UnitFile {
    pub body: Body,
    pub text: String,
    /// For each local, the position of the first block that sets it.
    locals: HashMap<Word, usize>,
}

impl UnitFile {
    pub fn read(files: &TrackedFiles<'_>, path: &Path) -> Result<Arc<Self>, Problem> {
        let text = files.text(path).map_err(|unreadable| unreadable.problem)?;
        let body = parse_body(FileId::DETACHED, &text).map_err(|error| error.in_file(path, &text))?;
        let mut locals = HashMap::default();
        for (position, block) in body.blocks.iter().enumerate().filter(|(_, block)| block.kind == "locals") {
            for local in &block.body.attributes {
                locals.entry(local.name.clone()).or_insert(position);
            }
        }
        Ok(Arc::new(Self { body, text, locals }))
    }

    pub fn local(&self, name: &str) -> Option<&Expr> {
        self.body.blocks.get(*self.locals.get(name)?)?.body.value(name)
    }
}

type Parsed = HashMap<PathBuf, Result<Arc<UnitFile>, Problem>>;

pub struct SharedFiles<'a> {
    pub files: &'a TrackedFiles<'a>,
    parsed: Mutex<Parsed>,
}

impl<'a> SharedFiles<'a> {
    pub fn new(files: &'a TrackedFiles<'a>) -> Self {
        Self { files, parsed: Mutex::default() }
    }

    pub fn get(&self, path: &Path) -> Result<Arc<UnitFile>, Problem> {
        if let Some(known) = self.parsed().get(path) {
            return known.clone();
        }
        // The lock is not held meanwhile, so that other threads can go on.
        let read = UnitFile::read(self.files, path);
        self.parsed().insert(path.to_owned(), read.clone());
        read
    }

    fn parsed(&self) -> MutexGuard<'_, Parsed> {
        self.parsed.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
