//! Why a text could not be parsed.

use crate::base::limits::{MAX_NESTING, MAX_TOKENS};
use crate::base::source::{self, Problem};
use std::path::Path;

pub(super) type Parsed<T> = Result<T, SyntaxError>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    pub offset: usize,
    pub message: String,
    /// The text is too large or too deep for us, and may well be valid.
    pub is_past_limit: bool,
}

impl SyntaxError {
    pub(super) fn new(offset: usize, message: impl Into<String>) -> Self {
        Self { offset, message: message.into(), is_past_limit: false }
    }

    pub(super) fn past_limit(offset: usize, what: &str) -> Self {
        Self { offset, message: format!("{what} is past tfcodemod's limit; split this up"), is_past_limit: true }
    }

    pub(super) fn too_long(offset: usize) -> Self {
        Self::past_limit(offset, &format!("a file of more than {MAX_TOKENS} words and signs"))
    }

    pub(super) fn too_deep(offset: usize) -> Self {
        Self::past_limit(offset, &format!("more than {MAX_NESTING} levels of nesting"))
    }

    pub(super) fn bad_escape(offset: usize) -> Self {
        Self::new(offset, "invalid escape sequence in this string")
    }

    pub fn in_file(&self, path: &Path, text: &str) -> Problem {
        let kind = if self.is_past_limit { "" } else { "syntax error: " };
        Problem {
            position: Some(source::position(text, self.offset)),
            ..Problem::new(path, format!("{kind}{}", self.message))
        }
    }
}
