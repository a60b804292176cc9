//! What a deployment's state holds for the blocks of an instance.

use super::evaluator::Evaluator;
use super::module_instance::Instance;
use super::repetition::{Expansion, Repetition};
use crate::base::address::{Address, BlockAddr, Key, Move, ResourceMode, Step};
use crate::base::limits::MAX_DECODED_TOKENS;
use crate::eval::value::Value;
use crate::model::workspace::ModuleId;
use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

/// The memory that one JSON token takes while it is decoded.
const BYTES_TO_DECODE_A_TOKEN: usize = 96;

impl Evaluator<'_> {
    /// The instances in the deployment's state, after its pending moves. Returns `None` if there is no state, or if it
    /// says nothing about this instance.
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

    /// From now on, reads the states as if the module `root` had this `moved` block too.
    pub fn assume_moved(&self, root: ModuleId, planned: Move) {
        self.existing_moves.borrow_mut().add(self.workspace, root, planned);
        self.states.borrow_mut().clear();
    }

    /// From now on, reads the states without the module's moves from indexes to keys. That is for moves that were
    /// written for another list.
    pub fn set_moves_aside(&self, module: ModuleId) {
        self.existing_moves.borrow_mut().set_aside(self.workspace, module);
        self.states.borrow_mut().clear();
    }

    /// The attributes of the instance at this position in the deployment's state.
    fn attributes(&self, instance: &Instance, position: usize) -> Value {
        // What cannot be decoded might contradict the configuration, so no later result can be trusted.
        let decode = || self.decode(instance, position).unwrap_or_else(|| Value::failed(&self.work.exhaust()));
        self.attributes.borrow_mut().entry((instance.deployment, position)).or_insert_with(decode).clone()
    }

    /// Returns `None` if decoding would pass a limit.
    fn decode(&self, instance: &Instance, position: usize) -> Option<Value> {
        let recorded = self.deployment_of(instance)?.state.as_ref()?.recorded.get(position)?;
        let tokens = recorded.tokens();
        self.work.require_room(tokens.saturating_mul(BYTES_TO_DECODE_A_TOKEN)).ok()?;
        self.decoded_tokens.set(self.decoded_tokens.get() + tokens);
        if self.decoded_tokens.get() <= MAX_DECODED_TOKENS { recorded.attributes() } else { None }
    }

    /// The attributes of each instance of the block in the state. Returns `None` if there is no state. For a module
    /// call, each value is an object that holds the attributes of the resources within, under their addresses.
    pub fn deployed(&self, instance: &Instance, block: &BlockAddr) -> Option<BTreeMap<Option<Key>, Value>> {
        let state = self.state(instance)?;
        let mut found = BTreeMap::new();
        let mut module_contents: BTreeMap<Option<Key>, Vec<(String, Value)>> = BTreeMap::new();
        for StateEntry { key, below, position } in entries_of(&state, &instance.path, block) {
            let attributes = self.attributes(instance, position);
            if below.is_empty() {
                found.insert(key.clone(), attributes);
            } else {
                module_contents.entry(key.clone()).or_default().push((Address(below.to_vec()).to_string(), attributes));
            }
        }
        found.extend(module_contents.into_iter().map(|(key, resources)| (key, Value::object(resources))));
        Some(found)
    }

    /// The attributes of a resource's instances under the keys that it has now, if this evaluator reads those.
    pub(super) fn resource_in_state(
        &self,
        instance: &Rc<Instance>,
        block: &BlockAddr,
        expansion: &Expansion,
    ) -> Option<BTreeMap<Option<Key>, Value>> {
        if !block.has_mode(ResourceMode::Managed) {
            return None;
        }
        let old_keys = self.resources_in_state.as_ref()?;
        let mut deployed = self.deployed(instance, block)?;
        let mut old_keys = old_keys.borrow_mut();
        if let Some(pairs) = old_keys.known.get(&(instance.serial, block.clone())) {
            let moved =
                pairs.iter().filter_map(|(new, old)| Some((Some(new.clone()), deployed.remove(&Some(old.clone()))?)));
            let moved: Vec<_> = moved.collect();
            deployed.extend(moved);
        } else if deployed.keys().any(|key| expansion.find(key.as_ref()).is_none()) {
            old_keys.wanted.push((Rc::clone(instance), block.clone()));
        }
        Some(deployed)
    }

    /// A resource that was read, but whose instances the state holds under other keys. Each is given only once.
    pub fn next_unpaired_resource(&self) -> Option<(Rc<Instance>, BlockAddr)> {
        let mut old_keys = self.resources_in_state.as_ref()?.borrow_mut();
        while let Some((instance, block)) = old_keys.wanted.pop() {
            if let Entry::Vacant(free) = old_keys.known.entry((instance.serial, block.clone())) {
                free.insert(Default::default());
                return Some((instance, block));
            }
        }
        None
    }

    /// From now on, reads each of the resource's instances from the state under its old key. A pair is old, then new.
    pub fn pair_resource(&self, instance: &Instance, block: BlockAddr, pairs: Vec<(Key, Key)>) {
        if let Some(old_keys) = &self.resources_in_state {
            let pairs = pairs.into_iter().map(|(old, new)| (new, old)).collect();
            old_keys.borrow_mut().known.insert((instance.serial, block), pairs);
            self.forget_values();
        }
    }

    /// The keys of the block's instances in the state. Without a state there are none.
    pub fn deployed_keys(&self, instance: &Instance, block: &BlockAddr) -> BTreeSet<Option<Key>> {
        let Some(state) = self.state(instance) else { return BTreeSet::new() };
        let mut keys = BTreeSet::new();
        keys.extend(entries_of(&state, &instance.path, block).map(|entry| entry.key.clone()));
        keys
    }

    /// The instances that the state has for a call whose `count` or `for_each` has this unknown value.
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

/// A resource instance in a state, seen from a block that is it or holds it.
struct StateEntry<'s> {
    /// The key of the block's instance.
    key: &'s Option<Key>,
    /// The rest of the address, if the block is a module call.
    below: &'s [Step],
    /// Its position in `State::recorded`.
    position: usize,
}

/// Everything in the state that lies at or below the block, in the module instance at `path`.
fn entries_of<'s>(
    state: &'s BTreeMap<Address, usize>,
    path: &'s Address,
    block: &'s BlockAddr,
) -> impl Iterator<Item = StateEntry<'s>> {
    state.range(path.child(block, None)..).map_while(move |(address, position)| {
        match address.0.strip_prefix(&path.0[..])? {
            [step, below @ ..] if step.block == *block => {
                Some(StateEntry { key: &step.key, below, position: *position })
            }
            _ => None,
        }
    })
}
