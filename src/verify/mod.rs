//! Judging a real plan: it passes if it holds moves and nothing else.

mod change;
mod coverage;
mod flags;
mod gap;
mod judge;
mod missing;
mod optional_blocks;
mod plan;
mod runner;

pub use judge::{Planned, Verdict};
pub use plan::Plan;
pub use runner::run_plan;
