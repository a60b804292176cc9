//! `yamldecode`. The engine's reading of plain scalars is partly YAML 1.1: `no` is false.

use crate::base::source::{BYTE_ORDER_MARK, has_lone_return};
use crate::eval::PAST_LIMIT;
use crate::eval::value::{Evaluated, Failure, Value};
use saphyr_parser::{Event, Parser, ScalarStyle, Span, StrInput};
use std::collections::HashMap;

const UNSURE: Failure = Failure::Unsure("YAML that the engine may read differently");
const NO_ANCHOR: usize = 0;
const MAX_DEPTH: usize = 128;
/// Aliases of aliases can describe a value of any size.
const MAX_NODES: usize = 1 << 22;

struct Reader<'a> {
    events: Parser<'a, StrInput<'a>>,
    /// The number and text of the last line, if it has no line end.
    unended_last_line: Option<(usize, &'a str)>,
    /// Whether a colon stands right before `,`, `]` or `}`. In `[a:]`, the engine takes it for part of the text.
    has_tight_colon: bool,
    /// The numbers of the lines that we indented ourselves. A scalar that reaches into one may have changed.
    indented_lines: &'a [usize],
    open_brackets: usize,
    /// Whether the last scalar spanned several lines, which a key may not.
    last_spanned_lines: bool,
    /// Each anchor's value, and how many nodes it has.
    anchors: HashMap<usize, (Value, usize)>,
    nodes: usize,
}

pub fn decode(text: &str) -> Evaluated {
    let text = text.trim_start_matches(BYTE_ORDER_MARK);
    // YAML 1.1 ends a line at these too, and has no control characters.
    let is_special = |c: char| {
        matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}') || (c.is_control() && !matches!(c, '\n' | '\r' | '\t'))
    };
    if text.contains(is_special) || has_lone_return(text) {
        return Err(UNSURE);
    }
    match read(text, &[]) {
        Err(failure) if failure == UNSURE => read_with_closers_indented(text),
        result => result,
    }
}

/// The engine lets a closing bracket stand in the same column as its key. The standard wants it indented.
fn read_with_closers_indented(text: &str) -> Evaluated {
    let (mut copy, mut indented) = (String::new(), Vec::new());
    for (number, line) in (1..).zip(text.split_inclusive('\n')) {
        if line.trim_start_matches(' ').starts_with([']', '}']) {
            copy.push_str("    ");
            indented.push(number);
        }
        copy.push_str(line);
    }
    if indented.is_empty() { Err(UNSURE) } else { read(&copy, &indented) }
}

fn read(text: &str, indented_lines: &[usize]) -> Evaluated {
    let has_tight_colon = [":,", ":]", ":}"].iter().any(|pair| text.contains(pair));
    let unended_last_line = if text.ends_with('\n') { None } else { (1..).zip(text.lines()).last() };
    let mut reader = Reader {
        events: Parser::new_from_str(text),
        unended_last_line,
        has_tight_colon,
        indented_lines,
        open_brackets: 0,
        last_spanned_lines: false,
        anchors: HashMap::new(),
        nodes: 0,
    };
    let document = reader.node(0)?.ok_or(UNSURE)?;
    match reader.event()? {
        Some(_) => Err(Failure::Error("there is more than one document")),
        None => Ok(document),
    }
}

/// Whether the text has something that the engine often refuses where our reader does not.
pub fn may_be_refused(text: &str) -> bool {
    let has_leading_tab = |line: &str| line.trim_start_matches([' ', '-', '?', ':']).starts_with('\t');
    (text.contains("\\/") && text.contains('"'))
        || text.lines().any(|line| line.starts_with('%') || has_leading_tab(line))
}

impl<'a> Reader<'a> {
    /// The next event within a document.
    fn event(&mut self) -> Evaluated<Option<(Event<'a>, Span)>> {
        use Event::*;
        let is_frame = |event: &Event<'_>| matches!(event, StreamStart | StreamEnd | DocumentStart(_) | DocumentEnd);
        self.events
            .find(|found| !found.as_ref().is_ok_and(|(event, _)| is_frame(event)))
            .transpose()
            .map_err(|_| UNSURE)
    }

    fn reaches_an_indented_line(&self, span: Span) -> bool {
        let next = self.indented_lines.partition_point(|line| *line <= span.start.line());
        self.indented_lines.get(next).is_some_and(|line| *line <= span.end.line())
    }

    /// Whether the engine may read this plain scalar differently within brackets.
    fn differs_in_brackets(&self, plain: &str) -> bool {
        plain.contains('?') || plain.starts_with(':') || (self.has_tight_colon && matches!(plain, "" | "~"))
    }

    /// The engine resolves a block scalar as if it were plain, so we only take one that stays a string.
    fn block_scalar(&self, text: &str, span: Span) -> Value {
        match self.block_text(text, span).map(plain_scalar) {
            Some(value) if value.as_str().is_some() => value,
            _ => Value::unsupported("this YAML block scalar"),
        }
    }

    /// Our parser adds a line end to a block scalar at the very end of the text, and the engine does not.
    /// Returns `None` if we cannot tell whether it has done so.
    fn block_text<'t>(&self, text: &'t str, span: Span) -> Option<&'t str> {
        let (Some((number, line)), Some(without_line_end)) = (self.unended_last_line, text.strip_suffix('\n')) else {
            return Some(text);
        };
        let reaches_the_end = span.end.line() >= number && span.end.col() >= line.chars().count();
        if !reaches_the_end {
            Some(text)
        } else if line.trim().is_empty() {
            without_line_end.ends_with(|c: char| !c.is_whitespace()).then_some(text)
        } else {
            without_line_end.ends_with(line.trim_start()).then_some(without_line_end)
        }
    }

    /// Reads the next value. Returns `None` at the end of a sequence or mapping.
    fn node(&mut self, depth: usize) -> Evaluated<Option<Value>> {
        if depth > MAX_DEPTH || self.nodes > MAX_NODES {
            return Err(PAST_LIMIT);
        }
        let nodes_before = self.nodes;
        self.nodes += 1;
        let (event, span) = self.event()?.ok_or(UNSURE)?;
        self.last_spanned_lines = span.end.line() > span.start.line();
        let outer_brackets = self.open_brackets;
        // The start of a collection has a length only if it is a bracket.
        if matches!(event, Event::SequenceStart(..) | Event::MappingStart(..)) && !span.is_empty() {
            self.open_brackets += 1;
        }
        let (value, anchor) = match event {
            Event::SequenceEnd | Event::MappingEnd => return Ok(None),
            Event::Alias(anchor) => {
                let (value, size) = self.anchors.get(&anchor).ok_or(UNSURE)?;
                self.nodes += size;
                return Ok(Some(value.clone()));
            }
            Event::Scalar(text, ScalarStyle::Plain, ..)
                if self.open_brackets > 0 && self.differs_in_brackets(&text) =>
            {
                return Err(UNSURE);
            }
            Event::Scalar(ref text, ..) if !text.is_empty() && self.reaches_an_indented_line(span) => {
                return Err(UNSURE);
            }
            Event::Scalar(_, ScalarStyle::Literal | ScalarStyle::Folded, ..) if depth == 0 => return Err(UNSURE),
            Event::Scalar(text, ScalarStyle::Plain, anchor, None) => (plain_scalar(&text), anchor),
            Event::Scalar(text, ScalarStyle::Literal | ScalarStyle::Folded, anchor, None) if text != "<<" => {
                (self.block_scalar(&text, span), anchor)
            }
            Event::Scalar(text, _, anchor, None) if text != "<<" => (text.as_ref().into(), anchor),
            Event::SequenceStart(anchor, None) => {
                let items = std::iter::from_fn(|| self.node(depth + 1).transpose()).collect::<Evaluated<Vec<_>>>()?;
                (Value::tuple(items), anchor)
            }
            Event::MappingStart(anchor, None) => (self.mapping(depth + 1)?, anchor),
            _ => return Err(UNSURE),
        };
        self.open_brackets = outer_brackets;
        if anchor != NO_ANCHOR {
            self.anchors.insert(anchor, (value.clone(), self.nodes - nodes_before));
        }
        Ok(Some(value))
    }

    fn mapping(&mut self, depth: usize) -> Evaluated {
        let mut entries = Vec::new();
        while let Some(key) = self.node(depth)? {
            if self.last_spanned_lines {
                return Err(UNSURE);
            }
            let key = key.to_word().map_err(|_| UNSURE)?;
            let value = self.node(depth)?.ok_or(UNSURE)?;
            if key == "<<" {
                entries.extend(value.as_entries().ok_or(UNSURE)?.iter().cloned());
            } else {
                entries.push((key, value));
            }
        }
        Ok(Value::object(entries))
    }
}

/// The value of a scalar without quotes.
fn plain_scalar(text: &str) -> Value {
    match text {
        "" | "~" | "null" | "Null" | "NULL" => return Value::null(),
        "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "true" | "True" | "TRUE" => return true.into(),
        "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" | "false" | "False" | "FALSE" => return false.into(),
        _ => {}
    }
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
    let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, "0"));
    // With a leading zero, the number may be octal.
    if is_digits(whole) && is_digits(fraction) && (whole == "0" || !whole.starts_with('0')) {
        return Value::number_literal(text);
    }
    let may_be_a_date = text.split_once('-').is_some_and(|(year, rest)| {
        year.len() == 4 && is_digits(year) && rest.starts_with(|c: char| c.is_ascii_digit())
    });
    let may_be_a_number = unsigned.starts_with(|c: char| c.is_ascii_digit() || c == '.')
        && (text.replace('_', "").parse::<f64>().is_ok()
            || ["0x", "0o", "0b", ".inf", ".nan"].iter().any(|start| unsigned.to_ascii_lowercase().starts_with(start)));
    if may_be_a_date || may_be_a_number || unsigned.is_empty() {
        Value::unsupported("a YAML date, unusual number or bare sign")
    } else {
        text.into()
    }
}
