//! Finding the instances in a state, in any of its JSON forms.

use super::decode::decode_json;
use super::raw::Raw;
use super::recorded::{Layout, Recorded};
use crate::base::address::{Address, BlockAddr, Key, ResourceMode};
use crate::base::limits::{MAX_BYTES_SCANNED, MAX_RECORDED_INSTANCES};
use crate::eval::value::{Entries, Value};
use crate::model::module::address_of;
use crate::syntax::parse_expr;
use std::collections::BTreeMap;

pub const EXPORT_COMMAND: &str = "terraform show -json > state.json";

/// Each instance holds a copy of its module's address, so this many bytes of address count as one more entry.
const ADDRESS_BYTES_IN_AN_ENTRY: usize = 32;

#[derive(Debug, Default)]
pub struct State {
    /// Each instance's position in `recorded`.
    pub instances: BTreeMap<Address, usize>,
    pub recorded: Vec<Recorded>,
    /// The root's variables, which only a plan records.
    pub variables: Option<Entries>,
    /// The id that a state keeps for life. Only a state file records it, and `show -json` does not.
    pub lineage: Option<String>,
    /// What has counted against the limit so far. Deposed and repeated instances count too.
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

impl Unusable {
    fn message(self) -> String {
        let what = match self {
            Self::Encrypted => "this state is encrypted".to_owned(),
            Self::NewerJson(format) => format!("JSON format {format} is newer than this tfcodemod reads"),
            Self::OtherVersion(version) => format!("this is state format {version}, and only 4 can be read"),
            Self::OnlyBackend => "this file only records where the state is kept".to_owned(),
            Self::SomethingElse => "this JSON is neither a state nor a plan".to_owned(),
            Self::PastLimit => {
                return "this holds more than tfcodemod's limit allows; pass the lists with `--var-file`".to_owned();
            }
        };
        format!("{what}; make a usable file with `{EXPORT_COMMAND}` (or `tofu show -json`)")
    }
}

type Read<T = ()> = Result<T, Unusable>;

impl State {
    /// The error says which command makes a usable file.
    pub fn parse(bytes: &[u8]) -> Result<Self, String> {
        let mut state = Self::default();
        decode_json(bytes, EXPORT_COMMAND, |json| state.read(json).map_err(Unusable::message))?;
        Ok(state)
    }

    /// Data sources do not count, since a plan reads them into the state of a new environment too.
    pub fn holds_no_resource(&self) -> bool {
        self.instances.keys().all(|address| address.blocks().any(|block| block.has_mode(ResourceMode::Data)))
    }

    fn read(&mut self, json: Raw<'_>) -> Read {
        let [encrypted, format, version, backend, resources, lineage] =
            json.members(["encrypted_data", "format_version", "version", "backend", "resources", "lineage"]);
        if encrypted.is_present() {
            return Err(Unusable::Encrypted);
        }
        if let Some(format) = format.string() {
            let is_known = format.starts_with("0.") || format.starts_with("1.");
            return if is_known { self.read_shown(json) } else { Err(Unusable::NewerJson(format)) };
        }
        let version: Option<u64> = version.text().parse().ok();
        if version == Some(4) && resources.text().starts_with('[') {
            self.lineage = lineage.string();
            return resources.try_items(|resource| self.read_stored(resource));
        }
        if backend.is_present() {
            return Err(Unusable::OnlyBackend);
        }
        match version {
            None | Some(4) => Err(Unusable::SomethingElse),
            Some(other) => Err(Unusable::OtherVersion(other)),
        }
    }

    /// Reads what `show -json` prints for a state or a plan.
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
        let mut modules = Vec::from(values.members(["root_module"]));
        let mut scanned = 0;
        while let Some(module) = modules.pop() {
            scanned += module.text().len();
            if scanned > MAX_BYTES_SCANNED {
                return Err(Unusable::PastLimit);
            }
            let [address, resources, children] = module.members(["address", "resources", "child_modules"]);
            children.try_items(|child| {
                modules.push(child);
                self.count_entries(1)
            })?;
            let path = module_path(address)?;
            resources.try_items(|resource| {
                self.count_instance_in(address)?;
                let [mode, kind, name, index, deposed] =
                    resource.members(["mode", "type", "name", "index", "deposed_key"]);
                if deposed.is_null() {
                    let address = path.child(&block(mode, kind, name)?, key(index)?);
                    self.record(address, Recorded::new(resource, Layout::Shown));
                }
                Ok(())
            })?;
        }
        Ok(())
    }

    /// Reads one resource of a state file.
    fn read_stored(&mut self, resource: Raw<'_>) -> Read {
        let [module, mode, kind, name, instances] = resource.members(["module", "mode", "type", "name", "instances"]);
        self.count_entries(1)?;
        let (path, block) = (module_path(module)?, block(mode, kind, name)?);
        instances.try_items(|instance| {
            self.count_instance_in(module)?;
            let [index, deposed] = instance.members(["index_key", "deposed"]);
            if deposed.is_null() {
                self.record(path.child(&block, key(index)?), Recorded::new(instance, Layout::Stored));
            }
            Ok(())
        })
    }

    fn record(&mut self, address: Address, instance: Recorded) {
        self.instances.insert(address, self.recorded.len());
        self.recorded.push(instance);
    }

    fn count_instance_in(&mut self, module_address: Raw<'_>) -> Read {
        self.count_entries(1 + module_address.text().len() / ADDRESS_BYTES_IN_AN_ENTRY)
    }

    fn count_entries(&mut self, entries: usize) -> Read {
        self.entries_read += entries;
        if self.entries_read <= MAX_RECORDED_INSTANCES { Ok(()) } else { Err(Unusable::PastLimit) }
    }
}

/// Reads an address as the engine prints it.
pub fn parse_address(text: &str) -> Option<Address> {
    address_of(&parse_expr(text).ok()?)
}

fn module_path(address: Raw<'_>) -> Read<Address> {
    match address.string() {
        Some(text) => parse_address(&text).ok_or(Unusable::SomethingElse),
        None => Ok(Address::default()),
    }
}

fn block(mode: Raw<'_>, kind: Raw<'_>, name: Raw<'_>) -> Read<BlockAddr> {
    let mode = if mode.string().as_deref() == Some("data") { ResourceMode::Data } else { ResourceMode::Managed };
    let (kind, name) = kind.string().zip(name.string()).ok_or(Unusable::SomethingElse)?;
    Ok(BlockAddr::resource(mode, &kind, &name))
}

fn key(json: Raw<'_>) -> Read<Option<Key>> {
    if json.is_null() {
        return Ok(None);
    }
    let key = match json.string() {
        Some(name) => Key::Name(name),
        None => Key::Index(json.text().parse().map_err(|_| Unusable::SomethingElse)?),
    };
    Ok(Some(key))
}
