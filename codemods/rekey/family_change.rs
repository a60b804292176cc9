//! One family's way through the stages: from its keys, through its edits, to its moves.

use super::keys::{self, KeyPlan};
use super::moves::{FamilyGuards, move_member};
use super::recognise::{Family, FamilyError, Member};
use super::removal_cost::RemovalCosts;
use super::rewrite::{BlockRewrite, ForEachWriter, rewrite_blocks, unused_locals};
use crate::base::limits::MAX_SWITCHES;
use crate::change::{Change, Code, Decided, Finding, Refusal};
use crate::codemods::shared::{Context, admit};
use crate::edit::Removed;
use foldhash::HashSet;
use semver::Version;

const FOR_EACH_ON_RESOURCES: Version = Version::new(0, 12, 6);
const FOR_EACH_ON_MODULES: Version = Version::new(0, 13, 0);

pub fn plan_family<'a>(
    cx: &Context<'a>,
    family: &Family<'a>,
    costs: &RemovalCosts<'_, 'a>,
) -> Result<Change, FamilyError> {
    family.try_each(|_, member| ensure_convertible(cx, member))?;
    let plan = KeyPlan::make(cx, family).map_err(FamilyError::All)?;

    let writer = ForEachWriter { cx, family, plan: &plan };
    let (mut rewrites, pins) = rewrite_blocks(&writer)?;
    let removed = Removed::by(rewrites.iter().flat_map(|rewrite| &rewrite.edits));

    let guards = FamilyGuards::new(cx, family);
    let converted = family.try_each(|position, member| {
        let mut rewrite = std::mem::take(&mut rewrites[position]);
        rewrite.edits.extend(writer.rewrite_references(member, &removed)?);
        let mut assumptions = plan.assumptions.clone();
        keys::check_member(cx, family, &plan, member, &mut assumptions)?;
        let placed = move_member(cx, family, &plan, member, &rewrite, &guards, &mut assumptions)?;

        let (finding, pinned) = (finding(member, &plan, &rewrite), rewrite.wholly_pinned());
        let change = placed.added_to(Change::new(finding, rewrite.edits)).assuming(assumptions);
        let mut change = admit(cx, &member.block.subject, change)?;
        for finding in &mut change.findings {
            finding.notes.extend(plan.note_on_state());
            finding.removal_cost = costs.before_and_after(member, &plan, &pinned);
        }
        Ok((change, placed))
    })?;

    // Only now is it sure that the change will be made.
    let mut whole = Change::default();
    for (change, placed) in converted {
        whole.append(change);
        placed.record(cx);
    }
    if let Some(pins) = pins {
        pins.record(cx);
    }
    if let Some(first) = whole.findings.first_mut() {
        first.notes.extend(unused_locals(cx, &whole.edits));
    }
    Ok(whole)
}

fn ensure_convertible(cx: &Context<'_>, member: &Member<'_>) -> Decided<()> {
    member.block.ensure_declared_once()?;
    if member.switches.len() > MAX_SWITCHES {
        let why = "the switches of the blocks that it follows are more than tfcodemod's limit allows";
        return Err(Refusal::new(Code::NotEvaluated, why, "count the list itself, under one condition, and run again"));
    }
    let first_engine = if member.address().is_module() { FOR_EACH_ON_MODULES } else { FOR_EACH_ON_RESOURCES };
    cx.require_engine("`for_each`", &first_engine)?;
    Ok(())
}

fn finding(member: &Member<'_>, plan: &KeyPlan, rewrite: &BlockRewrite) -> Finding {
    let what =
        if member.has_count() { "`count` becomes `for_each`, keyed by" } else { "its position keys give way to" };
    let mut finding =
        Finding::fixed(&member.block.subject, Code::Converted, format!("{what} {}", plan.keying.describe()));
    finding.deployments = plan.samples.iter().filter_map(|sample| sample.module_instance.deployment).collect();
    let mut seen = HashSet::default();
    let keys = plan.samples.iter().flat_map(|sample| sample.keys.iter().flatten());
    finding.keys = keys.filter(|key| seen.insert(*key)).cloned().collect();
    if !rewrite.shifting.is_empty() {
        finding.code = Code::PositionRemains;
        finding.shifting.clone_from(&rewrite.shifting);
        finding.next_step = Some("to stop that, use `--positions pin`, or put these values into the items".to_owned());
    }
    finding
}
