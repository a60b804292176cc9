//! `element(x[*].a, i)` becomes `x[i].a` where it cannot wrap around, and the old way to read a switch becomes `try`.

mod range;

use super::api::{Codemod, Pass, Rewrite, Trigger};
use super::shared::one::{steps_between, values_at};
use super::shared::{Context, SplatOfInstances, ensure_terragrunt_replaces_nothing};
use crate::change::{Code, Decided, Labels, Refusal};
use crate::edit::Hcl;
use crate::model::module::meta_reference;
use crate::model::references::Use;
use crate::syntax::{Expr, ExprKind};
use semver::Version;

pub const CODEMOD: Codemod = Codemod {
    name: "element-to-index",
    summary: "`element(x[*].a, i)` becomes `x[i].a` where it cannot wrap around",
    page: include_str!("README.md"),
    is_default: false,
    labels: Labels {
        noun: "call",
        fixable: "Calls of element() that can become an index",
        fixed: "Calls of element() that are now an index",
        markdown: "Calls of `element()` that become an index",
    },
    triggers: &[Trigger::Test(may_hold_a_splat_in_element)],
    passes: &[Pass::Expressions(rewrite)],
};

fn may_hold_a_splat_in_element(text: &str) -> bool {
    text.contains('*') && text.contains("element")
}

fn rewrite<'a>(cx: &Context<'a>, place: &Use<'a>) -> Option<Decided<Rewrite>> {
    let [list, position] = place.node.call("element")? else { return None };
    if let Some([list, padding]) = list.call("concat") {
        let (splat, fallback) = (SplatOfInstances::of(cx, list)?, only_text_in(padding)?);
        return if position.whole_number() == Some(0) {
            Some(first_or(cx, place, &splat, position, fallback))
        } else {
            None
        };
    }
    let splat = SplatOfInstances::of(cx, list)?;
    let position = position.without_parentheses();
    // Any other position is computed, as a rule in order to wrap around.
    if position.whole_number().is_none() && meta_reference(position) != Some(("count", "index")) {
        return None;
    }
    Some(index(cx, place, &splat, position))
}

/// The string in `[""]`, however that list is spelled.
fn only_text_in(padding: &Expr) -> Option<&Expr> {
    let padding = padding.argument_of("tolist").unwrap_or(padding);
    let items =
        if let ExprKind::Tuple(items) = &padding.without_parentheses().kind { items } else { padding.call("list")? };
    match items {
        [only] if only.string().is_some() => Some(only),
        _ => None,
    }
}

fn index<'a>(cx: &Context<'a>, place: &Use<'a>, splat: &SplatOfInstances<'a>, position: &Expr) -> Decided<Rewrite> {
    cx.require_modern_syntax()?;
    ensure_terragrunt_replaces_nothing(cx)?;
    if !range::holds(cx.module, place, splat, position) {
        let why = format!("`element()` wraps around, and nothing shows that {} always has this instance", splat.block);
        let next = "if it is not meant to wrap, give both blocks the same `count`; if it is, leave it";
        return Err(Refusal::new(Code::ValueWouldChange, why, next));
    }
    let written = position.whole_number().map_or_else(|| position.into(), Hcl::name);
    let mut new = splat.instance(written);
    // A later step would be checked against the schema after a literal position, and apply to each item after a splat.
    if has_a_splat(splat.each) || position.whole_number().is_some() {
        new = new.closed_to_steps();
    }
    checked(place, splat, position, Rewrite::to(new, "`element()` cannot wrap around here, and becomes an index"))
}

fn has_a_splat(steps: &Expr) -> bool {
    std::iter::successors(Some(steps), |step| step.traversed()).any(|step| matches!(step.kind, ExprKind::Splat { .. }))
}

fn first_or<'a>(
    cx: &Context<'a>,
    place: &Use<'a>,
    splat: &SplatOfInstances<'a>,
    position: &Expr,
    fallback: &Expr,
) -> Decided<Rewrite> {
    cx.require_engine("`try()`", &Version::new(0, 12, 20))?;
    let values = values_at(cx, &splat.block, &steps_between(splat.each.origin(), splat.each));
    let is_a_collection = splat.each.kind == ExprKind::Element
        || has_a_splat(splat.each)
        || values.iter().any(|value| value.children().next().is_some() && !value.is_wholly_known());
    if is_a_collection {
        let why = "this is a collection, and `try()` would make all of it unknown while a part is";
        return Err(Refusal::new(Code::ValueWouldChange, why, "read the parts that you need one by one, or leave it"));
    }
    let new = Hcl::call("try", [splat.instance(Hcl::name(0)), fallback.into()]);
    checked(place, splat, position, Rewrite::to(new, "this way to read a block that may be off becomes `try()`"))
}

fn checked(place: &Use<'_>, splat: &SplatOfInstances<'_>, position: &Expr, mut rewrite: Rewrite) -> Decided<Rewrite> {
    if splat.may_fail_differently(place) {
        let why = "the splat fails if any instance lacks this part, and the code around it would show the difference";
        let refusal = Refusal::new(Code::ValueWouldChange, why, "pass `--unsafe` if every instance has it");
        rewrite.assume("every instance has this part", refusal);
    }
    if splat.would_wait_for_less(position) {
        let why = format!("the splat waits for all of {}, and an index only for this output", splat.block);
        let refusal =
            Refusal::new(Code::WaitsForLess, why, "pass `--unsafe` if nothing else in the module must come first");
        rewrite.assume("only this output of the module must be ready", refusal);
    }
    Ok(rewrite)
}
