//! Reading variable files.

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
    /// What it sets, or seems to where it does not parse.
    pub names: BTreeSet<String>,
    /// It could not be opened, so it may set anything.
    pub is_closed: bool,
    /// It holds something like a path to a folder above.
    pub may_climb: bool,
    stem: String,
}

fn names_in_broken(text: &str) -> BTreeSet<String> {
    let starts = text.lines().filter_map(|line| line.split_once(['=', ':']));
    starts.map(|(name, _)| name.trim_matches([' ', '\t', '"', '{', '\u{feff}', '\u{fffd}']).to_owned()).collect()
}

fn may_climb(text: &str) -> bool {
    text.contains("../") || text.contains("..\"")
}

impl VarFile {
    pub fn parse(path: &Path, text: Result<String, Unreadable>) -> Self {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let stem = || {
            name.rsplit_once(".tfvars")
                .map_or(name.trim_end_matches(".json"), |(stem, _)| stem)
                .trim_end_matches(".auto")
                .to_owned()
        };
        let broken = |problem, text: &str| Self {
            path: path.to_owned(),
            stem: stem(),
            is_closed: false,
            may_climb: may_climb(text),
            values: Err(problem),
            names: names_in_broken(text),
        };
        let text = match text {
            Ok(text) => text,
            Err(Unreadable { problem, rough_text }) => {
                return Self { is_closed: rough_text.is_none(), ..broken(problem, &rough_text.unwrap_or_default()) };
            }
        };
        let is_json = name.ends_with(".json") || name.contains(".tfvars.json");
        match if is_json { parse_json_variables(&text) } else { parse_body(FileId::DETACHED, &text) } {
            Ok(body) => {
                let values: Entries =
                    body.attributes.iter().map(|own| (own.name.clone(), constant(own.value()))).collect();
                Self {
                    path: path.to_owned(),
                    stem: stem(),
                    is_closed: false,
                    may_climb: may_climb(&text),
                    names: values.keys().map(ToString::to_string).collect(),
                    values: Ok(values),
                }
            }
            Err(error) => broken(error.in_file(path, &text), &text),
        }
    }

    pub fn stem(&self) -> &str {
        &self.stem
    }

    /// Where the engine reads it unasked: `terraform.tfvars` first, then `*.auto.tfvars` by name.
    pub fn automatic_rank(&self) -> Option<(bool, &[u8])> {
        let path = self.path.as_os_str().as_encoded_bytes();
        let name = path.rsplit(|byte| std::path::is_separator(char::from(*byte))).next()?;
        let plain = name.strip_suffix(b".json").unwrap_or(name);
        (plain == b"terraform.tfvars" || plain.ends_with(b".auto.tfvars"))
            .then_some((plain != b"terraform.tfvars", name))
    }

    pub fn is_automatic_in(&self, dir: &Path) -> bool {
        self.automatic_rank().is_some() && self.path.parent() == Some(dir)
    }

    /// Whether its name says that it goes together with other files.
    pub fn is_shared_layer(&self) -> bool {
        matches!(self.stem(), "common" | "shared" | "global" | "globals" | "base" | "defaults" | "secrets")
    }

    /// Whether its name may also be that of an environment, such as an account for shared services.
    pub fn may_be_an_environment(&self) -> bool {
        matches!(self.stem(), "shared" | "global")
    }
}
