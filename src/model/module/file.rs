//! One configuration file.

use super::ignore::{self, Ignore};
use crate::base::source::{Problem, SourceFile};
use crate::syntax::{self, Body, Document, SyntaxError};
use std::path::{Path, PathBuf};
use std::sync::Arc;

#[derive(Clone, Copy, Debug, Default)]
pub struct Dialect {
    pub is_json: bool,
    pub is_tofu: bool,
    pub is_override: bool,
}

impl Dialect {
    /// Nothing, unless the engine reads a file of this name as configuration.
    pub fn of(path: &Path) -> Option<Self> {
        Self::named(&path.file_name()?.to_string_lossy())
    }

    pub fn named(name: &str) -> Option<Self> {
        let native = name.strip_suffix(".json").unwrap_or(name);
        let (stem, extension) = native.rsplit_once('.').filter(|_| !name.starts_with('.'))?;
        matches!(extension, "tf" | "tofu").then(|| Self {
            is_json: native.len() < name.len(),
            is_tofu: extension == "tofu",
            is_override: stem == "override" || stem.ends_with("_override"),
        })
    }
}

/// How much of a file is kept. All of it is checked.
#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    Whole,
    /// What tells how a module is deployed, for one in which nothing will be evaluated.
    Settings,
    /// The `module` blocks alone.
    Calls,
}

impl Extent {
    fn test(self) -> fn(&str) -> bool {
        match self {
            Self::Whole => |_| true,
            Self::Settings => |kind| matches!(kind, "variable" | "terraform" | "provider"),
            Self::Calls => |kind| kind == "module",
        }
    }
}

#[derive(Debug)]
pub struct ConfigFile {
    /// In the module's folder, where it may be a link.
    pub path: PathBuf,
    pub source: Arc<SourceFile>,
    pub dialect: Dialect,
    /// OpenTofu reads the `.tofu` file of the same name in its place.
    pub is_hidden_from_tofu: bool,
    pub body: Body,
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
            syntax::outline_only(&document, extent.test())
        }?;
        Ok(Self { ignores: ignore::find(&source), path, source, dialect, is_hidden_from_tofu: false, body, document })
    }

    /// For a `.tofu` file, the `.tf` file that it hides.
    pub(super) fn hides(&self) -> Option<PathBuf> {
        let (own, other) = if self.dialect.is_json { (".tofu.json", ".tf.json") } else { (".tofu", ".tf") };
        Some(self.path.with_file_name(format!("{}{other}", self.path.file_name()?.to_str()?.strip_suffix(own)?)))
    }

    /// A value that could not be parsed when it was read, though the file had passed the check.
    pub fn late_problem(&self) -> Option<Problem> {
        self.document.fault().map(|error| error.in_file(&self.path, &self.source.text))
    }
}
