//! Choosing the first key that serves every deployment.

use super::candidates::candidates;
use super::conventions::lists_secrets;
use super::documents::is_a_document;
use super::given_key::given_key;
use super::item_parts::Items;
use super::item_reads::ListInUse;
use super::keying::{Choice, KeyFlaw, Keying};
use super::sample::Need;
use crate::base::address::quote;
use crate::change::{Code, Decided, Refusal};
use crate::codemods::shared::unknown::refusal_for;
use crate::codemods::shared::{Context, name_in};
use crate::eval::value::{Cause, Type, Value};
use crate::instance::Instance;
use std::rc::Rc;

const CHOOSE_ONE: &str = "`--key ADDRESS=ATTR[,ATTR]` or `--key-expr ADDRESS=EXPR`";

/// The items for which a key must work.
pub struct KeySample<'s> {
    pub module_instance: &'s Rc<Instance>,
    pub items: &'s [Value],
    pub need: Need,
    /// The items are read from a state, which shows only those attributes that are an argument.
    pub is_partial: bool,
}

/// The key that the user gave for one of the blocks, or else our own. `declared` is the type of an item.
pub fn choose_key<'a>(
    cx: &Context<'a>,
    list: &ListInUse<'a>,
    samples: &[KeySample<'_>],
    declared: &Type,
) -> Decided<Choice<'a>> {
    if let Some(given) = given_key(cx, list) {
        let given = given?;
        ensure_serves(cx, &given.keying, samples)?;
        return Ok(given);
    }
    let is_plain = |item: &Value| item.ty().is_primitive();
    let has_plain_items = declared.is_primitive() || samples.iter().any(|sample| sample.items.iter().any(is_plain));
    if has_plain_items && name_in(list.list).is_some_and(lists_secrets) {
        let why = "by its name the list holds secrets, which an address would reveal";
        return Err(Refusal::new(Code::SensitiveKey, why, "count a list of names, or choose a key with `--key-expr`"));
    }
    let lists = samples.iter().map(|sample| sample.items).collect();
    let items = Items { lists, declared, are_partial: samples.iter().any(|sample| sample.is_partial) };
    let mut first_refusal = None;
    for candidate in candidates(cx, list, &items) {
        let Err(refusal) = ensure_serves(cx, &candidate.keying, samples) else { return Ok(candidate) };
        // That some attribute is optional says nothing to someone who did not choose it.
        let is_about_an_optional_attribute =
            refusal.code == Code::NoKey && matches!(candidate.keying, Keying::Fields(_));
        if first_refusal.is_none() && !is_about_an_optional_attribute {
            first_refusal = Some(refusal);
        }
    }
    Err(first_refusal.unwrap_or_else(|| no_key(cx, list, samples)))
}

pub fn ensure_serves(cx: &Context<'_>, keying: &Keying<'_>, samples: &[KeySample<'_>]) -> Decided<()> {
    for &KeySample { module_instance, items, need, is_partial } in samples {
        // A default in the expression would stand in for an attribute that the state merely does not show.
        let may_miss_a_part = is_partial
            && matches!(keying, Keying::Expression(key) if key.reads_the_item())
            && items.iter().any(|item| !item.is_primitive());
        let flaw = match keying.keys(cx, module_instance, items) {
            _ if may_miss_a_part => {
                KeyFlaw::Unknown(Cause::Unsupported("items that a state shows only in part".into()))
            }
            Ok(_) => continue,
            Err(flaw) => flaw,
        };
        let name = keying.describe();
        return Err(match (flaw, need) {
            (KeyFlaw::Secret, _) => sensitive_refusal(&format!("the key ({name})")),
            (KeyFlaw::Unknown(cause), _)
                if cause.is_known_after_apply() || may_miss_a_part || need == Need::Required =>
            {
                refusal_for(cx, module_instance, "the keys depend", &cause)
            }
            (KeyFlaw::Unknown(_), _) | (_, Need::SwitchedOff) => continue,
            (KeyFlaw::Unfit, _) => {
                let deployment = cx.describe(module_instance);
                let why = format!("the key ({name}) is missing, null or no plain value for some item in {deployment}");
                Refusal::new(Code::NoKey, why, format!("choose another with {CHOOSE_ONE}"))
            }
            (KeyFlaw::Duplicate(key), _) => {
                let (key, deployment) = (quote(&key), cx.describe(module_instance));
                let why =
                    format!("the key ({name}) has the duplicate {key} in {deployment}, so instances would be lost");
                let next = format!("make the items distinct, or choose a key with {CHOOSE_ONE}");
                Refusal::new(Code::DuplicateKey, why, next)
            }
        });
    }
    Ok(())
}

fn no_key(cx: &Context<'_>, list: &ListInUse<'_>, samples: &[KeySample<'_>]) -> Refusal {
    let block = list.blocks.first().map(ToString::to_string).unwrap_or_default();
    let items = || samples.iter().flat_map(|sample| sample.items);
    if items().next().is_none() && list.reads.iter().all(|read| read.field.is_empty()) {
        let next = format!("name one with `--key {block}=ATTR`, or give the list a type such as `list(string)`");
        return Refusal::new(Code::NoKey, "no item and no declared type shows what could serve as a key", next);
    }
    if items().any(is_a_document) {
        let why = "its items are long texts that hold no name, and as keys they would replace an object at any edit";
        return Refusal::new(Code::NoKey, why, format!("pick a lasting part of each with `--key-expr {block}=EXPR`"));
    }
    let unknown = samples
        .iter()
        .find_map(|sample| Some((sample.module_instance, sample.items.iter().find_map(Value::deep_cause)?)));
    if let Some((module_instance, cause)) = unknown {
        return refusal_for(cx, module_instance, "the keys depend", cause);
    }
    let why = "no attribute names the items, and the others would make no key that lasts";
    Refusal::new(Code::NoKey, why, format!("give each item a `name`, or choose a key with `--key {block}=ATTR[,ATTR]`"))
}

/// `what` starts the sentence, as in "the list".
pub fn sensitive_refusal(what: &str) -> Refusal {
    let why = format!("{what} is sensitive or ephemeral, which `for_each` refuses and an address would reveal");
    let next = "keep the secrets in an attribute, beside a name that is not sensitive, and run again";
    Refusal::new(Code::SensitiveKey, why, next)
}
