//! What `collection[count.index]` reads: the item, its key, or a sibling instance.

use super::evidence::Shape;
use super::family::{Family, Member};
use crate::base::address::BlockAddr;
use crate::codemods::Context;
use crate::codemods::switch::{Fact, facts, peel_guards};
use crate::edit::Text;
use crate::model::module::{MAX_ALIASES, Name};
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

/// Whether a traversal goes past an instance's own attributes, to parts that some instances may lack.
pub fn goes_within(steps: &Expr) -> bool {
    steps.traversed().is_some_and(|inner| inner.traversed().is_some() || steps.lookup().is_some())
}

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
    pub fn project(
        &self,
        cx: &Context<'a>,
        shape: Shape,
        reader: &Member<'a>,
        mut expr: &'a Expr,
    ) -> Option<Projection<'a>> {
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
                _ if !shape.is_map && (is_own(expr) || self.falls_back_from(cx, expr)) => Some(Base::Items),
                // The padding is what the reader gets while the sibling is switched off.
                Some(member) if is_padded && !is_on_whenever(cx, member, reader) => return None,
                // Keys that are positions sort as text, so only a direct index finds such a sibling.
                Some(member) if member.walk.numbering.is_count() || (steps.is_empty() && !is_padded) => {
                    Some(Base::Sibling(member.block().clone()))
                }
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
            } else if let Some([first, padding @ ..]) = inner.call("concat") {
                // One secret list makes all of the result secret.
                if padding.iter().any(|list| cx.sites().iter().any(|site| cx.eval.value(site, list).is_secret())) {
                    return None;
                }
                is_padded = true;
                first
            } else {
                let listed = inner.argument_of("tolist").filter(|_| shape.has_one_type);
                listed
                    .or(inner.argument_of("sort").filter(|_| shape.is_set && shape.all_strings))
                    .filter(|inner| is_own(inner))?
            };
        }
        None
    }

    /// What the family's list is unless it is empty, as `list` is of `coalesce(list, [])`.
    pub fn before_fallback(&self, cx: &Context<'a>) -> Option<&'a Expr> {
        let own = cx.module.resolve(self.collection);
        let inner = match own.call("coalesce").or(own.call("try")) {
            Some([inner, fallback]) if fallback.is_empty_collection() => inner,
            _ => peel_guards(cx.module, own).1,
        };
        (!inner.is(own)).then_some(inner)
    }

    fn falls_back_from(&self, cx: &Context<'a>, list: &Expr) -> bool {
        let own = cx.module.resolve(self.collection);
        // The fallback must not have converted the items.
        let is_unchanged = |site| {
            let (plain, walked) = (cx.eval.value(site, list), cx.eval.value(site, own));
            walked.as_items().is_some_and(|items| items.is_empty() || plain.as_items() == Some(items))
        };
        self.before_fallback(cx).is_some_and(|inner| cx.module.same(inner, list)) && cx.sites().iter().all(is_unchanged)
    }
}

fn is_on_whenever<'a>(cx: &Context<'a>, sibling: &Member<'a>, reader: &Member<'a>) -> bool {
    let when_on = |member: &Member<'a>| {
        member
            .guards
            .iter()
            .flat_map(|guard| facts(cx.module, guard.condition, guard.on_when))
            .collect::<Vec<Fact<'a>>>()
    };
    let known = when_on(reader);
    when_on(sibling).iter().all(|fact| known.contains(fact))
}
