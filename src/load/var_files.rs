//! Reading variable files, and telling which root a stray one belongs to.

use super::disk::read_text;
use super::modules::Folders;
use super::scan::Folder;
use crate::eval::constant;
use crate::source::{FileId, Problem};
use crate::syntax::{parse_body, parse_json_variables};
use crate::value::Entries;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

pub struct VarFile {
    pub path: PathBuf,
    pub values: Result<Entries, Problem>,
    /// What it sets, or seems to where it does not parse.
    pub names: BTreeSet<String>,
}

impl VarFile {
    pub fn read(path: &Path) -> Self {
        let text = read_text(path);
        let values = text.clone().and_then(|text| {
            let is_json = path.extension().is_some_and(|extension| extension == "json");
            let body = if is_json { parse_json_variables(&text) } else { parse_body(FileId::DETACHED, &text) };
            let attributes = body.map_err(|error| error.in_file(path, &text))?.attributes;
            Ok(attributes
                .iter()
                .map(|attribute| (attribute.name.clone(), constant(&attribute.value)))
                .collect::<Entries>())
        });
        let names = match &values {
            Ok(values) => values.keys().cloned().collect(),
            Err(_) => {
                let text = text.unwrap_or_else(|_| {
                    encoding_rs::UTF_8.decode(&std::fs::read(path).unwrap_or_default()).0.into_owned()
                });
                let starts = text
                    .lines()
                    .filter_map(|line| line.split_once(['=', ':']))
                    .map(|(name, _)| name.trim_matches([' ', '\t', '"', '{', '\u{feff}']));
                starts.map(str::to_owned).collect()
            }
        };
        Self { path: path.to_owned(), values, names }
    }

    fn file_name(&self) -> String {
        self.path.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    pub fn stem(&self) -> String {
        self.file_name().trim_end_matches(".json").trim_end_matches(".tfvars").trim_end_matches(".auto").to_owned()
    }

    /// Where the engine reads it unasked: `terraform.tfvars` first, then `*.auto.tfvars` by name.
    pub fn automatic_rank(&self) -> Option<(bool, String)> {
        let name = self.file_name();
        let plain = name.trim_end_matches(".json");
        (plain == "terraform.tfvars" || plain.ends_with(".auto.tfvars"))
            .then(|| (plain != "terraform.tfvars", name.clone()))
    }

    /// Whether its name says that it goes together with other files.
    pub fn is_shared_layer(&self) -> bool {
        matches!(self.stem().as_str(), "common" | "shared" | "global" | "globals" | "base" | "defaults" | "secrets")
    }

    /// The roots of a file in a folder with no configuration. `roots` are the uncalled modules of its repository.
    /// A test's file serves only the root that it lies in or is named after.
    pub fn owners<'a>(&self, folders: &'a Folders, roots: &[&'a Folder], is_for_tests: bool) -> Vec<&'a Folder> {
        let sets_some = |root: &&Folder| !self.names.is_disjoint(&root.variables);
        let above = self
            .path
            .ancestors()
            .skip(1)
            .filter_map(|dir| folders.get(dir))
            .find(|folder| folder.is_module() || folder.is_repository)
            .filter(|folder| folder.is_module());
        let others = roots
            .iter()
            .copied()
            .filter(sets_some)
            .filter(|root| above.is_none_or(|above| root.dir != above.dir && root.dir.starts_with(&above.dir)));
        let folder_name = self.path.parent().and_then(Path::file_name);
        let plain = |name: &std::ffi::OsStr| name.to_string_lossy().replace('_', "-");
        let own_names = [plain(self.stem().as_ref()), plain(folder_name.unwrap_or_default())];
        let is_named = |root: &&Folder| root.dir.file_name().is_some_and(|name| own_names.contains(&plain(name)));
        let (named, unnamed): (Vec<&Folder>, Vec<&Folder>) = others.partition(is_named);
        let is_claimed = named.iter().chain(&above).any(|root| self.names.is_subset(&root.variables));
        above
            .into_iter()
            .filter(sets_some)
            .chain(named)
            .chain(unnamed.into_iter().filter(|_| !is_claimed && !is_for_tests))
            .collect()
    }
}
