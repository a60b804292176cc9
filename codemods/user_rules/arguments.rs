//! Applying the argument rules to each block of their type.

use super::body::{matches, near_miss, nested, same_nested_block};
use super::matching::Match;
use super::overrides::ensure_merges_alike;
use super::references::{Dropped, Followed};
use super::writer::Writer;
use crate::base::source::{Span, Word};
use crate::change::{Change, Code, Decided, Finding, Refusal};
use crate::codemods::shared::{Context, Proposals, must_wait};
use crate::edit::Edit;
use crate::model::module::Decl;
use crate::model::rules::{ArgumentRule, Rule, RuleKind};
use crate::syntax::{Block, Body};

/// What one rule does to the arguments of one block.
#[derive(Default)]
struct Applied<'a> {
    edits: Vec<Edit>,
    /// The first argument that it changes.
    place: Option<Span>,
    near_misses: Vec<Span>,
    /// The names of the arguments and nested blocks that it adds.
    added: Vec<&'a Word>,
}

pub fn run<'a>(cx: &Context<'a>, proposals: &mut Proposals<'_, 'a>) {
    for (_, decl) in cx.module.blocks() {
        let any_of_its_type = decl.name.with_last_word("");
        let (mut refusals, mut added) = (Vec::new(), Vec::new());
        for rule in &cx.settings.rules {
            if let RuleKind::Arguments(arguments) = &rule.kind
                && arguments.applies_to == any_of_its_type
            {
                refusals.extend(propose(cx, proposals, rule, arguments, decl, &mut added));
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

/// Returns what is left alone. `added_so_far` is what the earlier rules add to this block.
fn propose<'a>(
    cx: &Context<'a>,
    proposals: &mut Proposals<'_, 'a>,
    rule: &'a Rule,
    arguments: &'a ArgumentRule,
    decl: Decl<'a>,
    added_so_far: &mut Vec<&'a Word>,
) -> Vec<Finding> {
    let Some(whole) = decl.span() else { return Vec::new() };
    let of_the_rule = |finding| Finding { rule: Some(rule.name.clone()), ..finding };
    let refused = |proposals: &Proposals<'_, '_>, span, refusal| {
        of_the_rule(Finding::refused(&proposals.declaration_subject(decl.name, span), refusal))
    };
    let Applied { mut edits, place, near_misses, added } = match apply(cx, rule, arguments, decl) {
        Ok(applied) => applied,
        Err(refusal) => return vec![refused(proposals, refusal.obstacle.unwrap_or(whole), refusal)],
    };
    let why = format!("rule `{}` is meant for this argument, but does not match the block", rule.name);
    let near_miss = Refusal::new(Code::NearMiss, why, "change it by hand, or add a rule for this form");
    let mut left_alone: Vec<Finding> =
        near_misses.iter().map(|span| refused(proposals, *span, near_miss.clone())).collect();

    // Neither would see what the other adds, and it would stand twice.
    if added.iter().any(|name| added_so_far.contains(name)) {
        proposals.propose(&proposals.declaration_subject(decl.name, place.unwrap_or(whole)), Err(must_wait()));
        return left_alone;
    }

    let mut notes = Vec::new();
    let (is_unconditional, has_matched) = (arguments.matches_any_values(), !edits.is_empty());
    if near_misses.is_empty() && (has_matched || is_unconditional) {
        for dropped in Dropped::all_in(arguments) {
            let (Followed { edits: more, left, is_handed_on }, name) = (dropped.follow(cx, decl), dropped.name());
            if has_matched && is_handed_on {
                notes.push(format!("{} is also used as a whole, so look there for `{name}`", decl.name));
            }
            if is_unconditional && dropped.is_moved() {
                let why = format!("rule `{}` moves `{name}`, and this read of it cannot follow", rule.name);
                let refusal = Refusal::new(Code::NearMiss, why, "change it by hand");
                left_alone.extend(left.iter().map(|span| refused(proposals, *span, refusal.clone())));
            } else if has_matched {
                // Once the block is changed the rule matches no more, so only this finding can tell.
                notes.extend(left.iter().map(|span| format!("`{name}` is still read at {}", cx.show_line(*span))));
            }
            edits.extend(more);
        }
    }
    if let Some(first) = edits.first() {
        let span = place.unwrap_or(if first.span.is_empty() { whole } else { first.span });
        let subject = proposals.declaration_subject(decl.name, span);
        let finding = Finding::fixed(&subject, Code::RuleApplied, format!("rule `{}` changes this block", rule.name));
        let change = Change::new(Finding { notes, ..of_the_rule(finding) }, edits);
        if proposals.propose(&subject, Ok(Change { may_match_again: true, ..change })) {
            added_so_far.extend(added);
        }
    }
    left_alone
}

fn apply<'a>(cx: &Context<'a>, rule: &'a Rule, arguments: &'a ArgumentRule, decl: Decl<'a>) -> Decided<Applied<'a>> {
    ensure_merges_alike(cx, rule, arguments, decl)?;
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

fn apply_within<'a>(
    cx: &Context<'a>,
    rule: &'a Rule,
    (from, to): (&'a Body, &'a Body),
    block: &'a Block,
    applied: &mut Applied<'a>,
) -> Decided<()> {
    if let Some((old, new)) = same_nested_block(from, to) {
        let mut blocks = nested(block, &old.kind);
        return blocks.try_for_each(|(own, _)| apply_within(cx, rule, (&old.body, &new.body), own, applied));
    }
    let mut found = Match::new(cx);
    if !matches(from, block, &mut found) {
        applied.near_misses.extend(near_miss(cx, from, Some(to), block));
        return Ok(());
    }
    applied.edits.extend(Writer { cx, rule, found: &found, added: &mut applied.added }.edits(from, to, block)?);
    let first = from.attributes.first().and_then(|wanted| block.body.attribute(&wanted.name));
    applied.place = applied.place.or(first.map(|argument| argument.span));
    Ok(())
}
