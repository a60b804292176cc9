//! The first stage: how each block walks its list, and which blocks form a family.

mod family;
mod grouping;
mod iteration;
mod projection;

pub use family::{Family, FamilyError, Member};
pub use grouping::group;
pub use iteration::{AssumedCount, Iteration, Numbering, Recognised, Source};
pub use projection::{goes_within, projected, projection_of_block, steps_text};
