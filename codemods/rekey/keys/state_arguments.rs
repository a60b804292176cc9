//! The arguments of a block by which its instances in a state can be told apart.

use super::list_shape::ListShape;
use super::lookups::{Base, resolve_indexed_list};
use crate::base::address::{BlockAddr, Key, position_in};
use crate::codemods::rekey::recognise::{CountedList, Member, Numbering};
use crate::codemods::shared::Context;
use crate::eval::value::Value;
use crate::instance::{Instance, Repetition};
use crate::model::module::meta_reference;
use crate::syntax::{Expr, ExprKind};
use std::collections::BTreeMap;
use std::rc::Rc;

/// An argument that is set to exactly the item, or to one part of it, so that the state shows that part.
pub struct StateArgument<'a> {
    /// Its name, and the keys within it, as for `tags = { Name = … }`.
    pub argument: Vec<&'a str>,
    /// The part of the item. It is empty for the whole item.
    pub field: Vec<&'a str>,
}

pub fn state_arguments<'a>(
    cx: &Context<'a>,
    counted: &CountedList<'a>,
    shape: ListShape,
    member: &Member<'a>,
) -> Vec<StateArgument<'a>> {
    // A state does not hold the arguments of a module call.
    if member.address().is_module() {
        return Vec::new();
    }
    let items = if shape.is_map { Base::Keys } else { Base::Items };
    let is_item = |expr: &'a Expr| match expr.as_index() {
        Some((collection, position)) if member.is_position(position.without_parentheses()) => {
            resolve_indexed_list(cx, counted, shape, member, collection)
                .is_some_and(|found| found.steps.is_empty() && found.base == items)
        }
        _ => matches!(member.iteration.numbering, Numbering::Plain) && meta_reference(expr) == Some(("each", "value")),
    };
    let field_of = |mut expr: &'a Expr| {
        let mut field = Vec::new();
        while !is_item(expr.without_parentheses()) {
            let (object, name) = expr.without_parentheses().member()?;
            field.insert(0, name);
            expr = object;
        }
        Some(field)
    };
    let mut found = Vec::new();
    for (nested, attribute) in member.block.decl.attributes() {
        if nested.is_empty() && !member.block.decl.ignores_changes_to(&attribute.name) {
            for (argument, expr) in leaves(vec![&attribute.name], attribute.value()) {
                found.extend(field_of(expr).map(|field| StateArgument { argument, field }));
            }
        }
    }
    found
}

/// The expression with its path. For an object, or a `merge` that ends in one, it is the same for each entry.
fn leaves<'a>(path: Vec<&'a str>, expr: &'a Expr) -> Vec<(Vec<&'a str>, &'a Expr)> {
    let merged_last = expr.call("merge").and_then(<[Expr]>::last).unwrap_or(expr);
    let ExprKind::Object(entries) = &merged_last.without_parentheses().kind else { return vec![(path, expr)] };
    let mut found = Vec::new();
    for (position, (key, value)) in entries.iter().enumerate() {
        let may_be_overridden =
            entries[position + 1..].iter().any(|(later, _)| later.string().is_none() || later == key);
        if !may_be_overridden && let Some(name) = key.string() {
            found.extend(leaves([&path[..], &[name]].concat(), value));
        }
    }
    found
}

/// The attributes of the member's instances in the state that are still addressed by position.
pub fn deployed_by_position(
    cx: &Context<'_>,
    module_instance: &Instance,
    member: &Member<'_>,
) -> BTreeMap<usize, Value> {
    let deployed = cx.eval.deployed(module_instance, member.address()).into_iter().flatten();
    let by_position = deployed.filter_map(|(key, attributes)| match key? {
        Key::Index(position) if member.has_count() => Some((position, attributes)),
        Key::Name(name) if !member.has_count() => Some((position_in(&name)?, attributes)),
        _ => None,
    });
    by_position.collect()
}

/// The arguments of one instance that pass `is_wanted`, in the form in which a state holds them.
pub fn configured_arguments(
    cx: &Context<'_>,
    module_instance: &Rc<Instance>,
    block: &BlockAddr,
    repetition: &Repetition,
    is_wanted: &dyn Fn(&Expr) -> bool,
) -> Value {
    if block.is_module() {
        return configured_contents(cx, cx.eval.child(module_instance, block, repetition));
    }
    let Some(decl) = cx.workspace.module(module_instance.module).block(block) else { return Value::null() };
    let arguments =
        decl.arguments().into_iter().filter(|(name, expr)| is_wanted(expr) && !decl.ignores_changes_to(name));
    Value::object(arguments.map(|(name, expr)| (name, cx.eval.value_in(module_instance, repetition, expr))))
}

/// A module instance is known by what it passes to its resources that have a single instance.
fn configured_contents(cx: &Context<'_>, callee: Option<Rc<Instance>>) -> Value {
    let mut contents = Vec::new();
    if let Some(callee) = callee {
        let is_passed_in = |expr: &Expr| expr.mentions("var");
        for (block, decl) in cx.workspace.module(callee.module).blocks() {
            if !block.is_module() && !decl.is_repeated() {
                contents.push((
                    block.to_string(),
                    configured_arguments(cx, &callee, block, &Repetition::Single, &is_passed_in),
                ));
            }
        }
    }
    Value::object(contents)
}
