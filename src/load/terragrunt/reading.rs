//! What the files of one unit share while they are evaluated.

use super::doubt::Doubt;
use super::files::{SharedFiles, UnitFile};
use super::holes::HOLE;
use super::mounts::{MountedFiles, Mounts};
use crate::base::limits::{STEPS_PER_BYTE, STEPS_PER_DEPLOYMENT};
use crate::base::source::Problem;
use crate::eval::Work;
use crate::eval::value::Value;
use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

/// Files that read each other more deeply than this are taken to do so in a circle.
const MAX_DEPTH: usize = 8;
/// Each file may read several others, so the depth alone bounds too little.
const MAX_FILES_READ: usize = 500;

pub struct Reading<'a> {
    pub files: MountedFiles<'a>,
    pub shared: &'a SharedFiles<'a>,
    pub work: Work,
    /// Whether we are within `read_terragrunt_config`, whose errors a `try` may catch.
    pub is_in_a_call: Cell<bool>,
    /// The doubts that arise from just reading a file, whether or not it is merged.
    pub doubts: RefCell<Vec<Doubt>>,
    /// What is known of the contents of each `generate` block, which may travel from file to file as a value.
    sketches: RefCell<HashMap<Value, String>>,
    files_read: Cell<usize>,
}

impl<'a> Reading<'a> {
    pub fn new(shared: &'a SharedFiles<'a>, mounts: &'a Mounts) -> Self {
        Self {
            files: MountedFiles { real: shared.files, mounts },
            shared,
            work: Work::new(STEPS_PER_DEPLOYMENT),
            is_in_a_call: Cell::default(),
            doubts: RefCell::default(),
            sketches: RefCell::default(),
            files_read: Cell::default(),
        }
    }

    /// `depth` is the number of files that lead here.
    pub fn parse(&self, path: &Path, depth: usize) -> Result<Arc<UnitFile>, Problem> {
        if depth > MAX_DEPTH || self.files_read.replace(self.files_read.get() + 1) > MAX_FILES_READ {
            return Err(Problem::new(path, "too many files lead here"));
        }
        let real = self.files.real_path(path).ok_or_else(|| Problem::new(path, "a stack generates this"))?;
        // A unit's own file is seldom read again, so it is not kept.
        let is_read_once = depth == 0 && real == path;
        let file = if is_read_once { UnitFile::read(self.files.real, &real)? } else { self.shared.get(&real)? };
        self.work.grant(file.text.len() * STEPS_PER_BYTE);
        Ok(file)
    }

    /// Whatever can be made out of the file.
    pub fn text(&self, path: &Path) -> Option<String> {
        match self.files.real.text(&self.files.real_path(path)?) {
            Ok(text) => Some(text),
            Err(unreadable) => unreadable.rough_text,
        }
    }

    /// Also returns `true` if we cannot tell.
    pub fn exists(&self, path: &Path) -> bool {
        self.files.real_path(path).is_none_or(|real| self.files.real.fs.exists(&real))
    }

    /// Returns an unknown value, for which [`Self::sketch_of`] gives this sketch back.
    pub fn keep_sketch(&self, sketch: String) -> Value {
        let value = Value::unsupported("the contents of a generated file").identified_by(&sketch);
        self.sketches.borrow_mut().insert(value.clone(), sketch);
        value
    }

    /// As much as is known of the text.
    pub fn sketch_of(&self, contents: &Value) -> String {
        let kept = || self.sketches.borrow().get(contents).cloned();
        contents.to_text().ok().or_else(kept).unwrap_or_else(|| HOLE.to_owned())
    }
}
