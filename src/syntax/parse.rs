//! Checks and builds a whole text at once, for callers that will read all of it.

use super::check::{Cursor, Newlines};
use super::error::{Parsed, SyntaxError};
use super::hcl_edit::{build_expr, build_template};
use super::skeleton::{Body, Document, outline_only};
use super::tokens::{after_byte_order_mark, template_tokens, tokens};
use super::tree::Expr;
use crate::base::source::FileId;

/// Parses a file, with every value in it.
pub fn parse_body(file: FileId, text: &str) -> Parsed<Body> {
    let document = Document::new(file, text.to_owned().into());
    let body = outline_only(&document, |_| true)?;
    body.walk(&mut |_, attribute| {
        attribute.value();
    });
    match document.fault() {
        Some(error) => Err(error.clone()),
        None => Ok(body),
    }
}

pub fn parse_expr(text: &str) -> Parsed<Expr> {
    let tokens = tokens(text)?;
    let mut cursor = Cursor::new(text, &tokens, Newlines::Skipped);
    cursor.value()?;
    cursor.expect_end("an operator")?;
    build_expr(FileId::DETACHED, text, &tokens, Vec::new())
}

/// Parses the text of a JSON string or a template file.
pub fn parse_template(text: &str) -> Parsed<Expr> {
    let start = after_byte_order_mark(text);
    parse_unmarked_template(&text[start..]).map_err(|error| SyntaxError { offset: start + error.offset, ..error })
}

fn parse_unmarked_template(text: &str) -> Parsed<Expr> {
    let tokens = template_tokens(text)?;
    Cursor::new(text, &tokens, Newlines::Skipped).bare_template()?;
    build_template(text, &tokens)
}
