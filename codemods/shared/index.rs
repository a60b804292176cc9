//! Writing `collection[key]` where the collection may be a resource or a module.
//!
//! A literal index becomes part of the reference before it. The engine checks a reference against the provider's schema
//! before it evaluates anything, and works out from it what to wait for. Brackets end the reference where it ended before.

use super::context::Context;
use crate::base::address::{BlockAddr, is_identifier, quote};
use crate::edit::Hcl;
use crate::model::module::{Decl, Name};
use crate::model::references::Use;
use crate::syntax::{Expr, ExprKind};

/// What a collection is to the engine's check of references.
enum Collection {
    /// A value like any other.
    Plain,
    /// A module call or one of its instances. A reference to one output waits for less than one to the whole.
    Module,
    /// All instances of a resource.
    Instances,
    /// One instance, or a block that is nested in one. It allows no literal index.
    Block,
}

/// `collection[key]`, spelled so that at `place` it means to the engine what a function of the two would.
pub fn index_into(cx: &Context<'_>, place: &Use<'_>, collection: &Expr, key: &Expr) -> Hcl {
    let (plain, written_key) = match key.kind {
        ExprKind::String(_) | ExprKind::Number(_) => (Hcl::from(collection), Hcl::from(key)),
        // Terraform's `fmt` turns `m[true]` into `m[]`.
        ExprKind::Bool(flag) => (Hcl::from(collection), Hcl::name(quote(&flag.to_string()))),
        _ => return Hcl::from(collection).index(key),
    };
    // Nothing can hide a failure of the check, and any literal index that follows would be checked too.
    let mut later_steps = std::iter::successors(place.next_step(), Use::next_step);
    let may_extend =
        !place.in_try() && !place.in_conditional() && !later_steps.any(|step| step.node.as_index().is_some());
    match (classify(cx, place, collection), key.string()) {
        (Collection::Plain, _) => plain.index(written_key),
        (Collection::Instances, _) if may_extend => plain.index(written_key),
        (Collection::Block, Some(name)) if may_extend && is_identifier(name) => plain.followed_by(format!(".{name}")),
        _ => plain.in_brackets().index(written_key),
    }
}

fn classify(cx: &Context<'_>, place: &Use<'_>, collection: &Expr) -> Collection {
    let Some((block, steps)) = block_and_steps(place, collection) else { return Collection::Plain };
    // A data source within a `check` block has no declaration here, and never several instances.
    let decl = cx.module.block(&block);
    let has_a_key = decl.is_some_and(Decl::is_repeated) && collection.origin().keyword() != Some("self");
    let Some(within) = steps.get(usize::from(has_a_key)..) else {
        return if block.is_module() { Collection::Module } else { Collection::Instances };
    };
    let is_nested_block = |name: &str| {
        let attributes = decl.map(Decl::attributes).unwrap_or_default();
        attributes.iter().flat_map(|(nested, _)| nested).any(|nested| nested.kind == name || nested.label() == name)
    };
    match (within.last(), block.is_module()) {
        (None, true) => Collection::Module,
        (None, false) | (Some(Step::Position), false) => Collection::Block,
        (Some(Step::Name(name)), false) if is_nested_block(name) => Collection::Block,
        (Some(_), _) => Collection::Plain,
    }
}

enum Step<'e> {
    Name(&'e str),
    /// A literal number, which may pick one of a list of nested blocks.
    Position,
    Other,
}

/// The block from which a traversal starts, and the steps after it. A `lookup()` counts as a step, since it may become one.
fn block_and_steps<'e>(place: &Use<'_>, mut expr: &'e Expr) -> Option<(BlockAddr, Vec<Step<'e>>)> {
    let by_key = |key: &'e Expr| match &key.kind {
        ExprKind::String(name) => Step::Name(name),
        ExprKind::Number(_) => Step::Position,
        _ => Step::Other,
    };
    let mut steps = Vec::new();
    loop {
        let block = if expr.keyword() == Some("self") { place.owner() } else { Name::block_of(expr) };
        if let Some(block) = block {
            steps.reverse();
            return Some((block, steps));
        }
        let (before, step) = match (&expr.kind, expr.call("lookup")) {
            (ExprKind::Attr(before, name), _) => (&**before, Step::Name(name)),
            (ExprKind::Index(before, key), _) => (&**before, by_key(key)),
            (_, Some([before, key])) => (before.without_parentheses(), by_key(key)),
            _ => return None,
        };
        steps.push(step);
        expr = before;
    }
}
