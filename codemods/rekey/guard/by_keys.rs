//! A condition that compares the deployment's keys with those that the moves were written for.

use super::lift::{Lifter, Wrapper};
use super::seen::{CallKeys, Lists, Seen};
use super::{Accepts, Check};
use crate::base::address::{Key, position_in};
use crate::codemods::rekey::{Keying, item_name};
use crate::edit::{Text, text};
use crate::eval::value::{Failure, Value};
use crate::moves::TABLE_LOCAL;
use crate::syntax::{Expr, For, parse_expr};
use std::collections::{BTreeMap, BTreeSet};

/// A longer loop is broken over several lines.
const LONGEST_LINE: usize = 64;

/// How a list gives its keys.
#[derive(Clone)]
pub enum KeyOf<'a> {
    Item(Keying),
    /// The list is the collection of this loop, which has a key and perhaps a filter.
    Loop(&'a For),
}

/// How much the condition takes for granted. The plainest that is right for the deployments that we saw is written.
#[derive(Clone, Copy, PartialEq)]
enum Spelling {
    Plain,
    /// The keys may be numbers or bools.
    AsText,
    /// The list may also be a set, whose loop has no positions.
    AsTextInAList,
}

/// Nothing if the keys cannot be spelled in the holder, or if that spelling would stop a deployment that we saw.
pub fn check(seen: &Seen<'_, '_>) -> Option<Check> {
    let lifter = Lifter::new(seen.cx, seen.calls);
    let wrappers = lifter.wrappers(seen.keys.switches)?;
    let depths: Vec<usize> = wrappers.iter().filter_map(Wrapper::depth_of_loop).collect();
    // A loop over a set gives each item in place of its position, so a set of small numbers could pass for a list.
    let has_positions =
        seen.longest.values().any(|keys| keys.iter().enumerate().any(|(at, key)| position_in(key) == Some(at)));
    let spellings: &[Spelling] = if has_positions || seen.is_from_a_state {
        &[Spelling::AsTextInAList]
    } else {
        &[Spelling::Plain, Spelling::AsText, Spelling::AsTextInAList]
    };
    spellings.iter().find_map(|&spelling| {
        let writer = Writer { seen, lifter: &lifter, wrappers: &wrappers, spelling };
        let condition = writer.condition()?;
        let parsed = parse_expr(&condition.plain(&seen.cx.workspace.sources)).ok()?;
        let all_pass = seen.served.values().all(|served| {
            let own = table(&served.lists, &depths);
            let own = if seen.keys.accepts == Accepts::SeenLists { Value::tuple([own]) } else { own };
            match seen.cx.eval.eval_with_local(&served.holder, &parsed, TABLE_LOCAL, &own) {
                Ok(verdict) if verdict.as_unknown().is_none() => verdict.to_bool() == Ok(true),
                // The keys were read from a state, so only the most careful spelling is sure.
                Ok(_) | Err(Failure::Unsure(_)) => spelling == Spelling::AsTextInAList,
                Err(Failure::Error(_)) => false,
            }
        });
        all_pass.then(|| Check { condition, table: Some(whole_table(seen, &depths)) })
    })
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
            path[*depth].iter().for_each(|key| by_key.entry(key).or_default().push(*row));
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
    fn condition(&self) -> Option<Text> {
        let table = format!("local.{TABLE_LOCAL}");
        let lookups: String = self.wrappers.iter().filter_map(Wrapper::lookup).collect();
        Some(match self.seen.keys.accepts {
            Accepts::AgreeingLists if lookups.is_empty() && self.seen.longest.values().all(Vec::is_empty) => {
                self.wrapped(text!["length(", self.counted()?, ") == 0"])
            }
            Accepts::AgreeingLists => self.wrapped(self.agrees_with(&format!("{table}{lookups}"))?),
            Accepts::SeenLists if lookups.is_empty() => {
                self.wrapped(text!["contains(", table, ", ", self.key_list()?, ")"])
            }
            Accepts::SeenLists => {
                let is_equal = text![self.key_list()?, format!(" == try(moved_keys{lookups}, [])")];
                self.looped("anytrue", format!("moved_keys in {table}").into(), self.wrapped(is_equal))
            }
        })
    }

    /// Within the loops of the calls, and under the switches.
    fn wrapped(&self, test: Text) -> Text {
        let mut is_conditional = false;
        self.wrappers.iter().rev().fold(test, |inner, wrapper| match wrapper {
            Wrapper::Loop { header, .. } => {
                is_conditional = false;
                self.looped("alltrue", header.clone(), inner)
            }
            Wrapper::Switch { condition, on_when } => {
                let inner = if is_conditional { text!["(", inner, ")"] } else { inner };
                is_conditional = true;
                if *on_when { text![condition, " ? ", inner, " : true"] } else { text![condition, " ? true : ", inner] }
            }
        })
    }

    fn looped(&self, function: &str, header: Text, test: Text) -> Text {
        let plain = text![&header, &test].plain(&self.seen.cx.workspace.sources);
        if plain.replace(TABLE_LOCAL, "").len() <= LONGEST_LINE && !plain.contains('\n') {
            text![function, "([for ", header, " : ", test, "])"]
        } else {
            text![function, "([\nfor ", header, " :\n", test, "\n])"]
        }
    }

    fn agrees_with(&self, table: &str) -> Option<Text> {
        let list = self.seen.keys.list?;
        let (header, key) = match &self.seen.keys.key {
            KeyOf::Item(keying) if *keying != Keying::MapKey && self.spelling != Spelling::AsTextInAList => {
                let item = Text::from(item_name(list, &[]));
                (text!["i, ", &item, " in ", self.lifter.list(list)?], self.as_text(keying.of(&item)))
            }
            _ => (text!["i, key in ", self.key_list()?], "key".into()),
        };
        Some(self.looped("alltrue", header, text![key, format!(" == try({table}[i], null)")]))
    }

    /// Something with one item for each key.
    fn counted(&self) -> Option<Text> {
        match &self.seen.keys.key {
            KeyOf::Item(Keying::MapKey) => self.lifter.map(self.seen.keys.list?),
            KeyOf::Item(_) => self.lifter.list(self.seen.keys.list?),
            KeyOf::Loop(_) => self.key_list(),
        }
    }

    /// A tuple of the keys.
    fn key_list(&self) -> Option<Text> {
        let list = self.seen.keys.list?;
        Some(match &self.seen.keys.key {
            KeyOf::Item(Keying::MapKey) => text!["[for key, _ in ", self.lifter.map(list)?, " : key]"],
            KeyOf::Item(keying) => {
                let item = Text::from(item_name(list, &[]));
                text!["[for ", &item, " in ", self.lifter.list(list)?, " : ", self.as_text(keying.of(&item)), "]"]
            }
            KeyOf::Loop(body) => {
                let names = body.key_var.iter().chain([&body.value_var]).map(|name| name.as_str()).collect::<Vec<_>>();
                let exact = |expr: &Expr| self.lifter.exact_within(expr, &names);
                let filter =
                    body.filter.as_ref().map_or(Some(Text::default()), |test| Some(text![" if ", exact(test)?]))?;
                let (collection, key) =
                    (self.lifter.exact_within(list, &[])?, self.as_text(exact(body.key.as_ref()?)?));
                text!["[for ", names.join(", "), " in ", collection, " : ", key, filter, "]"]
            }
        })
    }

    fn as_text(&self, key: Text) -> Text {
        let is_a_template = matches!(&self.seen.keys.key, KeyOf::Item(Keying::Fields(fields)) if fields.len() > 1);
        if self.spelling == Spelling::Plain || is_a_template { key } else { text!["tostring(", key, ")"] }
    }
}
