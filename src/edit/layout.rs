//! How `terraform fmt` lays out each line: indentation, spacing and the two aligned columns.

use crate::syntax::{self, Token, TokenKind};
use std::ops::Range;
use unicode_segmentation::UnicodeSegmentation;

/// A line of code. A heredoc belongs to the line that opens it.
pub(super) struct Line {
    /// With its indentation, without its line end.
    pub range: Range<usize>,
    pub indent: usize,
    /// Up to the aligned `=`, or all the code where there is none.
    head: String,
    /// From the aligned `=` on.
    assignment: Option<String>,
    comment: Option<String>,
}

impl Line {
    /// Whether the two neighbours share a column.
    pub fn aligns_with(&self, next: &Self) -> bool {
        (self.assignment.is_some() && next.assignment.is_some()) || (self.comment.is_some() && next.comment.is_some())
    }

    /// The formatted line without its indentation.
    pub fn content(&self) -> String {
        [Some(&self.head), self.assignment.as_ref(), self.comment.as_ref()]
            .into_iter()
            .flatten()
            .map(String::as_str)
            .collect()
    }

    fn head_width(&self) -> usize {
        self.indent + self.head.graphemes(true).count()
    }

    fn code_width(&self) -> usize {
        self.head_width() + self.assignment.as_ref().map_or(0, |text| text.graphemes(true).count())
    }
}

pub(super) fn lay_out(text: &str) -> Option<Vec<Line>> {
    let tokens = syntax::tokens(text).ok()?;
    let mut lines = Vec::new();
    let mut levels: Vec<isize> = Vec::new();
    let mut start = text.len() - text.trim_start_matches(crate::source::BYTE_ORDER_MARK).len();
    for with_end in tokens.split_inclusive(|token| token.kind == TokenKind::Newline) {
        let (code, end, next) = match with_end.split_last() {
            Some((last, code)) if last.kind == TokenKind::Newline => (code, last.start, last.end),
            _ => (with_end, text.len(), text.len()),
        };
        let depth = indent_level(&mut levels, net_brackets(code));
        lines.push(split_line(text, code, start..end, if code.is_empty() { 0 } else { depth * 2 }));
        start = next;
    }
    align(&mut lines, Line::head_width, |line| &mut line.assignment);
    align(&mut lines, Line::code_width, |line| &mut line.comment);
    Some(lines)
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

fn split_line(text: &str, tokens: &[Token], range: Range<usize>, indent: usize) -> Line {
    let (code, comment) = match tokens.split_last() {
        Some((last, code)) if last.kind == TokenKind::LineComment && !code.is_empty() => {
            (code, Some(last.text(text).to_owned()))
        }
        _ => (tokens, None),
    };
    let equals = code.iter().position(|token| token.kind == TokenKind::Symbol && token.text(text) == "=");
    match equals.map(|at| code.split_at(at)) {
        Some((head, assignment)) if !head.is_empty() && net_brackets(assignment) == 0 => {
            Line { range, indent, head: spaced(text, head), assignment: Some(spaced(text, assignment)), comment }
        }
        _ => Line { range, indent, head: spaced(text, code), assignment: None, comment },
    }
}

fn align(lines: &mut [Line], width: fn(&Line) -> usize, cell: fn(&mut Line) -> &mut Option<String>) {
    let has_cell: Vec<bool> = lines.iter_mut().map(|line| cell(line).is_some()).collect();
    let mut rest = lines;
    for run in has_cell.chunk_by(|a, b| a == b) {
        let (group, following) = rest.split_at_mut(run.len());
        rest = following;
        let widest = group.iter().map(width).max().unwrap_or(0);
        for line in group {
            let padding = " ".repeat(widest - width(line) + 1);
            if let Some(text) = cell(line) {
                text.insert_str(0, &padding);
            }
        }
    }
}

fn spaced(text: &str, tokens: &[Token]) -> String {
    let mut line = String::new();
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
        ((SequenceClose, _), (SequenceOpen, _)) => false,
        _ => bracket_change(&left) <= 0 && bracket_change(&right) >= 0,
    }
}
