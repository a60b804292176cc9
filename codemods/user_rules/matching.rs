//! Matching a rule's `from` against the user's code, by structure.

use crate::base::source::Word;
use crate::codemods::shared::Context;
use crate::model::module::meta_reference;
use crate::model::rules::placeholder;
use crate::syntax::{Expr, ExprKind, For, TemplatePart};

/// What the names of a pattern have matched so far.
#[derive(Clone)]
pub struct Match<'m, 'a> {
    cx: &'m Context<'a>,
    placeholders: Vec<(&'a Word, &'a Expr)>,
    /// Each loop variable of the pattern, with the name that the code gives it.
    pub loop_variables: Vec<(&'a Word, &'a Word)>,
}

impl<'m, 'a> Match<'m, 'a> {
    pub fn new(cx: &'m Context<'a>) -> Self {
        Self { cx, placeholders: Vec::new(), loop_variables: Vec::new() }
    }

    pub fn get(&self, name: &str) -> Option<&'a Expr> {
        self.placeholders.iter().find(|(own, _)| *own == name).map(|(_, code)| *code)
    }

    pub fn name_in_the_code(&self, loop_variable: &str) -> Option<&'a Word> {
        self.loop_variables.iter().rfind(|(own, _)| *own == loop_variable).map(|(_, name)| *name)
    }

    /// Whether the code matches too. Needless brackets and quotes count on neither side.
    pub fn add(&mut self, pattern: &'a Expr, code: &'a Expr) -> bool {
        let pattern = pattern.without_parentheses();
        if let Some(name) = placeholder(pattern) {
            return self.bind(name, code);
        }
        let code = code.without_parentheses();
        let has_the_same_shape = match (&pattern.kind, &code.kind) {
            (ExprKind::Object(wanted), ExprKind::Object(found)) => return self.add_entries(wanted, found),
            (ExprKind::Bound(wanted), ExprKind::Bound(found)) => self.name_in_the_code(wanted) == Some(found),
            (ExprKind::For(wanted), ExprKind::For(found)) => self.add_loop(wanted, found),
            (ExprKind::Template(wanted), ExprKind::Template(found)) => {
                wanted.len() == found.len() && wanted.iter().zip(found).all(|(wanted, found)| is_like(wanted, found))
            }
            (ExprKind::Call { name, expand, .. }, ExprKind::Call { name: found, expand: is_expanded, .. }) => {
                name == found && expand == is_expanded
            }
            (ExprKind::Attr(_, wanted), ExprKind::Attr(_, found)) => wanted == found,
            (ExprKind::Binary(_, wanted, _), ExprKind::Binary(_, found, _)) => wanted == found,
            (wanted, found) if children(pattern).is_empty() => wanted == found,
            (wanted, found) => std::mem::discriminant(wanted) == std::mem::discriminant(found),
        };
        has_the_same_shape && self.add_all(children(pattern), children(code))
    }

    fn add_all(&mut self, patterns: Vec<&'a Expr>, code: Vec<&'a Expr>) -> bool {
        patterns.len() == code.len() && patterns.into_iter().zip(code).all(|(pattern, code)| self.add(pattern, code))
    }

    /// A name that stands twice must match the same both times.
    fn bind(&mut self, name: &'a Word, code: &'a Expr) -> bool {
        if let Some(earlier) = self.get(name) {
            return earlier.without_parentheses() == code.without_parentheses();
        }
        self.placeholders.push((name, code));
        stands_by_itself(self.cx, code) || matches!(code.kind, ExprKind::Number(_))
    }

    /// Where all keys are written out, their order does not count.
    fn add_entries(&mut self, wanted: &'a [(Expr, Expr)], found: &'a [(Expr, Expr)]) -> bool {
        let has_fixed_keys = wanted.iter().all(|(key, _)| key.string().is_some());
        let flat = |entries: &'a [(Expr, Expr)]| {
            let mut entries = Vec::from_iter(entries);
            if has_fixed_keys {
                entries.sort_by_key(|(key, _)| key.string());
            }
            entries.into_iter().flat_map(|(key, value)| [key, value]).collect()
        };
        self.add_all(flat(wanted), flat(found))
    }

    fn add_loop(&mut self, wanted: &'a For, found: &'a For) -> bool {
        self.loop_variables.extend(wanted.key_var.as_ref().zip(found.key_var.as_ref()));
        self.loop_variables.push((&wanted.value_var, &found.value_var));
        let shape = |own: &For| (own.key_var.is_some(), own.key.is_some(), own.filter.is_some(), own.grouped);
        shape(wanted) == shape(found)
    }
}

fn children(node: &Expr) -> Vec<&Expr> {
    let mut all = Vec::new();
    node.for_each_child(|child| all.push(child));
    all
}

fn is_like(wanted: &TemplatePart, found: &TemplatePart) -> bool {
    match (wanted, found) {
        (TemplatePart::Text(wanted), TemplatePart::Text(found)) => wanted == found,
        (TemplatePart::Value(_), TemplatePart::Value(_)) | (TemplatePart::Loop(_), TemplatePart::Loop(_)) => true,
        _ => false,
    }
}

/// Whether the node's text is an expression. That of `.0`, of a template's `%{ if }` or of the start of a name is not.
pub fn stands_by_itself(cx: &Context<'_>, node: &Expr) -> bool {
    let starts_a_name = match &node.kind {
        ExprKind::Root(word) => word != "self",
        _ => matches!(meta_reference(node), Some(("data" | "ephemeral" | "resource", _))),
    };
    !starts_a_name && !cx.text(node.span).starts_with(['.', '%'])
}

/// Whether this is the `a` of `{ a = 1 }`, which is a string although it has no quotes.
pub fn is_a_bare_key(cx: &Context<'_>, node: &Expr) -> bool {
    matches!(node.kind, ExprKind::String(_)) && !cx.text(node.span).starts_with(['"', '<'])
}
