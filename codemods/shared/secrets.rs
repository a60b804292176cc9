//! Whether an expression may be sensitive or ephemeral, in any instance of its block and in any deployment.

use super::context::Context;
use crate::base::address::BlockAddr;
use crate::eval::value::{Marks, Value};
use crate::instance::{Instance, Repetition};
use crate::model::module::{Name, meta_reference};
use crate::model::references::Use;
use crate::model::workspace::Deployment;
use crate::syntax::{Expr, ExprKind};
use std::rc::Rc;

/// Whether `expr`, which stands at or around `place`, reads or makes a secret. What it reads of `except` is left out.
pub fn may_be_secret(cx: &Context<'_>, place: &Use<'_>, expr: &Expr, except: Option<&BlockAddr>) -> bool {
    let is_secret = |_: &Instance, value: &Value| value.deep_marks().intersects(Marks::SECRET);
    expr.any(&|node| node.call("sensitive").is_some())
        || any_value(cx, place, &references_in(place, expr, except), &is_secret)
}

/// Whether `expr` reads something that callers which we cannot see may set to a secret.
pub fn may_be_secret_for_unseen_callers(cx: &Context<'_>, place: &Use<'_>, expr: &Expr) -> bool {
    let is_up_to_them = |module_instance: &Instance, value: &Value| {
        cx.is_in_deployment(module_instance, Deployment::is_stand_in) && !value.is_wholly_known()
    };
    any_value(cx, place, &references_in(place, expr, None), &is_up_to_them)
}

/// The references that `expr` is made from. They are judged one by one, since an expression that fails shows no marks.
fn references_in<'e>(place: &Use<'e>, expr: &'e Expr, except: Option<&BlockAddr>) -> Vec<&'e Expr> {
    let is_excepted = |node: &Expr| except.is_some() && node.any(&|part| Name::block_of(part).as_ref() == except);
    let mut references = Vec::new();
    expr.walk(&mut |_, node| {
        let is_a_reference = matches!(node.origin().kind, ExprKind::Root(_));
        // The engine allows no secret in the keys of instances.
        let is_an_instance_key = matches!(meta_reference(node), Some(("count", "index") | ("each", "key")));
        if is_a_reference && !is_an_instance_key && !is_excepted(node) {
            references.push(node);
        }
        !is_a_reference
    });
    // A loop variable is as secret as what the loop walks.
    if expr.any(&|node| matches!(node.kind, ExprKind::Bound(_))) {
        for outer in &place.ancestors {
            if let ExprKind::For(body) = &outer.kind {
                references.push(&body.collection);
            }
        }
        references.extend(place.nested.iter().filter_map(|dynamic| dynamic.body.value("for_each")));
    }
    references
}

type Test<'t> = &'t dyn Fn(&Instance, &Value) -> bool;

fn any_value(cx: &Context<'_>, place: &Use<'_>, references: &[&Expr], test: Test<'_>) -> bool {
    if references.is_empty() {
        return false;
    }
    let varies = references.iter().any(|reference| reference.mentions("each") || reference.mentions("count"));
    let repeated_block = if varies { place.owner() } else { None };
    cx.module_instances().iter().any(|module_instance| {
        let repetitions = match &repeated_block {
            Some(block) => cx.eval.expand(module_instance, block).instances,
            None => [Repetition::Single].into(),
        };
        repetitions.iter().any(|repetition| {
            references.iter().any(|reference| passes(cx, module_instance, repetition, reference, test))
        })
    })
}

/// A reference that cannot be evaluated, such as one with a loop variable for its index, is judged by its parts.
fn passes(
    cx: &Context<'_>,
    module_instance: &Rc<Instance>,
    repetition: &Repetition,
    reference: &Expr,
    test: Test<'_>,
) -> bool {
    let mut found = false;
    reference.walk(&mut |_, node| match cx.eval.eval(module_instance, repetition, node) {
        Ok(value) => {
            found |= test(module_instance, &value);
            false
        }
        Err(_) => true,
    });
    found
}
