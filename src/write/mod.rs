//! Writing so that each group of files changes whole or not at all, whatever fails and whenever the run is killed.
//!
//! Every new text is staged beside its file, and every old file gets a second name. A journal then lists them, and the
//! staged files are renamed into place. While a staged file is left, the change is undone, by this run or the next.

mod apply;
mod disk;
mod journal;
mod lock;
mod recover;
mod trial;

pub use apply::{Written, write_all};
pub use lock::Lock;
pub use recover::{is_leftover, recover, shows_an_unfinished_write};
pub use trial::with_files_in_place;
