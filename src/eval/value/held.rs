//! How much memory the values of this thread take. Steps alone cannot bound it, as most values are soon freed again.

use super::{Data, Entries, Field, Type, Unknown, Value};
use crate::base::source::Word;
use std::cell::Cell;
use std::collections::BTreeMap;
use std::sync::Arc;

thread_local! {
    static HELD: Cell<isize> = const { Cell::new(0) };
}

/// Only differences mean something, since one thread may free what another made.
pub fn held_bytes() -> isize {
    HELD.get()
}

/// Bytes that count as held until this is dropped.
#[derive(Debug)]
pub(super) struct Held(isize);

impl Held {
    pub(super) fn new(bytes: usize) -> Self {
        let bytes = bytes.cast_signed();
        HELD.set(HELD.get().wrapping_add(bytes));
        Self(bytes)
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        HELD.set(HELD.get().wrapping_sub(self.0));
    }
}

pub trait Weigh {
    /// The bytes that it points to and shares with nothing. A collection within it counts itself.
    fn own_bytes(&self) -> usize;
}

impl Weigh for Word {
    fn own_bytes(&self) -> usize {
        // The second owner is the copy that is made here.
        let is_only_owner = self.is_heap_allocated() && Arc::strong_count(&Arc::<str>::from(self.clone())) == 2;
        if is_only_owner { self.len() } else { 0 }
    }
}

impl Weigh for Value {
    fn own_bytes(&self) -> usize {
        match &self.data {
            Data::String(text) => text.own_bytes(),
            Data::Unknown(unknown) if Arc::strong_count(unknown) == 1 => size_of::<Unknown>(),
            _ => 0,
        }
    }
}

impl Weigh for Vec<Value> {
    fn own_bytes(&self) -> usize {
        self.capacity() * size_of::<Value>() + self.iter().map(Value::own_bytes).sum::<usize>()
    }
}

impl Weigh for Entries {
    fn own_bytes(&self) -> usize {
        self.iter().map(|(key, value)| size_of::<(Word, Value)>() + key.own_bytes() + value.own_bytes()).sum()
    }
}

impl Weigh for Vec<Type> {
    fn own_bytes(&self) -> usize {
        self.capacity() * size_of::<Type>()
    }
}

impl Weigh for BTreeMap<Word, Field> {
    fn own_bytes(&self) -> usize {
        // Even the smallest tree has room for this many.
        const NODE_SIZE: usize = 11;
        self.len().next_multiple_of(NODE_SIZE) * size_of::<(Word, Field)>()
    }
}
