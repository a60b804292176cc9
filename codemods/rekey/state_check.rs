//! Reading a list from the instances in a state, and checking a list against them.

use super::evidence::{Evidence, Shape, is_off};
use super::family::{Family, Member};
use super::lookup::Base;
use super::walk::Numbering;
use crate::addr::Key;
use crate::codemods::Context;
use crate::eval::index;
use crate::finding::{Code, Decided, Refusal, counted};
use crate::instance::Instance;
use crate::module::meta_reference;
use crate::syntax::Expr;
use crate::value::{Data, Entries, Marks, Value};
use std::collections::BTreeMap;
use std::rc::Rc;

/// An argument that is exactly the item, or the part of it at `field`.
struct Echo<'a> {
    argument: &'a str,
    field: Vec<&'a str>,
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
    let echo = |argument: &'a str, mut expr: &'a Expr| {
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
        .filter_map(|(_, attribute)| echo(&attribute.name, &attribute.value))
        .collect()
}

/// The member's instances in the state that are still addressed by position.
fn by_position(cx: &Context<'_>, site: &Instance, member: &Member<'_>) -> BTreeMap<usize, Value> {
    let deployed = cx.eval.deployed(site, member.block()).into_iter().flatten();
    let positions = deployed.filter_map(|(key, attributes)| match key {
        Some(Key::Index(position)) if member.walk.numbering.is_count() => Some((position, attributes)),
        Some(Key::Name(name)) if !member.walk.numbering.is_count() => Some((name.parse().ok()?, attributes)),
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
    for member in &family.members {
        let echoes = echoes(cx, family, shape, member);
        for (position, attributes) in by_position(cx, site, member) {
            for echo in &echoes {
                let Some(recorded) = attributes.as_entries()?.get(echo.argument).filter(|value| !value.is_null())
                else {
                    continue;
                };
                let item = items.entry(position).or_insert_with(|| Value::object([]));
                *item = with_field(item, &echo.field, recorded);
            }
        }
    }
    let is_complete = !items.is_empty() && items.keys().copied().eq(0..items.len());
    let fits = list.as_items().is_none_or(|known| known.len() == items.len());
    let is_sorted = !shape.is_map || items.values().map(Value::as_str).is_sorted();
    (is_complete && fits && is_sorted).then(|| items.into_values().map(|item| item.marked(Marks::FROM_STATE)).collect())
}

fn with_field(item: &Value, field: &[&str], recorded: &Value) -> Value {
    let Some((name, rest)) = field.split_first() else { return recorded.clone() };
    let mut entries: Entries = item.as_entries().cloned().unwrap_or_default();
    let inner = with_field(entries.get(*name).unwrap_or(&Value::null()), rest, recorded);
    entries.insert((*name).to_owned(), inner);
    Value::object(entries).marked(item.marks)
}

/// Whether a state's value cannot have come from this one.
pub fn contradicts(expected: &Value, recorded: &Value) -> bool {
    let sorted = |items: &[Value]| {
        let mut texts: Vec<String> = items.iter().map(Value::to_text).collect::<Result<_, _>>().ok()?;
        texts.sort();
        Some(texts)
    };
    match (&expected.data, &recorded.data) {
        (Data::Map(_, wanted), Data::Map(_, held)) => {
            wanted.iter().any(|(name, value)| held.get(name).is_some_and(|other| contradicts(value, other)))
        }
        // A provider may keep a list as a set.
        (Data::Seq(_, wanted), Data::Seq(_, held)) => {
            sorted(wanted).zip(sorted(held)).is_some_and(|(wanted, held)| wanted != held)
        }
        _ => expected.to_text().ok().zip(recorded.to_text().ok()).is_some_and(|(wanted, held)| wanted != held),
    }
}

/// The same for any argument, which a provider may have reformatted, completed or hashed.
fn plainly_contradicts(expected: &Value, recorded: &Value) -> bool {
    match (expected.as_str().map(str::to_lowercase), recorded.as_str().map(str::to_lowercase)) {
        (Some(wanted), Some(held)) => {
            let is_reformatted =
                wanted.contains(['{', '\n']) || (held.len() >= 40 && held.bytes().all(|byte| byte.is_ascii_hexdigit()));
            let is_completed = |long: &str, short: &str| {
                long.trim_end_matches('.')
                    .strip_suffix(short.trim_end_matches('.'))
                    .is_some_and(|rest| rest.is_empty() || rest.ends_with(['/', ':']))
            };
            !is_reformatted && !is_completed(&held, &wanted) && !is_completed(&wanted, &held)
        }
        _ => match (expected.as_entries(), recorded.as_entries()) {
            (Some(wanted), Some(held)) => {
                wanted.iter().any(|(name, value)| held.get(name).is_some_and(|other| plainly_contradicts(value, other)))
            }
            _ => contradicts(expected, recorded),
        },
    }
}

pub fn check<'a>(cx: &Context<'a>, family: &Family<'a>, evidence: &Evidence, member: &Member<'a>) -> Decided<()> {
    let echoes = echoes(cx, family, evidence.shape, member);
    for sample in &evidence.samples {
        let deployed = by_position(cx, &sample.site, member);
        let Some(items) = sample.items.as_ref().filter(|_| !deployed.is_empty()) else { continue };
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
            return refuse(format!(
                "it holds {}, and the source gives {expected}",
                counted(deployed.len(), "instance")
            ));
        }
        for (position, attributes) in &deployed {
            let differs = |echo: &&Echo<'_>| {
                let wanted =
                    echo.field.iter().try_fold(items[*position].clone(), |value, name| index(&value, &(*name).into()));
                wanted
                    .ok()
                    .zip(index(attributes, &echo.argument.into()).ok())
                    .is_some_and(|(wanted, held)| contradicts(&wanted, &held))
            };
            let exact = echoes.iter().find(differs).map(|echo| echo.argument.to_owned());
            if let Some(argument) =
                exact.or_else(|| derived_difference(cx, &sample.site, member, *position, attributes))
            {
                return refuse(format!("`{argument}` of instance {position} is not what that item gives"));
            }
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
    let repetition =
        expansion.instances.iter().find(|repetition| repetition.key() == Some(member.old_key(position)))?;
    let varies = |expr: &Expr| expr.any(&|node| matches!(meta_reference(node), Some(("count" | "each", _))));
    let arguments = super::pair::configured(cx, site, member.block(), repetition, &varies);
    let differs = |(name, wanted): &(&String, &Value)| {
        attributes.as_entries().and_then(|held| held.get(*name)).is_some_and(|held| plainly_contradicts(wanted, held))
    };
    arguments.as_entries()?.iter().find(differs).map(|(name, _)| name.clone())
}
