//! Comparing what the configuration gives with what a state holds.

use crate::eval::value::{Data, Value};

/// Whether a state's value cannot have come from this one.
pub fn contradicts(expected: &Value, recorded: &Value) -> bool {
    differs(expected, recorded, |wanted, held| wanted != held)
}

/// The same for any other argument. It allows for a provider that has reformatted, completed or hashed the value.
pub fn plainly_contradicts(expected: &Value, recorded: &Value) -> bool {
    differs(expected, recorded, |wanted, held| {
        let (wanted, held) = (wanted.to_lowercase(), held.to_lowercase());
        let is_reformatted =
            wanted.contains(['{', '\n']) || (held.len() >= 40 && held.bytes().all(|byte| byte.is_ascii_hexdigit()));
        let is_completed = |long: &str, short: &str| {
            let start = long.trim_end_matches('.').strip_suffix(short.trim_end_matches('.'));
            start.is_some_and(|start| start.is_empty() || start.ends_with(['/', ':']))
        };
        !is_reformatted && !is_completed(&held, &wanted) && !is_completed(&wanted, &held)
    })
}

fn differs(expected: &Value, recorded: &Value, texts_differ: fn(&str, &str) -> bool) -> bool {
    let document = |value: &Value| {
        serde_json::from_str(value.as_str().filter(|text| text.starts_with(['{', '[']))?)
            .ok()
            .map(|json| Value::from_json(&json))
    };
    if let Some((wanted, held)) = document(expected).zip(document(recorded)) {
        return differs(&wanted, &held, texts_differ);
    }
    match (&expected.data, &recorded.data) {
        (Data::Map(_, wanted), Data::Map(..)) => wanted
            .iter()
            .any(|(path, value)| attribute_at(recorded, path).is_some_and(|held| differs(value, held, texts_differ))),
        // A provider may keep a list as a set, in another order.
        (Data::Seq(_, wanted), Data::Seq(_, held)) => wanted
            .iter()
            .any(|item| item.as_unknown().is_none() && held.iter().all(|other| differs(item, other, texts_differ))),
        _ => expected
            .to_text()
            .ok()
            .zip(recorded.to_text().ok())
            .is_some_and(|(wanted, held)| texts_differ(&wanted, &held)),
    }
}

/// An attribute, or one such as `disk.name` in a nested block, which a state holds as a list of one.
pub fn attribute_at<'v>(recorded: &'v Value, path: &str) -> Option<&'v Value> {
    let entries = recorded.as_entries()?;
    entries.get(path).or_else(|| {
        let (block, rest) = path.split_once('.')?;
        let [only] = entries.get(block)?.as_items()? else { return None };
        attribute_at(only, rest)
    })
}
