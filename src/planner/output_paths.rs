//! The names of the files that we add: `moved.tf`, the guard, and the scripts.

use super::run::Planner;
use crate::base::names::{first_free, numbered};
use crate::base::source::SourceFile;
use crate::model::workspace::{Deployment, DeploymentId, ModuleId};
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// A file of a module that we add to, or create.
#[derive(Clone, Default)]
pub struct OwnFile {
    pub path: PathBuf,
    pub existing: Option<Arc<SourceFile>>,
}

/// `STEM.tf`, `STEM_2.tf` and so on, without end. It leaves out the files that are shared with another folder, excluded,
/// hidden by a `.tofu` file of the same name, or replaced by Terragrunt.
pub fn usable_files<'a>(planner: &Planner<'a>, id: ModuleId, stem: &str) -> impl Iterator<Item = OwnFile> {
    let Planner { workspace, selection, .. } = *planner;
    let module = workspace.module(id);
    let is_replaced = move |name: &String| {
        let mut overlays = workspace.deployments_of(id).iter().map(|own| &workspace.deployment(*own).overlay);
        overlays.any(|overlay| overlay.configuration.iter().any(|own| own == Path::new(name)))
    };
    // Some file systems ignore case.
    let file_at = |path: &Path| module.files.iter().find(|file| file.path.as_os_str().eq_ignore_ascii_case(path));
    let names = numbered(stem, "_").map(|stem| format!("{stem}.tf")).filter(move |name| !is_replaced(name));
    names.filter_map(move |name| {
        let path = module.dir.join(name);
        let existing = file_at(&path).map(|file| Arc::clone(&file.source));
        let is_ours = |file: &SourceFile| {
            file.path == path && workspace.holders(file.id).len() == 1 && !selection.excluded.contains(&file.id)
        };
        let is_hidden = file_at(&path.with_extension("tofu")).is_some();
        if existing.as_deref().is_none_or(is_ours) && !is_hidden { Some(OwnFile { path, existing }) } else { None }
    })
}

/// A script in `dir` for each deployment, with names that differ even where case is ignored.
pub fn script_paths(planner: &Planner<'_>, dir: &Path) -> HashMap<DeploymentId, PathBuf> {
    let workspace = planner.workspace;
    let (mut paths, mut taken) = (HashMap::new(), HashSet::new());
    for &id in workspace.ids().flat_map(|root| workspace.deployments_of(root)) {
        let deployment = workspace.deployment(id);
        let wanted = script_name(deployment, &(planner.show)(&workspace.module(deployment.root).dir));
        let name = first_free(&wanted, "-", |name| taken.insert(name.to_lowercase()));
        paths.insert(id, dir.join(format!("{name}.sh")));
    }
    paths
}

fn script_name(deployment: &Deployment, root: &str) -> String {
    let name = if root == "." || deployment.is_terragrunt {
        deployment.name.clone()
    } else if deployment.name == "default" {
        root.to_owned()
    } else {
        format!("{root}-{}", deployment.name)
    };
    let words = name.split(|c: char| !c.is_alphanumeric() && !"._".contains(c));
    words.filter(|word| !matches!(*word, "" | "." | "..")).collect::<Vec<_>>().join("-")
}
