//! The folders that module calls lead to. OpenTofu lets a `source` be computed from locals and variables.

use crate::base::address::BlockAddr;
use crate::base::limits::Fuel;
use crate::base::paths::normalize;
use crate::model::module::{Module, Name, meta_reference};
use crate::syntax::{Expr, ExprKind, TemplatePart};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use unicode_normalization::UnicodeNormalization;

/// With more, the rest of a source is taken to be any text.
const MOST_ALTERNATIVES: usize = 64;
const LONGEST_PATH: usize = 4096;
/// For all the calls of one module.
const MOST_STEPS: usize = 20_000;

/// Where a call whose source is not one plain string may lead.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Lead {
    To(PathBuf),
    /// To this folder, or to any below it.
    Below(PathBuf),
    Anywhere,
}

/// As much of a string as is known, from its start.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Start {
    text: String,
    is_whole: bool,
}

/// Each call, with its source unless that is computed.
pub fn calls_of(module: &Module) -> impl Iterator<Item = (&BlockAddr, Option<&str>)> {
    let calls = module.blocks().filter(|(block, _)| block.is_module());
    calls.filter_map(|(block, decl)| Some((block, module.resolve(decl.value("source")?).string())))
}

pub fn leads_of(module: &Module) -> BTreeSet<Lead> {
    let (fuel, mut found) = (Fuel::of(MOST_STEPS), BTreeSet::new());
    for (_, call) in module.blocks().filter(|(block, _)| block.is_module()) {
        let Some(winner) = call.value("source").map(|source| module.resolve(source)) else { continue };
        // One engine reads the `.tofu` file, and the other its twin.
        let twins =
            call.occurrences().filter(|_| call.is_ambiguous()).filter_map(|(_, block)| block.body.value("source"));
        let sources = twins.map(|source| module.resolve(source)).chain([winner]);
        let varying = sources.filter(|source| source.string().is_none() || source.string() != winner.string());
        found.extend(varying.flat_map(|source| starts(module, source, &fuel)));
    }
    found.iter().flat_map(|start| start.leads(&module.dir)).collect()
}

impl Start {
    fn new(text: &str, is_whole: bool) -> Self {
        let kept = (0..=text.len().min(LONGEST_PATH)).rev().find_map(|end| text.get(..end)).unwrap_or_default();
        Self { text: kept.to_owned(), is_whole: is_whole && kept.len() == text.len() }
    }

    fn leads(&self, caller: &Path) -> impl Iterator<Item = Lead> {
        let named = match self.text.rfind('/') {
            _ if self.is_whole => local_source(caller, &self.text).map(Lead::To),
            slash => slash.and_then(|slash| local_source(caller, &self.text[..=slash])).map(Lead::Below),
        };
        // Until a folder is named, the rest may well climb further.
        let may_climb = !self.is_whole && self.text.chars().all(|c| matches!(c, '.' | '/' | '\\'));
        named.into_iter().chain(may_climb.then_some(Lead::Anywhere))
    }
}

/// How the value may start.
fn starts(module: &Module, expr: &Expr, fuel: &Fuel) -> Vec<Start> {
    let expr = module.resolve(expr);
    let whole = |text: &str| vec![Start::new(text, true)];
    let (unknown, of) = (|| vec![Start::default()], |part: &Expr| starts(module, part, fuel));
    match (&expr.kind, Name::of(expr)) {
        _ if !fuel.take_step() => unknown(),
        (ExprKind::String(text), _) => whole(text),
        _ if meta_reference(expr) == Some(("path", "module")) => whole("."),
        (ExprKind::Conditional { then, otherwise, .. }, _) => [of(then), of(otherwise)].concat(),
        (ExprKind::Template(parts), _) => joined(
            parts.iter().map(|part| match part {
                TemplatePart::Text(text) => whole(text),
                TemplatePart::Value(value) => of(value),
                TemplatePart::UnsureText | TemplatePart::Loop(_) => unknown(),
            }),
            fuel,
        ),
        // Any other value may be given, but the default names a likely one.
        (_, Some(name @ (Name::Variable(_) | Name::Local(_)))) => {
            let value = module.get(&name).and_then(|decl| decl.local_value().or(decl.value("default")));
            [unknown(), value.map_or_else(Vec::new, of)].concat()
        }
        // So do the strings in a table or a call.
        _ => {
            let mut found = unknown();
            expr.walk(&mut |_, node| {
                let is_source = !node.is(expr)
                    && (Name::of(node).is_some() || matches!(node.kind, ExprKind::String(_) | ExprKind::Template(_)));
                found.extend(is_source.then(|| of(node)).into_iter().flatten());
                !is_source && fuel.take_step()
            });
            found
        }
    }
}

/// How a text may start, given the alternatives for each of its parts.
fn joined(mut parts: impl Iterator<Item = Vec<Start>>, fuel: &Fuel) -> Vec<Start> {
    let (mut heads, mut cut_short) = (vec![Start::new("", true)], Vec::new());
    while !heads.is_empty()
        && let Some(tails) = parts.next()
    {
        let pairs = heads.len() * tails.len();
        if pairs > MOST_ALTERNATIVES || !(0..pairs).all(|_| fuel.take_step()) {
            heads.iter_mut().for_each(|head| head.is_whole = false);
            break;
        }
        let join = |head: &Start, tail: &Start| Start::new(&format!("{}{}", head.text, tail.text), tail.is_whole);
        let longer = heads.iter().flat_map(|head| tails.iter().map(move |tail| join(head, tail)));
        let (whole, partial): (Vec<Start>, Vec<Start>) = longer.partition(|start| start.is_whole);
        heads = whole;
        cut_short.extend(partial);
    }
    cut_short.extend(heads);
    cut_short
}

fn is_local_source(source: &str) -> bool {
    ["./", "../", ".\\", "..\\"].iter().any(|start| source.starts_with(start))
        || matches!(source, "." | "..")
        || Path::new(source).is_absolute()
}

/// The folder that a module's `source` names, unless it is remote.
pub fn local_source(caller: &Path, source: &str) -> Option<PathBuf> {
    let spelled = || source.nfc().map(|c| if c == '\\' { '/' } else { c }).collect::<String>();
    let dir = is_local_source(source).then(|| normalize(&caller.join(spelled())))?;
    // The caller's own path has no links, so only the rest needs a look.
    let has_link = dir.ancestors().take_while(|step| !caller.starts_with(step)).any(Path::is_symlink);
    Some(if has_link || cfg!(not(target_os = "linux")) { dunce::canonicalize(&dir).unwrap_or(dir) } else { dir })
}
