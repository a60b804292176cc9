//! What reading and writing share: paths, and the text of a file.

mod paths;
mod text;

pub use paths::*;
pub use text::*;
