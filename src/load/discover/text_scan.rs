//! What the bare text of a file shows. This is far quicker than parsing, and works on broken files too.

use crate::base::source::BYTE_ORDER_MARK;
use crate::model::module::Dialect;
use memchr::memmem::Finder;
use std::ops::Range;
use std::sync::LazyLock;

static SOURCE: LazyLock<Finder<'static>> = LazyLock::new(|| Finder::new("source"));
static MODULE: LazyLock<Finder<'static>> = LazyLock::new(|| Finder::new("module"));
static VARIABLE: LazyLock<Finder<'static>> = LazyLock::new(|| Finder::new("variable"));

/// The `source` arguments of a file, whatever blocks they stand in.
#[derive(Default)]
pub struct Sources<'t> {
    /// The text between the quotes of each that starts with a string.
    pub quoted: Vec<&'t str>,
    /// Whether some value is more than one plain string.
    pub may_be_computed: bool,
}

pub fn sources_in(text: &str) -> Sources<'_> {
    let mut sources = Sources::default();
    for word in occurrences(&SOURCE, text) {
        let value = quoted_value(&text[word.end..]);
        if !value.is_some_and(|(source, after)| is_plain(source, after)) && is_argument(text, word) {
            sources.may_be_computed = true;
        }
        if let Some((source, _)) = value {
            sources.quoted.push(source);
        }
    }
    sources
}

/// The names of the variables that the text seems to declare.
pub fn variables_in(text: &str) -> impl Iterator<Item = &str> {
    occurrences(&VARIABLE, text).filter_map(|word| label(&text[word.end..]))
}

pub fn mentions_module(text: &str) -> bool {
    MODULE.find(text.as_bytes()).is_some()
}

/// Whether the text may set an argument of the name that `name` searches for.
pub fn sets_argument(name: &Finder<'_>, text: &str) -> bool {
    occurrences(name, text).any(|word| is_argument(text, word))
}

/// Whether some line starts like a `resource` or a `module` block.
pub fn may_deploy(text: &str) -> bool {
    text.lines().any(|line| {
        let mut words = line.trim_start_matches(BYTE_ORDER_MARK).split(['"', ' ', '\t']);
        matches!(words.find(|word| !word.is_empty()), Some("resource" | "module"))
    })
}

/// Whether a module call seems to compute a source that may be local. This is the guess for a file that does not parse.
pub fn seems_to_compute_a_source(text: &str, dialect: Dialect) -> bool {
    let mut is_in_call = dialect.is_json && text.contains("\"module\"");
    for line in text.lines() {
        match block_opened_by(line) {
            Some("module") => is_in_call = true,
            Some("resource" | "data" | "terraform") => is_in_call = false,
            _ => {}
        }
        let computes = |word: Range<usize>| {
            let rest = &line[word.end..];
            let is_json_key = rest.starts_with("\":");
            (is_argument(line, word) || is_json_key) && may_be_computed_and_local(rest)
        };
        if is_in_call && occurrences(&SOURCE, line).any(computes) {
            return true;
        }
    }
    false
}

fn occurrences(word: &Finder<'_>, text: &str) -> impl Iterator<Item = Range<usize>> {
    word.find_iter(text.as_bytes()).map(|start| start..start + word.needle().len())
}

/// The first word of a line that has a `{`.
fn block_opened_by(line: &str) -> Option<&str> {
    if !line.contains('{') {
        return None;
    }
    let first_word = line.trim_start_matches(['\u{feff}', '\u{fffd}']).split_whitespace().next()?;
    first_word.split('"').next()
}

/// `rest` is what follows the word `source`.
fn may_be_computed_and_local(rest: &str) -> bool {
    match quoted_value(rest) {
        Some((source, after)) if ends_the_value(after) => source.contains("${") && source.starts_with(['.', '/', '$']),
        _ => true,
    }
}

/// Whether the word in this place may be the name of an argument.
fn is_argument(text: &str, word: Range<usize>) -> bool {
    let ends_a_longer_name = text[..word.start].ends_with(|c: char| c.is_ascii_alphanumeric() || c == '_');
    let rest = text[word.end..].trim_start_matches([' ', '\t']);
    !ends_a_longer_name && (rest.starts_with('=') || rest.starts_with("/*"))
}

/// Whether a quoted text is its argument's whole value, and has no template or escape.
fn is_plain(quoted: &str, after: &str) -> bool {
    quoted.is_ascii() && !quoted.contains(['{', '\\']) && ends_the_value(after)
}

fn ends_the_value(after: &str) -> bool {
    let after = after.trim_start_matches([' ', '\t']);
    after.is_empty() || after.starts_with(['\r', '\n', '#', '}', ',']) || after.starts_with("//")
}

/// Splits ` = "value" rest`, or JSON's `": "value" rest`, into the value and the rest.
fn quoted_value(text: &str) -> Option<(&str, &str)> {
    let after_name = text.strip_prefix('"').unwrap_or(text);
    let after_sign = skip_blanks(after_name).strip_prefix(['=', ':'])?;
    let after_quote = skip_blanks(after_sign).strip_prefix('"')?;
    let (value, rest) = after_quote.split_at(memchr::memchr2(b'"', b'\n', after_quote.as_bytes())?);
    Some((value, rest.strip_prefix('"')?))
}

/// Skips white space, and one `/* comment */` that ends on its line.
fn skip_blanks(text: &str) -> &str {
    let text = text.trim_ascii_start();
    let Some(comment) = text.strip_prefix("/*") else { return text };
    match comment.lines().next().and_then(|line| line.find("*/")) {
        Some(end) => comment[end + "*/".len()..].trim_ascii_start(),
        None => text,
    }
}

/// The label that follows a block's type, with or without quotes.
fn label(rest: &str) -> Option<&str> {
    let rest = rest.strip_prefix([' ', '\t'])?.trim_start_matches([' ', '\t']);
    let mut words = rest.strip_prefix('"').unwrap_or(rest).split(|c: char| c.is_whitespace() || c == '"' || c == '{');
    words.next().filter(|name| !name.is_empty())
}
