//! Moves as they stand in files: `moved` blocks, `state mv` scripts, and the guard beside them.

mod destination;
mod existing;
mod guard;
mod script;

pub use destination::{Destination, PlacedMove, moved_block};
pub use existing::{Comparison, ExistingMoves};
pub use guard::{
    EarlierGuards, GUARD_HEADER, GUARD_STEM, GuardOutput, MovedGuard, Protects, TABLE_LOCAL, WrittenGuard,
    is_guard_file, written_guards,
};
pub use script::{SCRIPT_MARKER, script_header, script_lines, with_lineage_check};
