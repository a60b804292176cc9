//! Keys for items that are whole YAML or JSON documents.

use super::conventions::name_rank;
use super::key_expr::{ITEM, KeyExpr};
use super::keying::{Choice, Keying, access};
use crate::codemods::shared::Context;
use crate::eval::part_at;
use crate::eval::value::Value;
use std::rc::Rc;

/// Longer than any usual name, ARN or URL. Nobody could read it in an address.
pub const LONGEST_KEY: usize = 200;

const WHY_DECODED: &str = "a whole document is no key, since any edit of it would replace its object";

/// Whether the text holds too much to be its own key.
pub fn is_a_document(item: &Value) -> bool {
    item.as_str().is_some_and(|text| text.len() > LONGEST_KEY || text.contains('\n') || is_json_object(text))
}

fn is_json_object(text: &str) -> bool {
    text.trim_start().starts_with('{') && serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok()
}

/// The kind and the name of a Kubernetes object, or the name at the top of any other document.
pub fn keys_for_documents<'a>(cx: &Context<'a>, items: &[&Value]) -> Vec<Choice<'a>> {
    let are_json = items.iter().filter_map(|item| item.as_str()).all(is_json_object);
    let decoded = format!("{}({ITEM})", if are_json { "jsondecode" } else { "yamldecode" });
    let decode = |item: &&Value| {
        let decoder = KeyExpr::new(decoded.clone(), String::new())?;
        decoder.value(cx, &cx.eval.with_unknown_inputs(cx.id), item, 0).ok()
    };
    let Some(first) = items.iter().find(|item| item.as_str().is_some()).and_then(decode) else { return Vec::new() };

    let mut keys = Vec::new();
    if part_at(&first, &["kind"]).is_ok() && part_at(&first, &["metadata", "name"]).is_ok() {
        let parts = format!("{decoded}.kind, try({decoded}.metadata.namespace, \"\"), {decoded}.metadata.name");
        keys.push((format!("join(\".\", compact([{parts}]))"), "each document's kind, namespace and name".to_owned()));
    }
    let attributes = first.as_entries().into_iter().flat_map(|entries| entries.keys());
    if let Some((_, name)) = attributes.filter_map(|name| Some((name_rank(name)?, name.to_string()))).min() {
        keys.push((format!("{decoded}{}", access(std::slice::from_ref(&name))), format!("each document's `{name}`")));
    }
    let keys = keys.into_iter().filter_map(|(text, description)| KeyExpr::new(text, description));
    keys.map(|key| Choice::by_name(Keying::Expression(Rc::new(key)), WHY_DECODED)).collect()
}
