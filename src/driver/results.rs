//! What a run has found and changed, in a form that outlives the modules.

use crate::base::source::Problem;
use crate::change::Finding;
use crate::load::Batch;
use crate::planner::{FileChange, Group, GuardSummary, Writes};
use crate::report::{DeploymentEntry, Entry, Places, Proof};
use std::path::Path;

#[derive(Default)]
pub struct Results {
    pub entries: Vec<Entry>,
    pub deployments: Vec<DeploymentEntry>,
    pub files: Vec<FileChange>,
    pub guards: Vec<GuardSummary>,
    pub passed_over: Vec<String>,
    pub problems: Vec<Problem>,
    /// What the user should mend, though it changes no exit status.
    pub warnings: Vec<Problem>,
    /// How many modules lie within the paths.
    pub modules: usize,
    /// Only `migrate` has one.
    pub proof: Option<Proof>,
}

impl Results {
    /// `writes` has one item for each of the groups.
    pub(super) fn of_batch(
        batch: &Batch,
        places: &Places<'_>,
        groups: Vec<Group>,
        writes: Vec<Result<Writes, Problem>>,
    ) -> Self {
        let mut results =
            Self { problems: batch.problems.clone(), modules: batch.selection.modules.len(), ..Self::default() };
        let expected = groups.iter().map(|group| group.outcome.changes.len() + group.outcome.refusals.len());
        let mut findings: Vec<Finding> = Vec::with_capacity(expected.sum());
        for (Group { outcome, .. }, writes) in groups.into_iter().zip(writes) {
            match writes {
                Ok(writes) => {
                    results.files.extend(writes.files);
                    results.guards.extend(writes.guards);
                    findings.extend(outcome.changes.into_iter().flat_map(|change| change.findings));
                }
                // A group that fails reports none of its changes as made.
                Err(problem) => results.problems.push(problem),
            }
            findings.extend(outcome.refusals.into_iter().filter(|finding| finding.has_a_wanted_code(&batch.selection)));
            results.passed_over.extend(outcome.passed_over.iter().map(ToString::to_string));
        }
        results.warnings = batch.absent_states();
        results.entries = places.entries(findings);
        results.deployments = places.deployments(batch.selected_deployments(), &results.entries);
        results
    }

    /// Joins the results of all batches, in an order that does not depend on how the folders were split.
    pub(super) fn joined(batches: Vec<Self>, search_problems: Vec<Problem>) -> Self {
        let mut batches = batches.into_iter();
        let mut all = batches.next().unwrap_or_default();
        all.entries.reserve_exact(batches.as_slice().iter().map(|batch| batch.entries.len()).sum());
        all.problems.extend(search_problems);
        for batch in batches {
            all.entries.extend(batch.entries);
            all.deployments.extend(batch.deployments);
            all.files.extend(batch.files);
            all.guards.extend(batch.guards);
            all.passed_over.extend(batch.passed_over);
            all.problems.extend(batch.problems);
            all.warnings.extend(batch.warnings);
            all.modules += batch.modules;
        }
        all.sort();
        all
    }

    fn sort(&mut self) {
        self.entries.sort_by(|a, b| a.place().cmp(&b.place()));
        self.deployments.sort_by(|a, b| Path::new(&a.root).cmp(Path::new(&b.root)));
        self.files.sort_by(|a, b| a.path.cmp(&b.path));
        self.guards.sort_by(|a, b| a.path.cmp(&b.path));
        self.problems.sort();
        self.problems.dedup();
        self.warnings.sort();
    }
}
