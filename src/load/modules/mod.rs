//! From folders to parsed modules that are tied together by their calls.

mod parser;
mod recheck;
mod test_files;
mod version_files;

pub use parser::ModuleParser;
pub use recheck::ensure_as_read;
pub use test_files::TestFiles;
