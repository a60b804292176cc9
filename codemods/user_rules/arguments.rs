//! Applying the argument rules to each block of their type.

use super::body::{Writer, matches, near_miss, nested};
use super::matching::Match;
use super::references::Moved;
use crate::base::source::Span;
use crate::change::{Change, Code, Decided, Finding, Refusal};
use crate::codemods::shared::{Context, Proposals};
use crate::edit::Edit;
use crate::model::module::Decl;
use crate::model::rules::{ArgumentRule, Rule, RuleKind};
use crate::syntax::{Block, Body};

/// What one rule does to the arguments of one block.
#[derive(Default)]
struct Applied {
    edits: Vec<Edit>,
    /// The first argument that it changes.
    place: Option<Span>,
    near_misses: Vec<Span>,
}

pub fn run<'a>(cx: &Context<'a>, proposals: &mut Proposals<'_, 'a>) {
    for (_, decl) in cx.module.blocks() {
        let any_of_its_type = decl.name.with_last_word("");
        let mut refusals = Vec::new();
        for rule in &cx.settings.rules {
            if let RuleKind::Arguments(arguments) = &rule.kind
                && arguments.applies_to == any_of_its_type
            {
                refusals.extend(propose(cx, proposals, rule, arguments, decl));
            }
        }
        // What one rule just misses, another may match.
        let is_edited = |proposals: &Proposals<'_, '_>, span: Span| {
            proposals.changes().iter().flat_map(|change| &change.edits).any(|edit| edit.span.contains(span))
        };
        for refused in refusals {
            if !is_edited(proposals, refused.subject.span) {
                proposals.report(refused);
            }
        }
    }
}

/// Returns what is left alone.
fn propose<'a>(
    cx: &Context<'a>,
    proposals: &mut Proposals<'_, 'a>,
    rule: &'a Rule,
    arguments: &'a ArgumentRule,
    decl: Decl<'a>,
) -> Vec<Finding> {
    let Some(whole) = decl.span() else { return Vec::new() };
    let of_the_rule = |finding| Finding { rule: Some(rule.name.clone()), ..finding };
    let refused = |proposals: &Proposals<'_, '_>, span, refusal| {
        of_the_rule(Finding::refused(&proposals.declaration_subject(decl.name, span), refusal))
    };
    let Applied { mut edits, place, near_misses } = match apply(cx, rule, arguments, decl) {
        Ok(applied) => applied,
        Err(refusal) => return vec![refused(proposals, refusal.obstacle.unwrap_or(whole), refusal)],
    };
    let why = format!("rule `{}` is meant for this argument, but does not match the block", rule.name);
    let near_miss = Refusal::new(Code::NearMiss, why, "change it by hand, or add a rule for this form");
    let mut left_alone: Vec<Finding> =
        near_misses.iter().map(|span| refused(proposals, *span, near_miss.clone())).collect();

    let mut notes = Vec::new();
    let is_unconditional = Moved::is_all_that_it_asks(arguments);
    if near_misses.is_empty() && (!edits.is_empty() || is_unconditional) {
        for moved in Moved::all_in(arguments) {
            let followed = moved.follow(cx, decl);
            if !edits.is_empty() && followed.is_handed_on {
                notes.push(format!("{} is also used as a whole, so look there for `{}`", decl.name, moved.old_name()));
            }
            let why = format!("rule `{}` moves `{}`, and this read of it cannot follow", rule.name, moved.old_name());
            let refusal = Refusal::new(Code::NearMiss, why, "change it by hand");
            left_alone.extend(followed.left.iter().map(|span| refused(proposals, *span, refusal.clone())));
            edits.extend(followed.edits);
        }
    }
    if let Some(first) = edits.first() {
        let span = place.unwrap_or(if first.span.is_empty() { whole } else { first.span });
        let subject = proposals.declaration_subject(decl.name, span);
        let finding = Finding::fixed(&subject, Code::RuleApplied, format!("rule `{}` changes this block", rule.name));
        let change = Change::new(Finding { notes, ..of_the_rule(finding) }, edits);
        proposals.propose(&subject, Ok(Change { may_match_again: true, ..change }));
    }
    left_alone
}

fn apply<'a>(cx: &Context<'a>, rule: &'a Rule, arguments: &'a ArgumentRule, decl: Decl<'a>) -> Decided<Applied> {
    let ArgumentRule { from, to, .. } = arguments;
    let mut applied = Applied::default();
    for (file, block) in decl.occurrences() {
        let only_sets = from.attributes.is_empty() && from.blocks.is_empty();
        // An override file holds only what differs, and the block that it overrides gets what is set.
        if !(only_sets && file.dialect.is_override) {
            apply_within(cx, rule, (from, to), block, &mut applied)?;
        }
        if file.dialect.is_json && (applied.place.is_some() || only_sets) {
            let why = format!("rule `{}` matches, but the block is declared in JSON, which is never edited", rule.name);
            return Err(Refusal::new(Code::FixedReference, why, "change it by hand"));
        }
    }
    Ok(applied)
}

/// Where both sides hold just the same nested block, the rule is one for each block of that kind.
fn apply_within<'a>(
    cx: &Context<'a>,
    rule: &'a Rule,
    (from, to): (&'a Body, &'a Body),
    block: &'a Block,
    applied: &mut Applied,
) -> Decided<()> {
    if let ([], [old], [], [new]) = (&from.attributes[..], &from.blocks[..], &to.attributes[..], &to.blocks[..])
        && old.kind == new.kind
    {
        let mut blocks = nested(block, &old.kind);
        return blocks.try_for_each(|(own, _)| apply_within(cx, rule, (&old.body, &new.body), own, applied));
    }
    let mut found = Match::new(cx);
    if !matches(from, block, &mut found) {
        applied.near_misses.extend(near_miss(cx, from, Some(to), block));
        return Ok(());
    }
    applied.edits.extend(Writer { cx, rule, found: &found }.edits(from, to, block)?);
    let first = from.attributes.first().and_then(|wanted| block.body.attribute(&wanted.name));
    applied.place = applied.place.or(first.map(|argument| argument.span));
    Ok(())
}
