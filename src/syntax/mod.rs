//! Parsing. A quick pass checks a file and outlines it. When a value is first read, its common forms are built from
//! the tokens. hcl-edit parses a masked copy of the rest, and that tree is lowered to our own.

mod ast;
mod cursor;
mod deferred;
#[cfg(test)]
mod fuzz;
mod grammar;
mod json;
mod lex;
mod lower;
mod mask;
mod outline;
mod plain;
mod runs;
mod template;
#[cfg(test)]
mod tests;

pub use ast::*;
pub use deferred::Document;
pub use json::{json_signs, json_tokens, parse_json_config, parse_json_variables};
pub use lex::{Token, TokenKind, tokens};

use crate::base::source::{self, FileId, Problem, Span, Word};
use cursor::Cursor;
use deferred::Scope;
use lower::Lowering;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    pub offset: usize,
    pub message: String,
    /// The text may well be valid.
    pub is_past_limit: bool,
}

impl SyntaxError {
    fn new(offset: usize, message: impl Into<String>) -> Self {
        Self { offset, message: message.into(), is_past_limit: false }
    }

    fn past_limit(offset: usize, what: &str) -> Self {
        Self { is_past_limit: true, ..Self::new(offset, format!("{what} is past tfcodemod's limit; split this up")) }
    }

    fn too_long(offset: usize) -> Self {
        Self::past_limit(offset, &format!("a file of more than {} words and signs", crate::base::limits::MAX_TOKENS))
    }

    fn too_deep(offset: usize) -> Self {
        Self::past_limit(offset, &format!("more than {} levels of nesting", crate::base::limits::MAX_NESTING))
    }

    pub fn in_file(&self, path: &Path, text: &str) -> Problem {
        let kind = if self.is_past_limit { "" } else { "syntax error: " };
        Problem {
            position: Some(source::position(text, self.offset)),
            ..Problem::new(path, format!("{kind}{}", self.message))
        }
    }
}

/// The blocks and arguments of a file whose syntax is right. A value is parsed when it is first read.
pub fn outline(document: &Arc<Document>) -> Result<Body, SyntaxError> {
    outline_only(document, |_| true)
}

/// The same, without the top-level blocks whose kind is not wanted. They are only checked.
pub fn outline_only(document: &Arc<Document>, is_wanted: fn(&str) -> bool) -> Result<Body, SyntaxError> {
    let text = document.text();
    lex::with_tokens(text, lex::without_mark(text), |tokens| {
        Cursor::new(text, tokens, false).file(&Scope::of(document), is_wanted)
    })
}

/// The whole file, with every value parsed.
pub fn parse_body(file: FileId, text: &str) -> Result<Body, SyntaxError> {
    let document = Document::new(file, text.to_owned().into());
    let body = outline(&document)?;
    body.walk(&mut |_, attribute| _ = attribute.value());
    document.fault().cloned().map_or(Ok(body), Err)
}

pub fn parse_expr(text: &str) -> Result<Expr, SyntaxError> {
    let tokens = tokens(text)?;
    let mut cursor = Cursor::new(text, &tokens, true);
    let start = cursor.offset();
    cursor.expression(0)?;
    if cursor.peek().is_some() {
        return Err(cursor.expected("an operator"));
    }
    parse_checked_value(text, Span::new(FileId::DETACHED, start..cursor.end), Vec::new())
}

/// Parses the text of a JSON string or a template file.
pub fn parse_template(text: &str) -> Result<Expr, SyntaxError> {
    let start = lex::without_mark(text).start;
    parse_unmarked_template(&text[start..]).map_err(|error| SyntaxError { offset: start + error.offset, ..error })
}

fn parse_unmarked_template(text: &str) -> Result<Expr, SyntaxError> {
    let (tokens, span) = (lex::template_tokens(text)?, Span::new(FileId::DETACHED, 0..text.len()));
    Cursor::new(text, &tokens, true).bare_template()?;
    let template = hcl_edit::parser::parse_template(&mask::mask(text, span.range(), &tokens));
    Lowering::new(text, span, Vec::new()).bare_template(&template.map_err(|error| refused(span, &error))?)
}

fn outline_checked_body(text: &str, range: Range<usize>, scope: &Arc<Scope>) -> Result<Body, SyntaxError> {
    lex::with_tokens(text, range, |tokens| Cursor::new(text, tokens, false).outermost_body(scope, 1, |_| true))
}

/// `bound` are the names that `dynamic` blocks bind there.
fn parse_checked_value(text: &str, span: Span, bound: Vec<Word>) -> Result<Expr, SyntaxError> {
    lex::with_tokens(text, span.range(), |tokens| {
        Lowering::new(text, span, bound).value(&mut Cursor::new(text, tokens, true))
    })
}

/// What the parser expected describes the masked copy, and would mislead.
fn refused(span: Span, error: &hcl_edit::parser::Error) -> SyntaxError {
    SyntaxError::new(span.start + error.location().offset(), "the parser cannot read this value")
}
