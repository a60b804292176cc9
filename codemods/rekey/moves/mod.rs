//! The fifth stage: which moves a block needs, where they are written, and how they are guarded.

mod agreement;
mod destinations;
mod guard;
mod member;
mod placed;
mod placement;

pub use guard::{Accepts, GuardedKeys, KeyOf, KnownGuards, guard_here, guard_pins, place_guarded, stops_a_deployment};
pub use member::{SharedGuards, guard_whole_numbers, move_member};
pub use placed::Placed;
pub use placement::{Home, KeyPairs, MoveRequest, place};
