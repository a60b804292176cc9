//! All installed modules of one root, as `moves` needs them.

use super::manifest::Manifest;
use super::source::RemoteSource;
use crate::base::address::BlockAddr;
use crate::base::source::Problem;
use crate::load::environment::Environment;
use crate::load::tracked_files::TrackedFiles;
use crate::model::workspace::{Call, ModuleId, Workspace};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// By the names of the calls that lead to each copy, joined with dots.
#[derive(Default)]
pub struct Installed(BTreeMap<String, InstalledCopy>);

struct InstalledCopy {
    dir: PathBuf,
    source: RemoteSource,
}

impl Installed {
    pub fn read(files: &TrackedFiles<'_>, environment: &Environment, root: &Path) -> Result<Self, Problem> {
        let mut installed = Self::default();
        for (key, record) in Manifest::read(files, environment, root)?.records {
            if let Ok(dir) = files.fs.canonicalize(&record.dir) {
                installed.0.insert(key, InstalledCopy { dir, source: RemoteSource::parse(&record.source) });
            }
        }
        Ok(installed)
    }

    pub fn dirs(&self) -> impl Iterator<Item = &Path> {
        self.0.values().map(|copy| copy.dir.as_path())
    }

    /// Ties the calls of remote modules to their installed copies.
    pub fn add_calls(&self, workspace: &mut Workspace, root: ModuleId) {
        for (key, copy) in &self.0 {
            let (caller_key, name) = key.rsplit_once('.').unwrap_or(("", key));
            let caller = if caller_key.is_empty() {
                Some(root)
            } else {
                self.0.get(caller_key).and_then(|caller| workspace.at(&caller.dir))
            };
            let (Some(caller), Some(callee)) = (caller, workspace.at(&copy.dir)) else { continue };
            let block = BlockAddr::Module(name.into());
            let wanted = workspace.module(caller).block(&block).and_then(|call| call.value("source")?.string());
            // A copy of another revision is not the module that the next plan will read.
            let is_current =
                wanted.is_some_and(|wanted| RemoteSource::parse(wanted).revision() == copy.source.revision());
            if is_current && workspace.callee(caller, &block).is_none() {
                workspace.add_call(Call { caller, block }, callee);
            }
        }
    }
}
