//! Terragrunt units: which module each deploys, and with what inputs.

mod commands;
mod config;
mod constructs;
mod files;
mod generated;
mod mounts;
mod reading;
mod sketch;
mod source;
mod stack;
mod unit;

pub use constructs::{Doubt, Reach};
pub use generated::{Blocks, Generated};
pub use source::UnitSource;
pub use unit::Unit;

use super::disk::Disk;
use super::folder::{Folder, UNIT_FILE};
use config::Config;
use files::SharedFiles;
use mounts::Mounts;
use rayon::prelude::*;
use reading::Reading;
use stack::Stack;
use std::collections::BTreeSet;
use std::path::PathBuf;

/// The units in these folders, and those that their stacks generate.
pub fn read_units(disk: &Disk, folders: &[Folder]) -> Vec<Unit> {
    let shared = SharedFiles::default();
    let mut stacks: Vec<Stack> = folders
        .par_iter()
        .filter(|folder| folder.has_stack)
        .map(|folder| Stack::read(disk, &shared, &folder.dir))
        .collect();
    let templates: BTreeSet<PathBuf> = stacks.iter().flat_map(|stack| stack.templates.clone()).collect();
    stacks.retain(|stack| !(stack.fails_in_place && templates.contains(&stack.dir)));
    let mut generated: Vec<Unit> = stacks.into_iter().flat_map(|stack| stack.units).collect();
    doubt_unread_folders(&mut generated, folders);

    let on_disk = Mounts::default();
    // What a stack copies may be deployed where it lies too, unless it cannot run there.
    let is_only_a_template = |dir: &PathBuf| {
        templates.contains(dir)
            && Config::read_top(&Reading::new(disk, &shared, &on_disk), &dir.join(UNIT_FILE), dir)
                .is_ok_and(|config| config.fails())
    };
    let mut units: Vec<Unit> = folders
        .par_iter()
        .filter(|folder| folder.has_unit && !is_only_a_template(&folder.dir))
        .map(|folder| Unit::read(disk, &shared, &on_disk, &folder.dir))
        .collect();
    let parents: BTreeSet<PathBuf> = units.iter().chain(&generated).flat_map(|unit| unit.parents.clone()).collect();
    units.retain(|unit| !parents.contains(&unit.dir.join(UNIT_FILE)) || unit.deploys_itself());

    // A stack may write its units into the repository, and writes over them each time.
    let rewritten: BTreeSet<&PathBuf> = generated.iter().map(|unit| &unit.dir).collect();
    units.retain(|unit| !rewritten.contains(&unit.dir) || unit.deploys_itself());
    for unit in units.iter_mut().filter(|unit| rewritten.contains(&unit.dir)) {
        unit.effects.doubts.push(Doubt::new("the stack that overwrites the folder", Reach::Files));
    }
    units.extend(generated);
    units
}

/// A stack may copy from or into a folder that the search has not read as a unit's, such as one that git ignores.
fn doubt_unread_folders(generated: &mut [Unit], folders: &[Folder]) {
    let read: BTreeSet<&PathBuf> = folders.iter().filter(|folder| folder.has_unit).map(|folder| &folder.dir).collect();
    let holds_more = |dir: &PathBuf| {
        !read.contains(dir) && Folder::read(dir).is_ok_and(|folder| folder.is_module() || !folder.var_files.is_empty())
    };
    for unit in generated.iter_mut().filter(|unit| unit.folders.iter().any(holds_more)) {
        unit.effects.doubts.push(Doubt::new("the other files in the folder", Reach::Files));
    }
}
