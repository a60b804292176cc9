//! The keys that a guard must let pass, in each instance of the module that holds it.

use super::guarded_keys::GuardedKeys;
use crate::base::address::Key;
use crate::codemods::shared::Context;
use crate::codemods::shared::switch::is_off;
use crate::eval::value::Marks;
use crate::instance::{CalledBy, Instance};
use crate::model::workspace::Call;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

/// The old key of each call on the way from the holder to the block. A call that is not repeated has none.
pub type CallKeys = Vec<Option<Key>>;

/// The block's keys in each instance of its module.
pub type Lists = BTreeMap<CallKeys, Vec<String>>;

/// What we saw of one block's keys, from the module that is to hold its guard.
pub struct Seen<'s, 'a> {
    pub cx: &'s Context<'a>,
    pub keys: &'s GuardedKeys<'s, 'a>,
    /// From the holder to the block's module.
    pub calls: &'s [Call],
    /// The instances of the holder that have all the moves that they need, by their serials.
    pub served: BTreeMap<usize, Served>,
    /// The longest list that has moves, for each instance of the block's module.
    pub longest: Lists,
    /// The list was read from a state somewhere, which shows a set as a list.
    pub is_from_a_state: bool,
    /// The list is a set or a map somewhere.
    pub is_unordered: bool,
}

pub struct Served {
    pub holder: Rc<Instance>,
    pub lists: Lists,
    /// One of the lists has moves though its block is switched off.
    pub has_an_idle_list: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum SwitchState {
    AsTheyAre,
    AllOn,
}

impl<'s, 'a> Seen<'s, 'a> {
    pub fn gather(
        cx: &'s Context<'a>,
        keys: &'s GuardedKeys<'s, 'a>,
        calls: &'s [Call],
        holders: &[Rc<Instance>],
        without_moves: &BTreeSet<usize>,
    ) -> Self {
        let mut seen = Self {
            cx,
            keys,
            calls,
            served: BTreeMap::new(),
            longest: Lists::new(),
            is_from_a_state: false,
            is_unordered: false,
        };
        for holder in holders {
            let (mut lists, mut is_served, mut has_an_idle_list) = (Lists::new(), true, false);
            for module_instance in cx.eval.descend(Rc::clone(holder), calls) {
                if let Some(list) = keys.list.map(|list| cx.eval.value(&module_instance, list)) {
                    seen.is_from_a_state |= list.marks.contains(Marks::FROM_STATE);
                    seen.is_unordered |= list.is_set() || list.as_entries().is_some();
                }
                match seen
                    .list_at(&module_instance)
                    .filter(|(_, list)| list.is_empty() || !without_moves.contains(&module_instance.serial))
                {
                    Some((path, list)) => {
                        has_an_idle_list |= is_off(cx, &module_instance, keys.switches);
                        lists.insert(path, list);
                    }
                    None => is_served &= is_off(cx, &module_instance, keys.switches),
                }
            }
            for (path, list) in &lists {
                if seen.longest.get(path).is_none_or(|known| known.len() < list.len()) {
                    seen.longest.insert(path.clone(), list.clone());
                }
            }
            if is_served && cx.eval.deployment_of(holder).is_some_and(|deployment| !deployment.is_stand_in()) {
                seen.served.insert(holder.serial, Served { holder: Rc::clone(holder), lists, has_an_idle_list });
            }
        }
        seen
    }

    fn list_at(&self, module_instance: &Rc<Instance>) -> Option<(CallKeys, Vec<String>)> {
        if !self.calls_to(module_instance).all(|call| call.repetition.is_known()) {
            return None;
        }
        let mut path: CallKeys = self.calls_to(module_instance).map(|call| call.repetition.key()).collect();
        path.reverse();
        Some((path, (self.keys.keys_at)(module_instance)?))
    }

    /// Whether the probe's inputs alone give it the keys that we saw in the holder.
    pub fn has_the_keys_of(&self, probe: &Rc<Instance>, holder: &Rc<Instance>, switches: SwitchState) -> bool {
        let seen = self.served.get(&holder.serial).map(|served| &served.lists);
        let is_as_seen = |module_instance: &Rc<Instance>| match (self.list_at(module_instance), seen) {
            (_, None) => false,
            (Some((path, list)), Some(seen)) => seen.get(&path) == Some(&list),
            // Whichever instances the calls' own guards let pass, each has this one list.
            (None, Some(seen)) => {
                self.has_guarded_calls(module_instance)
                    && (self.keys.keys_at)(module_instance)
                        .is_some_and(|list| seen.values().all(|other| *other == list))
            }
        };
        let module_instances = self.cx.eval.descend(Rc::clone(probe), self.calls);
        module_instances.iter().all(|module_instance| {
            (switches == SwitchState::AsTheyAre && is_off(self.cx, module_instance, self.keys.switches))
                || is_as_seen(module_instance)
        })
    }

    /// Whether each call on the way either has known instances, or is converted in this run and so has a guard of its own.
    fn has_guarded_calls(&self, module_instance: &Instance) -> bool {
        let renamings = self.cx.run.memory.renamings.borrow();
        self.calls_to(module_instance)
            .all(|call| call.repetition.is_known() || renamings.has(call.parent.module, &call.block))
    }

    /// From the block's module up to the holder.
    fn calls_to<'i>(&self, module_instance: &'i Instance) -> impl Iterator<Item = &'i CalledBy> {
        std::iter::successors(module_instance.called_by.as_ref(), |call| call.parent.called_by.as_ref())
            .take(self.calls.len())
    }
}
