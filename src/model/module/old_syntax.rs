//! Code that Terraform 0.15 and every later engine refuse, which shows that an older one runs it.

use super::Module;
use crate::base::source::Span;
use crate::syntax::{Attribute, Block, Expr, ExprKind};

impl Module {
    /// The first such piece of code, and what it is.
    pub fn old_syntax(&self) -> Option<(&'static str, Span)> {
        self.files.iter().filter(|file| !file.dialect.is_json).find_map(|file| {
            file.body.blocks.iter().find_map(|block| match block.kind.as_str() {
                "variable" => quoted_type(block),
                _ if may_call_one(file.source.slice(block.span)) => removed_function(block),
                _ => None,
            })
        })
    }
}

fn quoted_type(variable: &Block) -> Option<(&'static str, Span)> {
    let ty = variable.body.attribute("type").filter(|ty| ty.text().is_some_and(|text| text.starts_with('"')))?;
    ty.value().string().map(|_| ("a type in quotes", ty.span))
}

/// False only if the text calls neither `list` nor `map`.
fn may_call_one(text: &str) -> bool {
    memchr::memchr_iter(b'(', text.as_bytes()).any(|bracket| {
        let before = text[..bracket].trim_end_matches([' ', '\t']);
        let before_name = before.strip_suffix("list").or(before.strip_suffix("map"));
        before_name.is_some_and(|start| !start.ends_with(|c: char| c.is_alphanumeric() || c == '_'))
    })
}

fn removed_function(block: &Block) -> Option<(&'static str, Span)> {
    let is_a_type = |attribute: &Attribute| block.kind == "output" && attribute.name == "type";
    let mut found = None;
    block.body.walk(&mut |_, attribute| {
        if found.is_none() && !is_a_type(attribute) && attribute.text().is_none_or(may_call_one) {
            attribute.value().walk(&mut |_, node| {
                found = found.or(removed_call(node));
                // The second argument of `convert` is a type.
                found.is_none() && node.call("convert").is_none()
            });
        }
    });
    found
}

fn removed_call(node: &Expr) -> Option<(&'static str, Span)> {
    match &node.kind {
        ExprKind::Call { name, .. } if name == "list" => Some(("the function `list()`", node.span)),
        ExprKind::Call { name, .. } if name == "map" => Some(("the function `map()`", node.span)),
        _ => None,
    }
}
