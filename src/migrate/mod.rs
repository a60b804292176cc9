//! `migrate`: asks the engine for each deployment's plan, and gives the driver the means to prove a change with more.
//!
//! It never applies, and never writes a state.

mod deployment;
mod listener;
mod lock_file;
mod prover;
mod run;

pub use listener::Listener;
pub use run::Migrate;
