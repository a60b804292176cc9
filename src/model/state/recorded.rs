//! One instance in a state. Its attributes are decoded only if a block asks for them.

use super::array;
use super::raw::{Raw, tree_of};
use crate::eval::value::{Data, Marks, Type, Value, convert};
use crate::syntax::json_tokens;
use serde_json::Value as Json;

#[derive(Clone, Copy, Debug)]
pub(super) enum Layout {
    /// As `show -json` prints it.
    Shown,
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

    /// Nothing if they are past the limits of JSON.
    pub fn attributes(&self) -> Option<Value> {
        let json = tree_of(&self.json)?;
        Some(match self.layout {
            Layout::Shown => with_secrets(&json["values"], &json["sensitive_values"]),
            Layout::Stored => stored(&json),
        })
    }
}

fn stored(instance: &Json) -> Value {
    let is_secret =
        |name: &str| array(&instance["sensitive_attributes"]).any(|path| path[0].is_null() || path[0]["value"] == name);
    let marks = |name: &str| if is_secret(name) { Marks::SENSITIVE } else { Marks::empty() };
    let attributes = instance["attributes"].as_object().into_iter().flatten();
    Value::object(attributes.map(|(name, stored)| (name, stored_attribute(stored).marked(marks(name)))))
}

/// `secrets` mirrors the value, with `true` at each sensitive part.
fn with_secrets(json: &Json, secrets: &Json) -> Value {
    match json {
        _ if *secrets == Json::Bool(true) => Value::from_json(json).marked(Marks::SENSITIVE),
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
    let wrapped = json
        .as_object()
        .filter(|fields| fields.len() == 2)
        .and_then(|fields| fields.get("value").zip(stored_type(fields.get("type")?)));
    let Some((inner, ty)) = wrapped else { return Value::from_json(json) };
    let inner = Value::from_json(inner);
    convert(&inner, &ty).ok().filter(|typed| !matches!(typed.data, Data::Unknown(_))).unwrap_or(inner)
}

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
        "object" => Type::object(
            inner
                .as_object()?
                .iter()
                .map(|(name, ty)| Some((name.into(), stored_type(ty)?)))
                .collect::<Option<Vec<_>>>()?,
        ),
        _ => return None,
    })
}
