//! The folders that module calls lead to. OpenTofu lets a `source` be computed from locals and variables.

use crate::addr::BlockAddr;
use crate::files::normalize;
use crate::limits::Patience;
use crate::module::{Module, Name, meta_reference};
use crate::syntax::{Expr, ExprKind, Part};
use std::path::{Path, PathBuf};

/// With more, a source is taken to be any text.
const MOST_ALTERNATIVES: usize = 64;

/// Where a call whose source is not one plain string may lead.
#[derive(Clone, PartialEq)]
pub enum Lead {
    To(PathBuf),
    /// To this folder, or to any below it.
    Below(PathBuf),
    Anywhere,
}

/// As much of a string as is known, from its start.
#[derive(Clone, Default)]
struct Start {
    text: String,
    is_whole: bool,
}

/// Each call, with its source unless that is computed.
pub fn calls_of(module: &Module) -> impl Iterator<Item = (&BlockAddr, Option<&str>)> {
    sources_of(module).map(|(block, source)| (block, source.string()))
}

fn sources_of(module: &Module) -> impl Iterator<Item = (&BlockAddr, &Expr)> {
    let calls = module.blocks().filter(|(block, _)| block.is_module());
    calls.filter_map(|(block, decl)| Some((block, module.resolve(decl.value("source")?))))
}

pub fn leads_of(module: &Module) -> Vec<Lead> {
    let computed = sources_of(module).filter(|(_, source)| source.string().is_none());
    let lead = |Start { text, is_whole }: Start| match text.rfind('/') {
        _ if is_whole => local_source(&module.dir, &text).map(Lead::To),
        Some(slash) => local_source(&module.dir, &text[..=slash]).map(Lead::Below),
        None => "..".starts_with(&text).then_some(Lead::Anywhere),
    };
    computed.flat_map(|(_, source)| starts(module, source, &Patience::new())).filter_map(lead).collect()
}

/// How the value may start.
fn starts(module: &Module, expr: &Expr, patience: &Patience) -> Vec<Start> {
    let expr = module.resolve(expr);
    let whole = |text: &str| vec![Start { text: text.to_owned(), is_whole: true }];
    let (unknown, of) = (|| vec![Start::default()], |part: &Expr| starts(module, part, patience));
    match (&expr.kind, Name::of(expr)) {
        _ if !patience.lasts() => unknown(),
        (ExprKind::String(text), _) => whole(text),
        _ if meta_reference(expr) == Some(("path", "module")) => whole("."),
        (ExprKind::Conditional { then, otherwise, .. }, _) => [of(then), of(otherwise)].concat(),
        (ExprKind::Template(parts), _) => parts.iter().fold(whole(""), |heads, part| match part {
            Part::Text(text) => joined(heads, &whole(text)),
            Part::Value(value) => joined(heads, &of(value)),
            Part::UnsureText | Part::Loop(_) => joined(heads, &unknown()),
        }),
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
                !is_source
            });
            found
        }
    }
}

fn joined(heads: Vec<Start>, tails: &[Start]) -> Vec<Start> {
    let (whole, mut all): (Vec<Start>, Vec<Start>) = heads.into_iter().partition(|head| head.is_whole);
    let is_few = whole.len() * tails.len() <= MOST_ALTERNATIVES;
    for head in whole {
        match is_few {
            true => all.extend(tails.iter().map(|tail| Start { text: format!("{}{}", head.text, tail.text), ..*tail })),
            false => all.push(Start { is_whole: false, ..head }),
        }
    }
    all
}

fn is_local_source(source: &str) -> bool {
    ["./", "../", ".\\", "..\\"].iter().any(|start| source.starts_with(start))
        || matches!(source, "." | "..")
        || Path::new(source).is_absolute()
}

/// The folder that a module's `source` names, unless it is remote.
pub fn local_source(caller: &Path, source: &str) -> Option<PathBuf> {
    let dir = is_local_source(source).then(|| normalize(&caller.join(source.replace('\\', "/"))))?;
    // The caller's own path has no links, so only the rest needs a look.
    let has_link = dir.ancestors().take_while(|step| !caller.starts_with(step)).any(Path::is_symlink);
    Some(if has_link || cfg!(not(target_os = "linux")) { dunce::canonicalize(&dir).unwrap_or(dir) } else { dir })
}
