//! What a unit does besides naming a module and its inputs.

use super::doubt::{Doubt, Reach};
use crate::model::workspace::CopyRules;
use std::path::PathBuf;

#[derive(Default)]
pub struct Effects {
    pub doubts: Vec<Doubt>,
    pub generated: Vec<Generated>,
    pub copy_rules: CopyRules,
    /// For each module call in a generated file, the known ending of its source.
    pub calls: Vec<String>,
}

/// A file that `generate` or `remote_state` writes.
pub struct Generated {
    /// Relative to the module, or absolute.
    pub path: PathBuf,
    /// It may have holes.
    pub text: String,
    /// Whether a file that is there already stays as it is.
    pub keeps_existing: bool,
}

impl Effects {
    pub(super) fn doubt(&mut self, construct: impl Into<String>, reach: Reach) {
        self.doubts.push(Doubt::new(construct, reach));
    }
}
