//! A family's key, with the keys that it gives in each deployment. The later stages read nothing else of the list.

use super::choice::{KeySample, choose_keying, ensure_serves, sensitive_refusal};
use super::conventions::names_ids;
use super::keying::{KeyFlaw, Keying};
use super::list_shape::ListShape;
use super::sample::{Need, Sample, items_of};
use super::sample_policy::{accept_sample, ensure_some_list_is_seen};
use crate::change::{Assumptions, Code, Decided, Refusal};
use crate::codemods::rekey::recognise::{Family, Member};
use crate::codemods::shared::unknown::{assume_defaults_are_deployed, refusal_for, skip_or_refuse};
use crate::codemods::shared::{Context, ensure_few_items};
use crate::eval::part_at;
use crate::eval::value::{Marks, Type, Value};
use crate::instance::Instance;
use crate::model::references::Use;
use crate::syntax::Expr;
use foldhash::HashMap;
use std::rc::Rc;

pub struct KeyPlan {
    pub shape: ListShape,
    /// One for each module instance.
    pub samples: Vec<Sample>,
    pub keying: Keying,
    /// Whether the key's own type is string, so that it equals `each.key`.
    pub key_is_text: bool,
    pub assumptions: Assumptions,
    /// The position in `samples` of each module instance.
    by_serial: HashMap<usize, usize>,
}

impl KeyPlan {
    pub fn make<'a>(cx: &Context<'a>, family: &Family<'a>) -> Decided<Self> {
        let values: Vec<Value> =
            cx.module_instances().iter().map(|own| cx.eval.value(own, family.collection)).collect();
        ensure_few_items(values.iter().map(Value::width))?;
        if values.iter().any(Value::is_secret) {
            return Err(sensitive_refusal("the list"));
        }
        let shape = ListShape::of(cx, family, &values);

        let (mut samples, mut assumptions) = (Vec::new(), Assumptions::default());
        for (module_instance, value) in cx.module_instances().iter().zip(values) {
            let sample = Sample::take(cx, family, shape, module_instance, value);
            accept_sample(cx, shape, &sample, &mut assumptions)?;
            samples.push(sample);
        }
        ensure_few_items(samples.iter().map(|sample| sample.items().map_or(0, <[Value]>::len)))?;
        ensure_some_list_is_seen(cx, &samples, &mut assumptions)?;

        let keying = choose_key(cx, family, shape, &samples)?;
        for sample in &mut samples {
            sample.keys = keys_of(cx, &keying, sample, &mut assumptions)?;
        }
        let key_is_text = key_is_text(&keying, &samples);
        let by_serial = samples.iter().map(|sample| sample.module_instance.serial).zip(0..).collect();
        Ok(Self { shape, samples, keying, key_is_text, assumptions, by_serial })
    }

    /// The keys in a deployment, or those that a module determines for all its callers.
    pub fn keys_at(
        &self,
        cx: &Context<'_>,
        family: &Family<'_>,
        module_instance: &Rc<Instance>,
    ) -> Option<Vec<String>> {
        if let Some(position) = self.by_serial.get(&module_instance.serial) {
            return self.samples[*position].keys.clone();
        }
        let items = items_of(&cx.eval.value(module_instance, family.collection))?;
        self.keying.keys(&items).ok().map(|(keys, _)| keys)
    }

    /// The key at a position, if all module instances that pass `filter` agree on it.
    pub fn literal_key(&self, position: usize, filter: impl Fn(&Instance) -> bool) -> Option<&str> {
        let mut found = None;
        for sample in self.samples.iter().filter(|sample| filter(&sample.module_instance)) {
            if sample.need.is_off() && sample.keys.is_none() {
                continue;
            }
            let Some(key) = sample.keys.as_ref()?.get(position) else { continue };
            if found.is_some_and(|other| other != key) {
                return None;
            }
            found = Some(key.as_str());
        }
        found
    }

    pub fn note_on_state(&self) -> Option<String> {
        let note = "the keys are read from the state, which is right unless the provider changed how they are spelled";
        if self.samples.iter().any(|sample| sample.is_from_state) { Some(note.to_owned()) } else { None }
    }
}

fn choose_key<'a>(cx: &Context<'a>, family: &Family<'a>, shape: ListShape, samples: &[Sample]) -> Decided<Keying> {
    // What the module shows with its inputs unknown holds for any caller.
    let for_any_caller = cx.eval.with_unknown_inputs(cx.id);
    let own = cx.eval.value(&for_any_caller, family.collection);
    let own_items = items_of(&own).unwrap_or_default();
    let mut known = Vec::new();
    for sample in samples {
        if let Some(items) = sample.items() {
            known.push(KeySample { module_instance: &sample.module_instance, items, need: sample.need });
        }
    }
    known.push(KeySample { module_instance: &for_any_caller, items: &own_items, need: Need::SwitchedOff });
    if shape.is_map {
        ensure_serves(cx, &Keying::MapKey, &known)?;
        return Ok(Keying::MapKey);
    }

    let values = samples.iter().map(|sample| &sample.value).chain([&own]);
    let declared = values.map(Value::item_type).find(|ty| *ty != Type::Any).unwrap_or(Type::Any);
    let blocks: Vec<_> = family.members().iter().map(Member::address).collect();
    let keying = choose_keying(cx, &blocks, &known, &declared)?;
    if keying != Keying::Item {
        return Ok(keying);
    }
    let is_named_for_ids = family.collection.without_parentheses().member().is_some_and(|(_, name)| names_ids(name));
    if is_named_for_ids && known.iter().all(|sample| sample.items.is_empty()) {
        let why =
            "no deployment shows an item, and by its name the list holds ids, which are often not known until apply";
        return Err(Refusal::new(Code::NoKey, why, "let callers pass a map from names to ids, and count that"));
    }
    // A provider may have stored a number as a string.
    let may_be_numbers = samples.iter().any(|sample| sample.is_from_state) && !shape.all_strings;
    // `toset` would drop a repeated item in silence, where a loop stops the plan.
    let must_not_repeat = own.deep_cause().is_some() && would_hide_a_repeat(cx, family);
    Ok(if may_be_numbers || must_not_repeat { Keying::ItemAsText } else { Keying::Item })
}

/// Whether dropping a repeated item from a list that we have not seen would change a value, with no guard to stop it.
fn would_hide_a_repeat<'a>(cx: &Context<'a>, family: &Family<'a>) -> bool {
    let reads_its_item = |place: &Use<'a>| {
        let lookup = place.unwrapped().parent().and_then(Expr::as_index);
        lookup.is_some_and(|(list, _)| cx.module.same(list, family.collection))
    };
    let counts_it = |place: &Use<'a>| place.last_step().passed_to("length").is_some();
    let shows_repeats = |member: &Member<'a>| {
        !cx.uses.repetition_in(member.address()).iter().all(reads_its_item)
            || cx.uses.of_block(member.address()).iter().any(counts_it)
    };
    let (moved, unmoved): (Vec<_>, Vec<_>) = family.members().iter().partition(|member| member.address().needs_moves());
    let is_always_guarded = moved.iter().any(|member| member.switches.is_empty());
    !is_always_guarded && unmoved.into_iter().any(shows_repeats)
}

/// Returns `None` for a sample that may do without keys.
fn keys_of(
    cx: &Context<'_>,
    keying: &Keying,
    sample: &Sample,
    assumptions: &mut Assumptions,
) -> Decided<Option<Vec<String>>> {
    let Some(items) = sample.items() else { return Ok(None) };
    let module_instance = &sample.module_instance;
    match keying.keys(items) {
        Ok((keys, marks)) => {
            if (marks | sample.value.marks).contains(Marks::UNCONFIRMED) && !sample.is_from_state {
                assume_defaults_are_deployed(cx, module_instance, assumptions);
            }
            Ok(Some(keys))
        }
        Err(KeyFlaw::Unknown(cause)) if sample.need == Need::NotDeployed => {
            skip_or_refuse(
                cx,
                module_instance,
                refusal_for(cx, module_instance, "the keys depend", &cause),
                assumptions,
            )?;
            Ok(None)
        }
        Err(_) => Ok(None),
    }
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
