//! The units that a `terragrunt.stack.hcl` generates.

use super::config::Config;
use super::constructs::{Doubt, Reach, stranger};
use super::files::SharedFiles;
use super::mounts::{Mount, Mounts};
use super::reading::Reading;
use super::sketch::with_holes;
use super::source::UnitSource;
use super::unit::Unit;
use crate::base::paths::normalize;
use crate::load::disk::Disk;
use crate::load::folder::{STACK_FILE, STACK_FOLDER};
use crate::load::unit_inputs::as_json;
use crate::syntax::Block;
use std::path::{Path, PathBuf};

const IN_ENTRY: [&str; 5] = ["source", "path", "values", "no_dot_terragrunt_stack", "no_validation"];
/// Stacks that nest more deeply than this are taken to do so in a circle.
const MAX_DEPTH: usize = 8;
/// Each stack may hold several others, so the depth alone bounds too little.
const MAX_NESTED_STACKS: usize = 200;

#[derive(Default)]
pub struct Stack {
    pub dir: PathBuf,
    /// Those of its nested stacks too.
    pub units: Vec<Unit>,
    /// The folders that it copies.
    pub templates: Vec<PathBuf>,
    /// It needs `values`, a file or a folder that it does not have here.
    pub fails_in_place: bool,
    nested: usize,
}

impl Stack {
    pub fn read(disk: &Disk, shared: &SharedFiles, dir: &Path) -> Self {
        let mut stack = Self { dir: dir.to_owned(), ..Self::default() };
        stack.expand(&Reading::new(disk, shared, &Mounts::default()), dir, 0);
        stack
    }

    /// A unit that we cannot see may deploy any module.
    fn add_unseen(&mut self, dir: &Path) {
        self.units.push(Unit::opaque(dir, UnitSource::UNKNOWN, Doubt::new("the stack", Reach::Inputs)));
    }

    fn expand(&mut self, reading: &Reading<'_>, dir: &Path, depth: usize) {
        self.nested += 1;
        let path = dir.join(STACK_FILE);
        let config = Config::read_top(reading, &path, dir);
        let (Ok(config), true) = (config, depth <= MAX_DEPTH && self.nested <= MAX_NESTED_STACKS) else {
            return self.add_unseen(&path);
        };
        self.fails_in_place |= depth == 0 && config.fails();
        let (mut mounts, mut entries) = (reading.files.mounts.clone(), Vec::new());
        for block in config.file.body.blocks.iter().filter(|block| block.kind != "locals") {
            match entry(&config, block) {
                Some((target, mount)) => {
                    mounts.0.insert(target.clone(), mount.clone());
                    entries.push((block, target, mount.origin));
                }
                None => self.add_unseen(&path),
            }
        }
        let has_doubts = !reading.doubts.borrow().is_empty() || reading.work.is_exhausted();
        if has_doubts || !config.file.body.attributes.is_empty() {
            self.add_unseen(&path);
        }
        for (block, target, origin) in entries {
            self.fails_in_place |= depth == 0 && origin.as_ref().is_some_and(|origin| !origin.is_dir());
            let Some(origin) = origin.filter(|origin| origin.is_dir()) else {
                self.add_unseen(&target);
                continue;
            };
            self.templates.push(origin);
            if block.kind == "stack" {
                self.expand(&Reading::new(reading.files.disk, reading.shared, &mounts), &target, depth + 1);
            } else {
                self.units.push(Unit::read(reading.files.disk, reading.shared, &mounts, &target));
            }
        }
    }
}

/// The folder that a `unit` or `stack` block generates, if we understand the block.
fn entry(config: &Config<'_>, block: &Block) -> Option<(PathBuf, Mount)> {
    if !matches!(block.kind.as_str(), "unit" | "stack") || stranger(&block.body, &IN_ENTRY).is_some() {
        return None;
    }
    let value = |name: &str| block.body.value(name).map(|expr| config.value(expr)).filter(|value| !value.is_null());
    let is_beside = value("no_dot_terragrunt_stack").map_or(Ok(false), |flag| flag.to_bool()).ok()?;
    let base = if is_beside { config.dir.clone() } else { config.dir.join(STACK_FOLDER) };
    let target = normalize(&base.join(value("path")?.as_str()?));
    let source = with_holes(config, block.body.value("source")?);
    let origin = match UnitSource::named(config.reading.files.mounts, &config.dir, &source) {
        UnitSource::Local { module, .. } => Some(module),
        UnitSource::Elsewhere(_) => None,
    };
    // The values travel through a file, where a set is just a list.
    Some((target, Mount { origin, values: value("values").as_ref().map(as_json) }))
}
