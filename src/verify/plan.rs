//! The parts of a JSON plan that a verdict needs.

use super::change::{PAST_LIMIT, ResourceChange, action};
use super::coverage::{block_left_out, object_left_out, output_left_out};
use super::gap::Gap;
use crate::base::limits::{MAX_RECORDED_INSTANCES, MAX_TOKENS};
use crate::model::state::{Raw, decode_json};
use crate::syntax::json_tokens;
use serde_json::{Value as Json, json};
use std::collections::HashSet;
use std::path::Path;

const EXPORT_COMMAND: &str = "terraform plan -out plan.bin && terraform show -json plan.bin > plan.json";

#[derive(Default)]
pub struct Plan {
    /// The entries for resources, followed by those for the actions that they trigger.
    pub resources: Vec<ResourceChange>,
    /// Only the outputs that change.
    pub outputs: Vec<(String, Json)>,
    pub gap: Option<Gap>,
    /// The size of the JSON that has been parsed into trees so far.
    tokens: usize,
}

impl Plan {
    /// Given the `root` folder, it also checks that the plan covers the configuration. A plan whose flags we do not
    /// know needs that check, because it may have been targeted.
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
        let is_invoked_directly = |invocation: &Raw<'_>| invocation.members(["lifecycle_action_trigger"])[0].is_null();
        // If the engine says that nothing was targeted, a plan with an entry for one resource has entries for all.
        let is_known_to_be_whole = complete.text() == "true" && !plan.resources.is_empty();
        plan.gap = if errored.text() == "true" {
            Some(Gap::Errored)
        } else if invocations.has_item(is_invoked_directly) {
            Some(Gap::Invocation)
        } else if complete.text() == "false" || deferred.iter().any(|list| list.has_item(|_| true)) {
            Some(Gap::Incomplete)
        } else if let Some(address) = object_left_out(prior, &plan.resources)? {
            Some(Gap::LeftOut(address))
        } else if let Some(address) = output_left_out(root_module, &output_names) {
            Some(Gap::LeftOut(address))
        } else if let Some(root) = root
            && !is_known_to_be_whole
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
        let action = action(&json!({ "actions": actions, "importing": importing }));
        // The data source of a `check` block is read again on every apply.
        let is_read_for_check =
            action.as_deref() == Some("read") && reason.string().as_deref() == Some("read_because_check_nested");
        let is_ephemeral = mode.string().as_deref() == Some("ephemeral");
        let action = if is_read_for_check || is_ephemeral { None } else { action };
        let change = if action.is_some() { self.parse_tree(change)? } else { Json::Null };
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
        let (values, unknown) = (self.parse_tree(values)?, self.parse_tree(unknown)?);
        let change = json!({ "actions": ["invoke"], "after": values, "after_unknown": unknown });
        let address = address.string().unwrap_or_default();
        self.add(ResourceChange { address, action: action(&change), change, ..ResourceChange::default() })
    }

    fn add_output(&mut self, name: &str, json: Raw<'_>) -> Result<(), &'static str> {
        let change = self.parse_tree(json)?;
        if action(&change).is_some() {
            self.outputs.push((name.to_owned(), change));
        }
        Ok(())
    }

    fn add(&mut self, change: ResourceChange) -> Result<(), &'static str> {
        self.resources.push(change);
        if self.resources.len() > MAX_RECORDED_INSTANCES { Err(PAST_LIMIT) } else { Ok(()) }
    }

    /// Parses the JSON into a tree, unless all such trees together would pass the limit.
    fn parse_tree(&mut self, json: Raw<'_>) -> Result<Json, &'static str> {
        self.tokens += json_tokens(json.text());
        if self.tokens > MAX_TOKENS { Err(PAST_LIMIT) } else { json.tree().ok_or(PAST_LIMIT) }
    }
}
