//! Choosing the first key that serves every deployment.

use super::candidates::candidates;
use super::keying::{KeyFlaw, Keying};
use super::sample::Need;
use crate::base::address::{BlockAddr, quote};
use crate::change::{Code, Decided, Refusal};
use crate::codemods::shared::Context;
use crate::codemods::shared::unknown::refusal_for;
use crate::eval::value::{Type, Value};
use crate::instance::Instance;

/// The items for which a key must work.
pub struct KeySample<'s> {
    pub module_instance: &'s Instance,
    pub items: &'s [Value],
    pub need: Need,
}

/// The key that the user gave for one of the blocks, or else our own. `declared` is the type of an item.
pub fn choose_keying(
    cx: &Context<'_>,
    blocks: &[&BlockAddr],
    samples: &[KeySample<'_>],
    declared: &Type,
) -> Decided<Keying> {
    let given = cx.settings.keys.iter().rfind(|key| blocks.iter().any(|block| key.target.names(cx.routes, block)));
    if let Some(given) = given {
        let fields = given.attributes.iter().map(|path| path.split('.').map(str::to_owned).collect());
        let keying = Keying::Fields(fields.collect());
        ensure_serves(cx, &keying, samples)?;
        return Ok(keying);
    }
    let lists: Vec<&[Value]> = samples.iter().map(|sample| sample.items).collect();
    let mut first_refusal = None;
    for candidate in candidates(&lists, declared) {
        let Err(refusal) = ensure_serves(cx, &candidate, samples) else { return Ok(candidate) };
        // That some attribute is optional says nothing to someone who did not choose it.
        let is_about_an_optional_attribute = refusal.code == Code::NoKey && matches!(candidate, Keying::Fields(_));
        if first_refusal.is_none() && !is_about_an_optional_attribute {
            first_refusal = Some(refusal);
        }
    }
    Err(first_refusal.unwrap_or_else(|| no_key(blocks, &lists)))
}

pub fn ensure_serves(cx: &Context<'_>, keying: &Keying, samples: &[KeySample<'_>]) -> Decided<()> {
    for &KeySample { module_instance, items, need } in samples {
        let Err(flaw) = keying.keys(items) else { continue };
        let name = keying.describe();
        return Err(match (flaw, need) {
            (KeyFlaw::Secret, _) => sensitive_refusal(&format!("the key ({name})")),
            (KeyFlaw::Unknown(cause), _) if cause.is_known_after_apply() || need == Need::Required => {
                refusal_for(cx, module_instance, "the keys depend", &cause)
            }
            (KeyFlaw::Unknown(_), _) | (_, Need::SwitchedOff) => continue,
            (KeyFlaw::Unfit, _) => {
                let deployment = cx.describe(module_instance);
                let why = format!("the key ({name}) is missing, null or no plain value for some item in {deployment}");
                Refusal::new(Code::NoKey, why, "choose another with `--key ADDRESS=ATTR[,ATTR]`")
            }
            (KeyFlaw::Duplicate(key), _) => {
                let (key, deployment) = (quote(&key), cx.describe(module_instance));
                let why =
                    format!("the key ({name}) has the duplicate {key} in {deployment}, so instances would be lost");
                let next = "make the items distinct, or choose a key with `--key ADDRESS=ATTR[,ATTR]`";
                Refusal::new(Code::DuplicateKey, why, next)
            }
        });
    }
    Ok(())
}

fn no_key(blocks: &[&BlockAddr], lists: &[&[Value]]) -> Refusal {
    let why = if lists.iter().all(|items| items.is_empty()) {
        "no item and no declared type shows what could serve as a key"
    } else {
        "no attribute that could serve as a key is set in every item"
    };
    let block = blocks.first().map(ToString::to_string).unwrap_or_default();
    let next = format!("name one with `--key {block}=ATTR`, or give the list a type such as `list(string)`");
    Refusal::new(Code::NoKey, why, next)
}

/// `what` starts the sentence, as in "the list".
pub fn sensitive_refusal(what: &str) -> Refusal {
    let why = format!("{what} is sensitive or ephemeral, which `for_each` refuses and an address would reveal");
    let next = "keep the secrets in an attribute, beside a name that is not sensitive, and run again";
    Refusal::new(Code::SensitiveKey, why, next)
}
