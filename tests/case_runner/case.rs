//! Finding the cases, and reading their `case.toml`. `tests/cases/README.md` explains each key.

use crate::support::{Project, in_repository};
use serde::Deserialize;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

#[derive(Deserialize, Default)]
#[serde(default, deny_unknown_fields)]
pub struct Case {
    /// As in `stable-keys/stable-range`.
    #[serde(skip)]
    pub name: String,
    pub about: String,
    pub command: Command,
    pub args: Vec<String>,
    links: BTreeMap<String, String>,

    pub exit: i32,
    pub refusal: Option<String>,
    pub says: Vec<String>,
    pub contains: BTreeMap<String, Vec<String>>,
    pub lacks: BTreeMap<String, Vec<String>>,
    pub unchanged: Option<ListOrTrue>,

    pub converted: BTreeMap<String, ListOrTrue>,
    pub kept: Vec<String>,
    #[serde(rename = "deployment")]
    pub deployments: Vec<DeploymentSpec>,
    pub drill: Option<Drill>,
    #[serde(rename = "edit")]
    pub edits: Vec<LaterEdit>,
    pub apply_first: Vec<String>,
    pub never_planned: bool,
    pub needs: Option<String>,
}

#[derive(Deserialize, Default, Clone, Copy, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum Command {
    #[default]
    Fix,
    Moves,
    Rename,
}

impl Command {
    pub fn name(self) -> &'static str {
        match self {
            Self::Fix => "fix",
            Self::Moves => "moves",
            Self::Rename => "rename",
        }
    }
}

#[derive(Deserialize)]
#[serde(try_from = "toml::Value")]
pub enum ListOrTrue {
    List(Vec<String>),
    True,
}

impl TryFrom<toml::Value> for ListOrTrue {
    type Error = &'static str;

    fn try_from(value: toml::Value) -> Result<Self, Self::Error> {
        match value {
            toml::Value::Boolean(true) => Ok(Self::True),
            other => other.try_into().map(Self::List).map_err(|_| "expected `true` or a list of strings"),
        }
    }
}

#[derive(Deserialize, Default)]
#[serde(default, deny_unknown_fields)]
pub struct DeploymentSpec {
    pub root: String,
    pub inputs: Vec<String>,
    pub workspace: Option<String>,
    pub script: Option<String>,
    pub is_stopped: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Drill {
    pub file: String,
    pub remove: Vec<String>,
    pub destroys: usize,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LaterEdit {
    pub file: String,
    pub from: String,
    pub to: String,
    pub plans: Vec<String>,
}

/// The name of each folder two levels below `tests/cases`.
pub fn names() -> Vec<String> {
    let cases = in_repository("tests/cases");
    let mut names = Vec::new();
    for codemod in folders_in(&cases) {
        for case in folders_in(&cases.join(&codemod)) {
            names.push(format!("{codemod}/{case}"));
        }
    }
    assert!(!names.is_empty(), "there are no cases in {}", cases.display());
    names.sort();
    names
}

fn folders_in(dir: &Path) -> Vec<String> {
    let entries = std::fs::read_dir(dir).unwrap().map(Result::unwrap);
    entries.filter(|entry| entry.path().is_dir()).map(|entry| entry.file_name().into_string().unwrap()).collect()
}

impl Case {
    pub fn load(name: &str) -> Self {
        let path = in_repository("tests/cases").join(name).join("case.toml");
        let text = std::fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
        let mut case: Self = toml::from_str(&text).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
        assert!(!case.about.is_empty(), "{} lacks `about`", path.display());
        case.name = name.to_owned();
        if case.deployments.is_empty() {
            case.deployments.push(DeploymentSpec::default());
        }
        case
    }

    pub fn folder(&self) -> PathBuf {
        in_repository("tests/cases").join(&self.name)
    }

    /// A scratch copy of the configuration that the command runs on.
    pub fn before(&self) -> Project {
        let project = Project::copy_of(&self.folder().join("before"));
        for (name, target) in &self.links {
            project.link(name, target);
        }
        project
    }

    /// A scratch copy of the configuration that was last applied.
    pub fn applied(&self) -> Project {
        let folder = self.folder().join("applied");
        if folder.exists() { Project::copy_of(&folder) } else { self.before() }
    }

    pub fn link_names(&self) -> impl Iterator<Item = &String> {
        self.links.keys()
    }
}
