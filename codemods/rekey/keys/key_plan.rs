//! A list's key, with the keys that it gives in each deployment. The later stages read nothing else of the list.

use super::alternatives::{agreed_keys, alternatives};
use super::keying::{Choice, KeyFlaw, Keying, list_name};
use super::list_key::choose_for_list;
use super::list_shape::ListShape;
use super::origins::{Site, Traced, names_in};
use super::sample::{Need, Sample, items_of};
use super::sampling::take_samples;
use crate::change::{Assumptions, Code, Decided, Refusal};
use crate::codemods::rekey::recognise::{CountedList, Pairs};
use crate::codemods::shared::Context;
use crate::codemods::shared::unknown::{assume_defaults_are_deployed, refusal_for, skip_or_refuse};
use crate::eval::part_at;
use crate::eval::value::{Cause, Marks, Type, Value};
use crate::instance::Instance;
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
        let choice = choose_for_list(cx, counted, shape, &samples, shared)?;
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
