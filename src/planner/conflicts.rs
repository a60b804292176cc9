//! Changes that cannot be made together. They are refused, and the group is planned again without them.

use crate::base::source::{Sources, Span};
use crate::change::{Change, Code, Finding, Refusal, SubjectId};
use crate::codemods::must_wait;
use crate::edit::{Edit, EditSet};
use crate::model::settings::{Positions, Selection};
use crate::model::workspace::{ModuleId, Workspace};
use foldhash::{HashMap, HashSet};
use std::collections::BTreeSet;
use std::path::Path;

pub type Conflicts = Vec<(SubjectId, Refusal)>;

/// A file that is linked into several modules may change only if all of them make the same edit.
pub fn in_linked_files(
    workspace: &Workspace,
    selection: &Selection,
    show: &dyn Fn(&Path) -> String,
    changes: &[Change],
) -> Conflicts {
    let is_linked = |edit: &&Edit| workspace.holders(edit.span.file).len() > 1;
    let spelled = |edit: &Edit| (edit.span, edit.text.plain(&workspace.sources));
    let mut makers: HashMap<(Span, String), HashSet<ModuleId>> = HashMap::default();
    for change in changes {
        for edit in change.edits.iter().filter(is_linked) {
            makers
                .entry(spelled(edit))
                .or_default()
                .extend(change.findings.first().map(|finding| finding.subject.module));
        }
    }
    // For each edit, the first module that holds its file and does not make it.
    let mut dissenters: HashMap<(Span, String), ModuleId> = HashMap::default();
    for ((span, text), makers) in makers {
        if let Some(holder) = workspace.holders(span.file).iter().find(|holder| !makers.contains(holder)) {
            dissenters.insert((span, text), *holder);
        }
    }

    let mut conflicts = Conflicts::new();
    for change in changes {
        let mut linked = change.edits.iter().filter(is_linked);
        let Some((edit, other)) = linked.find_map(|edit| Some((edit, *dissenters.get(&spelled(edit))?))) else {
            continue;
        };
        let folder = show(&workspace.module(other).dir);
        let refusal = if selection.modules.contains_key(&other) {
            let why =
                format!("a file that would change is linked into {folder} too, where the same change cannot be made");
            Refusal::new(Code::LinkedFile, why, format!("clear the way in {folder}, or give each folder its own copy"))
        } else if selection.renaming.is_some() {
            let why = format!("a file that would change is linked into {folder} too, and `rename` takes one module");
            Refusal::new(Code::LinkedFile, why, "give each folder its own copy, or rename by hand")
        } else {
            let why = format!("a file that would change is linked into {folder} too");
            Refusal::new(Code::OutsidePaths, why, format!("add to the paths: {folder}"))
        };
        conflicts.extend(refusing(change, refusal.at(edit.span)));
    }
    conflicts
}

/// Of two changes whose edits cannot both be applied, the later one waits, as long as it only rewrites expressions.
pub fn overlapping(sources: &Sources, changes: &[Change]) -> Conflicts {
    if changes.len() < 2 {
        return Conflicts::new();
    }
    let overlaps = EditSet::new(sources, changes.iter().flat_map(|change| &change.edits)).overlaps();
    if overlaps.is_empty() {
        return Conflicts::new();
    }
    let mut owners: HashMap<*const Edit, usize> = HashMap::default();
    for (position, change) in changes.iter().enumerate() {
        owners.extend(change.edits.iter().map(|edit| (std::ptr::from_ref(edit), position)));
    }
    let mut waiting = BTreeSet::new();
    for pair in overlaps {
        let mut pair = pair.map(|edit| owners[&std::ptr::from_ref(edit)]);
        pair.sort_unstable();
        if pair[0] != pair[1] {
            waiting.extend(pair.into_iter().rfind(|position| can_wait(&changes[*position])));
        }
    }
    waiting.into_iter().flat_map(|position| refusing(&changes[position], must_wait())).collect()
}

fn can_wait(change: &Change) -> bool {
    change.moves.is_empty() && change.findings.iter().all(|finding| finding.subject.written_in.is_some())
}

/// Moves to new keys are worked out from the files and states as they are, so they cannot be made on edited text.
pub fn needing_moves(changes: &[Change]) -> Conflicts {
    let with_new_keys = changes.iter().filter(|change| !change.moves.is_empty() && !change.is_a_rename());
    with_new_keys.flat_map(|change| refusing(change, must_wait())).collect()
}

/// Any other change may write the old name, so renames wait for a round of their own.
pub fn renames_among_others(changes: &[Change]) -> Conflicts {
    if changes.iter().all(Change::is_a_rename) {
        return Conflicts::new();
    }
    changes.iter().filter(|change| change.is_a_rename()).flat_map(|change| refusing(change, must_wait())).collect()
}

/// `--positions skip` also leaves alone a block that turns out to follow one which still shifts.
pub fn still_shifting(selection: &Selection, changes: &[Change]) -> Conflicts {
    let is_skipped = |finding: &&Finding| {
        let settings = selection.modules.get(&finding.subject.module);
        finding.code == Code::PositionRemains && settings.is_some_and(|own| own.positions == Positions::Skip)
    };
    let why =
        "its items come from a block that still depends on position, and `--positions skip` leaves such blocks alone";
    let refusal = Refusal::new(Code::PositionNeeded, why, "cure that block, or use `--positions keep`");
    let findings = changes.iter().flat_map(|change| &change.findings);
    findings.filter(is_skipped).map(|finding| (finding.subject.id(), refusal.clone())).collect()
}

fn refusing(change: &Change, refusal: Refusal) -> impl Iterator<Item = (SubjectId, Refusal)> {
    change.findings.iter().map(move |finding| (finding.subject.id(), refusal.clone()))
}
