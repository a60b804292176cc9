//! Locals that are there to fail. The engine evaluates a local that nothing reads, and modules from before `validation`
//! and `precondition` use that to stop a plan.

use crate::model::module::Decl;
use crate::syntax::{Expr, ExprKind};

/// The starts of words in the name of a check.
const CHECK_WORDS: [&str; 10] =
    ["assert", "check", "ensure", "error", "fail", "guard", "must", "require", "valid", "verif"];
/// Functions that are called with a message in order to fail with it.
const FAILING_FUNCTIONS: [&str; 6] = ["file", "parseint", "regex", "tobool", "tomap", "tonumber"];

pub fn may_be_one(local: Decl<'_>) -> bool {
    let name = local.name.last_word().to_lowercase();
    let is_named_so = name.split(['_', '-']).any(|word| CHECK_WORDS.iter().any(|start| word.starts_with(start)));
    is_named_so || name.starts_with('_') || local.local_value().is_some_and(fails_on_purpose)
}

fn fails_on_purpose(value: &Expr) -> bool {
    let is_a_message = |argument: &Expr| matches!(argument.kind, ExprKind::String(_) | ExprKind::Template(_));
    let may_fail = |branch: &Expr| match &branch.without_parentheses().kind {
        ExprKind::Call { name, args, .. } => {
            FAILING_FUNCTIONS.contains(&name.as_str()) && args.iter().any(is_a_message)
        }
        // As in `[][0]` or `{}["message"]`.
        ExprKind::Index(collection, _) => collection.is_empty_collection(),
        _ => false,
    };
    // These two give nothing but a position or a match, and fail if there is none.
    let only_tests = value.call("index").is_some() || value.call("regex").is_some();
    only_tests
        || value.any(&|node| match &node.kind {
            ExprKind::Conditional { then, otherwise, .. } => may_fail(then) || may_fail(otherwise),
            ExprKind::For(body) => body.filter.is_some() && may_fail(&body.value),
            _ => false,
        })
}
