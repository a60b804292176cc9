//! Keys that the engine will refuse: sensitive, repeated, or unknown until apply.

use super::secrets::Secrets;
use crate::base::address::quote;
use crate::change::{Code, Refusal};
use crate::codemods::Context;
use crate::codemods::rekey::{is_off, refusal_for, sensitive};
use crate::codemods::switch::peel_guards;
use crate::eval::value::{Cause, Value};
use crate::instance::Instance;
use crate::model::module::Name;
use crate::syntax::{Attribute, Expr, ExprKind};
use std::collections::HashSet;
use std::rc::Rc;

pub fn flaw(cx: &Context<'_>, secrets: &mut Secrets, for_each: &Attribute) -> Option<Refusal> {
    let (guards, inner) = peel_guards(cx.module, for_each.value());
    let inner = cx.module.resolve(inner);
    let keeps_keys = match &inner.kind {
        ExprKind::For(body) => {
            body.key_var.is_some() && body.key.as_ref().and_then(|key| key.bare().keyword()) == body.key_var.as_deref()
        }
        _ => inner.argument_of("toset").is_none(),
    };
    // The keys of a map are distinct and known with it, so they can only be sensitive.
    if keeps_keys && !secrets.may_reach(cx, for_each) {
        return None;
    }
    let live = || cx.sites().iter().filter(|site| !is_off(cx, site, &guards));
    // A root shows all that the module shows with its inputs unknown.
    let open = live()
        .all(|site| site.called_by.is_some())
        .then(|| cx.eval.open(cx.id))
        .filter(|open| !is_off(cx, open, &guards));
    live().chain(&open).find_map(|site| {
        let (keys, must_differ): (Vec<Value>, bool) = match (&inner.kind, inner.argument_of("toset")) {
            (ExprKind::For(body), _) => (cx.eval.keys_in_order(site, body).ok()?, !body.grouped),
            (_, Some(list)) => {
                let list = cx.eval.value(site, list);
                (list.as_items().unwrap_or_default().iter().map(|item| item.clone().marked(list.marks)).collect(), false)
            }
            _ => (Vec::new(), false),
        };
        if site.called_by.is_none() && has_secret_keys(cx, site, inner, &keys) {
            return Some(sensitive("a key of its `for_each`"));
        }
        let is_generated = |cause: &&Cause| matches!(cause, Cause::Apply(what) if [".id", ".arn", "uuid()", "timestamp()"].iter().any(|end| what.ends_with(end)) && what != "plantimestamp()");
        if let Some(cause) = keys.iter().filter_map(Value::cause).find(is_generated) {
            return Some(refusal_for(cx, site, "its keys depend", cause));
        }
        let mut seen = HashSet::new();
        let repeated = keys.iter().filter(|key| must_differ && !key.is_secret()).filter_map(|key| key.to_text().ok()).find(|key| !seen.insert(key.clone()))?;
        let why = format!("its `for_each` has the duplicate key {} in {}, which the engine refuses", quote(&repeated), cx.describe(site));
        Some(Refusal::new(Code::DuplicateKey, why, "build the key from attributes that are unique together"))
    })
}

/// The marks of what we cannot evaluate, and of what callers pass, are the widest that may apply and prove nothing.
fn has_secret_keys(cx: &Context<'_>, site: &Rc<Instance>, for_each: &Expr, keys: &[Value]) -> bool {
    let walked = if let ExprKind::For(body) = &for_each.kind {
        &body.collection
    } else {
        for_each.argument_of("toset").unwrap_or(for_each)
    };
    let is_secret_variable =
        matches!(Name::of(walked.bare()), Some(Name::Variable(_))) && cx.eval.value(site, walked).is_secret();
    // The keys of a loop have the marks of its result.
    let whole = (!matches!(for_each.kind, ExprKind::For(_))).then(|| cx.eval.value(site, for_each));
    is_secret_variable || keys.iter().chain(&whole).any(|key| key.is_secret() && key.as_unknown().is_none())
}
