//! What a deployment's state holds for the blocks of an instance.

use super::{Evaluator, Instance, Repetition};
use crate::addr::{Address, BlockAddr, Key, Move};
use crate::value::Value;
use crate::workspace::ModuleId;
use std::collections::BTreeMap;
use std::rc::Rc;

impl Evaluator<'_> {
    fn state(&self, instance: &Instance) -> Option<Rc<BTreeMap<Address, Value>>> {
        let (id, deployment) = instance.deployment.zip(self.deployment_of(instance))?;
        let state = deployment.state.as_ref().filter(|_| instance.unknown_path.is_none())?;
        let follow = || {
            let mut moves = self.existing_moves.borrow_mut();
            let moved = state.instances.iter().map(|(address, value)| {
                (moves.follow(self.workspace, deployment.root, address.clone()), value.clone())
            });
            Rc::new(moved.collect())
        };
        Some(Rc::clone(self.states.borrow_mut().entry(id).or_insert_with(follow)))
    }

    pub fn assume_moved(&self, root: ModuleId, planned: Move) {
        self.existing_moves.borrow_mut().add(self.workspace, root, planned);
        self.states.borrow_mut().clear();
    }

    /// The attributes of each instance of the block, or nothing without a state.
    /// A module instance has those of its single resources, under their addresses.
    pub fn deployed(&self, instance: &Instance, block: &BlockAddr) -> Option<BTreeMap<Option<Key>, Value>> {
        let state = self.state(instance)?;
        let depth = instance.path.0.len();
        let mut found = BTreeMap::new();
        let mut contents: BTreeMap<Option<Key>, Vec<(String, Value)>> = BTreeMap::new();
        for (address, attributes) in state.range(instance.path.child(block, None)..) {
            match address.0.strip_prefix(&instance.path.0[..]) {
                Some([own]) if own.block == *block => _ = found.insert(own.key.clone(), attributes.clone()),
                Some([own, ..]) if own.block == *block => {
                    let inner = Address(address.0[depth + 1..].to_vec());
                    contents.entry(own.key.clone()).or_default().push((inner.to_string(), attributes.clone()));
                }
                _ => break,
            }
        }
        found.extend(contents.into_iter().map(|(key, resources)| (key, Value::object(resources))));
        Some(found)
    }

    /// The instances of a call whose `count` or `for_each` has this unknown value.
    pub(super) fn repetitions_in_state(
        &self,
        parent: &Instance,
        block: &BlockAddr,
        unknown: &Value,
    ) -> Option<Vec<Repetition>> {
        let repetitions = self.deployed(parent, block)?.into_keys().map(|key| match key? {
            Key::Index(index) => Some(Repetition::Index(index)),
            Key::Name(name) => Some(Repetition::Each(name.clone(), unknown.unknown_part(Some(&name)))),
        });
        repetitions.collect::<Option<Vec<_>>>().filter(|found| !found.is_empty())
    }
}
