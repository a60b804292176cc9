//! One folder's declarations, with overrides applied.

mod aliases;
mod decl;
mod file;
mod ignore;
mod index;
mod name;
mod old_syntax;
mod required_version;
mod test_file;
mod version;

pub use aliases::MAX_ALIASES;
pub use decl::{Decl, argument_path};
pub use file::{ConfigFile, Dialect, Extent};
pub use index::Module;
pub use name::{Name, address_of, meta_reference};
pub use old_syntax::may_call_list_or_map;
pub use test_file::Test;
pub use version::{VersionFile, VersionFit, parse_version};
