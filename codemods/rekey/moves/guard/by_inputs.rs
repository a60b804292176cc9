//! A condition that compares the inputs on which the keys rest, for keys that cannot be spelled in the holder.
//!
//! An input matters if the keys are no longer known without it. That is tried on each variable that they read, and on
//! each attribute within it, so a secret or a remark beside the keys stays out of the guard.

use super::guarded_keys::Check;
use super::seen::{Seen, SwitchState};
use crate::base::address::quote;
use crate::base::source::Word;
use crate::codemods::rekey::keys::{access, names_a_secret};
use crate::edit::literal;
use crate::eval::value::{Data, Marks, Type, Value};
use crate::instance::{Instance, ProbeInputs, Repetition};
use crate::model::module::Name;
use crate::model::workspace::variable_type;
use crate::syntax::parse_expr;
use std::collections::BTreeSet;
use std::rc::Rc;

/// A map with more keys is taken for a collection, whose entries are all tried together.
const MOST_ATTRIBUTES: usize = 40;

/// One step on the way to a part of a variable.
#[derive(Clone)]
enum Step {
    Attribute(Word),
    EachItem,
}

/// Returns `None` if the keys also rest on something else, such as a data source, or on a secret.
pub fn check(seen: &Seen<'_, '_>) -> Option<Check> {
    let mut tests = BTreeSet::new();
    for served in seen.served.values() {
        tests.insert(test_of(seen, &served.holder, SwitchState::AsTheyAre)?);
        // A block that is switched off may have its moves all the same, and may then be on with the same list.
        if served.has_an_idle_list {
            tests.extend(test_of(seen, &served.holder, SwitchState::AllOn));
        }
    }
    let condition = match Vec::from_iter(tests).as_slice() {
        [only] => only.clone(),
        all => format!("anytrue([\n{}])", all.iter().map(|test| format!("{test},\n")).collect::<String>()),
    };
    Some(Check { condition: condition.into(), table: None })
}

/// A condition that holds where the inputs that matter are the same as in this instance of the holder.
fn test_of(seen: &Seen<'_, '_>, holder: &Rc<Instance>, switches: SwitchState) -> Option<String> {
    let (eval, module) = (seen.cx.eval, seen.cx.workspace.module(holder.module));
    let input = |(name, _): (&str, _)| (Word::from(name), confirmed(eval.named(holder, &Name::Variable(name.into()))));
    let workspace = eval.workspace_name(holder).map(str::to_owned);
    let mut inputs = ProbeInputs { variables: module.variables().map(input).collect(), workspace };
    let probe = eval.probe(holder, inputs.clone());
    if !seen.has_the_keys_of(&probe, holder, switches) {
        return None;
    }
    let read = eval.variables_read(&probe);
    inputs.variables.retain(|name, _| read.contains(name));
    let mut search = Search { seen, holder, switches, inputs, has_untried_part: false };
    let mut tests = Vec::new();
    for name in &read {
        let ty = module.variable(name).and_then(variable_type)?;
        if let Some(needed) = search.needed(name, &[], &format!("var.{name}"), &ty) {
            tests.push(comparison(seen, holder, &needed)?);
        }
    }
    if !search.decides(ProbeInputs { workspace: None, ..search.inputs.clone() }) {
        tests.push(format!("terraform.workspace == {}", quote(search.inputs.workspace.as_deref()?)));
    }
    if search.has_untried_part {
        return None;
    }
    match tests.as_slice() {
        // Only the files of a Terragrunt unit tell it from others, and a condition cannot name those.
        [] => None,
        [only] => Some(only.clone()),
        all => Some(format!("alltrue([\n{},\n])", all.join(",\n"))),
    }
}

/// The guard checks the value, so it no longer matters that it came from a default.
fn confirmed(mut value: Value) -> Value {
    value.marks -= Marks::UNCONFIRMED | Marks::BLANK;
    value
}

struct Search<'s, 'a> {
    seen: &'s Seen<'s, 'a>,
    holder: &'s Rc<Instance>,
    switches: SwitchState,
    /// What is found not to matter stays unknown here.
    inputs: ProbeInputs,
    /// Some part has attributes that could not be tried one by one, so it may hold anything.
    has_untried_part: bool,
}

impl Search<'_, '_> {
    /// Whether these inputs alone give the keys that we saw.
    fn decides(&self, inputs: ProbeInputs) -> bool {
        self.seen.has_the_keys_of(&self.seen.cx.eval.probe(self.holder, inputs), self.holder, self.switches)
    }

    /// An expression for all that matters of the part that `text` spells, if any of it does.
    fn needed(&mut self, variable: &Word, part: &[Step], text: &str, ty: &Type) -> Option<String> {
        let mut fewer = self.inputs.clone();
        fewer.variables.entry(variable.clone()).and_modify(|value| *value = forgotten(value, part, ty));
        if self.decides(fewer.clone()) {
            self.inputs = fewer;
            return None;
        }
        Some(self.narrowed(variable, part, text, ty))
    }

    /// The same for a part that is known to matter: it tries the attributes and items within it.
    fn narrowed(&mut self, variable: &Word, part: &[Step], text: &str, ty: &Type) -> String {
        let values = self.inputs.variables.get(variable).map_or_else(Vec::new, |value| values_at(value, part));
        let names: BTreeSet<&Word> =
            values.iter().filter_map(Value::as_entries).flat_map(|entries| entries.keys()).collect();
        let all = |test: fn(&Value) -> bool| !values.is_empty() && values.iter().all(test);
        let is_keyed = all(|value| value.as_entries().is_some());
        let is_a_map_of_objects = matches!(ty, Type::Map(item) if matches!(**item, Type::Object(_)));
        if is_keyed && !is_a_map_of_objects && names.len() <= MOST_ATTRIBUTES {
            return self.attributes(variable, part, text, ty, &names);
        }
        // The order of a set rests on all of each item.
        if !is_keyed && !all(|value| value.as_items().is_some() && !value.is_set()) {
            self.has_untried_part |= values.iter().any(has_attributes);
            return text.to_owned();
        }
        let item = match part.iter().filter(|step| matches!(step, Step::EachItem)).count() {
            0 => "item".to_owned(),
            depth => format!("item{}", depth + 1),
        };
        match self.narrowed(variable, &[part, &[Step::EachItem]].concat(), &item, &ty.part(None)) {
            whole if whole == item => text.to_owned(),
            needed if is_keyed => format!("{{ for key, {item} in {text} : key => {needed} }}"),
            needed => format!("[for {item} in {text} : {needed}]"),
        }
    }

    /// The same for an object, whose attributes are tried one by one.
    fn attributes(&mut self, variable: &Word, part: &[Step], text: &str, ty: &Type, names: &BTreeSet<&Word>) -> String {
        let (mut needed, mut is_whole) = (Vec::new(), true);
        let is_declared = matches!(ty, Type::Object(_));
        for &name in names {
            let spelled = format!("{text}{}", access(&[name.to_string()]));
            let own = self.needed(
                variable,
                &[part, &[Step::Attribute(name.clone())]].concat(),
                &spelled,
                &ty.part(Some(name)),
            );
            is_whole &= own.as_ref() == Some(&spelled);
            needed.extend(own.map(|own| if is_declared { own } else { format!("try({own}, null)") }));
        }
        if is_whole {
            return text.to_owned();
        }
        match needed.as_slice() {
            // Without a type, another deployment may have an attribute that takes the place of these.
            some if !is_declared => format!("[{}]", [&[format!("keys({text})")], some].concat().join(", ")),
            [] => format!("({text} == null)"),
            [only] => only.clone(),
            some => format!("[{}]", some.join(", ")),
        }
    }
}

fn values_at(value: &Value, part: &[Step]) -> Vec<Value> {
    match part.split_first() {
        None if value.is_null() => Vec::new(),
        None => vec![value.clone()],
        Some((Step::EachItem, rest)) => value.children().flat_map(|child| values_at(child, rest)).collect(),
        Some((Step::Attribute(name), rest)) => value
            .as_entries()
            .and_then(|entries| entries.get(name))
            .map_or_else(Vec::new, |entry| values_at(entry, rest)),
    }
}

fn has_attributes(value: &Value) -> bool {
    value.as_entries().is_some_and(|entries| !entries.is_empty()) || value.children().any(has_attributes)
}

/// The value with that part unknown. `ty` is the part's type.
fn forgotten(value: &Value, part: &[Step], ty: &Type) -> Value {
    match (part.split_first(), &value.data) {
        (None, _) => Value::unsupported("an input that the guard does not compare").typed(ty.without_defaults()),
        (Some((Step::EachItem, rest)), _) => value.map_children(|child| forgotten(child, rest, ty)),
        (Some((Step::Attribute(name), rest)), Data::Map(kind, entries)) => {
            let entry = |(own, entry): &(Word, Value)| {
                (own.clone(), if own == name { forgotten(entry, rest, ty) } else { entry.clone() })
            };
            Value::keyed(kind.clone(), entries.iter().map(entry)).marked(value.marks)
        }
        _ => value.clone(),
    }
}

/// `input == VALUE`, with the value that it has in this holder. Returns `None` if that might reveal a secret.
fn comparison(seen: &Seen<'_, '_>, holder: &Rc<Instance>, input: &str) -> Option<String> {
    let parsed = parse_expr(input).ok()?;
    let value = seen.cx.eval.eval(holder, &Repetition::Single, &parsed).ok()?;
    let is_named_like_a_secret = names_a_secret(input) || has_a_secret_name(&value);
    if value.deep_marks().intersects(Marks::SECRET | Marks::LOCATION)
        || (is_named_like_a_secret && !shows_in_keys(seen, &value))
    {
        return None;
    }
    // A list does not equal a tuple of the same items, but their JSON is the same.
    let test = if value.is_primitive() || value.is_null() {
        format!("{input} == {}", literal(&value)?)
    } else {
        format!("jsonencode({input}) == jsonencode({})", literal(&value)?)
    };
    // Another deployment may have null where this one has an object.
    Some(if Name::of(&parsed).is_some() { test } else { format!("try({test}, false)") })
}

fn has_a_secret_name(value: &Value) -> bool {
    value.as_entries().is_some_and(|entries| entries.keys().any(|name| names_a_secret(name)))
        || value.children().any(has_a_secret_name)
}

/// Whether each string in it stands in the moves anyway.
fn shows_in_keys(seen: &Seen<'_, '_>, value: &Value) -> bool {
    match value.as_str() {
        Some(text) => seen.longest.values().flatten().any(|key| key.contains(text)),
        None => value.children().all(|child| shows_in_keys(seen, child)),
    }
}
