//! The attributes that providers call sensitive, from `providers schema -json`.

use super::state::{Raw, decode_json};
use crate::base::address::{BlockAddr, ResourceMode};
use crate::base::source::Word;
use crate::eval::value::Marks;
use foldhash::HashMap;

const EXPORT_COMMAND: &str = "terraform providers schema -json";
/// A block that is nested deeper is taken to hold no secret. Some firewall rules nest to dozens of megabytes.
const MOST_LEVELS: usize = 6;

type ByType = HashMap<String, Vec<(Word, Marks)>>;

/// It is empty unless `migrate` has asked the engine.
#[derive(Debug, Default)]
pub struct Schemas {
    resources: ByType,
    data_sources: ByType,
}

impl Schemas {
    pub fn parse(bytes: &[u8]) -> Result<Self, String> {
        let mut schemas = Self::default();
        decode_json(bytes, EXPORT_COMMAND, |json| {
            json.members(["provider_schemas"])[0].try_members(|_, provider| {
                let [resources, data_sources] = provider.members(["resource_schemas", "data_source_schemas"]);
                add_types(&mut schemas.resources, resources)?;
                add_types(&mut schemas.data_sources, data_sources)
            })
        })?;
        Ok(schemas)
    }

    /// The attributes of the block that are sensitive, or that have a sensitive part.
    pub fn secrets_of(&self, block: &BlockAddr) -> &[(Word, Marks)] {
        let BlockAddr::Resource { mode, kind, .. } = block else { return &[] };
        let by_type = if *mode == ResourceMode::Data { &self.data_sources } else { &self.resources };
        by_type.get(kind.as_str()).map_or(&[], Vec::as_slice)
    }
}

fn add_types(by_type: &mut ByType, types: Raw<'_>) -> Result<(), String> {
    types.try_members(|name, schema| {
        let secrets = secrets_in(schema.members(["block"])[0], MOST_LEVELS)?;
        if !secrets.is_empty() {
            by_type.entry(name.to_owned()).or_default().extend(secrets);
        }
        Ok(())
    })
}

/// `body` is a block, or the type of an attribute that nests others.
fn secrets_in(body: Raw<'_>, levels: usize) -> Result<Vec<(Word, Marks)>, String> {
    let mut secrets = Vec::new();
    if levels == 0 || !body.text().contains("\"sensitive\"") {
        return Ok(secrets);
    }
    for parts in body.members(["attributes", "block_types"]) {
        parts.try_members(|name, part| {
            let [sensitive, nested_type, block] = part.members(["sensitive", "nested_type", "block"]);
            let inner = if block.is_present() { block } else { nested_type };
            if sensitive.text() == "true" {
                secrets.push((name.into(), Marks::SENSITIVE));
            } else if !secrets_in(inner, levels - 1)?.is_empty() {
                secrets.push((name.into(), Marks::SENSITIVE | Marks::SECRET_INSIDE));
            }
            Ok::<(), String>(())
        })?;
    }
    Ok(secrets)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_sensitive_attributes_and_those_that_hold_one() {
        let json = r#"{"provider_schemas": {"example": {"data_source_schemas": {"db": {"block": {
            "attributes": {
                "host": {"type": "string", "sensitive": false},
                "dsn": {"type": "string", "sensitive": true},
                "login": {"nested_type": {"attributes": {"pin": {"sensitive": true}}}}
            },
            "block_types": {
                "replica": {"block": {"attributes": {"dsn": {"sensitive": true}}}},
                "timeouts": {"block": {"attributes": {"sensitive": {"type": "bool"}}}}
            }
        }}}}}}"#;
        let schemas = Schemas::parse(json.as_bytes()).unwrap();
        let inside = Marks::SENSITIVE | Marks::SECRET_INSIDE;
        assert_eq!(
            schemas.secrets_of(&BlockAddr::resource(ResourceMode::Data, "db", "main")),
            [("dsn".into(), Marks::SENSITIVE), ("login".into(), inside), ("replica".into(), inside)]
        );
        assert!(schemas.secrets_of(&BlockAddr::resource(ResourceMode::Managed, "db", "main")).is_empty());
    }
}
