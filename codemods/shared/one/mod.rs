//! What the codemods that write `one()` share.

mod null;

pub use null::shows_the_type_of_null;

use super::context::Context;
use super::switch::{count_of, is_switch};
use crate::base::address::BlockAddr;
use crate::change::{Code, Decided, Labels, Refusal};
use crate::eval::index;
use crate::eval::value::{Cause, Marks, Value};
use crate::instance::Repetition;
use crate::model::module::Name;
use crate::model::references::Use;
use crate::syntax::{Expr, ExprKind};
use foldhash::HashMap;
use semver::Version;
use std::cell::RefCell;

const FIRST_ENGINE: Version = Version::new(0, 15, 0);

pub const LABELS: Labels = Labels {
    noun: "reference",
    fixable: "References to a switch that can use one()",
    fixed: "References to a switch that now use one()",
    markdown: "References that use `one()`",
};

/// Each evaluated reference to a switched block, in a file that we can edit.
pub fn switch_references<'c, 'a>(cx: &'c Context<'a>) -> impl Iterator<Item = (&'a BlockAddr, &'c Use<'a>)> {
    let switches = cx
        .module
        .blocks()
        .filter(|(block, decl)| decl.has("count") && !cx.uses.of_block(block).is_empty())
        .filter(|(block, _)| count_of(cx.module, block).is_some_and(|count| is_switch(cx.module, count)));
    let references = switches.flat_map(|(block, _)| cx.uses.of_block(block).iter().map(move |place| (block, place)));
    references.filter(|(_, place)| !place.is_address() && !place.file.dialect.is_json)
}

/// The names and indexes that lead from `start` to `end`. A computed index is null.
pub fn steps_between(start: &Expr, end: &Expr) -> Vec<Value> {
    let nodes = std::iter::successors(Some(end), |node| node.traversed()).take_while(|node| !node.is(start));
    let mut steps: Vec<Value> = nodes
        .map(|node| match (&node.kind, node.member()) {
            (_, Some((_, name))) => name.into(),
            (ExprKind::Index(_, key), _) => key.whole_number().map_or(Value::null(), Value::from),
            _ => Value::null(),
        })
        .collect();
    steps.reverse();
    steps
}

/// Checks that `one()` can be used. It remembers which parts of blocks may hold a secret, since many references read
/// the same part.
#[derive(Default)]
pub struct Checks(RefCell<HashMap<(BlockAddr, Vec<Value>), bool>>);

impl Checks {
    /// Refuses where `one()` cannot take the part of `block` at `steps`, and gives a note on the engine's version.
    pub fn check(&self, cx: &Context<'_>, block: &BlockAddr, steps: &[Value]) -> Decided<Option<String>> {
        let note = cx.require_engine("`one()`", &FIRST_ENGINE)?;
        let part = (block.clone(), steps.to_vec());
        if *self.0.borrow_mut().entry(part).or_insert_with(|| may_hold_a_secret_inside(cx, block, steps)) {
            let why = "this is an object that may hold a secret, and `one()` would make all of it sensitive";
            let next = "read the attributes that you need one by one, or leave it as it is";
            return Err(Refusal::new(Code::SpreadsSensitivity, why, next));
        }
        Ok(note)
    }
}

/// The value of that part in each deployment, as far as the configuration tells.
pub fn values_at(cx: &Context<'_>, block: &BlockAddr, steps: &[Value]) -> Vec<Value> {
    let Some((first, rest)) = steps.split_first() else { return Vec::new() };
    let Some(first) = first.as_str() else { return Vec::new() };
    let wholes: Vec<Value> = if block.is_module() {
        let output = Name::Output(first.into());
        cx.module_instances()
            .iter()
            .flat_map(|module_instance| cx.eval.children(module_instance, block))
            .map(|child| cx.eval.named(&child, &output))
            .collect()
    } else {
        // `terraform_data` hands its input on as `output`.
        let argument =
            cx.module.block(block).and_then(|decl| decl.value(if first == "output" { "input" } else { first }));
        argument.map_or_else(Vec::new, |expr| {
            cx.module_instances()
                .iter()
                .map(|module_instance| cx.eval.value_in(module_instance, &Repetition::Index(0), expr))
                .collect()
        })
    };
    rest.iter().fold(wholes, |values, step| values.iter().flat_map(|value| parts_at(value, step)).collect())
}

/// The parts that one step may lead to. A computed index, which is null here, may lead to any.
fn parts_at(value: &Value, step: &Value) -> Vec<Value> {
    if let Ok(part) = index(value, step) {
        vec![part]
    } else if !step.is_null() {
        Vec::new()
    } else if value.as_unknown().is_some() {
        vec![value.unknown_part(None)]
    } else {
        value.children().map(|child| child.clone().marked(value.marks)).collect()
    }
}

fn may_hold_a_secret_inside(cx: &Context<'_>, block: &BlockAddr, steps: &[Value]) -> bool {
    let Some((first, rest)) = steps.split_first() else { return true };
    let is_nested_block = |name: &str| {
        cx.module.block(block).is_some_and(|decl| {
            decl.occurrences()
                .flat_map(|(_, part)| &part.body.blocks)
                .any(|nested| nested.kind == name || nested.label() == name)
        })
    };
    // Only a provider's schema would say which attributes of its objects are sensitive.
    let is_provider_object =
        first.as_str().is_some_and(is_nested_block) && rest.iter().all(|step| step.as_str().is_none());
    is_provider_object || values_at(cx, block, steps).iter().any(|value| may_hold_a_secret_part(cx, value))
}

/// Whether a part of the value may be secret while the whole is not.
fn may_hold_a_secret_part(cx: &Context<'_>, value: &Value) -> bool {
    if cx.has_too_many_routes() && !value.is_wholly_known() && !value.ty().is_primitive() {
        return true;
    }
    match value.as_unknown() {
        Some(unknown) => {
            matches!(unknown.cause, Cause::Resource(_))
                || (value.marks.contains(Marks::SECRET_INSIDE) && !unknown.ty.is_primitive())
                || (value.is_secret() && !unknown.ty.is_primitive() && !unknown.ty.parts().is_empty())
        }
        None => !value.is_secret() && (value.deep_marks().intersects(Marks::SECRET) || holds_a_resource(value)),
    }
}

fn holds_a_resource(value: &Value) -> bool {
    matches!(value.cause(), Some(Cause::Resource(_)))
        || (!value.is_wholly_known() && value.children().any(holds_a_resource))
}
