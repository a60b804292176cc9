//! `join("", x.*.id)` and `element(concat(x.*.id, [""]), 0)` on a switched block become `one(x[*].id)`.

use super::switch::is_guarded;
use super::{Codemod, Context, Outcome, one};
use crate::base::address::BlockAddr;
use crate::base::provider_facts::TEXT_ATTRIBUTES;
use crate::change::{Change, Code, Decided, Refusal, Subject};
use crate::edit::{Edit, text};
use crate::eval::value::{Type, Value};
use crate::model::references::Use;
use crate::syntax::{Expr, ExprKind};

pub const CODEMOD: Codemod = Codemod {
    name: "join-to-one",
    summary: "`join(\"\", x.*.id)` on a switched block becomes `one(x[*].id)`",
    page: include_str!("README.md"),
    is_default: false,
    triggers: &[super::Trigger::Argument("count")],
    recognise: None,
    rewrite: Some(rewrite),
};

struct Idiom<'a> {
    whole: Use<'a>,
    reference: &'a Expr,
    /// The traversal within the splat.
    each: &'a Expr,
    /// `join` turns whatever it gets into a string.
    converts: bool,
}

fn rewrite(cx: &Context<'_>, outcome: &mut Outcome) {
    let (removed, checks) = (outcome.removed(), one::Checks::default());
    for (block, reference) in one::switch_references(cx) {
        let Some(idiom) = recognise(reference) else { continue };
        let subject = cx.subject(CODEMOD.name, block, idiom.whole.node.span);
        if one::is_wanted(cx, &subject, reference) && !removed.holds(subject.span) {
            outcome.record(&subject, change(cx, &checks, &subject, &idiom));
        }
    }
}

fn recognise<'a>(reference: &Use<'a>) -> Option<Idiom<'a>> {
    let splat = reference.next_step()?;
    let ExprKind::Splat { each, .. } = &splat.node.kind else { return None };
    let call = splat.unwrapped().up()?;
    let idiom = |whole, converts| Some(Idiom { whole, reference: reference.node, each, converts });
    if let Some([separator, _]) = call.node.call("join") {
        return separator.string().and_then(|_| idiom(call, true));
    }
    let [list, padding] = call.node.call("concat")? else { return None };
    let whole = call.unwrapped().up()?;
    let padding =
        padding.call("list").or(if let ExprKind::Tuple(items) = &padding.bare().kind { Some(items) } else { None })?;
    let pads_with_nothing = matches!(padding, [only] if only.string() == Some(""));
    let takes_first = whole.node.lookup()?.1.whole_number() == Some(0);
    (list.bare().is(splat.node) && pads_with_nothing && takes_first).then(|| idiom(whole, false))?
}

fn change<'a>(cx: &Context<'a>, checks: &one::Checks, subject: &Subject, idiom: &Idiom<'a>) -> Decided<Change> {
    let steps = one::steps_between(idiom.each.origin(), idiom.each);
    let mut finding = subject.fixed(Code::Rewritten, "this way to read a switch becomes `one()`");
    finding.notes.extend(checks.check(cx, &subject.block, &steps)?);
    if let Some(doubt) = doubt(cx, &subject.block, idiom, &steps) {
        if !cx.settings.allow_assumptions {
            return Err(Refusal::new(
                Code::ValueWouldChange,
                doubt,
                "pass `--unsafe` if nothing that reads this value minds",
            ));
        }
        finding.assumptions.push(format!("nothing minds that {doubt}"));
    }
    let edits = vec![Edit::new(subject.span, text!["one(", idiom.reference, "[*]", idiom.each, ")"])];
    cx.permit(subject, &edits)?;
    Ok(Change { edits, findings: vec![finding] })
}

fn doubt<'a>(cx: &Context<'a>, block: &BlockAddr, idiom: &Idiom<'a>, steps: &[Value]) -> Option<&'static str> {
    if !is_guarded(cx.module, block, &idiom.whole) {
        return Some("with the switch off, `\"\"` would become null");
    }
    let values = one::values_at(cx, block, steps);
    let is_text = |value: &Value| {
        value.as_str().is_some()
            || matches!(value.cause(), Some(cause) if cause.is_late() && value.ty() == Type::String)
    };
    let by_name = !block.is_module()
        && matches!(steps, [only] if only.as_str().is_some_and(|name| TEXT_ATTRIBUTES.contains(&name)));
    if idiom.converts && !by_name && (values.is_empty() || !values.iter().all(is_text)) {
        return Some("a value that is not a string would no longer be turned into one");
    }
    // The branch that is not taken still lends its type to the one that is.
    let converts_other_branch = idiom.whole.ancestors.iter().enumerate().any(|(depth, outer)| match &outer.kind {
        ExprKind::Conditional { then, otherwise, .. } => [then, otherwise].into_iter().any(|branch| {
            let is_plain_text = match branch.bare().kind {
                ExprKind::Null => !one::shows_the_type_of_null(cx, &idiom.whole, depth, &Type::String),
                ref other => matches!(other, ExprKind::String(_) | ExprKind::Template(_)),
            };
            !branch.span.contains(idiom.whole.node.span)
                && !is_plain_text
                && one::types::evaluated_type(cx, branch) != Type::String
        }),
        _ => false,
    });
    converts_other_branch.then_some("the other branch of the conditional would no longer be turned into a string")
}
