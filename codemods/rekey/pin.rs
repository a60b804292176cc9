//! `--positions pin`: a table of each key's present number.

use super::spelling::item_name;
use crate::base::address::quote;
use crate::base::source::{Span, line_range};
use crate::change::{Code, Decided, Refusal};
use crate::codemods::Context;
use crate::edit::{Edit, Text, object_key};
use crate::instance::Instance;
use crate::model::module::{MAX_ALIASES, Name};
use crate::model::references::Use;
use crate::syntax::{Block, Expr, ExprKind};
use foldhash::HashMap;
use unicode_segmentation::UnicodeSegmentation;

pub struct Pins {
    pub name: String,
    noun: String,
    /// Each key with its number, and the deployment that gave it.
    rows: Vec<(String, usize, String)>,
    row_of: HashMap<String, usize>,
}

impl Pins {
    /// Refuses where callers set the list, since one table in this module cannot serve them all.
    pub fn new(cx: &Context<'_>, list: &Expr) -> Decided<Self> {
        let is_own_root = cx.sites().iter().all(|site| {
            site.called_by.is_none() && cx.eval.deployment_of(site).is_some_and(|deployment| !deployment.is_stand_in())
        });
        let own = cx.eval.value(&cx.eval.open(cx.id), list);
        if !is_own_root
            && (own.as_unknown().is_some()
                || own.as_items().is_some_and(|items| items.iter().any(|item| item.as_unknown().is_some())))
        {
            let why = "its positions cannot be pinned: the list comes from callers, and a table in this module would not know their keys";
            return Err(Refusal::new(
                Code::CannotPin,
                why,
                "let each item carry its number, or convert with `--positions keep`",
            ));
        }
        let noun = item_name(list, &[]);
        let is_free =
            |name: &String| cx.module.get(&Name::Local(name.as_str().into())).is_none() && !cx.has_new_local(name);
        let names = (2..).map(|number| format!("{noun}_numbers_{number}"));
        let name = [format!("{noun}_numbers")].into_iter().chain(names).find(is_free).unwrap_or_default();
        Ok(Self { name, noun, rows: Vec::new(), row_of: HashMap::default() })
    }

    pub fn add(&mut self, cx: &Context<'_>, site: &Instance, key: &str, number: usize) -> Decided<()> {
        match self.row_of.get(key).map(|row| &self.rows[*row]) {
            Some((_, other, origin)) if *other != number => {
                let why = format!(
                    "its positions cannot be pinned: {} is number {other} in {origin}, but {number} in {}",
                    quote(key),
                    cx.describe(site)
                );
                return Err(Refusal::new(
                    Code::CannotPin,
                    why,
                    "let each item carry its number, or convert with `--positions keep`",
                ));
            }
            Some(_) => {}
            None => {
                self.row_of.insert(key.to_owned(), self.rows.len());
                self.rows.push((key.to_owned(), number, cx.describe(site)));
            }
        }
        Ok(())
    }

    /// Keeps later tables from taking the name, once the change is sure.
    pub fn record(&self, cx: &Context<'_>) {
        cx.add_new_local(&self.name);
    }

    pub fn lookup(&self) -> Text {
        format!("local.{}[each.key]", self.name).into()
    }

    /// Inserts the table above `block` and its comments.
    pub fn table(&self, cx: &Context<'_>, block: &Block) -> Edit {
        let mut rows: Vec<(String, usize)> =
            self.rows.iter().map(|(key, number, _)| (object_key(key), *number)).collect();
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
    if place
        .unwrapped()
        .parent()
        .is_some_and(|parent| matches!(&parent.kind, ExprKind::Index(_, at) if at.span.contains(place.node.span)))
    {
        return true;
    }
    let beside = |node: &&'a Expr| match (&node.kind, node.lookup()) {
        (_, Some((collection, at))) => at.span.contains(place.node.span).then_some(collection),
        (ExprKind::Binary(left, _, right), _) => {
            Some(if left.span.contains(place.node.span) { &**right } else { left })
                .filter(|other| !other.mentions("count") && !other.mentions("each"))
        }
        _ => None,
    };
    // What counts or reads the list before it is sorted shrinks with it too.
    let unordered = cx.module.before_reordering(list);
    let is_list = |node: &Expr| [list].into_iter().chain(unordered).any(|list| cx.module.same(node, list));
    let mut open: Vec<&Expr> = place.ancestors.iter().filter_map(beside).collect();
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
