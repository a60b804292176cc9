//! Reading variable files, and telling which root a stray one belongs to.

use super::folder::Folder;
use super::folders::Folders;
use crate::eval::constant;
use crate::files::Unreadable;
use crate::source::{FileId, Problem};
use crate::syntax::{parse_body, parse_json_variables};
use crate::value::Entries;
use foldhash::HashMap;
use std::collections::BTreeSet;
use std::ffi::OsStr;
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

/// The modules of one repository that nothing calls.
#[derive(Default)]
pub struct Uncalled<'a> {
    by_name: HashMap<String, Vec<&'a Folder>>,
    by_variable: HashMap<&'a str, Vec<&'a Folder>>,
}

impl<'a> Uncalled<'a> {
    pub fn add(&mut self, root: &'a Folder) {
        self.by_name.entry(plain(root.dir.file_name().unwrap_or_default())).or_default().push(root);
        root.variables.iter().for_each(|variable| self.by_variable.entry(variable).or_default().push(root));
    }
}

fn plain(name: &OsStr) -> String {
    name.to_string_lossy().replace('_', "-")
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
        let stem = || name.trim_end_matches(".json").trim_end_matches(".tfvars").trim_end_matches(".auto").to_owned();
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
        let is_json = path.extension().is_some_and(|extension| extension == "json");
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

    /// Whether its name says that it goes together with other files.
    pub fn is_shared_layer(&self) -> bool {
        matches!(self.stem(), "common" | "shared" | "global" | "globals" | "base" | "defaults" | "secrets")
    }

    /// The roots of a file in a folder with no configuration.
    /// A test's file serves only the root that it lies in or is named after.
    pub fn owners<'a>(&self, folders: &'a Folders, roots: &Uncalled<'a>, is_for_tests: bool) -> Vec<&'a Folder> {
        let sets_some = |root: &&Folder| self.is_closed || self.names.iter().any(|name| root.declares(name));
        let above = self
            .path
            .ancestors()
            .skip(1)
            .filter_map(|dir| folders.get(dir))
            .find(|folder| folder.is_module() || folder.is_repository)
            .filter(|folder| folder.is_module());
        let is_near =
            |root: &&Folder| above.is_none_or(|above| root.dir != above.dir && root.dir.starts_with(&above.dir));
        let folder_name = self.path.parent().and_then(Path::file_name);
        let own_names = [plain(self.stem().as_ref()), plain(folder_name.unwrap_or_default())];
        let named = own_names.iter().filter_map(|name| roots.by_name.get(name)).flatten().copied();
        let mut owners: Vec<&Folder> = named.filter(is_near).chain(above).filter(sets_some).collect();
        let is_claimed = owners.iter().any(|root| self.names.iter().all(|name| root.declares(name)));
        let others = self.names.iter().filter(|_| !is_claimed && !is_for_tests);
        owners
            .extend(others.filter_map(|name| roots.by_variable.get(name.as_str())).flatten().copied().filter(is_near));
        let may_be_anyones = self.is_closed && owners.is_empty() && !is_for_tests;
        owners.extend(roots.by_name.values().take_while(|_| may_be_anyones).flatten());
        owners.sort_by_key(|root| std::ptr::from_ref(*root));
        owners.dedup_by(|a, b| std::ptr::eq(*a, *b));
        owners
    }
}
