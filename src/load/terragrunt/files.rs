//! Terragrunt files, parsed once however many units include or read them.

use crate::base::source::{FileId, Problem, Word};
use crate::load::disk::Disk;
use crate::syntax::{Body, Expr, parse_body};
use foldhash::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

pub struct UnitFile {
    pub body: Body,
    pub text: String,
    /// The position of the first block that sets each local.
    locals: HashMap<Word, usize>,
}

impl UnitFile {
    pub fn read(disk: &Disk, path: &Path) -> Result<Arc<Self>, Problem> {
        let text = disk.text(path).map_err(|unreadable| unreadable.problem)?;
        let body = parse_body(FileId::DETACHED, &text).map_err(|error| error.in_file(path, &text))?;
        let blocks = body.blocks.iter().enumerate().rev().filter(|(_, block)| block.kind == "locals");
        let locals =
            blocks.flat_map(|(at, block)| block.body.attributes.iter().map(move |local| (local.name.clone(), at)));
        Ok(Arc::new(Self { locals: locals.collect(), body, text }))
    }

    pub fn local(&self, name: &str) -> Option<&Expr> {
        self.body.blocks.get(*self.locals.get(name)?)?.body.value(name)
    }
}

#[derive(Default)]
pub struct SharedFiles(Mutex<HashMap<PathBuf, Result<Arc<UnitFile>, Problem>>>);

impl SharedFiles {
    pub fn get(&self, disk: &Disk, path: &Path) -> Result<Arc<UnitFile>, Problem> {
        let files = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let known = files().get(path).cloned();
        known.unwrap_or_else(|| {
            let read = UnitFile::read(disk, path);
            files().insert(path.to_owned(), read.clone());
            read
        })
    }
}
