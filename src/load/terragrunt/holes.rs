//! Text of which only parts are known. `-lock-timeout=${get_env("WAIT")}` shows what it is for, whatever its value.

use crate::syntax::{TokenKind, tokens};

/// Stands for an unknown part. It is a valid name, so that a file with holes still splits into tokens.
pub const HOLE: &str = "tfcodemod_unknown";

/// The last steps of a source, as far as they are known. The result is empty if it may end in any way.
pub fn known_ending(source: &str) -> String {
    let source = source.split('?').next().unwrap_or_default();
    let known = match source.rsplit_once(HOLE).or(source.rsplit_once('%')) {
        Some((_, rest)) => rest.find('/').and_then(|slash| rest.get(slash..)).unwrap_or_default(),
        None => source,
    };
    if known.trim_matches(['/', '.']).is_empty() { String::new() } else { known.to_owned() }
}

/// The text of a heredoc without its directives, and with a hole for each `${…}`.
pub fn literal_text(heredoc: &str) -> Option<String> {
    let heredoc = format!("{heredoc}\n");
    if !heredoc.starts_with("<<") {
        return None;
    }
    let (mut text, mut depth) = (String::new(), 0_usize);
    for token in tokens(&heredoc).ok()? {
        match token.kind {
            TokenKind::Text if depth == 0 => text.push_str(token.text(&heredoc)),
            TokenKind::SequenceOpen => {
                if depth == 0 && token.text(&heredoc).starts_with('$') {
                    text.push_str(HOLE);
                } else if depth == 0 && ends_in_a_comment(&text) {
                    // A comment on one side of a directive must not hide the other side.
                    text.push('\n');
                }
                depth += 1;
            }
            TokenKind::SequenceClose => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    Some(text)
}

fn ends_in_a_comment(text: &str) -> bool {
    text.rsplit('\n').next().is_some_and(|line| line.contains('#') || line.contains("//"))
}
