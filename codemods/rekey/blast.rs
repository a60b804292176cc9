//! What removing one item does to the other instances, found by evaluating the shorter list.

use super::evidence::{Evidence, is_off};
use super::family::{Family, Member};
use crate::base::address::quote;
use crate::change::BlastRadius;
use crate::codemods::Context;
use crate::eval::value::{Data, Value};
use crate::instance::{Instance, Removal};
use std::rc::Rc;

/// The comparison evaluates every argument of every instance twice.
const MAX_ITEMS: usize = 500;
const MAX_STEPS: usize = 100_000;

/// For a block that stays as it is.
pub fn today<'a>(cx: &Context<'a>, family: &Family<'a>, member: &Member<'_>) -> Option<BlastRadius> {
    cx.sites().iter().find_map(|site| {
        let (position, changed_today, _) = compare(cx, family, member, site, &[])?;
        Some(BlastRadius { removed: format!("the item at index {position}"), changed_today, changed_after_fix: None })
    })
}

/// `pinned` are the arguments that no longer follow the position.
pub fn before_and_after<'a>(
    cx: &Context<'a>,
    family: &Family<'a>,
    member: &Member<'_>,
    evidence: &Evidence,
    pinned: &[String],
) -> Option<BlastRadius> {
    let mut longest_first: Vec<_> =
        evidence.samples.iter().filter_map(|sample| Some((&sample.site, sample.keys.as_ref()?))).collect();
    longest_first.sort_by_key(|(_, keys)| std::cmp::Reverse(keys.len()));
    longest_first.into_iter().find_map(|(site, keys)| {
        let (position, changed_today, after) = compare(cx, family, member, site, pinned)?;
        Some(BlastRadius { removed: quote(keys.get(position)?), changed_today, changed_after_fix: Some(after) })
    })
}

/// The position removed, and how many remaining instances change when addressed by position and by key.
fn compare<'a>(
    cx: &Context<'a>,
    family: &Family<'a>,
    member: &Member<'_>,
    site: &Rc<Instance>,
    pinned: &[String],
) -> Option<(usize, usize, usize)> {
    let list = cx.eval.value(site, family.collection);
    let length = list.width();
    if !(2..=MAX_ITEMS).contains(&length) || list.is_secret() || is_off(cx, site, &member.guards) {
        return None;
    }
    // An item from the middle is the usual case, where there is a middle.
    let position = usize::from(length > 2);

    let eval = &cx.run.aside;
    let before = eval.mirror(site).filter(|_| !eval.work.is_exhausted())?;
    let shorten = || {
        // The arguments may read the list without its fallback.
        let inner = family.before_fallback(cx).filter(|inner| cx.eval.value(site, inner).width() == length);
        let written = inner.unwrap_or(family.collection);
        let (shorter, list) = (without(&cx.eval.value(site, written), position), cx.module.canonical(written).clone());
        eval.after(&before, Removal { list, shorter, position, family: family.blocks() })
    };
    let after = Rc::clone(family.shortened.borrow_mut().entry(site.serial).or_insert_with(shorten));
    let arguments = member.walk.decl.arguments();
    let rows = |instance: &Rc<Instance>| {
        let expansion = eval.expand(instance, member.block());
        let row = |index: usize| {
            let repetition = expansion.find(Some(&member.old_key(index)))?;
            Some(
                arguments
                    .iter()
                    .map(|(_, expr)| eval.value_in(instance, repetition, expr).without_marks())
                    .collect::<Vec<Value>>(),
            )
        };
        // The first row also pays for all that the rows share.
        let (first, left) = (row(0), eval.work.steps_left());
        let is_affordable = |done: usize| left.saturating_sub(eval.work.steps_left()) <= MAX_STEPS * done / length;
        let rest = (1..length).map(|index| Some(row(index)).filter(|_| is_affordable(index)));
        [Some(first)].into_iter().chain(rest).collect::<Option<Vec<_>>>()
    };
    let (old, new) = (rows(&before)?, rows(&after)?);
    old.iter().flatten().next().filter(|_| !eval.work.is_exhausted())?;
    let by_position = (0..length - 1).filter(|index| old[*index] != new[*index]).count();
    let by_key = (0..length - 1).filter(|index| {
        let pair = old[index + usize::from(*index >= position)].iter().flatten().zip(new[*index].iter().flatten());
        pair.zip(&arguments).any(|((old, new), (name, _))| old != new && !pinned.contains(name))
    });
    Some((position, by_position, by_key.count()))
}

fn without(collection: &Value, position: usize) -> Value {
    let data = match &collection.data {
        Data::Seq(kind, items) => Data::Seq(kind.clone(), [&items[..position], &items[position + 1..]].concat().into()),
        Data::Map(kind, entries) => {
            let kept = entries
                .iter()
                .enumerate()
                .filter(|(index, _)| *index != position)
                .map(|(_, (key, value))| (key.clone(), value.clone()));
            Value::keyed(kind.clone(), kept).data
        }
        other => other.clone(),
    };
    Value { data, marks: collection.marks }
}
