//! Giving each plan of `migrate` to the deployment that it is of.

use super::root::{DEFAULT_NAME, Root};
use crate::load::conventions::UNIT_FILE;
use crate::load::request::PlanResult;
use crate::model::workspace::{Deployment, Input};
use std::path::Path;
use std::sync::Arc;

/// The root's other deployments stay, since their objects need moves too.
pub fn add_plans(root: &Root<'_>, deployments: &mut Vec<Deployment>) {
    let Some(migration) = root.inputs.migration_of(&root.module.dir) else { return };
    let unit = migration.scope.unit.as_deref();
    for (number, plan) in migration.plans.iter().enumerate() {
        let mut owners = deployments.iter_mut().filter(|deployment| is_plan_of(root, unit, plan, deployment));
        if let (Some(owner), None) = (owners.next(), owners.next()) {
            attach_plan(owner, number, plan);
        } else {
            let mut own = Deployment::new(root.id, "planned", root.kind.clone());
            own.is_terragrunt = unit.is_some();
            attach_plan(&mut own, number, plan);
            deployments.push(own);
        }
    }
}

fn is_plan_of(root: &Root<'_>, unit: Option<&Path>, plan: &PlanResult, deployment: &Deployment) -> bool {
    if let Some(name) = &plan.declared_as {
        return deployment.is_declared && deployment.name == *name;
    }
    if let Some(unit) = unit {
        return deployment.sources.contains(&root.inputs.show(&unit.join(UNIT_FILE)));
    }
    let reads = |path: &Path| deployment.sources.contains(&root.inputs.show(path));
    let is_given = |path: &Path| root.overrides.files().any(|given| given.path == path);
    let has_the_same_files = root.overrides.files().all(|given| reads(&given.path))
        && root.named.iter().all(|file| is_given(&file.path) || !reads(&file.path));
    let workspace = plan.workspace.as_deref().unwrap_or(DEFAULT_NAME);
    !deployment.is_terragrunt && has_the_same_files && deployment.workspace.as_ref().is_none_or(|own| own == workspace)
}

/// The plan has the variables as the engine has read them, so they win over all that we have read.
fn attach_plan(deployment: &mut Deployment, number: usize, plan: &PlanResult) {
    for (name, value) in plan.state.variables.iter().flatten() {
        deployment.inputs.insert(name.to_string(), Input::Value(value.clone()));
    }
    if plan.workspace.is_some() {
        deployment.workspace.clone_from(&plan.workspace);
    }
    deployment.sources.push("its plan".to_owned());
    deployment.state = Some(Arc::clone(&plan.state));
    deployment.plan = Some(number);
}
