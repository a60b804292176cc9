//! The files of one folder that matter, and what their text seems to call and declare.

use super::computed_sources::ComputedSource;
use super::text_scan::may_deploy;
use super::triggers::Triggers;
use crate::base::source::{Content, Problem, SourceFile, Word};
use crate::files::Inode;
use crate::model::module::{ConfigFile, Dialect, Extent};
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

/// A configuration file or a test file.
pub struct FoundFile {
    pub path: PathBuf,
    pub dialect: Dialect,
    /// Where it leads, if it is a symbolic link.
    pub target: Option<PathBuf>,
    /// Set if it has other names through hard links.
    pub inode: Option<Inode>,
    pub text: Result<Content, Problem>,
}

impl FoundFile {
    pub fn real_path(&self) -> &Path {
        self.target.as_ref().unwrap_or(&self.path)
    }

    pub fn parse(&self, source: Arc<SourceFile>, extent: Extent) -> Result<ConfigFile, Problem> {
        ConfigFile::parse(self.path.clone(), self.dialect, Arc::clone(&source), extent)
            .map_err(|error| error.in_file(&self.path, &source.text))
    }
}

#[derive(Default)]
pub struct Folder {
    pub dir: PathBuf,
    pub configuration: Vec<FoundFile>,
    pub tests: Vec<FoundFile>,
    pub var_files: Vec<PathBuf>,
    /// The names of the files that choose an engine's version.
    pub version_files: Vec<String>,
    /// The names of the folders in it, without links to folders.
    pub subfolders: Vec<OsString>,
    /// Each link to a folder, with where it leads.
    pub linked_folders: Vec<(PathBuf, PathBuf)>,
    /// Whether it has a `.tfcodemod.toml`.
    pub has_config: bool,
    /// Whether it is a Terragrunt unit.
    pub has_unit: bool,
    /// Whether it is a Terragrunt stack.
    pub has_stack: bool,
    pub has_state: bool,
    pub has_workspaces: bool,
    pub has_gitignore: bool,
    /// Whether a `fix` has left temporary files here.
    pub has_leftovers: bool,
    /// The leftovers show that its files may be partly old and partly new.
    pub is_half_written: bool,
    pub is_repository: bool,
    /// A configuration file that could not be opened.
    pub closed: Option<PathBuf>,

    // These come from the bare text, so they are known even if a file does not parse.
    /// The folder that each local `source` names.
    pub local_sources: BTreeMap<String, PathBuf>,
    /// The remote sources that name a folder after `//`.
    pub remote_sources: BTreeSet<String>,
    /// Where the calls may lead whose sources are computed.
    pub computed_sources: BTreeSet<ComputedSource>,
    /// In order, so that they can be searched.
    pub variables: Vec<Word>,

    holds_only_settings: OnceLock<bool>,
}

impl Folder {
    pub fn empty(dir: &Path) -> Self {
        Self { dir: dir.to_owned(), ..Self::default() }
    }

    pub fn is_module(&self) -> bool {
        !self.configuration.is_empty()
    }

    /// Returns `false` only if these codemods have no work here, and no module call can lead to a folder.
    pub fn may_matter(&self, triggers: &Triggers) -> bool {
        // JSON spells an argument in another way, and may escape any letter.
        let may_trigger =
            |file: &FoundFile| file.dialect.is_json || file.text.as_ref().is_ok_and(|text| triggers.occur_in(text));
        !self.local_sources.is_empty()
            || !self.computed_sources.is_empty()
            || self.configuration.iter().any(may_trigger)
    }

    /// Whether it declares no resource and no call, like a folder with only a `backend.tf`.
    pub fn holds_only_settings(&self) -> bool {
        let is_only_settings =
            |file: &FoundFile| !file.dialect.is_json && file.text.as_ref().is_ok_and(|text| !may_deploy(text));
        *self.holds_only_settings.get_or_init(|| self.configuration.iter().all(is_only_settings))
    }

    /// The size of its configuration.
    pub fn bytes(&self) -> usize {
        self.configuration.iter().flat_map(|file| &file.text).map(|text| text.len()).sum()
    }

    /// The folders that it seems to call.
    pub fn local_callees(&self) -> impl Iterator<Item = &PathBuf> {
        let computed = self.computed_sources.iter().filter_map(|source| match source {
            ComputedSource::Exactly(dir) => Some(dir),
            ComputedSource::Below(_) | ComputedSource::Anywhere => None,
        });
        self.local_sources.values().chain(computed)
    }

    pub fn declares(&self, variable: &str) -> bool {
        self.variables.binary_search_by(|known| known.as_str().cmp(variable)).is_ok()
    }
}
