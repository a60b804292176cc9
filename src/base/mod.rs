//! What every other layer builds on. Nothing here knows about expressions, and nothing reads the disk.

pub mod address;
pub mod components;
pub mod limits;
pub mod names;
pub mod parallel;
pub mod paths;
pub mod provider_facts;
pub mod source;
pub mod wording;
