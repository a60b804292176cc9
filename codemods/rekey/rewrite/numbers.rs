//! Reading a number from a table, in place of computing it from the position.

use super::new_locals::NewLocals;
use crate::base::address::BlockAddr;
use crate::change::Decided;
use crate::codemods::rekey::positions::{PinnedNumber, Pinner, PositionUse};
use crate::codemods::shared::{block_label, item_name};
use crate::edit::Hcl;
use crate::model::references::Use;
use crate::syntax::Expr;
use std::cell::OnceCell;
use std::rc::Rc;

/// The tables of `--positions pin` for one list.
pub struct Numbers<'n, 'a> {
    pinner: Pinner<'n, 'a>,
    list: &'a Expr,
    /// What a key is called in a table's comment.
    noun: String,
    positions: OnceCell<Decided<Rc<str>>>,
}

/// A table that would hold one use of the position still.
#[derive(Clone)]
pub struct Pin<'a> {
    /// What the look-up in the table replaces.
    pub place: Use<'a>,
    pub number: PinnedNumber<'a>,
    table: Rc<str>,
}

impl<'n, 'a> Numbers<'n, 'a> {
    /// The keys are those of the items of `key_list`.
    pub fn new(pinner: Pinner<'n, 'a>, list: &'a Expr, key_list: &Expr) -> Self {
        Self { pinner, list, noun: item_name(key_list, &[]), positions: OnceCell::new() }
    }

    /// Returns `None` if the position has to stay as it is, and refuses if no table can serve every deployment.
    pub fn pin_for(&self, position: &Use<'a>, kind: &PositionUse<'a>) -> Decided<Option<Pin<'a>>> {
        let PositionUse::Number { whole, reads_the_list } = kind else { return Ok(None) };
        let positions = self.positions.get_or_init(|| self.pinner.table_of_positions().map(Rc::from)).clone()?;
        let of_the_whole =
            if whole.node.is(position.node) { None } else { self.pinner.table_of_numbers(whole, position) };
        let (place, table, formula) = match of_the_whole {
            Some((table, formula)) => (whole, table.into(), Some(Rc::new(formula))),
            None if *reads_the_list => return Ok(None),
            None => (position, positions, None),
        };
        Ok(Some(Pin {
            place: place.clone(),
            number: PinnedNumber { node: place.node, list: self.list, formula },
            table,
        }))
    }

    /// The reference to the pin's table, which goes above `block` unless it is written already.
    pub fn table(&self, locals: &NewLocals, block: &BlockAddr, pin: &Pin<'a>) -> Hcl {
        let noun = &self.noun;
        let comment = format!("Each {noun} keeps its number for life. Give a new one a number that is not in use.");
        let (by_noun, by_block) = (format!("{noun}_numbers"), format!("{}_numbers", block_label(block)));
        let names = if pin.number.formula.is_some() { vec![by_block] } else { vec![by_noun, by_block] };
        locals.add(self.pinner.cx, block, &names, Hcl::name(&pin.table), Some(&comment))
    }
}
