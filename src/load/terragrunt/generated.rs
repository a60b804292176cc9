//! The files that `generate` and `remote_state` write.

use super::config::Config;
use super::constructs::{Effects, Reach};
use super::sketch::HOLE;
use super::source::ending;
use crate::eval::value::{Entries, Value};
use crate::load::var_files::VarFile;
use crate::model::module::Dialect;
use crate::syntax::{Token, TokenKind, tokens};
use std::path::PathBuf;

const IN_GENERATE: [&str; 8] =
    ["comment_prefix", "contents", "disable", "disable_signature", "hcl_fmt", "if_disabled", "if_exists", "path"];
const IN_REMOTE_STATE: [&str; 6] =
    ["backend", "config", "disable_dependency_optimization", "disable_init", "encryption", "generate"];
/// The blocks that a file can add to a module without changing what the module declares.
const ADDITIONS: [&str; 11] =
    ["check", "data", "ephemeral", "import", "locals", "module", "moved", "output", "removed", "resource", "variable"];

pub struct Generated {
    /// Relative to the module, or absolute.
    pub path: PathBuf,
    /// With holes.
    pub text: String,
    /// A file that is there already stays.
    pub gives_way: bool,
}

impl Effects {
    pub(super) fn add_generate_map(&mut self, config: &Config<'_>, all: &Value) {
        match all.as_entries() {
            Some(all) => {
                all.iter().for_each(|(name, one)| self.add_generate(config, &format!("`generate.{name}`"), one))
            }
            None if all.is_null() => {}
            None => self.doubt("`generate`", Reach::Files),
        }
    }

    pub(super) fn add_generate(&mut self, config: &Config<'_>, title: &str, settings: &Value) {
        let Some(settings) = self.understood(title, settings, &IN_GENERATE) else { return };
        let is_off = settings.get("disable").is_some_and(|disable| disable.to_bool() == Ok(true));
        let removes = settings.get("if_disabled").is_some_and(|action| action.as_str() != Some("skip"));
        if is_off && !removes {
            return;
        }
        let text = settings.get("contents").map(|contents| config.reading.sketch_of(contents));
        self.add_generated(title, settings, text.unwrap_or_default(), !removes);
    }

    pub(super) fn add_remote_state(&mut self, settings: &Value) {
        let title = "`remote_state`";
        let file = self.understood(title, settings, &IN_REMOTE_STATE).and_then(|settings| settings.get("generate"));
        if let Some(file) = file.and_then(|file| self.understood(title, file, &IN_GENERATE)) {
            // It holds the backend alone.
            self.add_generated(title, file, String::new(), true);
        }
    }

    /// Nothing for null, or with a doubt if the settings are not all among the `known`.
    fn understood<'v>(&mut self, title: &str, settings: &'v Value, known: &[&str]) -> Option<&'v Entries> {
        let entries = settings.as_entries().filter(|entries| entries.keys().all(|name| known.contains(&name.as_str())));
        if entries.is_none() && !settings.is_null() {
            self.doubt(title, Reach::Files);
        }
        entries
    }

    fn add_generated(&mut self, title: &str, settings: &Entries, text: String, removes_nothing: bool) {
        let Some(path) = settings.get("path").and_then(Value::as_str).map(PathBuf::from) else {
            return self.doubt(format!("the path of {title}"), Reach::Files);
        };
        if let Some(dialect) = Dialect::of(&path) {
            match Blocks::of(&text, dialect) {
                Some(blocks) => self.calls.extend(blocks.sources.iter().map(|source| ending(source))),
                None => self.doubt(format!("the contents of {title}"), Reach::Files),
            }
        } else if path.to_string_lossy().contains(".tfvars") {
            self.add_variable_file(title, &VarFile::parse(&path, Ok(text.clone())));
        }
        let skips = settings.get("if_exists").and_then(Value::as_str) == Some("skip");
        self.generated.push(Generated { path, text, gives_way: skips && removes_nothing });
    }

    /// Other variable files count only through `extra_arguments`, which is a doubt of its own.
    fn add_variable_file(&mut self, title: &str, file: &VarFile) {
        if file.automatic_rank().is_none() {
            return;
        }
        if file.values.is_err() || file.names.iter().any(|name| name.contains(HOLE)) {
            return self.doubt(title, Reach::Inputs);
        }
        for name in &file.names {
            self.doubt(title, Reach::Variable(name.clone()));
        }
    }
}

/// The top-level blocks of a configuration file that Terragrunt adds.
#[derive(Default)]
pub struct Blocks {
    /// It has more than `terraform` and `provider` blocks, which bear on no address.
    pub has_declarations: bool,
    /// It has `moved`, `import` or `removed` blocks, which can name the objects of any module below.
    pub has_addresses: bool,
    /// Those of its module calls, with holes.
    pub sources: Vec<String>,
}

impl Blocks {
    /// Nothing if the text, which may have holes, may hold a block that we do not know.
    pub fn of(text: &str, dialect: Dialect) -> Option<Self> {
        let mut blocks = Self::default();
        if dialect.is_json && !text.is_empty() {
            let json: serde_json::Value = serde_json::from_str(text).ok()?;
            for kind in json.as_object()?.keys().filter(|key| *key != "//") {
                blocks.add(kind)?;
            }
            return Some(blocks);
        }
        let tokens = tokens(text).ok()?;
        let (mut depth, mut kind) = (0_usize, None);
        for (at, token) in tokens.iter().enumerate() {
            match token.kind {
                TokenKind::Name if kind.is_none() => {
                    kind = Some(token.text(text));
                    blocks.add(token.text(text))?;
                }
                TokenKind::Name if depth == 1 && kind == Some("module") && token.text(text) == "source" => {
                    if let Some((source, last)) = assigned_text(tokens.get(at..)?, text).zip(blocks.sources.last_mut())
                    {
                        *last = source.to_owned();
                    }
                }
                TokenKind::Open(_) => depth += 1,
                TokenKind::Close(_) => {
                    depth = depth.checked_sub(1)?;
                    if depth == 0 {
                        kind = None;
                    }
                }
                _ => {}
            }
        }
        Some(blocks)
    }

    fn add(&mut self, kind: &str) -> Option<()> {
        if kind == "module" {
            self.sources.push(HOLE.to_owned());
        }
        let is_addition = ADDITIONS.contains(&kind);
        self.has_addresses |= matches!(kind, "moved" | "import" | "removed");
        self.has_declarations |= is_addition;
        (is_addition || matches!(kind, "terraform" | "provider")).then_some(())
    }
}

/// The text in `name = "text"`, if the tokens start so.
fn assigned_text<'t>(tokens: &[Token], text: &'t str) -> Option<&'t str> {
    let [_, _, open, inner, close, ..] = tokens else { return None };
    let is_plain =
        [open.kind, inner.kind, close.kind] == [TokenKind::QuoteOpen, TokenKind::Text, TokenKind::QuoteClose];
    is_plain.then(|| inner.text(text))
}
