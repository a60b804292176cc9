//! A list's key, with the keys that it gives in each deployment. The later stages read nothing else of the list.

use super::alternatives::{agreed_keys, alternatives};
use super::choice::{KeySample, choose_key, ensure_serves, sensitive_refusal};
use super::conventions::names_ids;
use super::given_key::key_given_for;
use super::item_reads::ListInUse;
use super::keying::{Choice, KeyFlaw, Keying, list_name};
use super::list_shape::{ListShape, is_indexed};
use super::origins::{Origin, Site, Traced};
use super::sample::{Need, Sample, items_of};
use super::sample_policy::{accept_sample, ensure_some_list_is_seen, would_hide_a_repeat};
use crate::change::{Assumptions, Code, Decided, Refusal};
use crate::codemods::rekey::recognise::{CountedList, Pairs, sources_of};
use crate::codemods::shared::unknown::{assume_defaults_are_deployed, refusal_for, skip_or_refuse};
use crate::codemods::shared::{Context, ensure_few_items};
use crate::eval::part_at;
use crate::eval::value::{Cause, Marks, Type, Value};
use crate::instance::Instance;
use crate::model::settings::ChosenKey;
use crate::syntax::{Expr, ExprKind};
use foldhash::HashMap;
use std::rc::Rc;

/// The attribute that holds an item's name in a list that carries names.
pub const NAME_FIELD: &str = "name";

/// The refusals for a list that the engine knows when it plans, though we do not.
const NOT_YET_KNOWN: [Code; 5] =
    [Code::InputUnknown, Code::WorkspaceUnknown, Code::NeedsState, Code::NotEvaluated, Code::UnknownUntilApply];

pub struct KeyPlan<'a> {
    pub shape: ListShape,
    /// One for each module instance.
    pub samples: Vec<Sample>,
    pub choice: Choice<'a>,
    /// Whether the key's own type is string, so that it equals `each.key`.
    pub key_is_text: bool,
    pub assumptions: Assumptions,
    /// The list whose items decide the moves, and how it gives the keys. For a list that is as long as the one whose
    /// keys it takes, that is the other one. Its own items then need no guard.
    pub keys_rest_on: (&'a Expr, Keying<'a>),
    /// Set if the items are named by where they come from. `choice` then says how to read those names once the list
    /// carries them.
    pub traced: Option<Rc<Traced<'a>>>,
    /// The position in `samples` of each module instance.
    by_serial: HashMap<usize, usize>,
}

impl<'a> KeyPlan<'a> {
    /// `shared` is the key of another list of the family. Without it, this list gets a key of its own.
    pub fn make(cx: &Context<'a>, counted: &CountedList<'a>, shared: Option<&Choice<'a>>) -> Decided<Self> {
        let with_what_is_known = Self::make_with(cx, counted, shared, |_| Vec::new());
        let Err(refusal) = &with_what_is_known else { return with_what_is_known };
        let alternatives_at = |module_instance: &Rc<Instance>| alternatives(cx, module_instance, counted.collection);
        if !NOT_YET_KNOWN.contains(&refusal.code)
            || cx.module_instances().iter().all(|own| alternatives_at(own).is_empty())
        {
            return with_what_is_known;
        }
        // Naming the workspace or the input helps in any case, so that is what a refusal says.
        Self::make_with(cx, counted, shared, alternatives_at).or(with_what_is_known)
    }

    fn make_with(
        cx: &Context<'a>,
        counted: &CountedList<'a>,
        shared: Option<&Choice<'a>>,
        alternatives_at: impl Fn(&Rc<Instance>) -> Vec<Value>,
    ) -> Decided<Self> {
        let mut assumptions = Assumptions::default();
        let (shape, mut samples) = take_samples(cx, counted, alternatives_at, &mut assumptions)?;
        let choice = choose(cx, counted, shape, &samples, shared)?;
        for sample in &mut samples {
            sample.keys = keys_of(cx, &choice.keying, sample, &mut assumptions)?;
            let Sample { module_instance, alternatives, .. } = sample;
            if !alternatives.is_empty() && agreed_keys(cx, module_instance, &choice.keying, alternatives).is_none() {
                let why = "the lists that may be picked differ at some index";
                return Err(Refusal::new(
                    Code::DeploymentsDisagree,
                    why,
                    "declare the deployments in `.tfcodemod.toml`",
                ));
            }
        }
        if choice.is_a_judgement {
            assume_unique_for_unseen_callers(cx, &choice.keying, &samples, &mut assumptions);
        }
        Ok(Self {
            key_is_text: key_is_text(&choice.keying, &samples),
            keys_rest_on: keys_rest_on(cx, counted.collection, &choice.keying, &samples),
            by_serial: samples.iter().map(|sample| sample.module_instance.serial).zip(0..).collect(),
            shape,
            samples,
            choice,
            assumptions,
            traced: None,
        })
    }

    /// The plan for a list whose items are unknown, but have names.
    pub fn named(cx: &Context<'a>, counted: &CountedList<'a>, traced: &Rc<Traced<'a>>) -> Decided<Self> {
        let mut assumptions = traced.assumptions.clone();
        let (shape, mut samples) = take_samples(cx, counted, |_| Vec::new(), &mut assumptions).map_err(|refusal| {
            // The ids are no obstacle here, so it helps more to hear what hides the names.
            let names = |own| names_in(cx, &traced.origin, own, Need::NotDeployed, &mut Assumptions::default());
            cx.module_instances().iter().find_map(|own| names(own).err()).unwrap_or(refusal)
        })?;
        for sample in &mut samples {
            sample.keys = names_in(cx, &traced.origin, &sample.module_instance, sample.need, &mut assumptions)?;
            if let Some(keys) = &sample.keys
                && sample.value.as_items().is_none_or(|items| items.len() != keys.len())
            {
                let cause = sample.value.cause().cloned().unwrap_or(Cause::Unsupported("a list within it".into()));
                return Err(refusal_for(cx, &sample.module_instance, "the list depends", &cause));
            }
        }
        let keying = Keying::Fields(vec![vec![NAME_FIELD.to_owned()]]);
        Ok(Self {
            key_is_text: true,
            keys_rest_on: (counted.collection, keying.clone()),
            by_serial: samples.iter().map(|sample| sample.module_instance.serial).zip(0..).collect(),
            shape,
            samples,
            choice: Choice::by_name(
                keying,
                "the items themselves are not known, so each is named by where it comes from",
            ),
            assumptions,
            traced: Some(Rc::clone(traced)),
        })
    }

    /// As in "keyed by the item itself".
    pub fn describe_key(&self) -> String {
        match (&self.traced, Pairs::of(self.keys_rest_on.0)) {
            (Some(traced), _) => traced.origin.describe(),
            (None, Some(Pairs([outer, inner]))) => {
                format!("each pair from {} and {}", list_name(outer), list_name(inner))
            }
            (None, None) => self.keying().describe(),
        }
    }

    pub fn keying(&self) -> &Keying<'a> {
        &self.choice.keying
    }

    /// The keys in a deployment, or those that a module determines for all its callers.
    pub fn keys_at(&self, cx: &Context<'_>, module_instance: &Rc<Instance>) -> Option<Vec<String>> {
        if let Some(position) = self.by_serial.get(&module_instance.serial) {
            return self.samples[*position].keys.clone();
        }
        if let Some(traced) = &self.traced {
            let (names, _) = traced.origin.names(cx, &Site::of(module_instance)).ok()?;
            return Some(
                Keying::Item.keys(cx, module_instance, &Vec::from_iter(names.into_iter().map(Value::from))).ok()?.0,
            );
        }
        let (list, keying) = &self.keys_rest_on;
        let value = cx.eval.value(module_instance, list);
        if value.as_unknown().is_some() && self.samples.iter().any(|sample| !sample.alternatives.is_empty()) {
            return agreed_keys(cx, module_instance, keying, &alternatives(cx, module_instance, list));
        }
        let items = items_of(&value)?;
        keying.keys(cx, module_instance, &items).ok().map(|(keys, _)| keys)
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

/// What the list holds in each module instance.
fn take_samples<'a>(
    cx: &Context<'a>,
    counted: &CountedList<'a>,
    alternatives_at: impl Fn(&Rc<Instance>) -> Vec<Value>,
    assumptions: &mut Assumptions,
) -> Decided<(ListShape, Vec<Sample>)> {
    let alternatives: Vec<Vec<Value>> = cx.module_instances().iter().map(alternatives_at).collect();
    let value = |(own, lists): (_, &Vec<Value>)| {
        lists.first().cloned().unwrap_or_else(|| cx.eval.value(own, counted.collection))
    };
    let values: Vec<Value> = cx.module_instances().iter().zip(&alternatives).map(value).collect();
    ensure_few_items(values.iter().map(Value::width))?;
    if values.iter().any(Value::is_secret) {
        return Err(sensitive_refusal("the list"));
    }
    let shape = ListShape::of(cx, counted, &[values.clone(), alternatives.concat()].concat());
    // Only an old provider gives as a list what we take for a set, and then in another order.
    if shape.has_unknown_parts && is_indexed(cx, counted) {
        let why = "it indexes what today's provider gives as a set, so it was written for one that knows the items only after apply";
        return Err(Refusal::new(
            Code::UnknownUntilApply,
            why,
            "upgrade the provider, index `tolist(…)`, and run again",
        ));
    }

    let mut samples = Vec::new();
    for ((module_instance, value), alternatives) in cx.module_instances().iter().zip(values).zip(alternatives) {
        let sample = Sample::take(cx, counted, shape, module_instance, value, alternatives);
        accept_sample(cx, counted, shape, &sample, assumptions)?;
        samples.push(sample);
    }
    ensure_few_items(samples.iter().map(|sample| sample.items().map_or(0, <[Value]>::len)))?;
    ensure_some_list_is_seen(cx, &samples, assumptions)?;
    Ok((shape, samples))
}

fn choose<'a>(
    cx: &Context<'a>,
    counted: &CountedList<'a>,
    shape: ListShape,
    samples: &[Sample],
    shared: Option<&Choice<'a>>,
) -> Decided<Choice<'a>> {
    // What the module shows with its inputs unknown holds for any caller.
    let for_any_caller = cx.eval.with_unknown_inputs(cx.id);
    let own = cx.eval.value(&for_any_caller, counted.collection);
    let own_items = items_of(&own).unwrap_or_default();
    let others: Vec<(&Sample, Vec<Value>)> = samples
        .iter()
        .flat_map(|sample| sample.alternatives.iter().skip(1).filter_map(move |list| Some((sample, items_of(list)?))))
        .collect();
    let mut known = Vec::new();
    for (Sample { module_instance, need, .. }, items) in &others {
        known.push(KeySample { module_instance, items, need: *need, is_partial: false });
    }
    for sample in samples {
        let Sample { module_instance, need, is_from_state, .. } = sample;
        if let Some(items) = sample.items() {
            known.push(KeySample { module_instance, items, need: *need, is_partial: *is_from_state });
        }
    }
    known.push(KeySample {
        module_instance: &for_any_caller,
        items: &own_items,
        need: Need::SwitchedOff,
        is_partial: false,
    });

    let list = ListInUse::counted(cx, counted, shape);
    if shape.is_map {
        if shared.is_some() || matches!(key_given_for(cx, &list.blocks), Some((_, ChosenKey::Expression(_)))) {
            let why = "it counts a map, which has keys of its own and can take no others";
            return Err(Refusal::new(Code::NoKey, why, "leave out its `--key-expr`, and run again"));
        }
        ensure_serves(cx, &Keying::MapKey, &known)?;
        return Ok(Choice::by_name(Keying::MapKey, "the map names its entries"));
    }
    if let Some(shared) = shared {
        ensure_serves(cx, &shared.keying, &known)?;
        return Ok(shared.clone());
    }

    let values = samples.iter().map(|sample| &sample.value).chain([&own]);
    let declared = values.map(Value::item_type).find(|ty| *ty != Type::Any).unwrap_or(Type::Any);
    let choice = choose_key(cx, &list, &known, &declared)?;
    if choice.keying != Keying::Item {
        return Ok(choice);
    }
    let is_named_for_ids = counted.collection.without_parentheses().member().is_some_and(|(_, name)| names_ids(name));
    let is_an_input = |sample: &Sample| sample.need == Need::Required && sample.items.is_err();
    if is_named_for_ids && !samples.iter().all(is_an_input) && known.iter().all(|sample| sample.items.is_empty()) {
        let why =
            "no deployment shows an item, and by its name the list holds ids, which are often not known until apply";
        return Err(Refusal::new(Code::NoKey, why, "let callers pass a map from names to ids, and count that"));
    }
    // A provider may have stored a number as a string.
    let may_be_numbers = samples.iter().any(|sample| sample.is_from_state) && !shape.all_strings;
    // `toset` would drop a repeated item in silence, where a loop stops the plan.
    let must_not_repeat = own.deep_cause().is_some() && would_hide_a_repeat(cx, counted);
    let needs_a_map = may_be_numbers || must_not_repeat || is_picked_from_mixed_items(cx, counted, samples);
    Ok(if needs_a_map { Choice { keying: Keying::ItemAsText, ..choice } } else { choice })
}

/// Whether the strings are picked from among numbers or bools, one of which the next edit may bring in.
fn is_picked_from_mixed_items<'a>(cx: &Context<'a>, counted: &CountedList<'a>, samples: &[Sample]) -> bool {
    let is_mixed = |source: &Expr, sample: &Sample| {
        let ty = cx.eval.value(&sample.module_instance, source).ty();
        let parts = ty.parts();
        parts.contains(&&Type::String) && parts.iter().any(|part| matches!(part, Type::Number | Type::Bool))
    };
    let mut untyped = samples.iter().filter(|sample| matches!(sample.value.ty(), Type::Tuple(_)));
    let sources = sources_of(cx.module, counted.collection);
    untyped.any(|sample| sources.iter().skip(1).any(|source| is_mixed(source, sample)))
}

fn assume_unique_for_unseen_callers(
    cx: &Context<'_>,
    keying: &Keying<'_>,
    samples: &[Sample],
    assumptions: &mut Assumptions,
) {
    let is_up_to_them = |sample: &Sample| {
        sample.keys.is_none() && cx.is_in_deployment(&sample.module_instance, |deployment| deployment.is_stand_in())
    };
    if samples.iter().any(is_up_to_them) {
        let key = keying.describe();
        let why = format!("no attribute names the items, and callers elsewhere may pass two with the same {key}");
        let refusal = Refusal::new(Code::NoKey, why, "choose a key with `--key`, or pass `--unsafe` if they never do");
        assumptions.add(refusal, format!("no caller passes two items with the same {key}"));
    }
}

fn keys_rest_on<'a>(
    cx: &Context<'a>,
    own: &'a Expr,
    keying: &Keying<'a>,
    samples: &[Sample],
) -> (&'a Expr, Keying<'a>) {
    let is_as_long_as = |list: &Expr| {
        let length = |sample: &Sample| items_of(&cx.eval.value(&sample.module_instance, list)).map(|items| items.len());
        samples.iter().all(|sample| sample.keys.as_ref().is_some_and(|keys| Some(keys.len()) == length(sample)))
    };
    match keying {
        Keying::InStep(list, theirs) if is_as_long_as(list) => (list, Keying::clone(theirs)),
        _ => (own, keying.clone()),
    }
}

/// Returns `None` for a sample that may do without keys.
fn keys_of(
    cx: &Context<'_>,
    keying: &Keying<'_>,
    sample: &Sample,
    assumptions: &mut Assumptions,
) -> Decided<Option<Vec<String>>> {
    let Some(items) = sample.items() else { return Ok(None) };
    let module_instance = &sample.module_instance;
    match keying.keys(cx, module_instance, items) {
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

fn key_is_text(keying: &Keying<'_>, samples: &[Sample]) -> bool {
    let field = match keying {
        Keying::Fields(fields) if fields.len() == 1 => &fields[0],
        Keying::Expression(key) => {
            return key.expr.call("join").is_some() || matches!(key.expr.kind, ExprKind::Template(_));
        }
        Keying::InStep(_, theirs) => return **theirs == Keying::Item,
        other => return *other != Keying::ItemAsText,
    };
    let is_text = |item: Value| part_at(&item, field).is_ok_and(|key| key.ty() == Type::String);
    samples.iter().all(|sample| match sample.value.as_unknown() {
        Some(_) => is_text(sample.value.unknown_part(None)),
        None => sample.value.children().cloned().all(is_text),
    })
}
