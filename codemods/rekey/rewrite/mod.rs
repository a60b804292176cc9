//! The fourth stage: the edits to a family's blocks, and to everything that refers to them.

mod blocks;
mod for_each;
mod imports;
mod index_uses;
mod missing_items;
mod module_types;
mod named;
mod new_locals;
mod numbers;
mod ordered;
mod references;
mod switches;
mod test_references;
mod unused_locals;
mod unused_variables;
mod writer;

pub use blocks::rewrite_blocks;
pub use for_each::position_declaration;
pub use index_uses::BlockRewrite;
pub use module_types::{AllInstances, with_old_type};
pub use named::{NamedList, Shape};
pub use new_locals::NewLocals;
pub use numbers::{Numbers, Pin};
pub use switches::{filter_test, under_switches};
pub use test_references::ensure_no_test_refers_to;
pub use unused_locals::unused_locals;
pub use unused_variables::remove_unused_count;
pub use writer::ForEachWriter;
