//! `x[0].a` on a switched block becomes `one(x[*].a)`.

mod branches;

use super::switch::is_guarded;
use super::{Codemod, Context, Outcome, one};
use crate::change::{Change, Code, Decided, Refusal, Subject};
use crate::edit::{Edit, text};
use crate::model::references::Use;
use crate::syntax::ExprKind;

pub const CODEMOD: Codemod = Codemod {
    name: "index-to-one",
    summary: "`x[0].a` on a switched block becomes `one(x[*].a)`",
    page: include_str!("README.md"),
    is_default: true,
    triggers: &[super::Trigger::Argument("count")],
    recognise: None,
    rewrite: Some(rewrite),
};

const LEAVE_IT: &str = "leave the `[0]`; a `# tfcodemod:ignore` comment above it silences this";

fn rewrite(cx: &Context<'_>, outcome: &mut Outcome) {
    let (removed, checks) = (outcome.removed(), one::Checks::default());
    for (block, reference) in one::switch_references(cx) {
        let is_first =
            |step: &Use<'_>| matches!(&step.node.kind, ExprKind::Index(_, key) if key.whole_number() == Some(0));
        let Some(first) = reference.next_step().filter(is_first) else { continue };
        let subject = cx.subject(CODEMOD.name, block, first.last_step().node.span);
        // `try` and `can` rely on the very error that `one()` removes.
        if first.in_try() || !one::is_wanted(cx, &subject, &first) || removed.holds(first.node.span) {
            continue;
        }
        let guarded = is_guarded(cx.module, block, &first);
        if !(guarded && cx.settings.keep_guarded) {
            outcome.record(&subject, change(cx, &checks, &subject, reference, &first, guarded));
        }
    }
}

fn change(
    cx: &Context<'_>,
    checks: &one::Checks,
    subject: &Subject,
    reference: &Use<'_>,
    first: &Use<'_>,
    guarded: bool,
) -> Decided<Change> {
    let (block, whole) = (&subject.block, first.last_step().node);
    let version_note = checks.check(cx, block, &one::steps_between(first.node, whole))?;
    if cx.would_close_cycle(block, first) {
        let why = format!("`{block}[*]` waits for the whole block, which may itself depend on this value");
        return Err(Refusal::new(Code::DependencyCycle, why, LEAVE_IT));
    }
    branches::ensure_others_stay(cx, block, &first.last_step())?;
    let edits =
        vec![Edit::new(whole.span, text!["one(", reference.node, "[*]", whole.span.after(first.node.span), ")"])];
    cx.permit(subject, &edits)?;
    let mut finding = subject.fixed(Code::Rewritten, "`[0]` on a switch becomes `one()`");
    if let Some(owner) = first.owner().filter(|_| !guarded) {
        finding.code = Code::ErrorBecomesNull;
        finding.message = format!(
            "`[0]` becomes `one()`: with the switch off, `{}` of {owner} {} null where it got an error",
            first.argument(),
            if first.last_step().unwrapped().ancestors.is_empty() { "gets" } else { "reads" }
        );
        finding.next_step = Some("check that null is acceptable there, or put both under one condition".to_owned());
    }
    finding.notes.extend(version_note);
    Ok(Change { edits, findings: vec![finding] })
}
