//! What a run is asked to do.

use super::scope::Scope;
use crate::base::paths::normalize;
use crate::model::module::Name;
use crate::model::schemas::Schemas;
use crate::model::settings::{KeyChoice, Positions, Target};
use crate::model::state::State;
use semver::Version;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// The path that stands for stdin.
pub const STDIN_PATH: &str = "-";

/// What the command line asks for. Whatever is set here wins over `.tfcodemod.toml`.
#[derive(Default)]
pub struct Request {
    pub paths: Vec<PathBuf>,
    /// Set for `moves`: the one path is a root, to be read with all its modules, including the installed ones.
    pub is_one_root: bool,
    pub only: Vec<&'static str>,
    pub enable: Vec<&'static str>,
    pub skip: Vec<&'static str>,
    pub rule_files: Vec<PathBuf>,
    pub targets: Vec<Target>,
    pub exclude: Vec<String>,
    pub keys: Vec<KeyChoice>,
    pub variables: Vec<VariableArgument>,
    pub workspace: Option<String>,
    pub state: Option<PathBuf>,
    pub positions: Option<Positions>,
    pub keep_guarded: bool,
    pub terraform_version: Option<Version>,
    pub allow_assumptions: bool,
    pub script_dir: Option<PathBuf>,
    pub no_guard: bool,
    /// Whether the changes are written, and not only shown.
    pub is_writing: bool,
    pub migration: Option<Migration>,
    pub rename: Option<RenameRequest>,
}

/// What `rename` is to do. The paths then say only where the module's callers are sought.
pub struct RenameRequest {
    /// The folder of the module: absolute, and without links.
    pub dir: PathBuf,
    pub old: Name,
    pub new: Name,
}

/// What `migrate` has learnt from the engine.
pub struct Migration {
    pub scope: Scope,
    /// One for each declared deployment, or else just one.
    pub plans: Vec<PlanResult>,
    pub schemas: Arc<Schemas>,
}

/// What the plan of one deployment shows.
pub struct PlanResult {
    /// Its name in `.tfcodemod.toml`.
    pub declared_as: Option<String>,
    pub workspace: Option<String>,
    pub state: Arc<State>,
}

/// A `--var` or a `--var-file`.
pub enum VariableArgument {
    Value(String, String),
    File(PathBuf),
}

impl Request {
    pub fn absolute_script_dir(&self, cwd: &Path) -> Option<PathBuf> {
        self.script_dir.as_ref().map(|dir| normalize(&cwd.join(dir)))
    }

    /// Whether something in the request is looked up among the blocks of all modules.
    pub(super) fn names_blocks(&self) -> bool {
        let has_a_state = self.state.is_some() || self.migration.is_some();
        self.is_one_root || self.rename.is_some() || !self.targets.is_empty() || !self.keys.is_empty() || has_a_state
    }

    /// Whether all modules must be in memory together. Inputs go to the root that they fit best, scripts need distinct
    /// names, and everything is planned before anything is written.
    pub(super) fn needs_one_batch(&self) -> bool {
        self.names_blocks() || !self.variables.is_empty() || self.script_dir.is_some() || self.is_writing
    }
}
