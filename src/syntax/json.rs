//! The JSON syntax, read into the same tree. It is never edited, so all spans are the file's start.

use super::ast::*;
use super::deferred::Deferred;
use super::{SyntaxError, parse_expr, parse_template};
use crate::base::limits::MAX_TOKENS;
use crate::base::source::{BYTE_ORDER_MARK, FileId, Span};
use serde::de::{self, Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

/// Arguments whose strings are addresses or types, not templates.
const BARE_ARGUMENTS: [&str; 2] = ["depends_on", "replace_triggered_by"];
const MAX_DEPTH: usize = 128;

/// An object's members in order. Names may repeat, as they do for several blocks of one kind.
struct Members<'a>(Vec<(String, &'a RawValue)>);

impl<'de> Deserialize<'de> for Members<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct InOrder;
        impl<'de> Visitor<'de> for InOrder {
            type Value = Members<'de>;

            fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str("an object")
            }

            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
                std::iter::from_fn(|| map.next_entry().transpose()).collect::<Result<_, _>>().map(Members)
            }
        }
        deserializer.deserialize_map(InOrder)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Strings {
    Literal,
    Template,
    Expression,
}

type Read<T> = Result<T, serde_json::Error>;

pub fn parse_json_config(file: FileId, text: &str) -> Result<Body, SyntaxError> {
    let is_list = text.trim_start_matches(BYTE_ORDER_MARK).trim_start().starts_with('[');
    let objects: Vec<Members<'_>> = if is_list { read(text)? } else { vec![read(text)?] };
    let lower = || {
        let mut body = Body::default();
        for (kind, content) in objects.into_iter().flat_map(|members| members.0) {
            let labels = match kind.as_str() {
                "resource" | "data" | "ephemeral" => 2,
                "module" | "variable" | "output" | "provider" | "check" => 1,
                "locals" | "terraform" | "moved" | "import" | "removed" => 0,
                _ => continue,
            };
            let block = Block {
                kind: kind.into(),
                labels: Vec::new(),
                body: Body::default().into(),
                span: Span::new(file, 0..0),
            };
            blocks(&block, labels, content, &mut body.blocks)?;
        }
        Ok(body)
    };
    lower().map_err(invalid)
}

pub fn parse_json_variables(text: &str) -> Result<Body, SyntaxError> {
    attributes(read::<Members<'_>>(text)?.0, Span::new(FileId::DETACHED, 0..0), |_| Strings::Literal).map_err(invalid)
}

/// The quotes, and all that stands outside them.
pub fn json_signs(text: &str) -> impl Iterator<Item = u8> {
    let (mut is_quoted, mut is_escaped) = (false, false);
    text.bytes().filter(move |byte| {
        let is_quote = *byte == b'"' && !is_escaped;
        (is_quoted, is_escaped) = (is_quoted != is_quote, *byte == b'\\' && !is_escaped);
        is_quote || !is_quoted
    })
}

/// About as many as the same value has in the native syntax. A tree's memory grows with it.
pub fn json_tokens(text: &str) -> usize {
    json_signs(text).map(|sign| usize::from(sign == b'"') + 2 * usize::from(b",:[{".contains(&sign))).sum()
}

fn invalid(_: serde_json::Error) -> SyntaxError {
    SyntaxError::new(0, "a block or a template in this JSON file is not valid")
}

fn read<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T, SyntaxError> {
    if json_tokens(text) > MAX_TOKENS {
        return Err(SyntaxError::too_long(0));
    }
    serde_json::from_str(text.trim_start_matches(BYTE_ORDER_MARK)).map_err(|error| {
        let offset: usize = text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
        let at =
            (0..error.column()).map(|back| offset + error.column() - 1 - back).find(|at| text.is_char_boundary(*at));
        // Only a message about the type would quote a value, which may be a secret.
        let why = if error.is_data() { "expected an object".to_owned() } else { error.to_string() };
        SyntaxError::new(
            at.unwrap_or(offset),
            format!("invalid JSON: {}", why.split(" at line").next().unwrap_or_default()),
        )
    })
}

fn blocks(outline: &Block, labels_left: usize, content: &RawValue, found: &mut Vec<Block>) -> Read<()> {
    let objects: Vec<Members<'_>> = match content.get().as_bytes().first() {
        Some(b'[') => serde_json::from_str(content.get())?,
        Some(b'n') => Vec::new(),
        _ => vec![serde_json::from_str(content.get())?],
    };
    for Members(members) in objects {
        if labels_left == 0 {
            let body = attributes(members, outline.span, |name| match (outline.kind.as_str(), name) {
                ("variable", "type") | ("moved" | "import" | "removed", "from" | "to") => Strings::Expression,
                ("variable" | "terraform", _) | ("output", "description") => Strings::Literal,
                (_, name) if BARE_ARGUMENTS.contains(&name) => Strings::Expression,
                _ => Strings::Template,
            })?;
            found.push(Block { body: body.into(), ..outline.clone() });
            continue;
        }
        for (label, inner) in members.into_iter().filter(|(label, _)| label != "//") {
            let mut labelled = outline.clone();
            labelled.labels.push(label.into());
            blocks(&labelled, labels_left - 1, inner, found)?;
        }
    }
    Ok(())
}

fn attributes(members: Vec<(String, &RawValue)>, span: Span, strings: impl Fn(&str) -> Strings) -> Read<Body> {
    let attributes = members.into_iter().filter(|(name, _)| name != "//").map(|(name, json)| {
        Ok(Attribute { value: Deferred::Built(Box::new(expr(json, strings(&name), 0)?)), name: name.into(), span })
    });
    Ok(Body::new(attributes.collect::<Read<_>>()?, Vec::new()))
}

fn expr(json: &RawValue, strings: Strings, depth: usize) -> Read<Expr> {
    let json = json.get();
    let kind = match json.as_bytes().first() {
        _ if depth > MAX_DEPTH => return Err(de::Error::custom("nested too deeply")),
        Some(b'"') => return string(serde_json::from_str(json)?, strings),
        Some(b'n') => ExprKind::Null,
        Some(b't' | b'f') => ExprKind::Bool(json == "true"),
        Some(b'[') => {
            let items: Vec<&RawValue> = serde_json::from_str(json)?;
            ExprKind::Tuple(items.into_iter().map(|item| expr(item, strings, depth + 1)).collect::<Read<_>>()?)
        }
        Some(b'{') => {
            let items = serde_json::from_str::<Members<'_>>(json)?.0.into_iter().map(|(name, value)| {
                let bare = strings == Strings::Template && BARE_ARGUMENTS.contains(&name.as_str());
                let read = |strings| expr(value, strings, depth + 1);
                let value = match read(if bare { Strings::Expression } else { strings }) {
                    // In a nested block this is a comment, and only a schema tells a block from an object.
                    Err(_) if name == "//" && value.get().starts_with('"') => read(Strings::Literal),
                    value => value,
                };
                Ok((string(name, strings)?, value?))
            });
            ExprKind::Object(items.collect::<Read<_>>()?)
        }
        _ => ExprKind::Number(json.into()),
    };
    Ok(detached(kind))
}

fn string(text: String, strings: Strings) -> Read<Expr> {
    match strings {
        Strings::Literal => Ok(detached(ExprKind::String(text.into()))),
        Strings::Template if text.is_ascii() && !text.contains('{') => Ok(detached(ExprKind::String(text.into()))),
        Strings::Template => parse_template(&text),
        Strings::Expression => parse_expr(&text).or_else(|_| parse_template(&text)),
    }
    .map_err(|error| de::Error::custom(error.message))
}

fn detached(kind: ExprKind) -> Expr {
    Expr { kind, span: Span::new(FileId::DETACHED, 0..0) }
}
