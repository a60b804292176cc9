//! Making out as much of a string as is known, with a hole for each unknown part.

use super::files::UnitFile;
use super::holes::{HOLE, literal_text};
use crate::eval::Work;
use crate::eval::value::{BYTES_IN_A_PART, Value};
use crate::model::module::meta_reference;
use crate::syntax::{Expr, ExprKind, TemplatePart};

/// How far we follow templates and locals, which may refer to each other in a circle.
const MAX_DEPTH: usize = 16;

/// A Terragrunt file whose expressions can be evaluated.
pub trait EvaluatedFile {
    fn file(&self) -> &UnitFile;
    fn work(&self) -> &Work;
    fn value(&self, expr: &Expr) -> Value;
    /// The text of the template that `templatefile` would read.
    fn template(&self, path: &str) -> Option<String>;
}

/// The sketch of one string.
pub fn with_holes(scope: &dyn EvaluatedFile, expr: &Expr) -> String {
    Sketcher { scope, is_a_file: false, depth: 0 }.text(expr)
}

/// All that a generated file may hold: both sides of a condition, and the body of a loop.
pub fn file_with_holes(scope: &dyn EvaluatedFile, expr: &Expr) -> String {
    Sketcher { scope, is_a_file: true, depth: 0 }.text(expr)
}

/// The sketches of a list of strings. Returns `None` if even its length is unknown.
pub fn list_with_holes(scope: &dyn EvaluatedFile, expr: &Expr) -> Option<Vec<String>> {
    let behind_locals = std::iter::successors(Some(expr), |expr| definition(scope, expr)).take(MAX_DEPTH).last()?;
    if let ExprKind::Tuple(items) = &behind_locals.without_parentheses().kind {
        return Some(items.iter().map(|item| with_holes(scope, item)).collect());
    }
    let value = scope.value(expr);
    if value.is_null() {
        return Some(Vec::new());
    }
    Some(value.as_items()?.iter().map(text_or_hole).collect())
}

fn text_or_hole(value: &Value) -> String {
    value.to_text().unwrap_or_else(|_| HOLE.to_owned())
}

/// The expression behind `local.name`.
fn definition<'s>(scope: &'s dyn EvaluatedFile, expr: &Expr) -> Option<&'s Expr> {
    match meta_reference(expr.without_parentheses())? {
        ("local", name) => scope.file().local(name),
        _ => None,
    }
}

struct Sketcher<'s> {
    scope: &'s dyn EvaluatedFile,
    /// Whether the text is that of a generated file.
    is_a_file: bool,
    depth: usize,
}

impl Sketcher<'_> {
    fn text(&self, expr: &Expr) -> String {
        let work = self.scope.work();
        if self.depth > MAX_DEPTH || work.is_exhausted() {
            return HOLE.to_owned();
        }
        let deeper = Self { depth: self.depth + 1, ..*self };
        let text = self.scope.value(expr).to_text().ok().or_else(|| deeper.piece_together(expr.without_parentheses()));
        match text {
            Some(text) if work.spend(text.len() / BYTES_IN_A_PART).is_ok() => text,
            _ => HOLE.to_owned(),
        }
    }

    fn piece_together(&self, expr: &Expr) -> Option<String> {
        match &expr.kind {
            ExprKind::Template(parts) if self.is_a_file && parts.contains(&TemplatePart::UnsureText) => {
                literal_text(self.scope.file().text.get(expr.span.range())?)
            }
            ExprKind::Template(parts) => Some(parts.iter().map(|part| self.part(part)).collect()),
            ExprKind::Conditional { then, otherwise, .. } if self.is_a_file => {
                // Only whole arguments and blocks are kept. Mere words may stand in a string, which a new line would break.
                let both = format!("{}\n{}\n", self.text(then), self.text(otherwise));
                if both.contains(['=', '{']) { Some(both) } else { None }
            }
            ExprKind::For(body) if self.is_a_file => Some(self.text(&body.value)),
            ExprKind::Call { name, args, .. } if self.is_a_file && name == "templatefile" => {
                let template = self.scope.template(self.scope.value(args.first()?).as_str()?)?;
                literal_text(&format!("<<{HOLE}\n{template}\n{HOLE}\n"))
            }
            _ => Some(self.text(definition(self.scope, expr)?)),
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
