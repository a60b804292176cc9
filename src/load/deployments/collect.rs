//! Gathering the deployments of each module from all the places that they come from.

use super::classifier::RootClassifier;
use super::declared::declared_deployments;
use super::discovered::discovered_deployments;
use super::planned::add_plans;
use super::recipients::Recipients;
use super::repo_index::RepoIndex;
use super::root::Root;
use super::stand_ins::stand_ins;
use super::state::{attach_state, deployment_for_state, owner_of_state};
use super::unit_inputs::unit_deployment;
use super::unit_overlay::Overlays;
use super::var_file_index::OwnFiles;
use crate::base::names::first_free;
use crate::base::source::Problem;
use crate::load::conventions::EXAMPLE_FOLDERS;
use crate::model::workspace::{Deployment, DeploymentKind, Input, ModuleId, Workspace};
use rayon::prelude::*;
use std::collections::BTreeSet;
use std::sync::Arc;

/// Modules differ a lot in their number of deployments, so a thread takes only a few at a time.
const MODULES_PER_TASK: usize = 16;

/// Adds every module's deployments. Returns the problems of the selected modules' variable files and units.
pub fn add_deployments(index: &RepoIndex<'_>, workspace: &mut Workspace) -> Result<Vec<Problem>, Problem> {
    let classifier = RootClassifier::new(index, workspace);
    let collector = Collector {
        index,
        classifier: &classifier,
        recipients: Recipients::new(&classifier)?,
        overlays: Overlays { index, workspace },
    };
    let ids: Vec<ModuleId> = workspace.ids().collect();
    let all: Vec<Result<Collected, Problem>> =
        ids.into_par_iter().with_max_len(MODULES_PER_TASK).map(|id| collector.collect(id)).collect();
    let mut problems = Vec::new();
    for collected in all {
        let collected = collected?;
        for deployment in collected.deployments {
            workspace.add_deployment(deployment);
        }
        problems.extend(collected.problems);
    }
    workspace.trace_routes();
    Ok(problems)
}

/// What was found for one module.
#[derive(Default)]
struct Collected {
    deployments: Vec<Deployment>,
    problems: Vec<Problem>,
}

struct Collector<'a> {
    index: &'a RepoIndex<'a>,
    classifier: &'a RootClassifier<'a>,
    recipients: Recipients<'a>,
    overlays: Overlays<'a>,
}

impl Collector<'_> {
    fn collect(&self, id: ModuleId) -> Result<Collected, Problem> {
        let root = self.root(id)?;
        let mut collected =
            if self.classifier.is_declared(id) { self.as_declared(&root)? } else { self.as_discovered(&root) };
        if !self.classifier.is_selected(id) {
            collected.problems.clear();
        }
        self.add_given_state(&root, &mut collected.deployments)?;
        add_plans(&root, &mut collected.deployments);
        self.finish(&root, &mut collected.deployments);
        if self.index.inputs.only_root.is_none() {
            collected.deployments.extend(stand_ins(self.classifier, &self.overlays, id));
        }
        Ok(collected)
    }

    fn root(&self, id: ModuleId) -> Result<Root<'_>, Problem> {
        let (inputs, module) = (self.index.inputs, self.classifier.workspace.module(id));
        let overrides = self.recipients.overrides_for(id)?;
        let is_example = self.index.repositories.lies_in(&module.dir, &EXAMPLE_FOLDERS)
            && module.backend().is_none()
            && overrides.state.is_none()
            && inputs.migration_of(&module.dir).is_none()
            && inputs.only_root.is_none();
        let kind = if is_example { DeploymentKind::Example } else { DeploymentKind::Real };
        let OwnFiles { automatic, named } = self.index.var_files.of(&module.dir);
        Ok(Root { inputs, id, module, kind, automatic, named, overrides })
    }

    /// The declared deployments are all that there are, but Terragrunt may still run them in its copies.
    fn as_declared(&self, root: &Root<'_>) -> Result<Collected, Problem> {
        let mut deployments = declared_deployments(root, self.index.declared_for(&root.module.dir))?;
        let copies = self.overlays.of(root.id, self.index.units_of(&root.module.dir)).copies;
        for deployment in &mut deployments {
            deployment.overlay.copies.clone_from(&copies);
        }
        Ok(Collected { deployments, problems: Vec::new() })
    }

    fn as_discovered(&self, root: &Root<'_>) -> Collected {
        let mut collected = Collected::default();
        if self.classifier.is_root(root.id) {
            collected.deployments = discovered_deployments(root);
            let files = root.automatic.iter().chain(&root.named);
            collected.problems.extend(files.filter_map(|file| file.values.as_ref().err().cloned()));
        }
        for unit in self.index.units_of(&root.module.dir) {
            collected.deployments.push(unit_deployment(&self.overlays, root, unit));
            collected.problems.extend(unit.problem.clone());
        }
        collected
    }

    /// Gives `--state` to the deployment that it belongs to, or makes a new one for it.
    fn add_given_state(&self, root: &Root<'_>, deployments: &mut Vec<Deployment>) -> Result<(), Problem> {
        let Some(file) = root.overrides.state else { return Ok(()) };
        if let Some(owner) = owner_of_state(root, deployments, file) {
            attach_state(root, owner, file);
        } else if !self.classifier.is_declared(root.id) && self.classifier.is_root(root.id) {
            deployments.insert(0, deployment_for_state(root, file));
        } else {
            return Err(Problem::new(
                &file.path,
                "cannot tell which deployment this state is of; name it as that deployment's `state` in `.tfcodemod.toml`",
            ));
        }
        Ok(())
    }

    /// Notes how far each deployment's defaults can be trusted, and makes the names distinct.
    fn finish(&self, root: &Root<'_>, deployments: &mut [Deployment]) {
        let set_somewhere = Arc::new(variables_with_a_value(deployments));
        let top = self.index.repositories.top_of(&root.module.dir);
        let mut out_of_sight = self.index.var_files.set_out_of_sight(root.module, top);
        // If a real file sets the variable, that file is what the sample stands for.
        out_of_sight.retain(|name, _| !set_somewhere.contains(name));
        let out_of_sight = Arc::new(out_of_sight);
        let mut names = BTreeSet::new();
        for deployment in deployments {
            deployment.set_elsewhere = Arc::clone(&set_somewhere);
            if !deployment.is_declared && !deployment.is_terragrunt {
                deployment.set_out_of_sight = Arc::clone(&out_of_sight);
            }
            if deployment.state.is_none() && !deployment.is_declared {
                deployment.missing = deployment.sign_of_unseen_inputs(root.module);
            }
            if deployment.state.is_none() && root.inputs.has_local_state(&root.module.dir) {
                deployment
                    .remarks
                    .push("terraform.tfstate was not read; pass it with --state to check the keys against it");
            }
            if let Some(workspace) = &deployment.workspace {
                deployment.sources.push(format!("workspace {workspace}"));
            }
            deployment.name = first_free(&deployment.name, "-", |name| !names.contains(name));
            names.insert(deployment.name.clone());
        }
    }
}

/// The variables to which some deployment gives a known value.
fn variables_with_a_value(deployments: &[Deployment]) -> BTreeSet<String> {
    let is_unknown = |input: &Input| matches!(input, Input::Value(value) if value.as_unknown().is_some());
    let inputs = deployments.iter().flat_map(|deployment| &deployment.inputs);
    inputs.filter(|(_, input)| !is_unknown(input)).map(|(name, _)| name.clone()).collect()
}
