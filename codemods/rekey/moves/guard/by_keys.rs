//! A condition that compares the deployment's keys with those that the moves were written for.

use super::guarded_keys::{Accepts, Check, KeyOf};
use super::lift::Lifter;
use super::lift_calls::{CallLoop, Wrapper};
use super::seen::{CallKeys, Lists, Seen};
use crate::base::address::{Key, position_in};
use crate::codemods::rekey::keys::{Keying, LoopNames};
use crate::edit::{Hcl, Loop};
use crate::eval::value::{Failure, Value};
use crate::moves::TABLE_LOCAL;
use crate::syntax::{Expr, Operator, parse_expr};
use std::collections::{BTreeMap, BTreeSet};

/// How much the condition takes for granted. The plainest that is right for the deployments that we saw is written.
#[derive(Clone, Copy, PartialEq)]
enum Spelling {
    Plain,
    /// The keys may be numbers or bools.
    AsText,
    /// The list may also be a set, whose loop has no positions.
    AsTextInAList,
}

/// Returns `None` if the keys cannot be spelled in the holder, or if that spelling would stop a deployment that we saw.
pub fn check(seen: &Seen<'_, '_>) -> Option<Check> {
    let lifter = Lifter::new(seen.cx, seen.calls);
    let wrappers = lifter.wrappers(seen.keys.switches)?;
    let depths: Vec<usize> = call_loops(&wrappers).map(|call| call.depth).collect();
    // A loop over a set gives each item in place of its position, so a set of small numbers could pass for a list.
    let has_positions =
        seen.longest.values().any(|keys| keys.iter().enumerate().any(|(at, key)| position_in(key) == Some(at)));
    let spellings: &[Spelling] = if has_positions || seen.is_from_a_state {
        &[Spelling::AsTextInAList]
    } else {
        &[Spelling::Plain, Spelling::AsText, Spelling::AsTextInAList]
    };
    let written = |spelling, wrappers: &[Wrapper]| {
        let condition = Writer { seen, lifter: &lifter, wrappers, spelling }.condition()?;
        let parsed = parse_expr(&condition.plain(&seen.cx.workspace.sources)).ok()?;
        let passes = seen.served.values().map(|served| {
            let own = table(&served.lists, &depths);
            let own = if seen.keys.accepts == Accepts::SeenLists { Value::tuple([own]) } else { own };
            match seen.cx.eval.eval_with_local(&served.holder, &parsed, TABLE_LOCAL, &own) {
                Ok(verdict) if verdict.as_unknown().is_none() => verdict.to_bool() == Ok(true),
                // The keys were read from a state, so only the most careful spelling is sure.
                Ok(_) | Err(Failure::Unsure(_)) => spelling == Spelling::AsTextInAList,
                Err(Failure::Error(_)) => false,
            }
        });
        Some((condition, passes.collect::<Vec<bool>>()))
    };
    // Any spelling passes a deployment that is switched off, and it must still pass once that is switched on.
    let calls: Vec<Wrapper> = call_loops(&wrappers).cloned().map(Wrapper::Call).collect();
    let passes_when_on = |spelling| written(spelling, &calls).map(|(_, passes)| passes);
    let needs_text =
        calls.len() < wrappers.len() && passes_when_on(Spelling::Plain) != passes_when_on(Spelling::AsText);
    let mut careful_enough = spellings.iter().filter(|spelling| !needs_text || **spelling != Spelling::Plain);
    careful_enough.find_map(|&spelling| {
        let (condition, _) = written(spelling, &wrappers).filter(|(_, passes)| !passes.contains(&false))?;
        Some(Check { condition: condition.into(), table: Some(whole_table(seen, &depths)) })
    })
}

fn call_loops(wrappers: &[Wrapper]) -> impl Iterator<Item = &CallLoop> {
    wrappers.iter().filter_map(|wrapper| if let Wrapper::Call(call) = wrapper { Some(call) } else { None })
}

fn whole_table(seen: &Seen<'_, '_>, depths: &[usize]) -> Value {
    match seen.keys.accepts {
        Accepts::AgreeingLists => table(&seen.longest, depths),
        Accepts::SeenLists => {
            let distinct: BTreeSet<&Lists> = seen.served.values().map(|served| &served.lists).collect();
            Value::tuple(distinct.into_iter().map(|lists| table(lists, depths)))
        }
    }
}

/// The lists, under the keys of the calls at these depths.
fn table(lists: &Lists, depths: &[usize]) -> Value {
    fn nest(rows: &[(&CallKeys, &Vec<String>)], depths: &[usize]) -> Value {
        let Some((depth, inner)) = depths.split_first() else {
            return Value::tuple(rows.iter().take(1).flat_map(|(_, list)| *list).map(|key| key.as_str().into()));
        };
        let mut by_key: BTreeMap<&Key, Vec<_>> = BTreeMap::new();
        for row @ (path, _) in rows {
            if let Some(key) = &path[*depth] {
                by_key.entry(key).or_default().push(*row);
            }
        }
        if by_key.keys().copied().cloned().eq((0..by_key.len()).map(Key::Index)) {
            return Value::tuple(by_key.values().map(|rows| nest(rows, inner)));
        }
        let name = |key: &Key| if let Key::Name(name) = key { name.clone() } else { key.to_string() };
        Value::object(by_key.iter().map(|(key, rows)| (name(key), nest(rows, inner))))
    }
    nest(&lists.iter().collect::<Vec<_>>(), depths)
}

struct Writer<'w, 's, 'a> {
    seen: &'w Seen<'s, 'a>,
    lifter: &'w Lifter<'s, 'a>,
    wrappers: &'w [Wrapper],
    spelling: Spelling,
}

impl Writer<'_, '_, '_> {
    fn condition(&self) -> Option<Hcl> {
        let table = Hcl::name(format!("local.{TABLE_LOCAL}"));
        let has_loops = call_loops(self.wrappers).next().is_some();
        let own_row = |table: Hcl| call_loops(self.wrappers).fold(table, |table, call| table.index(call.key.as_str()));
        Some(match self.seen.keys.accepts {
            Accepts::AgreeingLists if !has_loops && self.seen.longest.values().all(Vec::is_empty) => {
                self.wrapped(Hcl::call("length", [self.counted()?]).binary(Operator::Eq, "0"))
            }
            Accepts::AgreeingLists => self.wrapped(self.agrees_with(own_row(table))?),
            Accepts::SeenLists if !has_loops => self.wrapped(Hcl::call("contains", [table, self.key_list()?])),
            Accepts::SeenLists => {
                let moved_keys = Hcl::call("try", [own_row("moved_keys".into()), "[]".into()]);
                let is_equal = self.key_list()?.binary(Operator::Eq, moved_keys);
                looped("anytrue", Loop::new("moved_keys", table), self.wrapped(is_equal))
            }
        })
    }

    /// The test within the loops of the calls, and under the switches.
    fn wrapped(&self, test: Hcl) -> Hcl {
        self.wrappers.iter().rev().fold(test, |inner, wrapper| match wrapper {
            Wrapper::Call(call) => looped("alltrue", call.header.clone(), inner),
            Wrapper::Switch { condition, on_when: true } => Hcl::conditional(condition.clone(), inner, "true".into()),
            Wrapper::Switch { condition, on_when: false } => Hcl::conditional(condition.clone(), "true".into(), inner),
        })
    }

    /// Whether each key is the one at the same index of the table.
    fn agrees_with(&self, table: Hcl) -> Option<Hcl> {
        let list = self.seen.keys.list?;
        let (header, position, key) = match &self.seen.keys.key {
            KeyOf::Item(keying) if *keying != Keying::MapKey && self.spelling != Spelling::AsTextInAList => {
                let LoopNames { item, position } = keying.loop_names(list, &[]);
                let key = self.as_text(self.key_of(keying, &item, &position)?);
                (Loop::new(&format!("{position}, {item}"), self.lifter.list(list)?), position, key)
            }
            _ => (Loop::new("i, key", self.key_list()?), "i".to_owned(), "key".into()),
        };
        let moved_key = Hcl::call("try", [table.index(position.as_str()), "null".into()]);
        Some(looped("alltrue", header, key.binary(Operator::Eq, moved_key)))
    }

    /// Something with one item for each key.
    fn counted(&self) -> Option<Hcl> {
        match &self.seen.keys.key {
            KeyOf::Item(Keying::MapKey) => self.lifter.map(self.seen.keys.list?),
            KeyOf::Item(_) => self.lifter.list(self.seen.keys.list?),
            KeyOf::Loop(_) => self.key_list(),
        }
    }

    /// A tuple of the keys.
    fn key_list(&self) -> Option<Hcl> {
        let list = self.seen.keys.list?;
        Some(match &self.seen.keys.key {
            KeyOf::Item(Keying::MapKey) => Loop::new("key, _", self.lifter.map(list)?).list("key"),
            KeyOf::Item(keying) => {
                let names = keying.loop_names(list, &[]);
                let (header, _) = keying.loop_for_keys(self.lifter.list(list)?, &names);
                header.list(self.as_text(self.key_of(keying, &names.item, &names.position)?))
            }
            KeyOf::Loop(body) => {
                let names: Vec<&str> = body.key_var.iter().chain([&body.value_var]).map(|name| name.as_str()).collect();
                let exact = |expr: &Expr| self.lifter.exact_within(expr, &names);
                let filter = match &body.filter {
                    Some(test) => Some(exact(test)?),
                    None => None,
                };
                let key = self.as_text(exact(body.key.as_ref()?)?);
                Loop::new(&names.join(", "), self.lifter.exact_within(list, &[])?).filtered(filter).list(key)
            }
        })
    }

    /// The key in the holder's terms.
    fn key_of(&self, keying: &Keying<'_>, item: &str, position: &str) -> Option<Hcl> {
        let (keying, item) = match keying {
            Keying::InStep(list, theirs) => (&**theirs, self.lifter.list(list)?.index(position)),
            own => (own, item.into()),
        };
        match keying {
            Keying::Expression(key) if !key.names_nothing_else() && !self.seen.calls.is_empty() => None,
            _ => Some(keying.of(item, position)),
        }
    }

    fn as_text(&self, key: Hcl) -> Hcl {
        let is_a_template = matches!(&self.seen.keys.key, KeyOf::Item(Keying::Fields(fields)) if fields.len() > 1);
        if self.spelling == Spelling::Plain || is_a_template { key } else { Hcl::call("tostring", [key]) }
    }
}

/// `function([for … : test])`
fn looped(function: &str, header: Loop, test: Hcl) -> Hcl {
    Hcl::call(function, [header.list(test)])
}
