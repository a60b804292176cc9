//! How Terragrunt's copy of a root differs from the root.

use std::path::PathBuf;

/// What Terragrunt lays over its copy of the root.
#[derive(Clone, Debug, Default)]
pub struct Overlay {
    /// The unit's folder, unless that is the root's own.
    pub folder: Option<PathBuf>,
    /// Relative to the root.
    pub generated: Vec<PathBuf>,
    /// The names of the configuration files, copied or generated.
    pub configuration: Vec<PathBuf>,
    /// The text of those.
    pub text: String,
    /// One of them that replaces or overrides declarations.
    pub replacement: Option<PathBuf>,
}
