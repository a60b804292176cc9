//! Each comment stands once in the result: none is lost with replaced text, and none is repeated with a copy.

use crate::base::source::Span;
use crate::syntax::{self, Token, TokenKind};
use std::ops::Range;

pub(super) fn all_in(file: &str) -> Vec<Token> {
    syntax::tokens(file).unwrap_or_default().into_iter().filter(|token| token.is_comment()).collect()
}

pub(super) fn within(tokens: &[Token], bytes: Range<usize>) -> impl Iterator<Item = Token> {
    let from = tokens.partition_point(|token| token.start < bytes.start);
    tokens[from..].iter().take_while(move |token| token.end <= bytes.end).copied().filter(|token| token.is_comment())
}

/// A quick test that spares most texts from being split into tokens.
pub(super) fn may_be_in(text: &str) -> bool {
    text.contains('#') || text.contains("//") || text.contains("/*")
}

/// The span's text without these comments, and without the blanks or the line that only they needed.
pub(super) fn without(file: &str, span: Span, comments: impl Iterator<Item = Token>) -> String {
    let (mut text, mut done) = (String::new(), span.start);
    let is_blank = [' ', '\t'];
    for comment in comments {
        text.push_str(file.get(done..comment.start).unwrap_or_default());
        let after = file.get(comment.end..span.end).unwrap_or_default().trim_start_matches(is_blank);
        let before = text.trim_end_matches(is_blank);
        done = span.end - after.len();
        if before.ends_with('\n') {
            // A comment that had a line to itself takes that line with it.
            if let Some(next_line) = after.strip_prefix('\n').or(after.strip_prefix("\r\n")) {
                text.truncate(before.len());
                done = span.end - next_line.len();
            }
            continue;
        }
        let may_separate_words = comment.kind == TokenKind::BlockComment
            && !before.ends_with(['(', '['])
            && !after.starts_with(['\r', '\n', ',', ')', ']']);
        text.truncate(before.len());
        if may_separate_words {
            text.push(' ');
        }
    }
    text + file.get(done..span.end).unwrap_or_default()
}
