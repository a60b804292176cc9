//! Mends a `for_each` over a list or over ids, and reviews the keys of the others.

mod over_ids;
mod over_list;
mod review;
mod secrets;

use super::api::{Codemod, Pass, Trigger};
use super::shared::{Context, Proposals};
use crate::change::Labels;

pub const CODEMOD: Codemod = Codemod {
    name: "valid-for-each",
    summary: "`for_each` over a list, or over ids that exist only after apply, becomes one that plans",
    page: include_str!("README.md"),
    is_default: true,
    labels: Labels::PLAIN,
    triggers: &[Trigger::Argument("for_each")],
    passes: &[Pass::Module(run)],
};

fn run<'a>(cx: &Context<'a>, proposals: &mut Proposals<'_, 'a>) {
    let mut secrets = secrets::SecretSearch::default();
    for block in proposals.blocks_with("for_each") {
        let subject = &block.subject;
        if let Some(chain) = over_ids::recognise(cx, block.attribute.value()) {
            match over_ids::change(cx, &block, &chain) {
                Ok((change, placed)) => {
                    if proposals.propose(subject, Ok(change)) {
                        placed.record(cx);
                    }
                }
                Err(refusal) => _ = proposals.propose(subject, Err(refusal)),
            }
        } else if let Some(list) = over_list::recognise(cx, block.attribute.value()) {
            proposals.propose(subject, over_list::change(cx, &block, list));
        } else if let Some(refusal) = review::flaw(cx, &mut secrets, block.attribute) {
            proposals.propose(subject, Err(refusal));
        }
    }
}
