//! Which modules are roots, and with which inputs each is deployed.
//!
//! [`RepoIndex`] is built once for the run. [`add_deployments`] then works on each batch of parsed modules.

mod classifier;
mod collect;
mod computed_callers;
mod declared;
mod discovered;
mod inputs;
mod named_files;
mod overrides;
mod planned;
mod recipients;
mod remote_sources;
mod repo_index;
mod repositories;
mod root;
mod stand_ins;
mod state;
mod unit_inputs;
mod unit_overlay;
mod var_file_index;
mod var_file_owners;
mod workspaces;

pub use collect::add_deployments;
pub use inputs::LoadInputs;
pub use overrides::{Given, Overrides, StateFile};
pub use repo_index::RepoIndex;
