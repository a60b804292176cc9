//! Reading one instance directly, as `x[i].a`, in place of one item of `x[*].a`.

use super::context::Context;
use super::switch::count_of;
use crate::base::address::BlockAddr;
use crate::base::provider_facts::TEXT_ATTRIBUTES;
use crate::edit::{Hcl, Text};
use crate::model::module::Name;
use crate::model::references::Use;
use crate::syntax::{Expr, ExprKind};

/// `x[*].a`, where `x` is a block with a `count`.
pub struct SplatOfInstances<'a> {
    pub block: BlockAddr,
    pub count: &'a Expr,
    /// `x`
    reference: &'a Expr,
    /// `.a`
    pub each: &'a Expr,
}

impl<'a> SplatOfInstances<'a> {
    pub fn of(cx: &Context<'a>, expr: &'a Expr) -> Option<Self> {
        let ExprKind::Splat { source, each } = &expr.without_parentheses().kind else { return None };
        let block = Name::block_of(source)?;
        Some(Self { count: count_of(cx.module, &block)?, block, reference: source, each })
    }

    /// `x[position].a`
    pub fn instance(&self, position: Hcl) -> Hcl {
        self.instance_with(position, self.each.span.into())
    }

    /// The same, with another spelling of `.a`.
    pub fn instance_with(&self, position: Hcl, steps: Text) -> Hcl {
        Hcl::from(self.reference).index(position).followed_by(steps)
    }

    /// Whether the two forms may fail at different times, in a place that would show it. The splat fails if any
    /// instance lacks a nested part. The index is checked against the schema, and `try` does not catch that.
    pub fn may_fail_differently(&self, place: &Use<'_>) -> bool {
        let only_attribute = match &self.each.kind {
            ExprKind::Element => return false,
            ExprKind::Attr(object, name) if object.kind == ExprKind::Element => Some(name.as_str()),
            _ => None,
        };
        match only_attribute {
            Some(name) => place.in_try() && !TEXT_ATTRIBUTES.contains(&name),
            None => place.in_try() || place.in_conditional(),
        }
    }

    /// `module.x[0].a` waits for that output alone, and a splat or a computed position for all of the module.
    pub fn would_wait_for_less(&self, position: &Expr) -> bool {
        self.block.is_module() && position.whole_number().is_some()
    }
}
