//! The choices that steer the codemods, from flags and `.tfcodemod.toml`.

use crate::base::address::BlockAddr;
use crate::base::source::FileId;
use crate::model::state::parse_address;
use crate::model::workspace::{ModuleId, Route};
use foldhash::{HashMap, HashSet};
use semver::Version;
use std::fmt::{self, Display, Formatter};
use std::str::FromStr;
use std::sync::Arc;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Positions {
    /// Keep each value by looking up the item's position
    #[default]
    Keep,
    /// Write a table of today's numbers, so that they stop shifting
    Pin,
    /// Leave such blocks alone
    Skip,
}

/// A block's address without instance keys, with as many of its callers as the user gave.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Target(Vec<BlockAddr>);

impl FromStr for Target {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let address = parse_address(text)
            .ok_or_else(|| format!("`{text}` is no address like `aws_subnet.private` or `module.net`"))?;
        if address.0.iter().any(|step| step.key.is_some()) {
            return Err(format!("`{text}` names an instance; leave the keys out, since a block changes as a whole"));
        }
        Ok(Self(address.blocks().cloned().collect()))
    }
}

impl Display for Target {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.iter().map(BlockAddr::to_string).collect::<Vec<_>>().join("."))
    }
}

impl Target {
    /// Whether this is the block, which `routes` lead to.
    pub fn names(&self, routes: &[Route], block: &BlockAddr) -> bool {
        self.0.split_last().is_some_and(|(last, callers)| {
            last == block && (callers.is_empty() || routes.iter().any(|route| calls_of(route).ends_with(callers)))
        })
    }

    /// Whether this is the block, or a module call that holds it.
    pub fn covers(&self, routes: &[Route], block: &BlockAddr) -> bool {
        self.names(routes, block) || self.covers_module(routes)
    }

    /// Whether this is a module call on one of the routes, and so covers all that the module at their end declares.
    pub fn covers_module(&self, routes: &[Route]) -> bool {
        routes.iter().any(|route| calls_of(route).windows(self.0.len().max(1)).any(|calls| calls == self.0))
    }
}

fn calls_of(route: &Route) -> Vec<BlockAddr> {
    route.calls.iter().map(|call| call.block.clone()).collect()
}

#[derive(Clone, Debug)]
pub struct KeyChoice {
    pub target: Target,
    pub attributes: Vec<String>,
}

impl FromStr for KeyChoice {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let malformed = || format!("`{text}` is not of the form ADDRESS=ATTR[,ATTR]");
        let (address, list) = text.split_once('=').ok_or_else(malformed)?;
        let attributes: Vec<String> = list.split(',').map(|attribute| attribute.trim().to_owned()).collect();
        if attributes.iter().any(String::is_empty) {
            Err(malformed())
        } else {
            Ok(Self { target: address.trim().parse()?, attributes })
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub codemods: Vec<&'static str>,
    /// With no targets, everything may change.
    pub targets: Vec<Target>,
    /// The last one that names a block wins.
    pub keys: Vec<KeyChoice>,
    pub positions: Positions,
    pub keep_guarded: bool,
    pub oldest_engine: Option<Version>,
    pub allow_assumptions: bool,
    pub writes_scripts: bool,
    pub writes_guards: bool,
}

/// What a run may change.
#[derive(Debug, Default)]
pub struct Selection {
    /// The modules within the paths, each with its settings.
    pub modules: HashMap<ModuleId, Arc<Settings>>,
    /// The selected modules that must not be written to: they lie behind a link that leads out of the repository, or
    /// `moves` reads them from outside its root.
    pub unwritable: HashSet<ModuleId>,
    /// Files that are neither changed nor reported on.
    pub excluded: HashSet<FileId>,
    /// Files that those modules link to, but that lie outside the paths.
    pub outside: HashSet<FileId>,
}
