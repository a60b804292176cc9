//! The blocks and arguments of a file. Values and most block bodies are built when they are first read, and most
//! are never read.

mod attribute;
mod body;
mod document;
mod name_filter;

pub use attribute::Attribute;
pub use body::{Block, Body, outline_only};
pub use document::Document;
