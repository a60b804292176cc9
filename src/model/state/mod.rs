//! What is deployed, from a state file, `show -json` of a state, or a JSON plan.

mod decode;
mod raw;
mod recorded;

pub use decode::decode_json;
pub use raw::Raw;

use crate::base::address::{Address, BlockAddr, Key, ResourceMode};
use crate::base::limits::{MAX_BYTES_SCANNED, MAX_RECORDED_INSTANCES};
use crate::eval::value::{Entries, Value};
use crate::model::module::address_of;
use crate::syntax::parse_expr;
use recorded::{Layout, Recorded};
use serde_json::Value as Json;
use std::collections::BTreeMap;

pub const EXPORT_COMMAND: &str = "terraform show -json > state.json";

/// Each instance holds a copy of its module's address.
const ADDRESS_BYTES_IN_AN_ENTRY: usize = 32;

#[derive(Debug, Default)]
pub struct State {
    /// Positions in `recorded`.
    pub instances: BTreeMap<Address, usize>,
    pub recorded: Vec<Recorded>,
    /// The root's variables, which only a plan records.
    pub variables: Option<Entries>,
    /// With those that are deposed or repeated.
    entries_read: usize,
}

enum Unusable {
    Encrypted,
    NewerJson(String),
    OtherVersion(u64),
    OnlyBackend,
    PastLimit,
    SomethingElse,
}

type Read<T = ()> = Result<T, Unusable>;

impl State {
    /// The error says which command makes a usable file.
    pub fn parse(bytes: &[u8]) -> Result<Self, String> {
        let mut state = Self::default();
        let explain = |why: Unusable| {
            let what = match why {
                Unusable::Encrypted => "this state is encrypted".to_owned(),
                Unusable::NewerJson(format) => format!("JSON format {format} is newer than this tfcodemod reads"),
                Unusable::OtherVersion(version) => format!("this is state format {version}, and only 4 can be read"),
                Unusable::OnlyBackend => "this file only records where the state is kept".to_owned(),
                Unusable::SomethingElse => "this JSON is neither a state nor a plan".to_owned(),
                Unusable::PastLimit => {
                    return "this holds more than tfcodemod's limit allows; pass the lists with `--var-file`"
                        .to_owned();
                }
            };
            format!("{what}; make a usable file with `{EXPORT_COMMAND}` (or `tofu show -json`)")
        };
        decode_json(bytes, EXPORT_COMMAND, |json| state.read(json).map_err(explain))?;
        Ok(state)
    }

    fn read(&mut self, json: Raw<'_>) -> Read {
        let [encrypted, format, version, backend, resources] =
            json.members(["encrypted_data", "format_version", "version", "backend", "resources"]);
        match (format.string(), version.text().parse()) {
            _ if encrypted.is_present() => Err(Unusable::Encrypted),
            (Some(format), _) if format.starts_with("0.") || format.starts_with("1.") => self.read_shown(json),
            (Some(format), _) => Err(Unusable::NewerJson(format)),
            (_, Ok(4)) if resources.text().starts_with('[') => resources.try_items(|own| self.read_stored(own)),
            _ if backend.is_present() => Err(Unusable::OnlyBackend),
            (_, Ok(version)) if version != 4 => Err(Unusable::OtherVersion(version)),
            _ => Err(Unusable::SomethingElse),
        }
    }

    fn read_shown(&mut self, json: Raw<'_>) -> Read {
        let [values, prior, variables, signs_of_a_plan @ ..] =
            json.members(["values", "prior_state", "variables", "planned_values", "resource_changes", "configuration"]);
        let is_plan = signs_of_a_plan.into_iter().any(Raw::is_present);
        if is_plan {
            let variables = variables.tree().ok_or(Unusable::PastLimit)?;
            let variables = variables.as_object().into_iter().flatten();
            self.variables =
                Some(variables.map(|(name, given)| (name.into(), Value::from_json(&given["value"]))).collect());
        }
        let [values] = if is_plan { prior.members(["values"]) } else { [values] };
        let (mut modules, mut scanned) = (Vec::from(values.members(["root_module"])), 0);
        while let Some(module) = modules.pop() {
            scanned += module.text().len();
            if scanned > MAX_BYTES_SCANNED {
                return Err(Unusable::PastLimit);
            }
            let [address, resources, children] = module.members(["address", "resources", "child_modules"]);
            children.try_items(|child| self.count_entry(Raw::default()).map(|()| modules.push(child)))?;
            let path = module_path(address)?;
            resources.try_items(|resource| {
                self.count_entry(address)?;
                let [mode, kind, name, index, deposed] =
                    resource.members(["mode", "type", "name", "index", "deposed_key"]);
                let address = || Ok(path.child(&block([mode, kind, name])?, key(index)?));
                self.record(deposed, address, Recorded::new(resource, Layout::Shown))
            })?;
        }
        Ok(())
    }

    fn read_stored(&mut self, resource: Raw<'_>) -> Read {
        let [module, mode, kind, name, instances] = resource.members(["module", "mode", "type", "name", "instances"]);
        self.count_entry(Raw::default())?;
        let (path, block) = (module_path(module)?, block([mode, kind, name])?);
        instances.try_items(|instance| {
            self.count_entry(module)?;
            let [index, deposed] = instance.members(["index_key", "deposed"]);
            self.record(deposed, || Ok(path.child(&block, key(index)?)), Recorded::new(instance, Layout::Stored))
        })
    }

    fn record(&mut self, deposed: Raw<'_>, address: impl FnOnce() -> Read<Address>, instance: Recorded) -> Read {
        if deposed.is_null() {
            self.instances.insert(address()?, self.recorded.len());
            self.recorded.push(instance);
        }
        Ok(())
    }

    fn count_entry(&mut self, module: Raw<'_>) -> Read {
        self.entries_read += 1 + module.text().len() / ADDRESS_BYTES_IN_AN_ENTRY;
        if self.entries_read <= MAX_RECORDED_INSTANCES { Ok(()) } else { Err(Unusable::PastLimit) }
    }
}

pub fn array(json: &Json) -> impl Iterator<Item = &Json> {
    json.as_array().into_iter().flatten()
}

pub fn parse_address(text: &str) -> Option<Address> {
    address_of(&parse_expr(text).ok()?)
}

fn module_path(address: Raw<'_>) -> Read<Address> {
    address.string().map_or(Some(Address::default()), |text| parse_address(&text)).ok_or(Unusable::SomethingElse)
}

fn block([mode, kind, name]: [Raw<'_>; 3]) -> Read<BlockAddr> {
    let mode = if mode.string().as_deref() == Some("data") { ResourceMode::Data } else { ResourceMode::Managed };
    let (kind, name) = kind.string().zip(name.string()).ok_or(Unusable::SomethingElse)?;
    Ok(BlockAddr::resource(mode, &kind, &name))
}

fn key(json: Raw<'_>) -> Read<Option<Key>> {
    let key = || json.string().map(Key::Name).or_else(|| json.text().parse().ok().map(Key::Index));
    if json.is_null() { Ok(None) } else { key().map(Some).ok_or(Unusable::SomethingElse) }
}
