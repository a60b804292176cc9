//! The parts of a JSON plan that a verdict needs.

use crate::state::{array, decode_json};
use serde_json::Value as Json;

const EXPORT_COMMAND: &str = "terraform plan -out plan.bin && terraform show -json plan.bin > plan.json";

pub struct Plan {
    pub resources: Vec<ResourceChange>,
    /// Only the outputs that change.
    pub outputs: Vec<(String, Json)>,
    /// Why the plan does not cover everything.
    pub gap: Option<&'static str>,
}

pub struct ResourceChange {
    pub address: String,
    pub previous_address: Option<String>,
    pub kind: String,
    /// `create`, `update`, `replace` and so on. Nothing for an object that stays as it is.
    pub action: Option<String>,
    pub change: Json,
}

impl Plan {
    pub fn parse(bytes: &[u8]) -> Result<Self, String> {
        let json = decode_json(bytes, EXPORT_COMMAND)?;
        let is_plan = ["planned_values", "resource_changes", "errored"].iter().any(|field| json.get(field).is_some());
        match json["format_version"].as_str() {
            Some(format) if is_plan && (format.starts_with("0.") || format.starts_with("1.")) => {}
            Some(format) if is_plan => return Err(format!("plan format {format} is newer than this tfcodemod reads")),
            _ => return Err(format!("this JSON is not a plan; make one with `{EXPORT_COMMAND}`")),
        }
        let gap = match () {
            () if json["errored"] == true => Some("planning ended with an error"),
            () if json["complete"] == false || array(&json["deferred_changes"]).next().is_some() => {
                Some("the plan is incomplete: it is targeted, or defers some changes")
            }
            () => None,
        };
        let outputs =
            json["output_changes"].as_object().into_iter().flatten().filter(|(_, change)| action(change).is_some());
        Ok(Self {
            resources: array(&json["resource_changes"]).map(resource).collect(),
            outputs: outputs.map(|(name, change)| (name.clone(), change.clone())).collect(),
            gap,
        })
    }
}

fn resource(json: &Json) -> ResourceChange {
    let text = |field: &str| json[field].as_str().map(str::to_owned);
    // The data source of a `check` block is read again on every apply.
    let is_routine_read = json["action_reason"] == "read_because_check_nested_block";
    ResourceChange {
        address: text("address").unwrap_or_default(),
        previous_address: text("previous_address"),
        kind: text("type").unwrap_or_default(),
        action: action(&json["change"]).filter(|_| !is_routine_read && json["mode"] != "ephemeral"),
        change: json["change"].clone(),
    }
}

pub fn action(change: &Json) -> Option<String> {
    match array(&change["actions"]).filter_map(Json::as_str).collect::<Vec<_>>()[..] {
        ["no-op"] => change.get("importing").filter(|importing| !importing.is_null()).map(|_| "import".to_owned()),
        ["delete"] => Some("destroy".to_owned()),
        ["delete", "create"] | ["create", "delete"] => Some("replace".to_owned()),
        [] => Some("unknown action".to_owned()),
        ref others => Some(others.join(" and ")),
    }
}
