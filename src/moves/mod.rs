//! Moves: following the existing ones, checking new ones against them, and writing them out.

mod script;

pub use script::{SCRIPT_MARKER, script_header, script_lines};

use crate::addr::{Address, Move, Step};
use crate::source::{FileId, Span};
use crate::workspace::{ModuleId, Workspace};
use std::collections::HashMap;

/// A move of a module into itself can be undone without end.
const MAX_ORIGINS: usize = 32;

/// The `moved` blocks that are already written, read once per module.
#[derive(Default)]
pub struct ExistingMoves(HashMap<ModuleId, Vec<(Move, Span)>>);

impl ExistingMoves {
    fn of(&mut self, workspace: &Workspace, module: ModuleId) -> &mut Vec<(Move, Span)> {
        self.0.entry(module).or_insert_with(|| workspace.module(module).moved())
    }

    /// Counts a move that is only planned so far.
    pub fn add(&mut self, workspace: &Workspace, module: ModuleId, planned: Move) {
        self.of(workspace, module).push((planned, Span::new(FileId::DETACHED, 0..0)));
    }

    /// The address that the next plan gives to an object of the state.
    pub fn follow(&mut self, workspace: &Workspace, root: ModuleId, mut address: Address) -> Address {
        let mut used: Vec<(usize, Move)> = Vec::new();
        loop {
            let mut best: Option<(usize, Move, Address)> = None;
            for (depth, module) in modules_along(workspace, root, &address).into_iter().enumerate() {
                for (statement, _) in self.of(workspace, module).iter() {
                    // The engine moves a module's contents before the module.
                    let is_deeper = best
                        .as_ref()
                        .is_none_or(|(other, known, _)| depth + statement.from.0.len() > other + known.from.0.len());
                    if is_deeper
                        && let Some(moved) = apply(statement, &address, depth)
                        && !used.iter().any(|(at, known)| *at == depth && known == statement)
                    {
                        best = Some((depth, statement.clone(), moved));
                    }
                }
            }
            let Some((depth, statement, moved)) = best else { return address };
            used.push((depth, statement));
            address = moved;
        }
    }

    /// The addresses at which the object still is, if existing moves have not been applied.
    pub fn origins(&mut self, workspace: &Workspace, root: ModuleId, address: &Address) -> Vec<Address> {
        let mut found = vec![address.clone()];
        let mut next = 0;
        while let Some(later) = found.get(next).filter(|_| next < MAX_ORIGINS).cloned() {
            for (depth, module) in modules_along(workspace, root, &later).into_iter().enumerate() {
                let reversed = self
                    .of(workspace, module)
                    .iter()
                    .map(|(old, _)| Move { from: old.to.clone(), to: old.from.clone() });
                let earlier: Vec<Address> = reversed
                    .filter_map(|back| apply(&back, &later, depth))
                    .filter(|earlier| !found.contains(earlier))
                    .collect();
                found.extend(earlier);
            }
            next += 1;
        }
        found.split_off(1)
    }

    /// How a new move, written relative to `root`, stands to the statements in and below `root`.
    pub fn compare(&mut self, workspace: &Workspace, root: ModuleId, new: &Move) -> Comparison {
        for (depth, module) in modules_along(workspace, root, &new.from).into_iter().enumerate() {
            let (from, to) = (&new.from.0[depth..], &new.to.0[depth..]);
            for (old, span) in self.of(workspace, module).iter() {
                let (old_from, old_to) = (&old.from.0[..], &old.to.0[..]);
                if old_from == from && old_to == to {
                    return Comparison::Present;
                }
                if old_from == from || old_from == to || old_to == to {
                    return Comparison::Conflict(old.clone(), *span);
                }
            }
        }
        self.cycle_through_call(workspace, root, new)
            .map_or(Comparison::New, |(old, span)| Comparison::Conflict(old, span))
    }

    /// Where one statement moves something into a module instance and another moves it on inside, the engine
    /// finds no order in which the instance itself could move.
    fn cycle_through_call(&mut self, workspace: &Workspace, root: ModuleId, new: &Move) -> Option<(Move, Span)> {
        let callee = new.from.blocks().try_fold(root, |module, call| workspace.callee(module, call))?;
        let inside = self.of(workspace, callee).clone();
        let is_moved_inside = |rest: &[Step]| {
            let overlaps = |end: &Address| end.blocks().zip(rest).all(|(block, step)| *block == step.block);
            !rest.is_empty() && inside.iter().any(|(inner, _)| overlaps(&inner.to) || overlaps(&inner.from))
        };
        let enters = |(old, _): &&(Move, Span)| {
            !old.from.0.starts_with(&new.from.0) && old.to.0.strip_prefix(&new.from.0[..]).is_some_and(is_moved_inside)
        };
        self.of(workspace, root).iter().find(enters).cloned()
    }
}

pub enum Comparison {
    New,
    /// Left by a run that was interrupted, or written by hand.
    Present,
    /// It shares a source or a destination, or moves away from the new key.
    Conflict(Move, Span),
}

/// The module that holds each step of the address, as far as they are loaded.
fn modules_along(workspace: &Workspace, root: ModuleId, address: &Address) -> Vec<ModuleId> {
    let mut blocks = address.blocks();
    std::iter::successors(Some(root), |module| workspace.callee(*module, blocks.next()?))
        .take(address.0.len())
        .collect()
}

fn apply(statement: &Move, address: &Address, depth: usize) -> Option<Address> {
    let (outer, own) = address.0.split_at_checked(depth)?;
    let (matched, inner) = own.split_at_checked(statement.from.0.len())?;
    let ((last, path), (wanted, wanted_path)) = (matched.split_last()?, statement.from.0.split_last()?);
    let moves_whole_block = wanted.key.is_none() && statement.to.last_key().is_none();
    if path != wanted_path || last.block != wanted.block || !(moves_whole_block || last.key == wanted.key) {
        return None;
    }
    let to = if moves_whole_block { statement.to.with_last_key(last.key.clone()) } else { statement.to.clone() };
    Some(Address(outer.iter().chain(&to.0).chain(inner).cloned().collect::<Vec<Step>>()))
}

pub fn moved_block(statement: &Move) -> String {
    format!("moved {{\n  from = {}\n  to   = {}\n}}\n", statement.from, statement.to)
}
