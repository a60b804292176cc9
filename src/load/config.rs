//! `.tfcodemod.toml`.

use super::arguments::Exclude;
use super::disk::Disk;
use super::folder::CONFIG_FILE;
use crate::base::limits::MAX_CONFIG_BYTES;
use crate::base::source::{Problem, position};
use crate::codemods;
use crate::model::module::parse_version;
use crate::model::settings::{KeyChoice, Positions};
use semver::Version;
use serde::Deserialize;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

const FORMAT_VERSION: u32 = 1;

#[derive(Deserialize, Default)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct Written {
    version: Option<u32>,
    only: Vec<String>,
    enable: Vec<String>,
    skip: Vec<String>,
    exclude: Vec<String>,
    published: Vec<PathBuf>,
    positions: Option<Positions>,
    keep_guarded: bool,
    guard: Option<bool>,
    terraform_version: Option<String>,
    keys: BTreeMap<String, Attributes>,
    deployment: Vec<Declared>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected an attribute or a list of attributes, with the address in quotes")]
enum Attributes {
    One(String),
    Several(Vec<String>),
}

/// A deployment. Once loaded, its paths are absolute.
#[derive(Deserialize, Clone, Debug)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Declared {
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
}

#[derive(Default)]
pub struct Config {
    pub codemods: Choice,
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

#[derive(Clone, Default)]
pub struct Choice {
    pub only: Vec<&'static str>,
    pub enable: Vec<&'static str>,
    pub skip: Vec<&'static str>,
}

impl Choice {
    pub fn enabled(&self) -> Vec<&'static str> {
        let is_chosen = |codemod: &&&codemods::Codemod| match self.only.is_empty() {
            true => codemod.is_default || self.enable.contains(&codemod.name),
            false => self.only.contains(&codemod.name) || self.enable.contains(&codemod.name),
        };
        codemods::ALL
            .iter()
            .filter(is_chosen)
            .map(|codemod| codemod.name)
            .filter(|name| !self.skip.contains(name))
            .collect()
    }
}

/// `did you mean …?`, or all the choices where none is close.
pub fn suggestion<'a>(given: &str, choices: impl IntoIterator<Item = &'a str>) -> String {
    let choices: Vec<&str> = choices.into_iter().collect();
    let closeness = |choice: &&str| strsim::jaro_winkler(given, choice);
    match choices
        .iter()
        .copied()
        .max_by(|a, b| closeness(a).total_cmp(&closeness(b)))
        .filter(|best| closeness(best) > 0.75)
    {
        Some(best) => format!("did you mean `{best}`?"),
        None if choices.is_empty() => "there is nothing to choose from".to_owned(),
        None => format!("choose from {}", crate::base::wording::listed(&choices, 12)),
    }
}

pub fn codemod_name(given: &str) -> Result<&'static str, String> {
    let unknown = || {
        format!(
            "there is no codemod `{given}`; {}",
            suggestion(given, codemods::ALL.iter().map(|codemod| codemod.name))
        )
    };
    codemods::named(given).map(|codemod| codemod.name).ok_or_else(unknown)
}

pub fn engine_version(given: &str) -> Result<Version, String> {
    parse_version(given).ok_or_else(|| format!("`{given}` is no version like 1.5.7"))
}

impl Config {
    pub fn read(disk: &Disk, dir: &Path) -> Result<Self, Problem> {
        let path = dir.join(CONFIG_FILE);
        let text = disk.text(&path).map_err(|unreadable| unreadable.problem)?;
        if text.len() > MAX_CONFIG_BYTES {
            let why = format!(
                "this is larger than tfcodemod's limit of {} MiB; give each root a file of its own",
                MAX_CONFIG_BYTES >> 20
            );
            return Err(Problem::new(path, why));
        }
        let version = toml::from_str::<toml::Table>(&text).ok().and_then(|table| table.get("version")?.as_integer());
        if let Some(version) = version.filter(|version| *version > FORMAT_VERSION.into()) {
            return Err(Problem::new(path, format!("this is format version {version}, which needs a newer tfcodemod")));
        }
        let written: Written = toml::from_str(&text).map_err(|error| Problem {
            position: error.span().map(|span| position(&text, span.start)),
            ..Problem::new(&path, with_suggestion(error.message()))
        })?;
        Self::resolve(dir, written).map_err(|message| Problem::new(path, message))
    }

    fn resolve(dir: &Path, written: Written) -> Result<Self, String> {
        if written.version == Some(0) {
            return Err(format!("there is no format version 0; the current one is {FORMAT_VERSION}"));
        }
        let names = |names: &[String]| names.iter().map(|name| codemod_name(name)).collect::<Result<Vec<_>, _>>();
        let key = |(address, attributes): (String, Attributes)| {
            let attributes = match attributes {
                Attributes::One(list) => list,
                Attributes::Several(attributes) => attributes.join(","),
            };
            format!("{address}={attributes}").parse()
        };
        let mut deployments: Vec<Declared> = Vec::new();
        for mut declared in written.deployment {
            let root = dunce::canonicalize(dir.join(&declared.root));
            declared.root = root.map_err(|error| {
                format!("the root `{}` of deployment `{}`: {error}", declared.root.display(), declared.name)
            })?;
            if declared.name.is_empty()
                || deployments.iter().any(|other| other.root == declared.root && other.name == declared.name)
            {
                return Err(format!(
                    "each deployment of a root needs a name of its own, and `{}` is not one",
                    declared.name
                ));
            }
            declared
                .var_files
                .iter_mut()
                .chain(&mut declared.state)
                .for_each(|path| *path = crate::base::paths::normalize(&declared.root.join(&*path)));
            deployments.push(Declared { file: dir.join(CONFIG_FILE), ..declared });
        }
        let published = |folder: &PathBuf| {
            dunce::canonicalize(dir.join(folder))
                .map_err(|error| format!("the published module `{}`: {error}", folder.display()))
        };
        Ok(Self {
            published: written.published.iter().map(published).collect::<Result<_, _>>()?,
            codemods: Choice {
                only: names(&written.only)?,
                enable: names(&written.enable)?,
                skip: names(&written.skip)?,
            },
            exclude: written
                .exclude
                .iter()
                .map(|glob| Exclude::new(dir, glob).map_err(|error| format!("{error:#}")))
                .collect::<Result<_, _>>()?,
            positions: written.positions,
            keep_guarded: written.keep_guarded,
            guard: written.guard,
            terraform_version: written.terraform_version.as_deref().map(engine_version).transpose()?,
            keys: written.keys.into_iter().map(key).collect::<Result<_, _>>()?,
            deployments,
        })
    }
}

/// Serde lists what it expected in backticks, after what it found.
fn with_suggestion(message: &str) -> String {
    let mut quoted = message.split('`').skip(1).step_by(2);
    match quoted.next() {
        Some(given) if message.starts_with("unknown field") => {
            format!("unknown key `{given}`; {}", suggestion(given, quoted))
        }
        Some(given) if message.starts_with("unknown variant") => {
            format!("unknown value `{given}`; {}", suggestion(given, quoted))
        }
        // Serde would quote the value, which may be a secret.
        _ if message.starts_with("invalid type") => {
            format!("wrong type; expected {}", message.rsplit(", expected ").next().unwrap_or_default())
        }
        _ => message.to_owned(),
    }
}
