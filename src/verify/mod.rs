//! Judging a real plan: it passes if it holds moves and nothing else.

mod change;
mod coverage;
mod flags;
mod gap;
mod json;
mod judge;
mod missing;
mod optional_blocks;
mod plan;
mod runner;
mod suggestion;
mod write_moves;

pub use json::verdict_as_json;
pub use judge::{Planned, Verdict};
pub use plan::Plan;
pub use runner::run_plan;
pub use suggestion::{Fate, Suggestion};
pub use write_moves::write_moves;
