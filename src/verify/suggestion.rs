//! The moves that a verdict suggests, and which of them can be written.

use super::judge::Verdict;
use crate::base::address::{Address, Move};
use crate::model::workspace::{ModuleId, Workspace};
use crate::moves::{Destination, ExistingMoves};
use crate::planner::{Output, Planner};

pub struct Suggestion {
    pub statement: Move,
    pub fate: Fate,
}

/// What `--write-moves` does with a suggestion.
pub enum Fate {
    /// Nothing was tried.
    Suggested,
    Written {
        file: String,
    },
    /// The existing `moved` blocks already say so, which means that the plan is older than they are.
    Present,
    /// An existing `moved` block is in the way. `place` is its file and line.
    Conflict {
        place: String,
    },
    /// The root does not declare the block to move to, so the plan was made from other files.
    Undeclared,
    /// Without keys it would move a whole resource, and the engine refuses that while the resource is declared.
    StillDeclared,
}

impl Suggestion {
    /// The verdict's suggestions, before any is written.
    pub fn all_of(verdict: &Verdict) -> Vec<Self> {
        verdict
            .missing_moves
            .iter()
            .map(|statement| Self { statement: statement.clone(), fate: Fate::Suggested })
            .collect()
    }
}

/// Decides the fate of each move, without writing any.
pub fn decide(planner: &Planner<'_>, output: &Output<'_>, root: ModuleId, moves: &[Move]) -> Vec<Suggestion> {
    let workspace = planner.workspace;
    let file = (planner.show)(&output.path_of(Destination::MovedFile(root)));
    let mut existing = ExistingMoves::default();
    let mut suggestions = Vec::new();
    for statement in moves {
        let fate = if !is_declared(workspace, root, &statement.to) {
            Fate::Undeclared
        } else if existing.follow(workspace, root, statement.from.clone()) == statement.to {
            Fate::Present
        } else if let Some(span) = existing.in_the_way_of(workspace, root, statement) {
            let place = match workspace.sources.get(span.file) {
                Some(source) => format!("{}:{}", (planner.show)(&source.path), source.position(span.start).line),
                // It is one of the moves that are added now.
                None => file.clone(),
            };
            Fate::Conflict { place }
        } else if moves_a_declared_resource(workspace, root, statement) {
            Fate::StillDeclared
        } else {
            existing.add(workspace, root, statement.clone());
            Fate::Written { file: file.clone() }
        };
        suggestions.push(Suggestion { statement: statement.clone(), fate });
    }
    suggestions
}

fn moves_a_declared_resource(workspace: &Workspace, root: ModuleId, Move { from, to }: &Move) -> bool {
    let has_no_keys = from.0.iter().all(|step| step.key.is_none()) && to.last_key().is_none();
    // Where only a call gains a key, the module instance that held the resource is gone.
    let is_another_block = !from.blocks().eq(to.blocks());
    has_no_keys && is_another_block && declared_steps(workspace, root, from) == Some(from.0.len())
}

/// Whether each block of the address is declared, as far as the modules are loaded.
fn is_declared(workspace: &Workspace, root: ModuleId, address: &Address) -> bool {
    declared_steps(workspace, root, address).is_some()
}

/// How many steps of the address lie in loaded modules. Returns `None` if one of those is not declared.
fn declared_steps(workspace: &Workspace, root: ModuleId, address: &Address) -> Option<usize> {
    let (mut module, mut steps) = (root, 0);
    for block in address.blocks() {
        workspace.module(module).block(block)?;
        steps += 1;
        match workspace.callee(module, block) {
            Some(callee) => module = callee,
            None => break,
        }
    }
    Some(steps)
}
