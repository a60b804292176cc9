//! The parts of a JSON plan that a verdict needs.

use super::coverage::{block_left_out, object_left_out, output_left_out};
use super::gap::Gap;
use crate::base::limits::{MAX_RECORDED_INSTANCES, MAX_TOKENS};
use crate::model::state::{Raw, array, decode_json};
use crate::syntax::json_tokens;
use serde_json::{Value as Json, json};
use std::collections::HashSet;
use std::path::Path;

const EXPORT_COMMAND: &str = "terraform plan -out plan.bin && terraform show -json plan.bin > plan.json";
pub(super) const PAST_LIMIT: &str =
    "this plan holds more than tfcodemod's limit allows; read it yourself before you apply it";

#[derive(Default)]
pub struct Plan {
    /// With the actions that they trigger.
    pub resources: Vec<ResourceChange>,
    /// Only the outputs that change.
    pub outputs: Vec<(String, Json)>,
    pub gap: Option<Gap>,
    /// The size of the changes that are kept.
    tokens: usize,
}

#[derive(Default)]
pub struct ResourceChange {
    pub address: String,
    pub previous_address: Option<String>,
    /// The key of an old object that a replacement left behind at this address.
    pub deposed: Option<String>,
    pub kind: String,
    /// `create`, `update`, `replace` and so on. Nothing for an object that stays as it is.
    pub action: Option<String>,
    /// Null without an action.
    pub change: Json,
}

impl Plan {
    /// With the `root` folder, the plan is also held against its configuration. That is for one whose flags we do not know.
    pub fn parse(bytes: &[u8], root: Option<&Path>) -> Result<Self, String> {
        decode_json(bytes, EXPORT_COMMAND, |json| Self::read(json, root))
    }

    fn read(json: Raw<'_>, root: Option<&Path>) -> Result<Self, String> {
        let [format, planned, changes, outputs, invocations, errored, complete, prior, configuration, deferred @ ..] =
            json.members([
                "format_version",
                "planned_values",
                "resource_changes",
                "output_changes",
                "action_invocations",
                "errored",
                "complete",
                "prior_state",
                "configuration",
                "deferred_changes",
                "deferred_action_invocations",
            ]);
        let is_well_formed = [(changes, '['), (invocations, '['), (outputs, '{')]
            .into_iter()
            .all(|(part, bracket)| part.is_null() || part.text().starts_with(bracket));
        let is_plan = is_well_formed && [planned, changes, errored].into_iter().any(Raw::is_present);
        match format.string() {
            Some(format) if is_plan && (format.starts_with("0.") || format.starts_with("1.")) => {}
            Some(format) if is_plan => return Err(format!("plan format {format} is newer than this tfcodemod reads")),
            _ => return Err(format!("this JSON is not a plan; make one with `{EXPORT_COMMAND}`")),
        }

        let (mut plan, mut output_names) = (Self::default(), HashSet::new());
        changes.try_items(|change| plan.add_resource(change))?;
        invocations.try_items(|invocation| plan.add_invocation(invocation))?;
        outputs.try_members(|name, change| {
            output_names.insert(name.to_owned());
            plan.add_output(name, change)
        })?;

        let [root_module] = configuration.members(["root_module"]);
        let is_direct = |invocation: &Raw<'_>| invocation.members(["lifecycle_action_trigger"])[0].is_null();
        // Where the engine vouches that nothing was targeted, a plan with any entry for a resource has them all.
        let is_vouched_for = complete.text() == "true" && !plan.resources.is_empty();
        plan.gap = if errored.text() == "true" {
            Some(Gap::Errored)
        } else if invocations.has_item(is_direct) {
            Some(Gap::Invocation)
        } else if complete.text() == "false" || deferred.iter().any(|list| list.has_item(|_| true)) {
            Some(Gap::Incomplete)
        } else if let Some(address) = object_left_out(prior, &plan.resources)? {
            Some(Gap::LeftOut(address))
        } else if let Some(address) = output_left_out(root_module, &output_names) {
            Some(Gap::LeftOut(address))
        } else if let Some(root) = root
            && !is_vouched_for
        {
            block_left_out(root_module, root, &plan.resources)?.map(Gap::Unplanned)
        } else {
            None
        };
        Ok(plan)
    }

    fn add_resource(&mut self, json: Raw<'_>) -> Result<(), &'static str> {
        let [address, previous, deposed, kind, mode, reason, change] =
            json.members(["address", "previous_address", "deposed", "type", "mode", "action_reason", "change"]);
        let [actions, importing] = change.members(["actions", "importing"]);
        let (actions, importing) = actions.tree().zip(importing.tree()).ok_or(PAST_LIMIT)?;
        let action = match action(&json!({ "actions": actions, "importing": importing })) {
            // The data source of a `check` block is read again on every apply.
            Some(read) if read == "read" && reason.string().as_deref() == Some("read_because_check_nested") => None,
            _ if mode.string().as_deref() == Some("ephemeral") => None,
            other => other,
        };
        let change = if action.is_some() { self.keep(change)? } else { Json::Null };
        self.add(ResourceChange {
            address: address.string().unwrap_or_default(),
            previous_address: previous.string(),
            deposed: deposed.string(),
            kind: kind.string().unwrap_or_default(),
            action,
            change,
        })
    }

    /// An action can do anything, so it counts as a change.
    fn add_invocation(&mut self, json: Raw<'_>) -> Result<(), &'static str> {
        let [address, values, unknown] = json.members(["address", "config_values", "config_unknown"]);
        let change =
            json!({ "actions": ["invoke"], "after": self.keep(values)?, "after_unknown": self.keep(unknown)? });
        let address = address.string().unwrap_or_default();
        self.add(ResourceChange { address, action: action(&change), change, ..ResourceChange::default() })
    }

    fn add_output(&mut self, name: &str, json: Raw<'_>) -> Result<(), &'static str> {
        let change = self.keep(json)?;
        if action(&change).is_some() {
            self.outputs.push((name.to_owned(), change));
        }
        Ok(())
    }

    fn add(&mut self, change: ResourceChange) -> Result<(), &'static str> {
        self.resources.push(change);
        if self.resources.len() > MAX_RECORDED_INSTANCES { Err(PAST_LIMIT) } else { Ok(()) }
    }

    /// As a tree, while all that was kept is within the limit.
    fn keep(&mut self, json: Raw<'_>) -> Result<Json, &'static str> {
        self.tokens += json_tokens(json.text());
        if self.tokens > MAX_TOKENS { Err(PAST_LIMIT) } else { json.tree().ok_or(PAST_LIMIT) }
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
