//! Terragrunt units: which module each deploys, and with what inputs.

mod added_blocks;
mod commands;
mod config;
mod constructs;
mod doubt;
mod effects;
mod files;
mod generated;
mod holes;
mod mounts;
mod reading;
mod sketch;
mod source;
mod stack;
mod unit;
mod units;
mod values;

pub use added_blocks::AddedBlocks;
pub use effects::Generated;
pub use source::UnitSource;
pub use unit::Unit;
pub use units::read_units;
pub use values::after_json;
