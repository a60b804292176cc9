//! The copies of remote modules that `init` has installed below a root.
//!
//! The codemods read only their outputs, which `link` makes possible. `moves` also pairs the blocks inside them with a
//! state, so `whole_root` loads them like local modules.

mod copy;
mod link;
mod manifest;
mod reads;
mod source;
mod version;
mod whole_root;

pub use link::link_installed_modules;
pub use whole_root::Installed;
