//! Names for items whose values are unknown, such as ids, from where each comes.
//!
//! A list is traced back through locals, inputs and outputs to references that are written one by one, or to a list of
//! known items that it follows. The [`Origin`] that this gives names the items in each module instance, and tells the
//! rewrite which declarations have to carry those names.

mod checked_names;
mod followed_list;
mod interfaces;
mod moving_blocks;
mod origin;
mod prefixes;
mod reference_names;
mod site;
mod trace;

pub use checked_names::names_in;
pub use interfaces::is_private_module;
pub use origin::{Followed, Origin, OriginKind};
pub use site::Site;
pub use trace::{Traced, trace};
