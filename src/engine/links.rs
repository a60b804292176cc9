//! A file that is linked into several modules may change only if all of them agree.

use super::Engine;
use crate::edit::Edit;
use crate::finding::{Change, Code, Refusal};
use crate::source::Span;
use crate::workspace::ModuleId;

pub(super) fn conflicts(engine: &Engine<'_>, changes: &[Change]) -> Vec<(Span, Refusal)> {
    let workspace = engine.workspace;
    let author = |change: &Change| change.findings.first().map(|finding| finding.subject.module);
    let makes_too = |module: ModuleId, edit: &Edit| {
        let own = changes.iter().filter(|change| author(change) == Some(module)).flat_map(|change| &change.edits);
        own.filter(|other| other.span == edit.span)
            .any(|other| other.text.plain(&workspace.sources) == edit.text.plain(&workspace.sources))
    };
    let conflict = |change: &Change| {
        let shared = change.edits.iter().filter(|edit| workspace.holders(edit.span.file).len() > 1);
        let mut sharers =
            shared.flat_map(|edit| workspace.holders(edit.span.file).iter().map(move |holder| (edit, *holder)));
        let (edit, other) = sharers.find(|(edit, holder)| !makes_too(*holder, edit))?;
        let folder = (engine.show)(&workspace.module(other).dir);
        let refusal = match engine.selection.modules.contains_key(&other) {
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
