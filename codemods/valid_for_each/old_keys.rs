//! What reads the keys of a block that was keyed by ids, and has to go on seeing those.

use crate::base::address::BlockAddr;
use crate::change::{Code, Decided, Refusal};
use crate::codemods::rekey::rewrite::{AllInstances, ensure_no_test_refers_to, with_old_type};
use crate::codemods::shared::{Context, in_json_refusal, replace};
use crate::edit::{Edit, Hcl};
use crate::model::module::meta_reference;
use crate::model::references::Use;

/// `old_key` takes the place of `each.key`, and `by_old_key` that of the block. `ids` names the old keys for a message.
pub fn keep_old_keys(
    cx: &Context<'_>,
    block: &BlockAddr,
    ids: &str,
    old_key: &Hcl,
    by_old_key: &dyn Fn() -> Hcl,
) -> Decided<Vec<Edit>> {
    let mut edits = Vec::new();
    for place in cx.uses.repetition_in(block).iter().filter(|place| meta_reference(place.node) == Some(("each", "key")))
    {
        ensure_evaluated(place)?;
        edits.push(old_key.clone().replacing(place.node.span));
    }
    ensure_no_test_refers_to(cx, block)?;
    for reference in cx.uses.of_block(block) {
        let is_whole_address = reference.is_address() && reference.next_step().is_none();
        if is_whole_address || reference.passed_to("length").is_some() {
            continue;
        }
        ensure_rewritable(cx, block, ids, reference)?;
        let all = AllInstances { block, rebuilt: by_old_key(), steps: None, is_keyed: true, is_never_empty: false };
        edits.extend(replace(cx, reference, with_old_type(cx, all, reference)?));
    }
    Ok(edits)
}

fn ensure_rewritable(cx: &Context<'_>, block: &BlockAddr, ids: &str, reference: &Use<'_>) -> Decided<()> {
    ensure_evaluated(reference)?;
    if reference.is_in("for_each")
        && let Some(dependent) = reference.owner()
    {
        let why = format!(
            "its keys are {ids}, so a new environment cannot plan, and {dependent} takes its own keys from them"
        );
        let next = format!("write the `for_each` of {dependent} over the {ids} too, and run again");
        return Err(Refusal::new(Code::FixedReference, why, next).at(reference.span()));
    }
    if cx.would_close_cycle(block, reference) {
        let why = "a reference would have to wait for the whole module, which may close a cycle";
        return Err(
            Refusal::new(Code::DependencyCycle, why, "rework that reference, and run again").at(reference.span())
        );
    }
    Ok(())
}

fn ensure_evaluated(place: &Use<'_>) -> Decided<()> {
    if place.file.dialect.is_json {
        return Err(in_json_refusal(place));
    }
    if place.is_address() || place.runs_on_destroy() {
        let why = "an address or a destroy-time provisioner relies on its keys being ids";
        return Err(Refusal::new(Code::FixedReference, why, "rework that use, and run again").at(place.span()));
    }
    Ok(())
}
