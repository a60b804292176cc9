//! A file that is linked into several modules may change only if all of them agree.

use super::Planner;
use crate::base::source::Span;
use crate::change::{Change, Code, Refusal};
use crate::edit::Edit;
use crate::model::workspace::{ModuleId, Workspace};
use foldhash::{HashMap, HashSet};

pub(super) fn conflicts(planner: &Planner<'_>, changes: &[Change]) -> Vec<(Span, Refusal)> {
    let workspace = planner.workspace;
    let author = |change: &Change| change.findings.first().map(|finding| finding.subject.module);
    fn shared<'c>(workspace: &'c Workspace, change: &'c Change) -> impl Iterator<Item = &'c Edit> {
        change.edits.iter().filter(|edit| workspace.holders(edit.span.file).len() > 1)
    }
    let spelled = |edit: &Edit| (edit.span, edit.text.plain(&workspace.sources));
    let mut makers: HashMap<(Span, String), HashSet<ModuleId>> = HashMap::default();
    for change in changes {
        shared(workspace, change).for_each(|edit| makers.entry(spelled(edit)).or_default().extend(author(change)));
    }
    let first_missing = |(edit, makers): ((Span, String), HashSet<ModuleId>)| {
        let missing = *workspace.holders(edit.0.file).iter().find(|holder| !makers.contains(holder))?;
        Some((edit, missing))
    };
    let missing: HashMap<(Span, String), ModuleId> = makers.into_iter().filter_map(first_missing).collect();
    let conflict = |change: &Change| {
        let (edit, other) = shared(workspace, change).find_map(|edit| Some((edit, *missing.get(&spelled(edit))?)))?;
        let folder = (planner.show)(&workspace.module(other).dir);
        let refusal = match planner.selection.modules.contains_key(&other) {
            true => Refusal::new(
                Code::LinkedFile,
                format!("a file that would change is linked into {folder} too, where the same change cannot be made"),
                format!("clear the way in {folder}, or give each folder its own copy"),
            ),
            false => Refusal::new(
                Code::OutsidePaths,
                format!("a file that would change is linked into {folder} too"),
                format!("add to the paths: {folder}"),
            ),
        };
        Some(refusal.at(edit.span))
    };
    changes
        .iter()
        .filter_map(|change| Some((change, conflict(change)?)))
        .flat_map(|(change, refusal)| change.subjects().map(move |span| (span, refusal.clone())))
        .collect()
}
