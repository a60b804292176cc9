//! The files that a module sees when Terragrunt runs the engine in a copy of it.

use super::evaluator::Evaluator;
use super::module_instance::Instance;
use crate::base::paths::normalize;
use crate::eval::LaidOver;
use crate::model::workspace::{Deployment, WorkingCopy};
use std::path::{Path, PathBuf};

impl<'w> Evaluator<'w> {
    /// How `path` may differ in the copies in which this instance runs.
    pub(super) fn laid_over(&self, instance: &Instance, path: &Path) -> LaidOver<'w> {
        let mut laid_over = LaidOver::default();
        for deployment in self.deployments_behind(instance) {
            for copy in &deployment.overlay.copies {
                add_copy(&mut laid_over, copy, &self.workspace.module(deployment.root).dir, path);
            }
        }
        laid_over
    }

    /// The instance's deployment. Without one, a value must hold in every deployment that leads to the module.
    fn deployments_behind(&self, instance: &Instance) -> Vec<&'w Deployment> {
        if let Some(deployment) = self.deployment_of(instance) {
            return vec![deployment];
        }
        let topmost = instance.calls().last().map_or(instance.module, |call| call.parent.module);
        let roots = self.workspace.ancestors(topmost).into_iter().chain([topmost]);
        roots.flat_map(|root| self.workspace.deployments_of(root)).map(|id| self.workspace.deployment(*id)).collect()
    }
}

/// Adds what one working copy of `root` does to `path`.
fn add_copy<'w>(laid_over: &mut LaidOver<'w>, copy: &'w WorkingCopy, root: &Path, path: &Path) {
    let place = normalize(path);
    // The copy lies in another place, so a path that leaves it through `..` cannot come back in.
    let steps_out = |step: &Path| step.starts_with(&copy.top) && !normalize(step).starts_with(&copy.top);
    let is_inside = place.starts_with(&copy.top);
    laid_over.is_outside_a_copy |= !is_inside || path.ancestors().any(steps_out);
    let generated_here = copy.generated.iter().filter_map(|file| file.strip_prefix(&place).ok());
    laid_over.generated.extend(generated_here.map(PathBuf::from));
    if let Ok(inner) = place.strip_prefix(root) {
        laid_over.copied.extend(copy.folders.iter().map(|unit| (unit.join(inner), unit.as_path())));
    }
    if is_inside {
        // A listing that starts above the root also finds the unit's files, which are copied into the root.
        let may_list_unit_files = !copy.folders.is_empty() && root.starts_with(&place) && root != place;
        let root = root.to_owned();
        laid_over.may_differ.push(Box::new(move |name| {
            let path = place.join(name);
            copy.is_unknown
                || copy.rules.may_leave_out(&copy.top, &path)
                || (may_list_unit_files && path.starts_with(&root))
        }));
    }
}
