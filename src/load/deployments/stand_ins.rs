//! The deployments that stand in for callers whose inputs we cannot see.

use super::classifier::RootClassifier;
use super::remote_sources::may_name;
use super::unit_overlay::Overlays;
use crate::load::terragrunt::Unit;
use crate::model::workspace::{Deployment, DeploymentKind, ModuleId};
use std::path::Path;

const NAME: &str = "unseen";

/// One for the callers that we cannot evaluate, and one for the callers of a published module, if it has such.
pub fn stand_ins(classifier: &RootClassifier<'_>, overlays: &Overlays<'_>, id: ModuleId) -> Vec<Deployment> {
    let mut deployments = Vec::new();
    let units = if classifier.is_declared(id) { Vec::new() } else { units_that_may_deploy(classifier, id) };
    if let Some(caller) = unreadable_caller(classifier, id, &units) {
        deployments.push(Deployment {
            sources: vec![format!("whatever {caller} passes")],
            overlay: overlays.of(id, &units),
            ..Deployment::new(id, NAME, DeploymentKind::Unreadable(caller))
        });
    }
    if classifier.is_published(id) {
        deployments.push(Deployment {
            sources: vec!["the inputs of callers elsewhere".to_owned()],
            ..Deployment::new(id, NAME, DeploymentKind::Public)
        });
    }
    deployments
}

/// Describes something that may call the module, and that we cannot evaluate. `units` are those that may deploy it.
fn unreadable_caller(classifier: &RootClassifier<'_>, id: ModuleId, units: &[&Unit]) -> Option<String> {
    let show = |path: &Path| classifier.inputs.show(path);
    if let Some(file) = classifier.broken_caller(id) {
        return Some(show(file));
    }
    if let Some(caller) = computing_caller(classifier, id) {
        return Some(format!("a call with no fixed `source` in {}", show(caller)));
    }
    if classifier.is_declared(id) {
        return None;
    }
    if let Some(unit) = units.first() {
        return Some(format!("the `source` of the Terragrunt unit {}", show(&unit.dir)));
    }
    if let Some(unit) = generating_caller(classifier, id) {
        return Some(format!("a call that the Terragrunt unit {} generates", show(&unit.dir)));
    }
    let closed = classifier.index.closed_near(classifier.dir(id))?;
    if classifier.is_run_directly(id) { None } else { Some(show(closed)) }
}

/// A folder with a computed source that may name this module. The less is known of the source, the less it takes to
/// rule the module out.
fn computing_caller<'a>(classifier: &RootClassifier<'a>, id: ModuleId) -> Option<&'a Path> {
    let (dir, callers) = (classifier.dir(id), &classifier.index.computed_callers);
    if let Some(caller) = callers.naming(dir) {
        return Some(caller);
    }
    if classifier.workspace.module(id).backend().is_some() {
        return None;
    }
    if let Some(caller) = callers.starting_above(dir) {
        return Some(caller);
    }
    // A variable file is not enough here, since it does not show that nothing calls the module.
    if classifier.is_declared(id) || classifier.inputs.has_local_state(dir) {
        return None;
    }
    callers.unbounded(dir, classifier.index.repositories.top_of(dir))
}

/// Those of the units whose source we cannot follow that may deploy this module.
fn units_that_may_deploy<'a>(classifier: &RootClassifier<'a>, id: ModuleId) -> Vec<&'a Unit> {
    let module = classifier.workspace.module(id);
    let mut found = Vec::new();
    for (ending, units) in &classifier.index.unresolved_units {
        if ending.is_empty() && classifier.workspace.callers(id).is_empty() {
            found.extend(units.iter().filter(|unit| module.variables().any(|(name, _)| unit.may_set(name))));
        } else if may_name(ending, &module.dir) {
            found.extend(units);
        }
    }
    found
}

/// A unit that generates a `module` block whose source may be this module.
fn generating_caller<'a>(classifier: &RootClassifier<'a>, id: ModuleId) -> Option<&'a Unit> {
    let module = classifier.workspace.module(id);
    let may_be_it =
        |ending: &str| if ending.is_empty() { module.backend().is_none() } else { may_name(ending, &module.dir) };
    classifier.index.generated_calls.iter().find(|(ending, _)| may_be_it(ending)).map(|(_, unit)| *unit)
}
