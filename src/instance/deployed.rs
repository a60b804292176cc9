//! What a deployment's state holds for the blocks of an instance.

use super::{Evaluator, Instance, Repetition};
use crate::base::address::{Address, BlockAddr, Key, Move, Step};
use crate::base::limits::MAX_DECODED_TOKENS;
use crate::eval::value::Value;
use crate::model::workspace::ModuleId;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

const BYTES_TO_DECODE_A_TOKEN: usize = 96;

impl Evaluator<'_> {
    fn state(&self, instance: &Instance) -> Option<Rc<BTreeMap<Address, usize>>> {
        let (id, deployment) = instance.deployment.zip(self.deployment_of(instance))?;
        if instance.unknown_path.is_some() || instance.probe.is_some() {
            return None;
        }
        let state = deployment.state.as_ref()?;
        let follow = || {
            let mut moves = self.existing_moves.borrow_mut();
            let moved = state
                .instances
                .iter()
                .map(|(address, position)| (moves.follow(self.workspace, deployment.root, address.clone()), *position));
            Rc::new(moved.collect())
        };
        Some(Rc::clone(self.states.borrow_mut().entry(id).or_insert_with(follow)))
    }

    pub fn assume_moved(&self, root: ModuleId, planned: Move) {
        self.existing_moves.borrow_mut().add(self.workspace, root, planned);
        self.states.borrow_mut().clear();
    }

    /// Sees the states with their positions again, where the moves in `module` were written for another list.
    pub fn set_moves_aside(&self, module: ModuleId) {
        self.existing_moves.borrow_mut().set_aside(self.workspace, module);
        self.states.borrow_mut().clear();
    }

    fn attributes(&self, instance: &Instance, position: usize) -> Value {
        let decode = || {
            let recorded = self.deployment_of(instance)?.state.as_ref()?.recorded.get(position)?;
            let tokens = recorded.tokens();
            self.work.require_room(tokens.saturating_mul(BYTES_TO_DECODE_A_TOKEN)).ok()?;
            self.decoded_tokens.set(self.decoded_tokens.get() + tokens);
            (self.decoded_tokens.get() <= MAX_DECODED_TOKENS).then(|| recorded.attributes())?
        };
        // What cannot be decoded might contradict the source, so nothing decided after it is kept.
        let value = || decode().unwrap_or_else(|| Value::failed(&self.work.exhaust()));
        self.attributes.borrow_mut().entry((instance.deployment, position)).or_insert_with(value).clone()
    }

    /// Visits all that lies at or below the block: the block's key, the rest of the address, and the position.
    fn each_deployed(
        &self,
        instance: &Instance,
        block: &BlockAddr,
        mut visit: impl FnMut(&Option<Key>, &[Step], usize),
    ) -> Option<()> {
        for (address, position) in self.state(instance)?.range(instance.path.child(block, None)..) {
            match address.0.strip_prefix(&instance.path.0[..]) {
                Some([own, inner @ ..]) if own.block == *block => visit(&own.key, inner, *position),
                _ => break,
            }
        }
        Some(())
    }

    /// The attributes of each instance of the block, or nothing without a state.
    /// A module instance has those of its single resources, under their addresses.
    pub fn deployed(&self, instance: &Instance, block: &BlockAddr) -> Option<BTreeMap<Option<Key>, Value>> {
        let mut found = BTreeMap::new();
        let mut contents: BTreeMap<Option<Key>, Vec<(String, Value)>> = BTreeMap::new();
        self.each_deployed(instance, block, |key, inner, position| match inner {
            [] => _ = found.insert(key.clone(), self.attributes(instance, position)),
            _ => contents
                .entry(key.clone())
                .or_default()
                .push((Address(inner.to_vec()).to_string(), self.attributes(instance, position))),
        })?;
        found.extend(contents.into_iter().map(|(key, resources)| (key, Value::object(resources))));
        Some(found)
    }

    /// Empty without a state.
    pub fn deployed_keys(&self, instance: &Instance, block: &BlockAddr) -> BTreeSet<Option<Key>> {
        let mut keys = BTreeSet::new();
        self.each_deployed(instance, block, |key, _, _| _ = keys.insert(key.clone()));
        keys
    }

    /// The instances of a call whose `count` or `for_each` has this unknown value.
    pub(super) fn repetitions_in_state(
        &self,
        parent: &Instance,
        block: &BlockAddr,
        unknown: &Value,
    ) -> Option<Vec<Repetition>> {
        let repetitions = self.deployed_keys(parent, block).into_iter().map(|key| match key? {
            Key::Index(index) => Some(Repetition::Index(index)),
            Key::Name(name) => Some(Repetition::Each(name.clone(), unknown.unknown_part(Some(&name)))),
        });
        repetitions.collect::<Option<Vec<_>>>().filter(|found| !found.is_empty())
    }
}
