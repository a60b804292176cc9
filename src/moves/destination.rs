//! Where a move is written.

use crate::base::address::Move;
use crate::model::workspace::{DeploymentId, ModuleId, Workspace};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Destination {
    /// The `moved.tf` of this module.
    MovedFile(ModuleId),
    /// The `state mv` script of this deployment.
    Script(DeploymentId),
}

pub type PlacedMove = (Destination, Move);

impl Destination {
    /// The module to which the addresses are relative.
    pub fn holder(self, workspace: &Workspace) -> ModuleId {
        match self {
            Self::MovedFile(module) => module,
            Self::Script(deployment) => workspace.deployment(deployment).root,
        }
    }
}

pub fn moved_block(statement: &Move) -> String {
    format!("moved {{\n  from = {}\n  to   = {}\n}}\n", statement.from, statement.to)
}
