//! What the bare text of a file shows, whether or not it parses.

use memchr::memmem::Finder;
use std::ops::Range;

pub fn is_set_in(word: &Finder<'_>, text: &str) -> bool {
    word.find_iter(text.as_bytes()).any(|start| is_argument(text, start..start + word.needle().len()))
}

/// Whether the word in this place may be the name of an argument.
pub fn is_argument(text: &str, word: Range<usize>) -> bool {
    let rest = text[word.end..].trim_start_matches([' ', '\t']);
    !text[..word.start].ends_with(|c: char| c.is_ascii_alphanumeric() || c == '_')
        && (rest.starts_with('=') || rest.starts_with("/*"))
}

/// Whether a quoted text is its argument's whole value, and means what it says.
pub fn is_plain(text: &str, after: &str) -> bool {
    text.is_ascii() && !text.contains(['{', '\\']) && ends_the_value(after)
}

fn ends_the_value(after: &str) -> bool {
    let after = after.trim_start_matches([' ', '\t']);
    after.is_empty() || after.starts_with(['\r', '\n', '#', '}', ',']) || after.starts_with("//")
}

/// Whether a call in a file that does not parse seems to compute a source that may be local.
pub fn computes_a_source(text: &str, is_json: bool) -> bool {
    let may_be_local = |rest: &str| match quoted_value(rest) {
        Some((source, after)) if ends_the_value(after) => source.contains("${") && source.starts_with(['.', '/', '$']),
        _ => true,
    };
    let mut is_in_call = is_json && text.contains("\"module\"");
    text.lines().any(|line| {
        let header =
            line.trim_start_matches(['\u{feff}', '\u{fffd}']).split_whitespace().next().filter(|_| line.contains('{'));
        match header.map(|word| word.split('"').next()) {
            Some(Some("module")) => is_in_call = true,
            Some(Some("resource" | "data" | "terraform")) => is_in_call = false,
            _ => {}
        }
        let mut words = line.match_indices("source").map(|(start, word)| start..start + word.len());
        let is_set = |word: &Range<usize>| is_argument(line, word.clone()) || line[word.end..].starts_with("\":");
        is_in_call && words.any(|word| is_set(&word) && may_be_local(&line[word.end..]))
    })
}

/// The `value` in ` = "value"`, or in JSON's `": "value"`, and what follows it.
pub fn quoted_value(rest: &str) -> Option<(&str, &str)> {
    let rest = after_blanks(rest.strip_prefix('"').unwrap_or(rest)).strip_prefix(['=', ':'])?;
    let rest = after_blanks(rest).strip_prefix('"')?;
    let (value, after) = rest.split_at(memchr::memchr2(b'"', b'\n', rest.as_bytes())?);
    Some((value, after.strip_prefix('"')?))
}

fn after_blanks(text: &str) -> &str {
    let text = text.trim_ascii_start();
    let comment = text.strip_prefix("/*").and_then(|rest| rest.lines().next()?.find("*/").map(|end| &rest[end + 2..]));
    comment.map_or(text, str::trim_ascii_start)
}

pub fn label(rest: &str) -> Option<&str> {
    let rest = rest.strip_prefix([' ', '\t'])?.trim_start_matches([' ', '\t']);
    let mut words = rest.strip_prefix('"').unwrap_or(rest).split(|c: char| c.is_whitespace() || c == '"' || c == '{');
    words.next().filter(|name| !name.is_empty())
}
