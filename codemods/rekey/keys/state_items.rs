//! Reading a list that we cannot evaluate from the instances in a state.

use super::list_shape::ListShape;
use super::state_arguments::{StateArgument, deployed_by_position, state_arguments};
use crate::codemods::rekey::recognise::CountedList;
use crate::codemods::shared::Context;
use crate::eval::part_at;
use crate::eval::value::{Marks, Value};
use crate::instance::Instance;
use std::collections::BTreeMap;

/// As much of each item as the instances show. `list` is what evaluation gives, and the result must fit it.
pub fn items_in_state<'a>(
    cx: &Context<'a>,
    counted: &CountedList<'a>,
    shape: ListShape,
    module_instance: &Instance,
    list: &Value,
) -> Option<Vec<Value>> {
    let mut items: BTreeMap<usize, Value> = BTreeMap::new();
    for member in counted.members() {
        let arguments = state_arguments(cx, counted, shape, member);
        for (position, attributes) in deployed_by_position(cx, module_instance, member) {
            for StateArgument { argument, field } in &arguments {
                if let Ok(recorded) = part_at(&attributes, argument)
                    && !recorded.is_null()
                {
                    let item = items.entry(position).or_insert_with(Value::null);
                    *item = with_field(item, field, &recorded);
                }
            }
        }
    }
    let is_complete = items.keys().copied().eq(0..items.len())
        && (!items.is_empty() || is_surely_empty(cx, counted, module_instance));
    let has_the_length = list.as_items().is_none_or(|known| known.len() == items.len());
    // A map is walked in the order of its keys.
    let is_in_order = !shape.is_map || items.values().map(Value::as_str).is_sorted();
    if !(is_complete && has_the_length && is_in_order) {
        return None;
    }
    Some(items.into_values().map(|item| item.marked(Marks::FROM_STATE)).collect())
}

/// No instance at all may mean the wrong state, unless the same state has some under another module instance.
fn is_surely_empty(cx: &Context<'_>, counted: &CountedList<'_>, module_instance: &Instance) -> bool {
    let has_instances =
        |own: &Instance| counted.members().iter().any(|member| !deployed_by_position(cx, own, member).is_empty());
    !has_instances(module_instance)
        && module_instance.unknown_path.is_none()
        && cx
            .module_instances()
            .iter()
            .any(|other| other.deployment == module_instance.deployment && has_instances(other))
}

fn with_field(item: &Value, field: &[&str], recorded: &Value) -> Value {
    let Some((name, rest)) = field.split_first() else { return recorded.clone() };
    let old = item.as_entries().and_then(|entries| entries.get(name));
    let new = with_field(old.unwrap_or(&Value::null()), rest, recorded);
    let entries = item.as_entries().into_iter().flatten().cloned().chain([((*name).into(), new)]);
    Value::object(entries).marked(item.marks)
}
