//! Keeping the type of a whole repeated module.
//!
//! From 1.15, Terraform makes its instances a list or a map if each output has a type without `any`, or if there is
//! none. Our loops give a tuple or an object, which compares differently and shows in a plan.

use crate::base::address::BlockAddr;
use crate::change::{Code, Decided, Refusal};
use crate::codemods::shared::Context;
use crate::edit::Hcl;
use crate::model::references::Use;
use crate::syntax::{Expr, ExprKind, Operator};

/// Functions that give the same for a list as for a tuple of the same items.
const TYPE_BLIND: [&str; 8] = ["compact", "element", "join", "jsonencode", "length", "sort", "sum", "yamlencode"];

/// All the instances of a block, as a reference read them before.
pub struct AllInstances<'r> {
    pub block: &'r BlockAddr,
    /// The loop that gives them in their old order, or under their old keys.
    pub rebuilt: Hcl,
    /// What a splat read of each instance.
    pub steps: Option<&'r Expr>,
    /// The block had `for_each`, so that the reference gave a map or an object.
    pub is_keyed: bool,
    pub is_never_empty: bool,
}

/// The expression for `place`, with the type that the reference had there.
pub fn with_old_type(cx: &Context<'_>, all: AllInstances<'_>, place: &Use<'_>) -> Decided<Hcl> {
    let AllInstances { block, rebuilt, steps, is_keyed, is_never_empty } = all;
    let callee = cx.workspace.callee(cx.id, block).map(|callee| cx.workspace.module(callee));
    let Some(module) = callee.filter(|module| module.has_only_typed_outputs() && shows_the_type(place)) else {
        return Ok(rebuilt);
    };
    // This has the right type, but not the old order.
    let unordered = if is_keyed {
        Hcl::name(block)
    } else {
        let values = Hcl::call("values", [Hcl::name(block)]);
        match steps {
            Some(steps) if steps.traversed().is_some() => values.splat(steps),
            _ => values,
        }
    };
    let has_outputs = module.outputs().next().is_some();
    if !has_outputs && is_keyed {
        let why = "a reference reads all instances of a module without outputs, whose type differs between engines";
        let next = "use `depends_on` or `keys()` in its place, and run again";
        return Err(Refusal::new(Code::FixedReference, why, next).at(place.span()));
    }
    Ok(if !has_outputs {
        // Any engine may run such a module. Its instances are all alike, and `values` gives what each engine gave.
        unordered
    } else if is_never_empty {
        Hcl::call(if is_keyed { "tomap" } else { "tolist" }, [rebuilt])
    } else {
        // An empty loop has no type for its items, so the other branch lends it one.
        let has_instances = Hcl::call("length", [Hcl::name(block)]).binary(Operator::Greater, "0");
        Hcl::conditional(has_instances, rebuilt, unordered).in_brackets()
    })
}

fn shows_the_type(place: &Use<'_>) -> bool {
    let place = place.unwrapped();
    place.parent().is_none_or(|parent| match &parent.kind {
        ExprKind::For(body) => !body.collection.is(place.node),
        ExprKind::Index(..) | ExprKind::Attr(..) => false,
        ExprKind::Call { name, .. } => !TYPE_BLIND.contains(&name.as_str()),
        _ => true,
    })
}
