//! The folders that a stack would generate. They are seldom on disk, so their files are read where they come from.

use crate::base::paths::normalize;
use crate::eval::value::{Evaluated, Failure, Value};
use crate::eval::{Files, Pick};
use crate::load::conventions::{STACK_FOLDER, STACK_MANIFEST_FILE, VALUES_FILE};
use crate::load::tracked_files::TrackedFiles;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

const GENERATED: Failure = Failure::Unsure("a file that a Terragrunt stack generates");

/// One generated folder.
#[derive(Clone)]
pub struct Mount {
    /// The folder that is copied here, unless it is remote or unknown.
    pub origin: Option<PathBuf>,
    pub values: Option<Value>,
}

/// By the path of the generated folder.
pub type Mounts = BTreeMap<PathBuf, Mount>;

/// The files as they are once the stack is generated.
pub struct MountedFiles<'a> {
    pub real: &'a TrackedFiles<'a>,
    pub mounts: &'a Mounts,
}

impl MountedFiles<'_> {
    /// Where to read what will be at `path`. Returns `None` if the stack makes it up, or fetches it.
    pub fn real_path(&self, path: &Path) -> Option<PathBuf> {
        if self.mounts.is_empty() {
            return Some(path.to_owned());
        }
        let path = normalize(path);
        let Some((dir, mount)) = path.ancestors().find_map(|dir| self.mounts.get_key_value(dir)) else {
            return Some(path);
        };
        let inner = path.strip_prefix(dir).ok()?;
        if inner == Path::new(VALUES_FILE) && mount.values.is_some() {
            return None;
        }
        let copied = normalize(&mount.origin.as_ref()?.join(inner));
        Some(if self.real.fs.exists(&copied) || !self.keeps_own_files(dir) { copied } else { path })
    }

    /// The folders whose files end up in `dir`. A later one wins.
    pub fn folders_of(&self, dir: &Path) -> Vec<PathBuf> {
        match self.mounts.get(dir).and_then(|mount| mount.origin.clone()) {
            Some(origin) if self.keeps_own_files(dir) => vec![dir.to_owned(), origin],
            Some(origin) => vec![origin],
            None => vec![dir.to_owned()],
        }
    }

    /// A folder that is generated outside `.terragrunt-stack` may hold files that were written by hand.
    fn keeps_own_files(&self, dir: &Path) -> bool {
        !dir.iter().any(|step| step == STACK_FOLDER) && self.real.fs.is_dir(dir)
    }

    /// Whether the stack adds something to a listing of `folder`.
    fn adds_to_listing(&self, folder: &Path, depth: Option<usize>, pick: Pick<'_>) -> Evaluated<bool> {
        let mut adds = false;
        for inner in self.mounts.keys().filter_map(|generated| generated.strip_prefix(folder).ok()) {
            adds |= if inner.as_os_str().is_empty() {
                pick(Path::new(VALUES_FILE))? || pick(Path::new(STACK_MANIFEST_FILE))?
            } else {
                depth.is_none_or(|depth| depth > inner.iter().count())
            };
        }
        Ok(adds)
    }
}

impl Files for MountedFiles<'_> {
    fn read(&self, path: &Path, readers: &[&Path]) -> Evaluated<Vec<u8>> {
        self.real.read(&self.real_path(path).ok_or(GENERATED)?, readers)
    }

    fn is_file(&self, path: &Path, readers: &[&Path]) -> Evaluated<bool> {
        self.real.is_file(&self.real_path(path).ok_or(GENERATED)?, readers)
    }

    fn list(&self, folder: &Path, depth: Option<usize>, readers: &[&Path], pick: Pick<'_>) -> Evaluated<Vec<PathBuf>> {
        let folder = normalize(folder);
        let real = self.real_path(&folder).ok_or(GENERATED)?;
        let is_merged = real != folder && self.folders_of(&folder).len() > 1;
        if self.adds_to_listing(&folder, depth, pick)? || is_merged {
            return Err(GENERATED);
        }
        self.real.list(&real, depth, readers, pick)
    }
}
