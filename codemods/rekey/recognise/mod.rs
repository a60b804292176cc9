//! The first stage: how each block walks its list, and which blocks form a family.

mod counted_list;
mod derived_lists;
mod family;
mod grouping;
mod in_step;
mod iteration;
mod lengths;
mod list_sources;
mod nested_loops;
mod numbered_items;
mod projection;

pub use counted_list::{CountedList, Member};
pub use derived_lists::{FirstItems, Pairs, zero_while};
pub use family::{Family, FamilyError, families, instance_read_in_step, shared_instance_read};
pub use grouping::group;
pub use in_step::{Relation, may_wrap_around, relation};
pub use iteration::{AssumedCount, CountEvidence, Iteration, Numbering, Recognised, Source};
pub use lengths::{Lengths, is_length_of, is_within};
pub use list_sources::{ListReaders, item_for_item_source, sources_of};
pub use nested_loops::inner_loop;
pub use numbered_items::{holds_variable, numbered_parts, walks_positions};
pub use projection::{goes_within, projected, projection_of_block, steps_text};
