//! What a call costs. It is estimated before the call runs, so that none starts on a result too large to hold.

use super::signatures::Returns;
use super::yaml_encode;
use crate::eval::value::{BYTES_IN_A_PART, Summarise, Value};
use crate::eval::work::Work;

const STEPS_FOR_A_CSV_ROW: usize = 4;
/// The memory that one step of making text takes. Text is gathered in a buffer that doubles, and then copied.
pub const TEXT_BYTES_IN_A_STEP: usize = 3 * BYTES_IN_A_PART;
/// The memory that one step of decoding YAML takes. Within brackets, the parser may read all the tokens ahead.
const YAML_BYTES_IN_A_STEP: usize = 64;

fn parts(value: &Value) -> usize {
    value.summary().parts
}

fn bytes(value: &Value) -> usize {
    value.as_str().map_or(BYTES_IN_A_PART, str::len)
}

/// How often the character occurs in a string.
fn count(text: &Value, wanted: char) -> usize {
    text.as_str().map_or(0, |text| text.matches(wanted).count())
}

/// Only the first use of a regular expression pays for compiling it.
fn steps_to_compile(pattern: &Value, work: &Work) -> usize {
    if let Some(source) = pattern.as_str() {
        if !work.is_new_pattern(pattern) {
            return 0;
        }
        // Counted repeats and Unicode classes multiply the compiled size.
        if source.contains('{') || source.contains("\\p") {
            return 100_000;
        }
    }
    1000 + 50 * bytes(pattern)
}

/// The steps that a call takes. For most functions, that is a walk over the arguments and the making of the result.
pub fn steps_for(name: &str, args: &[Value], work: &Work) -> usize {
    let sum = |measure: fn(&Value) -> usize| args.iter().map(measure).fold(0, usize::saturating_add);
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
            let is_pattern = search.as_str().is_some_and(|search| search.starts_with('/'));
            let matches = match (text.as_str(), search.as_str()) {
                (Some(text), Some(search)) if !is_pattern => text.matches(search).count(),
                _ => bytes(text) + 1,
            };
            let compiling = if is_pattern { steps_to_compile(search, work) } else { 0 };
            matches.saturating_mul(bytes(replacement) + 1) / BYTES_IN_A_PART + compiling
        }
        ("csvdecode", [text]) => {
            let header = text.as_str().and_then(|text| text.lines().next()).map_or(0, str::len);
            (count(text, '\n') + 1).saturating_mul(STEPS_FOR_A_CSV_ROW + header / BYTES_IN_A_PART)
                + 4 * count(text, ',')
        }
        ("jsondecode", [text]) => bytes(text) / 8 + 3 * (count(text, ',') + count(text, '[')) + 16 * count(text, '{'),
        ("yamldecode", [text]) => bytes(text) / 2 + 4 * count(text, ',') + 8 * count(text, ':'),
        // Each part may get a line, indented by its depth.
        ("yamlencode", [value]) => {
            parts(value).saturating_mul(yaml_encode::INDENT * value.summary().height) / BYTES_IN_A_PART
        }
        ("formatdate" | "timeadd", _) => sum(bytes) / 2,
        ("split", [separator, text]) => {
            separator.as_str().zip(text.as_str()).map_or(0, |(separator, text)| 2 * text.matches(separator).count())
        }
        ("regex" | "regexall", [pattern, text]) => {
            steps_to_compile(pattern, work).saturating_add(bytes(text).saturating_mul(count(pattern, '(') + 1))
        }
        ("trim", [text, cut]) => bytes(text).saturating_mul(bytes(cut)) / 64,
        ("substr" | "strrev" | "lower" | "upper", _) => sum(bytes) / 2,
        _ => 0,
    };
    made.saturating_add(sum(parts))
}

/// The most memory that a call of this many steps takes while it runs.
pub fn bytes_for(name: &str, steps: usize, returns: Returns) -> usize {
    let per_step = match (name, returns) {
        // One character may become an escape of six.
        ("jsonencode", _) => 6 * TEXT_BYTES_IN_A_STEP,
        // One character may become an escape of two.
        ("yamlencode", _) => 2 * TEXT_BYTES_IN_A_STEP,
        ("yamldecode", _) => YAML_BYTES_IN_A_STEP,
        (_, Returns::Text) => TEXT_BYTES_IN_A_STEP,
        _ => size_of::<Value>(),
    };
    steps.saturating_mul(per_step)
}
