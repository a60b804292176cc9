//! The deployments that variable files such as `prod.tfvars` stand for.
//!
//! A layer is a file such as `common.tfvars`, which is passed together with the files beside it and below it.

use super::root::Root;
use crate::load::conventions::BACKEND_WORD;
use crate::load::var_file::VarFile;
use crate::model::workspace::Deployment;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// Files that are given with `--var-file` are left out, since the command line describes their deployment.
pub fn named_deployments(root: &Root<'_>) -> Vec<Deployment> {
    if root.named.is_empty() {
        return Vec::new();
    }
    let files: Vec<&VarFile> = root.named.iter().copied().filter(|file| may_set_inputs(root, file)).collect();
    let named = NamedFiles::new(root, &files);
    let own: Vec<&VarFile> = files.into_iter().filter(|file| named.has_own_deployment(file)).collect();
    let by_folder = own.chunk_by(|a, b| a.path.parent() == b.path.parent());
    by_folder.flat_map(|neighbours| named.deployments_of(neighbours)).collect()
}

/// `prod` for `prod.tfvars`. It is also `prod` for `prod/app.tfvars` if the file's own name tells nothing, as when
/// another of the root's files has the same.
pub fn deployment_name(root: &Root<'_>, file: &VarFile, has_namesake: bool) -> String {
    let is_generic = file.stem == "terraform" || root.module.dir.file_name().is_some_and(|name| *name == *file.stem);
    if (has_namesake || is_generic)
        && let Some(folder) = file.path.parent()
        && folder != root.module.dir
        && let Some(name) = folder.file_name()
    {
        return name.to_string_lossy().into_owned();
    }
    file.stem.clone()
}

fn may_set_inputs(root: &Root<'_>, file: &VarFile) -> bool {
    let is_for_the_backend = file.stem.contains(BACKEND_WORD) && !file.names.iter().all(|name| root.declares(name));
    (file.is_closed || variables_set(root, file) > 0) && !is_for_the_backend
}

/// How many of the root's variables the file sets.
fn variables_set(root: &Root<'_>, file: &VarFile) -> usize {
    root.module.variables().filter(|(name, _)| file.names.contains(*name)).count()
}

struct NamedFiles<'a> {
    root: &'a Root<'a>,
    plain: Deployment,
    /// The required variables that the plain deployment lacks.
    unset: Vec<String>,
    /// The files that are named like a layer, by their folder.
    layers: BTreeMap<&'a Path, Vec<&'a VarFile>>,
    /// Those of them that are only ever passed with another file.
    mere_layers: BTreeSet<&'a Path>,
    repeated_stems: BTreeSet<&'a str>,
}

impl<'a> NamedFiles<'a> {
    fn new(root: &'a Root<'a>, files: &[&'a VarFile]) -> Self {
        let plain = root.plain_deployment();
        let unset = plain.unset(root.module).map(|(name, _)| name.to_owned()).collect();
        let mut layers: BTreeMap<&Path, Vec<&VarFile>> = BTreeMap::new();
        for layer in files.iter().filter(|file| file.is_shared_layer()) {
            layers.entry(layer.path.parent().unwrap_or(&layer.path)).or_default().push(layer);
        }
        let mut seen = BTreeSet::new();
        let stems = root.named.iter().map(|file| file.stem.as_str());
        let repeated_stems = stems.filter(|stem| !seen.insert(*stem)).collect();
        let mut named = Self { root, plain, unset, layers, mere_layers: BTreeSet::new(), repeated_stems };
        for file in files {
            for layer in named.layers_near(file) {
                if !named.may_be_an_environment_like(layer, file) {
                    named.mere_layers.insert(&layer.path);
                }
            }
        }
        named
    }

    /// The layers in the file's folder and in those above it, outermost first. A layer itself has none.
    fn layers_near(&self, file: &VarFile) -> Vec<&'a VarFile> {
        if file.is_shared_layer() {
            return Vec::new();
        }
        let innermost_first: Vec<_> = file.path.ancestors().filter_map(|dir| self.layers.get(dir)).collect();
        innermost_first.into_iter().rev().flatten().copied().collect()
    }

    /// `shared.tfvars` may be an environment like `prod.tfvars` if it sets all that the other does, and both are enough.
    fn may_be_an_environment_like(&self, layer: &VarFile, file: &VarFile) -> bool {
        layer.may_be_an_environment()
            && !self.is_incomplete(layer)
            && !self.is_incomplete(file)
            && layer.names.is_superset(&file.names)
    }

    /// Whether the file is known to leave a required variable unset.
    fn is_incomplete(&self, file: &VarFile) -> bool {
        file.values.is_ok() && self.unset.iter().any(|name| !file.names.contains(name))
    }

    fn has_own_deployment(&self, file: &VarFile) -> bool {
        let is_given = self.root.overrides.files().any(|given| given.path == file.path);
        !is_given && !self.is_for_another_root(file) && !self.mere_layers.contains(file.path.as_path())
    }

    /// Such a file lies elsewhere, shares only a name or two with this root, and could not deploy it.
    fn is_for_another_root(&self, file: &VarFile) -> bool {
        self.layers.is_empty()
            && self.is_incomplete(file)
            && variables_set(self.root, file) * 2 < file.names.len()
            && !file.path.starts_with(&self.root.module.dir)
    }

    /// The deployments of the files in one folder.
    fn deployments_of(&self, neighbours: &[&VarFile]) -> Vec<Deployment> {
        let mut deployments = Vec::new();
        for file in neighbours {
            let name = deployment_name(self.root, file, self.repeated_stems.contains(file.stem.as_str()));
            deployments.push(self.deployment(name, &[file]));
        }
        if let [first, _, ..] = neighbours
            && may_be_passed_together(neighbours)
        {
            deployments.retain(|alone| self.root.is_complete(alone));
            let folder = first.path.parent().and_then(Path::file_name).unwrap_or_default();
            deployments.push(self.deployment(folder.to_string_lossy().into_owned(), neighbours));
        }
        deployments
    }

    /// A deployment with these files, on top of the layers of the last one.
    fn deployment(&self, name: String, files: &[&VarFile]) -> Deployment {
        let mut deployment = Deployment { name, ..self.plain.clone() };
        let mut layers = files.last().map(|last| self.layers_near(last)).unwrap_or_default();
        layers.retain(|layer| self.mere_layers.contains(layer.path.as_path()));
        for file in layers.iter().chain(files) {
            self.root.apply_file(&mut deployment, file);
        }
        deployment
    }
}

/// Whether no variable is set in two of the files.
fn may_be_passed_together(files: &[&VarFile]) -> bool {
    let mut seen = BTreeSet::new();
    files.iter().all(|file| !file.is_closed && file.names.iter().all(|name| seen.insert(name)))
}
