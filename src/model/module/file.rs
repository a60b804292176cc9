//! One configuration file.

use super::ignore::{self, Ignore};
use crate::base::source::{Problem, SourceFile};
use crate::syntax::{self, Body, Document, SyntaxError};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// What a configuration file's name says about it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Dialect {
    pub is_json: bool,
    pub is_tofu: bool,
    pub is_override: bool,
}

impl Dialect {
    /// Returns `None` if the engine does not read a file of this name as configuration.
    pub fn of(path: &Path) -> Option<Self> {
        Self::named(&path.file_name()?.to_string_lossy())
    }

    pub fn named(name: &str) -> Option<Self> {
        if name.starts_with('.') {
            return None;
        }
        let without_json = name.strip_suffix(".json");
        let (stem, extension) = without_json.unwrap_or(name).rsplit_once('.')?;
        if !matches!(extension, "tf" | "tofu") {
            return None;
        }
        Some(Self {
            is_json: without_json.is_some(),
            is_tofu: extension == "tofu",
            is_override: stem == "override" || stem.ends_with("_override"),
        })
    }
}

/// Which of a file's top-level blocks are kept. The syntax of the whole file is checked in any case.
#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    Whole,
    /// The blocks that tell how a module is deployed. That is enough for one in which nothing will be evaluated.
    Settings,
    /// The `module` blocks alone.
    Calls,
}

impl Extent {
    /// Tells by a block's kind whether it is kept.
    fn block_filter(self) -> fn(&str) -> bool {
        match self {
            Self::Whole => |_| true,
            Self::Settings => |kind| matches!(kind, "variable" | "terraform" | "provider"),
            Self::Calls => |kind| kind == "module",
        }
    }
}

/// A clone shares the values that have been parsed so far.
#[derive(Clone, Debug)]
pub struct ConfigFile {
    /// The path in the module's folder, which may be a link.
    pub path: PathBuf,
    pub source: Arc<SourceFile>,
    pub dialect: Dialect,
    /// Whether OpenTofu reads a `.tofu` file of the same name in its place.
    pub is_hidden_from_tofu: bool,
    pub body: Arc<Body>,
    pub(super) ignores: Vec<Ignore>,
    document: Arc<Document>,
}

impl ConfigFile {
    pub fn parse(
        path: PathBuf,
        dialect: Dialect,
        source: Arc<SourceFile>,
        extent: Extent,
    ) -> Result<Self, SyntaxError> {
        let document = Document::new(source.id, Arc::clone(&source.text));
        let body = if dialect.is_json {
            syntax::parse_json_config(source.id, &source.text)
        } else {
            syntax::outline_only(&document, extent.block_filter())
        };
        let body = Arc::new(body?);
        Ok(Self { ignores: ignore::find(&source), path, source, dialect, is_hidden_from_tofu: false, body, document })
    }

    /// For a `.tofu` file, the `.tf` file that it hides.
    pub(super) fn hidden_twin(&self) -> Option<PathBuf> {
        let (tofu, tf) = if self.dialect.is_json { (".tofu.json", ".tf.json") } else { (".tofu", ".tf") };
        let stem = self.path.file_name()?.to_str()?.strip_suffix(tofu)?;
        Some(self.path.with_file_name(format!("{stem}{tf}")))
    }

    /// Values are parsed when they are first read. This reports one that failed then, after the file passed its check.
    pub fn late_problem(&self) -> Option<Problem> {
        self.document.fault().map(|error| error.in_file(&self.path, &self.source.text))
    }
}
