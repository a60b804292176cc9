//! What the files of one unit share while they are evaluated.

use super::constructs::Doubt;
use super::files::{SharedFiles, UnitFile};
use super::mounts::{MountedDisk, Mounts};
use super::sketch::HOLE;
use crate::base::limits::{STEPS_PER_BYTE, STEPS_PER_DEPLOYMENT};
use crate::base::source::Problem;
use crate::eval::Work;
use crate::eval::value::Value;
use crate::load::disk::Disk;
use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

/// Files that read each other more deeply than this are taken to do so in a circle.
const MAX_DEPTH: usize = 8;
/// Each file may read several others, so the depth alone bounds too little.
const MAX_FILES_READ: usize = 500;

pub struct Reading<'a> {
    pub files: MountedDisk<'a>,
    pub shared: &'a SharedFiles,
    pub work: Work,
    /// Within `read_terragrunt_config`, which may stand within `try`.
    pub is_in_a_call: Cell<bool>,
    /// Those that arise from just reading a file, merged or not.
    pub doubts: RefCell<Vec<Doubt>>,
    /// What is known of the contents of each `generate` block, which may travel from file to file as a value.
    sketches: RefCell<HashMap<Value, String>>,
    files_read: Cell<usize>,
}

impl<'a> Reading<'a> {
    pub fn new(disk: &'a Disk, shared: &'a SharedFiles, mounts: &'a Mounts) -> Self {
        Self {
            files: MountedDisk { disk, mounts },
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
        let real = self.files.mounts.on_disk(path).ok_or_else(|| Problem::new(path, "a stack generates this"))?;
        let is_read_once = depth == 0 && real == path;
        let file = if is_read_once {
            UnitFile::read(self.files.disk, &real)
        } else {
            self.shared.get(self.files.disk, &real)
        }?;
        self.work.grant(file.text.len() * STEPS_PER_BYTE);
        Ok(file)
    }

    /// Whatever can be made out of the file.
    pub fn text(&self, path: &Path) -> Option<String> {
        self.files.disk.text(&self.files.mounts.on_disk(path)?).map_or_else(|unreadable| unreadable.rough_text, Some)
    }

    /// True also where we cannot tell.
    pub fn exists(&self, path: &Path) -> bool {
        self.files.mounts.on_disk(path).is_none_or(|real| real.exists())
    }

    /// An unknown value from which `sketch_of` gives the sketch back.
    pub fn keep_sketch(&self, sketch: String) -> Value {
        let value = Value::unsupported("the contents of a generated file").identified_by(&sketch);
        self.sketches.borrow_mut().insert(value.clone(), sketch);
        value
    }

    pub fn sketch_of(&self, contents: &Value) -> String {
        let kept = || self.sketches.borrow().get(contents).cloned();
        contents.to_text().ok().or_else(kept).unwrap_or_else(|| HOLE.to_owned())
    }
}
