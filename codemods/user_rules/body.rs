//! Holding one block against the `from` of an argument rule.

use super::matching::Match;
use crate::base::source::Span;
use crate::codemods::shared::Context;
use crate::syntax::{Attribute, Block, Body, Expr, ExprKind};

/// The nested blocks of this kind, each as the block that holds the arguments, and whether it is `dynamic`.
pub fn nested<'a>(block: &'a Block, kind: &'a str) -> impl Iterator<Item = (&'a Block, bool)> {
    block.body.blocks.iter().filter_map(move |own| match own.kind.as_str() {
        "dynamic" if own.label() == kind => Some((own.body.blocks_of("content").next()?, true)),
        other if other == kind => Some((own, false)),
        _ => None,
    })
}

/// The nested block of this kind, if there is just one and it is not `dynamic`.
pub fn only_nested<'a>(block: &'a Block, kind: &'a str) -> Option<&'a Block> {
    match nested(block, kind).collect::<Vec<_>>()[..] {
        [(only, false)] => Some(only),
        _ => None,
    }
}

/// Where both sides hold just the same nested block, the rule is one for each block of that kind.
pub fn same_nested_block<'a>(from: &'a Body, to: &'a Body) -> Option<(&'a Block, &'a Block)> {
    match (&from.attributes[..], &from.blocks[..], &to.attributes[..], &to.blocks[..]) {
        ([], [old], [], [new]) if old.kind == new.kind => Some((old, new)),
        _ => None,
    }
}

pub fn matches<'a>(from: &'a Body, block: &'a Block, found: &mut Match<'_, 'a>) -> bool {
    let mut is_set =
        |wanted: &'a Attribute| block.body.value(&wanted.name).is_some_and(|own| found.add(wanted.value(), own));
    from.attributes.iter().all(&mut is_set)
        && from
            .blocks
            .iter()
            .all(|wanted| only_nested(block, &wanted.kind).is_some_and(|own| matches(&wanted.body, own, found)))
}

/// In a block that does not match, an argument that the rule is meant for: one that it would take away, or one that
/// it would change and whose value is not written out.
pub fn near_miss<'a>(cx: &Context<'a>, from: &'a Body, to: Option<&'a Body>, block: &'a Block) -> Option<Span> {
    let is_meant = |wanted: &'a Attribute| {
        let own = block.body.attribute(&wanted.name)?;
        let is_meant = match to.and_then(|to| to.attribute(&wanted.name)) {
            Some(new) => {
                new != wanted
                    && !is_literal(own.value())
                    && !Match::new(cx).add(wanted.value(), own.value())
                    && !Match::new(cx).add(new.value(), own.value())
            }
            None => true,
        };
        if is_meant { Some(own.span) } else { None }
    };
    let within = |wanted: &'a Block| {
        let new = to.and_then(|to| to.blocks_of(&wanted.kind).next()).map(|new| &*new.body);
        nested(block, &wanted.kind).find_map(|(own, _)| near_miss(cx, &wanted.body, new, own))
    };
    from.attributes.iter().find_map(is_meant).or_else(|| from.blocks.iter().find_map(within))
}

fn is_literal(value: &Expr) -> bool {
    !value.any(&|node| matches!(node.kind, ExprKind::Root(_) | ExprKind::Bound(_) | ExprKind::Call { .. }))
}
