//! A condition that compares the inputs on which the keys rest, for keys that cannot be spelled in the holder.
//!
//! An input matters if the keys are no longer known without it. That is tried on each variable that they read, and on
//! each attribute that its type declares, so a secret or a remark beside the keys stays out of the guard.

use super::Check;
use super::seen::Seen;
use crate::codemods::rekey::{access, names_a_secret};
use crate::edit::literal;
use crate::instance::{Instance, ProbeInputs, Repetition};
use crate::module::Name;
use crate::source::Word;
use crate::syntax::parse_expr;
use crate::value::{Marks, Type, Value};
use crate::workspace::variable_type;
use std::collections::BTreeSet;
use std::rc::Rc;

/// The attributes that lead to a part of a variable. Lists and maps on the way are passed through.
type Part = Vec<Word>;

/// Nothing if the keys also rest on something else, such as a data source, or on a secret.
pub fn check(seen: &Seen<'_, '_>) -> Option<Check> {
    let tests = seen.served.values().map(|served| test_of(seen, &served.holder));
    let tests: BTreeSet<String> = tests.collect::<Option<_>>()?;
    let condition = match Vec::from_iter(tests).as_slice() {
        [only] if !only.contains('\n') => only.clone(),
        all => format!("anytrue([\n{}])", all.iter().map(|test| format!("{test},\n")).collect::<String>()),
    };
    Some(Check { condition: condition.into(), table: None })
}

/// What is true if the holder has the inputs that it has here, as far as they matter.
fn test_of(seen: &Seen<'_, '_>, holder: &Rc<Instance>) -> Option<String> {
    let (eval, module) = (seen.cx.eval, seen.cx.workspace.module(holder.module));
    let value_of = |name: &str| (Word::from(name), eval.named(holder, &Name::Variable(name.into())));
    let mut inputs = ProbeInputs {
        variables: module
            .variables()
            .map(|(name, _)| value_of(name))
            .map(|(name, value)| (name, confirmed(value)))
            .collect(),
        workspace: eval.workspace_name(holder).map(str::to_owned),
    };
    let probe = eval.probe(holder, inputs.clone());
    if !seen.has_the_keys_of(&probe, holder) {
        return None;
    }
    let read = eval.variables_read(&probe);
    inputs.variables.retain(|name, _| read.contains(name));
    let mut tests = Vec::new();
    for name in &read {
        let ty = module.variable(name).and_then(variable_type)?;
        let mut search = Search { seen, holder, inputs: &mut inputs, variable: name, ty: &ty };
        if let Some(needed) = search.needed(&format!("var.{name}"), &ty, &Part::new()) {
            tests.push(comparison(seen, holder, &needed)?);
        }
    }
    if !seen.is_decided_by(holder, ProbeInputs { workspace: None, ..inputs.clone() }) {
        tests.push(format!("terraform.workspace == {}", crate::addr::quote(inputs.workspace.as_deref()?)));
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
    /// What is found not to matter stays unknown here.
    inputs: &'s mut ProbeInputs,
    variable: &'s Word,
    ty: &'s Type,
}

impl Search<'_, '_> {
    /// An expression for all that matters of the part that `text` spells, if any of it does.
    fn needed(&mut self, text: &str, ty: &Type, part: &Part) -> Option<String> {
        let mut fewer = self.inputs.clone();
        fewer.variables.entry(self.variable.clone()).and_modify(|value| *value = forgotten(value, self.ty, part));
        if self.seen.is_decided_by(self.holder, fewer.clone()) {
            *self.inputs = fewer;
            return None;
        }
        Some(self.narrowed(text, ty, part))
    }

    /// Only a declared type says which attributes there can be. The order of a set rests on all of them.
    fn narrowed(&mut self, text: &str, ty: &Type, part: &Part) -> String {
        let depth = text.matches('.').count() + part.len();
        let item = if part.is_empty() && text.starts_with("var.") { "item".to_owned() } else { format!("item{depth}") };
        match ty {
            Type::List(inner) | Type::Map(inner) => match self.narrowed(&item, inner, part) {
                whole if whole == item => text.to_owned(),
                needed if ty.is_keyed() => format!("{{ for key, {item} in {text} : key => {needed} }}"),
                needed => format!("[for {item} in {text} : {needed}]"),
            },
            Type::Object(fields) => {
                let spelled = |name: &Word| format!("{text}{}", access(&vec![name.to_string()]));
                let needed: Vec<String> = fields
                    .iter()
                    .filter_map(|(name, field)| {
                        self.needed(&spelled(name), &field.ty, &[&part[..], std::slice::from_ref(name)].concat())
                    })
                    .collect();
                match needed.as_slice() {
                    all if all.iter().cloned().eq(fields.keys().map(spelled)) => text.to_owned(),
                    [] => format!("({text} == null)"),
                    [only] => only.clone(),
                    some => format!("[{}]", some.join(", ")),
                }
            }
            _ => text.to_owned(),
        }
    }
}

/// The value with that part unknown, in each of its items.
fn forgotten(value: &Value, ty: &Type, part: &[Word]) -> Value {
    match (ty, part.split_first(), value.as_entries()) {
        (_, None, _) => Value::unsupported("an input that the guard does not compare").typed(ty.without_defaults()),
        (Type::List(item) | Type::Map(item), ..) => value.map_children(|child| forgotten(child, item, part)),
        (_, Some((name, rest)), Some(entries)) => {
            let entries = entries.iter().map(|(own, entry)| {
                (own.clone(), if own == name { forgotten(entry, &ty.part(Some(name)), rest) } else { entry.clone() })
            });
            Value::object(entries).marked(value.marks)
        }
        _ => value.clone(),
    }
}

fn comparison(seen: &Seen<'_, '_>, holder: &Rc<Instance>, input: &str) -> Option<String> {
    let value = seen.cx.eval.eval(holder, &Repetition::Single, &parse_expr(input).ok()?).ok()?;
    if value.deep_marks().intersects(Marks::SECRET | Marks::LOCATION)
        || names_a_secret(input)
        || has_a_secret_name(&value)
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
    let is_whole_variable = Name::of(&parse_expr(input).ok()?).is_some();
    Some(if is_whole_variable { test } else { format!("try({test}, false)") })
}

fn has_a_secret_name(value: &Value) -> bool {
    value.as_entries().is_some_and(|entries| entries.keys().any(|name| names_a_secret(name)))
        || value.children().any(has_a_secret_name)
}
