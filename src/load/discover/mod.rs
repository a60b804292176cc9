//! Finding the folders of a run and how they are tied to each other, mostly without parsing.

mod arguments;
mod computed_sources;
mod folder;
mod folders;
mod globs;
mod links;
mod partition;
mod read_folder;
mod scan;
mod search;
mod sources;
mod text_scan;
mod triggers;

pub use arguments::PathArgument;
pub use computed_sources::ComputedSource;
pub use folder::{Folder, FoundFile};
pub use folders::{Dirs, Folders};
pub use links::{Identity, drop_link_pools, shared_files};
pub use partition::{Callers, needed_modules, partition};
pub use read_folder::{parse_detached, read_folder};
pub use scan::Scan;
pub use sources::{calls_of, local_source};
pub use triggers::Triggers;
