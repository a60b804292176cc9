//! Mends a `for_each` over a list or over ids, and reviews the keys of the others.

mod old_keys;
mod over_ids;
mod over_list;
mod over_references;
mod review;
mod secrets;

use super::api::{Codemod, Pass, Trigger};
use super::shared::{Context, Proposals};
use crate::change::{Code, Labels};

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
            continue;
        }
        let decision = match over_list::recognise(cx, block.attribute.value()) {
            Some(list) => Some(over_list::change(cx, &block, list)),
            None => review::flaw(cx, &mut secrets, block.attribute).map(Err),
        };
        let is_flawed = matches!(&decision, Some(Err(refusal)) if refusal.code == Code::UnknownUntilApply);
        match (over_references::recognise(cx, &block, is_flawed), decision) {
            (Some(ids), _) => match over_references::change(cx, &block, &ids) {
                Ok(planned) => {
                    if proposals.propose(subject, Ok(planned.change)) {
                        planned.placed.record(cx);
                        planned.named.record(cx);
                        planned.locals.record(cx);
                    }
                }
                Err(refusal) => _ = proposals.propose(subject, Err(refusal)),
            },
            (None, Some(decision)) => _ = proposals.propose(subject, decision),
            (None, None) => {}
        }
    }
}
