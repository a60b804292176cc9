//! Finding every unit of a run.

use super::config::Config;
use super::doubt::Reach;
use super::files::SharedFiles;
use super::mounts::Mounts;
use super::reading::Reading;
use super::stack::Stack;
use super::unit::Unit;
use crate::files::FileSystem;
use crate::load::conventions::UNIT_FILE;
use crate::load::discover::{Folder, read_folder};
use crate::load::tracked_files::TrackedFiles;
use rayon::prelude::*;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// The units in these folders, and those that their stacks generate.
pub fn read_units(files: &TrackedFiles<'_>, folders: &[Folder]) -> Vec<Unit> {
    let shared = SharedFiles::new(files);
    let mut stacks: Vec<Stack> =
        folders.par_iter().filter(|folder| folder.has_stack).map(|folder| Stack::read(&shared, &folder.dir)).collect();
    // What a stack copies may also be deployed where it lies, unless it cannot run there.
    let templates: BTreeSet<PathBuf> = stacks.iter().flat_map(|stack| stack.templates.clone()).collect();
    stacks.retain(|stack| !(stack.fails_in_place && templates.contains(&stack.dir)));
    let mut generated: Vec<Unit> = stacks.into_iter().flat_map(|stack| stack.units).collect();
    doubt_unread_folders(files.fs, &mut generated, folders);

    let is_only_a_template = |dir: &Path| templates.contains(dir) && unit_fails_in_place(&shared, dir);
    let mut units: Vec<Unit> = folders
        .par_iter()
        .filter(|folder| folder.has_unit && !is_only_a_template(&folder.dir))
        .map(|folder| Unit::read(&shared, &Mounts::default(), &folder.dir))
        .collect();
    // A `terragrunt.hcl` that others include is not a unit, unless it lies in a module.
    let parents: BTreeSet<PathBuf> = units.iter().chain(&generated).flat_map(|unit| unit.parents.clone()).collect();
    units.retain(|unit| !parents.contains(&unit.dir.join(UNIT_FILE)) || unit.deploys_itself());

    // A stack may write its units into the repository, and writes over them each time.
    let rewritten: BTreeSet<&PathBuf> = generated.iter().map(|unit| &unit.dir).collect();
    units.retain(|unit| !rewritten.contains(&unit.dir) || unit.deploys_itself());
    for unit in units.iter_mut().filter(|unit| rewritten.contains(&unit.dir)) {
        unit.effects.doubt("the stack that overwrites the folder", Reach::Files);
    }
    units.extend(generated);
    units
}

fn unit_fails_in_place(shared: &SharedFiles<'_>, dir: &Path) -> bool {
    let no_mounts = Mounts::default();
    Config::read_top(&Reading::new(shared, &no_mounts), &dir.join(UNIT_FILE), dir).is_ok_and(|config| config.fails())
}

/// A stack may copy from or into a folder that the search has not read as a unit's, such as one that git ignores.
fn doubt_unread_folders(fs: &dyn FileSystem, generated: &mut [Unit], folders: &[Folder]) {
    let read: BTreeSet<&PathBuf> = folders.iter().filter(|folder| folder.has_unit).map(|folder| &folder.dir).collect();
    let holds_unread_files = |dir: &PathBuf| {
        !read.contains(dir)
            && read_folder(fs, dir).is_ok_and(|folder| folder.is_module() || !folder.var_files.is_empty())
    };
    for unit in generated {
        if unit.folders.iter().any(holds_unread_files) {
            unit.effects.doubt("the other files in the folder", Reach::Files);
        }
    }
}
