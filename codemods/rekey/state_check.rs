//! Reading a list from the instances in a state, and checking a list against them.

use super::compare::{attribute_at, contradicts, plainly_contradicts};
use super::evidence::{Evidence, Sample, Shape, is_off};
use super::family::{Family, Member};
use super::lookup::Base;
use super::walk::Numbering;
use crate::base::address::{Key, position_in};
use crate::base::source::Word;
use crate::base::wording::counted;
use crate::change::{Code, Decided, Refusal};
use crate::codemods::Context;
use crate::eval::part_at;
use crate::eval::value::{Marks, Value};
use crate::instance::Instance;
use crate::model::module::meta_reference;
use crate::syntax::{Expr, ExprKind};
use std::collections::BTreeMap;
use std::rc::Rc;

/// An argument that is exactly the item, or the part of it at `field`.
struct Echo<'a> {
    /// Its name, and the keys within it, as for `tags = { Name = … }`.
    argument: Vec<&'a str>,
    field: Vec<&'a str>,
}

/// The expression, and the values of the object that it is or that it merges last.
fn with_entries<'a>(path: Vec<&'a str>, expr: &'a Expr) -> Vec<(Vec<&'a str>, &'a Expr)> {
    let ExprKind::Object(entries) = &expr.call("merge").and_then(<[Expr]>::last).unwrap_or(expr).bare().kind else {
        return vec![(path, expr)];
    };
    let last_of_each = entries
        .iter()
        .enumerate()
        .filter(|(at, (key, _))| entries[at + 1..].iter().all(|(later, _)| later.string().is_some() && later != key));
    last_of_each
        .filter_map(|(_, (key, value))| Some(with_entries([&path[..], &[key.string()?]].concat(), value)))
        .flatten()
        .collect()
}

fn echoes<'a>(cx: &Context<'a>, family: &Family<'a>, shape: Shape, member: &Member<'a>) -> Vec<Echo<'a>> {
    let is_item = |expr: &'a Expr| match expr.lookup() {
        Some((collection, position)) if member.is_position(position.bare()) => {
            family.project(cx, shape, member, collection).is_some_and(|found| {
                found.steps.is_empty() && found.base == if shape.is_map { Base::Keys } else { Base::Items }
            })
        }
        _ => matches!(member.walk.numbering, Numbering::Plain) && meta_reference(expr) == Some(("each", "value")),
    };
    let echo = |argument: Vec<&'a str>, mut expr: &'a Expr| {
        let mut field = Vec::new();
        while !is_item(expr.bare()) {
            let (object, name) = expr.bare().member()?;
            field.insert(0, name);
            expr = object;
        }
        Some(Echo { argument, field })
    };
    let decl = member.walk.decl;
    let own = decl
        .attributes()
        .into_iter()
        .filter(|(nested, attribute)| nested.is_empty() && !decl.ignores_changes_to(&attribute.name));
    own.filter(|_| !member.block().is_module())
        .flat_map(|(_, attribute)| with_entries(vec![&attribute.name], attribute.value()))
        .filter_map(|(argument, expr)| echo(argument, expr))
        .collect()
}

/// The member's instances in the state that are still addressed by position.
fn by_position(cx: &Context<'_>, site: &Instance, member: &Member<'_>) -> BTreeMap<usize, Value> {
    let deployed = cx.eval.deployed(site, member.block()).into_iter().flatten();
    let positions = deployed.filter_map(|(key, attributes)| match key {
        Some(Key::Index(position)) if member.walk.numbering.is_count() => Some((position, attributes)),
        Some(Key::Name(name)) if !member.walk.numbering.is_count() => Some((position_in(&name)?, attributes)),
        _ => None,
    });
    positions.collect()
}

/// As much of each item as the instances show.
pub fn recorded_items<'a>(
    cx: &Context<'a>,
    family: &Family<'a>,
    shape: Shape,
    site: &Instance,
    list: &Value,
) -> Option<Vec<Value>> {
    let mut items: BTreeMap<usize, Value> = BTreeMap::new();
    for member in family.members() {
        let echoes = echoes(cx, family, shape, member);
        for (position, attributes) in by_position(cx, site, member) {
            for echo in &echoes {
                let Some(recorded) = part_at(&attributes, &echo.argument).ok().filter(|value| !value.is_null()) else {
                    continue;
                };
                let item = items.entry(position).or_insert_with(Value::null);
                *item = with_field(item, &echo.field, &recorded);
            }
        }
    }
    // No instance at all may mean the wrong state, unless the same state has some under another module instance.
    let has_instances =
        |other: &Instance| family.members().iter().any(|member| !by_position(cx, other, member).is_empty());
    let is_surely_empty = || {
        !has_instances(site)
            && site.unknown_path.is_none()
            && cx.sites().iter().any(|other| other.deployment == site.deployment && has_instances(other))
    };
    let is_complete = (!items.is_empty() || is_surely_empty()) && items.keys().copied().eq(0..items.len());
    let fits = list.as_items().is_none_or(|known| known.len() == items.len());
    let is_sorted = !shape.is_map || items.values().map(Value::as_str).is_sorted();
    (is_complete && fits && is_sorted).then(|| items.into_values().map(|item| item.marked(Marks::FROM_STATE)).collect())
}

fn with_field(item: &Value, field: &[&str], recorded: &Value) -> Value {
    let Some((name, rest)) = field.split_first() else { return recorded.clone() };
    let inner =
        with_field(item.as_entries().and_then(|entries| entries.get(name)).unwrap_or(&Value::null()), rest, recorded);
    let entries = item.as_entries().into_iter().flatten().cloned().chain([((*name).into(), inner)]);
    Value::object(entries).marked(item.marks)
}

pub fn check<'a>(
    cx: &Context<'a>,
    family: &Family<'a>,
    evidence: &Evidence,
    member: &Member<'a>,
    sample: &Sample,
) -> Decided<()> {
    let deployed = by_position(cx, &sample.site, member);
    let (Some(items), false) = (&sample.items, deployed.is_empty()) else { return Ok(()) };
    let echoes = echoes(cx, family, evidence.shape, member);
    let refuse = |what: String| {
        let next = "pass the inputs that were really applied, or a JSON plan as `--state`; if the list has changed, apply that first";
        Err(Refusal::new(
            Code::StateContradicts,
            format!("the state contradicts the source in {}: {what}", cx.describe(&sample.site)),
            next,
        ))
    };
    let expansion = cx.eval.expand(&sample.site, member.block());
    let expected = match expansion.unknown_value() {
        _ if is_off(cx, &sample.site, &member.guards) => 0,
        None => expansion.instances.len(),
        Some(_) if member.is_filtered => deployed.len(),
        Some(_) => items.len(),
    };
    if deployed.len() != expected || deployed.keys().any(|position| *position >= items.len()) {
        return refuse(format!("it holds {}, and the source gives {expected}", counted(deployed.len(), "instance")));
    }
    for (position, attributes) in &deployed {
        let differs = |echo: &&Echo<'_>| {
            part_at(&items[*position], &echo.field)
                .ok()
                .zip(part_at(attributes, &echo.argument).ok())
                .is_some_and(|(wanted, held)| contradicts(&wanted, &held))
        };
        let exact = echoes.iter().find(differs).map(|echo| echo.argument.join("."));
        if let Some(argument) = exact.or_else(|| derived_difference(cx, &sample.site, member, *position, attributes)) {
            return refuse(format!("`{argument}` of instance {position} is not what that item gives"));
        }
    }
    Ok(())
}

/// An argument that varies with the instance, and whose value is not the one in the state.
fn derived_difference(
    cx: &Context<'_>,
    site: &Rc<Instance>,
    member: &Member<'_>,
    position: usize,
    attributes: &Value,
) -> Option<String> {
    let expansion = cx.eval.expand(site, member.block());
    let repetition = expansion.find(Some(&member.old_key(position)))?;
    let varies = |expr: &Expr| expr.any(&|node| matches!(meta_reference(node), Some(("count" | "each", _))));
    let arguments = super::pair::configured(cx, site, member.block(), repetition, &varies);
    let differs = |(name, wanted): &&(Word, Value)| {
        attribute_at(attributes, name).is_some_and(|held| plainly_contradicts(wanted, held))
    };
    arguments.as_entries()?.iter().find(differs).map(|(name, _)| name.to_string())
}
