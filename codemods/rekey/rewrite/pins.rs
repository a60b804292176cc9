//! `--positions pin`: a table of each key's present number.

use crate::base::address::quote;
use crate::base::names::first_free;
use crate::base::source::{Span, line_range};
use crate::change::{Code, Decided, Refusal};
use crate::codemods::shared::Context;
use crate::codemods::shared::item_name;
use crate::edit::{Edit, Hcl, object_key};
use crate::instance::Instance;
use crate::model::module::{MAX_ALIASES, Name};
use crate::model::references::Use;
use crate::syntax::{Block, Expr, ExprKind};
use foldhash::HashMap;
use unicode_segmentation::UnicodeSegmentation;

const WAYS_OUT: &str = "let each item carry its number, or convert with `--positions keep`";

pub struct Pins {
    /// The name of the local that holds the table.
    pub name: String,
    /// What an item is called in the table's comment.
    noun: String,
    rows: Vec<Row>,
    row_of_key: HashMap<String, usize>,
}

struct Row {
    key: String,
    number: usize,
    /// The deployment that gave it, in words.
    origin: String,
}

impl Pins {
    /// Refuses where callers set the list, since one table in this module cannot serve them all.
    pub fn new(cx: &Context<'_>, list: &Expr) -> Decided<Self> {
        let is_a_root = cx.module_instances().iter().all(|module_instance| {
            module_instance.called_by.is_none()
                && cx.is_in_deployment(module_instance, |deployment| !deployment.is_stand_in())
        });
        let own = cx.eval.value(&cx.eval.with_unknown_inputs(cx.id), list);
        let depends_on_inputs = own.as_unknown().is_some()
            || own.as_items().is_some_and(|items| items.iter().any(|item| item.as_unknown().is_some()));
        if !is_a_root && depends_on_inputs {
            let why = "its positions cannot be pinned: the list comes from callers, and a table in this module would not know their keys";
            return Err(Refusal::new(Code::CannotPin, why, WAYS_OUT));
        }
        let noun = item_name(list, &[]);
        let is_free = |name: &str| cx.module.get(&Name::Local(name.into())).is_none() && !cx.has_new_local(name);
        let name = first_free(&format!("{noun}_numbers"), "_", is_free);
        Ok(Self { name, noun, rows: Vec::new(), row_of_key: HashMap::default() })
    }

    /// Refuses if another deployment has this key at another position.
    pub fn add(&mut self, cx: &Context<'_>, module_instance: &Instance, key: &str, number: usize) -> Decided<()> {
        let Some(known) = self.row_of_key.get(key).map(|row| &self.rows[*row]) else {
            self.row_of_key.insert(key.to_owned(), self.rows.len());
            self.rows.push(Row { key: key.to_owned(), number, origin: cx.describe(module_instance) });
            return Ok(());
        };
        if known.number == number {
            return Ok(());
        }
        let why = format!(
            "its positions cannot be pinned: {} is number {} in {}, but {number} in {}",
            quote(key),
            known.number,
            known.origin,
            cx.describe(module_instance)
        );
        Err(Refusal::new(Code::CannotPin, why, WAYS_OUT))
    }

    /// Keeps later tables from taking the name, once the change is sure.
    pub fn record(&self, cx: &Context<'_>) {
        cx.add_new_local(&self.name);
    }

    /// The number of the instance in which this stands.
    pub fn number(&self) -> Hcl {
        Hcl::name(format!("local.{}", self.name)).index("each.key")
    }

    /// Inserts the table above `block` and its comments.
    pub fn table(&self, cx: &Context<'_>, block: &Block) -> Edit {
        let mut rows: Vec<(String, usize)> = self.rows.iter().map(|row| (object_key(&row.key), row.number)).collect();
        rows.sort_by_key(|(_, number)| *number);
        let width = |key: &str| key.graphemes(true).count();
        let widest = rows.iter().map(|(key, _)| width(key)).max().unwrap_or(0);
        let rows: String = rows
            .iter()
            .map(|(key, number)| format!("    {key}{} = {number}\n", " ".repeat(widest - width(key))))
            .collect();
        let comment =
            format!("Each {} keeps its number for life. Give a new one a number that is not in use.", self.noun);
        let before = cx.text(Span::new(block.span.file, 0..block.span.start));
        let mut start = block.span.start;
        while let Some(above) = line_range(before, start).start.checked_sub(1).map(|end| line_range(before, end))
            && before.get(above.clone()).is_some_and(|line| line.starts_with('#') || line.starts_with("//"))
        {
            start = above.start;
        }
        Edit::new(
            Span::new(block.span.file, start..start),
            format!("locals {{\n  # {comment}\n  {} = {{\n{rows}  }}\n}}\n\n", self.name),
        )
    }
}

/// Whether the position at `place` must follow the list as it shrinks: it indexes a list that is kept in
/// step or made from this one, or it is compared with something of this one, such as its length.
pub fn stays_live<'a>(cx: &Context<'a>, place: &Use<'a>, list: &Expr) -> bool {
    let holds_the_position = |expr: &Expr| expr.span.contains(place.node.span);
    if place
        .unwrapped()
        .parent()
        .is_some_and(|parent| matches!(&parent.kind, ExprKind::Index(_, key) if holds_the_position(key)))
    {
        return true;
    }
    // What the position is looked up in, or what it is compared or combined with.
    let partner = |outer: &&'a Expr| {
        if let Some((collection, index)) = outer.as_index() {
            return if holds_the_position(index) { Some(collection) } else { None };
        }
        let ExprKind::Binary(left, _, right) = &outer.kind else { return None };
        let other = if holds_the_position(left) { &**right } else { &**left };
        if other.mentions("count") || other.mentions("each") { None } else { Some(other) }
    };
    // What counts or reads the list before it is sorted shrinks with it too.
    let unordered = cx.module.before_reordering(list);
    let is_list = |node: &Expr| [list].into_iter().chain(unordered).any(|list| cx.module.same(node, list));
    let mut open: Vec<&Expr> = place.ancestors.iter().filter_map(partner).collect();
    let mut seen = Vec::new();
    while let Some(expr) = open.pop() {
        if expr.any(&is_list) || seen.len() > MAX_ALIASES * MAX_ALIASES {
            return true;
        }
        expr.walk(&mut |_, node| {
            if let Some(decl) = Name::of(node).filter(|name| !seen.contains(name)).and_then(|name| cx.module.get(&name))
            {
                seen.push(decl.name.clone());
                open.extend(decl.local_value().or(decl.value("count")).or(decl.value("for_each")));
            }
            true
        });
    }
    false
}
