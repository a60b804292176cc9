//! The `moved` blocks that are already written: following them, and checking new moves against them.

use crate::base::address::{Address, Move, Step};
use crate::base::source::{FileId, Span};
use crate::model::workspace::{ModuleId, Workspace};
use foldhash::{HashMap, HashSet};
use std::collections::BTreeSet;

/// A move of a module into itself could otherwise be traced back without end.
const MAX_ORIGINS: usize = 32;

/// The `moved` blocks that are already written, read once per module.
#[derive(Default)]
pub struct ExistingMoves(HashMap<ModuleId, Statements>);

/// The moves of one module, in the order in which they are written.
#[derive(Default)]
struct Statements {
    all: Vec<(Move, Span)>,
    by_source: HashMap<Address, Vec<usize>>,
    by_target: HashMap<Address, Vec<usize>>,
    /// By each module instance that the target lies in.
    by_target_module: HashMap<Address, Vec<usize>>,
    /// The moves from positions to keys that no longer count, since they were written for another list.
    set_aside: Option<Box<Statements>>,
}

impl Statements {
    fn push(&mut self, statement: Move, span: Span) {
        self.by_source.entry(statement.from.clone()).or_default().push(self.all.len());
        self.by_target.entry(statement.to.clone()).or_default().push(self.all.len());
        for length in 1..statement.to.0.len() {
            self.by_target_module.entry(Address(statement.to.0[..length].to_vec())).or_default().push(self.all.len());
        }
        self.all.push((statement, span));
    }

    fn listed<'s>(&'s self, numbers: impl Iterator<Item = Option<&'s Vec<usize>>>) -> Vec<&'s (Move, Span)> {
        let numbers: BTreeSet<&usize> = numbers.flatten().flatten().collect();
        numbers.into_iter().map(|number| &self.all[*number]).collect()
    }

    fn compare(&self, from: &Address, to: &Address) -> Comparison {
        let related = [self.by_source.get(from), self.by_source.get(to), self.by_target.get(to)];
        match self.listed(related.into_iter()).first() {
            Some((old, _)) if old.from == *from && old.to == *to => Comparison::Present,
            Some((old, span)) => Comparison::Conflict(old.clone(), *span),
            None => Comparison::New,
        }
    }

    /// The moves that `index` lists for any leading part of the address, with or without that part's last key.
    fn along<'s>(&'s self, index: &'s HashMap<Address, Vec<usize>>, steps: &[Step]) -> Vec<&'s (Move, Span)> {
        if index.is_empty() {
            return Vec::new();
        }
        let starts = (1..=steps.len()).map(|length| Address(steps[..length].to_vec()));
        self.listed(starts.flat_map(|start| [index.get(&start), index.get(&start.with_last_key(None))]))
    }
}

impl ExistingMoves {
    fn of(&mut self, workspace: &Workspace, module: ModuleId) -> &mut Statements {
        self.0.entry(module).or_insert_with(|| {
            let mut statements = Statements::default();
            for (statement, span) in workspace.module(module).moved() {
                statements.push(statement, span);
            }
            statements
        })
    }

    /// Counts a move that is only planned so far.
    pub fn add(&mut self, workspace: &Workspace, module: ModuleId, planned: Move) {
        self.of(workspace, module).push(planned, Span::new(FileId::DETACHED, 0..0));
    }

    /// Stops following the module's moves from positions to keys.
    pub fn set_aside(&mut self, workspace: &Workspace, module: ModuleId) {
        let statements = self.of(workspace, module);
        let mut aside = Statements::default();
        for (statement, span) in std::mem::take(statements).all {
            let gives_a_key = statement.from.last_key().is_some_and(|key| key.position().is_some())
                && statement.from.with_last_key(None) == statement.to.with_last_key(None);
            if gives_a_key {
                aside.push(statement, span);
            } else {
                statements.push(statement, span);
            }
        }
        statements.set_aside = Some(Box::new(aside));
    }

    /// Compares a new `moved` block with those that were set aside in and below `root`. A script needs no such check,
    /// since it runs before any of them.
    pub fn compare_with_set_aside(&mut self, workspace: &Workspace, root: ModuleId, new: &Move) -> Comparison {
        for (depth, module) in modules_along(workspace, root, &new.from).into_iter().enumerate() {
            let Some(aside) = &self.of(workspace, module).set_aside else { continue };
            match aside.compare(&Address(new.from.0[depth..].to_vec()), &Address(new.to.0[depth..].to_vec())) {
                Comparison::New => {}
                known => return known,
            }
        }
        Comparison::New
    }

    /// The address that the next plan gives to an object of the state.
    pub fn follow(&mut self, workspace: &Workspace, root: ModuleId, mut address: Address) -> Address {
        let mut used: HashSet<(usize, Move)> = HashSet::default();
        loop {
            let mut best: Option<(usize, Move, Address)> = None;
            for (depth, module) in modules_along(workspace, root, &address).into_iter().enumerate() {
                let statements = &*self.of(workspace, module);
                for (statement, _) in statements.along(&statements.by_source, &address.0[depth..]) {
                    // The engine moves a module's contents before the module.
                    let is_deeper = best
                        .as_ref()
                        .is_none_or(|(other, known, _)| depth + statement.from.0.len() > other + known.from.0.len());
                    if is_deeper
                        && let Some(moved) = apply(statement, &address, depth)
                        && !used.contains(&(depth, statement.clone()))
                    {
                        best = Some((depth, statement.clone(), moved));
                    }
                }
            }
            let Some((depth, statement, moved)) = best else { return address };
            used.insert((depth, statement));
            address = moved;
        }
    }

    /// The addresses at which the object still is, if existing moves have not been applied.
    pub fn origins(&mut self, workspace: &Workspace, root: ModuleId, address: &Address) -> Vec<Address> {
        self.origins_from_depth(workspace, root, address, 0)
    }

    /// The same for the moves that are written in the modules below `root`.
    pub fn origins_below(&mut self, workspace: &Workspace, root: ModuleId, address: &Address) -> Vec<Address> {
        self.origins_from_depth(workspace, root, address, 1)
    }

    fn origins_from_depth(
        &mut self,
        workspace: &Workspace,
        root: ModuleId,
        address: &Address,
        least: usize,
    ) -> Vec<Address> {
        let mut found = vec![address.clone()];
        let mut next = 0;
        while next < MAX_ORIGINS
            && let Some(later) = found.get(next).cloned()
        {
            for (depth, module) in modules_along(workspace, root, &later).into_iter().enumerate().skip(least) {
                let statements = &*self.of(workspace, module);
                let reversed = statements.along(&statements.by_target, &later.0[depth..]).into_iter();
                let earlier: Vec<Address> = reversed
                    .filter_map(|(old, _)| apply(&Move { from: old.to.clone(), to: old.from.clone() }, &later, depth))
                    .filter(|earlier| !found.contains(earlier))
                    .collect();
                found.extend(earlier);
            }
            next += 1;
        }
        found.split_off(1)
    }

    /// Compares a new move, written relative to `root`, with the statements in and below `root`.
    pub fn compare(&mut self, workspace: &Workspace, root: ModuleId, new: &Move) -> Comparison {
        for (depth, module) in modules_along(workspace, root, &new.from).into_iter().enumerate() {
            let statements = &*self.of(workspace, module);
            if statements.all.is_empty() {
                continue;
            }
            let (from, to) = (Address(new.from.0[depth..].to_vec()), Address(new.to.0[depth..].to_vec()));
            match statements.compare(&from, &to) {
                Comparison::New => {}
                known => return known,
            }
        }
        self.cycle_through_call(workspace, root, new)
            .map_or(Comparison::New, |(old, span)| Comparison::Conflict(old, span))
    }

    /// The place of a statement that moves either end of a new move away, or that has the same destination. Unlike
    /// [`Self::compare`], it allows the two ends to lie in different modules.
    pub fn in_the_way_of(&mut self, workspace: &Workspace, root: ModuleId, new: &Move) -> Option<Span> {
        for end in [&new.from, &new.to] {
            for (depth, module) in modules_along(workspace, root, end).into_iter().enumerate() {
                let statements = &*self.of(workspace, module);
                let steps = &end.0[depth..];
                let mut found = statements.along(&statements.by_source, steps);
                found.retain(|(old, _)| apply(old, end, depth).is_some());
                if *end == new.to {
                    found.extend(statements.listed([statements.by_target.get(&Address(steps.to_vec()))].into_iter()));
                }
                if let Some((_, span)) = found.first() {
                    return Some(*span);
                }
            }
        }
        None
    }

    /// Where one statement moves something into a module instance and another moves it on inside, the engine
    /// finds no order in which the instance itself could move.
    fn cycle_through_call(&mut self, workspace: &Workspace, root: ModuleId, new: &Move) -> Option<(Move, Span)> {
        let callee = new.from.blocks().try_fold(root, |module, call| workspace.callee(module, call))?;
        let statements = &*self.of(workspace, root);
        let entering: Vec<(Move, Span)> =
            statements.listed([statements.by_target_module.get(&new.from)].into_iter()).into_iter().cloned().collect();
        let inside = &self.of(workspace, callee).all;
        let is_moved_inside = |rest: &[Step]| {
            let overlaps = |end: &Address| end.blocks().zip(rest).all(|(block, step)| *block == step.block);
            !rest.is_empty() && inside.iter().any(|(inner, _)| overlaps(&inner.to) || overlaps(&inner.from))
        };
        let enters = |(old, _): &(Move, Span)| {
            !old.from.0.starts_with(&new.from.0) && old.to.0.strip_prefix(&new.from.0[..]).is_some_and(is_moved_inside)
        };
        entering.into_iter().find(enters)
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

/// The address after the move, if the move applies to it. `depth` is the number of calls above the move's module.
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
