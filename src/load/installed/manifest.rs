//! `modules.json`, in which the engine lists what it has installed for one root.

use crate::base::source::Problem;
use crate::load::conventions::DATA_FOLDER;
use crate::load::environment::Environment;
use crate::load::tracked_files::TrackedFiles;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

#[derive(Default)]
pub struct Manifest {
    /// By the names of the calls that lead to each module, joined with dots.
    pub records: BTreeMap<String, Record>,
}

pub struct Record {
    /// Absolute, but it may hold links or be gone.
    pub dir: PathBuf,
    pub source: String,
    /// Only a module from a registry has one.
    pub version: Option<String>,
}

impl Manifest {
    /// A root that is not initialised has an empty one.
    pub fn read(files: &TrackedFiles<'_>, environment: &Environment, root: &Path) -> Result<Self, Problem> {
        let data_dir = environment.data_dir.as_deref().unwrap_or(Path::new(DATA_FOLDER));
        let path = root.join(data_dir).join("modules").join("modules.json");
        let mut manifest = Self::default();
        if !files.fs.exists(&path) {
            return Ok(manifest);
        }
        let text = files.text(&path).map_err(|unreadable| unreadable.problem)?;
        let json: serde_json::Value = serde_json::from_str(&text)
            .map_err(|_| Problem::new(&path, "this is not valid JSON; run `terraform init` again"))?;
        for entry in json["Modules"].as_array().into_iter().flatten() {
            // The root itself has the empty key.
            if let (Some(key), Some(dir)) = (entry["Key"].as_str(), entry["Dir"].as_str())
                && !key.is_empty()
            {
                let source = entry["Source"].as_str().unwrap_or_default().to_owned();
                let version = entry["Version"].as_str().map(str::to_owned);
                manifest.records.insert(key.to_owned(), Record { dir: root.join(dir), source, version });
            }
        }
        Ok(manifest)
    }
}
