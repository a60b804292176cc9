//! The blocks that this run has moved so far, and the addresses that follow from that.

use crate::base::address::{Address, BlockAddr, Key, Step};
use crate::eval::value::Marks;
use crate::instance::{CalledBy, Instance};
use crate::model::workspace::ModuleId;
use std::collections::{HashMap, HashSet};

/// An instance's key before a move and after it. With no key on either side, the whole block moves and keeps its keys.
pub type KeyChange = (Option<Key>, Option<Key>);

#[derive(Default)]
pub struct Renamings {
    /// By the module and the old address.
    blocks: HashMap<(ModuleId, BlockAddr), Renaming>,
    /// Each module that holds the `moved` blocks of a call, with the calls that lead from there to that one.
    moved_calls: HashSet<(ModuleId, Vec<BlockAddr>)>,
}

struct Renaming {
    to: BlockAddr,
    /// The new key for each old one, by the serial of the module instance.
    keys: HashMap<usize, HashMap<Option<Key>, Option<Key>>>,
}

/// When something moves, relative to the module calls that it lies in.
#[derive(Clone, Copy, PartialEq)]
pub enum MoveOrder {
    AfterItsCallers,
    /// The engine does not let a `moved` block for a module call wait for one that is written further down. It then
    /// takes the two in any order, and destroys what it misses. The other way round it does wait.
    BeforeMovesWrittenBelow,
}

impl Renamings {
    pub fn add(&mut self, module: ModuleId, from: BlockAddr, to: BlockAddr, keys: HashMap<usize, Vec<KeyChange>>) {
        let keys = keys.into_iter().map(|(serial, changes)| (serial, changes.into_iter().collect())).collect();
        self.blocks.insert((module, from), Renaming { to, keys });
    }

    pub fn add_moved_call(&mut self, holder: ModuleId, call: &Address) {
        self.moved_calls.insert((holder, call.blocks().cloned().collect()));
    }

    pub fn has(&self, module: ModuleId, block: &BlockAddr) -> bool {
        self.blocks.contains_key(&(module, block.clone()))
    }

    /// What an instance of a block is called after this run. Returns `None` if it moves, and we cannot tell where to.
    pub fn after_moves(&self, module_instance: &Instance, old: Step) -> Option<Step> {
        let Some(renaming) = self.blocks.get(&(module_instance.module, old.block.clone())) else { return Some(old) };
        let keys = renaming.keys.get(&module_instance.serial)?;
        let keeps_its_keys = keys.get(&None) == Some(&None);
        let key = if keeps_its_keys { old.key } else { keys.get(&old.key)?.clone() };
        Some(Step { block: renaming.to.clone(), key })
    }

    /// The last `calls` steps of the module instance's address, as they are by the time that a move in it is applied.
    pub fn path_of(&self, module_instance: &Instance, calls: usize, order: MoveOrder) -> Option<Address> {
        let upwards = std::iter::successors(module_instance.called_by.as_ref(), |call| call.parent.called_by.as_ref());
        let mut chain: Vec<&CalledBy> = upwards.take(calls).collect();
        chain.reverse();
        // A key that holds a folder's path differs from one checkout to the next.
        if !chain.is_empty() && module_instance.path_marks.contains(Marks::LOCATION) {
            return None;
        }
        let mut path = Address::default();
        for (depth, call) in chain.iter().enumerate() {
            if !call.repetition.is_known() {
                return None;
            }
            let old = Step { block: call.block.clone(), key: call.repetition.key() };
            let has_not_moved_yet =
                order == MoveOrder::BeforeMovesWrittenBelow && self.is_moved_below(&chain[..=depth]);
            path.0.push(if has_not_moved_yet { old } else { self.after_moves(&call.parent, old)? });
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
