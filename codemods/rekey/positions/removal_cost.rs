//! What removing one item does to the objects of the others, found by evaluating the block again with shorter lists.

use super::comparison::{AfterFix, Comparison, Effect, Scene};
use super::sibling_reads::sibling_reads;
use crate::base::address::{BlockAddr, quote};
use crate::change::{Changed, RemovalCost};
use crate::codemods::rekey::keys::KeyPlan;
use crate::codemods::rekey::recognise::{
    CountedList, Family, ListReaders, Member, item_for_item_source, numbered_parts,
};
use crate::codemods::shared::Context;
use crate::codemods::shared::switch::is_off;
use crate::eval::value::{Data, Value};
use crate::instance::{Instance, Removal};
use crate::model::module::MAX_ALIASES;
use crate::syntax::Expr;
use foldhash::HashMap;
use std::cell::RefCell;
use std::rc::Rc;

/// The comparison evaluates every argument of every instance three times, so it is left out for larger blocks.
const MAX_ITEMS: usize = 500;

/// The serial of the module instance, and the position of the item that is removed.
type SceneId = (usize, usize);
type Comparisons<'a> = HashMap<(SceneId, &'a BlockAddr), Option<Rc<Comparison>>>;

/// Works out the costs for the members of one family.
pub struct RemovalCosts<'c, 'a> {
    cx: &'c Context<'a>,
    family: &'c Family<'a>,
    /// The lists that lose an item, each as far up as it is made item for item.
    lists: Vec<&'a Expr>,
    after_fix: HashMap<&'a BlockAddr, AfterFix<'a>>,
    scenes: RefCell<HashMap<SceneId, Rc<Scene>>>,
    comparisons: RefCell<Comparisons<'a>>,
}

impl<'c, 'a> RemovalCosts<'c, 'a> {
    /// `in_step` are the lists that are edited with those of the family.
    pub fn new(
        cx: &'c Context<'a>,
        family: &'c Family<'a>,
        in_step: &[&'a Expr],
        after_fix: HashMap<&'a BlockAddr, AfterFix<'a>>,
    ) -> Self {
        let counted = family.lists.iter().flat_map(|list| [Some(list.collection), list.before_fallback(cx)]).flatten();
        let lists = counted.chain(in_step.iter().copied()).map(|list| item_for_item_source(cx.module, list)).collect();
        Self { cx, family, lists, after_fix, scenes: RefCell::default(), comparisons: RefCell::default() }
    }

    /// For a block that stays as it is.
    pub fn today(&self, counted: &CountedList<'a>, member: &Member<'a>) -> Option<RemovalCost> {
        let comparison = self.cx.module_instances().iter().find_map(|own| self.in_the_middle(counted, member, own))?;
        Some(cost(member, &comparison, format!("the item at index {}", comparison.position)))
    }

    /// For a block that is converted. It also gives the arguments that are seen to change all the same.
    pub fn before_and_after(
        &self,
        counted: &CountedList<'a>,
        member: &Member<'a>,
        plan: &KeyPlan<'a>,
    ) -> Option<(RemovalCost, Vec<String>)> {
        let mut longest_first: Vec<_> =
            plan.samples.iter().filter_map(|sample| Some((&sample.module_instance, sample.keys.as_ref()?))).collect();
        longest_first.sort_by_key(|(_, keys)| std::cmp::Reverse(keys.len()));
        longest_first.into_iter().find_map(|(module_instance, keys)| {
            let comparison = self.in_the_middle(counted, member, module_instance)?;
            let after_fix = Some(changed(&comparison.by_key, &comparison.removed));
            let cost = RemovalCost { after_fix, ..cost(member, &comparison, quote(keys.get(comparison.position)?)) };
            Some((cost, comparison.changed_under_its_key.clone()))
        })
    }

    fn in_the_middle(
        &self,
        counted: &CountedList<'a>,
        member: &Member<'a>,
        module_instance: &Rc<Instance>,
    ) -> Option<Rc<Comparison>> {
        let list = self.cx.eval.value(module_instance, counted.collection);
        if !(2..=MAX_ITEMS).contains(&list.width())
            || list.is_secret()
            || is_off(self.cx, module_instance, &member.switches)
        {
            return None;
        }
        // An item from the middle is the usual case, where there is a middle.
        self.compare(member.address(), module_instance, usize::from(list.width() > 2), 0)
    }

    /// `depth` counts the members whose reads led here.
    fn compare(
        &self,
        block: &BlockAddr,
        module_instance: &Rc<Instance>,
        position: usize,
        depth: usize,
    ) -> Option<Rc<Comparison>> {
        if depth >= MAX_ALIASES {
            return None;
        }
        let (counted, member) = self.family.find(block)?;
        let id = ((module_instance.serial, position), member.address());
        if let Some(known) = self.comparisons.borrow().get(&id) {
            return known.clone();
        }
        // Blocks that read each other in a circle find this.
        self.comparisons.borrow_mut().insert(id, None);
        if self.reads_what_is_not_shortened(counted, member) {
            return None;
        }
        let length = self.cx.eval.value(module_instance, counted.collection).width();
        let mut comparison =
            self.scene(module_instance, position)?.compare(self.cx, member, length, self.after_fix.get(block))?;
        for read in sibling_reads(self.cx, self.family, member) {
            let theirs = self.compare(&read.block, module_instance, position, depth + 1);
            let stays = self.after_fix.get(&read.block).is_some_and(|after| after.shifts.is_empty());
            let by_key = if stays && theirs.is_none() {
                Some(&[][..])
            } else {
                theirs.as_ref().map(|theirs| &theirs.by_key[..])
            };
            pass_on(
                theirs.as_ref().map(|theirs| &theirs.by_position[..]),
                &mut comparison.by_position,
                read.is_own_instance,
            );
            pass_on(by_key, &mut comparison.by_key, read.is_own_instance);
        }
        let comparison = Some(Rc::new(comparison));
        self.comparisons.borrow_mut().insert(id, comparison.clone());
        comparison
    }

    /// A real edit changes what the list is made from. Where the block sees that too, we cannot tell what it costs.
    fn reads_what_is_not_shortened(&self, counted: &CountedList<'a>, member: &Member<'a>) -> bool {
        let sources = ListReaders::new(self.cx.module, self.lists.iter().copied()).except_through(self.lists.clone());
        member.block.decl.arguments().into_iter().any(|(_, value)| sources.is_read_by(value))
            || !numbered_parts(self.cx, counted.collection).is_empty()
    }

    fn scene(&self, module_instance: &Rc<Instance>, position: usize) -> Option<Rc<Scene>> {
        let eval = &self.cx.run.eval_for_reports;
        if let Some(known) = self.scenes.borrow().get(&(module_instance.serial, position)) {
            return Some(Rc::clone(known));
        }
        let before = eval.same_instance_as(module_instance)?;
        if eval.work.is_exhausted() {
            return None;
        }
        let shorter =
            |list: &&Expr| Some(((*list).clone(), without(&self.cx.eval.value(module_instance, list), position)?));
        let after = |family| {
            eval.after_removal(
                &before,
                Removal { lists: self.lists.iter().filter_map(shorter).collect(), position, family },
            )
        };
        let blocks = self.family.members().map(|(_, member)| member.address().clone()).collect();
        let scene = Rc::new(Scene { by_position: after(Default::default()), by_key: after(blocks), before, position });
        self.scenes.borrow_mut().insert((module_instance.serial, position), Rc::clone(&scene));
        Some(scene)
    }
}

/// An instance may change with one that it reads. Without `theirs`, any of those may.
fn pass_on(theirs: Option<&[Effect]>, own: &mut [Effect], is_own_instance: bool) {
    let is_affected = |effect: &Effect| matches!(effect, Effect::MayChange | Effect::Changes);
    for (index, effect) in own.iter_mut().enumerate().filter(|(_, effect)| **effect == Effect::Stays) {
        let may_change = theirs.is_none_or(|theirs| {
            if is_own_instance { theirs.get(index).is_some_and(is_affected) } else { theirs.iter().any(is_affected) }
        });
        if may_change {
            *effect = Effect::MayChange;
        }
    }
}

fn cost(member: &Member<'_>, comparison: &Comparison, removed: String) -> RemovalCost {
    let today = changed(&comparison.by_position, &comparison.removed);
    let none_changes =
        comparison.by_position.iter().all(|effect| !matches!(effect, Effect::MayChange | Effect::Changes));
    let only_destroys_the_last = none_changes && today.count == 1 && member.address().needs_moves();
    RemovalCost { removed, today, after_fix: None, only_destroys_the_last }
}

/// `removed` are the indexes of the removed item's own instances, which do not count.
fn changed(effects: &[Effect], removed: &[usize]) -> Changed {
    let others = || effects.iter().enumerate().filter(|(index, _)| !removed.contains(index)).map(|(_, effect)| *effect);
    Changed {
        count: others().filter(|effect| !matches!(effect, Effect::Stays | Effect::Absent)).count(),
        is_at_most: others().any(|effect| effect == Effect::MayChange),
    }
}

fn without(collection: &Value, position: usize) -> Option<Value> {
    let data = match &collection.data {
        _ if collection.width() <= position => return None,
        Data::Seq(kind, items) => Data::Seq(kind.clone(), [&items[..position], &items[position + 1..]].concat().into()),
        Data::Map(kind, entries) => {
            let kept = entries.iter().enumerate().filter(|(index, _)| *index != position);
            Value::keyed(kind.clone(), kept.map(|(_, entry)| entry.clone())).data
        }
        _ => return None,
    };
    Some(Value { data, marks: collection.marks })
}
