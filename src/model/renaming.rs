//! What the `rename` command is to do, and what sets a variable from outside the configuration.

use crate::base::source::Span;
use crate::model::module::Name;
use crate::model::workspace::ModuleId;

#[derive(Debug)]
pub struct Renaming {
    pub module: ModuleId,
    pub old: Name,
    pub new: Name,
    /// For a variable, what sets it under its old name.
    pub setters: Vec<Setter>,
    /// For a variable, something that sets the new name already, in words. The engine ignores that so far.
    pub sets_the_new_name: Option<String>,
}

#[derive(Debug)]
pub enum Setter {
    /// The name in a variable file, without any quotes.
    InFile(Span),
    /// Something that cannot be edited, in words.
    Fixed(String),
}
