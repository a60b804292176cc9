//! Whether the names that an origin gives can be keys.

use super::origin::Origin;
use super::site::Site;
use crate::change::{Assumptions, Code, Decided, Refusal};
use crate::codemods::rekey::keys::choice::{KeySample, ensure_serves, sensitive_refusal};
use crate::codemods::rekey::keys::keying::{KeyFlaw, Keying};
use crate::codemods::rekey::keys::sample::Need;
use crate::codemods::shared::Context;
use crate::codemods::shared::unknown::{assume_defaults_are_deployed, refusal_for, skip_or_refuse};
use crate::eval::value::{Marks, Value};
use crate::instance::Instance;
use std::rc::Rc;

/// The names that the origin gives in one module instance. Returns `None` if that may do without them.
pub fn names_in(
    cx: &Context<'_>,
    origin: &Origin<'_>,
    module_instance: &Rc<Instance>,
    need: Need,
    assumptions: &mut Assumptions,
) -> Decided<Option<Vec<String>>> {
    let refusal = match origin.names(cx, &Site::of(module_instance)) {
        Ok((names, marks)) => {
            let items: Vec<Value> = names.iter().map(|name| Value::from(name.as_str()).marked(marks)).collect();
            // A map would drop a repeated name in silence, so none may repeat even while the block is off.
            let sample = KeySample { module_instance, items: &items, need: Need::Required, is_partial: false };
            ensure_serves(cx, &Keying::Item, &[sample])?;
            if marks.contains(Marks::UNCONFIRMED) {
                assume_defaults_are_deployed(cx, module_instance, assumptions);
            }
            return Ok(Some(names));
        }
        Err(KeyFlaw::Secret) => return Err(sensitive_refusal("what names its items")),
        Err(KeyFlaw::Unknown(cause)) if !cause.is_known_after_apply() && need != Need::Required => {
            skip_or_refuse(
                cx,
                module_instance,
                refusal_for(cx, module_instance, "the keys depend", &cause),
                assumptions,
            )?;
            return Ok(None);
        }
        Err(KeyFlaw::Unknown(cause)) => refusal_for(cx, module_instance, "the keys depend", &cause),
        Err(KeyFlaw::Unfit | KeyFlaw::Duplicate(_)) => {
            let why = format!("some of its items have no name of their own in {}", cx.describe(module_instance));
            Refusal::new(Code::NoKey, why, "give each item a name that the configuration holds, and run again")
        }
    };
    Err(refusal)
}
