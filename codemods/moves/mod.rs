//! `tfcodemod moves`: the moves of blocks that have `for_each` already, while a state still has their indexes.

mod block_moves;
mod candidates;
mod state_pairing;
mod written_keys;

use super::api::{Codemod, Pass, Trigger};
use super::rekey::moves::stops_a_deployment;
use super::shared::{Context, Proposals, work_limit_refusal};
use crate::base::address::BlockAddr;
use crate::change::{Code, Labels, Refusal};
use block_moves::moves_of;

pub const CODEMOD: Codemod = Codemod {
    name: "moves",
    summary: "pairs the indexes in a state with the keys of a `for_each`",
    page: include_str!("../../docs/migration.md"),
    is_default: false,
    labels: Labels::PLAIN,
    triggers: &[Trigger::Argument("for_each"), Trigger::Argument("source")],
    passes: &[Pass::Module(pair_with_state), Pass::Module(refuse_unchecked_blocks)],
};

fn pair_with_state<'a>(cx: &Context<'a>, proposals: &mut Proposals<'_, 'a>) {
    if cx.has_too_many_routes() {
        return;
    }
    if stops_a_deployment(cx) {
        cx.eval.set_moves_aside(cx.id);
    }
    for (call, decl) in cx.module.blocks().filter(|(block, _)| block.is_module()) {
        if let Some(source) = decl.attribute("source")
            && is_deployed_but_not_installed(cx, call)
        {
            let why = "this source is not installed, so its blocks cannot be read";
            let refusal = Refusal::new(Code::RemoteModule, why, "run `terraform init -upgrade`, and run again");
            proposals.propose(&proposals.subject(call, source.span), Err(refusal));
        }
    }

    let mut moved_calls = Vec::new();
    for block in proposals.blocks_with("for_each").iter().filter(|block| block.address.needs_moves()) {
        match moves_of(cx, block) {
            Ok(None) => {}
            Ok(Some((change, placed))) => {
                let is_all_written = change.moves.is_empty() && change.assumptions.first_refusal().is_none();
                let will_move = is_all_written || proposals.propose(&block.subject, Ok(change));
                if will_move && block.address.is_module() {
                    moved_calls.extend(placed.moves.into_iter().chain(placed.present));
                }
            }
            Err(refusal) => _ = proposals.propose(&block.subject, Err(refusal)),
        }
    }
    // The contents of a moved module are found in the state under its new key.
    for (destination, statement) in moved_calls {
        cx.eval.assume_moved(destination.holder(cx.workspace), statement);
    }
}

fn is_deployed_but_not_installed(cx: &Context<'_>, call: &BlockAddr) -> bool {
    cx.workspace.callee(cx.id, call).is_none()
        && cx.module_instances().iter().any(|own| !cx.eval.deployed_keys(own, call).is_empty())
}

/// Where a limit kept us from looking at the instances, silence would read as no moves being needed.
fn refuse_unchecked_blocks<'a>(cx: &Context<'a>, proposals: &mut Proposals<'_, 'a>) {
    let refusal = if cx.has_too_many_routes() {
        let why = "the number or length of the chains of calls that lead here is past tfcodemod's limit";
        Refusal::new(Code::NotEvaluated, why, "write these `moved` blocks by hand")
    } else if cx.eval.work.is_exhausted() {
        work_limit_refusal()
    } else {
        return;
    };
    for block in proposals.blocks_with("for_each").iter().filter(|block| block.address.needs_moves()) {
        proposals.propose(&block.subject, Err(refusal.clone()));
    }
}
