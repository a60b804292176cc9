//! Reading one `.tfcodemod.toml`.

use super::codemod_choice::CodemodChoice;
use super::exclude::Exclude;
use super::names::{codemod_name, codemod_or_code, engine_version, suggestion};
use super::rule_file::read_rules;
use crate::base::limits::MAX_CONFIG_BYTES;
use crate::base::paths::normalize;
use crate::base::source::{Problem, position};
use crate::files::FileSystem;
use crate::load::conventions::CONFIG_FILE;
use crate::load::tracked_files::TrackedFiles;
use crate::model::rules::Rule;
use crate::model::settings::{KeyChoice, Positions};
use semver::Version;
use serde::Deserialize;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

const FORMAT_VERSION: u32 = 1;

/// The file with its names checked and its paths made absolute.
#[derive(Default)]
pub struct Config {
    pub codemods: CodemodChoice,
    pub rules: Vec<Arc<Rule>>,
    pub exclude: Vec<Exclude>,
    /// Folders of modules that have callers elsewhere.
    pub published: Vec<PathBuf>,
    pub positions: Option<Positions>,
    pub keep_guarded: bool,
    pub guard: Option<bool>,
    pub terraform_version: Option<Version>,
    pub keys: Vec<KeyChoice>,
    pub deployments: Vec<Declared>,
}

/// A `[[deployment]]`. In a [`Config`], its paths are absolute.
#[derive(Deserialize, Clone, Debug)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Declared {
    /// The file that declares it.
    #[serde(skip)]
    pub file: PathBuf,
    pub name: String,
    #[serde(default)]
    pub root: PathBuf,
    #[serde(default)]
    pub var_files: Vec<PathBuf>,
    #[serde(default)]
    pub vars: toml::Table,
    pub workspace: Option<String>,
    pub state: Option<PathBuf>,
    /// For `migrate`: each is a file or `KEY=VALUE`, and goes to `init` as it is written.
    #[serde(default)]
    pub backend_config: Vec<String>,
}

/// The file as it is written.
#[derive(Deserialize, Default)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct Written {
    version: Option<u32>,
    only: Vec<String>,
    enable: Vec<String>,
    skip: Vec<String>,
    rules: Option<OneOrSeveral>,
    exclude: Vec<String>,
    published: Vec<PathBuf>,
    positions: Option<Positions>,
    keep_guarded: bool,
    guard: Option<bool>,
    terraform_version: Option<String>,
    keys: BTreeMap<String, Attributes>,
    key_exprs: BTreeMap<String, String>,
    deployment: Vec<Declared>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected an attribute or a list of attributes, with the address in quotes")]
enum Attributes {
    One(String),
    Several(Vec<String>),
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a file or a list of files")]
enum OneOrSeveral {
    One(PathBuf),
    Several(Vec<PathBuf>),
}

impl OneOrSeveral {
    fn all(&self) -> &[PathBuf] {
        match self {
            Self::One(file) => std::slice::from_ref(file),
            Self::Several(files) => files,
        }
    }
}

impl Config {
    pub fn read(files: &TrackedFiles<'_>, dir: &Path) -> Result<Self, Problem> {
        let path = dir.join(CONFIG_FILE);
        let text = files.text(&path).map_err(|unreadable| unreadable.problem)?;
        if text.len() > MAX_CONFIG_BYTES {
            let limit = MAX_CONFIG_BYTES >> 20;
            let why = format!("this is larger than tfcodemod's limit of {limit} MiB; give each root a file of its own");
            return Err(Problem::new(path, why));
        }
        // The version comes first, since a newer format may have keys that we would reject.
        let version = toml::from_str::<toml::Table>(&text).ok().and_then(|table| table.get("version")?.as_integer());
        if let Some(version) = version
            && version > FORMAT_VERSION.into()
        {
            return Err(Problem::new(path, format!("this is format version {version}, which needs a newer tfcodemod")));
        }
        let written: Written = toml::from_str(&text).map_err(|error| Problem {
            position: error.span().map(|span| position(&text, span.start)),
            ..Problem::new(&path, reworded(error.message()))
        })?;
        let rule_files = written.rules.iter().flat_map(OneOrSeveral::all).map(|file| normalize(&dir.join(file)));
        let rules = read_rules(files, rule_files)?;
        Self::resolve(files.fs, dir, written, rules).map_err(|message| Problem::new(path, message))
    }

    fn resolve(fs: &dyn FileSystem, dir: &Path, written: Written, rules: Vec<Arc<Rule>>) -> Result<Self, String> {
        if written.version == Some(0) {
            return Err(format!("there is no format version 0; the current one is {FORMAT_VERSION}"));
        }
        let names = |names: &[String]| names.iter().map(|name| codemod_or_code(name)).collect::<Result<Vec<_>, _>>();
        let exclude = |glob: &String| Exclude::new(dir, glob).map_err(|error| format!("{error:#}"));
        let published = |folder: &PathBuf| {
            fs.canonicalize(&dir.join(folder))
                .map_err(|error| format!("the published module `{}`: {error}", folder.display()))
        };
        let enable: Vec<_> = written.enable.iter().map(|name| codemod_name(name)).collect::<Result<_, _>>()?;
        Ok(Self {
            deployments: resolve_deployments(fs, dir, written.deployment)?,
            published: written.published.iter().map(published).collect::<Result<_, _>>()?,
            codemods: CodemodChoice::new(&names(&written.only)?, &enable, &names(&written.skip)?, !rules.is_empty()),
            rules,
            exclude: written.exclude.iter().map(exclude).collect::<Result<_, _>>()?,
            positions: written.positions,
            keep_guarded: written.keep_guarded,
            guard: written.guard,
            terraform_version: written.terraform_version.as_deref().map(engine_version).transpose()?,
            keys: resolve_keys(written.keys, &written.key_exprs)?,
        })
    }
}

fn resolve_deployments(fs: &dyn FileSystem, dir: &Path, written: Vec<Declared>) -> Result<Vec<Declared>, String> {
    let mut deployments: Vec<Declared> = Vec::new();
    for mut declared in written {
        let name = &declared.name;
        let root = fs
            .canonicalize(&dir.join(&declared.root))
            .map_err(|error| format!("the root `{}` of deployment `{name}`: {error}", declared.root.display()))?;
        if name.is_empty() || deployments.iter().any(|other| other.root == root && other.name == *name) {
            return Err(format!("each deployment of a root needs a name of its own, and `{name}` is not one"));
        }
        for path in declared.var_files.iter_mut().chain(&mut declared.state) {
            *path = normalize(&root.join(&*path));
        }
        deployments.push(Declared { file: dir.join(CONFIG_FILE), root, ..declared });
    }
    Ok(deployments)
}

/// An entry of `[keys]` is checked as `--key` is, and one of `[key-exprs]` as `--key-expr` is.
fn resolve_keys(
    keys: BTreeMap<String, Attributes>,
    expressions: &BTreeMap<String, String>,
) -> Result<Vec<KeyChoice>, String> {
    let mut choices = Vec::new();
    for (address, attributes) in keys {
        if expressions.contains_key(&address) {
            return Err(format!("`{address}` stands in both `[keys]` and `[key-exprs]`; keep one"));
        }
        let attributes = match attributes {
            Attributes::One(list) => list,
            Attributes::Several(attributes) => attributes.join(","),
        };
        choices.push(KeyChoice::by_attributes(&format!("{address}={attributes}"))?);
    }
    for (address, expression) in expressions {
        choices.push(KeyChoice::by_expression(&format!("{address}={expression}"))?);
    }
    Ok(choices)
}

/// Turns a message of serde's into ours. It puts what it found in backticks, and then all that it expected.
fn reworded(message: &str) -> String {
    let mut quoted = message.split('`').skip(1).step_by(2);
    if let Some(given) = quoted.next() {
        if message.starts_with("unknown field") {
            return format!("unknown key `{given}`; {}", suggestion(given, quoted));
        }
        if message.starts_with("unknown variant") {
            return format!("unknown value `{given}`; {}", suggestion(given, quoted));
        }
    }
    if message.starts_with("invalid type") {
        // Serde would quote the value, which may be a secret.
        return format!("wrong type; expected {}", message.rsplit(", expected ").next().unwrap_or_default());
    }
    message.to_owned()
}
