//! Names for the variables of the loops that we write, and for our locals.

use crate::base::address::{BlockAddr, is_identifier};
use crate::base::names::first_free;
use crate::syntax::Expr;

/// Words that mean something else in an expression.
const RESERVED: [&str; 18] = [
    "var",
    "local",
    "module",
    "data",
    "each",
    "count",
    "self",
    "path",
    "terraform",
    "tofu",
    "resource",
    "ephemeral",
    "for",
    "in",
    "if",
    "true",
    "false",
    "null",
];

/// Words in the name of a list that say nothing about its items.
const COLLECTION_WORDS: [&str; 5] = ["list", "set", "map", "flat", "all"];

/// Names of blocks that say nothing about them.
const SAY_NOTHING: [&str; 3] = ["this", "main", "default"];

/// `subnet` for `var.private_subnets`, unless one of `taken` uses that name.
pub fn item_name(list: &Expr, taken: &[&Expr]) -> String {
    let list_name = name_in(list).unwrap_or_default().to_lowercase();
    let plural = list_name.rsplit(['_', '-']).find(|word| !COLLECTION_WORDS.contains(word)).unwrap_or_default();
    free_name(singular(plural).as_deref().unwrap_or("item"), taken)
}

/// `subnets` for `flatten(var.subnets)`.
pub fn name_in(list: &Expr) -> Option<&str> {
    let mut found = None;
    list.walk(&mut |_, node| {
        found = found.or(node.member().map(|(_, name)| name).filter(|name| is_identifier(name)));
        found.is_none()
    });
    found
}

/// `web` for `aws_instance.web`, and `instance` for `aws_instance.this`.
pub fn block_label(block: &BlockAddr) -> &str {
    match block {
        BlockAddr::Resource { kind, .. } if SAY_NOTHING.contains(&block.name()) => {
            kind.rsplit('_').next().unwrap_or(kind)
        }
        _ => block.name(),
    }
}

/// `server` for an instance of `aws_instance.server`.
pub fn instance_name(block: &BlockAddr, taken: &[&Expr]) -> String {
    let word = block.name().rsplit(['_', '-']).next().unwrap_or_default();
    let one = singular(word).unwrap_or_else(|| word.to_owned());
    free_name(if SAY_NOTHING.contains(&word) { "item" } else { &one }, taken)
}

/// Returns `None` for a word that does not look like an English plural.
fn singular(word: &str) -> Option<String> {
    let ends_in = |endings: &[&str]| endings.iter().any(|ending| word.ends_with(ending));
    if let Some(stem) = word.strip_suffix("ies") {
        Some(format!("{stem}y"))
    } else if ends_in(&["sses", "xes", "ches", "shes", "aliases", "statuses"]) && !word.ends_with("caches") {
        word.strip_suffix("es").map(str::to_owned)
    } else if ends_in(&["ss", "us", "is", "dns", "aws", "alias"]) {
        None
    } else {
        word.strip_suffix('s').map(str::to_owned)
    }
}

/// `stem`, with a number if one of `taken` uses that name.
pub fn unused_name(stem: &str, taken: &[&Expr]) -> String {
    first_free(stem, "", |name| !taken.iter().any(|expr| expr.mentions(name)))
}

fn free_name(wanted: &str, taken: &[&Expr]) -> String {
    let is_free = |name: &str| {
        name.len() > 1
            && name.starts_with(|c: char| c.is_ascii_lowercase())
            && !RESERVED.contains(&name)
            && !taken.iter().any(|expr| expr.mentions(name))
    };
    if is_free(wanted) { wanted.to_owned() } else { first_free("item", "", is_free) }
}
