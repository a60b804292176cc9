//! `# tfcodemod:ignore [NAME]` comments.

use crate::base::source::{SourceFile, Span, line_range};
use crate::syntax::{self, Token, TokenKind};
use memchr::memmem::Finder;
use std::sync::LazyLock;

const MARKER: &str = "tfcodemod:ignore";

#[derive(Clone, Debug)]
pub(super) struct Ignore {
    /// The code that the comment covers.
    span: Span,
    /// Names of codemods, and then any remark.
    words: Vec<String>,
    /// The furthest end of this span and of all earlier ones. It tells a search backwards when to stop.
    furthest_end: usize,
}

/// The words of each comment that covers the start of the span.
pub(super) fn covering(ignores: &[Ignore], span: Span) -> impl Iterator<Item = &[String]> {
    let started_before = &ignores[..ignores.partition_point(|ignore| ignore.span.start <= span.start)];
    let candidates = started_before.iter().rev().take_while(move |ignore| span.start <= ignore.furthest_end);
    candidates.filter(move |ignore| ignore.span.contains(span.at_start())).map(|ignore| &ignore.words[..])
}

/// The file's ignore comments, sorted by where the code that they cover starts.
pub(super) fn find(file: &SourceFile) -> Vec<Ignore> {
    static FINDER: LazyLock<Finder<'static>> = LazyLock::new(|| Finder::new(MARKER));
    if FINDER.find(file.text.as_bytes()).is_none() {
        return Vec::new();
    }
    let tokens = syntax::tokens(&file.text).unwrap_or_default();
    let comments = (0..tokens.len()).filter(|index| tokens[*index].is_comment());
    let mut ignores: Vec<Ignore> = comments.filter_map(|index| read_comment(file, &tokens, index)).collect();
    ignores.sort_by_key(|ignore| ignore.span.start);
    let mut furthest_end = 0;
    for ignore in &mut ignores {
        furthest_end = furthest_end.max(ignore.span.end);
        ignore.furthest_end = furthest_end;
    }
    ignores
}

/// A comment covers the code before it on its line, or else the next line of code.
fn read_comment(file: &SourceFile, tokens: &[Token], index: usize) -> Option<Ignore> {
    let comment = &tokens[index];
    let after_marker = comment.text(&file.text).trim_start_matches(['#', '/', '*', ' ', '\t']).strip_prefix(MARKER)?;
    let words = after_marker.split([' ', '\t', ',', '[', ']', '=', '*']).filter(|word| !word.is_empty());

    let is_code = |token: &&Token| !token.is_comment() && token.kind != TokenKind::Newline;
    let line_start = line_range(&file.text, comment.start).start;
    let earlier_on_line = tokens[..index].iter().rev().take_while(|token| token.start >= line_start);
    let first = earlier_on_line.filter(is_code).last().or_else(|| tokens[index..].iter().find(is_code))?;
    let span = Span::new(file.id, first.start..end_of_line(tokens, first.start));
    Some(Ignore { span, words: words.map(str::to_owned).collect(), furthest_end: span.end })
}

/// The end of the line that starts here, or of the line that closes the brackets that it opens.
fn end_of_line(tokens: &[Token], start: usize) -> usize {
    let mut depth = 0;
    let mut end = start;
    for token in &tokens[tokens.partition_point(|token| token.start < start)..] {
        match token.kind {
            TokenKind::Open(_) | TokenKind::SequenceOpen => depth += 1,
            TokenKind::Close(_) | TokenKind::SequenceClose => depth -= 1,
            TokenKind::Newline if depth <= 0 => break,
            _ => {}
        }
        end = token.end;
    }
    end
}
