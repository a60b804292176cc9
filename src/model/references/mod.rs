//! Where a module refers to what it declares, and what depends on what.

mod dependencies;
mod place;
mod uses;
mod words;

pub use dependencies::{CycleMembers, Dependencies};
pub use place::Use;
pub use uses::{Uses, for_each_expression};
pub use words::dotted_words;
