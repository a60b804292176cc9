//! The files of one folder that matter, and what its text seems to call and declare.

use super::glance::{computes_a_source, is_argument, is_plain, label, quoted_value};
use super::samples::is_renamed_var_file;
use super::sources::{Lead, calls_of, leads_of, local_source};
use super::triggers::Triggers;
use super::version_files::VERSION_FILES;
use crate::base::limits::MAX_LISTED_FILES;
use crate::base::source::{BYTE_ORDER_MARK, Content, FileId, Problem, SourceFile, Word};
use crate::files::{DirReader, decode};
use crate::model::module::{ConfigFile, Dialect, Extent, Module, Test};
use memchr::memmem::Finder;
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::fs::{self, FileType};
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, OnceLock};

pub const CONFIG_FILE: &str = ".tfcodemod.toml";
pub const UNIT_FILE: &str = "terragrunt.hcl";
pub const JSON_UNIT_FILE: &str = "terragrunt.hcl.json";
pub const STACK_FILE: &str = "terragrunt.stack.hcl";
pub const STACK_FOLDER: &str = ".terragrunt-stack";
pub const WORKSPACES_FOLDER: &str = "terraform.tfstate.d";
/// Tools fill these with copies.
pub const COPY_FOLDERS: [&str; 3] = [".terraform", ".terragrunt-cache", STACK_FOLDER];
const NEVER_SEARCHED: [&str; 5] = [COPY_FOLDERS[0], COPY_FOLDERS[1], COPY_FOLDERS[2], ".git", "node_modules"];
/// How far variable files are sought in a folder that is not searched.
const UNSEARCHED_DEPTH: usize = 4;

static SOURCE: LazyLock<Finder<'static>> = LazyLock::new(|| Finder::new("source"));
static MODULE: LazyLock<Finder<'static>> = LazyLock::new(|| Finder::new("module"));
static VARIABLE: LazyLock<Finder<'static>> = LazyLock::new(|| Finder::new("variable"));

pub struct FoundFile {
    pub path: PathBuf,
    pub dialect: Dialect,
    /// Where a symbolic link leads.
    pub target: Option<PathBuf>,
    /// The device and number of a file that has several names.
    pub inode: Option<(u64, u64)>,
    pub text: Result<Content, Problem>,
}

impl FoundFile {
    pub fn real(&self) -> &PathBuf {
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
    pub version_files: Vec<String>,
    /// Without those behind links.
    pub subfolders: Vec<OsString>,
    /// Each link to a folder, with where it leads.
    pub linked_folders: Vec<(PathBuf, PathBuf)>,
    pub has_config: bool,
    pub has_unit: bool,
    pub has_stack: bool,
    pub has_state: bool,
    pub has_workspaces: bool,
    pub has_gitignore: bool,
    pub has_leftovers: bool,
    /// A configuration file that could not be opened.
    pub closed: Option<PathBuf>,
    pub is_repository: bool,
    /// This and the next three are known even where the text does not parse.
    pub local_sources: BTreeMap<String, PathBuf>,
    pub remote_sources: BTreeSet<String>,
    pub variables: Vec<Word>,
    holds_only_settings: OnceLock<bool>,
    /// Where the calls may lead whose sources are computed.
    pub leads: BTreeSet<Lead>,
}

impl Folder {
    pub fn is_module(&self) -> bool {
        !self.configuration.is_empty()
    }

    /// False only if nothing in it can be changed, and no module call can lead to a folder.
    pub fn may_matter(&self, triggers: &Triggers) -> bool {
        // JSON spells an argument in another way, and may escape any letter.
        let may_trigger =
            |file: &FoundFile| file.dialect.is_json || file.text.as_ref().is_ok_and(|text| triggers.occur_in(text));
        !self.local_sources.is_empty() || !self.leads.is_empty() || self.configuration.iter().any(may_trigger)
    }

    /// Whether it declares no resource and no call, as a folder with only a `backend.tf` does.
    pub fn holds_only_settings(&self) -> bool {
        let may_deploy = |text: &Content| {
            let mut first_words = text.lines().filter_map(|line| {
                line.trim_start_matches(BYTE_ORDER_MARK).split(['"', ' ', '\t']).find(|word| !word.is_empty())
            });
            first_words.any(|word| matches!(word, "resource" | "module"))
        };
        *self.holds_only_settings.get_or_init(|| {
            self.configuration
                .iter()
                .all(|file| !file.dialect.is_json && file.text.as_ref().is_ok_and(|text| !may_deploy(text)))
        })
    }

    pub fn bytes(&self) -> usize {
        self.configuration.iter().flat_map(|file| &file.text).map(|text| text.len()).sum()
    }

    pub fn local_callees(&self) -> impl Iterator<Item = &PathBuf> {
        let named = self.leads.iter().filter_map(|lead| if let Lead::To(dir) = lead { Some(dir) } else { None });
        self.local_sources.values().chain(named)
    }

    /// Files that git ignores count here, as they do for the engine.
    pub fn read(dir: &Path) -> Result<Self, Problem> {
        let mut folder = Self::read_files(dir)?;
        let behind_links = folder.linked_folders.iter().flat_map(|(link, _)| var_files_below(link));
        folder.var_files.extend(behind_links.collect::<Vec<_>>());
        Ok(folder)
    }

    fn read_files(dir: &Path) -> Result<Self, Problem> {
        let named =
            |entry: std::io::Result<fs::DirEntry>| entry.and_then(|entry| Ok((entry.file_name(), entry.file_type()?)));
        let entries = fs::read_dir(dir).and_then(|entries| entries.map(named).collect::<Result<Vec<_>, _>>());
        let mut entries = entries.map_err(|error| Problem::new(dir, format!("cannot be read: {error}")))?;
        entries.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        let mut folder = Self { dir: dir.to_owned(), ..Self::default() };
        let (mut computing, files) = (Vec::new(), DirReader::default());
        for (name, kind) in entries {
            let path = || {
                let mut path = PathBuf::with_capacity(dir.as_os_str().len() + 1 + name.len());
                path.extend([dir.as_os_str(), &name]);
                path
            };
            match name.to_string_lossy().as_ref() {
                CONFIG_FILE => folder.has_config = true,
                UNIT_FILE | JSON_UNIT_FILE => folder.has_unit = true,
                STACK_FILE => folder.has_stack = true,
                WORKSPACES_FOLDER => folder.has_workspaces = true,
                "terraform.tfstate" => folder.has_state = true,
                ".git" => folder.is_repository = true,
                ".gitignore" => folder.has_gitignore = true,
                _ if kind.is_dir() => folder.subfolders.push(name),
                own if crate::write::is_leftover(own) => folder.has_leftovers = true,
                own if is_var_file(own) => folder.var_files.extend(Some(path()).filter(|path| path.is_file())),
                own if VERSION_FILES.contains(&own) => folder.version_files.push(own.to_owned()),
                own if Test::is_named(own) => {
                    folder.tests.extend(found(&files, path(), kind, Dialect::default(), &mut |_| {}))
                }
                own => match Dialect::named(own) {
                    Some(dialect) => {
                        let file = found(&files, path(), kind, dialect, &mut |text| match text {
                            Some(text) => {
                                let may_compute = folder.note(text, dialect);
                                let at = folder.configuration.len();
                                computing.extend(may_compute.then(|| (at, computes_a_source(text, dialect.is_json))))
                            }
                            None => folder.closed = Some(path()),
                        });
                        folder.configuration.extend(file);
                    }
                    None if kind.is_symlink() && path().is_dir() => {
                        folder.linked_folders.extend(dunce::canonicalize(path()).map(|target| (path(), target)));
                    }
                    None => {}
                },
            }
        }
        if !computing.is_empty() {
            folder.follow_computed_sources(&computing);
        }
        folder.variables.sort_unstable();
        folder.variables.dedup();
        Ok(folder)
    }

    /// Tells whether a call's source may be computed here.
    fn note(&mut self, text: &str, dialect: Dialect) -> bool {
        let mut may_compute = dialect.is_json || dialect.is_tofu;
        for word in SOURCE.find_iter(text.as_bytes()).map(|start| start..start + SOURCE.needle().len()) {
            let source = quoted_value(&text[word.end..]);
            may_compute |= !source.is_some_and(|(source, after)| is_plain(source, after)) && is_argument(text, word);
            if let Some((source, _)) = source
                && !self.local_sources.contains_key(source)
            {
                match local_source(&self.dir, source) {
                    Some(callee) => _ = self.local_sources.insert(source.to_owned(), callee),
                    None if source.matches("//").count() > usize::from(source.contains("://")) => {
                        self.remote_sources.insert(source.to_owned());
                    }
                    None => {}
                }
            }
        }
        self.variables.extend(
            VARIABLE
                .find_iter(text.as_bytes())
                .filter_map(|start| label(&text[start + VARIABLE.needle().len()..]))
                .map(Word::from),
        );
        may_compute && MODULE.find(text.as_bytes()).is_some()
    }

    /// Finds the calls that the bare text does not show, such as `source = local.path`, in the files at `computing`.
    /// Each comes with whether it seems to hold such a call, in case it does not parse.
    fn follow_computed_sources(&mut self, computing: &[(usize, bool)]) {
        let parse = |file: &FoundFile, extent: Extent| {
            let source = SourceFile::new(FileId::DETACHED, PathBuf::new(), Vec::new(), file.text.clone().ok()?);
            file.parse(Arc::new(source), extent).ok()
        };
        let files = || computing.iter().filter_map(|(at, seems_to)| Some((self.configuration.get(*at)?, *seems_to)));
        let parsed: Vec<_> = files().map(|(file, seems_to)| parse(file, Extent::Calls).ok_or(seems_to)).collect();
        let hides_a_call = parsed.iter().any(|file| matches!(file, Err(true)));
        let mut module = Module::new(self.dir.clone(), parsed.into_iter().flatten().collect());
        // Most arguments of that name belong to resources.
        if calls_of(&module).any(|(_, source)| source.is_none()) || files().any(|(file, _)| file.dialect.is_tofu) {
            let all = self.configuration.iter().filter_map(|file| parse(file, Extent::Whole));
            module = Module::new(self.dir.clone(), all.collect());
        }
        let sources = calls_of(&module).filter_map(|(_, source)| source);
        self.local_sources.extend(sources.filter_map(|own| Some((own.to_owned(), local_source(&self.dir, own)?))));
        self.leads = leads_of(&module);
        self.leads.extend(hides_a_call.then_some(Lead::Anywhere));
    }

    pub fn declares(&self, variable: &str) -> bool {
        self.variables.binary_search_by(|known| known.as_str().cmp(variable)).is_ok()
    }
}

fn is_var_file(name: &str) -> bool {
    name.ends_with(".tfvars") || name.ends_with(".tfvars.json") || is_renamed_var_file(name)
}

/// The variable files in a folder that the search does not enter: one behind a link, or one that git ignores.
/// Those of the modules in there are left out.
pub fn var_files_below(dir: &Path) -> Vec<PathBuf> {
    let mut walk = ignore::WalkBuilder::new(dir);
    walk.standard_filters(false).follow_links(true).max_depth(Some(UNSEARCHED_DEPTH)).sort_by_file_name(Ord::cmp);
    walk.filter_entry(|entry| !NEVER_SEARCHED.iter().any(|name| entry.file_name() == *name));
    let paths = walk
        .build()
        .flatten()
        .take(MAX_LISTED_FILES)
        .filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()));
    let paths: Vec<PathBuf> = paths.map(ignore::DirEntry::into_path).collect();
    let is_var_file = |path: &&PathBuf| is_var_file(&path.file_name().unwrap_or_default().to_string_lossy());
    if !paths.iter().any(|path| is_var_file(&path)) {
        return Vec::new();
    }
    let configured: BTreeSet<&Path> =
        paths.iter().filter(|path| Dialect::of(path).is_some()).filter_map(|path| path.parent()).collect();
    let deploys = |dir: &&Path| Folder::read_files(dir).is_ok_and(|folder| !folder.holds_only_settings());
    let modules: BTreeSet<&Path> = configured.into_iter().filter(deploys).collect();
    paths
        .iter()
        .filter(is_var_file)
        .filter(|path| !path.ancestors().any(|dir| modules.contains(dir)))
        .cloned()
        .collect()
}

/// Nothing for a folder, a device or a pipe. `glance` sees whatever can be made out of the text.
fn found(
    files: &DirReader,
    path: PathBuf,
    kind: FileType,
    dialect: Dialect,
    glance: &mut dyn FnMut(Option<&str>),
) -> Option<FoundFile> {
    let target = kind.is_symlink().then(|| dunce::canonicalize(&path).ok()).flatten();
    if !target.as_ref().map_or(kind.is_file() || kind.is_symlink(), |target| target.is_file()) {
        return None;
    }
    let read = files.read(&path);
    #[cfg(unix)]
    let inode = {
        use std::os::unix::fs::MetadataExt;
        let metadata = read.as_ref().ok().map(|(_, metadata)| metadata);
        metadata.filter(|metadata| metadata.nlink() > 1).map(|metadata| (metadata.dev(), metadata.ino()))
    };
    #[cfg(not(unix))]
    let inode = None;
    let text = decode(&path, read.map(|(bytes, _)| bytes));
    glance(text.as_deref().map_or_else(|unreadable| unreadable.rough_text.as_deref(), Some));
    Some(FoundFile { text: text.map(Arc::new).map_err(|unreadable| unreadable.problem), path, dialect, target, inode })
}
