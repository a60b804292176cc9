//! The arguments that still change when another item is removed, and what to do about them.

use super::sibling_reads::sibling_reads;
use crate::base::address::BlockAddr;
use crate::codemods::rekey::recognise::Family;
use crate::codemods::shared::Context;
use foldhash::{HashMap, HashSet};

#[derive(Clone, PartialEq)]
pub struct Shift {
    pub argument: String,
    pub cause: ShiftCause,
}

#[derive(Clone, PartialEq)]
pub enum ShiftCause {
    /// A position that `--positions pin` would hold still.
    PinnablePosition,
    Position,
    /// The items, or their keys, are computed from their positions.
    NumberedItems,
    /// A number in the item picks from a list.
    NumberInItem,
    /// It reads more of the list, or of the blocks over it, than its own item.
    WholeList,
    /// Its one instance serves all items, and has the key of the first.
    FirstItem,
    /// It reads a block that shifts.
    Block(BlockAddr),
}

/// Each once, in the order in which they were found.
pub fn shifting_arguments(shifts: &[Shift]) -> Vec<String> {
    let mut seen = HashSet::default();
    shifts.iter().map(|shift| &shift.argument).filter(|argument| seen.insert(*argument)).cloned().collect()
}

pub fn advice_on(shifts: &[Shift]) -> String {
    let mut steps: Vec<String> = Vec::new();
    for Shift { argument, cause } in shifts {
        let step = match cause {
            ShiftCause::PinnablePosition => "use `--positions pin`, or put the numbers into the items".to_owned(),
            ShiftCause::Position => "put what the position picks or computes into the items".to_owned(),
            ShiftCause::NumberedItems => "build the items and their keys without their positions".to_owned(),
            ShiftCause::NumberInItem => "let each item hold the key of what it picks, in place of a number".to_owned(),
            ShiftCause::WholeList => {
                format!("let `{argument}` name the items that it means, unless it is to follow the whole list")
            }
            ShiftCause::FirstItem => "keep the first item in its place while one instance serves all".to_owned(),
            ShiftCause::Block(block) => format!("cure {block}, which it reads"),
        };
        if !steps.contains(&step) && steps.len() < 4 {
            steps.push(step);
        }
    }
    format!("to stop that, {}", steps.join("; and "))
}

/// A block that reads a block which shifts may change with it. `shifts` has one entry for each member.
pub fn spread_shifts<'a>(cx: &Context<'a>, family: &Family<'a>, shifts: &mut [Vec<Shift>]) {
    let blocks: Vec<&BlockAddr> = family.members().map(|(_, member)| member.address()).collect();
    let mut open: Vec<usize> = (0..shifts.len()).filter(|member| !shifts[*member].is_empty()).collect();
    if open.is_empty() {
        return;
    }
    let mut readers: HashMap<BlockAddr, Vec<(usize, String)>> = HashMap::default();
    for (reader, (_, member)) in family.members().enumerate() {
        for read in sibling_reads(cx, family, member) {
            readers.entry(read.block).or_default().push((reader, read.argument));
        }
    }
    while let Some(shifting) = open.pop() {
        for (reader, argument) in readers.remove(blocks[shifting]).unwrap_or_default() {
            let shift = Shift { argument, cause: ShiftCause::Block(blocks[shifting].clone()) };
            if !shifts[reader].contains(&shift) {
                shifts[reader].push(shift);
            }
            open.push(reader);
        }
    }
}
