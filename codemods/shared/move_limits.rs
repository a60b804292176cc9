//! The limits on the number of moves, which would otherwise fill the memory.

use super::run::Memory;
use crate::base::address::{Key, Move, Step};
use crate::base::limits::{KEY_BYTES_IN_A_MOVE, MAX_MOVES, MAX_MOVES_COMPARED};
use crate::change::{Code, Decided, Refusal};

/// Refuses lists of these lengths before their keys and moves are made.
pub fn ensure_few_items(lengths: impl Iterator<Item = usize> + Clone) -> Decided<()> {
    if lengths.clone().any(|length| length > MAX_MOVES) || lengths.sum::<usize>() > MAX_MOVES_COMPARED {
        return Err(too_many_moves());
    }
    Ok(())
}

impl Memory {
    pub fn count_compared<'m>(&self, moves: impl Iterator<Item = &'m Move>) -> Decided<()> {
        self.moves_compared.set(self.moves_compared.get() + moves.map(weight).sum::<usize>());
        self.ensure_few_moves()
    }

    pub fn count_placed<'m>(&self, moves: impl Iterator<Item = &'m Move>) -> Decided<()> {
        self.moves_placed.set(self.moves_placed.get() + moves.map(weight).sum::<usize>());
        self.ensure_few_moves()
    }

    pub fn ensure_few_moves(&self) -> Decided<()> {
        if self.moves_compared.get() > MAX_MOVES_COMPARED || self.moves_placed.get() > MAX_MOVES {
            return Err(too_many_moves());
        }
        Ok(())
    }
}

/// A move with long keys counts as several.
fn weight(statement: &Move) -> usize {
    let key_bytes = |step: &Step| if let Some(Key::Name(name)) = &step.key { name.len() } else { 0 };
    1 + statement.to.0.iter().map(key_bytes).sum::<usize>() / KEY_BYTES_IN_A_MOVE
}

fn too_many_moves() -> Refusal {
    let why = "the moves of these modules, in all their deployments, are past tfcodemod's limit";
    Refusal::new(Code::NotEvaluated, why, "convert a few blocks at a time with `--target`")
}
