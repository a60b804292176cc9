//! One family's way through the stages: from its keys, through its edits, to its moves.

use super::cure;
use super::keys::{KeyPlan, Traced, check_member, plans_keyed_by};
use super::moves::{SharedGuards, move_member};
use super::recognise::{CountEvidence, Family, FamilyError, Member};
use super::rewrite::{ForEachWriter, NewLocals, remove_unused_count, rewrite_blocks, unused_locals};
use crate::base::limits::MAX_SWITCHES;
use crate::base::wording::listed;
use crate::change::{Change, Code, Decided, Finding, Refusal};
use crate::codemods::shared::{Context, admit};
use crate::edit::Removed;
use crate::model::settings::Positions;
use crate::syntax::Expr;
use semver::Version;
use std::rc::Rc;

const FOR_EACH_ON_RESOURCES: Version = Version::new(0, 12, 6);
const FOR_EACH_ON_MODULES: Version = Version::new(0, 13, 0);

/// What gives a family its keys.
pub enum KeySource<'a> {
    ItemsOf(&'a Expr),
    /// The names of the items, for a family of one list.
    Origin(Rc<Traced<'a>>),
}

pub fn plan_family<'a>(cx: &Context<'a>, family: &Family<'a>, keys: &KeySource<'a>) -> Result<Change, FamilyError<'a>> {
    family.try_each(|_, member| ensure_convertible(cx, member))?;
    let plans = match keys {
        KeySource::ItemsOf(list) => plans_keyed_by(cx, family, list),
        KeySource::Origin(traced) => family.lists.iter().map(|counted| KeyPlan::named(cx, counted, traced)).collect(),
    };
    let plans = plans.map_err(|refusal| family.refusing_all(&refusal))?;

    let locals = NewLocals::default();
    let writer = |(counted, plan)| ForEachWriter { cx, family, counted, plan, locals: &locals, named: None };
    let mut writers: Vec<ForEachWriter<'_, 'a>> = family.lists.iter().zip(&plans).map(writer).collect();
    let rewrites = rewrite_blocks(cx, family, &writers)?;
    let findings = cure::findings(cx, family, &plans, &rewrites);
    let named = match (keys, writers.first()) {
        (KeySource::Origin(traced), Some(writer)) => {
            Some(writer.name_the_list(&traced.origin, &rewrites).map_err(|refusal| family.refusing_all(&refusal))?)
        }
        _ => None,
    };
    for writer in &mut writers {
        writer.named = named.as_ref();
    }

    // What the new `for_each` leaves out needs no edit. It is written again below, once the references have their locals.
    let drafts = family.try_each_with(rewrites.iter().zip(&findings), |list, member, (rewrite, finding)| {
        ensure_positions_are_allowed(cx, finding)?;
        writers[list].for_each(member, rewrite.each_value)
    })?;
    let removed = Removed::by(rewrites.iter().flat_map(|rewrite| &rewrite.edits).chain(drafts.iter().flatten()));
    let references = family.try_each(|list, member| writers[list].rewrite_references(member, &removed))?;

    let guards: Vec<SharedGuards> = family.lists.iter().map(|counted| SharedGuards::new(cx, counted)).collect();
    let parts = rewrites.into_iter().zip(references).zip(findings);
    let converted = family.try_each_with(parts, |list, member, ((rewrite, references), finding)| {
        let (plan, mut edits) = (&plans[list], rewrite.edits);
        edits.extend(writers[list].for_each(member, rewrite.each_value)?);
        edits.extend(locals.edit_above(cx, &member.block).into_iter().chain(references));
        edits.extend(named.iter().flat_map(|named| named.edits.clone()));
        let mut assumptions = plan.assumptions.clone();
        check_member(cx, &family.lists[list], plan, member, &mut assumptions)?;
        let placed = move_member(cx, plan, member, &rewrite.pinned, &guards[list], &mut assumptions)?;

        let change = placed.added_to(Change::new(finding, edits)).assuming(assumptions);
        let mut change = admit(cx, &member.block.subject, change)?;
        for finding in &mut change.findings {
            finding.notes.extend(plan.note_on_state());
        }
        Ok((change, placed))
    })?;

    // Only now is it sure that the change will be made.
    let mut whole = Change::default();
    for (change, placed) in converted {
        whole.append(change);
        placed.record(cx);
    }
    locals.record(cx);
    if let Some(named) = &named {
        named.record(cx);
    }
    if let Some(first) = whole.findings.first_mut() {
        first.notes.extend(named.iter().flat_map(|named| named.notes.clone()));
        first.notes.extend(unused_locals(cx, &whole.edits));
    }
    for (_, member) in family.members() {
        if let Some(assumed) = member.iteration.assumed_count.filter(|own| own.evidence == CountEvidence::PassedBeside)
        {
            remove_unused_count(cx, &member.block.subject, assumed.count, &mut whole);
        }
    }
    Ok(whole)
}

fn ensure_positions_are_allowed(cx: &Context<'_>, finding: &Finding) -> Decided<()> {
    if cx.settings.positions != Positions::Skip || finding.shifting.is_empty() {
        return Ok(());
    }
    let arguments = listed(&finding.shifting, 6);
    let why =
        format!("it would still depend on position in {arguments}, and `--positions skip` leaves such blocks alone");
    Err(Refusal::new(Code::PositionNeeded, why, "use `--positions pin` or `keep`, or put these values into the items"))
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
