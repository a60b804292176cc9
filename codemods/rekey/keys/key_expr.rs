//! A key that is computed from the item and its position.

use crate::codemods::shared::Context;
use crate::edit::{Hcl, Precedence, Text};
use crate::eval::value::{Evaluated, Value};
use crate::instance::{Instance, Repetition};
use crate::model::module::meta_reference;
use crate::syntax::{Expr, ExprKind, parse_expr};
use std::rc::Rc;

/// How the item is spelled in the text of a key.
pub const ITEM: &str = "each.value";
/// How its position is.
pub const POSITION: &str = "count.index";

/// The very text that is written is also evaluated, so that the moves and the `for_each` cannot differ.
#[derive(Debug, PartialEq)]
pub struct KeyExpr {
    text: String,
    pub expr: Expr,
    /// As in "keyed by `from` and `to`".
    pub description: String,
}

impl KeyExpr {
    /// `text` spells the item as [`ITEM`], and its position as [`POSITION`].
    pub fn new(text: String, description: String) -> Option<Self> {
        Some(Self { expr: parse_expr(&text).ok()?, text, description })
    }

    /// From a text that spells them in other ways. `spelling` gives ours for each node that needs it.
    pub fn respelled(text: &str, spelling: impl Fn(&Expr) -> Option<&'static str>) -> Option<Self> {
        let (mut new, mut done) = (String::new(), 0);
        parse_expr(text).ok()?.walk(&mut |ancestors, node| {
            let Some(word) = spelling(node) else { return true };
            // A bare name would be taken for the name of an attribute.
            let is_in_an_object = ancestors.iter().any(|outer| matches!(outer.kind, ExprKind::Object(_)));
            let (open, close) = if is_in_an_object { ("(", ")") } else { ("", "") };
            new.extend([&text[done..node.span.start], open, word, close]);
            done = node.span.end;
            false
        });
        Self::new(new + &text[done..], format!("`{text}`"))
    }

    pub fn value(&self, cx: &Context<'_>, module_instance: &Rc<Instance>, item: &Value, position: usize) -> Evaluated {
        let given = |node: &Expr| if is_item(node) { Some(item.clone()) } else { None };
        cx.eval.eval_with(module_instance, &Repetition::Index(position), &self.expr, &given)
    }

    pub fn of(&self, item: Hcl, position: &str) -> Hcl {
        let (mut text, mut done) = (Text::default(), 0);
        self.expr.walk(&mut |_, node| {
            let new = if is_item(node) {
                item.clone().at_least(Precedence::Operand)
            } else if is_position(node) {
                position.into()
            } else {
                return true;
            };
            text = std::mem::take(&mut text).then(&self.text[done..node.span.start]).then(new);
            done = node.span.end;
            false
        });
        Hcl::respelled(&self.expr, text.then(&self.text[done..])).bracketed_if_conditional()
    }

    pub fn reads_the_item(&self) -> bool {
        self.expr.any(&is_item)
    }

    pub fn reads_the_position(&self) -> bool {
        self.expr.any(&is_position)
    }

    /// Whether it means the same in any module.
    pub fn names_nothing_else(&self) -> bool {
        !self.expr.any(&|node| match &node.kind {
            ExprKind::Root(root) => root != "each" && root != "count",
            ExprKind::Call { name, .. } => name.contains("::"),
            _ => false,
        })
    }

    /// The lists that it indexes with the position. Returns `None` if it uses the position as a number too.
    pub fn lists_read_by_position(&self) -> Option<Vec<&Expr>> {
        let mut lists = Vec::new();
        self.expr.walk(&mut |ancestors, node| {
            if is_position(node) {
                let lookup = ancestors.iter().rev().find_map(|outer| outer.as_index());
                lists.push(lookup.filter(|(_, index)| index.span.contains(node.span)).map(|(list, _)| list));
            }
            true
        });
        lists.into_iter().collect()
    }
}

fn is_item(node: &Expr) -> bool {
    meta_reference(node) == Some(("each", "value"))
}

fn is_position(node: &Expr) -> bool {
    meta_reference(node) == Some(("count", "index"))
}
