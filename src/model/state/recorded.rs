//! One instance in a state. Its attributes are decoded only if a block asks for them.

use super::raw::{Raw, array, tree_of};
use crate::eval::value::{Marks, Type, Value, convert};
use crate::syntax::json_tokens;
use serde_json::Value as Json;

#[derive(Clone, Copy, Debug)]
pub(super) enum Layout {
    /// As `show -json` prints it.
    Shown,
    /// As a state file holds it.
    Stored,
}

#[derive(Debug)]
pub struct Recorded {
    json: Box<str>,
    layout: Layout,
}

impl Recorded {
    pub(super) fn new(json: Raw<'_>, layout: Layout) -> Self {
        Self { json: json.text().into(), layout }
    }

    /// A measure of the work that `attributes` takes.
    pub fn tokens(&self) -> usize {
        json_tokens(&self.json)
    }

    /// Decodes the attributes, with the sensitive ones marked. Returns `None` if the JSON is too large or too deep.
    pub fn attributes(&self) -> Option<Value> {
        let json = tree_of(&self.json)?;
        Some(match self.layout {
            Layout::Shown => with_secrets(&json["values"], &json["sensitive_values"]),
            Layout::Stored => stored_attributes(&json),
        })
    }
}

fn stored_attributes(instance: &Json) -> Value {
    let is_secret =
        |name: &str| array(&instance["sensitive_attributes"]).any(|path| path[0].is_null() || path[0]["value"] == name);
    let marks = |name: &str| if is_secret(name) { Marks::SENSITIVE } else { Marks::empty() };
    let attributes = instance["attributes"].as_object().into_iter().flatten();
    Value::object(attributes.map(|(name, stored)| (name, stored_attribute(stored).marked(marks(name)))))
}

/// `secrets` mirrors the value, with `true` at each sensitive part.
fn with_secrets(json: &Json, secrets: &Json) -> Value {
    if *secrets == Json::Bool(true) {
        return Value::from_json(json).marked(Marks::SENSITIVE);
    }
    match json {
        Json::Array(items) => {
            Value::tuple(items.iter().enumerate().map(|(index, item)| with_secrets(item, &secrets[index])))
        }
        Json::Object(entries) => {
            Value::object(entries.iter().map(|(name, value)| (name.clone(), with_secrets(value, &secrets[name]))))
        }
        _ => Value::from_json(json),
    }
}

/// An attribute that can hold any type is stored with its type beside it.
fn stored_attribute(json: &Json) -> Value {
    let Some((inner, ty)) = value_and_type(json) else { return Value::from_json(json) };
    let inner = Value::from_json(inner);
    match convert(&inner, &ty) {
        Ok(typed) if typed.as_unknown().is_none() => typed,
        _ => inner,
    }
}

fn value_and_type(json: &Json) -> Option<(&Json, Type)> {
    let fields = json.as_object().filter(|fields| fields.len() == 2)?;
    Some((fields.get("value")?, stored_type(fields.get("type")?)?))
}

/// Reads a type such as `"string"` or `["list", "string"]`.
fn stored_type(json: &Json) -> Option<Type> {
    let inner = &json[1];
    Some(match json.as_str().or(json[0].as_str())? {
        "string" => Type::String,
        "number" => Type::Number,
        "bool" => Type::Bool,
        "dynamic" => Type::Any,
        "list" => Type::list(stored_type(inner)?),
        "set" => Type::set(stored_type(inner)?),
        "map" => Type::map(stored_type(inner)?),
        "tuple" => Type::Tuple(inner.as_array()?.iter().map(stored_type).collect::<Option<_>>()?),
        "object" => {
            let fields = inner.as_object()?.iter().map(|(name, ty)| Some((name.into(), stored_type(ty)?)));
            Type::object(fields.collect::<Option<Vec<_>>>()?)
        }
        _ => return None,
    })
}
