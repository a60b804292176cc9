//! Mends a `for_each` over a list or over ids, and reviews the keys of the others.

mod over_ids;
mod over_list;
mod review;
mod secrets;

use super::{Codemod, Context, Outcome};
use crate::edit::{Edit, Text, text};
use crate::syntax::Attribute;

pub const CODEMOD: Codemod = Codemod {
    name: "valid-for-each",
    summary: "`for_each` over a list, or over ids that exist only after apply, becomes one that plans",
    page: include_str!("README.md"),
    is_default: true,
    triggers: &[super::Trigger::Argument("for_each")],
    recognise: None,
    rewrite: Some(rewrite),
};

fn rewrite(cx: &Context<'_>, outcome: &mut Outcome) {
    let (judged, mut secrets) = (outcome.judged(), secrets::Secrets::default());
    for (block, decl) in cx.module.blocks() {
        let Some(attribute) = decl.attribute("for_each") else { continue };
        let subject = cx.subject(CODEMOD.name, block, attribute.span);
        if judged.contains(&subject.span) || !cx.is_wanted(&subject) || !cx.is_targeted(block) {
            continue;
        }
        let decision = over_ids::decide(cx, &subject, decl, attribute)
            .or_else(|| over_list::decide(cx, &subject, decl, attribute))
            .or_else(|| review::flaw(cx, &mut secrets, attribute).map(Err));
        if let Some(decision) = decision {
            outcome.record(&subject, decision);
        }
    }
}

/// Spans the whole attribute, since another codemod may have an edit of exactly its value.
fn with_value(attribute: &Attribute, value: Text) -> Edit {
    Edit::new(attribute.span, text![attribute.span.before(attribute.value().span), value])
}
