//! Regular expressions. The engine's dialect is RE2, which the `regex` crate resembles but does not equal.

use crate::eval::value::{Evaluated, Failure};
use crate::eval::work::PAST_LIMIT;
use foldhash::HashMap;
use regex::{Regex, RegexBuilder};
use std::cell::RefCell;
use std::rc::Rc;

const UNSURE: Failure = Failure::Unsure("a regular expression that the engine may read differently");
/// The longest text that is searched. Finding every match can take time in the square of the length.
const LONGEST_SEARCHED: usize = 50_000;
const MOST_PATTERNS_KEPT: usize = 128;

#[derive(PartialEq, Eq, Hash)]
struct CacheKey {
    source: String,
    /// Whether both the pattern and the text to search are ASCII.
    is_ascii: bool,
}

thread_local! {
    /// A loop uses one pattern for every item, and compiling it takes far longer than matching.
    static COMPILED: RefCell<HashMap<CacheKey, Evaluated<Rc<Regex>>>> = RefCell::default();
}

/// Compiles a pattern, if our dialect and the engine's agree on what it matches in `subject`.
pub fn compile(source: &str, subject: &str) -> Evaluated<Rc<Regex>> {
    if subject.len() > LONGEST_SEARCHED {
        return Err(PAST_LIMIT);
    }
    if has_doubtful_class(source) || has_doubtful_syntax(source) || may_match_differently(source, subject) {
        return Err(UNSURE);
    }
    COMPILED.with_borrow_mut(|compiled| {
        if compiled.len() >= MOST_PATTERNS_KEPT {
            compiled.clear();
        }
        let key = CacheKey { source: source.to_owned(), is_ascii: source.is_ascii() && subject.is_ascii() };
        compiled.entry(key).or_insert_with_key(build).clone()
    })
}

fn build(key: &CacheKey) -> Evaluated<Rc<Regex>> {
    // Without Unicode a class is far smaller, but not every pattern compiles that way.
    if key.is_ascii
        && let Ok(regex) = RegexBuilder::new(&key.source).unicode(false).build()
    {
        return Ok(Rc::new(regex));
    }
    Regex::new(&key.source).map(Rc::new).map_err(|_| UNSURE)
}

fn has_any(source: &str, parts: &[&str]) -> bool {
    parts.iter().any(|part| source.contains(part))
}

/// The engine's `\d`, `\w`, `\s` and `\b` know only ASCII, and its `\s` leaves out the vertical tab.
fn may_match_differently(source: &str, subject: &str) -> bool {
    has_any(source, &["\\d", "\\D", "\\w", "\\W", "\\s", "\\S", "\\b", "\\B"])
        && (!subject.is_ascii() || subject.contains('\u{b}'))
}

/// Whether it may have an escape or a flag that only we know, or a space within a counted repeat.
fn has_doubtful_syntax(source: &str) -> bool {
    has_any(source, &["\\<", "\\>", "(?x", "\\u", "\\U", "\\b{", ", ", "{ ", " }"])
        && has_any(source, &["\\", "{", "(?x"])
}

/// Whether a `[…]` class has a nested class, a set operator such as `&&`, or a leading `]`.
fn has_doubtful_class(source: &str) -> bool {
    let mut in_class = false;
    let mut rest = source;
    while let Some(c) = rest.chars().next() {
        if in_class && ["&&", "--", "~~"].iter().any(|operator| rest.starts_with(operator)) {
            return true;
        }
        let length = match c {
            '\\' => 1 + rest[1..].chars().next().map_or(0, char::len_utf8),
            '[' if in_class && rest.starts_with("[:") => match rest.find(":]") {
                Some(end) => end + 2,
                None => return true,
            },
            '[' if in_class || rest.starts_with("[]") || rest.starts_with("[^]") => return true,
            '[' | ']' => {
                in_class = c == '[';
                1
            }
            _ => c.len_utf8(),
        };
        rest = &rest[length..];
    }
    false
}
