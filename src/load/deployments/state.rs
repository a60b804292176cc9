//! Giving a state to the deployment that it belongs to.

use super::overrides::StateFile;
use super::root::Root;
use crate::eval::value::Cause;
use crate::model::workspace::{Deployment, Input};
use std::sync::Arc;

/// A plan records the variables that were really used, so only `--var` overrides those.
pub fn attach_state(root: &Root<'_>, deployment: &mut Deployment, file: &StateFile) {
    for (name, value) in file.state.variables.iter().flatten() {
        if !root.overrides.sets_with_var(name) {
            deployment.inputs.insert(name.to_string(), Input::Value(value.clone()));
        }
    }
    let source = if file.is_from_stdin() { "the state on stdin".to_owned() } else { root.inputs.show(&file.path) };
    deployment.sources.push(source);
    deployment.state = Some(Arc::clone(&file.state));
}

/// The deployment that `--state` belongs to: the only one, the one that the other flags describe, or the one that the
/// file is named after. Returns `None` if that leaves a doubt.
pub fn owner_of_state<'d>(
    root: &Root<'_>,
    deployments: &'d mut [Deployment],
    file: &StateFile,
) -> Option<&'d mut Deployment> {
    let last_var_file = root.overrides.files().last().map(|file| root.inputs.show(&file.path));
    let is_described = |deployment: &Deployment| match &last_var_file {
        Some(shown) => deployment.sources.contains(shown),
        None => root.overrides.workspace.is_some() && deployment.workspace.as_deref() == root.overrides.workspace,
    };
    let shown = root.inputs.show(&file.path);
    let words: Vec<&str> = shown.split(['/', '.', '_', '-']).collect();
    let is_named = |deployment: &Deployment| deployment.name.split(['-', '_', '.']).all(|word| words.contains(&word));
    let position = only_match(deployments, |_| true)
        .or_else(|| only_match(deployments, is_described))
        .or_else(|| only_match(deployments, is_named))?;
    deployments.get_mut(position)
}

fn only_match(deployments: &[Deployment], test: impl Fn(&Deployment) -> bool) -> Option<usize> {
    let mut positions = (0..deployments.len()).filter(|position| test(&deployments[*position]));
    match (positions.next(), positions.next()) {
        (Some(only), None) => Some(only),
        _ => None,
    }
}

/// A deployment for a state that may belong to any of the root's variable files, so that what they set is unknown.
pub fn deployment_for_state(root: &Root<'_>, file: &StateFile) -> Deployment {
    let mut deployment = Deployment { name: "state".to_owned(), ..root.plain_deployment() };
    root.make_unknown(&mut deployment, |name| {
        let is_set_in_a_file = root.named.iter().any(|file| file.names.contains(name));
        if is_set_in_a_file { Some(Cause::Input(name.into())) } else { None }
    });
    root.apply_overrides(&mut deployment);
    attach_state(root, &mut deployment, file);
    deployment
}
