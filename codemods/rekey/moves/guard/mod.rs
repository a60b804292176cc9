//! The guard of moves that are right only for the deployments that we saw.
//!
//! It stands beside the moves, and tries three ways in turn:
//!
//! 1. It compares the keys, spelled in the root's own terms.
//! 2. It compares the root's inputs on which the keys rest.
//! 3. The moves and the guard go into the block's own module, where the keys can always be spelled.

mod by_inputs;
mod by_keys;
mod earlier;
mod guarded_keys;
mod lift;
mod lift_calls;
mod placing;
mod seen;
mod test_runs;

pub use earlier::stops_a_deployment;
pub use guarded_keys::{Accepts, GuardedKeys, KeyOf};
pub use placing::{KnownGuards, SpelledSwitches, guard_here, guard_pins, place_guarded, spelled};
