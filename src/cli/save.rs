//! Writing every group, once it is sure that nothing the changes rest on has changed.

use crate::base::source::Problem;
use crate::load::{Disk, ensure_as_read};
use crate::model::workspace::Workspace;
use crate::planner::{Group, Writes};
use crate::write::{Lock, Written, write_all};
use rayon::prelude::*;

/// The result of a group that is not written becomes its problem. Returns the problems of those that are.
pub(super) fn save(
    workspace: &Workspace,
    disk: &Disk,
    groups: &[Group],
    results: &mut [Result<Writes, Problem>],
) -> Vec<Problem> {
    let mut pending: Vec<(&Group, &mut Result<Writes, Problem>)> = groups.iter().zip(results).collect();
    pending.retain(|(_, result)| result.as_ref().is_ok_and(|writes| !writes.files.is_empty()));
    if pending.is_empty() {
        return Vec::new();
    }
    let files = pending.iter().flat_map(|(_, result)| result.iter()).flat_map(|writes| &writes.files);
    let locked =
        Lock::around(files.flat_map(|file| [&file.path].into_iter().chain(&file.hard_links)).map(AsRef::as_ref));
    let lock = match locked.and_then(|lock| disk.ensure_unchanged().map(|()| lock)) {
        Ok(lock) => lock,
        Err(problem) => {
            pending.into_iter().for_each(|(_, result)| *result = Err(problem.clone()));
            return Vec::new();
        }
    };
    // All are checked before any is written, since two groups may put their scripts in one folder.
    pending.par_iter_mut().for_each(|(group, result)| {
        if let Err(problem) = group.modules.iter().try_for_each(|id| ensure_as_read(workspace.module(*id), disk)) {
            **result = Err(problem);
        }
    });
    let write = |(_, result): (&Group, &mut Result<Writes, Problem>)| {
        let Written { is_applied, problem } = write_all(result.as_ref().ok()?, &lock);
        if !is_applied {
            *result = Err(problem.clone()?);
        }
        problem
    };
    pending.into_par_iter().filter_map(write).collect()
}
