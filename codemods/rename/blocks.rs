//! What a resource, data source or module call needs besides: the addresses that name it, and a move.

use super::addresses::Addresses;
use crate::base::address::{Address, BlockAddr, Move};
use crate::change::{Change, Code, Decided, Refusal};
use crate::codemods::shared::{Context, mention_in};
use crate::edit::Edit;
use crate::model::workspace::{ModuleId, Workspace};
use crate::moves::{Comparison, Destination};
use foldhash::HashSet;
use semver::Version;

pub fn complete(
    cx: &Context<'_>,
    addresses: &Addresses,
    old: &BlockAddr,
    new: &BlockAddr,
    mut change: Change,
) -> Decided<Change> {
    for name in addresses.names_of(old) {
        if name.is_empty() {
            let why = "an import in a JSON file names it, and JSON is never edited";
            return Err(Refusal::new(Code::FixedReference, why, "move that import to a `.tf` file").at(*name));
        }
        change.edits.push(Edit::new(*name, new.name()));
    }
    // A caller's test can name it in an address, such as the target of an override.
    if let Some(span) = cx.callers_tests().iter().find_map(|test| mention_in(&test.source, &format!(".{old}"))) {
        return Err(Refusal::in_a_test(span));
    }
    if !old.needs_moves() {
        return Ok(change);
    }

    let mut notes = Vec::from_iter(cx.require_engine("`moved` blocks", &Version::new(1, 1, 0))?);
    if !cx.may_write_in(cx.id) {
        let why = "its move would be written outside the paths given";
        return Err(Refusal::new(Code::OutsidePaths, why, format!("add to the paths: {}", cx.show_module(cx.id))));
    }
    let statement = Move { from: Address::default().child(old, None), to: Address::default().child(new, None) };
    ensure_follows_earlier_moves(cx, &statement)?;
    if old.is_module() {
        notes.push(
            "run `terraform init` or `terraform get` before the next plan, since a module is installed by its name"
                .to_owned(),
        );
        if may_read_where_it_is_installed(cx.workspace, cx.id, old) {
            let why = "a remote module is installed under the name of its call, so its `path.module` would change";
            let next = "pass `--unsafe` if no argument in it holds `path.module`, or let `tfcodemod verify` show that";
            change
                .assumptions
                .add(Refusal::new(Code::ModulePathChanges, why, next), "no argument in it holds `path.module`");
        }
    }
    if let Some(finding) = change.findings.last_mut() {
        finding.notes.extend(notes);
    }
    // It holds for every deployment and every caller, so it is never written to a script.
    Ok(change.with_moves(vec![(Destination::MovedFile(cx.id), statement)], Vec::new()))
}

fn ensure_follows_earlier_moves(cx: &Context<'_>, new: &Move) -> Decided<()> {
    let Comparison::Conflict(old, span) = cx.eval.existing_moves.borrow_mut().compare(cx.workspace, cx.id, new) else {
        return Ok(());
    };
    let why = format!("the engine could not put its move after the existing one from {} to {}", old.from, old.to);
    Err(Refusal::new(Code::MoveConflict, why, "delete that `moved` block once every deployment has applied it")
        .at(span))
}

/// Whether the call leads to a remote module that may read `path.module`.
fn may_read_where_it_is_installed(workspace: &Workspace, caller: ModuleId, call: &BlockAddr) -> bool {
    let (mut open, mut seen) = (vec![(caller, call)], HashSet::default());
    while let Some((caller, call)) = open.pop() {
        let Some(callee) = workspace.callee(caller, call).or(workspace.installed_callee(caller, call).ok()) else {
            return true;
        };
        let module = workspace.module(callee);
        let reads_its_path = || module.files.iter().any(|file| file.source.text.contains("path.module"));
        if workspace.as_installed(callee).is_some() && (workspace.is_unpinned(callee) || reads_its_path()) {
            return true;
        }
        if seen.insert(callee) {
            open.extend(module.blocks().filter(|(block, _)| block.is_module()).map(|(block, _)| (callee, block)));
        }
    }
    false
}
