//! Where a module refers to what it declares, and what depends on what.

mod dependencies;
mod place;
mod uses;
mod words;

pub use dependencies::{CycleMembers, Dependencies};
pub use place::Use;
pub use uses::{ByName, Uses, find_in, for_each_node, references_to};
pub use words::dotted_words;
