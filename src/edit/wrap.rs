//! Breaks a line that an edit has made too long, at the brackets that the edit wrote or that hold a loop which it wrote.

use super::layout::formatted;
use super::realign::Splice;
use crate::syntax::{self, Token, TokenKind};
use std::ops::Range;

/// Aligning the `=` may still add a few columns.
const LONGEST_LINE: usize = 110;
/// Breaking a shorter loop or collection would gain little.
const SHORTEST_BROKEN: usize = 36;
/// Each round breaks one more level of brackets.
const MOST_ROUNDS: usize = 4;

/// A line end that takes the place of the blanks between two tokens.
struct Break {
    blanks: Range<usize>,
    /// What stands before the line end.
    comma: &'static str,
    is_indented: bool,
}

/// All of a new text, laid out as `fmt` would, and with its long lines broken.
pub fn formatted_and_wrapped(text: &str) -> String {
    let mut text = formatted(text);
    let mut all_new = vec![Splice { old: 0..0, new: 0..text.len() }];
    wrap_long_lines(&mut text, &mut all_new, "\n");
    formatted(&text)
}

/// Keeps `splices` in step with the text.
pub(super) fn wrap_long_lines(text: &mut String, splices: &mut Vec<Splice>, line_end: &str) {
    for _ in 0..MOST_ROUNDS {
        if !splices.iter().any(|splice| text[lines_around(text, &splice.new)].lines().any(is_too_long)) {
            return;
        }
        let Ok(tokens) = syntax::tokens(text) else { return };
        let breaks = find_breaks(text, &tokens, splices);
        if breaks.is_empty() {
            return;
        }
        cover_with_splices(splices, &breaks);
        *text = broken(text, &breaks, splices, line_end);
    }
}

/// Adds a splice for each break in text that is not edited otherwise.
fn cover_with_splices(splices: &mut Vec<Splice>, breaks: &[Break]) {
    let mut added = Vec::new();
    for Break { blanks, .. } in breaks {
        let before = splices[..splices.partition_point(|splice| splice.new.start < blanks.end)].last();
        let (old_end, new_end) = before.map_or((0, 0), |splice| (splice.old.end, splice.new.end));
        if new_end <= blanks.start {
            let old_start = old_end + blanks.start - new_end;
            added.push(Splice { old: old_start..old_start + blanks.len(), new: blanks.clone() });
        }
    }
    splices.extend(added);
    splices.sort_by_key(|splice| (splice.new.start, splice.new.end));
}

fn broken(text: &str, breaks: &[Break], splices: &mut [Splice], line_end: &str) -> String {
    let (mut new, mut done) = (String::with_capacity(text.len()), 0);
    // For each break, where the old text goes on after it, and where the new text does.
    let mut resumed = vec![(0, 0)];
    for Break { blanks, comma, is_indented } in breaks {
        let line = &text[lines_around(text, blanks)];
        let indent = &line[..line.len() - line.trim_start_matches([' ', '\t']).len()];
        let step = if indent.starts_with('\t') { "\t" } else { "  " };
        new.extend([&text[done..blanks.start], comma, line_end, indent, if *is_indented { step } else { "" }]);
        done = blanks.end;
        resumed.push((done, new.len()));
    }
    let mut previous_end = 0;
    for splice in splices {
        let moved = |offset: usize, passed: usize| resumed[passed].1 + offset - resumed[passed].0;
        let Range { start, end } = splice.new;
        // A break belongs to the first splice that holds it.
        let before_start = breaks.partition_point(|own| own.blanks.start < start);
        let before_end = breaks.partition_point(|own| own.blanks.end <= end);
        splice.new = moved(start, before_start).max(previous_end)..moved(end, before_end);
        previous_end = splice.new.end;
    }
    new + &text[done..]
}

fn is_too_long(line: &str) -> bool {
    line.len() > LONGEST_LINE && line.chars().count() > LONGEST_LINE
}

fn lines_around(text: &str, bytes: &Range<usize>) -> Range<usize> {
    let start = text[..bytes.start].rfind('\n').map_or(0, |end| end + 1);
    start..text[bytes.end..].find('\n').map_or(text.len(), |end| bytes.end + end)
}

/// In the order of the text.
fn find_breaks(text: &str, tokens: &[Token], splices: &[Splice]) -> Vec<Break> {
    let is_new = |tokens: &[Token]| {
        let (start, end) = (tokens[0].start, tokens[tokens.len() - 1].end);
        let before = &splices[..splices.partition_point(|splice| splice.new.start <= start)];
        before.last().is_some_and(|splice| end <= splice.new.end)
    };
    let holds_a_new_loop = |tokens: &[Token]| {
        tokens
            .windows(2)
            .any(|pair| matches!(pair[0].kind, TokenKind::Open(_)) && pair[1].text(text) == "for" && is_new(pair))
    };
    let mut breaks = Vec::new();
    for line in tokens.split(|token| token.kind == TokenKind::Newline) {
        // A remark at the end of a line is no reason to break its code.
        let Some(last) = line.iter().rfind(|token| !token.is_comment()) else { continue };
        let start = lines_around(text, &line[0].range()).start;
        if !is_too_long(text[start..last.end].lines().next().unwrap_or_default()) {
            continue;
        }
        if line[0].text(text) == "for" && (is_new(line) || holds_a_new_loop(line)) {
            let own = within_a_loop(text, line);
            if !own.is_empty() {
                breaks.extend(own);
                continue;
            }
        }
        let mut from = 0;
        while let Some(group) = next_brackets(text, line, from) {
            let tokens = &line[group.clone()];
            let should_break = if tokens[0].kind == TokenKind::Open(b'(') {
                // A loop that is the last argument is broken by itself.
                commas(text, tokens).last().is_some_and(|comma| holds_a_new_loop(&tokens[..comma]))
            } else {
                is_new(tokens) || holds_a_new_loop(tokens)
            };
            let own = if should_break { around_the_contents(text, tokens) } else { Vec::new() };
            from = if own.is_empty() { group.start + 1 } else { group.end };
            breaks.extend(own);
        }
    }
    breaks
}

/// Each token with the number of brackets and strings that hold it, not counting one that it opens or closes.
fn with_depths(tokens: &[Token]) -> impl Iterator<Item = (usize, Token, isize)> {
    use TokenKind::*;
    tokens.iter().enumerate().scan(0, |depth, (at, token)| {
        *depth -= isize::from(matches!(token.kind, Close(_) | QuoteClose | HeredocClose));
        let own = *depth;
        *depth += isize::from(matches!(token.kind, Open(_) | QuoteOpen | HeredocOpen));
        Some((at, *token, own))
    })
}

/// The next brackets outside strings that close on this line. Those of an index do not count.
fn next_brackets(text: &str, line: &[Token], from: usize) -> Option<Range<usize>> {
    use TokenKind::*;
    let mut strings = 0;
    for (at, token) in line.iter().enumerate().skip(from) {
        strings += isize::from(matches!(token.kind, QuoteOpen | HeredocOpen));
        strings -= isize::from(matches!(token.kind, QuoteClose | HeredocClose));
        let before = || line[..at].iter().rfind(|before| !before.is_comment());
        let is_an_index = token.kind == Open(b'[')
            && before().is_some_and(|before| {
                matches!(before.kind, Name | Close(_)) && !matches!(before.text(text), "in" | "if")
            });
        // The body of a block on one line is no object.
        let is_a_body =
            token.kind == Open(b'{') && before().is_some_and(|before| matches!(before.kind, Name | QuoteClose));
        if strings == 0
            && matches!(token.kind, Open(_))
            && !is_an_index
            && !is_a_body
            && let Some((last, ..)) = with_depths(&line[at..]).skip(1).find(|(.., depth)| *depth == 0)
        {
            return Some(at..at + last + 1);
        }
    }
    None
}

/// The positions of the commas between the entries within these brackets.
fn commas(text: &str, group: &[Token]) -> impl Iterator<Item = usize> {
    let is_a_comma = |token: &Token| token.kind == TokenKind::Symbol && token.text(text) == ",";
    with_depths(group).filter(move |(_, token, depth)| *depth == 1 && is_a_comma(token)).map(|(at, ..)| at)
}

fn break_before(tokens: &[Token], at: usize) -> Break {
    Break { blanks: tokens[at - 1].end..tokens[at].start, comma: "", is_indented: true }
}

/// A loop gets a line between its brackets, and a list, an object or a call one for each entry.
fn around_the_contents(text: &str, group: &[Token]) -> Vec<Break> {
    let last = group.len() - 1;
    let contents = &text[group[0].end..group[last].start];
    if contents.len() < SHORTEST_BROKEN || last < 2 || contents.contains('\n') {
        return Vec::new();
    }
    let is_a_loop = group[1..].iter().find(|token| !token.is_comment()).is_some_and(|first| first.text(text) == "for");
    let mut breaks = vec![break_before(group, 1)];
    for comma in commas(text, group).filter(|comma| !is_a_loop && comma + 1 < last) {
        let mut own = break_before(group, comma + 1);
        // The entries of an object need no comma once each has a line.
        if group[0].kind == TokenKind::Open(b'{') {
            own.blanks.start = group[comma].start;
        }
        breaks.push(own);
    }
    // Brackets without a comma may be an index whose source is on an earlier line, and an index takes none.
    let needs_a_comma = group[0].kind == TokenKind::Open(b'[')
        && !is_a_loop
        && commas(text, group)
            .last()
            .is_some_and(|comma| !group[comma + 1..last].iter().all(|token| token.is_comment()));
    breaks.push(Break { comma: if needs_a_comma { "," } else { "" }, is_indented: false, ..break_before(group, last) });
    breaks
}

/// The header, the result and the filter of a loop each get a line.
fn within_a_loop(text: &str, line: &[Token]) -> Vec<Break> {
    let (mut breaks, mut open_conditionals) = (Vec::new(), 0);
    for (at, token, _) in with_depths(line).filter(|(at, _, depth)| *depth == 0 && at + 1 < line.len()) {
        let own = match token.text(text) {
            "?" => {
                open_conditionals += 1;
                continue;
            }
            ":" if open_conditionals > 0 => {
                open_conditionals -= 1;
                continue;
            }
            ":" => break_before(line, at + 1),
            "if" if !breaks.is_empty() && line[at - 1].text(text) != "." => break_before(line, at),
            _ => continue,
        };
        breaks.push(Break { is_indented: false, ..own });
    }
    breaks
}
