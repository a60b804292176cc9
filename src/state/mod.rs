//! What is deployed, from a state file, `show -json` of a state, or a JSON plan.

mod decode;

pub use decode::decode_json;

use crate::addr::{Address, BlockAddr, Key, Mode};
use crate::module::address_of;
use crate::syntax::parse_expr;
use crate::value::{Data, Entries, Marks, Type, Value, convert};
use serde_json::Value as Json;
use std::collections::BTreeMap;

pub const EXPORT_COMMAND: &str = "terraform show -json > state.json";

#[derive(Debug, Default)]
pub struct State {
    /// The attributes of each resource instance.
    pub instances: BTreeMap<Address, Value>,
    /// The root's variables, which only a plan records.
    pub variables: Option<Entries>,
}

impl State {
    /// The error says which command makes a usable file.
    pub fn parse(bytes: &[u8]) -> Result<Self, String> {
        let remedy = |what: &str| format!("{what}; make a usable file with `{EXPORT_COMMAND}` (or `tofu show -json`)");
        let json = decode_json(bytes, EXPORT_COMMAND)?;
        let mut state = Self::default();
        let complete = if json.get("encrypted_data").is_some() {
            return Err(remedy("this state is encrypted"));
        } else if let Some(format) = json["format_version"].as_str() {
            if !format.starts_with("0.") && !format.starts_with("1.") {
                return Err(remedy(&format!("JSON format {format} is newer than this tfcodemod reads")));
            }
            state.read_shown(&json)
        } else {
            match json["version"].as_u64() {
                Some(4) if json["resources"].is_array() => state.read_stored(&json),
                _ if json.get("backend").is_some() => {
                    return Err(remedy("this file only records where the state is kept"));
                }
                Some(version) if version != 4 => {
                    return Err(remedy(&format!("this is state format {version}, and only 4 can be read")));
                }
                _ => None,
            }
        };
        complete.map(|()| state).ok_or_else(|| remedy("this JSON is neither a state nor a plan"))
    }

    fn read_shown(&mut self, json: &Json) -> Option<()> {
        let is_plan =
            ["planned_values", "resource_changes", "configuration"].iter().any(|field| json.get(field).is_some());
        if is_plan {
            let variables = json["variables"].as_object().into_iter().flatten();
            self.variables =
                Some(variables.map(|(name, given)| (name.into(), Value::from_json(&given["value"]))).collect());
        }
        let mut modules = vec![&(if is_plan { &json["prior_state"] } else { json })["values"]["root_module"]];
        while let Some(module) = modules.pop() {
            modules.extend(array(&module["child_modules"]));
            for resource in array(&module["resources"]).filter(|resource| resource["deposed_key"].is_null()) {
                let attributes = with_secrets(&resource["values"], &resource["sensitive_values"]);
                self.instances.insert(instance_address(&module["address"], resource, &resource["index"])?, attributes);
            }
        }
        Some(())
    }

    fn read_stored(&mut self, json: &Json) -> Option<()> {
        for resource in array(&json["resources"]) {
            for instance in array(&resource["instances"]).filter(|instance| instance["deposed"].is_null()) {
                let is_secret = |name: &str| {
                    array(&instance["sensitive_attributes"]).any(|path| path[0].is_null() || path[0]["value"] == name)
                };
                let attributes = instance["attributes"].as_object().into_iter().flatten().map(|(name, stored)| {
                    (
                        name.clone(),
                        stored_attribute(stored).marked(if is_secret(name) {
                            Marks::SENSITIVE
                        } else {
                            Marks::empty()
                        }),
                    )
                });
                self.instances.insert(
                    instance_address(&resource["module"], resource, &instance["index_key"])?,
                    Value::object(attributes),
                );
            }
        }
        Some(())
    }
}

pub fn array(json: &Json) -> impl Iterator<Item = &Json> {
    json.as_array().into_iter().flatten()
}

pub fn parse_address(text: &str) -> Option<Address> {
    address_of(&parse_expr(text).ok()?)
}

fn instance_address(module: &Json, resource: &Json, key: &Json) -> Option<Address> {
    let path = module.as_str().map_or(Some(Address::default()), parse_address)?;
    let mode = if resource["mode"] == "data" { Mode::Data } else { Mode::Managed };
    let key = match key {
        Json::Null => None,
        Json::String(name) => Some(Key::Name(name.clone())),
        index => Some(Key::Index(index.as_u64()?.try_into().ok()?)),
    };
    Some(path.child(&BlockAddr::resource(mode, resource["type"].as_str()?, resource["name"].as_str()?), key))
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
