//! Code that Terraform 0.15 and every later engine refuse, which shows that an older one runs it.

use super::index::Module;
use crate::base::source::Span;
use crate::syntax::{Attribute, Block, Expr, ExprKind};

impl Module {
    /// The first type in quotes, in words and with its place.
    pub fn type_in_quotes(&self) -> Option<(&'static str, Span)> {
        self.top_level("variable").find_map(quoted_type)
    }

    /// The same for a call of `list()` or `map()`. `counts` is given the expressions around it.
    pub fn removed_function(&self, counts: impl Fn(&[&Expr]) -> bool) -> Option<(&'static str, Span)> {
        self.files.iter().filter(|file| !file.dialect.is_json).find_map(|file| {
            let may_hold =
                |block: &&Block| block.kind != "variable" && may_call_list_or_map(file.source.slice(block.span));
            file.body.blocks.iter().filter(may_hold).find_map(|block| removed_function(block, &counts))
        })
    }
}

fn quoted_type(variable: &Block) -> Option<(&'static str, Span)> {
    let ty = variable.body.attribute("type")?;
    let is_quoted = ty.text()?.starts_with('"') && ty.value().string().is_some();
    is_quoted.then_some(("a type in quotes", ty.span))
}

/// A quick look at the text, which spares parsing the values of most blocks.
pub fn may_call_list_or_map(text: &str) -> bool {
    memchr::memchr_iter(b'(', text.as_bytes()).any(|bracket| {
        let before = text[..bracket].trim_end_matches([' ', '\t']);
        let before_name = before.strip_suffix("list").or(before.strip_suffix("map"));
        before_name.is_some_and(|start| !start.ends_with(|c: char| c.is_alphanumeric() || c == '_'))
    })
}

fn removed_function(block: &Block, counts: &impl Fn(&[&Expr]) -> bool) -> Option<(&'static str, Span)> {
    let is_a_type = |attribute: &Attribute| block.kind == "output" && attribute.name == "type";
    let mut found = None;
    block.body.walk(&mut |_, attribute| {
        if found.is_none() && !is_a_type(attribute) && attribute.text().is_none_or(may_call_list_or_map) {
            attribute.value().walk(&mut |ancestors, node| {
                if found.is_none() && counts(ancestors) {
                    found = removed_call(node);
                }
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
