//! How much memory the values of this thread take. Steps alone cannot bound it, as most values are soon freed again.

use std::cell::Cell;

thread_local! {
    static HELD: Cell<isize> = const { Cell::new(0) };
}

/// Only the difference between two readings means something, because one thread may free what another made.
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
    /// The heap bytes that it alone owns. A collection within it is not included, because that counts itself.
    fn own_bytes(&self) -> usize;
}
