//! Giving stable keys to blocks that are addressed by position.
//!
//! Blocks over one list, or over each other, are a family. A family gets one key and is one change. It passes through
//! four stages, of which each uses only those before it:
//!
//! 1. [`recognise`] sorts the blocks into families.
//! 2. [`keys`] evaluates the list in every deployment, and chooses the key.
//! 3. [`rewrite`] makes the edits.
//! 4. [`moves`] places the moves and their guards.

pub mod keys;
pub mod moves;
pub mod recognise;
pub mod rewrite;

mod convert;
mod family_change;
mod removal_cost;

pub use convert::convert;
pub use keys::find_contradictions;
