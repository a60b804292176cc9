//! The order in which the engine walks a set.

use super::data::{Data, Evaluated, MapKind, Value};
use super::failure::Failure;
use std::cmp::Ordering;
use std::collections::BTreeMap;

const UNSURE: Failure = Failure::Unsure("the order of a set of such objects");

/// Sorts known, unmarked items of one type and drops repeats.
pub(super) fn into_set_order(mut items: Vec<Value>) -> Evaluated<Vec<Value>> {
    if items.iter().all(|item| item.is_primitive() || item.is_null()) {
        items.sort_by(|left, right| match (&left.data, &right.data) {
            (Data::String(left), Data::String(right)) => left.cmp(right),
            (Data::Number(left), Data::Number(right)) => left.partial_cmp(right).unwrap_or(Ordering::Equal),
            (Data::Bool(left), Data::Bool(right)) => left.cmp(right),
            _ => left.is_null().cmp(&right.is_null()),
        });
    } else if items.len() > 1 {
        let mut ranked = items.into_iter().map(|item| Ok((sort_text(&item)?, item))).collect::<Evaluated<Vec<_>>>()?;
        ranked.sort_by(|left, right| left.0.cmp(&right.0));
        items = ranked.into_iter().map(|(_, item)| item).collect();
    }
    items.dedup_by(|left, right| left.equals(right));
    Ok(items)
}

/// The same for objects with unknown parts. Their first attributes decide the order, if those are known and distinct.
pub(super) fn into_set_order_by_known_parts(items: &[Value]) -> Option<Vec<Value>> {
    let mut ranked = BTreeMap::new();
    for item in items {
        let Data::Map(MapKind::Object, attributes) = &item.data else { return None };
        let rank = if items.len() == 1 { String::new() } else { quoted(attributes.values().next()?.as_str()?).ok()? };
        if ranked.insert(rank, item.without_marks()).is_some() {
            return None;
        }
    }
    Some(ranked.into_values().collect())
}

/// Structured items are ordered by a text form, in which `10` precedes `9` and `"a b"` precedes `"a"`.
fn sort_text(value: &Value) -> Evaluated<String> {
    let children = || value.children().map(|child| Ok(sort_text(child)? + ";")).collect::<Evaluated<String>>();
    Ok(match &value.data {
        Data::Null(_) => "~".to_owned(),
        Data::Bool(true) => "T".to_owned(),
        Data::Bool(false) => "F".to_owned(),
        Data::Number(number) => {
            let digits = number.to_string();
            // The engine rounds a long number here, and writes a tiny one with an exponent.
            if digits.len() > 10 || digits.contains("0.0000") {
                return Err(UNSURE);
            }
            digits
        }
        Data::String(text) => quoted(text)?,
        Data::Seq(..) => format!("[{}]", children()?),
        Data::Map(MapKind::Object, _) => format!("<{}>", children()?),
        Data::Map(_, entries) => {
            let entries = entries.iter().map(|(key, value)| Ok(format!("{}:{};", quoted(key)?, sort_text(value)?)));
            format!("{{{}}}", entries.collect::<Evaluated<String>>()?)
        }
        Data::Unknown(_) => return Err(UNSURE),
    })
}

/// The engine escapes characters that it finds unprintable, so we only take those that are surely printable.
fn quoted(text: &str) -> Evaluated<String> {
    if !text.chars().all(|c| matches!(c, ' '..='~' | '\u{c0}'..='\u{24f}')) {
        return Err(UNSURE);
    }
    Ok(format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"")))
}
