//! `x[0].a` on a switched block becomes `one(x[*].a)`.

use super::switch::is_guarded;
use super::{Codemod, Context, Outcome, one};
use crate::edit::{Edit, text};
use crate::finding::{Change, Code, Decided, Refusal, Subject};
use crate::refs::Use;
use crate::syntax::ExprKind;

pub const CODEMOD: Codemod = Codemod {
    name: "index-to-one",
    summary: "`x[0].a` on a switched block becomes `one(x[*].a)`",
    page: include_str!("README.md"),
    is_default: true,
    recognise: None,
    rewrite: Some(rewrite),
};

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
        let why = format!("`{block}[*]` waits for the whole module, which may itself depend on this value");
        return Err(Refusal::new(
            Code::DependencyCycle,
            why,
            "leave the `[0]`; a `# tfcodemod:ignore` comment above it silences this",
        ));
    }
    if lends_a_new_type(&first.last_step()) {
        let why =
            "with the switch off, this branch would no longer fail, and its type could change the other branch's value";
        return Err(Refusal::new(Code::ValueWouldChange, why, "leave the `[0]`, or make the other branch null"));
    }
    let edits =
        vec![Edit::new(whole.span, text!["one(", reference.node, "[*]", whole.span.after(first.node.span), ")"])];
    cx.permit(subject, &edits)?;
    let mut finding = subject.fixed(Code::Rewritten, "`[0]` on a switch becomes `one()`");
    if let Some(owner) = first.owner().filter(|_| !guarded) {
        finding.code = Code::ErrorBecomesNull;
        finding.message = format!(
            "`[0]` becomes `one()`: with the switch off, `{}` of {owner} gets null where it got an error",
            first.argument()
        );
        finding.next_step = Some("check that null is acceptable there, or put both under one condition".to_owned());
    }
    finding.notes.extend(version_note);
    Ok(Change { edits, findings: vec![finding] })
}

/// Functions that give a value, and so a type, for a null argument.
const TAKE_NULL: [&str; 17] = [
    "coalesce",
    "coalescelist",
    "contains",
    "format",
    "formatlist",
    "jsonencode",
    "lookup",
    "merge",
    "nonsensitive",
    "sensitive",
    "tobool",
    "tolist",
    "tomap",
    "tonumber",
    "toset",
    "tostring",
    "yamlencode",
];

/// A conditional converts its result to the type of both branches, and a call that fails has none.
fn lends_a_new_type(whole: &Use<'_>) -> bool {
    let (mut inner, mut is_null, mut has_new_type) = (whole.node, true, false);
    for &outer in whole.ancestors.iter().rev() {
        match &outer.kind {
            ExprKind::Wrapped(_) => {}
            ExprKind::Conditional { condition, .. } if condition.is(inner) => return false,
            ExprKind::Conditional { then, otherwise, .. } => {
                let other = if then.is(inner) { otherwise } else { then };
                if has_new_type
                    && !matches!(other.bare().kind, ExprKind::Null | ExprKind::String(_) | ExprKind::Template(_))
                {
                    return true;
                }
            }
            ExprKind::Call { name, .. } if !is_null || TAKE_NULL.contains(&name.as_str()) => {
                (is_null, has_new_type) = (false, true)
            }
            ExprKind::For(body) if is_null && body.collection.is(inner) => return false,
            ExprKind::Tuple(_) | ExprKind::Object(_) | ExprKind::For(_) => is_null = false,
            // These have one type whether they fail or not, or they still fail.
            ExprKind::Template(_) | ExprKind::Binary(..) | ExprKind::Not(_) | ExprKind::Negate(_) => return false,
            _ if is_null => return false,
            _ => {}
        }
        inner = outer;
    }
    false
}
