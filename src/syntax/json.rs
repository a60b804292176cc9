//! Reads the JSON syntax into the same blocks and expressions as the native one. JSON is never edited, so its blocks
//! and arguments all have an empty span at the start of the file.

use super::error::{Parsed, SyntaxError};
use super::parse::{parse_expr, parse_template};
use super::skeleton::{Attribute, Block, Body};
use super::tree::{Expr, ExprKind};
use crate::base::limits::MAX_TOKENS;
use crate::base::source::{BYTE_ORDER_MARK, FileId, Span, Word};
use serde::de::{self, Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;
use std::marker::PhantomData;
use std::ops::Range;

/// Arguments whose strings are addresses, not templates.
const ADDRESS_ARGUMENTS: [&str; 2] = ["depends_on", "replace_triggered_by"];
/// A member with this name is a comment.
const COMMENT: &str = "//";
const MAX_DEPTH: usize = 128;

/// An object's members in order. Names may repeat, as they do for several blocks of one kind.
struct Members<'a, Name = String>(Vec<(Name, &'a RawValue)>);

impl<'de, Name: Deserialize<'de>> Deserialize<'de> for Members<'de, Name> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct InOrder<Name>(PhantomData<Name>);
        impl<'de, Name: Deserialize<'de>> Visitor<'de> for InOrder<Name> {
            type Value = Members<'de, Name>;

            fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str("an object")
            }

            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
                let mut members = Vec::new();
                while let Some(member) = map.next_entry()? {
                    members.push(member);
                }
                Ok(Members(members))
            }
        }
        deserializer.deserialize_map(InOrder(PhantomData))
    }
}

/// How the strings in a value are read.
#[derive(Clone, Copy, PartialEq)]
enum Strings {
    Literal,
    Template,
    /// As native syntax, such as an address or a type.
    Expression,
}

/// Parses a `.tf.json` file. Blocks of unknown kinds are left out.
pub fn parse_json_config(file: FileId, text: &str) -> Parsed<Body> {
    let is_list = text.trim_start_matches(BYTE_ORDER_MARK).trim_start().starts_with('[');
    let objects: Vec<Members<'_>> = if is_list { read_file(text)? } else { vec![read_file(text)?] };
    let mut blocks = Vec::new();
    for (kind, content) in objects.into_iter().flat_map(|members| members.0) {
        let label_count = match kind.as_str() {
            "resource" | "data" | "ephemeral" => 2,
            "module" | "variable" | "output" | "provider" | "check" => 1,
            "locals" | "terraform" | "moved" | "import" | "removed" => 0,
            _ => continue,
        };
        let kind = BlockKind { name: &kind, label_count, span: Span::new(file, 0..0) };
        kind.read_blocks(&[], content, &mut blocks).map_err(invalid_content)?;
    }
    Ok(Body::new(Vec::new(), blocks))
}

/// Parses a `.tfvars.json` file.
pub fn parse_json_variables(text: &str) -> Parsed<Body> {
    let span = Span::new(FileId::DETACHED, 0..0);
    read_body(read_file(text)?, span, |_| Strings::Literal).map_err(invalid_content)
}

/// Where each name of a `.tfvars.json` file stands, with its quotes.
pub fn json_variable_names(text: &str) -> Vec<(String, Range<usize>)> {
    let Ok(Members::<&RawValue>(members)) = read_file(text) else { return Vec::new() };
    let place = |(name, _): (&RawValue, _)| {
        let start = name.get().as_ptr().addr().checked_sub(text.as_ptr().addr())?;
        Some((serde_json::from_str(name.get()).ok()?, start..start + name.get().len()))
    };
    members.into_iter().filter_map(place).collect()
}

/// The bytes of a JSON text without the contents of its strings. The quotes themselves are kept.
pub fn json_signs(text: &str) -> impl Iterator<Item = u8> {
    let mut is_in_string = false;
    let mut is_escaped = false;
    text.bytes().filter(move |byte| {
        let is_quote = *byte == b'"' && !is_escaped;
        if is_quote {
            is_in_string = !is_in_string;
        }
        is_escaped = *byte == b'\\' && !is_escaped;
        is_quote || !is_in_string
    })
}

/// About as many tokens as the same value has in the native syntax. The memory that a tree needs grows with this.
pub fn json_tokens(text: &str) -> usize {
    let tokens_for = |sign: u8| match sign {
        b'"' => 1,
        b',' | b':' | b'[' | b'{' => 2,
        _ => 0,
    };
    json_signs(text).map(tokens_for).sum()
}

fn read_file<'a, T: Deserialize<'a>>(text: &'a str) -> Parsed<T> {
    if json_tokens(text) > MAX_TOKENS {
        return Err(SyntaxError::too_long(0));
    }
    serde_json::from_str(text.trim_start_matches(BYTE_ORDER_MARK)).map_err(|error| invalid_json(text, &error))
}

fn invalid_json(text: &str, error: &serde_json::Error) -> SyntaxError {
    let earlier_lines = text.split_inclusive('\n').take(error.line().saturating_sub(1));
    let line_start: usize = earlier_lines.map(str::len).sum();
    // The column counts bytes from 1, and may point into a character.
    let offset = (line_start..line_start + error.column()).rfind(|offset| text.is_char_boundary(*offset));
    // serde's message about a wrong type quotes the value, which may be a secret.
    let message = if error.is_data() { "expected an object".to_owned() } else { error.to_string() };
    let without_position = message.split(" at line").next().unwrap_or_default();
    SyntaxError::new(offset.unwrap_or(line_start), format!("invalid JSON: {without_position}"))
}

/// The position in such an error is within a part of the file, and so of no use.
fn invalid_content(_: serde_json::Error) -> SyntaxError {
    SyntaxError::new(0, "a block or a template in this JSON file is not valid")
}

/// A kind of top-level block. JSON nests one object for each of its labels.
struct BlockKind<'a> {
    name: &'a str,
    label_count: usize,
    span: Span,
}

impl BlockKind<'_> {
    /// Adds the blocks in `content` to `found`. `labels` are those on the way to `content`.
    fn read_blocks(&self, labels: &[Word], content: &RawValue, found: &mut Vec<Block>) -> serde_json::Result<()> {
        let objects: Vec<Members<'_>> = match content.get().as_bytes().first() {
            Some(b'[') => serde_json::from_str(content.get())?,
            Some(b'n') => Vec::new(),
            _ => vec![serde_json::from_str(content.get())?],
        };
        for members in objects {
            if labels.len() == self.label_count {
                let body = read_body(members, self.span, |argument| self.strings_in(argument))?.into();
                found.push(Block { kind: self.name.into(), labels: labels.to_vec(), body, span: self.span });
                continue;
            }
            for (label, inner) in members.0 {
                if label != COMMENT {
                    self.read_blocks(&[labels, &[label.into()]].concat(), inner, found)?;
                }
            }
        }
        Ok(())
    }

    fn strings_in(&self, argument: &str) -> Strings {
        match (self.name, argument) {
            ("variable", "type") | ("moved" | "import" | "removed", "from" | "to") => Strings::Expression,
            ("variable" | "terraform", _) | ("output", "description") => Strings::Literal,
            (_, argument) if ADDRESS_ARGUMENTS.contains(&argument) => Strings::Expression,
            _ => Strings::Template,
        }
    }
}

/// Every member becomes an argument, since only a provider's schema could tell which are nested blocks.
fn read_body(members: Members<'_>, span: Span, strings_in: impl Fn(&str) -> Strings) -> serde_json::Result<Body> {
    let mut attributes = Vec::new();
    for (name, json) in members.0 {
        if name != COMMENT {
            let value = read_value(json, strings_in(&name), 0)?;
            attributes.push(Attribute::from_json(name.into(), span, value));
        }
    }
    Ok(Body::new(attributes, Vec::new()))
}

fn read_value(json: &RawValue, strings: Strings, depth: usize) -> serde_json::Result<Expr> {
    if depth > MAX_DEPTH {
        return Err(de::Error::custom("nested too deeply"));
    }
    let json = json.get();
    let kind = match json.as_bytes().first() {
        Some(b'"') => return read_string(serde_json::from_str(json)?, strings),
        Some(b'n') => ExprKind::Null,
        Some(b't') => ExprKind::Bool(true),
        Some(b'f') => ExprKind::Bool(false),
        Some(b'[') => {
            let items: Vec<&RawValue> = serde_json::from_str(json)?;
            let items = items.into_iter().map(|item| read_value(item, strings, depth + 1));
            ExprKind::Tuple(items.collect::<Result<_, _>>()?)
        }
        Some(b'{') => {
            let Members(members) = serde_json::from_str(json)?;
            let items = members.into_iter().map(|(name, value)| read_member(name, value, strings, depth + 1));
            ExprKind::Object(items.collect::<Result<_, _>>()?)
        }
        _ => ExprKind::Number(json.into()),
    };
    Ok(detached(kind))
}

/// The key and the value of one member of an object. The object may really be a nested block, such as `lifecycle`.
fn read_member(name: String, json: &RawValue, strings: Strings, depth: usize) -> serde_json::Result<(Expr, Expr)> {
    let holds_addresses = strings == Strings::Template && ADDRESS_ARGUMENTS.contains(&name.as_str());
    let mut value = read_value(json, if holds_addresses { Strings::Expression } else { strings }, depth);
    // A comment in a nested block need not be a valid template.
    if value.is_err() && name == COMMENT && json.get().starts_with('"') {
        value = read_value(json, Strings::Literal, depth);
    }
    Ok((read_string(name, strings)?, value?))
}

fn read_string(text: String, strings: Strings) -> serde_json::Result<Expr> {
    let is_plain_text = text.is_ascii() && !text.contains('{');
    let parsed = match strings {
        Strings::Template if !is_plain_text => parse_template(&text),
        Strings::Template | Strings::Literal => Ok(detached(ExprKind::String(text.into()))),
        Strings::Expression => parse_expr(&text).or_else(|_| parse_template(&text)),
    };
    parsed.map_err(|error| de::Error::custom(error.message))
}

fn detached(kind: ExprKind) -> Expr {
    Expr { kind, span: Span::new(FileId::DETACHED, 0..0) }
}
