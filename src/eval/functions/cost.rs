//! The steps that a call takes, known before it runs, so that none starts on a result too large to hold.

use crate::eval::Work;
use crate::eval::value::{BYTES_IN_A_PART, Summarise, Value};

fn parts(value: &Value) -> usize {
    value.summary().parts
}

fn bytes(value: &Value) -> usize {
    value.as_str().map_or(BYTES_IN_A_PART, str::len)
}

const CSV_ROW: usize = 4;
/// Text is gathered in a buffer that doubles, and then copied into its value.
pub const TEXT_BYTES_IN_A_STEP: usize = 3 * BYTES_IN_A_PART;
/// Within brackets, the parser may read all the tokens ahead.
const YAML_BYTES_IN_A_STEP: usize = 64;

pub fn of(name: &str, args: &[Value], work: &Work) -> usize {
    let sum = |measure: fn(&Value) -> usize| args.iter().map(measure).fold(0, usize::saturating_add);
    let count = |text: &Value, wanted: char| text.as_str().map_or(0, |text| text.matches(wanted).count());
    let compile = |pattern: &Value| match pattern.as_str() {
        Some(_) if !work.is_new_pattern(pattern) => 0,
        // Counted repeats and Unicode classes multiply its size.
        Some(source) if source.contains('{') || source.contains("\\p") => 100_000,
        _ => 1000 + 50 * bytes(pattern),
    };
    let made = match (name, args) {
        ("length", [text]) if text.as_str().is_some() => bytes(text) / 4,
        ("length" | "element" | "lookup" | "sensitive" | "nonsensitive", _) => return 0,
        ("keys" | "values" | "merge" | "zipmap", _) => return sum(|map| 2 * map.width()),
        ("range", _) => return 32,
        ("setproduct", _) => {
            args.iter().map(|list| list.width().max(1)).fold(2 * args.len() + 8, usize::saturating_mul)
        }
        ("matchkeys", [_, keys, wanted]) => parts(keys).saturating_mul(wanted.width()) / 4,
        ("contains" | "index", _) => return sum(parts) / 8,
        ("join", [separator, ..]) => sum(Value::width).saturating_mul(bytes(separator)) / BYTES_IN_A_PART,
        ("format", [template, ..]) => count(template, '%').saturating_mul(sum(parts)),
        ("formatlist", [template, ..]) => {
            let row = sum(|arg| if arg.as_items().is_some() { 0 } else { parts(arg) });
            let rows = args.iter().map(Value::width).max().unwrap_or(0);
            count(template, '%').max(1).saturating_mul(rows.saturating_mul(row + 4).saturating_add(sum(parts)))
        }
        ("indent", [width, text]) => count(text, '\n').saturating_mul(width.to_index().unwrap_or(0)) / BYTES_IN_A_PART,
        ("replace", [text, search, replacement]) => {
            let plain = search.as_str().filter(|search| !search.starts_with('/')).zip(text.as_str());
            let matches = plain.map_or(bytes(text) + 1, |(search, text)| text.matches(search).count());
            let is_pattern = search.as_str().is_some_and(|search| search.starts_with('/'));
            matches.saturating_mul(bytes(replacement) + 1) / BYTES_IN_A_PART
                + if is_pattern { compile(search) } else { 0 }
        }
        ("csvdecode", [text]) => {
            let header = text.as_str().and_then(|text| text.lines().next()).map_or(0, str::len);
            (count(text, '\n') + 1).saturating_mul(CSV_ROW + header / BYTES_IN_A_PART) + 4 * count(text, ',')
        }
        ("jsondecode", [text]) => bytes(text) / 8 + 3 * (count(text, ',') + count(text, '[')) + 16 * count(text, '{'),
        ("yamldecode", [text]) => bytes(text) / 2 + 4 * count(text, ',') + 8 * count(text, ':'),
        ("split", [separator, text]) => {
            separator.as_str().zip(text.as_str()).map_or(0, |(separator, text)| 2 * text.matches(separator).count())
        }
        ("regex" | "regexall", [pattern, text]) => {
            compile(pattern).saturating_add(bytes(text).saturating_mul(count(pattern, '(') + 1))
        }
        ("trim", [text, cut]) => bytes(text).saturating_mul(bytes(cut)) / 64,
        ("substr" | "strrev" | "lower" | "upper", _) => sum(bytes) / 2,
        _ => 0,
    };
    made.saturating_add(sum(parts))
}

/// The most memory that a call of this many steps takes while it runs.
pub fn bytes_for(name: &str, steps: usize, gives_text: bool) -> usize {
    let per_step = match name {
        // One character may become an escape of six.
        "jsonencode" => 6 * TEXT_BYTES_IN_A_STEP,
        "yamldecode" => YAML_BYTES_IN_A_STEP,
        _ if gives_text => TEXT_BYTES_IN_A_STEP,
        _ => size_of::<Value>(),
    };
    steps.saturating_mul(per_step)
}
