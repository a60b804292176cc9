//! The files that a module sees when Terragrunt runs the engine in a copy of it.

use super::{Evaluator, Instance};
use crate::eval::LaidOver;
use std::path::Path;

impl<'w> Evaluator<'w> {
    pub(super) fn laid_over(&self, instance: &Instance, path: &Path) -> LaidOver<'w> {
        let within_root = self.deployment_of(instance).and_then(|deployment| {
            let root = &self.workspace.module(deployment.root).dir;
            Some((&deployment.overlay, path.strip_prefix(root).ok()?))
        });
        within_root.map_or_else(LaidOver::default, |(overlay, inner)| LaidOver {
            copied: overlay.folder.as_deref().map(|unit| (unit.join(inner), unit)),
            generated: overlay.generated.iter().filter_map(|own| own.strip_prefix(inner).ok()).collect(),
        })
    }
}
