//! Text of which only parts are known. `-lock-timeout=${get_env("WAIT")}` shows what it is for, whatever its value.

use super::config::Config;
use crate::eval::value::{BYTES_IN_A_PART, Value};
use crate::model::module::meta_reference;
use crate::syntax::{Expr, ExprKind, TemplatePart, TokenKind, tokens};

/// Stands for an unknown part. It is a valid name, so that a file with holes still splits into tokens.
pub const HOLE: &str = "tfcodemod_unknown";
/// How far we follow templates and locals, which may refer to each other in a circle.
const MAX_DEPTH: usize = 16;

/// One string.
pub fn with_holes(config: &Config<'_>, expr: &Expr) -> String {
    Sketcher { config, is_a_file: false, depth: 0 }.text(expr)
}

/// All that a generated file may hold: both sides of a condition, and the body of a loop.
pub fn of_file(config: &Config<'_>, expr: &Expr) -> String {
    Sketcher { config, is_a_file: true, depth: 0 }.text(expr)
}

/// A list of strings, or nothing if even its length is unknown.
pub fn words(config: &Config<'_>, expr: &Expr) -> Option<Vec<String>> {
    let behind = std::iter::successors(Some(expr), |expr| definition(config, expr)).take(MAX_DEPTH).last()?;
    if let ExprKind::Tuple(items) = &behind.bare().kind {
        return Some(items.iter().map(|item| with_holes(config, item)).collect());
    }
    let value = config.value(expr);
    if value.is_null() {
        return Some(Vec::new());
    }
    Some(value.as_items()?.iter().map(text_or_hole).collect())
}

fn text_or_hole(value: &Value) -> String {
    value.to_text().unwrap_or_else(|_| HOLE.to_owned())
}

fn definition<'c>(config: &'c Config<'_>, expr: &Expr) -> Option<&'c Expr> {
    match meta_reference(expr.bare())? {
        ("local", name) => config.file.local(name),
        _ => None,
    }
}

struct Sketcher<'c, 'a> {
    config: &'c Config<'a>,
    is_a_file: bool,
    depth: usize,
}

impl Sketcher<'_, '_> {
    fn text(&self, expr: &Expr) -> String {
        let work = &self.config.reading.work;
        if self.depth > MAX_DEPTH || work.is_exhausted() {
            return HOLE.to_owned();
        }
        let deeper = Self { depth: self.depth + 1, ..*self };
        let text = self.config.value(expr).to_text().ok().or_else(|| deeper.piece_together(expr.bare()));
        match text {
            Some(text) if work.spend(text.len() / BYTES_IN_A_PART).is_ok() => text,
            _ => HOLE.to_owned(),
        }
    }

    fn piece_together(&self, expr: &Expr) -> Option<String> {
        match &expr.kind {
            ExprKind::Template(parts) if self.is_a_file && parts.contains(&TemplatePart::UnsureText) => {
                literal_text(self.config.file.text.get(expr.span.range())?)
            }
            ExprKind::Template(parts) => Some(parts.iter().map(|part| self.part(part)).collect()),
            ExprKind::Conditional { then, otherwise, .. } if self.is_a_file => {
                // Mere words may stand inside a string, where a line must not end.
                let both = format!("{}\n{}\n", self.text(then), self.text(otherwise));
                both.contains(['=', '{']).then_some(both)
            }
            ExprKind::For(body) if self.is_a_file => Some(self.text(&body.value)),
            ExprKind::Call { name, args, .. } if self.is_a_file && name == "templatefile" => {
                let path = self.config.dir.join(self.config.value(args.first()?).as_str()?);
                let template = self.config.template(&path)?;
                literal_text(&format!("<<{HOLE}\n{template}\n{HOLE}\n"))
            }
            _ => Some(self.text(definition(self.config, expr)?)),
        }
    }

    fn part(&self, part: &TemplatePart) -> String {
        match part {
            TemplatePart::Text(text) => text.clone(),
            TemplatePart::Value(expr) | TemplatePart::Loop(expr) => self.text(expr),
            TemplatePart::UnsureText => HOLE.to_owned(),
        }
    }
}

/// The text of a heredoc without its directives, and with a hole for each `${…}`.
fn literal_text(heredoc: &str) -> Option<String> {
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
