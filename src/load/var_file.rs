//! One variable file.

use super::conventions::{LAYER_OR_ENVIRONMENT_STEMS, SHARED_LAYER_STEMS};
use super::tracked_files::TrackedFiles;
use crate::base::paths::holds_json;
use crate::base::source::{FileId, Problem};
use crate::eval::constant;
use crate::eval::value::Entries;
use crate::files::Unreadable;
use crate::syntax::{parse_body, parse_json_variables};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

pub struct VarFile {
    pub path: PathBuf,
    pub values: Result<Entries, Problem>,
    /// The variables that it sets, or seems to set if it does not parse.
    pub names: BTreeSet<String>,
    /// It could not be opened, so it may set anything.
    pub is_closed: bool,
    /// It holds something that looks like a path to a parent folder.
    pub may_climb: bool,
    /// `prod` for `prod.tfvars` and for `prod.auto.tfvars.json`.
    pub stem: String,
}

/// The order in which the engine reads the automatic files. Each holds the file's name.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub enum AutomaticRank<'a> {
    /// `terraform.tfvars`, with or without `.json`.
    Default(&'a [u8]),
    /// `*.auto.tfvars`, with or without `.json`.
    Auto(&'a [u8]),
}

impl VarFile {
    pub fn read(files: &TrackedFiles<'_>, path: &Path) -> Self {
        Self::parse(path, files.text(path))
    }

    pub fn parse(path: &Path, text: Result<String, Unreadable>) -> Self {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let (values, text) = match text {
            Ok(text) => (values_in(path, &text), Some(text)),
            Err(Unreadable { problem, rough_text }) => (Err(problem), rough_text),
        };
        let is_closed = text.is_none();
        let text = text.unwrap_or_default();
        let names = match &values {
            Ok(values) => values.keys().map(ToString::to_string).collect(),
            Err(_) => names_in_broken(&text),
        };
        let may_climb = text.contains("../") || text.contains("..\"");
        Self { path: path.to_owned(), values, names, is_closed, may_climb, stem: stem_of(&name).to_owned() }
    }

    /// For a file that the user named, where a mistake must stop the run.
    pub fn require_valid(self) -> Result<Self, Problem> {
        match self.values {
            Ok(_) => Ok(self),
            Err(problem) => Err(problem),
        }
    }

    /// Returns `None` if the engine reads the file only when it is passed with `-var-file`.
    pub fn automatic_rank(&self) -> Option<AutomaticRank<'_>> {
        let name = self.path.file_name()?.as_encoded_bytes();
        let without_json = name.strip_suffix(b".json").unwrap_or(name);
        if without_json == b"terraform.tfvars" {
            Some(AutomaticRank::Default(name))
        } else if without_json.ends_with(b".auto.tfvars") {
            Some(AutomaticRank::Auto(name))
        } else {
            None
        }
    }

    pub fn is_automatic_in(&self, dir: &Path) -> bool {
        self.automatic_rank().is_some() && self.path.parent() == Some(dir)
    }

    /// Whether its name says that it is passed together with other files.
    pub fn is_shared_layer(&self) -> bool {
        SHARED_LAYER_STEMS.contains(&self.stem.as_str())
    }

    /// Whether the name of a shared layer may also be that of an environment.
    pub fn may_be_an_environment(&self) -> bool {
        LAYER_OR_ENVIRONMENT_STEMS.contains(&self.stem.as_str())
    }
}

fn values_in(path: &Path, text: &str) -> Result<Entries, Problem> {
    let parsed = if holds_json(path) { parse_json_variables(text) } else { parse_body(FileId::DETACHED, text) };
    let body = parsed.map_err(|error| error.in_file(path, text))?;
    Ok(body.attributes.iter().map(|attribute| (attribute.name.clone(), constant(attribute.value()))).collect())
}

/// Takes whatever stands before `=` or `:` on a line for a name.
fn names_in_broken(text: &str) -> BTreeSet<String> {
    let assignments = text.lines().filter_map(|line| line.split_once(['=', ':']));
    assignments.map(|(name, _)| name.trim_matches([' ', '\t', '"', '{', '\u{feff}', '\u{fffd}']).to_owned()).collect()
}

fn stem_of(name: &str) -> &str {
    let stem = name.rsplit_once(".tfvars").map_or(name.trim_end_matches(".json"), |(stem, _)| stem);
    stem.trim_end_matches(".auto")
}
