//! The literal text of strings, heredocs and templates. It is read from the source, since the mask hides it.

use crate::base::source::{Word, has_lone_return};
use crate::syntax::error::{Parsed, SyntaxError};
use crate::syntax::tokens::{Quoting, unescape, unquote};
use crate::syntax::tree::{ExprKind, TemplatePart};
use std::ops::Range;

#[derive(Clone, Copy, PartialEq)]
enum Style {
    Quoted,
    /// A `<<` heredoc, a template file or a JSON string.
    Raw,
    /// A `<<-` heredoc.
    Indented,
    /// A `<<-` heredoc with directives or `~`. We cannot be sure how Terraform indents its text.
    IndentedUnsure,
}

/// One string, heredoc or template, as it is written.
pub struct TemplateSource<'a> {
    source: &'a str,
    /// The part between the quotes, or between a heredoc's first and last lines.
    content: Range<usize>,
    style: Style,
}

impl<'a> TemplateSource<'a> {
    /// A template that is all of `source`.
    pub fn bare(source: &'a str) -> Self {
        Self { source, content: 0..source.len(), style: Style::Raw }
    }

    /// The quoted string or the heredoc at `range`.
    pub fn enclosed(source: &'a str, range: Range<usize>) -> Self {
        let text = source.get(range.clone()).unwrap_or_default();
        if text.starts_with("<<")
            && let (Some(first_newline), Some(last_newline)) = (text.find('\n'), text.rfind('\n'))
        {
            let content = range.start + first_newline + 1..range.start + last_newline + 1;
            return Self { source, content, style: heredoc_style(text) };
        }
        Self { source, content: range.start + 1..range.end.saturating_sub(1), style: Style::Quoted }
    }

    /// The value of a template that holds nothing but literal text.
    pub fn only_text(&self) -> Parsed<ExprKind> {
        if self.style == Style::Quoted {
            let text = unquote(self.text(self.content.clone()));
            return text.map(ExprKind::String).ok_or_else(|| SyntaxError::bad_escape(self.content.start));
        }
        let text = self.literal(self.content.clone())?;
        Ok(self.join(vec![text]))
    }

    /// The literal text at `range`, with its escapes and the `~` on either side applied.
    pub fn literal(&self, range: Range<usize>) -> Parsed<TemplatePart> {
        let quoting = if self.style == Style::Quoted { Quoting::Quoted } else { Quoting::Raw };
        let mut text =
            unescape(self.text(range.clone()), quoting).ok_or_else(|| SyntaxError::bad_escape(range.start))?;

        let before = self.text(self.content.start..range.start);
        let after = self.text(range.end..self.content.end);
        let trims_start = before.ends_with("~}");
        let trims_end = after.starts_with("${~") || after.starts_with("%{~");

        // Outside quotes, Terraform trims line by line.
        let trims_lines = (trims_start || trims_end) && text.contains('\n');
        let has_unsure_lines = quoting == Quoting::Raw && (trims_lines || has_lone_return(&text));
        if has_unsure_lines || self.style == Style::IndentedUnsure {
            return Ok(TemplatePart::UnsureText);
        }
        if trims_start {
            text = text.trim_start().to_owned();
        }
        if trims_end {
            text.truncate(text.trim_end().len());
        }
        Ok(TemplatePart::Text(text))
    }

    /// The value of the template, given all its parts.
    pub fn join(&self, mut parts: Vec<TemplatePart>) -> ExprKind {
        if self.style == Style::Indented {
            dedent(&mut parts);
        }
        match &parts[..] {
            [] => ExprKind::String(Word::default()),
            [TemplatePart::Text(text)] => ExprKind::String(text.into()),
            _ => ExprKind::Template(parts),
        }
    }

    fn text(&self, range: Range<usize>) -> &'a str {
        self.source.get(range).unwrap_or_default()
    }
}

fn heredoc_style(heredoc: &str) -> Style {
    if !heredoc.starts_with("<<-") {
        Style::Raw
    } else if ["%{", "${~", "~}"].iter().any(|marker| heredoc.contains(marker)) {
        Style::IndentedUnsure
    } else {
        Style::Indented
    }
}

/// Removes the indentation that all lines share. Blank lines stay as they are.
fn dedent(parts: &mut [TemplatePart]) {
    let Some(indentation) = shared_indentation(parts) else { return };
    for (part_index, part) in parts.iter_mut().enumerate() {
        let TemplatePart::Text(text) = part else { continue };
        let mut dedented = String::with_capacity(text.len());
        for (line_index, line) in text.split_inclusive('\n').enumerate() {
            // The text after an interpolation starts in the middle of a line.
            let starts_line = part_index == 0 || line_index > 0;
            if starts_line && !is_blank(line) {
                dedented.extend(line.chars().skip(indentation));
            } else {
                dedented.push_str(line);
            }
        }
        *text = dedented;
    }
}

/// The least indentation of any line, in characters. Returns `None` if all lines are blank.
fn shared_indentation(parts: &[TemplatePart]) -> Option<usize> {
    let mut indentations = Vec::new();
    let mut starts_line = true;
    for part in parts {
        if let TemplatePart::Text(text) = part {
            for line in text.split_inclusive('\n') {
                if starts_line && !is_blank(line) {
                    indentations.push(line.chars().take_while(|c| c.is_whitespace()).count());
                }
                starts_line = line.ends_with('\n');
            }
        } else if starts_line {
            return Some(0);
        }
    }
    indentations.into_iter().min()
}

fn is_blank(line: &str) -> bool {
    line.trim().is_empty() && line.ends_with('\n')
}
