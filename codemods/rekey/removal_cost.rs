//! What removing one item does to the other instances, found by evaluating the block again with the shorter list.

use super::keys::KeyPlan;
use super::recognise::{Family, Member};
use crate::base::address::{BlockAddr, quote};
use crate::change::RemovalCost;
use crate::codemods::shared::Context;
use crate::codemods::shared::switch::is_off;
use crate::eval::value::{Data, Value};
use crate::instance::{Instance, Removal};
use crate::syntax::Expr;
use foldhash::{HashMap, HashSet};
use std::cell::RefCell;
use std::rc::Rc;

/// The comparison evaluates every argument of every instance twice, so it is left out for larger blocks.
const MAX_ITEMS: usize = 500;
const MAX_STEPS: usize = 100_000;

/// Works out the costs for the members of one family.
pub struct RemovalCosts<'c, 'a> {
    cx: &'c Context<'a>,
    family: &'c Family<'a>,
    blocks: Rc<HashSet<BlockAddr>>,
    /// Each module instance, by its serial, with an item taken out of the list.
    shortened: RefCell<HashMap<usize, Rc<Instance>>>,
}

/// How many of the remaining instances change when the item at `position` is removed.
struct Comparison {
    position: usize,
    addressed_by_position: usize,
    addressed_by_key: usize,
}

/// The values of one instance's arguments, or `None` if the block has no instance at that position.
type Arguments = Option<Vec<Value>>;

impl<'c, 'a> RemovalCosts<'c, 'a> {
    pub fn new(cx: &'c Context<'a>, family: &'c Family<'a>) -> Self {
        let blocks = Rc::new(family.members().iter().map(Member::address).cloned().collect());
        Self { cx, family, blocks, shortened: RefCell::default() }
    }

    /// For a block that stays as it is.
    pub fn today(&self, member: &Member<'_>) -> Option<RemovalCost> {
        let comparison = self.cx.module_instances().iter().find_map(|own| self.compare(member, own, &[]))?;
        Some(RemovalCost {
            removed: format!("the item at index {}", comparison.position),
            changed_today: comparison.addressed_by_position,
            changed_after_fix: None,
        })
    }

    /// For a block that is converted. `pinned` are the arguments that no longer follow the position.
    pub fn before_and_after(&self, member: &Member<'_>, plan: &KeyPlan, pinned: &[String]) -> Option<RemovalCost> {
        let mut longest_first: Vec<_> =
            plan.samples.iter().filter_map(|sample| Some((&sample.module_instance, sample.keys.as_ref()?))).collect();
        longest_first.sort_by_key(|(_, keys)| std::cmp::Reverse(keys.len()));
        longest_first.into_iter().find_map(|(module_instance, keys)| {
            let comparison = self.compare(member, module_instance, pinned)?;
            Some(RemovalCost {
                removed: quote(keys.get(comparison.position)?),
                changed_today: comparison.addressed_by_position,
                changed_after_fix: Some(comparison.addressed_by_key),
            })
        })
    }

    fn compare(&self, member: &Member<'_>, module_instance: &Rc<Instance>, pinned: &[String]) -> Option<Comparison> {
        let (cx, eval) = (self.cx, &self.cx.run.eval_for_reports);
        let list = cx.eval.value(module_instance, self.family.collection);
        let length = list.width();
        if !(2..=MAX_ITEMS).contains(&length) || list.is_secret() || is_off(cx, module_instance, &member.switches) {
            return None;
        }
        // An item from the middle is the usual case, where there is a middle.
        let position = usize::from(length > 2);

        let before = eval.same_instance_as(module_instance)?;
        if eval.work.is_exhausted() {
            return None;
        }
        let shorten = || eval.after_removal(&before, self.removal(module_instance, length, position));
        let after = Rc::clone(self.shortened.borrow_mut().entry(module_instance.serial).or_insert_with(shorten));
        let arguments = member.block.decl.arguments();
        let old = self.evaluate(member, &before, &arguments, length)?;
        let new = self.evaluate(member, &after, &arguments, length)?;
        if old.iter().all(Option::is_none) || eval.work.is_exhausted() {
            return None;
        }

        let changes_under_its_key = |index: &usize| {
            let old_index = if *index < position { *index } else { index + 1 };
            let values = old[old_index].iter().flatten().zip(new[*index].iter().flatten());
            values.zip(&arguments).any(|((old, new), (name, _))| old != new && !pinned.contains(name))
        };
        Some(Comparison {
            position,
            addressed_by_position: (0..length - 1).filter(|index| old[*index] != new[*index]).count(),
            addressed_by_key: (0..length - 1).filter(changes_under_its_key).count(),
        })
    }

    fn removal(&self, module_instance: &Rc<Instance>, length: usize, position: usize) -> Removal {
        let value_of = |list: &Expr| self.cx.eval.value(module_instance, list);
        // The arguments may read the list without its fallback.
        let inner = self.family.before_fallback(self.cx).filter(|inner| value_of(inner).width() == length);
        let written = inner.unwrap_or(self.family.collection);
        Removal {
            list: self.cx.module.canonical(written).clone(),
            shorter: without(&value_of(written), position),
            position,
            family: Rc::clone(&self.blocks),
        }
    }

    /// The arguments at each position. Returns `None` as soon as it is clear that this would take too long.
    fn evaluate(
        &self,
        member: &Member<'_>,
        module_instance: &Rc<Instance>,
        arguments: &[(String, &Expr)],
        length: usize,
    ) -> Option<Vec<Arguments>> {
        let eval = &self.cx.run.eval_for_reports;
        let expansion = eval.expand(module_instance, member.address());
        let at = |index: usize| -> Arguments {
            let repetition = expansion.find(Some(&member.old_key(index)))?;
            let value = |(_, expr): &(String, &Expr)| eval.value_in(module_instance, repetition, expr).without_marks();
            Some(arguments.iter().map(value).collect())
        };
        // The first instance also pays for all that the instances share, so it is not counted.
        let mut all = vec![at(0)];
        let steps_at_start = eval.work.steps_left();
        for index in 1..length {
            all.push(at(index));
            if steps_at_start.saturating_sub(eval.work.steps_left()) > MAX_STEPS * index / length {
                return None;
            }
        }
        Some(all)
    }
}

fn without(collection: &Value, position: usize) -> Value {
    let data = match &collection.data {
        Data::Seq(kind, items) => Data::Seq(kind.clone(), [&items[..position], &items[position + 1..]].concat().into()),
        Data::Map(kind, entries) => {
            let kept = entries.iter().enumerate().filter(|(index, _)| *index != position);
            Value::keyed(kind.clone(), kept.map(|(_, entry)| entry.clone())).data
        }
        other => other.clone(),
    };
    Value { data, marks: collection.marks }
}
