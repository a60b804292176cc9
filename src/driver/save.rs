//! Writing every group, once it is sure that nothing the changes rest on has changed.

use crate::base::source::Problem;
use crate::load::{TrackedFiles, ensure_as_read};
use crate::model::workspace::Workspace;
use crate::planner::{Group, Writes};
use crate::write::{Lock, Written, write_all};
use rayon::prelude::*;
use std::path::Path;

/// Writes each group's files. `results` has one item for each group, and becomes an error if the group is not written.
///
/// Returns the problems that came up while writing.
pub fn save(
    workspace: &Workspace,
    files: &TrackedFiles<'_>,
    groups: &[Group],
    results: &mut [Result<Writes, Problem>],
) -> Vec<Problem> {
    let mut pending: Vec<(&Group, &mut Result<Writes, Problem>)> = groups.iter().zip(results).collect();
    pending.retain(|(_, result)| result.as_ref().is_ok_and(|writes| !writes.files.is_empty()));
    if pending.is_empty() {
        return Vec::new();
    }
    let lock = match lock_if_unchanged(pending.iter().flat_map(|(_, result)| result.iter()), files) {
        Ok(lock) => lock,
        Err(problem) => {
            for (_, result) in pending {
                *result = Err(problem.clone());
            }
            return Vec::new();
        }
    };
    // All are checked before any is written, since two groups may put their scripts in one folder.
    pending.par_iter_mut().for_each(|(group, result)| {
        if let Err(problem) = group.modules.iter().try_for_each(|id| ensure_as_read(workspace.module(*id), files)) {
            **result = Err(problem);
        }
    });
    pending.into_par_iter().filter_map(|(_, result)| write_group(result, &lock)).collect()
}

fn lock_if_unchanged<'w>(writes: impl Iterator<Item = &'w Writes>, files: &TrackedFiles<'_>) -> Result<Lock, Problem> {
    let mut paths: Vec<&Path> = Vec::new();
    for file in writes.flat_map(|writes| &writes.files) {
        paths.push(&file.path);
        paths.extend(file.hard_links.iter().map(|link| link.as_path()));
    }
    let lock = Lock::around(paths.into_iter())?;
    files.ensure_unchanged()?;
    Ok(lock)
}

fn write_group(result: &mut Result<Writes, Problem>, lock: &Lock) -> Option<Problem> {
    let Ok(writes) = result else { return None };
    let Written { is_applied, problem } = write_all(writes, lock);
    if !is_applied && let Some(problem) = &problem {
        *result = Err(problem.clone());
    }
    problem
}
