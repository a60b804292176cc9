//! References from tests and from text that Terragrunt adds, which are never edited.

use crate::base::address::BlockAddr;
use crate::base::source::Span;
use crate::change::{Code, Decided, Refusal};
use crate::codemods::shared::Context;
use crate::model::module::{Name, Test};
use crate::syntax::{Attribute, Expr, ExprKind};

/// Tests run with inputs of their own, so we cannot show that a rewritten assertion holds.
pub fn ensure_no_test_refers_to(cx: &Context<'_>, block: &BlockAddr) -> Decided<()> {
    let address = block.to_string();
    let mut deployments = cx.workspace.deployments_of(cx.id).iter().map(|id| cx.workspace.deployment(*id));
    if let Some(unit) = deployments.find(|deployment| deployment.overlay.text.contains(&address)) {
        let why = format!("text that Terragrunt adds to the module for {} refers to it", unit.name);
        return Err(Refusal::new(Code::FixedReference, why, "move that reference into the module, and run again"));
    }
    let is_own = |attribute: &Attribute, ancestors: &[&Expr], node: &Expr| {
        Name::block_of(node).as_ref() == Some(block) && !holds_for_any_keys(attribute, ancestors, node)
    };
    // A caller's test can name an instance in an address, such as the target of an override.
    let is_from_above = |attribute: &Attribute, _: &[&Expr], node: &Expr| {
        holds_addresses(attribute) && node.as_index().is_some_and(|(indexed, _)| ends_in(indexed, block))
    };
    let mut own = cx.module.tests.iter().filter_map(|test| find(test, &address, &is_own));
    let mut above = cx.callers_tests().iter().filter_map(|test| find(test, &format!(".{address}["), &is_from_above));
    match own.next().or_else(|| above.next()) {
        Some(span) => {
            let next = "set that test aside, run again, and then update it to the new keys";
            Err(Refusal::new(Code::FixedReference, "a test refers to its instances", next).at(span))
        }
        None => Ok(()),
    }
}

/// The first node that passes. In a file that is JSON or does not parse, it is the first place that holds `text`.
fn find(test: &Test, text: &str, passes: &dyn Fn(&Attribute, &[&Expr], &Expr) -> bool) -> Option<Span> {
    let Some(body) = &test.body else {
        return test.source.text.find(text).map(|start| Span::new(test.source.id, start..start + text.len()));
    };
    let mut found = None;
    body.walk(&mut |_, attribute| {
        attribute.value().walk(&mut |ancestors, node| {
            if found.is_none() && passes(attribute, ancestors, node) {
                found = Some(node.span);
            }
            found.is_none()
        });
    });
    found
}

fn holds_addresses(attribute: &Attribute) -> bool {
    matches!(attribute.name.as_str(), "target" | "replace" | "expect_failures")
}

/// The number of instances and the address of the whole block stay as they are.
fn holds_for_any_keys(attribute: &Attribute, ancestors: &[&Expr], block: &Expr) -> bool {
    match ancestors.last() {
        Some(parent) if matches!(&parent.kind, ExprKind::Index(indexed, _) if indexed.is(block)) => false,
        Some(parent) if parent.argument_of("length").is_some() => true,
        _ => holds_addresses(attribute),
    }
}

/// Whether this is `module.NAME.` and so on, followed by the block.
fn ends_in(address: &Expr, block: &BlockAddr) -> bool {
    let Some((before, name)) = address.member() else { return false };
    let word_before = Name::Block(block.clone());
    name == block.name() && before.member().is_some_and(|(_, kind)| kind == word_before.word_before())
}
