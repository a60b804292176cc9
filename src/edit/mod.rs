//! Edits as data: building new HCL, and splicing it into source text.

mod body;
mod build;
mod comments;
mod layout;
mod lines;
mod literal;
mod precedence;
mod realign;
mod removed;
mod splice;
#[cfg(test)]
mod tests;
mod text;
mod wrap;

pub use body::BodyEdit;
pub use build::{Hcl, Loop};
pub use layout::formatted;
pub use lines::{indentation_at, one_level_deeper, without_lines};
pub use literal::{literal, object_key, typed_literal};
pub use precedence::Precedence;
pub use removed::Removed;
pub use splice::{EditSet, OverlapError};
pub use text::{Edit, Text};
pub use wrap::formatted_and_wrapped;
