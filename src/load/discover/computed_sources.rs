//! Where a call may lead whose `source` is computed from locals and variables, as OpenTofu allows.

use super::sources::local_source;
use crate::base::limits::Fuel;
use crate::files::FileSystem;
use crate::model::module::{Module, Name, meta_reference};
use crate::syntax::{Expr, ExprKind, TemplatePart};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// With more alternatives than this, the rest of a source is taken to be any text.
const MOST_ALTERNATIVES: usize = 64;
const LONGEST_PATH: usize = 4096;
/// For all the calls of one module.
const MOST_STEPS: usize = 20_000;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum ComputedSource {
    Exactly(PathBuf),
    /// This folder, or any below it.
    Below(PathBuf),
    Anywhere,
}

pub fn computed_sources_of(fs: &dyn FileSystem, module: &Module) -> BTreeSet<ComputedSource> {
    let search = PrefixSearch { module, fuel: Fuel::of(MOST_STEPS) };
    let mut prefixes = BTreeSet::new();
    for (_, call) in module.blocks().filter(|(block, _)| block.is_module()) {
        let Some(winner) = call.value("source").map(|source| module.resolve(source)) else { continue };
        let mut sources = Vec::new();
        if call.is_ambiguous() {
            // One engine reads the `.tofu` file, and the other reads its `.tf` twin.
            let written = call.occurrences().filter_map(|(_, block)| block.body.value("source"));
            sources.extend(written.map(|source| module.resolve(source)));
        }
        sources.push(winner);
        for source in sources {
            if source.string().is_none() || source.string() != winner.string() {
                prefixes.extend(search.prefixes(source));
            }
        }
    }
    let mut found = BTreeSet::new();
    for prefix in prefixes {
        found.extend(prefix.folder(fs, &module.dir));
        if prefix.may_climb() {
            found.insert(ComputedSource::Anywhere);
        }
    }
    found
}

/// As much of a string as is known, from its start.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Prefix {
    text: String,
    /// Whether nothing follows.
    is_whole: bool,
}

impl Prefix {
    fn unknown() -> Self {
        Self { text: String::new(), is_whole: false }
    }

    /// A text that is too long for a path is cut short.
    fn whole(text: &str) -> Self {
        let kept = (0..=text.len().min(LONGEST_PATH)).rev().find_map(|end| text.get(..end)).unwrap_or_default();
        Self { text: kept.to_owned(), is_whole: kept.len() == text.len() }
    }

    fn followed_by(&self, tail: &Self) -> Self {
        let mut joined = Self::whole(&format!("{}{}", self.text, tail.text));
        joined.is_whole &= tail.is_whole;
        joined
    }

    fn folder(&self, fs: &dyn FileSystem, caller: &Path) -> Option<ComputedSource> {
        if self.is_whole {
            return local_source(fs, caller, &self.text).map(ComputedSource::Exactly);
        }
        let last_slash = self.text.rfind('/')?;
        local_source(fs, caller, &self.text[..=last_slash]).map(ComputedSource::Below)
    }

    /// Until a folder is named, the unknown rest may well go on with `../`.
    fn may_climb(&self) -> bool {
        !self.is_whole && self.text.chars().all(|c| matches!(c, '.' | '/' | '\\'))
    }
}

struct PrefixSearch<'a> {
    module: &'a Module,
    fuel: Fuel,
}

impl PrefixSearch<'_> {
    /// The ways in which the value may start.
    fn prefixes(&self, expr: &Expr) -> Vec<Prefix> {
        if !self.fuel.take_step() {
            return vec![Prefix::unknown()];
        }
        let expr = self.module.resolve(expr);
        if meta_reference(expr) == Some(("path", "module")) {
            return vec![Prefix::whole(".")];
        }
        match (&expr.kind, Name::of(expr)) {
            (ExprKind::String(text), _) => vec![Prefix::whole(text)],
            (ExprKind::Conditional { then, otherwise, .. }, _) => {
                [self.prefixes(then), self.prefixes(otherwise)].concat()
            }
            (ExprKind::Template(parts), _) => self.of_template(parts),
            (_, Some(name @ (Name::Variable(_) | Name::Local(_)))) => self.of_name(&name),
            _ => self.of_strings_within(expr),
        }
    }

    /// A variable may be given any value, but its default is a likely one.
    fn of_name(&self, name: &Name) -> Vec<Prefix> {
        let mut found = vec![Prefix::unknown()];
        if let Some(value) = self.module.get(name).and_then(|decl| decl.local_value().or(decl.value("default"))) {
            found.extend(self.prefixes(value));
        }
        found
    }

    /// A lookup or a function may give any value, but the strings that it mentions are likely ones.
    fn of_strings_within(&self, expr: &Expr) -> Vec<Prefix> {
        let mut found = vec![Prefix::unknown()];
        expr.walk(&mut |_, node| {
            let may_be_the_source = !node.is(expr)
                && (Name::of(node).is_some() || matches!(node.kind, ExprKind::String(_) | ExprKind::Template(_)));
            if may_be_the_source {
                found.extend(self.prefixes(node));
                return false;
            }
            self.fuel.take_step()
        });
        found
    }

    /// Joins the alternatives of the parts, each for as long as its text is known.
    fn of_template(&self, parts: &[TemplatePart]) -> Vec<Prefix> {
        let mut heads = vec![Prefix::whole("")];
        let mut cut_short = Vec::new();
        for part in parts {
            if heads.is_empty() {
                break;
            }
            let tails = match part {
                TemplatePart::Text(text) => vec![Prefix::whole(text)],
                TemplatePart::Value(value) => self.prefixes(value),
                TemplatePart::UnsureText | TemplatePart::Loop(_) => vec![Prefix::unknown()],
            };
            let pairs = heads.len() * tails.len();
            if pairs > MOST_ALTERNATIVES || !(0..pairs).all(|_| self.fuel.take_step()) {
                for head in &mut heads {
                    head.is_whole = false;
                }
                break;
            }
            let longer = heads.iter().flat_map(|head| tails.iter().map(|tail| head.followed_by(tail)));
            let (whole, partial): (Vec<Prefix>, Vec<Prefix>) = longer.partition(|prefix| prefix.is_whole);
            heads = whole;
            cut_short.extend(partial);
        }
        cut_short.extend(heads);
        cut_short
    }
}
