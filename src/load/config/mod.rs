//! `.tfcodemod.toml`, and the choices that it shares with the command line.

mod codemod_choice;
mod exclude;
mod file;
mod find;
mod names;
mod rule_file;
mod unused_keys;

pub use codemod_choice::CodemodChoice;
pub use exclude::Exclude;
pub use file::{Config, Declared};
pub use find::{Configs, read_configs};
pub use names::{codemod_name, codemod_or_code, engine_version, suggestion};
pub use rule_file::read_rules;
pub use unused_keys::UnusedKeys;
