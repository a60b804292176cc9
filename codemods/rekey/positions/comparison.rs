//! Comparing a block's arguments before and after an item is removed.

use super::pins::PinnedNumber;
use super::shifts::{Shift, ShiftCause};
use crate::codemods::rekey::recognise::Member;
use crate::codemods::shared::Context;
use crate::eval::value::Value;
use crate::instance::{Instance, Repetition};
use crate::syntax::Expr;
use foldhash::HashSet;
use std::rc::Rc;

const MAX_STEPS: usize = 100_000;

/// A module instance with all its items, and without the one at `position`.
pub struct Scene {
    pub before: Rc<Instance>,
    /// Each object stays at its index, as it does today.
    pub by_position: Rc<Instance>,
    /// Each object stays with its item.
    pub by_key: Rc<Instance>,
    pub position: usize,
}

/// What is known of a member once it is converted.
pub struct AfterFix<'a> {
    pub pinned: Vec<PinnedNumber<'a>>,
    pub shifts: Vec<Shift>,
}

/// What the plan does to the object that has some index today.
#[derive(Clone, Copy, PartialEq, PartialOrd, Eq, Ord)]
pub enum Effect {
    /// There is none.
    Absent,
    Stays,
    MayChange,
    Changes,
    Destroyed,
}

pub struct Comparison {
    pub position: usize,
    /// The indexes of the removed item's own objects.
    pub removed: Vec<usize>,
    pub by_position: Vec<Effect>,
    /// It is empty for a block that is not converted.
    pub by_key: Vec<Effect>,
    pub changed_under_its_key: Vec<String>,
}

/// The values of one instance's arguments, or `None` if the block has no instance at that position.
type Arguments = Option<Vec<Value>>;

impl Scene {
    /// `length` is that of the member's list. Returns `None` if the comparison cannot be made, or would take too long.
    pub fn compare(
        &self,
        cx: &Context<'_>,
        member: &Member<'_>,
        length: usize,
        after_fix: Option<&AfterFix<'_>>,
    ) -> Option<Comparison> {
        let (eval, arguments) = (&cx.run.eval_for_reports, member.block.decl.arguments());
        let repetition = |module_instance: &Rc<Instance>, index: usize| {
            eval.expand(module_instance, member.address()).find(Some(&member.old_key(index))).cloned()
        };
        let values =
            |module_instance: &Rc<Instance>, repetition: &Repetition, given: &dyn Fn(&Expr) -> Option<Value>| {
                let value = |(_, expr): &(String, &Expr)| {
                    eval.eval_with(module_instance, repetition, expr, given)
                        .unwrap_or_else(|failure| Value::failed(&failure))
                        .without_marks()
                };
                arguments.iter().map(value).collect::<Vec<_>>()
            };
        let as_it_stands =
            |module_instance, index| Some(values(module_instance, &repetition(module_instance, index)?, &|_| None));
        let effects = |old: &[Value], new: &[Value]| -> Vec<Effect> {
            let cap = |name: &str| {
                if member.block.decl.ignores_changes_to(name) { Effect::MayChange } else { Effect::Changes }
            };
            old.iter()
                .zip(new)
                .zip(&arguments)
                .map(|((old, new), (name, _))| difference(old, new).min(cap(name)))
                .collect()
        };

        // A product of lengths has more instances than the list has items.
        let expansion = eval.expand(&self.before, member.address());
        let instances = if member.has_count() { expansion.instances.len() } else { length };
        let old = within_budget(cx, instances, |index| as_it_stands(&self.before, index))?;
        let new = within_budget(cx, instances, |index| as_it_stands(&self.by_position, index))?;
        let is_unknown = eval.expand(&self.by_position, member.address()).unknown_value().is_some();
        if old.iter().all(Option::is_none) || is_unknown {
            return None;
        }
        let by_position = old.iter().zip(&new).map(|pair| match pair {
            (None, _) => Effect::Absent,
            (Some(_), None) => Effect::Destroyed,
            (Some(old), Some(new)) => effects(old, new).into_iter().max().unwrap_or(Effect::Stays),
        });
        let mut comparison = Comparison {
            position: self.position,
            removed: if instances == length { vec![self.position] } else { vanished(&old, &new)? },
            by_position: by_position.collect(),
            by_key: Vec::new(),
            changed_under_its_key: Vec::new(),
        };

        let Some(AfterFix { pinned, shifts }) = after_fix else {
            return if eval.work.is_exhausted() { None } else { Some(comparison) };
        };
        if instances != length {
            return None;
        }
        for (index, old) in old.iter().enumerate() {
            let (old, was) = match (old, repetition(&self.before, index)) {
                (Some(old), Some(was)) if index != self.position => (old, was),
                _ => {
                    comparison.by_key.push(Effect::Absent);
                    continue;
                }
            };
            let new_index = index - usize::from(index > self.position);
            let is = if member.has_count() {
                Some(Repetition::Index(new_index))
            } else {
                repetition(&self.by_key, new_index)
            };
            let Some(is) = is else {
                comparison.by_key.push(Effect::Destroyed);
                continue;
            };
            let held_still = |node: &Expr| {
                pinned.iter().find(|number| number.node.is(node)).map(|_| eval.value_in(&self.before, &was, node))
            };
            let mut worst = Effect::Stays;
            for (effect, (name, _)) in effects(old, &values(&self.by_key, &is, &held_still)).into_iter().zip(&arguments)
            {
                // Two unknown values differ as soon as they are computed in another way, which alone shows nothing.
                if effect == Effect::Changes || shifts.iter().any(|shift| shift.argument == *name) {
                    worst = worst.max(effect);
                }
                if effect == Effect::Changes && !comparison.changed_under_its_key.contains(name) {
                    comparison.changed_under_its_key.push(name.clone());
                }
            }
            let is_triggered = shifts
                .iter()
                .any(|shift| shift.argument.starts_with("lifecycle.") && !matches!(shift.cause, ShiftCause::Block(_)));
            comparison.by_key.push(if is_triggered { worst.max(Effect::MayChange) } else { worst });
        }
        if eval.work.is_exhausted() { None } else { Some(comparison) }
    }
}

/// The arguments at each index. Returns `None` as soon as it is clear that this would take too long.
fn within_budget(cx: &Context<'_>, length: usize, at: impl Fn(usize) -> Arguments) -> Option<Vec<Arguments>> {
    let work = &cx.run.eval_for_reports.work;
    // The first instance also pays for all that the instances share, so it is not counted.
    let mut all = vec![at(0)];
    let steps_at_start = work.steps_left();
    for index in 1..length {
        all.push(at(index));
        if steps_at_start.saturating_sub(work.steps_left()) > MAX_STEPS * index / length {
            return None;
        }
    }
    Some(all)
}

/// The indexes of the instances whose arguments are gone. Returns `None` unless those are just the ones that are fewer.
fn vanished(old: &[Arguments], new: &[Arguments]) -> Option<Vec<usize>> {
    let left: HashSet<&Arguments> = new.iter().filter(|arguments| arguments.is_some()).collect();
    let gone: Vec<usize> = (0..old.len()).filter(|index| !left.contains(&old[*index])).collect();
    let fewer = new.iter().filter(|arguments| arguments.is_none()).count();
    if fewer > 0 && gone.len() == fewer { Some(gone) } else { None }
}

fn difference(old: &Value, new: &Value) -> Effect {
    let names = |value: &Value| value.as_entries().map(|entries| entries.keys().cloned().collect::<Vec<_>>());
    if old == new {
        Effect::Stays
    } else if old.as_unknown().is_some() || new.as_unknown().is_some() {
        Effect::MayChange
    } else if old.width() == 0 || old.width() != new.width() || names(old) != names(new) {
        Effect::Changes
    } else {
        // Only the types differ if all the parts stay, and a provider may convert those away.
        old.children().zip(new.children()).map(|(old, new)| difference(old, new)).fold(Effect::MayChange, Effect::max)
    }
}
