//! What a list is made from, and which expressions change when one of its items is removed.

use super::derived_lists::FirstItems;
use crate::base::address::{BlockAddr, ResourceMode};
use crate::base::limits::Fuel;
use crate::base::source::Span;
use crate::codemods::shared::conditions::{Fact, facts};
use crate::codemods::shared::switch::is_switch;
use crate::model::module::{MAX_ALIASES, Module, Name};
use crate::syntax::{Expr, ExprKind};
use foldhash::HashSet;
use std::cell::RefCell;

/// Functions whose items come from the collections that they are given.
const PASS_ITEMS_ON: [&str; 18] = [
    "chunklist",
    "coalesce",
    "coalescelist",
    "compact",
    "concat",
    "distinct",
    "flatten",
    "formatlist",
    "keys",
    "merge",
    "reverse",
    "setproduct",
    "setunion",
    "sort",
    "tolist",
    "toset",
    "try",
    "values",
];

/// The list from which this one is made item for item, as `users` is for `[for user in users : upper(user.name)]`.
/// It is the list itself if there is none.
pub fn item_for_item_source<'a>(module: &'a Module, mut list: &'a Expr) -> &'a Expr {
    for _ in 0..MAX_ALIASES {
        let whole = module.resolve(list);
        if let Some(first_items) = FirstItems::of(whole) {
            list = first_items.list;
            continue;
        }
        list = match &whole.kind {
            ExprKind::Splat { source, .. } => source,
            ExprKind::For(body) if body.key.is_none() && body.filter.is_none() && body.key_var.is_none() => {
                &body.collection
            }
            _ => match ["tolist", "keys", "values"].iter().find_map(|function| whole.argument_of(function)) {
                Some(inner) => inner,
                None => break,
            },
        };
    }
    module.canonical(list)
}

/// The list, and the collections that its items come from, nearest first.
pub fn sources_of<'a>(module: &'a Module, list: &'a Expr) -> Vec<&'a Expr> {
    let (mut found, mut done, fuel) = (vec![list], 0, Fuel::new());
    while fuel.take_step()
        && let Some(next) = found.get(done).map(|next| next.without_parentheses())
    {
        done += 1;
        match &next.kind {
            ExprKind::Splat { source, .. } => found.push(source),
            ExprKind::For(body) => {
                found.push(&body.collection);
                found.extend(Some(&body.value).filter(|value| matches!(value.kind, ExprKind::For(_))));
            }
            ExprKind::Conditional { then, otherwise, .. } => found.extend([&**then, &**otherwise]),
            ExprKind::Call { name, args, .. } if name == "flatten" => {
                for argument in args {
                    match &argument.kind {
                        ExprKind::Tuple(lists) => found.extend(lists),
                        _ => found.push(argument),
                    }
                }
            }
            ExprKind::Call { name, args, .. } if PASS_ITEMS_ON.contains(&name.as_str()) => found.extend(args),
            ExprKind::Call { name, args, .. } if name == "slice" => found.extend(args.first()),
            ExprKind::Call { name, args, .. } if name == "split" => found.extend(args.last()),
            _ => found.extend(module.definition(next)),
        }
    }
    found
}

/// Tells whether an expression reads one of some lists, or what their items come from.
pub struct ListReaders<'a> {
    module: &'a Module,
    lists: Vec<&'a Expr>,
    /// Blocks that have an instance for each item, even if their count is a plain number.
    blocks: Vec<&'a BlockAddr>,
    /// What is read through one of these does not count.
    except_through: Vec<&'a Expr>,
    /// The definitions that are known to read none of the lists.
    unrelated: RefCell<HashSet<Span>>,
}

impl<'a> ListReaders<'a> {
    pub fn new(module: &'a Module, lists: impl IntoIterator<Item = &'a Expr>) -> Self {
        let mut all = Vec::new();
        for list in lists {
            // An equal literal somewhere else is not edited with this one.
            let is_named = |source: &&Expr| matches!(source.without_parentheses().origin().kind, ExprKind::Root(_));
            all.extend(sources_of(module, list).into_iter().skip(1).filter(is_named).chain([list]));
        }
        Self { module, lists: all, blocks: Vec::new(), except_through: Vec::new(), unrelated: RefCell::default() }
    }

    pub fn with_blocks(self, blocks: impl IntoIterator<Item = &'a BlockAddr>) -> Self {
        Self { blocks: blocks.into_iter().collect(), ..self }
    }

    pub fn except_through(self, lists: Vec<&'a Expr>) -> Self {
        Self { except_through: lists, ..self }
    }

    /// Whether this very node is one of the lists, or names something whose value or instances follow one.
    pub fn is_read_by_name(&self, node: &'a Expr) -> bool {
        self.is_a_list(node) || self.meaning_of(node).is_some_and(|meaning| self.is_read_by_any(meaning))
    }

    pub fn is_read_by(&self, expr: &'a Expr) -> bool {
        self.is_read_by_any(vec![expr])
    }

    fn is_read_by_any(&self, mut open: Vec<&'a Expr>) -> bool {
        let (mut seen, mut is_read) = (HashSet::default(), false);
        while !is_read && let Some(expr) = open.pop() {
            if self.unrelated.borrow().contains(&expr.span) || !seen.insert(expr.span) {
                continue;
            }
            expr.walk(&mut |_, node| {
                if is_read || self.is_only_a_test_for_items(node) || self.is_one_of(&self.except_through, node) {
                    return false;
                }
                is_read = self.is_a_list(node);
                let Some(meaning) = self.meaning_of(node) else { return true };
                open.extend(meaning);
                false
            });
        }
        if !is_read {
            self.unrelated.borrow_mut().extend(seen);
        }
        is_read
    }

    /// `length(list) > 0` holds for as long as any item is left.
    pub fn is_only_a_test_for_items(&self, node: &'a Expr) -> bool {
        matches!(node.kind, ExprKind::Binary(..)) && matches!(facts(self.module, node, true)[..], [Fact::HasItems(..)])
    }

    /// Whether the node is a name, or one entry of a local object, so that its parts need no look of their own.
    pub fn is_a_name(&self, node: &'a Expr) -> bool {
        self.meaning_of(node).is_some()
    }

    fn is_a_list(&self, node: &Expr) -> bool {
        self.is_one_of(&self.lists, node)
    }

    fn is_one_of(&self, lists: &[&Expr], node: &Expr) -> bool {
        lists.iter().any(|list| self.module.same(node, list))
    }

    /// The expressions that decide what a name gives. A resource keeps its id when its arguments change, so only the
    /// number of its instances counts.
    fn meaning_of(&self, node: &'a Expr) -> Option<Vec<&'a Expr>> {
        if let Some((object, name)) = node.member()
            && self.module.definition(object).is_some()
            && !self.is_a_list(object)
            && let ExprKind::Object(entries) = &self.module.resolve(object).kind
            && let Some((_, entry)) = entries.iter().rfind(|(key, _)| key.string() == Some(name))
        {
            return Some(vec![entry]);
        }
        let decl = self.module.get(&Name::of(node)?)?;
        let Some(block) = decl.name.as_block() else { return Some(Vec::from_iter(decl.local_value())) };
        let count = decl.value("count").filter(|count| !is_switch(self.module, count));
        let mut meaning = Vec::from_iter(count.or(decl.value("for_each")));
        if self.blocks.contains(&block) {
            meaning.extend(self.lists.first());
        }
        if block.has_mode(ResourceMode::Data) {
            meaning.extend(decl.arguments().into_iter().map(|(_, value)| value));
        }
        Some(meaning)
    }
}
