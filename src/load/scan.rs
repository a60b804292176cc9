//! Finding the folders and files that matter, and a quick outline of each module.

use super::disk::{Disk, read_text};
use super::paths::normalize;
use crate::eval::Files;
use crate::module::Dialect;
use crate::source::Problem;
use rayon::prelude::*;
use regex::Regex;
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

pub const CONFIG_FILE: &str = ".tfcodemod.toml";
pub const UNIT_FILE: &str = "terragrunt.hcl";
pub const JSON_UNIT_FILE: &str = "terragrunt.hcl.json";
pub const WORKSPACES_FOLDER: &str = "terraform.tfstate.d";
const NOT_SEARCHED: [&str; 4] = [".git", ".terraform", ".terragrunt-cache", WORKSPACES_FOLDER];

static SOURCE: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(r#"source"?[ \t]*[=:][ \t]*"([^"\n]*)""#).ok());
static VARIABLE: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(r#"variable[ \t]+"?([^\s"{]+)"#).ok());

pub struct FoundFile {
    pub path: PathBuf,
    /// With symbolic links resolved.
    pub real: PathBuf,
    /// The device and number of a file that has several names.
    pub inode: Option<(u64, u64)>,
    pub text: Result<String, Problem>,
}

#[derive(Default)]
pub struct Folder {
    pub dir: PathBuf,
    pub configuration: Vec<FoundFile>,
    pub tests: Vec<FoundFile>,
    pub var_files: Vec<PathBuf>,
    pub has_config: bool,
    pub has_unit: bool,
    pub has_state: bool,
    pub is_repository: bool,
    /// What the text seems to name as sources and variables, which is known even where it does not parse.
    pub sources: BTreeSet<String>,
    pub variables: BTreeSet<String>,
}

impl Folder {
    pub fn is_module(&self) -> bool {
        !self.configuration.is_empty()
    }

    pub fn local_callees(&self) -> impl Iterator<Item = PathBuf> {
        self.sources.iter().filter_map(|source| local_source(&self.dir, source))
    }

    /// Files that git ignores count here, as they do for the engine.
    pub fn read(dir: &Path) -> Result<Self, Problem> {
        let unreadable = |error| Problem::new(dir, format!("cannot be read: {error}"));
        let mut entries = fs::read_dir(dir).and_then(Iterator::collect::<Result<Vec<_>, _>>).map_err(unreadable)?;
        entries.sort_by_key(fs::DirEntry::file_name);
        let mut folder = Self { dir: dir.to_owned(), ..Self::default() };
        for entry in entries {
            let path = entry.path();
            match entry.file_name().to_string_lossy().as_ref() {
                CONFIG_FILE => folder.has_config = true,
                UNIT_FILE | JSON_UNIT_FILE => folder.has_unit = true,
                "terraform.tfstate" => folder.has_state = true,
                ".git" => folder.is_repository = true,
                name if is_var_file(name) => folder.var_files.extend(path.is_file().then_some(path)),
                name if [".tftest", ".tofutest"].iter().any(|kind| name.contains(kind)) => {
                    folder.tests.extend(found(&entry))
                }
                _ if Dialect::of(&path).is_some() => folder.configuration.extend(found(&entry)),
                _ if entry.file_type().is_ok_and(|kind| kind.is_symlink()) => {
                    folder.var_files.extend(linked_var_files(&path))
                }
                _ => {}
            }
        }
        for text in folder.configuration.iter().filter_map(|file| file.text.as_ref().ok()) {
            folder.sources.extend(captures(&SOURCE, text));
            folder.variables.extend(captures(&VARIABLE, text));
        }
        Ok(folder)
    }
}

fn is_var_file(name: &str) -> bool {
    name.ends_with(".tfvars") || name.ends_with(".tfvars.json")
}

/// The walk follows no link, but a root's variable files may lie behind one.
fn linked_var_files(link: &Path) -> Vec<PathBuf> {
    let mut files = link.is_dir().then(|| Disk.list(link, Some(2))).flatten().unwrap_or_default();
    files.sort();
    let is_module = files.iter().any(|file| Dialect::of(file).is_some());
    files
        .into_iter()
        .filter(|file| !is_module && is_var_file(&file.to_string_lossy()))
        .map(|file| link.join(file))
        .collect()
}

fn captures<'t>(pattern: &'static Option<Regex>, text: &'t str) -> impl Iterator<Item = String> + use<'t> {
    pattern.iter().flat_map(move |pattern| pattern.captures_iter(text)).map(|found| found[1].to_owned())
}

fn found(entry: &fs::DirEntry) -> Option<FoundFile> {
    let path = entry.path();
    let is_link = entry.file_type().is_ok_and(|kind| kind.is_symlink());
    let real = if is_link { dunce::canonicalize(&path).unwrap_or_else(|_| path.clone()) } else { path.clone() };
    let metadata = fs::metadata(&real).ok();
    if metadata.as_ref().is_some_and(|metadata| !metadata.is_file()) {
        return None;
    }
    #[cfg(unix)]
    let inode = {
        use std::os::unix::fs::MetadataExt;
        metadata.filter(|metadata| metadata.nlink() > 1).map(|metadata| (metadata.dev(), metadata.ino()))
    };
    #[cfg(not(unix))]
    let inode = None;
    Some(FoundFile { text: read_text(&path), path, real, inode })
}

/// The folder that a module's `source` names, unless it is remote.
pub fn local_source(caller: &Path, source: &str) -> Option<PathBuf> {
    let source = source.replace('\\', "/");
    let is_local = source.starts_with("./")
        || source.starts_with("../")
        || matches!(source.as_str(), "." | "..")
        || Path::new(&source).is_absolute();
    is_local.then(|| normalize(&caller.join(source))).map(|dir| dunce::canonicalize(&dir).unwrap_or(dir))
}

/// Every folder at or below `root` that is not ignored.
pub fn scan(root: &Path, progress: &dyn super::Progress) -> Vec<Result<Folder, Problem>> {
    let walk = ignore::WalkBuilder::new(root)
        .hidden(false)
        .ignore(false)
        .require_git(false)
        .parents(super::paths::repository_of(root).is_some())
        .git_global(false)
        .filter_entry(|entry| {
            entry.file_type().is_some_and(|kind| kind.is_dir())
                && !NOT_SEARCHED.iter().any(|name| entry.file_name() == *name)
        })
        .build();
    // A folder that the walk cannot enter is reported when it is read.
    let dirs: Vec<PathBuf> = walk.flatten().map(ignore::DirEntry::into_path).collect();
    progress.begin("Reading", dirs.len());
    dirs.par_iter().map(|dir| Folder::read(dir)).inspect(|_| progress.step()).collect()
}
