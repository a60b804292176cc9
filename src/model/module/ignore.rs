//! `# tfcodemod:ignore [NAME]` comments.

use crate::base::source::{SourceFile, Span, line_range};
use crate::syntax::{self, TokenKind};
use memchr::memmem::Finder;
use std::sync::LazyLock;

const MARKER: &str = "tfcodemod:ignore";

#[derive(Debug)]
pub(super) struct Ignore {
    span: Span,
    /// Names of codemods, and then any remark.
    words: Vec<String>,
    /// The furthest end of this one and of those before it.
    reach: usize,
}

/// The words of each comment that covers the start of the span.
pub(super) fn covering(ignores: &[Ignore], span: Span) -> impl Iterator<Item = &[String]> {
    let before = ignores[..ignores.partition_point(|ignore| ignore.span.start <= span.start)].iter().rev();
    let near = before.take_while(move |ignore| span.start <= ignore.reach);
    near.filter(move |ignore| ignore.span.contains(span.at_start())).map(|ignore| &ignore.words[..])
}

pub(super) fn find(file: &SourceFile) -> Vec<Ignore> {
    static FINDER: LazyLock<Finder<'static>> = LazyLock::new(|| Finder::new(MARKER));
    let tokens = if FINDER.find(file.text.as_bytes()).is_some() {
        syntax::tokens(&file.text).unwrap_or_default()
    } else {
        Vec::new()
    };
    let is_code = |token: &&syntax::Token| !token.is_comment() && token.kind != TokenKind::Newline;
    let directive = |(index, comment): (usize, &syntax::Token)| {
        let words = comment.text(&file.text).trim_start_matches(['#', '/', '*', ' ', '\t']).strip_prefix(MARKER)?;
        let words = words
            .split([' ', '\t', ',', '[', ']', '=', '*'])
            .filter(|word| !word.is_empty())
            .map(str::to_owned)
            .collect();
        let own_line = line_range(&file.text, comment.start);
        let before = tokens[..index].iter().rev().take_while(|token| token.start >= own_line.start);
        let first = before.filter(is_code).last().or_else(|| tokens[index..].iter().find(is_code))?;
        let end = end_of_line(&tokens, first.start);
        Some(Ignore { span: Span::new(file.id, first.start..end), words, reach: end })
    };
    let mut ignores: Vec<Ignore> =
        tokens.iter().enumerate().filter(|(_, token)| token.is_comment()).filter_map(directive).collect();
    ignores.sort_by_key(|ignore| ignore.span.start);
    ignores.iter_mut().fold(0, |furthest, ignore| {
        ignore.reach = ignore.reach.max(furthest);
        ignore.reach
    });
    ignores
}

/// The end of the line that starts here, or of the brackets that it opens.
fn end_of_line(tokens: &[syntax::Token], start: usize) -> usize {
    let mut depth = 0;
    let rest = tokens[tokens.partition_point(|token| token.start < start)..].iter().take_while(|token| {
        match token.kind {
            TokenKind::Open(_) | TokenKind::SequenceOpen => depth += 1,
            TokenKind::Close(_) | TokenKind::SequenceClose => depth -= 1,
            _ => {}
        }
        token.kind != TokenKind::Newline || depth > 0
    });
    rest.last().map_or(start, |token| token.end)
}
