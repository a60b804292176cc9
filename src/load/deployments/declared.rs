//! The deployments that `.tfcodemod.toml` declares.

use super::overrides::StateFile;
use super::root::Root;
use super::state::attach_state;
use crate::base::source::Problem;
use crate::eval::value::Value;
use crate::load::config::{Declared, suggestion};
use crate::load::var_file::VarFile;
use crate::model::workspace::{Deployment, Input};

/// The command line overrides the only deployment, or the one whose file or workspace it names.
pub fn declared_deployments(root: &Root<'_>, all: &[&Declared]) -> Result<Vec<Deployment>, Problem> {
    let files = root.inputs.files;
    // If the run has only one declared deployment, `--state` takes the place of its state.
    let is_state_overridden = root.overrides.state.is_some() && root.inputs.declared.len() == 1;
    let is_planned = root.inputs.is_planned_in(&root.module.dir);
    let mut deployments = Vec::new();
    for declared in all {
        let mut deployment = as_declared(root, declared)?;
        if all.len() == 1 || is_named_by_overrides(root, declared) {
            root.apply_overrides(&mut deployment);
        } else {
            root.fill_gaps(&mut deployment);
        }
        if let Some(path) = &declared.state
            && !is_state_overridden
            && !is_planned
        {
            if files.fs.exists(path) {
                attach_state(root, &mut deployment, &StateFile::read(files.fs, &files.cwd, path)?);
            } else {
                deployment.absent_state = Some(path.clone());
            }
        }
        deployments.push(deployment);
    }
    Ok(deployments)
}

fn as_declared(root: &Root<'_>, declared: &Declared) -> Result<Deployment, Problem> {
    let mut deployment = Deployment {
        name: declared.name.clone(),
        workspace: declared.workspace.clone(),
        is_declared: true,
        ..root.plain_deployment()
    };
    for path in &declared.var_files {
        let file = VarFile::read(root.inputs.files, path).require_valid()?;
        root.apply_file(&mut deployment, &file);
    }
    for (name, value) in &declared.vars {
        // The variable may be declared in a file that does not parse.
        if !root.declares(name) && root.module.problems.is_empty() {
            let hint = suggestion(name, root.module.variables().map(|(known, _)| known));
            return Err(Problem::new(
                &declared.file,
                format!("deployment `{}` sets `{name}`, which its root does not declare; {hint}", declared.name),
            ));
        }
        let json = serde_json::to_value(value).unwrap_or_default();
        deployment.inputs.insert(name.clone(), Input::Value(Value::from_json(&json)));
    }
    deployment.sources.insert(0, format!("deployment {}", declared.name));
    Ok(deployment)
}

fn is_named_by_overrides(root: &Root<'_>, declared: &Declared) -> bool {
    let workspace = declared.workspace.as_deref().unwrap_or(&declared.name);
    root.overrides.workspace == Some(workspace)
        || root.overrides.files().any(|file| !file.is_shared_layer() && declared.var_files.contains(&file.path))
}
