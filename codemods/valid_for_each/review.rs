//! Keys that the engine will refuse: sensitive, repeated, or unknown until apply.

use super::secrets::SecretSearch;
use crate::base::address::quote;
use crate::change::{Code, Refusal};
use crate::codemods::rekey::keys::sensitive_refusal;
use crate::codemods::shared::Context;
use crate::codemods::shared::switch::{is_off, peel_switches};
use crate::codemods::shared::unknown::refusal_for;
use crate::eval::value::{Cause, Value};
use crate::instance::Instance;
use crate::model::module::Name;
use crate::syntax::{Attribute, Expr, ExprKind};
use std::collections::HashSet;
use std::rc::Rc;

pub fn flaw(cx: &Context<'_>, secrets: &mut SecretSearch, for_each: &Attribute) -> Option<Refusal> {
    let (switches, inner) = peel_switches(cx.module, for_each.value());
    let inner = cx.module.resolve(inner);
    let keeps_keys = match &inner.kind {
        ExprKind::For(body) => {
            body.key_var.is_some()
                && body.key.as_ref().and_then(|key| key.without_parentheses().keyword()) == body.key_var.as_deref()
        }
        _ => inner.argument_of("toset").is_none(),
    };
    // The keys of a map are distinct and known with it, so they can only be sensitive.
    if keeps_keys && !secrets.may_reach(cx, for_each) {
        return None;
    }
    let mut live: Vec<Rc<Instance>> =
        cx.module_instances().iter().filter(|own| !is_off(cx, own, &switches)).cloned().collect();
    // A root shows all that the module would show with its inputs unknown. Without one, that view is added.
    if live.iter().all(|own| own.called_by.is_some()) {
        live.extend(Some(cx.eval.with_unknown_inputs(cx.id)).filter(|open| !is_off(cx, open, &switches)));
    }
    live.iter().find_map(|module_instance| flaw_in(cx, module_instance, inner))
}

fn flaw_in(cx: &Context<'_>, module_instance: &Rc<Instance>, for_each: &Expr) -> Option<Refusal> {
    let keys: Vec<Value> = if let ExprKind::For(body) = &for_each.kind {
        cx.eval.keys_in_order(module_instance, body).ok()?
    } else if let Some(list) = for_each.argument_of("toset") {
        let list = cx.eval.value(module_instance, list);
        list.as_items().unwrap_or_default().iter().map(|item| item.clone().marked(list.marks)).collect()
    } else {
        Vec::new()
    };
    if module_instance.called_by.is_none() && has_secret_keys(cx, module_instance, for_each, &keys) {
        return Some(sensitive_refusal("a key of its `for_each`"));
    }
    if let Some(cause) = keys.iter().filter_map(Value::cause).find(|cause| is_generated(cause)) {
        return Some(refusal_for(cx, module_instance, "its keys depend", cause));
    }
    // A set drops what repeats, and a grouping loop collects it.
    if !matches!(&for_each.kind, ExprKind::For(body) if !body.grouped) {
        return None;
    }
    let mut seen = HashSet::new();
    let mut texts = keys.iter().filter(|key| !key.is_secret()).filter_map(|key| key.to_text().ok());
    let repeated = quote(&texts.find(|key| !seen.insert(key.clone()))?);
    let why = format!(
        "its `for_each` has the duplicate key {repeated} in {}, which the engine refuses",
        cx.describe(module_instance)
    );
    Some(Refusal::new(Code::DuplicateKey, why, "build the key from attributes that are unique together"))
}

/// Whether this is sure to be unknown in a new environment. A provider may know any other attribute when it plans.
fn is_generated(cause: &Cause) -> bool {
    let Cause::Apply(what) = cause else { return false };
    what != "plantimestamp()" && [".id", ".arn", "uuid()", "timestamp()"].iter().any(|end| what.ends_with(end))
}

/// The marks of what we cannot evaluate, and of what callers pass, are the widest that may apply and prove nothing.
fn has_secret_keys(cx: &Context<'_>, module_instance: &Rc<Instance>, for_each: &Expr, keys: &[Value]) -> bool {
    let walked = if let ExprKind::For(body) = &for_each.kind {
        &body.collection
    } else {
        for_each.argument_of("toset").unwrap_or(for_each)
    };
    let is_secret_variable = matches!(Name::of(walked.without_parentheses()), Some(Name::Variable(_)))
        && cx.eval.value(module_instance, walked).is_secret();
    // A loop gives its result the marks of its keys, which are checked themselves.
    let whole =
        if matches!(for_each.kind, ExprKind::For(_)) { None } else { Some(cx.eval.value(module_instance, for_each)) };
    is_secret_variable || keys.iter().chain(&whole).any(|key| key.is_secret() && key.as_unknown().is_none())
}
