//! Whether an expression may be sensitive or ephemeral.
//!
//! Another deployment may take other branches, and give the block other instances. So an expression is judged by all
//! the references that it is made from, and not by the value that it has today.

use super::context::Context;
use crate::base::address::BlockAddr;
use crate::eval::value::{Cause, Marks, Value};
use crate::instance::{Instance, Repetition};
use crate::model::module::{Name, meta_reference};
use crate::model::references::Use;
use crate::model::workspace::Deployment;
use crate::syntax::{Expr, ExprKind};
use foldhash::HashSet;
use std::rc::Rc;

/// Whether `expr`, which stands at or around `place`, reads or makes a secret. What it reads of `except` is left out.
pub fn may_be_secret<'a>(cx: &Context<'a>, place: &Use<'a>, expr: &'a Expr, except: Option<&BlockAddr>) -> bool {
    let sources = sources_of(cx, place, expr, except);
    let is_secret = |value: &Value| value.deep_marks().intersects(Marks::SECRET);
    !sources.is_empty() && cx.module_instances().iter().any(|own| any_value(cx, own, &sources, is_secret))
}

/// Whether `expr` reads something that callers which we cannot see may set to a secret.
pub fn may_be_secret_for_unseen_callers<'a>(cx: &Context<'a>, place: &Use<'a>, expr: &'a Expr) -> bool {
    let sources = sources_of(cx, place, expr, None);
    let is_up_to_them = |own: &Rc<Instance>| {
        cx.is_in_deployment(own, Deployment::is_stand_in)
            && any_value(cx, own, &sources, |value| !value.is_wholly_known())
    };
    !sources.is_empty() && cx.module_instances().iter().any(is_up_to_them)
}

/// The references in `expr`, and in what its loop variables, `each.value` and `self` stand for.
fn sources_of<'a>(cx: &Context<'a>, place: &Use<'a>, expr: &'a Expr, except: Option<&BlockAddr>) -> Vec<&'a Expr> {
    let owner = || cx.module.block(&place.owner()?);
    let mut all = vec![expr];
    let any_has = |all: &[&Expr], test: fn(&Expr) -> bool| all.iter().any(|expr| expr.any(&test));
    if any_has(&all, |node| matches!(node.kind, ExprKind::Bound(_))) {
        for outer in &place.ancestors {
            if let ExprKind::For(body) = &outer.kind {
                all.push(&body.collection);
            }
        }
        all.extend(place.nested.iter().filter_map(|dynamic| dynamic.body.value("for_each")));
    }
    if any_has(&all, |node| node.keyword() == Some("self")) {
        all.extend(owner().iter().flat_map(|decl| decl.arguments()).map(|(_, value)| value));
    }
    // The engine allows no secret in `each.key` or `count.index`.
    if any_has(&all, |node| meta_reference(node) == Some(("each", "value"))) {
        all.extend(owner().and_then(|decl| decl.value("for_each")).or(place.top.body.value("for_each")));
    }
    let is_excepted = |node: &Expr| except.is_some() && node.any(&|part| Name::block_of(part).as_ref() == except);
    all.into_iter().flat_map(references_in).filter(|reference| !is_excepted(reference)).collect()
}

/// Each whole reference, such as `var.a.b[0]`, and each call of `sensitive`.
fn references_in(expr: &Expr) -> Vec<&Expr> {
    let mut references = Vec::new();
    expr.walk(&mut |_, node| {
        let is_a_reference =
            matches!(&node.origin().kind, ExprKind::Root(root) if !matches!(root.as_str(), "count" | "each" | "self"));
        let is_a_source = is_a_reference || node.call("sensitive").is_some();
        if is_a_source {
            references.push(node);
        }
        !is_a_source
    });
    references
}

/// A value that fails shows no marks, so a reference that fails is judged by its parts, and a local by its definition.
fn any_value<'a>(
    cx: &Context<'a>,
    module_instance: &Rc<Instance>,
    sources: &[&'a Expr],
    test: impl Fn(&Value) -> bool,
) -> bool {
    let (mut open, mut followed, mut found) = (sources.to_vec(), HashSet::default(), false);
    while !found && let Some(source) = open.pop() {
        let mut has_failed = false;
        source.walk(&mut |_, node| match cx.eval.eval(module_instance, &Repetition::Single, node) {
            Ok(value) => {
                found |= test(&value);
                has_failed |= matches!(value.deep_cause(), Some(Cause::Unsupported(_)));
                false
            }
            Err(_) => {
                found |= node.call("sensitive").is_some();
                has_failed = true;
                true
            }
        });
        if has_failed {
            let mut steps = std::iter::successors(Some(source), |node| node.traversed());
            let definition = steps.find_map(|node| cx.module.definition(node)).filter(|own| followed.insert(own.span));
            open.extend(definition.into_iter().flat_map(references_in));
        }
    }
    found
}
