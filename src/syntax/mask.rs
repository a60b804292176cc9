//! Every workaround for hcl-edit, in one place.
//!
//! The parser gets one value at a time, as a copy of the same length, so that its spans stay true:
//!
//! - comments, and newlines that mean nothing, become spaces;
//! - literal text and digits become filler, and are read from the source afterwards;
//! - a heredoc becomes a quoted string;
//! - an object becomes a list of its keys and values, so that a key may repeat.

use super::lex::{Token, TokenKind};
use std::ops::Range;

/// Where we are between two brackets.
#[derive(Clone, Copy, PartialEq)]
enum Frame {
    Key {
        open_conditionals: usize,
    },
    Value,
    /// Parentheses, lists, `for` expressions and templates, where a newline means nothing.
    Other,
}

const NEW_KEY: Frame = Frame::Key { open_conditionals: 0 };

/// The tokens are those of `range`, and have passed the grammar.
pub(super) fn mask(source: &str, range: Range<usize>, tokens: &[Token]) -> String {
    use TokenKind::*;
    let mut copy = String::with_capacity(range.len());
    let (mut frame, mut outer) = (Frame::Other, Vec::new());
    let mut follows_dot = false;
    for (index, &token) in tokens.iter().enumerate().filter(|(_, token)| !token.is_comment()) {
        let text = token.text(source);
        let fill = |copy: &mut String, filler: char, end: usize| {
            copy.extend(std::iter::repeat_n(filler, (end - range.start).saturating_sub(copy.len())));
        };
        fill(&mut copy, ' ', token.start);
        match (token.kind, text, &mut frame) {
            (Newline | Symbol, "\n" | "\r\n" | ",", Frame::Value) => {
                copy.push(',');
                frame = NEW_KEY;
            }
            (Newline, ..) => continue,
            (Symbol, "=" | ":", &mut NEW_KEY) => {
                copy.push(',');
                frame = Frame::Value;
            }
            (Symbol, "?" | ":", Frame::Key { open_conditionals }) => {
                *open_conditionals = if text == "?" { *open_conditionals + 1 } else { *open_conditionals - 1 };
                copy.push_str(text);
            }
            (Text, ..) => fill(&mut copy, '_', token.end),
            // Zeros cannot overflow, but an index may not start with one.
            (Number, ..) => fill(&mut copy, if follows_dot { '1' } else { '0' }, token.end),
            (Open(b'{'), ..) if !starts_with_for(source, &tokens[index + 1..]) => {
                copy.push('[');
                outer.push(std::mem::replace(&mut frame, NEW_KEY));
            }
            (Open(_) | QuoteOpen | SequenceOpen | HeredocOpen, ..) => {
                copy.push_str(if token.kind == HeredocOpen { "\"" } else { text });
                fill(&mut copy, '_', token.end);
                outer.push(std::mem::replace(&mut frame, Frame::Other));
            }
            (Close(_) | QuoteClose | SequenceClose | HeredocClose, _, closed) => {
                match token.kind {
                    HeredocClose => {
                        fill(&mut copy, '_', token.end - 1);
                        copy.push('"');
                    }
                    _ => copy.push_str(if *closed == Frame::Other { text } else { "]" }),
                }
                frame = outer.pop().unwrap_or(Frame::Other);
            }
            _ => copy.push_str(text),
        }
        follows_dot = token.kind == Symbol && text == ".";
    }
    copy
}

fn starts_with_for(source: &str, tokens: &[Token]) -> bool {
    let first = tokens.iter().find(|next| !next.is_comment() && next.kind != TokenKind::Newline);
    first.is_some_and(|first| first.text(source) == "for")
}
