//! The files that a module sees when Terragrunt runs the engine in a copy of it.

use super::{Evaluator, Instance};
use crate::base::paths::normalize;
use crate::eval::LaidOver;
use crate::model::workspace::{Deployment, WorkingCopy};
use std::path::{Path, PathBuf};

impl<'w> Evaluator<'w> {
    pub(super) fn laid_over(&self, instance: &Instance, path: &Path) -> LaidOver<'w> {
        let mut laid_over = LaidOver::default();
        for deployment in self.deployments_behind(instance) {
            for copy in &deployment.overlay.copies {
                add(&mut laid_over, copy, &self.workspace.module(deployment.root).dir, path);
            }
        }
        laid_over
    }

    /// What is known without a deployment must hold in every one that leads to the module.
    fn deployments_behind(&self, instance: &Instance) -> Vec<&'w Deployment> {
        if let Some(own) = self.deployment_of(instance) {
            return vec![own];
        }
        let mut topmost = instance;
        while let Some(call) = &topmost.called_by {
            topmost = &call.parent;
        }
        let roots = self.workspace.ancestors(topmost.module).into_iter().chain([topmost.module]);
        roots.flat_map(|root| self.workspace.deployments_of(root)).map(|id| self.workspace.deployment(*id)).collect()
    }
}

fn add<'w>(laid_over: &mut LaidOver<'w>, copy: &'w WorkingCopy, root: &Path, path: &Path) {
    let place = normalize(path);
    // In the copy, `..` does not lead back in once it has led out.
    let steps_out = |step: &Path| step.starts_with(&copy.top) && !normalize(step).starts_with(&copy.top);
    let is_inside = place.starts_with(&copy.top);
    laid_over.is_outside_a_copy |= !is_inside || path.ancestors().any(steps_out);
    laid_over
        .generated
        .extend(copy.generated.iter().filter_map(|own| own.strip_prefix(&place).ok().map(PathBuf::from)));
    if let Ok(inner) = place.strip_prefix(root) {
        laid_over.copied.extend(copy.folders.iter().map(|unit| (unit.join(inner), unit.as_path())));
    }
    if is_inside {
        // A listing from above the root meets the unit's files on the way down.
        let mixes_folders = !copy.folders.is_empty() && root.starts_with(&place) && root != place;
        let root = root.to_owned();
        laid_over.may_differ.push(Box::new(move |name| {
            let path = place.join(name);
            copy.is_unknown || copy.rules.may_leave_out(&copy.top, &path) || (mixes_folders && path.starts_with(&root))
        }));
    }
}
