//! An argument rule sees one block at a time, and the engine merges a block with its overrides.

use super::body::{matches, nested, same_nested_block};
use super::matching::Match;
use crate::change::{Code, Decided, Refusal};
use crate::codemods::shared::Context;
use crate::model::module::Decl;
use crate::model::rules::{ArgumentRule, Rule};
use crate::syntax::Block;

/// Refuses where changing each block by itself may give another result than changing the merged one.
pub fn ensure_merges_alike<'a>(
    cx: &Context<'a>,
    rule: &Rule,
    ArgumentRule { from, to, .. }: &'a ArgumentRule,
    decl: Decl<'a>,
) -> Decided<()> {
    // An override replaces all nested blocks of a kind, so a rule that stays within them cannot tell.
    if same_nested_block(from, to).is_some() {
        return Ok(());
    }
    let arguments = from.attributes.iter().chain(&to.attributes).map(|own| &own.name);
    let names: Vec<&str> =
        arguments.chain(from.blocks.iter().chain(&to.blocks).map(|own| &own.kind)).map(|name| name.as_str()).collect();
    let sets_one =
        |block: &Block| names.iter().any(|name| block.body.has(name) || nested(block, name).next().is_some());
    let involved: Vec<_> = decl.occurrences().filter(|(_, block)| sets_one(block)).collect();
    let Some((_, overriding)) = involved.iter().find(|(file, _)| file.dialect.is_override) else { return Ok(()) };
    let matching = involved.iter().filter(|(_, block)| matches(from, block, &mut Match::new(cx))).count();
    let is_flat = from.blocks.is_empty() && to.blocks.is_empty();
    if involved.len() == 1 || matching == 0 || (is_flat && matching == involved.len()) {
        return Ok(());
    }
    let why = format!("rule `{}` matches, but an override file also sets what it would change", rule.name);
    Err(Refusal::new(Code::Overridden, why, "change both blocks by hand").at(overriding.span))
}
