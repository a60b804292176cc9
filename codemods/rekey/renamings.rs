//! What this run has converted so far, and the addresses that follow from it.

use crate::base::address::{Address, BlockAddr, Key};
use crate::eval::value::Marks;
use crate::instance::{CalledBy, Instance};
use crate::model::workspace::ModuleId;
use std::collections::{HashMap, HashSet};

#[derive(Default)]
pub struct Renamings {
    /// For each block, its new keys in each instance of its module.
    keys: HashMap<(ModuleId, BlockAddr), HashMap<usize, HashMap<Key, Key>>>,
    /// Each module that holds the `moved` blocks of a call, with the way from there to that call.
    moved_calls: HashSet<(ModuleId, Vec<BlockAddr>)>,
}

/// When something moves, relative to the calls that it lies in.
#[derive(Clone, Copy, PartialEq)]
pub enum Turn {
    AfterItsCallers,
    /// The engine does not let a `moved` block for a module call wait for one that is written further down. It then
    /// takes the two in any order, and destroys what it misses. The other way round it does wait.
    BeforeMovesWrittenBelow,
}

impl Renamings {
    pub fn add(&mut self, module: ModuleId, block: BlockAddr, by_instance: HashMap<usize, HashMap<Key, Key>>) {
        self.keys.insert((module, block), by_instance);
    }

    pub fn add_moved_call(&mut self, holder: ModuleId, call: &Address) {
        self.moved_calls.insert((holder, call.blocks().cloned().collect()));
    }

    pub fn has(&self, module: ModuleId, block: &BlockAddr) -> bool {
        self.keys.contains_key(&(module, block.clone()))
    }

    /// Nothing if the block is converted, but we cannot tell this instance's new key.
    pub fn new_key(&self, holder: &Instance, block: &BlockAddr, old: Key) -> Option<Key> {
        match self.keys.get(&(holder.module, block.clone())) {
            None => Some(old),
            Some(by_instance) => by_instance.get(&holder.serial)?.get(&old).cloned(),
        }
    }

    /// The last `calls` steps of the instance's address, as they are when that turn comes.
    pub fn path_of(&self, instance: &Instance, calls: usize, turn: Turn) -> Option<Address> {
        let upwards = std::iter::successors(instance.called_by.as_ref(), |call| call.parent.called_by.as_ref());
        let mut chain: Vec<&CalledBy> = upwards.take(calls).collect();
        chain.reverse();
        if !chain.is_empty() && instance.path_marks.contains(Marks::LOCATION) {
            return None;
        }
        let mut path = Address::default();
        for (depth, call) in chain.iter().enumerate() {
            if !call.repetition.is_known() {
                return None;
            }
            let key = match call.repetition.key() {
                Some(old) if turn == Turn::BeforeMovesWrittenBelow && self.is_moved_below(&chain[..=depth]) => {
                    Some(old)
                }
                Some(old) => Some(self.new_key(&call.parent, &call.block, old)?),
                None => None,
            };
            path = path.child(&call.block, key);
        }
        Some(path)
    }

    /// Whether the moves of the last call are written in a module below the one that makes the first.
    fn is_moved_below(&self, chain: &[&CalledBy]) -> bool {
        (1..chain.len()).any(|depth| {
            let way = chain[depth..].iter().map(|call| call.block.clone()).collect();
            self.moved_calls.contains(&(chain[depth].parent.module, way))
        })
    }
}
