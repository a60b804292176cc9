//! Judging a real plan: it passes if it holds moves and nothing else.

mod coverage;
mod flags;
mod gap;
mod judge;
mod missing;
mod plan;
mod runner;
mod sources;

pub use judge::Verdict;
pub use plan::Plan;
pub use runner::run_plan;
