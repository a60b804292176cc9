//! What a family's list holds in each deployment.

use super::doubt::{Assumptions, refusal_for, replaced};
use super::family::{Family, Member};
use super::keying::{Flaw, KeySample, Keying, Need, names_ids, sensitive};
use super::placement::ensure_few_items;
use super::state_check;
use crate::change::{Code, Decided, Refusal};
use crate::codemods::Context;
use crate::codemods::switch::Guard;
use crate::eval::part_at;
use crate::eval::value::{Cause, Marks, Type, Value};
use crate::instance::Instance;
use crate::model::workspace::DeploymentKind;
use foldhash::HashMap;
use std::rc::Rc;

/// What the list's type allows.
#[derive(Clone, Copy)]
pub struct Shape {
    pub is_map: bool,
    /// As where a map's default is `[]`.
    pub may_be_list: bool,
    /// In every deployment.
    pub is_set: bool,
    /// So that it may have no positions until it is made a list.
    pub may_be_set: bool,
    pub all_strings: bool,
    /// No conversion to a list can change an item.
    pub has_one_type: bool,
}

pub struct Sample {
    pub site: Rc<Instance>,
    pub value: Value,
    /// The keys, for a map. Nothing where they are not known and need not be.
    pub items: Option<Vec<Value>>,
    pub keys: Option<Vec<String>>,
    pub need: Need,
    pub is_from_state: bool,
}

pub struct Evidence {
    pub shape: Shape,
    pub samples: Vec<Sample>,
    pub keying: Keying,
    /// Whether the key's own type is string, so that it equals `each.key`.
    pub key_is_text: bool,
    pub assumptions: Assumptions,
    /// The position in `samples` of each instance.
    by_serial: HashMap<usize, usize>,
}

/// Whether the guards are sure to give no instances.
pub fn is_off(cx: &Context<'_>, site: &Rc<Instance>, guards: &[Guard<'_>]) -> bool {
    site.is_switched_off || is_guarded_off(cx, site, guards)
}

fn is_guarded_off(cx: &Context<'_>, site: &Rc<Instance>, guards: &[Guard<'_>]) -> bool {
    guards.iter().any(|guard| {
        let condition = cx.eval.value(site, guard.condition);
        condition.to_bool() == Ok(!guard.on_when) && !condition.marks.contains(Marks::UNCONFIRMED)
    })
}

/// The items of a list or the keys of a map, each with the marks of the whole.
pub fn items_of(value: &Value) -> Option<Vec<Value>> {
    let items: Vec<Value> = match value.as_entries() {
        Some(entries) => entries.keys().map(|key| key.as_str().into()).collect(),
        None if value.is_null() => Vec::new(),
        None => value.as_items()?.to_vec(),
    };
    Some(items.into_iter().map(|item| item.marked(value.marks)).collect())
}

impl Shape {
    fn of(values: &[&Value], is_map: bool, is_indexed: bool) -> Self {
        let types: Vec<Type> = values.iter().filter(|value| !value.is_null()).map(|value| value.ty()).collect();
        let has_one_type = |ty: &Type| {
            let parts = ty.parts();
            *ty != Type::Any && parts.iter().all(|part| part.is_exact() && *part == parts[0])
        };
        Self {
            is_map: is_map || types.iter().any(Type::is_keyed),
            may_be_list: values.iter().any(|value| value.as_items().is_some()),
            is_set: !types.is_empty() && types.iter().all(|ty| matches!(ty, Type::Set(_))),
            may_be_set: !is_indexed
                && values.iter().any(|value| {
                    !value.is_null()
                        && (value.marks.contains(Marks::FROM_STATE) || matches!(value.ty(), Type::Set(_) | Type::Any))
                }),
            all_strings: types
                .iter()
                .all(|ty| *ty != Type::Any && ty.parts().iter().all(|part| **part == Type::String)),
            has_one_type: types.iter().all(|ty| has_one_type(ty) || matches!(ty, Type::Set(_))),
        }
    }
}

impl Evidence {
    pub fn gather<'a>(cx: &Context<'a>, family: &Family<'a>) -> Decided<Self> {
        let values: Vec<(Rc<Instance>, Value)> =
            cx.sites().iter().map(|site| (Rc::clone(site), cx.eval.value(site, family.collection))).collect();
        ensure_few_items(values.iter().map(|(_, value)| value.width()))?;
        let shape =
            Shape::of(&values.iter().map(|(_, value)| value).collect::<Vec<_>>(), family.is_map, family.is_indexed(cx));
        if values.iter().any(|(_, value)| value.is_secret()) {
            return Err(sensitive("the list"));
        }
        let mut assumptions = Assumptions::default();
        let mut samples = Vec::new();
        for (site, value) in values {
            samples.push(sample(cx, family, shape, site, value, &mut assumptions)?);
        }
        ensure_few_items(samples.iter().map(|sample| sample.items.as_ref().map_or(0, Vec::len)))?;
        // With every deployment switched off and no list in sight, we would convert blind.
        if let Some(first) =
            samples.first().filter(|_| samples.iter().all(|sample| sample.need.is_off() && sample.items.is_none()))
            && let Some(cause) = first.value.cause()
        {
            assumptions.excuse(cx, &first.site, refusal_for(cx, &first.site, "the list depends", cause))?;
        }
        let keying = choose_key(cx, family, shape, &samples)?;
        for sample in &mut samples {
            match sample.items.as_deref().map(|items| keying.keys(items)) {
                Some(Ok((keys, marks))) => {
                    if (marks | sample.value.marks).contains(Marks::UNCONFIRMED) && !sample.is_from_state {
                        assumptions.trust_defaults(cx, &sample.site);
                    }
                    sample.keys = Some(keys);
                }
                Some(Err(Flaw::Unknown(cause))) if sample.need == Need::Excusable => {
                    assumptions.excuse(cx, &sample.site, refusal_for(cx, &sample.site, "the keys depend", &cause))?;
                }
                _ => {}
            }
        }
        let key_is_text = key_is_text(&keying, &samples);
        let by_serial = samples.iter().enumerate().map(|(at, sample)| (sample.site.serial, at)).collect();
        Ok(Self { shape, samples, keying, key_is_text, assumptions, by_serial })
    }

    /// The keys in a deployment, or those that a module fixes for all its callers.
    pub fn keys_at(&self, cx: &Context<'_>, family: &Family<'_>, site: &Rc<Instance>) -> Option<Vec<String>> {
        if let Some(at) = self.by_serial.get(&site.serial) {
            return self.samples[*at].keys.clone();
        }
        self.keying.keys(&items_of(&cx.eval.value(site, family.collection))?).ok().map(|(keys, _)| keys)
    }

    /// The key at a position, if the deployments that pass `filter` agree on it.
    pub fn literal_key(&self, position: usize, filter: impl Fn(&Instance) -> bool) -> Option<&str> {
        let mut found = None;
        for sample in self
            .samples
            .iter()
            .filter(|sample| filter(&sample.site) && (!sample.need.is_off() || sample.keys.is_some()))
        {
            if let Some(key) = sample.keys.as_ref()?.get(position)
                && found.replace(key.as_str()).is_some_and(|other| other != key)
            {
                return None;
            }
        }
        found
    }

    /// Refuses unless the member's `max(…)` or arithmetic gives the list's length everywhere.
    pub fn check_count(&self, cx: &Context<'_>, member: &Member<'_>, assumptions: &mut Assumptions) -> Decided<()> {
        let Some((count, list)) = member.walk.assumed_count else { return Ok(()) };
        let list_text = cx.quote_list(list.span);
        let mismatch = |why: String| {
            Refusal::new(
                Code::CountNotALength,
                why,
                "build one list with an item for each instance, count that, and run again",
            )
        };
        let mut is_shown = count.call("max").or(count.call("min")).is_some();
        for sample in self.samples.iter().filter(|sample| !is_off(cx, &sample.site, &member.guards)) {
            let Some(items) = &sample.items else { continue };
            let actual = cx.eval.value(&sample.site, count);
            match (actual.to_index(), actual.cause()) {
                (Ok(number), _) if number == items.len() => is_shown |= number > 0,
                // That an empty default stays empty is just what is being assumed.
                (_, Some(Cause::EmptyDefault(_) | Cause::ZeroCountDefault(_))) => {}
                (_, Some(_)) if sample.is_from_state && count.call("max").is_some() => {}
                (_, Some(cause)) => {
                    assumptions.excuse(cx, &sample.site, refusal_for(cx, &sample.site, "the count depends", cause))?
                }
                _ => {
                    return Err(mismatch(format!(
                        "the count is not the length of {list_text} in {}",
                        cx.describe(&sample.site)
                    )));
                }
            }
        }
        if !is_shown {
            return Err(mismatch(format!("nothing shows that the count is the length of {list_text}")));
        }
        let why = format!("the count equals the length of {list_text} only for today's inputs");
        let refusal = Refusal::new(Code::CountAssumed, why, "pass `--unsafe` if it always will");
        assumptions.add(refusal, format!("the count always equals the length of {list_text}"));
        Ok(())
    }
}

fn sample<'a>(
    cx: &Context<'a>,
    family: &Family<'a>,
    shape: Shape,
    site: Rc<Instance>,
    value: Value,
    assumptions: &mut Assumptions,
) -> Decided<Sample> {
    let is_real = cx
        .eval
        .deployment_of(&site)
        .is_some_and(|deployment| !matches!(deployment.kind, DeploymentKind::Public | DeploymentKind::Example));
    let need = match family.members().iter().all(|member| is_guarded_off(cx, &site, &member.guards)) {
        true => Need::Optional,
        false if site.is_switched_off => Need::Idle,
        false if is_real => Need::Required,
        false => Need::Excusable,
    };
    if let Some(replacement) =
        cx.eval.deployment_of(&site).and_then(|deployment| deployment.overlay.replacement.as_ref())
    {
        return Err(replaced(cx, &site, replacement));
    }
    let is_list_among_maps = shape.is_map && !need.is_off() && value.as_items().is_some_and(|items| !items.is_empty());
    if is_list_among_maps || (value.is_primitive() && need.is_off()) {
        let why = format!("what it counts is of another kind in {} than elsewhere", cx.describe(&site));
        return Err(Refusal::new(Code::MixedTypes, why, "give it one type, with `[]` or `{}` for none, and run again"));
    }
    if value.is_primitive() {
        let why = format!("what it counts is no list in {}", cx.describe(&site));
        let next = "if that came from `--var` or `TF_VAR_`, give the variable a type: without one the engine takes the text for a string";
        return Err(Refusal::new(Code::CountNotALength, why, next));
    }
    let mut items = items_of(&value);
    let mut cause = value.cause().cloned();
    if items.as_ref().is_some_and(Vec::is_empty) && value.marks.contains(Marks::BLANK) {
        (items, cause) = (None, Some(Cause::EmptyDefault(Default::default())));
    }
    let has_unknown_items = items.iter().flatten().any(|item| item.cause().is_some());
    let may_ask_state = (cause.is_some() || has_unknown_items)
        && !value.deep_cause().is_some_and(Cause::is_late)
        && !value.deep_marks().intersects(Marks::SECRET);
    let recorded = may_ask_state.then(|| state_check::recorded_items(cx, family, shape, &site, &value)).flatten();
    let is_from_state = recorded.is_some();
    let items = recorded.or(items);
    match cause.filter(|_| items.is_none()) {
        None => {}
        Some(Cause::EmptyDefault(name)) if name.is_empty() => {
            let why = format!(
                "the list is empty in {} only because of a blank default, which says nothing about what is deployed",
                cx.describe(&site)
            );
            assumptions.excuse(
                cx,
                &site,
                Refusal::new(Code::InputUnknown, why, "give the real inputs with `--var` or `--var-file`"),
            )?;
        }
        Some(cause) if cause.is_late() => return Err(refusal_for(cx, &site, "the list depends", &cause)),
        // Whoever would set the list may also turn the switch on.
        Some(Cause::Data(_) | Cause::Unsupported(_) | Cause::Workspace) if need.is_off() => {}
        Some(cause) => assumptions.excuse(cx, &site, refusal_for(cx, &site, "the list depends", &cause))?,
    }
    Ok(Sample { site, value, items, keys: None, need, is_from_state })
}

fn choose_key<'a>(cx: &Context<'a>, family: &Family<'a>, shape: Shape, samples: &[Sample]) -> Decided<Keying> {
    let open = cx.eval.open(cx.id);
    let own = cx.eval.value(&open, family.collection);
    let own_items = items_of(&own).unwrap_or_default();
    let known = samples.iter().filter_map(|sample| {
        Some(KeySample { site: &sample.site, items: sample.items.as_deref()?, need: sample.need })
    });
    let known: Vec<KeySample<'_>> =
        known.chain([KeySample { site: &open, items: &own_items, need: Need::Optional }]).collect();
    if shape.is_map {
        return Keying::MapKey.serves(cx, &known).map(|()| Keying::MapKey);
    }
    let is_named_for_ids = family.collection.bare().member().is_some_and(|(_, name)| names_ids(name));
    let declared = samples
        .iter()
        .map(|sample| &sample.value)
        .chain([&own])
        .map(|value| value.item_type())
        .find(|ty| *ty != Type::Any);
    let blocks: Vec<_> = family.members().iter().map(Member::block).collect();
    let keying = Keying::choose(cx, &blocks, &known, &declared.unwrap_or(Type::Any))?;
    if keying == Keying::Item && is_named_for_ids && known.iter().all(|sample| sample.items.is_empty()) {
        let why =
            "no deployment shows an item, and by its name the list holds ids, which are often not known until apply";
        return Err(Refusal::new(Code::NoKey, why, "let callers pass a map from names to ids, and count that"));
    }
    // A provider may have stored a number as a string.
    let may_be_numbers = samples.iter().any(|sample| sample.is_from_state) && !shape.all_strings;
    // `toset` would drop a repeated item in silence, where a loop stops the plan.
    let must_not_repeat = own.deep_cause().is_some() && family.has_unguarded_repeats(cx);
    Ok(if keying == Keying::Item && (may_be_numbers || must_not_repeat) { Keying::ItemAsText } else { keying })
}

fn key_is_text(keying: &Keying, samples: &[Sample]) -> bool {
    let field = match keying {
        Keying::Fields(fields) if fields.len() == 1 => &fields[0],
        other => return *other != Keying::ItemAsText,
    };
    let is_text = |item: Value| part_at(&item, field).is_ok_and(|key| key.ty() == Type::String);
    samples.iter().all(|sample| match sample.value.as_unknown() {
        Some(_) => is_text(sample.value.unknown_part(None)),
        None => sample.value.children().cloned().all(is_text),
    })
}
