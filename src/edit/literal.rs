//! Known values, written as HCL.

use crate::base::address::{is_identifier, quote};
use crate::eval::value::{Data, MapKind, SeqKind, Value};

/// A longer collection is written with one entry on each line.
const LONGEST_LINE: usize = 80;

/// The value as tuples and objects, without indentation. Returns `None` if a part of it is unknown.
pub fn literal(value: &Value) -> Option<String> {
    write(value, &|_, text| text)
}

/// The same, with the conversions that make its lists, sets and maps what they were.
pub fn typed_literal(value: &Value) -> Option<String> {
    write(value, &|value, text| match &value.data {
        Data::Seq(SeqKind::List(_), _) => format!("tolist({text})"),
        Data::Seq(SeqKind::Set(_), _) => format!("toset({text})"),
        Data::Map(MapKind::Map(_), _) => format!("tomap({text})"),
        _ => text,
    })
}

/// A key of an object, in quotes only where it needs them.
pub fn object_key(key: &str) -> String {
    if is_identifier(key) && key != "for" { key.to_owned() } else { quote(key) }
}

fn write(value: &Value, convert: &dyn Fn(&Value, String) -> String) -> Option<String> {
    let fits_a_line = |line: &str| line.len() <= LONGEST_LINE && !line.contains('\n');
    let text = match &value.data {
        Data::Unknown(_) => return None,
        Data::Null(_) => "null".to_owned(),
        Data::String(text) => quote(text),
        Data::Bool(_) | Data::Number(_) => value.to_text().ok()?,
        Data::Seq(_, items) => {
            let items: Vec<String> = items.iter().map(|item| write(item, convert)).collect::<Option<_>>()?;
            let line = format!("[{}]", items.join(", "));
            if fits_a_line(&line) { line } else { format!("[\n{},\n]", items.join(",\n")) }
        }
        Data::Map(_, entries) if entries.is_empty() => "{}".to_owned(),
        Data::Map(_, entries) => {
            let row = |(key, entry): &(_, Value)| {
                Some(format!("{} = {}", object_key(&format!("{key}")), write(entry, convert)?))
            };
            let rows: Vec<String> = entries.iter().map(row).collect::<Option<_>>()?;
            let line = format!("{{ {} }}", rows.join(", "));
            if fits_a_line(&line) { line } else { format!("{{\n{}\n}}", rows.join("\n")) }
        }
    };
    Some(convert(value, text))
}
