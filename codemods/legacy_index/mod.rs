//! `x.*.a` becomes `x[*].a`, and `x.0` becomes `x[0]`.

use super::api::{Codemod, Pass, Rewrite, Trigger};
use super::shared::{Context, Proposals, SplatOfInstances};
use crate::change::{Code, Decided, Labels, Refusal};
use crate::edit::{Hcl, Text};
use crate::model::references::Use;
use crate::syntax::{Expr, ExprKind};

pub const CODEMOD: Codemod = Codemod {
    name: "legacy-index",
    summary: "`.*` and `.0` become brackets, with the same meaning",
    page: include_str!("README.md"),
    is_default: false,
    labels: Labels {
        noun: "expression",
        fixable: "Uses of .* and .0 that can get brackets",
        fixed: "Uses of .* and .0 that now have brackets",
        markdown: "Uses of `.*` and `.0` that get brackets",
    },
    triggers: &[Trigger::Test(may_hold_an_old_step)],
    passes: &[Pass::Module(run)],
};

/// It passes over the dots within a number or an address such as `10.0.0.0/16`, which are most of them.
fn may_hold_an_old_step(text: &str) -> bool {
    memchr::memchr_iter(b'.', text.as_bytes()).any(|dot| {
        let after = text[dot + 1..].trim_start_matches([' ', '\t']);
        let follows_a_number = || {
            let before = text[..dot].trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
            let is_in_a_name = before.ends_with(|c: char| c.is_alphabetic() || "_-])}*".contains(c));
            text[..dot].ends_with(|c: char| c.is_ascii_digit()) && !is_in_a_name
        };
        after.starts_with('*') || (after.starts_with(|c: char| c.is_ascii_digit()) && !follows_a_number())
    })
}

fn run<'a>(cx: &Context<'a>, proposals: &mut Proposals<'_, 'a>) {
    let is_wanted = |node: &Expr| has_an_old_step(cx, node);
    proposals.for_each_place(may_hold_an_old_step, is_wanted, |proposals, place| {
        // What a step means depends on the steps around it, so each traversal is rewritten as a whole.
        if place.next_step().is_none() {
            proposals.rewrite(place, rewrite(cx, place));
        }
    });
}

fn rewrite<'a>(cx: &Context<'a>, place: &Use<'a>) -> Decided<Rewrite> {
    cx.require_modern_syntax()?;
    let new = Hcl::operand(with_brackets(cx, place, place.node)?).closed_to_steps();
    Ok(Rewrite::to(new, "`.*` and `.0` become brackets"))
}

/// The step that `node` adds to what it traverses, without the steps that a splat reaches.
fn own_step<'a>(cx: &Context<'a>, node: &Expr) -> Option<&'a str> {
    let after_object = node.span.after(node.traversed()?.span);
    Some(cx.text(if let ExprKind::Splat { each, .. } = &node.kind {
        after_object.before(each.span)
    } else {
        after_object
    }))
}

fn is_old_step(cx: &Context<'_>, node: &Expr) -> bool {
    !matches!(node.kind, ExprKind::Attr(..)) && own_step(cx, node).is_some_and(|step| !step.ends_with(']'))
}

fn has_an_old_step(cx: &Context<'_>, node: &Expr) -> bool {
    let within_a_splat = || matches!(&node.kind, ExprKind::Splat { each, .. } if has_an_old_step(cx, each));
    is_old_step(cx, node) || within_a_splat() || node.traversed().is_some_and(|object| has_an_old_step(cx, object))
}

/// The traversal up to and with `node`.
fn with_brackets<'a>(cx: &Context<'a>, place: &Use<'a>, node: &'a Expr) -> Decided<Text> {
    let object = match node.traversed() {
        Some(object) if has_an_old_step(cx, node) => object,
        _ => return Ok(node.span.into()),
    };
    if let Some(instance) = as_one_instance(cx, place, node)? {
        return Ok(instance.into());
    }
    let mut text = with_brackets(cx, place, object)?;
    // A step in brackets ends `.*` and applies to the whole list. After `[*]` it would apply to each item.
    if matches!(object.kind, ExprKind::Splat { .. }) {
        if object.origin().kind == ExprKind::Element {
            let why = "`.*` is followed by brackets within another splat, and `[*]` cannot say that";
            return Err(Refusal::new(Code::ValueWouldChange, why, "write the outer splat as a `for` expression"));
        }
        text = Text::from("(").then(text).then(")");
    }
    let step = node.span.after(object.span);
    Ok(match &node.kind {
        ExprKind::Splat { each, .. } if is_old_step(cx, node) => text.then("[*]").then(with_brackets(cx, place, each)?),
        ExprKind::Splat { each, .. } => text.then(step.before(each.span)).then(with_brackets(cx, place, each)?),
        ExprKind::Index(_, key) if is_old_step(cx, node) => match &key.kind {
            ExprKind::Number(digits) => text.then(format!("[{digits}]")),
            _ => text.then(step),
        },
        _ => text.then(step),
    })
}

/// `x[i].a` for `x.*.a[i]`, which reads better than `(x[*].a)[i]`.
fn as_one_instance<'a>(cx: &Context<'a>, place: &Use<'a>, node: &'a Expr) -> Decided<Option<Hcl>> {
    let ExprKind::Index(list, position) = &node.kind else { return Ok(None) };
    let Some(splat) = SplatOfInstances::of(cx, list) else { return Ok(None) };
    // After a literal position, the engine would check the later steps against the schema too.
    let is_plain = matches!(list.kind, ExprKind::Splat { .. })
        && (node.is(place.node) || position.whole_number().is_none())
        && !splat.may_fail_differently(place)
        && !splat.would_wait_for_less(position);
    if !is_plain {
        return Ok(None);
    }
    Ok(Some(splat.instance_with(Hcl::from(&**position), with_brackets(cx, place, splat.each)?)))
}
