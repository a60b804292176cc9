//! Lists that nested loops build, such as one item for each role of each user.

use super::list_sources::sources_of;
use crate::model::module::Module;
use crate::syntax::{Expr, ExprKind};

/// What the innermost loop gives each attribute of an item.
#[derive(Default)]
pub struct InnerLoop<'a> {
    /// These are the same in all of its rounds, so they repeat as soon as it has two.
    pub repeated: Vec<&'a str>,
    /// These are one of its variables, or the name in one.
    pub telling: Vec<&'a str>,
}

pub fn inner_loop<'a>(module: &'a Module, list: &'a Expr) -> InnerLoop<'a> {
    let mut found = InnerLoop::default();
    for source in sources_of(module, list) {
        let ExprKind::For(outer) = &source.without_parentheses().kind else { continue };
        let ExprKind::For(inner) = &outer.value.kind else { continue };
        let ExprKind::Object(entries) = &inner.value.kind else { continue };
        let variables: Vec<&str> = inner.key_var.iter().chain([&inner.value_var]).map(|name| name.as_str()).collect();
        for (name, value) in entries.iter().filter_map(|(name, value)| Some((name.string()?, value))) {
            let named = value.member().filter(|(_, attribute)| *attribute == "name").map_or(value, |(item, _)| item);
            if !variables.iter().any(|variable| value.mentions(variable)) {
                found.repeated.push(name);
            } else if named.keyword() == Some(variables[0]) {
                found.telling.push(name);
            }
        }
    }
    found
}
