//! Finding the arguments that read more of a list than their own item, directly or through other blocks.

use super::other_blocks::{BlockRead, blocks_read_by, module_may_shift, numbering_loop, passes_the_list_on};
use super::shifts::{Shift, ShiftCause};
use super::sibling_reads::deciding_arguments;
use crate::base::address::BlockAddr;
use crate::base::source::Span;
use crate::codemods::rekey::recognise::{Family, ListReaders, holds_variable, projection_of_block, walks_positions};
use crate::codemods::shared::Context;
use crate::codemods::shared::switch::count_of;
use crate::eval::value::Type;
use crate::model::module::{MAX_ALIASES, meta_reference};
use crate::syntax::{Expr, ExprKind};
use foldhash::{HashMap, HashSet};
use std::cell::{Cell, RefCell};

/// The nodes of a block that are accounted for.
#[derive(Default)]
pub struct JudgedNodes {
    /// Look-ups that the key now serves.
    pub by_key: HashSet<Span>,
    /// The positions that remain, and the numbers that are pinned.
    pub positions: HashSet<Span>,
}

/// Looks for shifts in blocks, and in the other blocks that those read.
pub struct ShiftSearch<'s, 'a> {
    cx: &'s Context<'a>,
    /// For all the lists that are edited together.
    readers: &'s ListReaders<'a>,
    /// The blocks whose positions are known to do no harm.
    harmless: Option<&'s HashMap<&'a BlockAddr, JudgedNodes>>,
    /// Whether each keyed block shifts, as far as that has been asked.
    verdicts: RefCell<HashMap<BlockAddr, bool>>,
    depth: Cell<usize>,
}

impl<'s, 'a> ShiftSearch<'s, 'a> {
    /// The shifts that the members pass to each other are left to [`spread_shifts`](super::spread_shifts).
    pub fn in_family(cx: &'s Context<'a>, readers: &'s ListReaders<'a>, family: &Family<'a>) -> Self {
        let verdicts = RefCell::new(family.members().map(|(_, member)| (member.address().clone(), false)).collect());
        Self { cx, readers, harmless: None, verdicts, depth: Cell::new(0) }
    }

    pub fn among_keyed(
        cx: &'s Context<'a>,
        readers: &'s ListReaders<'a>,
        harmless: &'s HashMap<&'a BlockAddr, JudgedNodes>,
    ) -> Self {
        Self { cx, readers, harmless: Some(harmless), verdicts: RefCell::default(), depth: Cell::new(0) }
    }

    pub fn shifts_in(&self, block: &BlockAddr, judged: &JudgedNodes) -> Vec<Shift> {
        let search = Search { cx: self.cx, block, judged, readers: self.readers };
        let arguments = self.cx.module.block(block).into_iter().flat_map(deciding_arguments);
        let shifts = arguments.filter_map(|(argument, value)| {
            let cause = search.cause_in(value).or_else(|| self.cause_behind(&search, value))?;
            Some(Shift { argument, cause })
        });
        shifts.collect()
    }

    /// The same for a block that has its keys already, whose `for_each` may also compute with the position.
    pub fn shifts_in_keyed(&self, block: &BlockAddr, judged: &JudgedNodes) -> Vec<Shift> {
        let mut shifts = self.shifts_in(block, judged);
        let numbering = self.cx.module.block(block).and_then(|decl| numbering_loop(self.cx, self.cx.id, decl));
        if let Some((body, position)) = numbering {
            let values = match &body.value.kind {
                ExprKind::Object(entries) => entries.iter().map(|(_, value)| value).collect(),
                _ => vec![&body.value],
            };
            let is_judged = |value: &Expr| value.keyword() == Some(position) && !judged.positions.is_empty();
            if values.into_iter().chain(&body.key).any(|value| holds_variable(value, position) && !is_judged(value)) {
                shifts.push(Shift { argument: "for_each".to_owned(), cause: ShiftCause::NumberedItems });
            }
        }
        shifts
    }

    /// A cause that lies in one of the blocks which the value reads.
    fn cause_behind(&self, search: &Search<'_, 'a>, value: &'a Expr) -> Option<ShiftCause> {
        let picks_for_its_item =
            value.any(&|node| looked_up(node).is_some_and(|(_, key)| key.any(&|part| search.is_by_key(part))));
        blocks_read_by(self.cx, value).into_iter().find_map(|BlockRead { block, attribute }| {
            if block == *search.block {
                return None;
            }
            let decl = self.cx.module.block(&block)?;
            if decl.has("for_each") {
                let shifts = self.readers.is_read_by(decl.value("for_each")?) && self.keyed_block_shifts(&block);
                if shifts { Some(ShiftCause::Block(block)) } else { None }
            } else if decl.has("count") {
                None
            } else if block.is_module() {
                let shifts = picks_for_its_item && module_may_shift(self.cx, &block, decl, self.readers);
                if shifts { Some(ShiftCause::Block(block)) } else { None }
            } else if passes_the_list_on(decl, attribute, self.readers) {
                Some(ShiftCause::WholeList)
            } else {
                None
            }
        })
    }

    fn keyed_block_shifts(&self, block: &BlockAddr) -> bool {
        if let Some(known) = self.verdicts.borrow().get(block) {
            return *known;
        }
        if self.depth.get() >= MAX_ALIASES {
            return true;
        }
        // Blocks that read each other in a circle find this.
        self.verdicts.borrow_mut().insert(block.clone(), false);
        self.depth.update(|depth| depth + 1);
        let nothing = JudgedNodes::default();
        let judged = self.harmless.and_then(|harmless| harmless.get(block)).unwrap_or(&nothing);
        let shifts = !self.shifts_in_keyed(block, judged).is_empty();
        self.depth.update(|depth| depth - 1);
        self.verdicts.borrow_mut().insert(block.clone(), shifts);
        shifts
    }
}

/// Looks at one block's own expressions.
struct Search<'s, 'a> {
    cx: &'s Context<'a>,
    block: &'s BlockAddr,
    judged: &'s JudgedNodes,
    readers: &'s ListReaders<'a>,
}

impl<'a> Search<'_, 'a> {
    fn cause_in(&self, value: &'a Expr) -> Option<ShiftCause> {
        let (mut cause, mut looked_into) = (None, HashSet::default());
        value.walk(&mut |_, node| {
            let is_judged = self.is_by_key(node) || self.is_position(node) || looked_into.contains(&node.span);
            if cause.is_some() || is_judged || self.readers.is_only_a_test_for_items(node) {
                return false;
            }
            if let Some((collection, key)) = looked_up(node)
                && key.any(&|part| self.is_position(part) || self.is_by_key(part))
            {
                looked_into.insert(collection.span);
                if let Some([searched, _]) = key.call("index") {
                    // The search finds the same item wherever it stands.
                    looked_into.insert(searched.span);
                } else if key.any(&|part| self.is_position(part)) {
                    looked_into.insert(key.span);
                } else if node.as_index().is_some() && self.picks_by_number(collection, key) {
                    cause = Some(ShiftCause::NumberInItem);
                } else if self.is_numbered(collection) {
                    cause = Some(ShiftCause::NumberedItems);
                }
            }
            if self.readers.is_read_by_name(node) {
                cause = Some(ShiftCause::WholeList);
            }
            !self.readers.is_a_name(node)
        });
        cause
    }

    fn is_by_key(&self, node: &Expr) -> bool {
        self.judged.by_key.contains(&node.span) || matches!(meta_reference(node), Some(("each", _)))
    }

    fn is_position(&self, node: &Expr) -> bool {
        self.judged.positions.contains(&node.span)
    }

    /// Whether a table that is made from the list holds its positions, as `zipmap(list, range(length(list)))` does.
    fn is_numbered(&self, table: &'a Expr) -> bool {
        self.cx.module.resolve(table).any(&|node| match &node.kind {
            ExprKind::For(body) => {
                body.key_var.as_deref().is_some_and(|position| holds_variable(&body.value, position))
                    && walks_positions(self.cx, self.cx.id, body)
                    && self.readers.is_read_by(&body.collection)
            }
            _ => node.call("zipmap").is_some_and(|args| args.iter().any(|own| own.call("range").is_some())),
        })
    }

    /// Whether `key`, which comes from the item, is a position among instances or in a list that may shrink.
    fn picks_by_number(&self, collection: &'a Expr, key: &Expr) -> bool {
        let cx = self.cx;
        if projection_of_block(cx, collection).is_some_and(|(block, _)| count_of(cx.module, &block).is_some()) {
            return true;
        }
        // A list within the item belongs to it.
        if collection.any(&|part| self.is_by_key(part)) {
            return false;
        }
        cx.module_instances().iter().any(|module_instance| {
            let list = cx.eval.value(module_instance, collection);
            let first = cx.eval.expand(module_instance, self.block).instances.first().cloned();
            let is_a_number =
                first.is_some_and(|own| cx.eval.value_in(module_instance, &own, key).ty() == Type::Number);
            if list.ty().is_ordered() {
                self.is_by_key(key.without_parentheses())
                    || !list.is_wholly_known()
                    || self.readers.is_read_by(collection)
            } else {
                is_a_number && list.ty() == Type::Any
            }
        })
    }
}

/// The collection and the key of an index, a `lookup` or a `contains`.
fn looked_up(node: &Expr) -> Option<(&Expr, &Expr)> {
    match node.call("lookup").or(node.call("contains")) {
        Some([collection, key, ..]) => Some((collection, key)),
        _ => node.as_index(),
    }
}
