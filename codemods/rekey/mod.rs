//! Giving stable keys to blocks that are addressed by position.
//!
//! Blocks over one list, over each other, or over lists that they read in step are a family. A family gets one key and
//! is one change. It passes through five stages, of which each uses only those before it:
//!
//! 1. [`recognise`] sorts the blocks into families.
//! 2. [`keys`] evaluates the lists in every deployment, and chooses the key.
//! 3. [`positions`] judges what still depends on the order of the items.
//! 4. [`rewrite`] makes the edits.
//! 5. [`moves`] places the moves and their guards.

pub mod keys;
pub mod moves;
pub mod positions;
pub mod recognise;
pub mod rewrite;

mod convert;
mod cure;
mod family_change;

pub use convert::convert;
pub use keys::find_contradictions;
