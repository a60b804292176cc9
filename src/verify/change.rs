//! One entry in a plan's list of changes.

use crate::model::state::array;
use serde_json::Value as Json;

/// The error for a plan that is too large to read.
pub const PAST_LIMIT: &str = "this plan holds more than tfcodemod's limit allows; read it yourself before you apply it";

#[derive(Default)]
pub struct ResourceChange {
    pub address: String,
    pub previous_address: Option<String>,
    /// The key of an old object that a replacement left behind at this address.
    pub deposed: Option<String>,
    /// The resource type.
    pub kind: String,
    /// `create`, `update`, `replace` and so on. It is `None` for an object that stays as it is.
    pub action: Option<String>,
    /// The plan's `change` object, or null if there is no action.
    pub change: Json,
}

/// Names what a `change` object does. Returns `None` if it does nothing.
pub fn action(change: &Json) -> Option<String> {
    let actions: Vec<&str> = array(&change["actions"]).filter_map(Json::as_str).collect();
    match actions[..] {
        ["no-op"] if change["importing"].is_null() => None,
        ["no-op"] => Some("import".to_owned()),
        ["delete"] => Some("destroy".to_owned()),
        ["delete", "create"] | ["create", "delete"] => Some("replace".to_owned()),
        [] => Some("unknown action".to_owned()),
        _ => Some(actions.join(" and ")),
    }
}
