//! Helpers that the test targets share. Each declares this module `pub`, so it need not use all of them.

mod engine;
mod process;
mod project;
mod samples;

pub use engine::{Plan, Root, engine_is, engine_name, is_tofu};
pub use process::{Ran, isolated};
pub use project::{Project, Tree, in_repository, read_tree};
pub use samples::{LIST_SOURCE, USERS, USERS_FROM_DATA, USERS_FROM_INPUT, users_from, users_with_default};
