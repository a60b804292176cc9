//! One run of `check`, `diff`, `fix`, `migrate` or `moves`, without a terminal: load, plan, and perhaps write.
//!
//! Nothing here prints. Progress and the questions of an interactive run go through traits that the caller implements.

mod planning;
mod proving;
mod results;
mod review;
mod run;
mod save;
#[cfg(test)]
pub mod tests;
mod trial;

pub use results::Results;
pub use review::{Answer, Proposal, Reviewer};
pub use run::Driver;
pub use trial::{Failure, Prover};
