//! Bounds on evaluation, whose loops and products could otherwise take any time and memory.

use crate::base::limits::{
    MAX_EVALUATION_DEPTH, MAX_HELD_BYTES, MAX_ITEMS, MAX_PARTS, MAX_STEPS_IN_A_VALUE, MAX_VALUE_DEPTH,
};
use crate::eval::value::{Evaluated, Failure, Summarise, Summary, Value, held_bytes};
use foldhash::{HashMap, HashSet};
use std::cell::{Cell, RefCell};
use std::collections::hash_map::Entry;

pub const PAST_LIMIT: Failure = Failure::Unsure("a value that takes more work than tfcodemod's limit allows");

/// The result of a call on a collection with more items than this is cached.
pub(super) const WIDEST_RECOMPUTED: usize = 32;

/// A budget for evaluation. A step is about one value made or visited. Once a limit is passed, every value is unknown.
pub struct Work {
    left: Cell<usize>,
    /// The steps that are left for the outermost expression, with all that it refers to.
    left_for_value: Cell<usize>,
    depth: Cell<usize>,
    /// The bytes that the thread's values held when this budget was made.
    held_before: isize,
    is_exhausted: Cell<bool>,
    /// Cached results, by function and arguments. Each instance of a block or a module tends to make the same calls.
    results: RefCell<HashMap<(String, Vec<Value>), Evaluated>>,
    /// The regular expressions whose compilation has been paid for.
    patterns: RefCell<HashSet<Value>>,
}

impl Work {
    pub fn new(steps: usize) -> Self {
        Self {
            left: Cell::new(steps),
            left_for_value: Cell::new(0),
            depth: Cell::new(0),
            held_before: held_bytes(),
            is_exhausted: Cell::new(false),
            results: RefCell::default(),
            patterns: RefCell::default(),
        }
    }

    /// Whether a limit was passed. Values that were found since then may lack marks, and must not be relied on.
    pub fn is_exhausted(&self) -> bool {
        self.is_exhausted.get()
    }

    /// Ends the budget, for a limit that is checked elsewhere.
    pub fn exhaust(&self) -> Failure {
        self.is_exhausted.set(true);
        PAST_LIMIT
    }

    pub fn steps_left(&self) -> usize {
        self.left.get()
    }

    /// Adds steps to the budget.
    pub fn grant(&self, steps: usize) {
        self.left.set(self.left.get().saturating_add(steps));
    }

    fn require(&self, is_within_limit: bool) -> Evaluated<()> {
        if !is_within_limit {
            self.is_exhausted.set(true);
        }
        if self.is_exhausted.get() { Err(PAST_LIMIT) } else { Ok(()) }
    }

    pub fn spend(&self, steps: usize) -> Evaluated<()> {
        let take = |left: &Cell<usize>| left.replace(left.get().saturating_sub(steps)) >= steps;
        let is_within_a_value = self.depth.get() > 0;
        self.require(take(&self.left) && (!is_within_a_value || take(&self.left_for_value)))
    }

    /// Makes sure that this many bytes fit beside the values that are held.
    pub fn require_room(&self, bytes: usize) -> Evaluated<()> {
        let held = held_bytes().wrapping_sub(self.held_before);
        self.require(bytes.saturating_add_signed(held) <= MAX_HELD_BYTES)
    }

    /// Runs `compute` as one step, a level deeper, and checks the size of its result.
    #[inline]
    pub fn step(&self, compute: impl FnOnce() -> Evaluated) -> Evaluated {
        let depth = self.depth.replace(self.depth.get() + 1);
        if depth == 0 {
            self.left_for_value.set(MAX_STEPS_IN_A_VALUE);
        }
        let result = self.require(depth < MAX_EVALUATION_DEPTH).and_then(|()| self.spend(1)).and_then(|()| compute());
        self.depth.set(depth);
        let value = result?;
        self.require_room(0)?;
        self.require(value.width() <= MAX_ITEMS)?;
        // Values that each hold the previous one twice reach any size in a few steps, and so do their types.
        let fits = |size: Summary| size.parts <= MAX_PARTS && size.height <= MAX_VALUE_DEPTH;
        self.require(fits(value.summary()) && value.stated_type().is_none_or(|ty| fits(ty.summary())))?;
        Ok(value)
    }

    /// Makes the call, or takes its result from the cache. A hit costs only the comparison of the arguments.
    pub(super) fn call_once(&self, function: &str, args: &[Value], call: impl FnOnce() -> Evaluated) -> Evaluated {
        match self.results.borrow_mut().entry((function.to_owned(), args.to_vec())) {
            Entry::Vacant(new) => new.insert(call()).clone(),
            Entry::Occupied(known) => {
                let compared = args.iter().zip(&known.key().1).map(|(arg, equal)| arg.parts_not_shared_with(equal));
                self.spend(compared.sum())?;
                known.get().clone()
            }
        }
    }

    pub(super) fn is_new_pattern(&self, pattern: &Value) -> bool {
        self.patterns.borrow_mut().insert(pattern.clone())
    }
}
