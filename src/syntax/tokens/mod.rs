//! A quick scan into tokens, for the check, the mask, layout and comments.

mod escapes;
mod runs;
mod scanner;
mod token;

pub(super) use escapes::{Quoting, has_valid_escapes, unescape, unquote};
pub use scanner::tokens;
pub(super) use scanner::{after_byte_order_mark, template_tokens, with_tokens};
pub use token::{Token, TokenKind};
