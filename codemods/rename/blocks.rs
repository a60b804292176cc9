//! What a resource, data source or module call needs besides: the addresses that name it, and a move.

use super::addresses::Addresses;
use crate::base::address::{Address, BlockAddr, Key, Move};
use crate::change::{Change, Code, Decided, Refusal};
use crate::codemods::shared::{Context, mention_in};
use crate::edit::Edit;
use crate::model::workspace::{ModuleId, Workspace};
use crate::moves::Destination;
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
            let why = "an `import` or `removed` block in a JSON file names it, and JSON is never edited";
            return Err(Refusal::new(Code::FixedReference, why, "move that block to a `.tf` file").at(*name));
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
    ensure_states_allow_the_move(cx, old, new)?;
    // The engine makes every existing move to or within the old address first, so none of them needs an edit.
    let statement = Move { from: Address::default().child(old, None), to: Address::default().child(new, None) };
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

/// Only a state that the user has given can show this.
fn ensure_states_allow_the_move(cx: &Context<'_>, old: &BlockAddr, new: &BlockAddr) -> Decided<()> {
    let mut deployments = cx.routes.iter().flat_map(|route| cx.workspace.deployments_of(route.root));
    if deployments.all(|id| cx.workspace.deployment(*id).state.is_none()) {
        return Ok(());
    }
    let has = |argument: &str| cx.module.block(old).is_some_and(|decl| decl.has(argument));
    // When `count` comes or goes, the engine moves a resource by itself, but not one that is renamed too.
    let key_before_count_changed = if has("count") { None } else { Some(Key::Index(0)) };
    let may_move_by_itself = !old.is_module() && !has("for_each");
    for instance in cx.module_instances() {
        let why = if !cx.eval.deployed_keys(instance, new).is_empty() {
            format!("the state still holds another object as `{new}`")
        } else if may_move_by_itself && cx.eval.deployed_keys(instance, old).contains(&key_before_count_changed) {
            "its `count` was added or removed since the last apply, so a rename would replace it".to_owned()
        } else {
            continue;
        };
        return Err(Refusal::new(Code::StateContradicts, why, "apply the pending change first"));
    }
    Ok(())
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
