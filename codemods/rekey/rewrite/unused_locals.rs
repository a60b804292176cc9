//! The locals that nothing reads once a family is converted, such as one that held the count.

use crate::codemods::shared::Context;
use crate::edit::{Edit, Removed};
use crate::model::module::Name;
use std::collections::BTreeSet;

/// A note for each local whose every reference these edits remove.
pub fn unused_locals(cx: &Context<'_>, edits: &[Edit]) -> Vec<String> {
    let removed = Removed::by(edits);
    let is_between_words = |c: char| !c.is_alphanumeric() && !"_-".contains(c);
    let words: BTreeSet<&str> = edits.iter().flat_map(|edit| cx.text(edit.span).split(is_between_words)).collect();
    let is_now_unused = |word: &&str| {
        let references = cx.uses.of(&Name::Local((*word).into()));
        !references.is_empty() && references.iter().all(|place| removed.holds(place.node.span))
    };
    words
        .into_iter()
        .filter(is_now_unused)
        .map(|name| format!("`local.{name}` is now unused, and can be deleted"))
        .collect()
}
