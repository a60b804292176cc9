//! Lists that hold the same part of each item of another, such as `users[*].name`.

use crate::base::address::BlockAddr;
use crate::codemods::shared::Context;
use crate::edit::Text;
use crate::model::module::{MAX_ALIASES, Name};
use crate::syntax::{Expr, ExprKind};

/// The source and the traversal in `source[*].a.b` or `[for x in source : x.a.b]`.
pub fn projected(expr: &Expr) -> Option<(&Expr, &Expr)> {
    let (source, each) = match &expr.kind {
        ExprKind::Splat { source, each } => (&**source, &**each),
        ExprKind::For(body)
            if body.key.is_none()
                && body.filter.is_none()
                && body.value.origin().keyword() == Some(&body.value_var) =>
        {
            (&body.collection, &body.value)
        }
        _ => return None,
    };
    let is_plain = |node: &Expr| {
        matches!(node.kind, ExprKind::Attr(..) | ExprKind::Index(..) | ExprKind::Number(_) | ExprKind::String(_))
            || node.is(each.origin())
    };
    if each.any(&|node| !is_plain(node)) { None } else { Some((source, each)) }
}

/// The block and the traversals in an expression such as `values(block)[*].id`.
pub fn projection_of_block<'a>(cx: &Context<'a>, mut expr: &'a Expr) -> Option<(BlockAddr, Vec<&'a Expr>)> {
    let mut steps = Vec::new();
    for _ in 0..MAX_ALIASES {
        expr = cx.module.resolve(expr);
        if let Some(block) = Name::block_of(expr) {
            return if cx.module.block(&block)?.is_repeated() { Some((block, steps)) } else { None };
        }
        match projected(expr) {
            Some((source, each)) => {
                steps.insert(0, each);
                expr = source;
            }
            None => expr = expr.argument_of("values")?,
        }
    }
    None
}

/// The traversals as they are written, each without the name that it starts from: `.a.b`.
pub fn steps_text(steps: &[&Expr]) -> Text {
    steps.iter().fold(Text::default(), |text, step| text.then(step.span.after(step.origin().span)))
}

/// Whether a traversal goes past an instance's own attributes, to parts that some instances may lack.
pub fn goes_within(steps: &Expr) -> bool {
    steps.traversed().is_some_and(|inner| inner.traversed().is_some() || steps.as_index().is_some())
}
