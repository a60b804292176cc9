//! What `collection[count.index]` reads: the item, its key, or a sibling instance.

use super::evidence::Shape;
use super::family::Family;
use crate::addr::BlockAddr;
use crate::codemods::Context;
use crate::edit::Text;
use crate::module::{MAX_ALIASES, Name};
use crate::syntax::{Expr, ExprKind};

#[derive(PartialEq)]
pub enum Base {
    Items,
    Keys,
    Sibling(BlockAddr),
}

/// A collection that holds, in the list's order, the same part of each item or instance.
pub struct Projection<'a> {
    pub base: Base,
    /// Traversals of the element, in the order in which they apply.
    pub steps: Vec<&'a Expr>,
}

pub fn steps_text(steps: &[&Expr]) -> Text {
    steps.iter().fold(Text::default(), |text, step| text.then(step.span.after(step.origin().span)))
}

/// The source and the traversal in `source[*].a.b` or `[for x in source : x.a.b]`.
pub fn projected(expr: &Expr) -> Option<(&Expr, &Expr)> {
    let (source, each) = match &expr.kind {
        ExprKind::Splat { source, each } => (&**source, &**each),
        ExprKind::For(body) if body.key.is_none() && body.filter.is_none() && body.value.origin().keyword() == Some(&body.value_var) => {
            (&body.collection, &body.value)
        }
        _ => return None,
    };
    let is_plain = |node: &Expr| matches!(node.kind, ExprKind::Attr(..) | ExprKind::Index(..) | ExprKind::Number(_) | ExprKind::String(_)) || node.is(each.origin());
    (!each.any(&|node| !is_plain(node))).then_some((source, each))
}

/// The block and the traversals in an expression such as `values(block)[*].id`.
pub fn projection_of_block<'a>(cx: &Context<'a>, mut expr: &'a Expr) -> Option<(BlockAddr, Vec<&'a Expr>)> {
    let mut steps = Vec::new();
    for _ in 0..MAX_ALIASES {
        expr = cx.module.resolve(expr);
        if let Some(block) = Name::block_of(expr) {
            return cx.module.block(&block)?.is_repeated().then_some((block, steps));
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

impl<'a> Family<'a> {
    pub fn project(&self, cx: &Context<'a>, shape: Shape, mut expr: &'a Expr) -> Option<Projection<'a>> {
        let is_own = |expr: &Expr| cx.module.same(expr, self.collection);
        let mut steps = Vec::new();
        let mut is_padded = false;
        for _ in 0..MAX_ALIASES {
            let inner = cx.module.resolve(expr);
            let keys = inner.argument_of("sort").map_or(inner, |sorted| cx.module.resolve(sorted)).argument_of("keys");
            let sibling = Name::block_of(inner).and_then(|block| self.member(&block));
            let base = match sibling {
                _ if shape.is_map && keys.is_some_and(is_own) => Some(Base::Keys),
                _ if shape.is_map && inner.argument_of("values").is_some_and(is_own) => Some(Base::Items),
                _ if !shape.is_map && is_own(expr) => Some(Base::Items),
                // Keys that are positions sort as text, so only a direct index finds such a sibling.
                Some(member) if member.walk.numbering.is_count() || (steps.is_empty() && !is_padded) => Some(Base::Sibling(member.block().clone())),
                _ => None,
            };
            if let Some(base) = base {
                // `concat` may convert items to the type of what follows them, unless they are strings.
                let may_convert = is_padded && base == Base::Items && !(shape.all_strings && steps.is_empty());
                return (!may_convert).then_some(Projection { base, steps });
            }
            expr = if let Some((source, each)) = projected(inner) {
                steps.insert(0, each);
                source
            } else if let Some([first, ..]) = inner.call("concat") {
                is_padded = true;
                first
            } else {
                let listed = inner.argument_of("tolist").filter(|_| shape.has_one_type);
                listed.or(inner.argument_of("sort").filter(|_| shape.is_set && shape.all_strings)).filter(|inner| is_own(inner))?
            };
        }
        None
    }
}
