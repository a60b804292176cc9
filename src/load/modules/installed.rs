//! The copies of remote modules that `init` has installed. Only `moves` reads them.

use crate::base::address::BlockAddr;
use crate::base::source::Problem;
use crate::load::conventions::DATA_FOLDER;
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
    source: String,
}

impl Installed {
    pub fn read(files: &TrackedFiles<'_>, environment: &Environment, root: &Path) -> Result<Self, Problem> {
        let data_dir = environment.data_dir.as_deref().unwrap_or(Path::new(DATA_FOLDER));
        let path = root.join(data_dir).join("modules").join("modules.json");
        let mut installed = Self::default();
        if !files.fs.exists(&path) {
            return Ok(installed);
        }
        let text = files.text(&path).map_err(|unreadable| unreadable.problem)?;
        let manifest: serde_json::Value = serde_json::from_str(&text)
            .map_err(|_| Problem::new(&path, "this is not valid JSON; run `terraform init` again"))?;
        for entry in manifest["Modules"].as_array().into_iter().flatten() {
            // The root itself has the empty key.
            if let (Some(key), Some(dir)) = (entry["Key"].as_str(), entry["Dir"].as_str())
                && !key.is_empty()
                && let Ok(dir) = files.fs.canonicalize(&root.join(dir))
            {
                let source = entry["Source"].as_str().unwrap_or_default().to_owned();
                installed.0.insert(key.to_owned(), InstalledCopy { dir, source });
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
            let is_current = wanted.is_some_and(|wanted| revision(wanted) == revision(&copy.source));
            if is_current && workspace.callee(caller, &block).is_none() {
                workspace.add_call(Call { caller, block }, callee);
            }
        }
    }
}

/// The `ref` parameter of a source.
fn revision(source: &str) -> Option<String> {
    let encoded = source.split(['?', '&']).skip(1).find_map(|parameter| parameter.strip_prefix("ref="))?;
    Some(percent_encoding::percent_decode_str(encoded).decode_utf8_lossy().into_owned())
}
