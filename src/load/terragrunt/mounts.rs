//! The folders that a stack would generate. They are seldom on disk, so their files are read where they come from.

use crate::base::paths::normalize;
use crate::eval::value::{Evaluated, Failure, Value};
use crate::eval::{Files, Pick};
use crate::load::disk::Disk;
use crate::load::folder::STACK_FOLDER;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// Where a stack writes the `values` of a unit.
pub const VALUES_FILE: &str = "terragrunt.values.hcl";
const GENERATED: Failure = Failure::Unsure("a file that a Terragrunt stack generates");

#[derive(Clone)]
pub struct Mount {
    /// The folder that is copied here, unless it is remote or unknown.
    pub origin: Option<PathBuf>,
    pub values: Option<Value>,
}

/// By the generated folder.
#[derive(Clone, Default)]
pub struct Mounts(pub BTreeMap<PathBuf, Mount>);

impl Mounts {
    /// The file or folder whose content is found at `path` once the stack is generated, if we can tell.
    pub fn on_disk(&self, path: &Path) -> Option<PathBuf> {
        if self.0.is_empty() {
            return Some(path.to_owned());
        }
        let path = normalize(path);
        let Some((dir, mount)) = path.ancestors().find_map(|dir| self.0.get_key_value(dir)) else { return Some(path) };
        let inner = path.strip_prefix(dir).ok()?;
        if inner == Path::new(VALUES_FILE) && mount.values.is_some() {
            return None;
        }
        let copied = normalize(&mount.origin.as_ref()?.join(inner));
        Some(if copied.exists() || !keeps_own_files(dir) { copied } else { path })
    }

    /// The folders whose files end up in `dir`, the one that wins last.
    pub fn folders_of(&self, dir: &Path) -> Vec<PathBuf> {
        match self.0.get(dir).and_then(|mount| mount.origin.clone()) {
            Some(origin) if keeps_own_files(dir) => vec![dir.to_owned(), origin],
            Some(origin) => vec![origin],
            None => vec![dir.to_owned()],
        }
    }
}

/// A folder that is generated outside `.terragrunt-stack` may hold files that were written by hand.
fn keeps_own_files(dir: &Path) -> bool {
    !dir.iter().any(|step| step == STACK_FOLDER) && dir.is_dir()
}

/// The disk as it is once the stack is generated.
pub struct MountedDisk<'a> {
    pub disk: &'a Disk,
    pub mounts: &'a Mounts,
}

impl Files for MountedDisk<'_> {
    fn read(&self, path: &Path, readers: &[&Path]) -> Evaluated<Vec<u8>> {
        self.disk.read(&self.mounts.on_disk(path).ok_or(GENERATED)?, readers)
    }

    fn is_file(&self, path: &Path, readers: &[&Path]) -> Evaluated<bool> {
        self.disk.is_file(&self.mounts.on_disk(path).ok_or(GENERATED)?, readers)
    }

    fn list(&self, folder: &Path, depth: Option<usize>, readers: &[&Path], pick: Pick<'_>) -> Evaluated<Vec<PathBuf>> {
        let folder = normalize(folder);
        let real = self.mounts.on_disk(&folder).ok_or(GENERATED)?;
        let mut differs = real != folder && self.mounts.folders_of(&folder).len() > 1;
        for inner in self.mounts.0.keys().filter_map(|generated| generated.strip_prefix(&folder).ok()) {
            differs |= if inner.as_os_str().is_empty() {
                pick(Path::new(VALUES_FILE))? || pick(Path::new(".terragrunt-stack-manifest"))?
            } else {
                depth.is_none_or(|depth| depth > inner.iter().count())
            };
        }
        if differs { Err(GENERATED) } else { self.disk.list(&real, depth, readers, pick) }
    }
}
