//! A way to get a key from each item of a list.

use crate::base::address::{is_identifier, position_in, quote};
use crate::edit::Hcl;
use crate::eval::part_at;
use crate::eval::value::{Cause, Marks, Value};
use std::collections::HashSet;

/// A path of attribute names, or of positions in a tuple.
pub type Field = Vec<String>;

#[derive(Clone, Debug, PartialEq)]
pub enum Keying {
    /// Strings are their own keys, in a set.
    Item,
    /// Numbers are too, but in a map, so that `each.value` keeps its type. A map also refuses an item that repeats.
    ItemAsText,
    /// These fields, joined with dots.
    Fields(Vec<Field>),
    /// What is counted is a map, which has keys already.
    MapKey,
}

/// Why some items give no keys.
pub enum KeyFlaw {
    Secret,
    Unknown(Cause),
    /// A field is missing, null, or no plain value.
    Unfit,
    Duplicate(String),
}

impl Keying {
    /// The key of each item, with the marks of all of them.
    pub fn keys(&self, items: &[Value]) -> Result<(Vec<String>, Marks), KeyFlaw> {
        let whole_item = [Field::new()];
        let fields = if let Self::Fields(fields) = self { &fields[..] } else { &whole_item };
        let rows: Result<Vec<Vec<Value>>, _> =
            items.iter().map(|item| fields.iter().map(|field| part_at(item, field)).collect()).collect();
        let rows = rows.map_err(|_| KeyFlaw::Unfit)?;
        let marks: Marks = rows.iter().flatten().map(|value| value.marks).collect();
        if marks.intersects(Marks::SECRET) {
            return Err(KeyFlaw::Secret);
        }
        if let Some(cause) = rows.iter().flatten().filter_map(Value::cause).max() {
            return Err(KeyFlaw::Unknown(cause.clone()));
        }
        if marks.contains(Marks::LOCATION) {
            return Err(KeyFlaw::Unknown(Cause::Unsupported("the path of a module".into())));
        }
        let join = |row: &Vec<Value>| {
            row.iter().map(Value::to_text).collect::<Result<Vec<_>, _>>().map(|parts| parts.join("."))
        };
        let keys: Vec<String> = rows.iter().map(join).collect::<Result<_, _>>().map_err(|_| KeyFlaw::Unfit)?;
        let mut seen = HashSet::new();
        match keys.iter().find(|key| !seen.insert(*key)) {
            Some(repeated) => Err(KeyFlaw::Duplicate(repeated.clone())),
            None => Ok((keys, marks)),
        }
    }

    /// As in "keyed by the item itself".
    pub fn describe(&self) -> String {
        match self {
            Self::Item | Self::ItemAsText => "the item itself".to_owned(),
            Self::MapKey => "the map's own keys".to_owned(),
            Self::Fields(fields) => {
                fields.iter().map(|field| format!("`{}`", field.join("."))).collect::<Vec<_>>().join(" and ")
            }
        }
    }

    /// The expression for the key of `item`.
    pub fn of(&self, item: impl Into<Hcl>) -> Hcl {
        let item = item.into();
        let Self::Fields(fields) = self else { return item };
        match &fields[..] {
            [only] => item.followed_by(access(only)),
            _ => Hcl::joined_in_a_string(fields.iter().map(|field| item.clone().followed_by(access(field))), "."),
        }
    }
}

/// The steps that lead to a field, such as `.tags["a b"][0]`.
pub fn access(field: &[String]) -> String {
    let step = |name: &String| {
        if let Some(position) = position_in(name) {
            format!("[{position}]")
        } else if is_identifier(name) {
            format!(".{name}")
        } else {
            format!("[{}]", quote(name))
        }
    };
    field.iter().map(step).collect()
}
