//! What loading hands over.

use crate::base::source::Problem;
use crate::model::settings::Selection;
use crate::model::state::EXPORT_COMMAND;
use crate::model::workspace::{DeploymentId, Workspace};

/// Modules that no call and no linked file ties to any other module of the run, so that they can be planned alone.
pub struct Batch {
    pub workspace: Workspace,
    pub selection: Selection,
    /// What could not be read or parsed, without stopping the rest.
    pub problems: Vec<Problem>,
    /// Whether the run has no other batch.
    pub is_the_only_one: bool,
}

impl Batch {
    /// The deployments of the roots within the paths.
    pub fn selected_deployments(&self) -> impl Iterator<Item = DeploymentId> {
        let selected = self.workspace.ids().filter(|id| self.selection.modules.contains_key(id));
        selected.flat_map(|id| self.workspace.deployments_of(id).iter().copied())
    }

    /// A note on each declared state of those deployments that is not there.
    pub fn absent_states(&self) -> Vec<Problem> {
        let mut notes = Vec::new();
        for deployment in self.selected_deployments().map(|id| self.workspace.deployment(id)) {
            if let (Some(path), None) = (&deployment.absent_state, &deployment.state) {
                let name = &deployment.name;
                let note = format!(
                    "this file is absent, so deployment `{name}` is read without a state; \
                     `tfcodemod migrate` needs none, or make it with `{EXPORT_COMMAND}`"
                );
                notes.push(Problem::new(path, note));
            }
        }
        notes
    }
}
