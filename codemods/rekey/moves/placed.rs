//! The moves of one block, each with the place where it is written.

use crate::base::address::{BlockAddr, Key};
use crate::change::Change;
use crate::codemods::shared::{Context, KeyChange};
use crate::moves::{Destination, MovedGuard, PlacedMove};
use std::collections::{BTreeSet, HashMap, HashSet};

pub struct Placed {
    pub(super) from: BlockAddr,
    pub(super) to: BlockAddr,
    pub moves: Vec<PlacedMove>,
    /// The moves that are needed too, but that are written already.
    pub present: Vec<PlacedMove>,
    pub guards: Vec<MovedGuard>,
    pub(super) version_note: Option<String>,
    pub(super) unproven_routes: Vec<UnprovenRoute>,
    /// The serials of the deployed module instances that get no moves.
    pub(super) without_moves: BTreeSet<usize>,
    /// By the serial of the module instance.
    pub(super) key_changes: HashMap<usize, Vec<KeyChange>>,
}

/// A route on which the keys are known only for the deployments that we saw, so that it needs a guard.
pub(super) struct UnprovenRoute {
    /// Its position among the module's routes.
    pub route: usize,
    /// The number of calls that lead to the module which holds the moves.
    pub holder_depth: usize,
}

impl Placed {
    pub(super) fn new(from: &BlockAddr, to: &BlockAddr) -> Self {
        Self {
            from: from.clone(),
            to: to.clone(),
            moves: Vec::new(),
            present: Vec::new(),
            guards: Vec::new(),
            version_note: None,
            unproven_routes: Vec::new(),
            without_moves: BTreeSet::new(),
            key_changes: HashMap::new(),
        }
    }

    /// The keys that the moves lead to, each once.
    pub fn new_keys(&self) -> Vec<String> {
        let (mut keys, mut seen) = (Vec::new(), HashSet::new());
        for (_, statement) in &self.moves {
            if let Some(Key::Name(name)) = statement.to.last_key()
                && seen.insert(name)
            {
                keys.push(name.clone());
            }
        }
        keys
    }

    /// The change with these moves and guards. Its last finding is the one that reports them.
    pub fn added_to(&self, mut change: Change) -> Change {
        if let Some(finding) = change.findings.last_mut() {
            finding.notes.extend(self.version_note.clone());
        }
        change.with_moves(self.moves.clone(), self.guards.clone())
    }

    /// Lets later changes, here and in the modules below, know the new addresses. Call it once the change is admitted.
    pub fn record(self, cx: &Context<'_>) {
        let mut renamings = cx.run.memory.renamings.borrow_mut();
        if self.from.is_module() {
            for (destination, statement) in self.moves.iter().chain(&self.present) {
                if let Destination::MovedFile(holder) = destination {
                    renamings.add_moved_call(*holder, &statement.from);
                }
            }
        }
        renamings.add(cx.id, self.from, self.to, self.key_changes);
    }
}
