//! Whether the moves can be written where they belong.

use super::placed::Placed;
use crate::base::address::{Address, Move};
use crate::change::{Code, Decided, Refusal};
use crate::codemods::shared::Context;
use crate::model::workspace::ModuleId;
use crate::moves::{Comparison, Destination};
use semver::Version;
use std::collections::BTreeSet;

const MOVED_BLOCKS: Version = Version::new(1, 1, 0);
const MOVES_ACROSS_PACKAGES: Version = Version::new(1, 3, 0);

/// Sets the moves apart that are written already, and refuses where the rest cannot be.
pub fn check_destinations(cx: &Context<'_>, placed: &mut Placed) -> Decided<()> {
    let mut unwritable = BTreeSet::new();
    let mut first_engine = None;
    for (destination, statement) in std::mem::take(&mut placed.moves) {
        if let Destination::MovedFile(holder) = destination {
            if !cx.may_write_in(holder) {
                unwritable.insert(cx.show_module(holder));
            }
            let needed =
                if enters_a_package(cx, holder, &statement.from) { MOVES_ACROSS_PACKAGES } else { MOVED_BLOCKS };
            first_engine = first_engine.max(Some(needed));
        }
        if is_written_already(cx, destination, &statement)? {
            placed.present.push((destination, statement));
        } else {
            placed.moves.push((destination, statement));
        }
    }
    if !unwritable.is_empty() {
        let why = "its moves belong to callers that are excluded or outside the paths given";
        let next = format!("add to the paths: {}", Vec::from_iter(unwritable).join(" "));
        return Err(Refusal::new(Code::OutsidePaths, why, next));
    }
    if let Some(first_engine) = first_engine {
        let verdict = cx.require_engine("`moved` blocks", &first_engine);
        placed.version_note = verdict.map_err(|refusal| refusal.or_else_try("pass `--moves-script DIR`"))?;
    }
    Ok(())
}

/// Refuses a move that conflicts with an existing one.
fn is_written_already(cx: &Context<'_>, destination: Destination, new: &Move) -> Decided<bool> {
    let holder = destination.holder(cx.workspace);
    let mut existing = cx.eval.existing_moves.borrow_mut();
    let (comparison, next_step) = match (existing.compare(cx.workspace, holder, new), destination) {
        (Comparison::New, Destination::MovedFile(_)) => (
            existing.compare_with_set_aside(cx.workspace, holder, new),
            "that one was written for another list; pass `--moves-script DIR` to move this deployment's state by itself",
        ),
        (comparison, _) => {
            (comparison, "delete the old `moved` block once every deployment has applied it, and run again")
        }
    };
    match comparison {
        Comparison::New => Ok(false),
        Comparison::Present => Ok(true),
        Comparison::Conflict(old, span) => {
            let why = format!(
                "the move from {} to {} conflicts with the existing one from {} to {}",
                new.from, new.to, old.from, old.to
            );
            Err(Refusal::new(Code::MoveConflict, why, next_step).at(span))
        }
    }
}

/// Whether the address leads through a call whose source is no local path.
fn enters_a_package(cx: &Context<'_>, mut module: ModuleId, address: &Address) -> bool {
    for call in address.blocks().take(address.0.len().saturating_sub(1)) {
        let source = cx.workspace.module(module).block(call).and_then(|decl| decl.value("source")?.string());
        if !source.is_some_and(|source| source.starts_with('.')) {
            return true;
        }
        module = cx.workspace.callee(module, call).unwrap_or(module);
    }
    false
}
