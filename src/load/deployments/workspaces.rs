//! The engine's local workspaces, each of which is a deployment.

use super::root::{DEFAULT_NAME, Root};
use crate::load::conventions::WORKSPACES_FOLDER;
use crate::model::workspace::Deployment;
use std::collections::BTreeSet;

/// Pairs the deployments with the root's local workspaces, so that each workspace has at least one.
pub fn in_local_workspaces(root: &Root<'_>, deployments: Vec<Deployment>) -> Vec<Deployment> {
    let workspaces = local_workspaces(root);
    if workspaces.is_empty() {
        return deployments;
    }
    let is_claimed = |workspace: &str| {
        let claims = |deployment: &Deployment| deployment.workspace.as_ref().unwrap_or(&deployment.name) == workspace;
        workspace != DEFAULT_NAME && deployments.iter().any(claims)
    };
    let free: Vec<&String> = workspaces.iter().filter(|workspace| !is_claimed(workspace)).collect();
    let mut all: Vec<Deployment> = Vec::new();
    for deployment in deployments {
        let has_own_name = deployment.name != DEFAULT_NAME;
        if deployment.workspace.is_some() {
            all.push(deployment);
        } else if has_own_name && workspaces.contains(&deployment.name) {
            all.push(in_workspace(&deployment, &deployment.name));
        } else if has_own_name && free.is_empty() {
            all.push(deployment);
        } else {
            all.extend(free.iter().map(|workspace| in_workspace(&deployment, workspace)));
        }
    }
    for workspace in free {
        if !all.iter().any(|deployment| deployment.workspace.as_ref() == Some(workspace)) {
            all.push(in_workspace(&root.plain_deployment(), workspace));
        }
    }
    all
}

/// The result is empty if the root has only the default workspace, or keeps its state elsewhere.
fn local_workspaces(root: &Root<'_>) -> BTreeSet<String> {
    let mut workspaces = BTreeSet::new();
    let Some(folder) = root.inputs.folders.get(&root.module.dir) else { return workspaces };
    if !folder.has_workspaces || root.module.backend().is_some_and(|kind| kind != "local") {
        return workspaces;
    }
    let (fs, dir) = (root.inputs.files.fs, folder.dir.join(WORKSPACES_FOLDER));
    for (name, _) in fs.list(&dir).unwrap_or_default() {
        if fs.is_dir(&dir.join(&name)) {
            workspaces.insert(name.to_string_lossy().into_owned());
        }
    }
    if folder.has_state && !workspaces.is_empty() {
        workspaces.insert(DEFAULT_NAME.to_owned());
    }
    workspaces
}

fn in_workspace(deployment: &Deployment, workspace: &str) -> Deployment {
    let name = if deployment.name == DEFAULT_NAME || deployment.name == workspace {
        workspace.to_owned()
    } else {
        format!("{}-{workspace}", deployment.name)
    };
    Deployment { name, workspace: Some(workspace.to_owned()), ..deployment.clone() }
}
