//! The third stage: the edits to a family's blocks, and to everything that refers to them.

mod blocks;
mod for_each;
mod imports;
mod index_uses;
mod module_types;
mod pins;
mod references;
mod switches;
mod test_references;
mod unused_locals;
mod writer;

pub use blocks::rewrite_blocks;
pub use index_uses::BlockRewrite;
pub use module_types::{AllInstances, with_old_type};
pub use pins::{Pins, stays_live};
pub use switches::filter_test;
pub use test_references::ensure_no_test_refers_to;
pub use unused_locals::unused_locals;
pub use writer::ForEachWriter;
