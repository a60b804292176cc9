//! `yamldecode`. The engine's reading of plain scalars is partly YAML 1.1: `no` is false.

use crate::eval::PAST_LIMIT;
use crate::source::BYTE_ORDER_MARK;
use crate::value::{Evaluated, Failure, Value};
use saphyr_parser::{Event, Parser, ScalarStyle};
use std::collections::HashMap;

const UNSURE: Failure = Failure::Unsure("YAML that the engine may read differently");
const NO_ANCHOR: usize = 0;
const MAX_DEPTH: usize = 128;
/// Aliases of aliases can describe a value of any size.
const MAX_NODES: usize = 1 << 22;

struct Reader<'a> {
    events: std::vec::IntoIter<Event<'a>>,
    /// Each anchor's value, and how many nodes it has.
    anchors: HashMap<usize, (Value, usize)>,
    nodes: usize,
}

pub fn decode(text: &str) -> Evaluated {
    let events =
        Parser::new_from_str(text.trim_start_matches(BYTE_ORDER_MARK)).map(|event| event.map(|(event, _)| event));
    let mut events = events.collect::<Result<Vec<_>, _>>().map_err(|_| UNSURE)?;
    events.retain(|event| {
        !matches!(event, Event::StreamStart | Event::StreamEnd | Event::DocumentStart(_) | Event::DocumentEnd)
    });
    let mut reader = Reader { events: events.into_iter(), anchors: HashMap::new(), nodes: 0 };
    let document = reader.node(0)?.ok_or(UNSURE)?;
    if reader.events.len() > 0 { Err(Failure::Error("there is more than one document")) } else { Ok(document) }
}

impl Reader<'_> {
    /// The next value, or nothing at the end of a sequence or mapping.
    fn node(&mut self, depth: usize) -> Evaluated<Option<Value>> {
        if depth > MAX_DEPTH || self.nodes > MAX_NODES {
            return Err(PAST_LIMIT);
        }
        let nodes_before = self.nodes;
        self.nodes += 1;
        let (value, anchor) = match self.events.next().ok_or(UNSURE)? {
            Event::SequenceEnd | Event::MappingEnd => return Ok(None),
            Event::Alias(anchor) => {
                let (value, size) = self.anchors.get(&anchor).ok_or(UNSURE)?;
                self.nodes += size;
                return Ok(Some(value.clone()));
            }
            Event::Scalar(text, ScalarStyle::Plain, anchor, None) => (plain_scalar(&text), anchor),
            Event::Scalar(text, _, anchor, None) if text != "<<" => (text.as_ref().into(), anchor),
            Event::SequenceStart(anchor, None) => {
                let items = std::iter::from_fn(|| self.node(depth + 1).transpose()).collect::<Evaluated<Vec<_>>>()?;
                (Value::tuple(items), anchor)
            }
            Event::MappingStart(anchor, None) => (self.mapping(depth + 1)?, anchor),
            _ => return Err(UNSURE),
        };
        if anchor != NO_ANCHOR {
            self.anchors.insert(anchor, (value.clone(), self.nodes - nodes_before));
        }
        Ok(Some(value))
    }

    fn mapping(&mut self, depth: usize) -> Evaluated {
        let mut entries = Vec::new();
        while let Some(key) = self.node(depth)? {
            let (key, value) = (key.to_word().map_err(|_| UNSURE)?, self.node(depth)?.ok_or(UNSURE)?);
            if key == "<<" {
                entries.extend(value.as_entries().ok_or(UNSURE)?.iter().cloned());
            } else {
                entries.push((key, value));
            }
        }
        Ok(Value::object(entries))
    }
}

fn plain_scalar(text: &str) -> Value {
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
    let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, "0"));
    let may_be_a_date = text.split_once('-').is_some_and(|(year, rest)| {
        year.len() == 4 && is_digits(year) && rest.starts_with(|c: char| c.is_ascii_digit())
    });
    let may_be_a_number = unsigned.starts_with(|c: char| c.is_ascii_digit() || c == '.')
        && (text.replace('_', "").parse::<f64>().is_ok()
            || ["0x", "0o", "0b", ".inf", ".nan"].iter().any(|start| unsigned.to_ascii_lowercase().starts_with(start)));
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Value::null(),
        "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "true" | "True" | "TRUE" => true.into(),
        "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" | "false" | "False" | "FALSE" => false.into(),
        _ if is_digits(whole) && is_digits(fraction) && (whole == "0" || !whole.starts_with('0')) => {
            Value::number_literal(text)
        }
        _ if may_be_a_date || may_be_a_number => Value::unsupported("a YAML date or unusual number"),
        _ => text.into(),
    }
}
