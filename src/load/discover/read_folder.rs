//! Reading one folder.

use super::computed_sources::{ComputedSource, computed_sources_of};
use super::folder::{Folder, FoundFile};
use super::sources::{calls_of, local_source};
use super::text_scan::{Sources, mentions_module, seems_to_compute_a_source, sources_in, variables_in};
use crate::base::limits::{MAX_FILE_BYTES, MAX_LISTED_FILES};
use crate::base::source::{FileId, Problem, SourceFile, Word};
use crate::files::{FileKind, FileSystem, WalkOptions, decode_from};
use crate::load::conventions::{
    CONFIG_FILE, FOLDERS_WITHOUT_VAR_FILES, GIT_FOLDER, GIT_IGNORE_FILE, JSON_UNIT_FILE, LOCAL_STATE_FILE, STACK_FILE,
    UNIT_FILE, VERSION_FILES, WORKSPACES_FOLDER,
};
use crate::load::samples::is_renamed_var_file;
use crate::model::module::{ConfigFile, Dialect, Extent, Module, Test};
use crate::write::{is_leftover, shows_an_unfinished_write};
use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// How deep to look for variable files in a folder that the search does not enter.
const UNSEARCHED_DEPTH: usize = 4;

/// Reads the files in `dir`, including those that git ignores, as the engine does.
pub fn read_folder(fs: &dyn FileSystem, dir: &Path) -> Result<Folder, Problem> {
    let mut folder = read_own_files(fs, dir)?;
    for (link, _) in &folder.linked_folders {
        folder.var_files.extend(var_files_below(fs, link));
    }
    Ok(folder)
}

/// The variable files in a folder that the search does not enter: one behind a link, or one that git ignores.
/// The files of the modules in there are left out.
pub fn var_files_below(fs: &dyn FileSystem, dir: &Path) -> Vec<PathBuf> {
    let options = WalkOptions {
        max_depth: Some(UNSEARCHED_DEPTH),
        skipped_names: &FOLDERS_WITHOUT_VAR_FILES,
        ..WalkOptions::default()
    };
    let entries = fs.walk(dir, options).flatten().take(MAX_LISTED_FILES);
    let paths: Vec<PathBuf> = entries.filter(|entry| entry.is_file).map(|entry| entry.path).collect();
    let has_var_file_name = |path: &&PathBuf| is_var_file(&path.file_name().unwrap_or_default().to_string_lossy());
    let mut var_files: Vec<PathBuf> = paths.iter().filter(has_var_file_name).cloned().collect();
    if var_files.is_empty() {
        return var_files;
    }
    let configuration = paths.iter().filter(|path| Dialect::of(path).is_some());
    let mut modules: BTreeSet<&Path> = configuration.filter_map(|path| path.parent()).collect();
    modules.retain(|dir| read_own_files(fs, dir).is_ok_and(|folder| !folder.holds_only_settings()));
    var_files.retain(|path| !path.ancestors().any(|dir| modules.contains(dir)));
    var_files
}

fn is_var_file(name: &str) -> bool {
    name.ends_with(".tfvars") || name.ends_with(".tfvars.json") || is_renamed_var_file(name)
}

fn read_own_files(fs: &dyn FileSystem, dir: &Path) -> Result<Folder, Problem> {
    let mut entries = fs.list(dir).map_err(|error| Problem::new(dir, format!("cannot be read: {error}")))?;
    entries.sort_unstable_by(|a, b| a.0.cmp(&b.0));
    let mut reader = FolderReader { fs, folder: Folder::empty(dir), suspects: Vec::new() };
    for (name, kind) in entries {
        reader.add_entry(name, kind);
    }
    if !reader.suspects.is_empty() {
        reader.follow_computed_sources();
    }
    let mut folder = reader.folder;
    folder.variables.sort_unstable();
    folder.variables.dedup();
    Ok(folder)
}

struct FolderReader<'a> {
    fs: &'a dyn FileSystem,
    folder: Folder,
    suspects: Vec<Suspect>,
}

/// A file whose bare text may not show all its calls, as with `source = local.path`.
struct Suspect {
    /// Its position in the folder's configuration.
    position: usize,
    /// What to assume if the file does not parse.
    seems_to_compute: bool,
}

/// A file, with as much of its text as can be made out if that is not valid.
struct ReadFile {
    file: FoundFile,
    rough_text: Option<String>,
}

impl FolderReader<'_> {
    fn add_entry(&mut self, name: OsString, kind: FileKind) {
        let folder = &mut self.folder;
        match name.to_str() {
            Some(CONFIG_FILE) => folder.has_config = true,
            Some(UNIT_FILE | JSON_UNIT_FILE) => folder.has_unit = true,
            Some(STACK_FILE) => folder.has_stack = true,
            Some(WORKSPACES_FOLDER) => folder.has_workspaces = true,
            Some(LOCAL_STATE_FILE) => folder.has_state = true,
            Some(GIT_FOLDER) => folder.is_repository = true,
            Some(GIT_IGNORE_FILE) => folder.has_gitignore = true,
            _ => match kind {
                FileKind::Folder => folder.subfolders.push(name),
                FileKind::File | FileKind::Link | FileKind::Special => self.add_file(&name, kind),
            },
        }
    }

    fn add_file(&mut self, name: &OsStr, kind: FileKind) {
        let path = self.folder.dir.join(name);
        let name = name.to_string_lossy();
        if is_leftover(&name) {
            self.folder.has_leftovers = true;
            self.folder.is_half_written |= shows_an_unfinished_write(&name);
        } else if is_var_file(&name) {
            if self.fs.is_file(&path) {
                self.folder.var_files.push(path);
            }
        } else if VERSION_FILES.contains(&name.as_ref()) {
            self.folder.version_files.push(name.into_owned());
        } else if Test::is_named(&name) {
            if let Some(test) = self.read_file(path, kind, Dialect::default()) {
                self.folder.tests.push(test.file);
            }
        } else if let Some(dialect) = Dialect::named(&name) {
            if let Some(file) = self.read_file(path, kind, dialect) {
                self.add_configuration(file);
            }
        } else if kind == FileKind::Link
            && self.fs.is_dir(&path)
            && let Ok(target) = self.fs.canonicalize(&path)
        {
            self.folder.linked_folders.push((path, target));
        }
    }

    /// Returns `None` for a folder, a device or a pipe. A broken link counts as a file that cannot be read.
    fn read_file(&self, path: PathBuf, kind: FileKind, dialect: Dialect) -> Option<ReadFile> {
        let target = match kind {
            FileKind::File => None,
            FileKind::Link => self.fs.canonicalize(&path).ok(),
            FileKind::Folder | FileKind::Special => return None,
        };
        if target.as_ref().is_some_and(|target| !self.fs.is_file(target)) {
            return None;
        }
        let content = self.fs.read(&path, MAX_FILE_BYTES);
        let inode = content.as_ref().ok().and_then(|content| content.inode);
        let (text, rough_text) = match decode_from(self.fs, &path, content.map(|content| content.bytes)) {
            Ok(text) => (Ok(Arc::new(text)), None),
            Err(unreadable) => (Err(unreadable.problem), unreadable.rough_text),
        };
        Some(ReadFile { file: FoundFile { path, dialect, target, inode, text }, rough_text })
    }

    fn add_configuration(&mut self, ReadFile { file, rough_text }: ReadFile) {
        match file.text.as_deref().ok().or(rough_text.as_ref()) {
            Some(text) => self.scan_text(text, file.dialect),
            None => self.folder.closed = Some(file.path.clone()),
        }
        self.folder.configuration.push(file);
    }

    /// Notes what the text of the next configuration file calls and declares.
    fn scan_text(&mut self, text: &str, dialect: Dialect) {
        let Sources { quoted, may_be_computed } = sources_in(text);
        for source in quoted {
            self.add_source(source);
        }
        self.folder.variables.extend(variables_in(text).map(Word::from));
        if (may_be_computed || dialect.is_json || dialect.is_tofu) && mentions_module(text) {
            let position = self.folder.configuration.len();
            self.suspects.push(Suspect { position, seems_to_compute: seems_to_compute_a_source(text, dialect) });
        }
    }

    fn add_source(&mut self, source: &str) {
        let folder = &mut self.folder;
        if folder.local_sources.contains_key(source) {
            return;
        }
        if let Some(callee) = local_source(self.fs, &folder.dir, source) {
            folder.local_sources.insert(source.to_owned(), callee);
        } else if source.matches("//").count() > usize::from(source.contains("://")) {
            folder.remote_sources.insert(source.to_owned());
        }
    }

    /// Parses the suspects, to find the calls that the bare text does not show.
    fn follow_computed_sources(&mut self) {
        let folder = &mut self.folder;
        let mut parsed = Vec::new();
        let (mut hides_a_call, mut has_tofu_file) = (false, false);
        for suspect in &self.suspects {
            let Some(file) = folder.configuration.get(suspect.position) else { continue };
            has_tofu_file |= file.dialect.is_tofu;
            match parse_detached(file, Extent::Calls) {
                Some(file) => parsed.push(file),
                None => hides_a_call |= suspect.seems_to_compute,
            }
        }
        let mut module = Module::new(folder.dir.clone(), parsed);
        // Most `source` arguments belong to resources, so the whole module is seldom needed.
        if has_tofu_file || calls_of(&module).any(|(_, source)| source.is_none()) {
            let all = folder.configuration.iter().filter_map(|file| parse_detached(file, Extent::Whole));
            module = Module::new(folder.dir.clone(), all.collect());
        }
        for source in calls_of(&module).filter_map(|(_, source)| source) {
            if let Some(callee) = local_source(self.fs, &folder.dir, source) {
                folder.local_sources.insert(source.to_owned(), callee);
            }
        }
        folder.computed_sources = computed_sources_of(self.fs, &module);
        if hides_a_call {
            folder.computed_sources.insert(ComputedSource::Anywhere);
        }
    }
}

pub fn parse_detached(file: &FoundFile, extent: Extent) -> Option<ConfigFile> {
    let source = SourceFile::new(FileId::DETACHED, PathBuf::new(), Vec::new(), file.text.clone().ok()?);
    file.parse(Arc::new(source), extent).ok()
}
