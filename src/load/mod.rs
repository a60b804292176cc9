//! Reading everything that a run needs. It reads only through a [`FileSystem`](crate::files::FileSystem), and never
//! writes.
//!
//! [`Loader`] shows the steps in order: `discover` finds the folders, `config` and `selection` say what may change,
//! `modules` parses them, and `deployments` finds the inputs of each root, with the help of `terragrunt`.
//! `installed` adds the remote modules that `init` has fetched.

mod batch;
mod config;
mod conventions;
mod deployments;
mod describe;
mod discover;
mod environment;
mod ignore_rules;
mod installed;
mod loader;
mod local_states;
mod modules;
mod name_check;
mod progress;
mod renaming;
mod request;
mod samples;
mod scope;
mod selection;
mod terragrunt;
mod tracked_files;
mod var_file;

pub use batch::Batch;
pub use config::{Declared, codemod_name, codemod_or_code, engine_version, suggestion};
pub use conventions::UNIT_FILE;
pub use describe::describe;
pub use discover::Scan;
pub use environment::{Environment, variable_arguments};
pub use loader::Loader;
pub use modules::ensure_as_read;
pub use progress::Progress;
#[cfg(test)]
pub use progress::Silent;
pub use request::{Migration, PlanResult, RenameRequest, Request, STDIN_PATH, VariableArgument};
pub use scope::Scope;
pub use tracked_files::TrackedFiles;
