//! JSON, CSV, Base64 and URL encoding.

use super::args::only;
use crate::base::limits::MAX_TOKENS;
use crate::base::source::BYTE_ORDER_MARK;
use crate::eval::PAST_LIMIT;
use crate::eval::value::{Data, Evaluated, Failure, Type, Value};
use crate::syntax::{json_signs, json_tokens};
use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde::de::IgnoredAny;

const ESCAPED_IN_QUERY: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

pub fn base64_encode(args: &[Value]) -> Evaluated {
    Ok(BASE64_STANDARD.encode(only(args)?.to_text()?).into())
}

pub fn base64_decode(args: &[Value]) -> Evaluated {
    let bytes = BASE64_STANDARD.decode(only(args)?.to_text()?.replace(['\r', '\n'], ""));
    let bytes = bytes.map_err(|_| Failure::Unsure("Base64 that is not well formed"))?;
    Ok(String::from_utf8(bytes).map_err(|_| Failure::Error("the result is not UTF-8"))?.into())
}

pub fn url_encode(args: &[Value]) -> Evaluated {
    Ok(utf8_percent_encode(&only(args)?.to_text()?, ESCAPED_IN_QUERY).to_string().replace("%20", "+").into())
}

pub fn url_decode(args: &[Value]) -> Evaluated {
    let text = only(args)?.to_text()?.replace('+', " ");
    // Our decoder keeps a stray `%` as it is.
    let starts_with_a_byte = |text: &str| text.bytes().take(2).filter(u8::is_ascii_hexdigit).count() == 2;
    if !text.split('%').skip(1).all(starts_with_a_byte) {
        return Err(Failure::Error("a `%` lacks its two digits"));
    }
    let decoded = percent_decode_str(&text).decode_utf8();
    Ok(decoded.map_err(|_| Failure::Unsure("a URL escape that is not UTF-8"))?.as_ref().into())
}

pub fn json_decode(text: &str) -> Evaluated {
    if json_tokens(text) > MAX_TOKENS {
        return Err(PAST_LIMIT);
    }
    let starts_with_a_value = || {
        let first_word = text.trim_start().split([']', '}']).next().unwrap_or_default();
        first_word.starts_with(['{', '[', '"']) || serde_json::from_str::<IgnoredAny>(first_word).is_ok()
    };
    let Ok(value) = serde_json::from_str(text).map(|json| Value::from_json(&json)) else {
        // The engine takes deeper nesting, broken surrogates and stray brackets. Only plain nonsense is sure to fail.
        return Err(if starts_with_a_value() {
            Failure::Unsure("JSON that we cannot parse")
        } else {
            Failure::Error("this is not JSON")
        });
    };
    // For a repeated key, the engine takes the last value, or fails if their types differ.
    let keys_in_text = json_signs(text).filter(|sign| *sign == b':').count();
    if count_members(&value) == keys_in_text { Ok(value) } else { Err(Failure::Unsure("JSON with a repeated key")) }
}

fn count_members(value: &Value) -> usize {
    match &value.data {
        Data::Seq(_, items) => items.iter().map(count_members).sum(),
        Data::Map(_, entries) => entries.len() + entries.values().map(count_members).sum::<usize>(),
        _ => 0,
    }
}

/// `jsonencode`.
pub fn json(value: &Value) -> Evaluated<String> {
    Ok(match &value.data {
        Data::Null(_) => "null".to_owned(),
        Data::String(text) => json_string(text)?,
        Data::Seq(_, items) => format!("[{}]", items.iter().map(json).collect::<Evaluated<Vec<_>>>()?.join(",")),
        Data::Map(_, entries) => {
            let members = entries.iter().map(|(key, value)| Ok(format!("{}:{}", json_string(key)?, json(value)?)));
            format!("{{{}}}", members.collect::<Evaluated<Vec<_>>>()?.join(","))
        }
        _ => value.to_text()?,
    })
}

fn json_string(text: &str) -> Evaluated<String> {
    if text.contains(['\u{8}', '\u{c}']) {
        return Err(Failure::Unsure("a control character that engines encode differently"));
    }
    let plain = serde_json::Value::from(text).to_string();
    let escape =
        |c: char| if "<>&\u{2028}\u{2029}".contains(c) { format!("\\u{:04x}", u32::from(c)) } else { c.to_string() };
    Ok(plain.chars().map(escape).collect())
}

pub fn csv_decode(text: &str) -> Evaluated {
    const UNSURE: Failure = Failure::Unsure("CSV that is not plain");
    let text = text.replace("\r\n", "\n");
    // The engine keeps a byte-order mark as part of the first name, and the reader would drop it.
    let (mark, text) = text.strip_prefix(BYTE_ORDER_MARK).map_or(("", text.as_str()), |rest| (BYTE_ORDER_MARK, rest));
    let has_mark_outside_a_name = !mark.is_empty() && (text.is_empty() || text.starts_with(['\n', '"']));
    if text.contains('\r') || has_mark_outside_a_name || !quotes_enclose_fields(text) {
        return Err(UNSURE);
    }
    let mut reader = csv::Reader::from_reader(text.as_bytes());
    let mut names: Vec<String> = reader.headers().map_err(|_| UNSURE)?.iter().map(str::to_owned).collect();
    names.first_mut().ok_or(Failure::Error("the header is missing"))?.insert_str(0, mark);
    let row_type = Type::object(names.iter().map(|name| (name.into(), Type::String)));
    if row_type.parts().len() < names.len() {
        return Err(Failure::Error("a column name is repeated"));
    }
    let rows = reader.records().map(|record| {
        let record = record.map_err(|_| Failure::Error("the rows differ in length"))?;
        Ok(Value::object(names.iter().zip(record.iter().map(Value::from))))
    });
    Ok(Value::list(row_type, rows.collect::<Evaluated<Vec<_>>>()?))
}

/// Whether every quote starts or ends a field, or is doubled. Our reader forgives stray quotes, but not the engine's.
fn quotes_enclose_fields(text: &str) -> bool {
    let stretches: Vec<&str> = text.split('"').collect();
    let last = stretches.len() - 1;
    let fits = |(index, outside): (usize, &&str)| {
        outside.is_empty()
            || ((index == 0 || outside.starts_with([',', '\n'])) && (index == last || outside.ends_with([',', '\n'])))
    };
    last.is_multiple_of(2) && stretches.iter().enumerate().step_by(2).all(fits)
}
