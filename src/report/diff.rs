//! Unified diffs that `git apply` and `patch -p1` take.

use anstyle::{AnsiColor, Style};
use similar::{ChangeTag, TextDiff};
use std::fmt::Write;

const CONTEXT_LINES: usize = 3;

/// A new file has no `old`.
pub fn unified_diff(path: &str, old: Option<&str>, new: &str, coloured: bool) -> String {
    let paint = |style: Style| if coloured { style } else { Style::new() };
    let (old_lines, new_lines) = (lines(old.unwrap_or_default()), lines(new));
    let diff = TextDiff::from_slices(&old_lines, &new_lines);
    let (bold, cyan) = (paint(Style::new().bold()), paint(AnsiColor::Cyan.on_default()));
    let from = old.map_or("/dev/null".to_owned(), |_| header_name("a", path));
    let mut out = format!("{bold}--- {from}{bold:#}\n{bold}+++ {}{bold:#}\n", header_name("b", path));
    for hunk in diff.grouped_ops(CONTEXT_LINES) {
        let _ = writeln!(out, "{cyan}{}{cyan:#}", similar::udiff::UnifiedHunkHeader::new(&hunk));
        for operation in &hunk {
            let lines: Vec<(ChangeTag, Vec<(bool, &str)>)> = if coloured {
                diff.iter_inline_changes(operation).map(|line| (line.tag(), line.values().to_vec())).collect()
            } else {
                diff.iter_changes(operation).map(|line| (line.tag(), vec![(false, line.value())])).collect()
            };
            for (tag, words) in lines {
                let (sign, style) = match tag {
                    ChangeTag::Equal => (' ', Style::new()),
                    ChangeTag::Delete => ('-', paint(AnsiColor::Red.on_default())),
                    ChangeTag::Insert => ('+', paint(AnsiColor::Green.on_default())),
                };
                let _ = write!(out, "{style}{sign}{style:#}");
                for (is_changed, word) in &words {
                    let style = if *is_changed { style.invert() } else { style };
                    let _ = write!(out, "{style}{}{style:#}", word.trim_end_matches('\n'));
                }
                let ends_line = words.last().is_some_and(|(_, word)| word.ends_with('\n'));
                out.push_str(if ends_line { "\n" } else { "\n\\ No newline at end of file\n" });
            }
        }
    }
    out
}

/// The lines with their ends. Unlike the library's own splitting, a lone carriage return ends no line, as in `patch`.
fn lines(text: &str) -> Vec<&str> {
    text.split_inclusive('\n').collect()
}

/// A name with a space ends in a tab, and one with odder characters is quoted as in C.
fn header_name(side: &str, path: &str) -> String {
    let needs_escape = |c: char| c.is_ascii_control() || c == '"' || c == '\\';
    if path.contains(needs_escape) {
        let escaped: String = path
            .chars()
            .map(|c| if needs_escape(c) { format!("\\{:03o}", u32::from(c)) } else { c.to_string() })
            .collect();
        format!("\"{side}/{escaped}\"")
    } else {
        format!("{side}/{path}{}", if path.contains(' ') { "\t" } else { "" })
    }
}
