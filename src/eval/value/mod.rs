//! Values as the engine sees them: typed, possibly unknown, possibly marked.
//!
//! Values and types contain each other, so `data` defines them together. The other files give them their behaviour.

mod build;
mod cause;
mod convert;
mod data;
mod entries;
mod failure;
mod held;
mod marks;
mod measure;
mod number;
mod order;
mod read;
mod shared;
mod summary;
mod types;
mod unify;
mod unknown;

pub use cause::{Cause, NoCopy};
pub use convert::{convert, has_bare_null};
pub use data::{Choice, Data, Entries, Evaluated, Field, MapKind, SeqKind, Type, Value};
pub use failure::Failure;
pub use held::held_bytes;
pub use marks::{Marks, marks_by_name};
pub use number::Number;
pub use summary::{BYTES_IN_A_PART, Summarise, Summary};
pub use unify::unify;
