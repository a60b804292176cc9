//! A repository in memory: its modules, who calls whom, what is deployed, and what the user has chosen.

pub mod module;
pub mod references;
pub mod renaming;
pub mod rules;
pub mod schemas;
pub mod settings;
pub mod state;
pub mod workspace;
