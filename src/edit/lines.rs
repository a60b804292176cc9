//! Taking whole arguments and blocks out of a file, with the lines that they stood on.

use super::comments;
use super::text::{Edit, Text};
use crate::base::source::{BYTE_ORDER_MARK, Sources, Span, line_after, line_range};
use crate::syntax::Token;

const BLANKS: [char; 2] = [' ', '\t'];

/// The white space at the start of the line on which the span starts.
pub fn indentation_at(sources: &Sources, span: Span) -> &str {
    let text = sources.file_text(span);
    let line = text[line_range(text, span.start)].trim_start_matches(BYTE_ORDER_MARK);
    &line[..line.len() - line.trim_start_matches(BLANKS).len()]
}

/// With tabs where `indentation` has them.
pub fn one_level_deeper(indentation: &str) -> String {
    format!("{indentation}{}", if indentation.contains('\t') { "\t" } else { "  " })
}

/// The edits that remove these arguments or blocks. They leave no needless blank line, and every comment stays.
/// Those within `moved_away` are expected to go along with a copy.
pub fn without_lines(sources: &Sources, mut items: Vec<Span>, moved_away: &[Span]) -> Vec<Edit> {
    items.sort_by_key(|item| (item.file.0, item.start));
    let mut stretches: Vec<Span> = Vec::new();
    for item in items {
        let text = sources.file_text(item);
        let lines = with_its_lines(text, item);
        let follows = |last: &Span| {
            last.file == item.file
                && is_whole_lines(text, *last)
                && is_whole_lines(text, lines)
                && is_blank(sources.slice(lines.after(*last).before(lines)))
        };
        match stretches.last_mut() {
            Some(last) if follows(last) => last.end = lines.end,
            _ => stretches.push(lines),
        }
    }
    let (mut edits, mut follows_a_comment) = (Vec::new(), false);
    for (number, stretch) in stretches.iter().enumerate() {
        let text = sources.file_text(*stretch);
        let stretch = with_needless_blank_lines(text, *stretch);
        let next_line = if starts_a_line(text, stretch.end) { stretch.end } else { line_after(text, stretch.end) };
        let goes_too = |next: &Span| next.file == stretch.file && next.start < line_after(text, next_line);
        let next_line_goes_too = stretches.get(number + 1).is_some_and(goes_too);
        follows_a_comment |= leaves_a_comment(text, stretch, moved_away);
        // A comment that stays must not seem to describe the next item.
        let needs_a_gap = follows_a_comment
            && !next_line_goes_too
            && text[next_line..].trim_start_matches(BLANKS).starts_with(|c: char| c.is_alphabetic() || c == '_');
        follows_a_comment &= next_line_goes_too;
        if needs_a_gap && next_line == stretch.end {
            edits.push(Edit::new(stretch, "\n"));
            continue;
        }
        edits.push(Edit::new(stretch, Text::default()));
        if needs_a_gap {
            edits.push(Edit::new(Span::new(stretch.file, next_line..next_line), "\n"));
        }
    }
    edits
}

/// Whether a comment stands above the stretch, beside it or within it.
fn leaves_a_comment(text: &str, stretch: Span, moved_away: &[Span]) -> bool {
    let stays =
        |comment: &Token| !moved_away.iter().any(|item| item.range().contains(&(stretch.start + comment.start)));
    let above = text[..stretch.start].lines().next_back().unwrap_or_default().trim();
    !is_whole_lines(text, stretch)
        || above.starts_with('#')
        || above.starts_with("//")
        || above.ends_with("*/")
        || comments::all_in(&text[stretch.range()]).iter().any(stays)
}

fn is_whole_lines(text: &str, span: Span) -> bool {
    starts_a_line(text, span.start) && (starts_a_line(text, span.end) || span.end == text.len())
}

fn is_blank(text: &str) -> bool {
    text.trim().is_empty()
}

fn starts_a_line(text: &str, offset: usize) -> bool {
    let before = &text[..offset];
    before.ends_with('\n') || before.trim_start_matches(BYTE_ORDER_MARK).is_empty()
}

/// Where a comment shares the line, that line stays for it.
fn with_its_lines(text: &str, item: Span) -> Span {
    let start = text[..item.start].trim_end_matches(BLANKS).len();
    let after = text[item.end..].trim_start_matches(BLANKS);
    let next_line =
        if after.is_empty() { Some(after) } else { after.strip_prefix('\n').or(after.strip_prefix("\r\n")) };
    match next_line {
        Some(rest) if starts_a_line(text, start) => Span { start, end: text.len() - rest.len(), ..item },
        Some(_) => Span { start, ..item },
        None => Span { end: text.len() - after.len(), ..item },
    }
}

/// A blank line is needless at either end of a file or a block, and beside another.
fn with_needless_blank_lines(text: &str, mut lines: Span) -> Span {
    if !is_whole_lines(text, lines) {
        return lines;
    }
    let (before, after) = (text[..lines.start].trim_start_matches(BYTE_ORDER_MARK), &text[lines.end..]);
    let length = |line: &str| if is_blank(line) { Some(line.len()) } else { None };
    let blank_before: usize = before.split_inclusive('\n').rev().map_while(length).sum();
    let blank_after: usize = after.split_inclusive('\n').map_while(length).sum();
    if is_blank(after) || after.trim_start().starts_with('}') {
        lines.start -= blank_before;
        lines.end += blank_after;
    } else if blank_before > 0 || before.is_empty() || before.trim_end().ends_with('{') {
        lines.end += blank_after;
    }
    lines
}
