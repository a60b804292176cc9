//! Runs the codemods over a workspace and puts the new files together, all in memory.

mod assemble;
mod conflicts;
mod failures;
mod file_change;
mod guard_file;
mod output_paths;
mod rounds;
mod run;

pub use crate::codemods::Job;
pub use assemble::Output;
pub use file_change::{FileChange, Writes};
pub use guard_file::GuardSummary;
pub use rounds::run_until_settled;
pub use run::{Group, Planner};
