//! Blocks and literals, before any layout is chosen.

use serde_json::Value as Json;

#[derive(Clone, Default)]
pub struct Block {
    pub head: String,
    pub arguments: Vec<(String, String)>,
    pub nested: Vec<Block>,
}

impl Block {
    pub fn new(head: impl Into<String>) -> Self {
        Self { head: head.into(), ..Self::default() }
    }

    pub fn named(kind: &str, name: &str) -> Self {
        Self::new(format!("{kind} \"{name}\""))
    }

    pub fn resource(name: &str) -> Self {
        Self::named("resource \"terraform_data\"", name)
    }

    pub fn with(mut self, name: &str, value: impl Into<String>) -> Self {
        self.arguments.push((name.to_owned(), value.into()));
        self
    }

    pub fn with_some(self, name: &str, value: Option<impl Into<String>>) -> Self {
        match value {
            Some(value) => self.with(name, value),
            None => self,
        }
    }
}

pub fn quoted(text: &str) -> String {
    // `$$${` would be ambiguous, so the first of two dollars is spelled by number.
    Json::from(text).to_string().replace("$$", r"\u0024$").replace("${", "$${").replace("%{", "%%{")
}

pub fn literal(value: &Json) -> String {
    match value {
        Json::String(text) => quoted(text),
        Json::Array(items) => format!("[{}]", items.iter().map(literal).collect::<Vec<_>>().join(", ")),
        Json::Object(fields) if !fields.is_empty() => {
            let fields: Vec<_> =
                fields.iter().map(|(name, item)| format!("{} = {}", object_key(name), literal(item))).collect();
            format!("{{ {} }}", fields.join(", "))
        }
        _ => value.to_string(),
    }
}

fn object_key(key: &str) -> String {
    let is_plain = !key.is_empty() && key.bytes().all(|byte| byte.is_ascii_lowercase());
    if is_plain { key.to_owned() } else { quoted(key) }
}

pub fn heredoc(line: &str) -> String {
    format!("<<-EOT\n    first\n      {line}\n  EOT")
}
