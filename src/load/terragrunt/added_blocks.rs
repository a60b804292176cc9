//! The top-level blocks of a configuration file that Terragrunt adds to a module.

use super::holes::HOLE;
use crate::model::module::Dialect;
use crate::syntax::{Token, TokenKind, tokens};

/// The blocks that a file can add to a module without changing what the module itself declares.
const ADDITIONS: [&str; 11] =
    ["check", "data", "ephemeral", "import", "locals", "module", "moved", "output", "removed", "resource", "variable"];

#[derive(Default)]
pub struct AddedBlocks {
    /// It has more than `terraform` and `provider` blocks, which affect no address.
    pub has_declarations: bool,
    /// It has `moved`, `import` or `removed` blocks, which can name the objects of any module below.
    pub has_addresses: bool,
    /// The sources of its module calls, with holes.
    pub sources: Vec<String>,
}

impl AddedBlocks {
    /// Returns `None` if the text may hold a block that we do not know. The text may have holes.
    pub fn of(text: &str, dialect: Dialect) -> Option<Self> {
        if dialect.is_json && !text.is_empty() { Self::of_json(text) } else { Self::of_tokens(text) }
    }

    fn of_json(text: &str) -> Option<Self> {
        let json: serde_json::Value = serde_json::from_str(text).ok()?;
        let mut blocks = Self::default();
        for kind in json.as_object()?.keys().filter(|key| *key != "//") {
            if !is_known(kind) {
                return None;
            }
            blocks.add(kind);
        }
        Some(blocks)
    }

    /// Text with holes may not parse, but it still splits into tokens.
    fn of_tokens(text: &str) -> Option<Self> {
        let tokens = tokens(text).ok()?;
        let mut blocks = Self::default();
        let mut depth = 0_usize;
        let mut current_block = None;
        for (position, token) in tokens.iter().enumerate() {
            match token.kind {
                TokenKind::Name if current_block.is_none() => {
                    let kind = token.text(text);
                    if !is_known(kind) {
                        return None;
                    }
                    blocks.add(kind);
                    current_block = Some(kind);
                }
                TokenKind::Name if depth == 1 && current_block == Some("module") && token.text(text) == "source" => {
                    if let Some(source) = assigned_text(tokens.get(position..)?, text)
                        && let Some(last) = blocks.sources.last_mut()
                    {
                        *last = source.to_owned();
                    }
                }
                TokenKind::Open(_) => depth += 1,
                TokenKind::Close(_) => {
                    depth = depth.checked_sub(1)?;
                    if depth == 0 {
                        current_block = None;
                    }
                }
                _ => {}
            }
        }
        Some(blocks)
    }

    fn add(&mut self, kind: &str) {
        if kind == "module" {
            // The source is unknown until we meet it.
            self.sources.push(HOLE.to_owned());
        }
        self.has_addresses |= matches!(kind, "moved" | "import" | "removed");
        self.has_declarations |= ADDITIONS.contains(&kind);
    }
}

fn is_known(kind: &str) -> bool {
    ADDITIONS.contains(&kind) || matches!(kind, "terraform" | "provider")
}

/// The text between the quotes, if the tokens start with `name = "text"`.
fn assigned_text<'t>(tokens: &[Token], text: &'t str) -> Option<&'t str> {
    let [_, _, open, inner, close, ..] = tokens else { return None };
    match (open.kind, inner.kind, close.kind) {
        (TokenKind::QuoteOpen, TokenKind::Text, TokenKind::QuoteClose) => Some(inner.text(text)),
        _ => None,
    }
}
