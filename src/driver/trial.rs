//! One trial of `migrate`: the new files are put in place, each deployment is planned, and the old files come back.

use crate::base::source::Problem;
use crate::base::wording::listed;
use crate::load::describe;
use crate::model::workspace::Workspace;
use crate::moves::{Destination, moved_block};
use crate::planner::{FileChange, Group, Writes};
use crate::verify::{Planned, Verdict};
use crate::write::with_files_in_place;
use anyhow::{Result, anyhow};
use std::path::Path;

/// Holds the moves of a script during a trial, since running the script would write the state.
const SCRIPT_STAND_IN: &str = "tfcodemod-trial.tf";

/// Makes real plans. A deployment is known by its place among the plans of the request.
pub trait Prover: Sync {
    /// Plans the files as they are on disk, and judges that against the deployment's first plan.
    fn judge(&self, deployment: usize) -> Result<Result<Verdict, Failure>>;

    /// Fails unless each deployment still plans as it did at first. The old files are in place.
    fn ensure_plans_are_steady(&self) -> Result<()>;

    fn ensure_not_interrupted(&self) -> Result<()>;
}

/// Why a plan proves nothing.
#[derive(Clone)]
pub struct Failure {
    /// A clause that starts with "the plan".
    pub what: String,
    /// The addresses that would change.
    pub addresses: Vec<String>,
}

impl Failure {
    /// `plan` is such as "the plan of prod".
    pub fn of_changes(plan: &str, changes: &[Planned]) -> Self {
        let addresses = changes.iter().map(|change| change.address.clone()).collect();
        let changes: Vec<String> = changes.iter().map(Planned::to_string).collect();
        Self { what: format!("{plan} would {}", listed(&changes, 4)), addresses }
    }
}

/// Some changes, and the files that they give.
pub(super) struct Attempt {
    pub groups: Vec<Group>,
    /// One item for each group.
    pub writes: Vec<Result<Writes, Problem>>,
}

/// A verdict for each deployment, or the first failure.
pub(super) type Tried = Result<Vec<Verdict>, Failure>;

impl Attempt {
    pub fn files(&self) -> impl Iterator<Item = &FileChange> {
        self.writes.iter().flatten().flat_map(|writes| &writes.files)
    }

    pub fn try_out(&self, workspace: &Workspace, prover: &dyn Prover, deployments: usize, cwd: &Path) -> Result<Tried> {
        let barred: Vec<_> = self.writes.iter().flatten().flat_map(|writes| writes.barred.clone()).collect();
        let mut verdicts = Vec::new();
        for deployment in 0..deployments {
            let stand_in = self.script_as_moved_blocks(workspace, deployment);
            let files: Vec<&FileChange> = stand_in.iter().chain(self.files().filter(|file| !file.is_script)).collect();
            let judged = with_files_in_place(&files, barred.clone(), || prover.judge(deployment));
            match judged.map_err(|problem| anyhow!(describe(&problem, cwd)))?? {
                Ok(verdict) => verdicts.push(verdict),
                Err(failure) => return Ok(Err(failure)),
            }
        }
        Ok(Ok(verdicts))
    }

    fn script_as_moved_blocks(&self, workspace: &Workspace, planned: usize) -> Option<FileChange> {
        let written = self.groups.iter().zip(&self.writes).filter(|(_, writes)| writes.is_ok());
        let findings = written.flat_map(|(group, _)| &group.outcome.changes).flat_map(|change| &change.findings);
        let (mut root, mut text) = (None, String::new());
        for (destination, statement) in findings.flat_map(|finding| finding.moves.iter()) {
            if let Destination::Script(id) = destination
                && workspace.deployment(*id).plan == Some(planned)
            {
                root = Some(workspace.deployment(*id).root);
                text += &moved_block(statement);
            }
        }
        Some(FileChange::of_moves(workspace.module(root?).dir.join(SCRIPT_STAND_IN), text))
    }
}
