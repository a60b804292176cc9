//! The third stage: what each remaining use of a position means, and what it still changes when an item is removed.

mod classify;
mod comparison;
mod hidden_positions;
mod other_blocks;
mod pins;
mod removal_cost;
mod shift_search;
mod shifts;
mod sibling_reads;

pub use classify::{PositionUse, WalkedList};
pub use comparison::AfterFix;
pub use hidden_positions::has_numbered_items;
pub use pins::{KeysInOrder, PinnedNumber, Pinner};
pub use removal_cost::RemovalCosts;
pub use shift_search::{JudgedNodes, ShiftSearch};
pub use shifts::{Shift, ShiftCause, advice_on, shifting_arguments, spread_shifts};
