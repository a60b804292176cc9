//! Judging a real plan: it passes if it holds moves and nothing else.

mod change;
mod coverage;
mod engine;
mod flags;
mod gap;
mod interrupts;
mod json;
mod judge;
mod missing;
mod optional_blocks;
mod plan;
mod private_folder;
mod runner;
mod suggestion;
mod write_moves;

pub use engine::{Ended, Engine};
pub use flags::Flags;
pub use interrupts::Interrupts;
pub use json::verdict_as_json;
pub use judge::{Planned, Verdict};
pub use plan::Plan;
pub use private_folder::PrivateFolder;
pub use runner::{MadePlan, make_plan, run_plan};
pub use suggestion::{Fate, Suggestion};
pub use write_moves::write_moves;
