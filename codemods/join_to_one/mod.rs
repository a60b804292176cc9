//! `join("", x.*.id)` and `element(concat(x.*.id, [""]), 0)` on a switched block become `one(x[*].id)`.

use super::api::{Codemod, Pass, Trigger};
use super::shared::conditions::is_guarded;
use super::shared::types::evaluated_type;
use super::shared::{Context, Proposals, one};
use crate::base::address::BlockAddr;
use crate::base::provider_facts::TEXT_ATTRIBUTES;
use crate::change::{Assumptions, Change, Code, Decided, Finding, Refusal, Subject};
use crate::edit::Hcl;
use crate::eval::value::{Type, Value};
use crate::model::references::Use;
use crate::syntax::{Expr, ExprKind};

pub const CODEMOD: Codemod = Codemod {
    name: "join-to-one",
    summary: "`join(\"\", x.*.id)` on a switched block becomes `one(x[*].id)`",
    page: include_str!("README.md"),
    is_default: false,
    labels: one::LABELS,
    triggers: &[Trigger::Argument("count")],
    passes: &[Pass::Module(run)],
};

/// One of the two old ways to read a block that may have no instance.
struct Idiom<'a> {
    whole: Use<'a>,
    reference: &'a Expr,
    /// The traversal within the splat.
    each: &'a Expr,
    /// `join` turns whatever it gets into a string, and `element` does not.
    converts: bool,
}

fn run<'a>(cx: &Context<'a>, proposals: &mut Proposals<'_, 'a>) {
    let (removed, checks) = (proposals.removed_text(), one::Checks::default());
    for (block, reference) in one::switch_references(cx) {
        let Some(idiom) = recognise(reference) else { continue };
        let subject = proposals.expression_subject(block, &idiom.whole);
        if proposals.is_wanted(&subject) && !removed.holds(subject.span) {
            proposals.propose(&subject, change(cx, &checks, &subject, block, &idiom));
        }
    }
}

fn recognise<'a>(reference: &Use<'a>) -> Option<Idiom<'a>> {
    let splat = reference.next_step()?;
    let ExprKind::Splat { each, .. } = &splat.node.kind else { return None };
    let call = splat.unwrapped().up()?;
    if let Some([separator, _]) = call.node.call("join")
        && separator.string().is_some()
    {
        return Some(Idiom { whole: call, reference: reference.node, each, converts: true });
    }
    let [list, padding] = call.node.call("concat")? else { return None };
    let whole = call.unwrapped().up()?;
    let padding =
        if let ExprKind::Tuple(items) = &padding.without_parentheses().kind { items } else { padding.call("list")? };
    let pads_with_nothing = matches!(padding, [only] if only.string() == Some(""));
    let takes_first = whole.node.as_index()?.1.whole_number() == Some(0);
    if !(list.without_parentheses().is(splat.node) && pads_with_nothing && takes_first) {
        return None;
    }
    Some(Idiom { whole, reference: reference.node, each, converts: false })
}

fn change<'a>(
    cx: &Context<'a>,
    checks: &one::Checks,
    subject: &Subject,
    block: &BlockAddr,
    idiom: &Idiom<'a>,
) -> Decided<Change> {
    let steps = one::steps_between(idiom.each.origin(), idiom.each);
    let mut finding = Finding::fixed(subject, Code::Rewritten, "this way to read a switch becomes `one()`");
    finding.notes.extend(checks.check(cx, block, &steps)?);
    let mut assumptions = Assumptions::default();
    if let Some(difference) = difference(cx, block, idiom, &steps) {
        let refusal =
            Refusal::new(Code::ValueWouldChange, difference, "pass `--unsafe` if nothing that reads this value minds");
        assumptions.add(refusal, format!("nothing minds that {difference}"));
    }
    let new = Hcl::call("one", [Hcl::from(idiom.reference).splat(idiom.each)]);
    Ok(Change::new(finding, vec![new.replacing(subject.span)]).assuming(assumptions))
}

/// How the value could differ with `one()`, if it could.
fn difference<'a>(cx: &Context<'a>, block: &BlockAddr, idiom: &Idiom<'a>, steps: &[Value]) -> Option<&'static str> {
    if !is_guarded(cx.module, block, &idiom.whole) {
        return Some("with the switch off, `\"\"` would become null");
    }
    let values = one::values_at(cx, block, steps);
    let is_text = |value: &Value| {
        value.as_str().is_some()
            || matches!(value.cause(), Some(cause) if cause.is_known_after_apply() && value.ty() == Type::String)
    };
    let is_text_by_name = !block.is_module()
        && matches!(steps, [only] if only.as_str().is_some_and(|name| TEXT_ATTRIBUTES.contains(&name)));
    if idiom.converts && !is_text_by_name && (values.is_empty() || !values.iter().all(is_text)) {
        return Some("a value that is not a string would no longer be turned into one");
    }
    // The branch that is not taken still lends its type to the one that is.
    let converts_other_branch = idiom.whole.ancestors.iter().enumerate().any(|(depth, outer)| match &outer.kind {
        ExprKind::Conditional { then, otherwise, .. } => [then, otherwise].into_iter().any(|branch| {
            let is_plain_text = match branch.without_parentheses().kind {
                ExprKind::Null => !one::shows_the_type_of_null(cx, &idiom.whole, depth, &Type::String),
                ref other => matches!(other, ExprKind::String(_) | ExprKind::Template(_)),
            };
            !branch.span.contains(idiom.whole.node.span) && !is_plain_text && evaluated_type(cx, branch) != Type::String
        }),
        _ => false,
    });
    if converts_other_branch {
        return Some("the other branch of the conditional would no longer be turned into a string");
    }
    None
}
