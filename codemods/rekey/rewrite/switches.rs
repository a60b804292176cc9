//! Writing a block's switches around its new `for_each`, or into a loop's filter.

use crate::codemods::shared::Context;
use crate::codemods::shared::switch::Switch;
use crate::edit::Hcl;
use crate::syntax::ExprKind;

/// `on ? inner : nothing`, nested as the switches were, since an inner one may rely on an outer one.
pub fn under_switches(cx: &Context<'_>, switches: &[Switch<'_>], inner: Hcl, nothing: &str) -> Hcl {
    switches.iter().rev().fold(inner, |inner, switch| {
        let condition = Hcl::standalone(switch.condition, &cx.workspace.sources);
        if switch.on_when {
            Hcl::conditional(condition, inner, nothing.into())
        } else {
            Hcl::conditional(condition, nothing.into(), inner)
        }
    })
}

/// A condition that is true while all the switches are on. Returns `None` if there are no switches.
pub fn filter_test(cx: &Context<'_>, switches: &[Switch<'_>]) -> Option<Hcl> {
    let (last, outer) = switches.split_last()?;
    let test = if last.on_when {
        Hcl::from(last.condition.without_parentheses())
    } else if let ExprKind::Not(inner) = &last.condition.without_parentheses().kind {
        Hcl::from(inner.without_parentheses())
    } else {
        Hcl::from(last.condition).negated()
    };
    Some(under_switches(cx, outer, test.bracketed_if_conditional(), "false"))
}
