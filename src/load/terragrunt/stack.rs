//! The units that a `terragrunt.stack.hcl` generates.

use super::config::Config;
use super::constructs::first_unknown_name;
use super::doubt::{Doubt, Reach};
use super::files::SharedFiles;
use super::mounts::{Mount, Mounts};
use super::reading::Reading;
use super::sketch::{EvaluatedFile, with_holes};
use super::source::UnitSource;
use super::unit::Unit;
use super::values::after_json;
use crate::base::paths::normalize;
use crate::load::conventions::{STACK_FILE, STACK_FOLDER};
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
    /// This includes the units of its nested stacks.
    pub units: Vec<Unit>,
    /// The folders that it copies.
    pub templates: Vec<PathBuf>,
    /// Whether it needs `values`, a file or a folder that it does not have here.
    pub fails_in_place: bool,
    /// How many stacks have been expanded, this one included.
    expanded: usize,
}

impl Stack {
    pub fn read(shared: &SharedFiles<'_>, dir: &Path) -> Self {
        let mut stack = Self { dir: dir.to_owned(), ..Self::default() };
        stack.expand(&Reading::new(shared, &Mounts::default()), dir, 0);
        stack
    }

    /// A unit that we cannot see may deploy any module.
    fn add_unseen(&mut self, dir: &Path) {
        self.units.push(Unit::opaque(dir, UnitSource::UNKNOWN, Doubt::new("the stack", Reach::Inputs)));
    }

    fn expand(&mut self, reading: &Reading<'_>, dir: &Path, depth: usize) {
        self.expanded += 1;
        let path = dir.join(STACK_FILE);
        if depth > MAX_DEPTH || self.expanded > MAX_NESTED_STACKS {
            return self.add_unseen(&path);
        }
        let Ok(config) = Config::read_top(reading, &path, dir) else { return self.add_unseen(&path) };
        let is_outermost = depth == 0;
        self.fails_in_place |= is_outermost && config.fails();
        let mut mounts = reading.files.mounts.clone();
        let mut entries = Vec::new();
        for block in config.file.body.blocks.iter().filter(|block| block.kind != "locals") {
            match entry(&config, block) {
                Some((target, mount)) => {
                    mounts.insert(target.clone(), mount.clone());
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
            let Some(origin) = origin else {
                self.add_unseen(&target);
                continue;
            };
            if !reading.files.real.fs.is_dir(&origin) {
                self.fails_in_place |= is_outermost;
                self.add_unseen(&target);
                continue;
            }
            self.templates.push(origin);
            if block.kind == "stack" {
                self.expand(&Reading::new(reading.shared, &mounts), &target, depth + 1);
            } else {
                self.units.push(Unit::read(reading.shared, &mounts, &target));
            }
        }
    }
}

/// The folder that a `unit` or `stack` block generates. Returns `None` if we do not understand the block.
fn entry(config: &Config<'_>, block: &Block) -> Option<(PathBuf, Mount)> {
    if !matches!(block.kind.as_str(), "unit" | "stack") || first_unknown_name(&block.body, &IN_ENTRY).is_some() {
        return None;
    }
    let value = |name: &str| block.body.value(name).map(|expr| config.value(expr)).filter(|value| !value.is_null());
    let is_beside = value("no_dot_terragrunt_stack").map_or(Ok(false), |flag| flag.to_bool()).ok()?;
    let base = if is_beside { config.dir.clone() } else { config.dir.join(STACK_FOLDER) };
    let target = normalize(&base.join(value("path")?.as_str()?));
    let source = with_holes(config, block.body.value("source")?);
    let origin = match UnitSource::named(&config.reading.files, &config.dir, &source) {
        UnitSource::Local { module, .. } => Some(module),
        UnitSource::Elsewhere(_) => None,
    };
    // The values travel through a file, where a set is just a list.
    Some((target, Mount { origin, values: value("values").as_ref().map(after_json) }))
}
