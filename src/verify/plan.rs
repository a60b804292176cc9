//! The parts of a JSON plan that a verdict needs.

use crate::limits::{MAX_RECORDED_INSTANCES, MAX_TOKENS};
use crate::state::{Raw, array, decode_json};
use crate::syntax::json_tokens;
use serde_json::Value as Json;

const EXPORT_COMMAND: &str = "terraform plan -out plan.bin && terraform show -json plan.bin > plan.json";
const PAST_LIMIT: &str = "this plan holds more than tfcodemod's limit allows; read it yourself before you apply it";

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
    /// Null without an action.
    pub change: Json,
}

impl Plan {
    pub fn parse(bytes: &[u8]) -> Result<Self, String> {
        decode_json(bytes, EXPORT_COMMAND, Self::read)
    }

    fn read(json: Raw<'_>) -> Result<Self, String> {
        let [format, planned, changes, errored, complete, deferred, outputs] = json.members([
            "format_version",
            "planned_values",
            "resource_changes",
            "errored",
            "complete",
            "deferred_changes",
            "output_changes",
        ]);
        let is_plan = [planned, changes, errored].into_iter().any(Raw::is_present);
        match format.string() {
            Some(format) if is_plan && (format.starts_with("0.") || format.starts_with("1.")) => {}
            Some(format) if is_plan => return Err(format!("plan format {format} is newer than this tfcodemod reads")),
            _ => return Err(format!("this JSON is not a plan; make one with `{EXPORT_COMMAND}`")),
        }
        let gap = match () {
            () if errored.text() == "true" => Some("planning ended with an error"),
            () if complete.text() == "false" || deferred.try_items(Err).is_err() => {
                Some("the plan is incomplete: it is targeted, or defers some changes")
            }
            () => None,
        };
        let (mut resources, mut tokens) = (Vec::new(), 0);
        changes.try_items(|json| {
            let own = resource(json, &mut tokens).filter(|_| resources.len() < MAX_RECORDED_INSTANCES);
            own.map(|own| resources.push(own)).ok_or(PAST_LIMIT)
        })?;
        let outputs = outputs.tree().ok_or(PAST_LIMIT)?;
        let outputs = outputs.as_object().into_iter().flatten().filter(|(_, change)| action(change).is_some());
        Ok(Self { resources, outputs: outputs.map(|(name, change)| (name.clone(), change.clone())).collect(), gap })
    }
}

/// Nothing once the changes that were kept have too many `tokens`.
fn resource(json: Raw<'_>, tokens: &mut usize) -> Option<ResourceChange> {
    let [address, previous, kind, mode, reason, change] =
        json.members(["address", "previous_address", "type", "mode", "action_reason", "change"]);
    let [actions, importing] = change.members(["actions", "importing"]);
    let outline = serde_json::json!({ "actions": actions.tree()?, "importing": importing.tree()? });
    // The data source of a `check` block is read again on every apply.
    let is_routine_read = reason.string().as_deref() == Some("read_because_check_nested_block");
    let action = action(&outline).filter(|_| !is_routine_read && mode.string().as_deref() != Some("ephemeral"));
    let kept = if action.is_some() { change } else { Raw::default() };
    *tokens += json_tokens(kept.text());
    Some(ResourceChange {
        address: address.string().unwrap_or_default(),
        previous_address: previous.string(),
        kind: kind.string().unwrap_or_default(),
        action,
        change: kept.tree().filter(|_| *tokens <= MAX_TOKENS)?,
    })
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
