//! Finding the references in a module. Only values whose text may hold one are parsed.

use super::place::Use;
use super::words::DottedNames;
use crate::base::address::BlockAddr;
use crate::base::source::Span;
use crate::model::module::{ConfigFile, Decl, Module, Name, meta_reference};
use crate::syntax::{Attribute, Block, Expr, ExprKind};
use foldhash::{HashMap, HashSet};
use std::cell::OnceCell;

pub type ByName<'a> = HashMap<Name, Vec<Use<'a>>>;

/// The references to all names of one group are collected together, when one of them is first asked for. Most runs
/// ask only for the first group.
#[derive(Clone, Copy, PartialEq)]
enum Group {
    BlocksWithCount,
    LocalsAndBlocksWithForEach,
    AllOthers,
}

impl Group {
    fn of(decl: Decl<'_>) -> Self {
        match decl.name {
            Name::Block(_) if decl.has("count") => Self::BlocksWithCount,
            Name::Block(_) if decl.has("for_each") => Self::LocalsAndBlocksWithForEach,
            Name::Local(_) => Self::LocalsAndBlocksWithForEach,
            _ => Self::AllOthers,
        }
    }
}

/// The references in one module.
pub struct Uses<'a> {
    module: &'a Module,
    groups: [OnceCell<ByName<'a>>; 3],
    repetition: HashMap<&'a BlockAddr, (Decl<'a>, OnceCell<Vec<Use<'a>>>)>,
}

impl<'a> Uses<'a> {
    pub fn new(module: &'a Module) -> Self {
        let repeated = module.blocks().filter(|(_, decl)| decl.is_repeated());
        let repetition = repeated.map(|(block, decl)| (block, (decl, OnceCell::new()))).collect();
        Self { module, groups: Default::default(), repetition }
    }

    /// The references to a variable, a local, a resource, a data source or a module call.
    pub fn of(&self, name: &Name) -> &[Use<'a>] {
        let Some(group) = self.module.get(name).map(Group::of) else { return &[] };
        let by_name = self.groups[group as usize].get_or_init(|| collect(self.module, group));
        by_name.get(name).map_or(&[], Vec::as_slice)
    }

    pub fn of_block(&self, block: &BlockAddr) -> &[Use<'a>] {
        self.of(&Name::Block(block.clone()))
    }

    /// The uses of `count.index`, `each.key` and `each.value` within a block.
    pub fn repetition_in(&self, block: &BlockAddr) -> &[Use<'a>] {
        let Some((decl, found)) = self.repetition.get(block) else { return &[] };
        found.get_or_init(|| {
            let mut found = Vec::new();
            let may_hold = |attribute: &Attribute| attribute.may_mention("count") || attribute.may_mention("each");
            let is_wanted = |node: &Expr| matches!(meta_reference(node), Some(("count" | "each", _)));
            for (file, top) in decl.occurrences() {
                find_in(file, top, &may_hold, &is_wanted, &mut |place| found.push(place));
            }
            found
        })
    }
}

/// Visits each node that is wanted, outer ones first, in the open blocks and there in the arguments whose text passes
/// `may_hold`. JSON files are left out, since they are never edited.
pub fn for_each_node<'a>(
    module: &'a Module,
    is_open: impl Fn(&Block) -> bool,
    may_hold: impl Fn(&str) -> bool,
    is_wanted: impl Fn(&Expr) -> bool,
    mut visit: impl FnMut(Use<'a>),
) {
    // The steps after a splat are nodes too, but no expressions by themselves.
    let is_wanted = |node: &Expr| is_wanted(node) && node.origin().kind != ExprKind::Element;
    for file in module.files.iter().filter(|file| !file.dialect.is_json) {
        let may_hold_in = |span: Span| may_hold(file.source.slice(span));
        for top in file.body.blocks.iter().filter(|top| is_open(top) && may_hold_in(top.span)) {
            find_in(file, top, &|attribute| may_hold_in(attribute.span), &is_wanted, &mut visit);
        }
    }
}

fn collect(module: &Module, group: Group) -> ByName<'_> {
    let names = module.declarations().filter(|decl| Group::of(*decl) == group).map(|decl| decl.name);
    references_to(module, &names.collect())
}

/// The references to just these names. `moved` and `removed` blocks hold none, since they speak of the past.
pub fn references_to<'a>(module: &'a Module, wanted: &HashSet<&Name>) -> ByName<'a> {
    let mut by_name = ByName::default();
    if wanted.is_empty() {
        return by_name;
    }
    let last_words: HashSet<&str> = wanted.iter().map(|name| name.last_word()).collect();
    let names = DottedNames::new(wanted.iter().map(|name| (name.word_before(), name.last_word())).collect());
    let may_hold = |attribute: &Attribute| attribute.text().is_none_or(|text| names.may_be_in(text));
    let is_wanted = |node: &Expr| {
        node.member().is_some_and(|(_, word)| last_words.contains(word))
            && Name::of(node).is_some_and(|name| wanted.contains(&name))
    };
    for file in &module.files {
        let blocks = file.body.blocks.iter().filter(|top| !matches!(top.kind.as_str(), "moved" | "removed"));
        for top in blocks.filter(|top| top.body.unbuilt_text().is_none_or(|text| names.may_be_in(text))) {
            find_in(file, top, &may_hold, &is_wanted, &mut |place| {
                if let Some(name) = Name::of(place.node) {
                    by_name.entry(name).or_insert_with(|| Vec::with_capacity(1)).push(place);
                }
            });
        }
    }
    by_name
}

/// Reports each node that is wanted, in the attributes that may hold one.
pub fn find_in<'a>(
    file: &'a ConfigFile,
    top: &'a Block,
    may_hold: &impl Fn(&Attribute) -> bool,
    is_wanted: &impl Fn(&Expr) -> bool,
    report: &mut impl FnMut(Use<'a>),
) {
    top.body.walk(&mut |nested, attribute| {
        if may_hold(attribute) {
            attribute.value().walk(&mut |ancestors, node| {
                if is_wanted(node) {
                    report(Use { node, ancestors: ancestors.to_vec(), attribute, nested: nested.to_vec(), top, file });
                }
                true
            });
        }
    });
}
