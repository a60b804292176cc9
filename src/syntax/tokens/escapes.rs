//! The escapes in literal text, such as `\n` and `$${`.

use super::runs;
use super::token::Token;
use crate::base::source::Word;

const ESCAPE_STARTS: [char; 3] = ['$', '%', '\\'];

/// Where literal text stands.
#[derive(Clone, Copy, PartialEq)]
pub enum Quoting {
    /// Between quotes, where a backslash starts an escape.
    Quoted,
    /// In a heredoc or a template file, where a backslash is an ordinary character.
    Raw,
}

/// Whether every escape in this token of quoted text is a known one.
#[inline]
pub fn has_valid_escapes(token: Token, source: &str) -> bool {
    let has_no_escape = runs::text(&source.as_bytes()[token.start..]) >= token.range().len();
    has_no_escape || unescape(token.text(source), Quoting::Quoted).is_some()
}

/// The value of the text between two quotes. Returns `None` if it holds an unknown escape.
pub fn unquote(text: &str) -> Option<Word> {
    if text.contains(ESCAPE_STARTS) { unescape(text, Quoting::Quoted).map(Word::from) } else { Some(text.into()) }
}

/// Returns `None` if the text holds an unknown escape.
pub fn unescape(mut rest: &str, quoting: Quoting) -> Option<String> {
    let mut text = String::with_capacity(rest.len());
    while let Some(start) = rest.find(ESCAPE_STARTS) {
        text.push_str(&rest[..start]);
        rest = &rest[start..];
        let (character, length) = match rest.as_bytes() {
            [b'$', b'$', b'{', ..] => ('$', 2),
            [b'%', b'%', b'{', ..] => ('%', 2),
            [b'\\', ..] if quoting == Quoting::Quoted => backslash_escape(rest)?,
            ordinary => (char::from(*ordinary.first()?), 1),
        };
        text.push(character);
        rest = &rest[length..];
    }
    text.push_str(rest);
    Some(text)
}

/// The character that the escape at the start of `text` stands for, and the length of the escape.
fn backslash_escape(text: &str) -> Option<(char, usize)> {
    let code_point = |length: usize| {
        let number = u32::from_str_radix(text.get(2..length)?, 16).ok()?;
        Some((char::from_u32(number)?, length))
    };
    match text.as_bytes().get(1)? {
        b'n' => Some(('\n', 2)),
        b'r' => Some(('\r', 2)),
        b't' => Some(('\t', 2)),
        b'"' => Some(('"', 2)),
        b'\\' => Some(('\\', 2)),
        b'u' => code_point(6),
        b'U' => code_point(10),
        _ => None,
    }
}
