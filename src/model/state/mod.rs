//! What is deployed, from a state file, `show -json` of a state, or a JSON plan.

mod decode;
mod raw;
mod read;
mod recorded;

pub use decode::decode_json;
pub use raw::{Raw, array};
pub use read::{EXPORT_COMMAND, State, parse_address};
