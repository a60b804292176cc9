//! What Terragrunt does to values.

use crate::eval::value::{Cause, Value};

/// A value that depends on this feature of Terragrunt's.
pub fn unknown(what: &str) -> Value {
    Value::unknown(Cause::Unsupported(format!("Terragrunt's {what}").into()))
}

/// The value after a trip through JSON, where a set is just a list.
pub fn after_json(value: &Value) -> Value {
    if let Some(items) = value.as_items() {
        Value::tuple(items.iter().map(after_json)).marked(value.marks)
    } else if let Some(entries) = value.as_entries() {
        Value::object(entries.iter().map(|(key, entry)| (key.clone(), after_json(entry)))).marked(value.marks)
    } else {
        value.clone()
    }
}

/// Maps are merged key by key, and lists are joined with the inherited items first.
pub fn merge_deeply(inherited: &Value, own: &Value) -> Value {
    if let (Some(inherited), Some(own)) = (inherited.as_entries(), own.as_entries()) {
        let merged = own.iter().map(|(key, value)| match inherited.get(key) {
            Some(other) => (key.clone(), merge_deeply(other, value)),
            None => (key.clone(), value.clone()),
        });
        Value::object(inherited.iter().cloned().chain(merged))
    } else if let (Some(inherited), Some(own)) = (inherited.as_items(), own.as_items()) {
        Value::tuple([inherited, own].concat())
    } else if own.as_str().is_some_and(|text| !text.is_empty()) {
        own.clone()
    } else {
        Value::unknown_from([inherited, own, &unknown("deep merge")])
    }
}
