//! The deployments of a root for which none are declared.

use super::named_files::{deployment_name, named_deployments};
use super::root::Root;
use super::workspaces::in_local_workspaces;
use crate::load::var_file::VarFile;
use crate::model::workspace::Deployment;

/// The command line describes one deployment. The others that we find still count, or their objects would be lost.
pub fn discovered_deployments(root: &Root<'_>) -> Vec<Deployment> {
    let given_files: Vec<&VarFile> = root.overrides.files().collect();
    let described = described_deployment(root, &given_files);
    let mut deployments = named_deployments(root);
    for other in &mut deployments {
        root.fill_gaps(other);
        // With a `--var-file`, `--workspace` belongs to that file alone.
        if given_files.is_empty() {
            other.workspace.clone_from(&described.workspace);
        }
    }
    // If it lacks a required variable and has no file of its own, it is only the base of the others.
    let has_own_file = given_files.iter().any(|file| !file.is_shared_layer());
    if deployments.is_empty() || has_own_file || root.is_complete(&described) {
        deployments.insert(0, described);
    }
    in_local_workspaces(root, deployments)
}

/// The deployment of a `plan` with the inputs of our command line, if there are any.
fn described_deployment(root: &Root<'_>, given_files: &[&VarFile]) -> Deployment {
    let mut deployment = root.plain_deployment();
    let runs_without_files = !given_files.is_empty() && root.is_complete(&deployment);
    root.apply_overrides(&mut deployment);
    let main_file = given_files.iter().rfind(|file| !file.is_shared_layer()).or(given_files.last());
    if let Some(file) = main_file {
        let has_namesake = root.named.iter().any(|other| other.path != file.path && other.stem == file.stem);
        deployment.name = deployment_name(root, file, has_namesake);
    } else if let Some(workspace) = root.overrides.workspace {
        deployment.name = workspace.to_owned();
    }
    if root.overrides.workspace.is_some() {
        deployment
            .remarks
            .push("other workspaces are not covered, unless they are local; declare them in .tfcodemod.toml");
    }
    if runs_without_files {
        deployment
            .remarks
            .push("the root is taken not to be deployed without that file; if it is, declare both in .tfcodemod.toml");
    }
    deployment
}
