//! Holds tokens against HCL's grammar and our limits, without building anything.
//!
//! Only what passes reaches hcl-edit, which takes exponential time to refuse some text, and wrongly accepts some.

mod body;
mod cursor;
mod expression;

pub use body::BodyItem;
pub use cursor::{Cursor, Newlines};
