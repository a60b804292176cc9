//! Parsing. hcl-edit reads a masked copy of the source, and its tree is lowered to our own.

mod ast;
mod json;
mod lex;
mod lower;
mod mask;
mod template;
#[cfg(test)]
mod tests;

pub use ast::*;
pub use json::{parse_json_config, parse_json_variables};
pub use lex::{Token, TokenKind, tokens};

use crate::source::{self, FileId, Problem};
use lower::Lowering;
use std::path::Path;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    pub offset: usize,
    pub message: String,
}

impl SyntaxError {
    fn new(offset: usize, message: impl Into<String>) -> Self {
        Self { offset, message: message.into() }
    }

    pub fn in_file(&self, path: &Path, text: &str) -> Problem {
        Problem {
            position: Some(source::position(text, self.offset)),
            ..Problem::new(path, format!("syntax error: {}", self.message))
        }
    }
}

impl From<hcl_edit::parser::Error> for SyntaxError {
    fn from(error: hcl_edit::parser::Error) -> Self {
        // What the parser expected describes the masked copy, and would mislead.
        let summary = error.message().split("; expected").next().unwrap_or_default();
        Self::new(error.location().offset(), summary.replace("array", "list or object"))
    }
}

pub fn parse_body(file: FileId, text: &str) -> Result<Body, SyntaxError> {
    let masked = mask::mask(text, mask::Start::Body)?;
    Lowering::new(file, text).body(&hcl_edit::parser::parse_body(&masked)?)
}

pub fn parse_expr(text: &str) -> Result<Expr, SyntaxError> {
    let text = text.trim_start();
    let masked = mask::mask(text, mask::Start::Expression)?;
    Lowering::new(FileId::DETACHED, text).expr(&hcl_edit::parser::parse_expr(masked.trim_end())?)
}

/// Parses the text of a JSON string or a template file.
pub fn parse_template(text: &str) -> Result<Expr, SyntaxError> {
    let masked = mask::mask(text, mask::Start::Template)?;
    Lowering::new(FileId::DETACHED, text).bare_template(&hcl_edit::parser::parse_template(&masked)?)
}
