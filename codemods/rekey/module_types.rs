//! Keeping the type of a whole repeated module.
//!
//! From 1.15, Terraform makes its instances a list or a map if each output has a type without `any`, or if there is
//! none. Our loops give a tuple or an object, which compares differently and shows in a plan.

use crate::base::address::BlockAddr;
use crate::change::{Code, Decided, Refusal};
use crate::codemods::Context;
use crate::edit::{Text, text};
use crate::model::references::Use;
use crate::syntax::{Expr, ExprKind};

/// They give the same for a list as for a tuple of the same items.
const TYPE_BLIND: [&str; 8] = ["compact", "element", "join", "jsonencode", "length", "sort", "sum", "yamlencode"];

/// A loop that stands for all the instances of a block, as they were before.
pub struct Rebuilt<'r> {
    pub block: &'r BlockAddr,
    pub text: Text,
    /// What a splat read of each instance.
    pub steps: Option<&'r Expr>,
    pub is_keyed: bool,
    pub is_never_empty: bool,
}

/// The text for `place`, with the type that the reference had there.
pub fn with_old_type(cx: &Context<'_>, rebuilt: Rebuilt<'_>, place: &Use<'_>) -> Decided<Text> {
    let Rebuilt { block, text, steps, is_keyed, is_never_empty } = rebuilt;
    let callee = cx.workspace.callee(cx.id, block).map(|callee| cx.workspace.module(callee));
    let Some(module) = callee.filter(|module| module.has_only_typed_outputs() && shows_the_type(place)) else {
        return Ok(text);
    };
    let has_outputs = module.outputs().next().is_some();
    let unordered = match steps.filter(|steps| steps.traversed().is_some()) {
        _ if is_keyed => block.to_string().into(),
        Some(steps) => text![format!("values({block})[*]"), steps],
        None => format!("values({block})").into(),
    };
    Ok(match (has_outputs, is_keyed) {
        // Any engine may run such a module. Its instances are all alike, and `values` gives what each engine gave.
        (false, false) => unordered,
        (false, true) => {
            let why = "a reference reads all instances of a module without outputs, whose type differs between engines";
            let next = "use `depends_on` or `keys()` in its place, and run again";
            return Err(Refusal::new(Code::FixedReference, why, next).at(place.span()));
        }
        (true, _) if is_never_empty => text![if is_keyed { "tomap(" } else { "tolist(" }, text, ")"],
        // An empty loop has no type for its items, so the other branch lends it one.
        (true, _) => text![format!("(length({block}) > 0 ? "), text, " : ", unordered, ")"],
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
