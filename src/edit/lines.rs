//! Taking whole arguments and blocks out of a file, with the lines that they stood on.

use super::text::{Edit, Text};
use crate::base::source::{BYTE_ORDER_MARK, Sources, Span, line_range};

const BLANKS: [char; 2] = [' ', '\t'];

/// The white space at the start of the line on which the span starts.
pub fn indentation_at(sources: &Sources, span: Span) -> &str {
    let text = file_text(sources, span);
    let line = text[line_range(text, span.start)].trim_start_matches(BYTE_ORDER_MARK);
    &line[..line.len() - line.trim_start_matches(BLANKS).len()]
}

/// The edits that remove these arguments or blocks. They leave no needless blank line, and every comment stays.
pub fn without_lines(sources: &Sources, mut items: Vec<Span>) -> Vec<Edit> {
    items.sort_by_key(|item| (item.file.0, item.start));
    let mut stretches: Vec<Span> = Vec::new();
    for item in items {
        let lines = with_its_lines(file_text(sources, item), item);
        match stretches.last_mut() {
            Some(last) if last.file == item.file && is_blank(sources.slice(lines.after(*last).before(lines))) => {
                last.end = lines.end;
            }
            _ => stretches.push(lines),
        }
    }
    let removal = |stretch| Edit::new(with_needless_blank_lines(file_text(sources, stretch), stretch), Text::default());
    stretches.into_iter().map(removal).collect()
}

fn file_text(sources: &Sources, span: Span) -> &str {
    sources.get(span.file).map_or("", |file| &file.text)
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
    if !starts_a_line(text, lines.start) || !(starts_a_line(text, lines.end) || lines.end == text.len()) {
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
