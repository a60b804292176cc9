//! `x[0].a` on a switched block becomes `one(x[*].a)`.

mod branches;

use super::api::{Codemod, Pass, Trigger};
use super::shared::conditions::{is_guarded, is_the_switch};
use super::shared::{Context, Proposals, may_be_secret, one};
use crate::base::address::BlockAddr;
use crate::change::{Change, Code, Decided, Finding, Refusal, Subject};
use crate::edit::Hcl;
use crate::model::references::Use;
use crate::syntax::{Expr, ExprKind};
use branches::{LEAVE_IT, ensure_other_branches_stay};

pub const CODEMOD: Codemod = Codemod {
    name: "index-to-one",
    summary: "`x[0].a` on a switched block becomes `one(x[*].a)`",
    page: include_str!("README.md"),
    is_default: true,
    labels: one::LABELS,
    triggers: &[Trigger::Argument("count")],
    passes: &[Pass::Module(run)],
};

/// The parts of `x[0].a`.
struct FirstInstance<'r, 'a> {
    block: &'a BlockAddr,
    /// `x`
    reference: &'r Use<'a>,
    /// `x[0]`
    indexed: Use<'a>,
    /// `x[0].a`
    whole: Use<'a>,
    /// It is only evaluated while the switch is on.
    is_guarded: bool,
}

fn run<'a>(cx: &Context<'a>, proposals: &mut Proposals<'_, 'a>) {
    let (removed, checks) = (proposals.removed_text(), one::Checks::default());
    let is_index_zero = |node: &Expr| matches!(&node.kind, ExprKind::Index(_, key) if key.whole_number() == Some(0));
    // A later round looks at few blocks, and searching those first mostly saves finding all references.
    if cx.run.vetoes.only_within.is_some() {
        let mut has_work = false;
        proposals.for_each_place(|text| text.contains('0'), is_index_zero, |_, _| has_work = true);
        if !has_work {
            return;
        }
    }
    for (block, reference) in one::switch_references(cx) {
        let Some(indexed) = reference.next_step().filter(|step| is_index_zero(step.node)) else { continue };
        let whole = indexed.last_step();
        let subject = proposals.expression_subject(block, &whole);
        // `try` and `can` rely on the very error that `one()` removes.
        if indexed.in_try() || !proposals.is_wanted(&subject) || removed.holds(indexed.node.span) {
            continue;
        }
        // `x[0].*.a` makes a list of one instance on purpose, and `one()` has nothing to add to that.
        if indexed.next_step().is_some_and(|step| matches!(step.node.kind, ExprKind::Splat { .. })) {
            continue;
        }
        let is_guarded = is_guarded(cx.module, block, &indexed);
        if !(is_guarded && cx.settings.keep_guarded) {
            let found = FirstInstance { block, reference, indexed, whole, is_guarded };
            proposals.propose(&subject, change(cx, &checks, &subject, &found));
        }
    }
}

fn change<'a>(
    cx: &Context<'a>,
    checks: &one::Checks,
    subject: &Subject,
    found: &FirstInstance<'_, 'a>,
) -> Decided<Change> {
    let FirstInstance { block, reference, indexed, whole, is_guarded } = found;
    let version_note = checks.check(cx, block, &one::steps_between(indexed.node, whole.node))?;
    if cx.would_close_cycle(block, indexed) {
        let why = format!("`{block}[*]` waits for the whole block, which may itself depend on this value");
        return Err(Refusal::new(Code::DependencyCycle, why, LEAVE_IT));
    }
    ensure_other_branches_stay(cx, block, whole)?;

    let mut finding = Finding::fixed(subject, Code::Rewritten, "`[0]` on a switch becomes `one()`");
    if !is_guarded && let Some(owner) = whole.owner() {
        let verb = if whole.unwrapped().ancestors.is_empty() { "gets" } else { "reads" };
        finding.code = Code::ErrorBecomesNull;
        finding.message = format!(
            "`[0]` becomes `one()`: with the switch off, `{}` of {owner} {verb} null where it got an error",
            whole.argument()
        );
        finding.next_step = Some("check that null is acceptable there, or put both under one condition".to_owned());
    }
    finding.notes.extend(version_note);
    let conditional = repeated_switch(cx, block, whole);
    if conditional.is_some() {
        finding.message = "`[0]` and the conditional that repeats its switch become `one()`".to_owned();
    }
    finding.is_behind_its_switch = *is_guarded;
    let splat = Hcl::from(reference.node).splat(whole.node.span.after(indexed.node.span));
    let replaced = conditional.unwrap_or(whole.node);
    Ok(Change::new(finding, vec![Hcl::call("one", [splat]).replacing(replaced.span)]))
}

/// The conditional in `on ? x[0].a : null`, if it says no more than `one()` does.
fn repeated_switch<'a>(cx: &Context<'a>, block: &BlockAddr, whole: &Use<'a>) -> Option<&'a Expr> {
    let branch = whole.unwrapped();
    let outer = branch.up()?;
    let ExprKind::Conditional { condition, then, otherwise } = &outer.node.kind else { return None };
    let (other, truth) = if then.is(branch.node) { (otherwise, true) } else { (then, false) };
    let is_needless = !condition.is(branch.node)
        && other.without_parentheses().kind == ExprKind::Null
        && is_the_switch(cx.module, block, condition, truth)
        // A secret condition makes the result secret.
        && !may_be_secret(cx, &outer, condition, Some(block));
    if is_needless { Some(outer.node) } else { None }
}
