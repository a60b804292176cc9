//! The choices that steer the codemods, from flags and `.tfcodemod.toml`.

use crate::base::address::BlockAddr;
use crate::base::source::FileId;
use crate::model::renaming::Renaming;
use crate::model::rules::Rule;
use crate::model::state::parse_address;
use crate::model::workspace::{ModuleId, Route};
use crate::syntax::{Token, TokenKind, parse_expr, tokens};
use foldhash::{HashMap, HashSet};
use semver::Version;
use std::fmt::{self, Display, Formatter};
use std::str::FromStr;
use std::sync::Arc;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Positions {
    /// Keep each value, by carrying the item's position in the for_each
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

    /// Whether this may be the block, depending on the calls that lead to it.
    pub fn ends_in(&self, block: &BlockAddr) -> bool {
        self.0.last() == Some(block)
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

/// The key that the user has chosen for a block and its family.
#[derive(Clone, Debug)]
pub struct KeyChoice {
    pub target: Target,
    pub key: ChosenKey,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ChosenKey {
    /// Attributes of the item, each perhaps a path such as `meta.name`.
    Attributes(Vec<String>),
    /// The text of an expression that is valid in the block as it stands.
    Expression(String),
}

impl KeyChoice {
    /// Reads the value of `--key`.
    pub fn by_attributes(text: &str) -> Result<Self, String> {
        let malformed = || format!("`{text}` is not of the form ADDRESS=ATTR[,ATTR]");
        let (address, list) = text.split_once('=').ok_or_else(malformed)?;
        let attributes: Vec<String> = list.split(',').map(|attribute| attribute.trim().to_owned()).collect();
        if attributes.iter().any(String::is_empty) {
            return Err(malformed());
        }
        Ok(Self { target: address.trim().parse()?, key: ChosenKey::Attributes(attributes) })
    }

    /// Reads the value of `--key-expr`.
    pub fn by_expression(text: &str) -> Result<Self, String> {
        let (address, expression) =
            text.split_once('=').ok_or_else(|| format!("`{text}` is not of the form ADDRESS=EXPR"))?;
        let (target, expression): (Target, _) = (address.trim().parse()?, expression.trim());
        parse_expr(expression).map_err(|error| format!("the key of {target} is no expression: {}", error.message))?;
        // The expression is written into the middle of a loop.
        let needs_a_line_end = |token: &Token| token.is_comment() || token.kind == TokenKind::HeredocOpen;
        if tokens(expression).unwrap_or_default().iter().any(needs_a_line_end) {
            return Err(format!("the key of {target} holds a comment or a heredoc; write it without"));
        }
        Ok(Self { target, key: ChosenKey::Expression(expression.to_owned()) })
    }

    pub fn flag(&self) -> &'static str {
        match self.key {
            ChosenKey::Attributes(_) => "--key",
            ChosenKey::Expression(_) => "--key-expr",
        }
    }
}

/// Which findings of the codemods that run are wanted. The others are neither changed nor reported.
#[derive(Clone, Debug, Default)]
pub struct CodeFilter {
    /// Codes and codemods. If there are any, a finding must have one of them.
    pub only: Vec<&'static str>,
    pub skip: Vec<&'static str>,
}

impl CodeFilter {
    pub fn keeps(&self, codemod: &str, code: &str) -> bool {
        let is_chosen = self.only.is_empty() || self.only.contains(&codemod) || self.only.contains(&code);
        is_chosen && !self.skip.contains(&code)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub codemods: Vec<&'static str>,
    pub codes: CodeFilter,
    /// The user's own. Where several match, the first applies.
    pub rules: Vec<Arc<Rule>>,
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
    /// Set for `rename`.
    pub renaming: Option<Renaming>,
}
