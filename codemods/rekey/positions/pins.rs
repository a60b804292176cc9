//! `--positions pin`: a table of each key's present number.

use crate::base::address::quote;
use crate::change::{Code, Decided, Refusal};
use crate::codemods::rekey::keys::{KeyExpr, POSITION};
use crate::codemods::shared::Context;
use crate::edit::{EditSet, object_key};
use crate::eval::value::{Marks, Value};
use crate::instance::Instance;
use crate::model::module::Name;
use crate::model::references::Use;
use crate::syntax::Expr;
use foldhash::{HashMap, HashSet};
use std::rc::Rc;
use unicode_segmentation::UnicodeSegmentation;

const WAYS_OUT: &str = "let each item carry its number, or convert with `--positions keep`";

/// The keys in one module instance, by their positions.
pub type KeysInOrder<'k> = (&'k Rc<Instance>, &'k [String]);

/// An expression that now reads a table.
#[derive(Clone)]
pub struct PinnedNumber<'a> {
    pub node: &'a Expr,
    /// The list that the position was in.
    pub list: &'a Expr,
    /// How the number came from the position, if it is more than that.
    pub formula: Option<Rc<KeyExpr>>,
}

/// Makes the tables for one list.
pub struct Pinner<'p, 'a> {
    pub cx: &'p Context<'a>,
    pub keys: Vec<KeysInOrder<'p>>,
    /// The module has these keys whatever its inputs are.
    pub keys_are_its_own: bool,
    /// A deployment has keys that we do not know, or that are one of several lists.
    pub has_unseen_keys: bool,
}

impl<'a> Pinner<'_, 'a> {
    /// The text of the table that gives each key its position.
    pub fn table_of_positions(&self) -> Decided<String> {
        if !self.keys_are_its_own && !self.is_a_root() {
            let why = "its positions cannot be pinned: the list comes from callers, and a table in this module would not know their keys";
            return Err(Refusal::new(Code::CannotPin, why, WAYS_OUT));
        }
        if self.has_unseen_keys {
            let why = "its positions cannot be pinned, since its keys are not known";
            return Err(Refusal::new(Code::CannotPin, why, WAYS_OUT));
        }
        let rows =
            self.keys.iter().flat_map(|(own, keys)| keys.iter().zip(0..).map(|(key, number)| (*own, key, number)));
        self.table(rows)
    }

    /// The same for a number that is computed from the position, with its formula. Returns `None` if no one table
    /// serves every deployment.
    pub fn table_of_numbers(&self, whole: &Use<'a>, position: &Use<'a>) -> Option<(String, KeyExpr)> {
        let (cx, formula) = (self.cx, self.formula(whole.node, position.node)?);
        let number = |module_instance: &Rc<Instance>, position: usize| {
            let number = formula.value(cx, module_instance, &Value::null(), position).ok()?;
            if number.marks.intersects(Marks::SECRET | Marks::UNCONFIRMED) { None } else { number.to_index().ok() }
        };
        let is_its_own = self.keys_are_its_own && number(&cx.eval.with_unknown_inputs(cx.id), 0).is_some();
        if !is_its_own && !self.is_a_root() {
            return None;
        }
        let (mut rows, mut by_length) = (Vec::new(), HashMap::default());
        for &(module_instance, keys) in &self.keys {
            let numbers: Vec<usize> = (0..keys.len()).map(|at| number(module_instance, at)).collect::<Option<_>>()?;
            // The guard checks the numbers apart from the keys. So each must stand once, and one deployment's numbers
            // must not pass with another's keys.
            let repeats = numbers.iter().collect::<HashSet<_>>().len() < numbers.len();
            if repeats || *by_length.entry(keys.len()).or_insert_with(|| numbers.clone()) != numbers {
                return None;
            }
            rows.extend(keys.iter().zip(numbers).map(|(key, number)| (module_instance, key, number)));
        }
        let table = self.table(rows.into_iter()).ok()?;
        Some((table, formula))
    }

    /// Returns `None` if the number reads more of the instance than this one position, or instances whose keys may change.
    fn formula(&self, whole: &Expr, position: &Expr) -> Option<KeyExpr> {
        let mut is_plain = true;
        whole.walk(&mut |ancestors, node| {
            let is_counted = ancestors.last().is_some_and(|parent| parent.argument_of("length").is_some());
            is_plain &=
                !matches!(node.keyword(), Some("count" | "each")) && (is_counted || Name::block_of(node).is_none());
            !node.is(position)
        });
        if !is_plain {
            return None;
        }
        let text = EditSet::new(&self.cx.workspace.sources, []).text_of(&whole.into()).ok()?;
        KeyExpr::respelled(&text, |node| if node == position { Some(POSITION) } else { None })
    }

    fn is_a_root(&self) -> bool {
        self.cx.module_instances().iter().all(|module_instance| {
            module_instance.called_by.is_none()
                && self.cx.is_in_deployment(module_instance, |deployment| !deployment.is_stand_in())
        })
    }

    /// Refuses if two deployments have different numbers for a key.
    fn table<'r>(&self, all: impl Iterator<Item = (&'r Rc<Instance>, &'r String, usize)>) -> Decided<String> {
        let (mut rows, mut known) = (Vec::new(), HashMap::default());
        for (module_instance, key, number) in all {
            let &mut (first, origin) = known.entry(key).or_insert_with(|| {
                rows.push((object_key(key), number));
                (number, module_instance)
            });
            if first != number {
                let (key, origin, own) = (quote(key), self.cx.describe(origin), self.cx.describe(module_instance));
                let why = format!(
                    "its positions cannot be pinned: {key} is number {first} in {origin}, but {number} in {own}"
                );
                return Err(Refusal::new(Code::CannotPin, why, WAYS_OUT));
            }
        }
        rows.sort_by_key(|(_, number)| *number);
        let width = |key: &str| key.graphemes(true).count();
        let widest = rows.iter().map(|(key, _)| width(key)).max().unwrap_or(0);
        let row =
            |(key, number): &(String, usize)| format!("    {key}{} = {number}\n", " ".repeat(widest - width(key)));
        Ok(format!("{{\n{}  }}", rows.iter().map(row).collect::<String>()))
    }
}
