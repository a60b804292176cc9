//! Finding the references in a module. Only values whose text may hold one are parsed.

use super::place::Use;
use super::words::DottedNames;
use crate::base::address::BlockAddr;
use crate::model::module::{ConfigFile, Decl, Module, Name, meta_reference};
use crate::syntax::{Attribute, Block, Expr, ExprKind};
use foldhash::{HashMap, HashSet};
use std::cell::OnceCell;

type ByName<'a> = HashMap<Name, Vec<Use<'a>>>;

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

/// Visits each expression that the engine evaluates, outer ones first, in the values whose text passes `may_hold`.
/// JSON files are left out, since they are never edited.
pub fn for_each_expression<'a>(module: &'a Module, may_hold: impl Fn(&str) -> bool, mut visit: impl FnMut(&Use<'a>)) {
    let is_a_type = |top: &Block, attribute: &Attribute| {
        attribute.name == "type" && matches!(top.kind.as_str(), "variable" | "output")
    };
    for file in module.files.iter().filter(|file| !file.dialect.is_json) {
        for top in evaluated_blocks(file).filter(|top| may_hold(file.source.slice(top.span))) {
            let may_hold =
                |attribute: &Attribute| may_hold(file.source.slice(attribute.span)) && !is_a_type(top, attribute);
            // The steps after a splat are nodes too, but no expressions by themselves.
            let is_whole = |node: &Expr| node.origin().kind != ExprKind::Element;
            find_in(file, top, &may_hold, &is_whole, &mut |place| {
                if !place.is_address() {
                    visit(&place);
                }
            });
        }
    }
}

fn evaluated_blocks(file: &ConfigFile) -> impl Iterator<Item = &Block> {
    file.body.blocks.iter().filter(|top| !matches!(top.kind.as_str(), "moved" | "removed" | "terraform"))
}

fn collect(module: &Module, group: Group) -> ByName<'_> {
    let mut by_name = ByName::default();
    let wanted: HashSet<&Name> =
        module.declarations().filter(|decl| Group::of(*decl) == group).map(|decl| decl.name).collect();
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
        for top in evaluated_blocks(file).filter(|top| top.body.unbuilt_text().is_none_or(|text| names.may_be_in(text)))
        {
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
fn find_in<'a>(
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
