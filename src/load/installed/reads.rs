//! Which of its calls a module reads outputs of. The copies of the others are never opened.

use crate::base::address::BlockAddr;
use crate::base::source::Word;
use crate::model::module::{Module, Name};
use crate::syntax::{Attribute, Expr};
use std::collections::{BTreeMap, BTreeSet};

/// Each call that an expression refers to, with the outputs that are read by name.
pub fn calls_read_in(module: &Module) -> BTreeMap<BlockAddr, BTreeSet<Word>> {
    let mut calls = BTreeMap::new();
    let blocks = module.files.iter().flat_map(|file| &file.body.blocks);
    for block in blocks.filter(|block| !matches!(block.kind.as_str(), "moved" | "removed" | "import")) {
        if block.body.unbuilt_text().is_none_or(|text| text.contains("module")) {
            block.body.walk(&mut |_, attribute| add_reads(module, attribute, &mut calls));
        }
    }
    calls
}

fn add_reads(module: &Module, attribute: &Attribute, calls: &mut BTreeMap<BlockAddr, BTreeSet<Word>>) {
    if attribute.name == "depends_on" || !attribute.may_mention("module") {
        return;
    }
    attribute.value().walk(&mut |_, node| {
        if let Some(call) = call_named_by(node) {
            calls.entry(call).or_default();
        } else if let Some((object, output)) = node.member()
            && let Some(call) = call_of_instance(module, object)
        {
            calls.entry(call).or_default().insert(output.into());
        }
        true
    });
}

fn call_named_by(expr: &Expr) -> Option<BlockAddr> {
    Name::block_of(expr).filter(BlockAddr::is_module)
}

/// The call of which this is one instance: `module.name`, or `module.name[key]` if the call is repeated.
fn call_of_instance(module: &Module, expr: &Expr) -> Option<BlockAddr> {
    let (whole, has_key) = match expr.as_index() {
        Some((whole, _)) => (whole, true),
        None => (expr, false),
    };
    let call = call_named_by(whole)?;
    if module.block(&call)?.is_repeated() == has_key { Some(call) } else { None }
}
