//! `yamlencode`, for values whose strings each stay on one line.

use super::args::only;
use crate::eval::value::{Data, Evaluated, Failure, Value};

const UNSURE: Failure = Failure::Unsure("`yamlencode` of a long, multi-line or unusual string");
/// Past this column, the engine breaks a string at its next space.
const LINE_WIDTH: usize = 80;
/// The engine puts a longer key on a line of its own.
const LONGEST_KEY: usize = 128;
pub const INDENT: usize = 2;

pub fn encode(args: &[Value]) -> Evaluated {
    let value = only(args)?;
    let mut writer = Writer::default();
    writer.value(value, 0)?;
    // A document that is one unquoted word gets an end marker.
    let is_unquoted = matches!(value.data, Data::Null(_) | Data::Bool(_) | Data::Number(_));
    Ok((writer.text + if is_unquoted { "\n...\n" } else { "\n" }).into())
}

#[derive(Default)]
struct Writer {
    text: String,
    /// Where the last line starts in `text`.
    line_start: usize,
}

impl Writer {
    /// Starts on the current line. Any further lines get this indent.
    fn value(&mut self, value: &Value, indent: usize) -> Evaluated<()> {
        match &value.data {
            Data::Null(_) => self.text.push_str("null"),
            Data::String(text) => {
                self.quoted(text)?;
                if text.contains(' ') && self.text.len() - self.line_start > LINE_WIDTH {
                    return Err(UNSURE);
                }
            }
            Data::Seq(..) if value.width() == 0 => self.text.push_str("[]"),
            Data::Map(..) if value.width() == 0 => self.text.push_str("{}"),
            Data::Seq(_, items) => {
                for (position, item) in items.iter().enumerate() {
                    if position > 0 {
                        self.new_line(indent);
                    }
                    self.text.push_str("- ");
                    self.value(item, indent + INDENT)?;
                }
            }
            Data::Map(_, entries) => {
                for (position, (key, item)) in entries.iter().enumerate() {
                    if position > 0 {
                        self.new_line(indent);
                    }
                    self.entry(key, item, indent)?;
                }
            }
            _ => self.text.push_str(&value.to_text()?),
        }
        Ok(())
    }

    fn entry(&mut self, key: &str, value: &Value, indent: usize) -> Evaluated<()> {
        if key.len() > LONGEST_KEY {
            return Err(UNSURE);
        }
        self.quoted(key)?;
        self.text.push(':');
        // The dashes of a list stand right under its key.
        let indent = if value.as_items().is_some() { indent } else { indent + INDENT };
        if value.width() == 0 {
            self.text.push(' ');
        } else {
            self.new_line(indent);
        }
        self.value(value, indent)
    }

    fn quoted(&mut self, text: &str) -> Evaluated<()> {
        self.text.push('"');
        for c in text.chars() {
            match c {
                '"' | '\\' => self.text.extend(['\\', c]),
                // These ranges leave out control characters, line separators and others that the engine escapes.
                ' '..='~' | '\u{a1}'..='\u{2027}' | '\u{202a}'..='\u{d7ff}' => self.text.push(c),
                _ => return Err(UNSURE),
            }
        }
        self.text.push('"');
        Ok(())
    }

    fn new_line(&mut self, indent: usize) {
        self.text.push('\n');
        self.line_start = self.text.len();
        self.text.extend(std::iter::repeat_n(' ', indent));
    }
}
