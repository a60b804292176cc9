//! Parsing. Every file is checked whole, but a value is only built when it is first read.
//!
//! 1. `tokens` scans the text.
//! 2. `check` holds the tokens against the grammar, and builds nothing.
//! 3. `skeleton` finds the blocks and arguments, and remembers where each value is written.
//! 4. `hcl_edit` has the crate of that name parse a value, and turns the result into the expressions of `tree`.
//!
//! `json` reads the JSON syntax into the same blocks and expressions.

mod check;
mod error;
#[cfg(test)]
mod fuzz;
mod hcl_edit;
mod json;
mod parse;
mod skeleton;
#[cfg(test)]
mod tests;
mod tokens;
mod tree;

pub use error::SyntaxError;
pub use json::{json_signs, json_tokens, json_variable_names, parse_json_config, parse_json_variables};
pub use parse::{parse_body, parse_expr, parse_template};
pub use skeleton::{Attribute, Block, Body, Document, outline_only};
pub use tokens::{Token, TokenKind, tokens};
pub use tree::{Expr, ExprKind, For, Operator, TemplatePart};
