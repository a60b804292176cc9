//! How `terraform fmt` lays out each line: indentation, spacing and the two aligned columns.

use crate::base::source::BYTE_ORDER_MARK;
use crate::syntax::{Token, TokenKind};
use std::cell::OnceCell;
use std::ops::Range;
use unicode_segmentation::UnicodeSegmentation;

/// A file's lines, by their numbers from 0. A group is formatted when one of its lines is first asked for.
pub(super) struct Layout<'a> {
    text: &'a str,
    lines: Vec<Line<'a>>,
    groups: Vec<Group>,
}

/// A line of code. A heredoc belongs to the line that opens it.
struct Line<'a> {
    /// With its indentation, without its line end.
    range: Range<usize>,
    indent: usize,
    /// Up to the aligned `=`, or all the code where there is none.
    head: &'a [Token],
    /// From the aligned `=` on.
    assignment: &'a [Token],
    comment: Option<&'a Token>,
    group: usize,
}

/// Adjacent lines whose `=` or comments are aligned with each other.
struct Group {
    lines: Range<usize>,
    formatted: OnceCell<Vec<String>>,
}

impl Line<'_> {
    fn aligns_with(&self, next: &Self) -> bool {
        (!self.assignment.is_empty() && !next.assignment.is_empty())
            || (self.comment.is_some() && next.comment.is_some())
    }
}

impl<'a> Layout<'a> {
    pub fn new(text: &'a str, tokens: &'a [Token]) -> Self {
        let (mut lines, mut groups): (Vec<Line<'a>>, Vec<Group>) = (Vec::new(), Vec::new());
        let mut levels: Vec<isize> = Vec::new();
        let mut start = text.len() - text.trim_start_matches(BYTE_ORDER_MARK).len();
        for with_end in tokens.split_inclusive(|token| token.kind == TokenKind::Newline) {
            let (code, end, next) = match with_end.split_last() {
                Some((last, code)) if last.kind == TokenKind::Newline => (code, last.start, last.end),
                _ => (with_end, text.len(), text.len()),
            };
            let depth = indent_level(&mut levels, net_brackets(code));
            let line = split_line(text, code, start..end, if code.is_empty() { 0 } else { depth * 2 });
            let continues_the_group = lines.last().is_some_and(|above| above.aligns_with(&line));
            match groups.last_mut() {
                Some(group) if continues_the_group => group.lines.end += 1,
                _ => groups.push(Group { lines: lines.len()..lines.len() + 1, formatted: OnceCell::new() }),
            }
            lines.push(Line { group: groups.len() - 1, ..line });
            start = next;
        }
        Self { text, lines, groups }
    }

    pub fn lines_at(&self, bytes: &Range<usize>) -> Range<usize> {
        let start = self.lines.partition_point(|line| line.range.end < bytes.start);
        start..self.lines.partition_point(|line| line.range.start <= bytes.end).max(start)
    }

    /// The lines of all the groups that the bytes touch.
    pub fn groups_at(&self, bytes: &Range<usize>) -> Range<usize> {
        let touched = self.lines_at(bytes);
        let group_of = |line: usize| &self.groups[self.lines[line].group].lines;
        if touched.is_empty() { touched } else { group_of(touched.start).start..group_of(touched.end - 1).end }
    }

    pub fn bytes_of(&self, lines: Range<usize>) -> Range<usize> {
        let lines = &self.lines[lines];
        lines.first().map_or(0, |line| line.range.start)..lines.last().map_or(0, |line| line.range.end)
    }

    /// The line as it stands: its indentation, and the rest.
    pub fn written(&self, line: usize) -> (&'a str, &'a str) {
        let whole = &self.text[self.lines[line].range.clone()];
        whole.split_at(whole.len() - whole.trim_start_matches([' ', '\t']).len())
    }

    pub fn indent(&self, line: usize) -> String {
        " ".repeat(self.lines[line].indent)
    }

    /// The formatted line without its indentation.
    pub fn content(&self, line: usize) -> &str {
        let group = &self.groups[self.lines[line].group];
        &group.formatted.get_or_init(|| format_group(self.text, &self.lines[group.lines.clone()]))
            [line - group.lines.start]
    }
}

/// All of a new text, laid out as `fmt` would.
pub fn formatted(text: &str) -> String {
    let Ok(tokens) = crate::syntax::tokens(text) else { return text.to_owned() };
    let layout = Layout::new(text, &tokens);
    let lines = (0..layout.lines.len()).map(|line| layout.indent(line) + layout.content(line));
    lines.collect::<Vec<_>>().join("\n") + if text.ends_with('\n') { "\n" } else { "" }
}

fn format_group(text: &str, lines: &[Line<'_>]) -> Vec<String> {
    let mut rows: Vec<(&Line<'_>, String)> = lines.iter().map(|line| (line, spaced(text, line.head))).collect();
    append_column(&mut rows, |line| !line.assignment.is_empty(), |line| spaced(text, line.assignment));
    append_column(
        &mut rows,
        |line| line.comment.is_some(),
        |line| line.comment.map_or("", |token| token.text(text)).to_owned(),
    );
    rows.into_iter().map(|(_, row)| row).collect()
}

/// Adds a cell to each row that has one, padded so that the cells of adjacent rows start in the same column.
fn append_column(
    rows: &mut [(&Line<'_>, String)],
    has_cell: fn(&Line<'_>) -> bool,
    cell: impl Fn(&Line<'_>) -> String,
) {
    let width = |(line, row): &(&Line<'_>, String)| {
        line.indent + if row.is_ascii() && !row.contains('\r') { row.len() } else { row.graphemes(true).count() }
    };
    for run in rows.chunk_by_mut(|a, b| has_cell(a.0) == has_cell(b.0)).filter(|run| has_cell(run[0].0)) {
        let widest = run.iter().map(width).max().unwrap_or(0);
        for row in run {
            row.1 += &(" ".repeat(widest - width(row) + 1) + &cell(row.0));
        }
    }
}

/// However many brackets a line opens, it adds one level.
fn indent_level(levels: &mut Vec<isize>, opened: isize) -> usize {
    if opened > 0 {
        levels.push(opened);
        return levels.len() - 1;
    }
    let mut to_close = -opened;
    while to_close > 0
        && let Some(innermost) = levels.pop()
    {
        if innermost > to_close {
            levels.push(innermost - to_close);
        }
        to_close -= innermost;
    }
    levels.len()
}

fn bracket_change(token: &Token) -> isize {
    match token.kind {
        TokenKind::Open(_) | TokenKind::SequenceOpen => 1,
        TokenKind::Close(_) | TokenKind::SequenceClose => -1,
        _ => 0,
    }
}

fn net_brackets(tokens: &[Token]) -> isize {
    tokens.iter().take_while(|token| token.kind != TokenKind::HeredocOpen).map(bracket_change).sum()
}

fn split_line<'a>(text: &str, tokens: &'a [Token], range: Range<usize>, indent: usize) -> Line<'a> {
    let (code, comment) = match tokens.split_last() {
        Some((last, code)) if last.kind == TokenKind::LineComment && !code.is_empty() => (code, Some(last)),
        _ => (tokens, None),
    };
    let equals = code.iter().position(|token| token.kind == TokenKind::Symbol && token.text(text) == "=");
    let (head, assignment) =
        code.split_at(equals.filter(|at| *at > 0 && net_brackets(&code[*at..]) == 0).unwrap_or(code.len()));
    Line { range, indent, head, assignment, comment, group: 0 }
}

fn spaced(text: &str, tokens: &[Token]) -> String {
    let mut line = String::with_capacity(tokens.iter().map(|token| token.range().len() + 1).sum());
    for (at, token) in tokens.iter().enumerate() {
        line.push_str(token.text(text));
        let previous = at.checked_sub(1).map(|previous| tokens[previous]);
        if tokens.get(at + 1).is_some_and(|next| space_between(text, previous, *token, *next)) {
            line.push(' ');
        }
    }
    line
}

fn space_between(text: &str, previous: Option<Token>, left: Token, right: Token) -> bool {
    use TokenKind::*;
    let symbol = |token: Token| if token.kind == Symbol { token.text(text) } else { "" };
    let starts_operand =
        |before: Token| matches!(before.kind, Open(_)) || !matches!(symbol(before), "" | "=>" | "." | "...");
    match ((left.kind, symbol(left)), (right.kind, symbol(right))) {
        ((Name, _), (Open(b'('), _)) | ((_, "." | "::"), _) | (_, (_, "." | "::" | "," | "...")) => false,
        ((_, ","), _) => true,
        ((Text | QuoteOpen | HeredocOpen, _), _) | (_, (Text | QuoteClose | HeredocClose, _)) => false,
        ((Name, _), _) if left.text(text) == "in" && previous.is_some_and(|before| before.kind == Name) => true,
        ((Name | Number | Close(_) | SequenceClose, _), (Open(b'['), _)) | ((_, "!"), _) => false,
        ((_, "-"), _) => !previous.is_none_or(starts_operand),
        ((Open(b'{'), _), (Close(b'}'), _)) => false,
        ((Open(b'{'), _), _) | (_, (Close(b'}'), _)) => true,
        ((SequenceOpen, _), (Open(b'{'), _)) | ((Close(b'}'), _), (SequenceClose, _)) => true,
        ((SequenceClose, _), (SequenceOpen, _)) => false,
        _ => bracket_change(&left) <= 0 && bracket_change(&right) >= 0,
    }
}

/// The start and the indentation of the line of code that holds `offset`, which is never inside a heredoc.
pub(super) fn line_start<'t>(tokens: &[Token], text: &'t str, offset: usize) -> (usize, &'t str) {
    let before = &tokens[..tokens.partition_point(|token| token.start < offset)];
    let first_token = tokens.first().map_or(0, |token| token.start);
    let start = before.iter().rfind(|token| token.kind == TokenKind::Newline).map_or(first_token, |token| token.end);
    let line = text.get(start..).unwrap_or_default();
    (start, &line[..line.len() - line.trim_start_matches([' ', '\t']).len()])
}
