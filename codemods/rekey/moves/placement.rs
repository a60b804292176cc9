//! Where a block's moves go: to the module that determines its keys, to the root, or to one script per deployment.

use super::agreement::{Batch, agreed_moves};
use super::destinations::check_destinations;
use super::placed::{Placed, UnprovenRoute};
use crate::base::address::{Address, BlockAddr, Key, Move};
use crate::change::{Assumptions, Decided};
use crate::codemods::shared::switch::{Switch, is_off};
use crate::codemods::shared::unknown::{assume_defaults_are_deployed, refusal_for, skip_or_refuse};
use crate::codemods::shared::{Context, KeyChange, MoveOrder};
use crate::eval::value::{Cause, Marks};
use crate::instance::Instance;
use crate::model::workspace::{DeploymentKind, ModuleId, Route, too_many_routes};
use crate::moves::{Destination, PlacedMove};
use std::collections::HashSet;
use std::rc::Rc;

/// Each instance's key today, and after the change.
pub type KeyPairs = Vec<(Key, Key)>;

type KeyChangesAt<'r> = Box<dyn Fn(&Rc<Instance>) -> Option<Vec<KeyChange>> + 'r>;

/// What is to move: from one block of the module to the same or another, and from which keys to which.
pub struct MoveRequest<'r> {
    pub from: &'r BlockAddr,
    pub to: &'r BlockAddr,
    /// It returns `None` for a module instance in which the keys are not known.
    pub key_changes: KeyChangesAt<'r>,
    /// Where these turn the block off, its moves give way to those of other deployments. Without any, none do.
    pub switches: Option<&'r [Switch<'r>]>,
}

impl<'r> MoveRequest<'r> {
    /// For a block that keeps its name, and whose instances get new keys.
    pub fn new_keys(block: &'r BlockAddr, pairs_at: impl Fn(&Rc<Instance>) -> Option<KeyPairs> + 'r) -> Self {
        let key_changes = move |module_instance: &Rc<Instance>| {
            Some(pairs_at(module_instance)?.into_iter().map(|(old, new)| (Some(old), Some(new))).collect())
        };
        Self { from: block, to: block, key_changes: Box::new(key_changes), switches: None }
    }
}

/// Where the moves go that rest on a deployment's inputs.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Home {
    /// The nearest module on the way that is deployed itself.
    Root,
    OwnModule,
}

/// A module on a route, with the instances of the block's module that it gives while its own inputs are unknown.
struct OwningModule {
    id: ModuleId,
    module_instances: Vec<Rc<Instance>>,
}

pub fn place(
    cx: &Context<'_>,
    request: &MoveRequest<'_>,
    home: Home,
    assumptions: &mut Assumptions,
) -> Decided<Placed> {
    let is_a_moved_call = request.from.is_module() && !cx.settings.writes_scripts;
    let order = if is_a_moved_call { MoveOrder::BeforeMovesWrittenBelow } else { MoveOrder::AfterItsCallers };
    let mut placer = Placer {
        cx,
        request,
        order,
        placed: Placed::new(request.from, request.to),
        batches: Vec::new(),
        determined: HashSet::new(),
    };
    for (number, route) in cx.routes.iter().enumerate() {
        cx.run.memory.ensure_few_moves()?;
        placer.add_route(number, route, holder_depth(cx, route, home), assumptions)?;
    }

    let Placer { mut placed, batches, .. } = placer;
    cx.run.memory.count_compared(batches.iter().flat_map(|batch| &batch.moves))?;
    placed.moves = agreed_moves(cx, batches, &mut placed.without_moves)?;
    if is_a_moved_call {
        let earlier: Vec<PlacedMove> = placed.moves.iter().flat_map(|own| before_pending_moves(cx, own)).collect();
        placed.moves.extend(earlier);
    }
    cx.run.memory.count_placed(placed.moves.iter().map(|(_, statement)| statement))?;
    check_destinations(cx, &mut placed)?;
    Ok(placed)
}

struct Placer<'p, 'a> {
    cx: &'p Context<'a>,
    request: &'p MoveRequest<'p>,
    order: MoveOrder,
    placed: Placed,
    batches: Vec<Batch>,
    /// Routes that end alike share an owning module. These are the first serials of those that have their moves.
    determined: HashSet<usize>,
}

impl Placer<'_, '_> {
    fn add_route(
        &mut self,
        number: usize,
        route: &Route,
        holder_depth: usize,
        assumptions: &mut Assumptions,
    ) -> Decided<()> {
        let cx = self.cx;
        let (deployed, owners) = (cx.module_instances_on(route), owning_modules(cx, route));
        for module_instance in deployed.iter().chain(owners.iter().flat_map(|owner| &owner.module_instances)) {
            if !self.placed.key_changes.contains_key(&module_instance.serial)
                && let Some(changes) = (self.request.key_changes)(module_instance)
            {
                self.placed.key_changes.insert(module_instance.serial, changes);
            }
        }
        if !self.request.from.needs_moves() {
            return Ok(());
        }

        let calls_below = route.calls.len() - holder_depth;
        match owners[..=calls_below].iter().find_map(|owner| self.determined_by(owner, calls_below)) {
            Some(batches) if !cx.settings.writes_scripts => {
                self.determined.extend(batches.first().map(|batch| batch.module_instance.serial));
                self.batches.extend(batches);
                return Ok(());
            }
            Some(_) => {}
            None => self.placed.unproven_routes.push(UnprovenRoute { route: number, holder_depth }),
        }

        // Each deployment needs moves of its own.
        let holder = route.calls.get(holder_depth).map_or(cx.id, |call| call.caller);
        let calls = if cx.settings.writes_scripts { route.calls.len() } else { calls_below };
        for module_instance in deployed {
            let changes = self.placed.key_changes.get(&module_instance.serial);
            if changes.is_some_and(Vec::is_empty) {
                continue;
            }
            self.placed.without_moves.insert(module_instance.serial);
            if changes.is_some() {
                let batch = self.deployed_batch(holder, calls, module_instance, assumptions)?;
                self.batches.extend(batch);
            }
        }
        Ok(())
    }

    /// The moves, written in this module, if it determines the keys whatever its inputs are.
    fn determined_by(&self, owner: &OwningModule, calls: usize) -> Option<Vec<Batch>> {
        if self.determined.contains(&owner.module_instances.first()?.serial) {
            return Some(Vec::new());
        }
        let batch = |module_instance: &Rc<Instance>| {
            Some(Batch {
                destination: Destination::MovedFile(owner.id),
                module_instance: Rc::clone(module_instance),
                moves: self.moves_at(module_instance, calls)?,
                is_optional: false,
            })
        };
        owner.module_instances.iter().map(batch).collect()
    }

    /// The moves of one module instance, with addresses that start `calls` calls above it.
    fn moves_at(&self, module_instance: &Instance, calls: usize) -> Option<Vec<Move>> {
        let changes = self.placed.key_changes.get(&module_instance.serial)?;
        let path = self.cx.run.memory.renamings.borrow().path_of(module_instance, calls, self.order)?;
        let statement = |(old, new): &KeyChange| Move {
            from: path.child(self.request.from, old.clone()),
            to: path.child(self.request.to, new.clone()),
        };
        Some(changes.iter().map(statement).collect())
    }

    /// Returns `None` if the module instance can do without moves.
    fn deployed_batch(
        &self,
        holder: ModuleId,
        calls: usize,
        module_instance: Rc<Instance>,
        assumptions: &mut Assumptions,
    ) -> Decided<Option<Batch>> {
        let cx = self.cx;
        let Some(deployment) = module_instance.deployment else { return Ok(None) };
        let is_optional = self.request.switches.is_some_and(|switches| is_off(cx, &module_instance, switches));
        let cause = match (&cx.workspace.deployment(deployment).kind, self.moves_at(&module_instance, calls)) {
            (DeploymentKind::Public, _) => Cause::Caller(Default::default()),
            (DeploymentKind::Unreadable(file), _) => Cause::Unreadable(file.as_str().into()),
            (DeploymentKind::TooManyRoutes, _) => too_many_routes(),
            (DeploymentKind::Real | DeploymentKind::Example, Some(moves)) => {
                if module_instance.path_marks.contains(Marks::UNCONFIRMED) {
                    assume_defaults_are_deployed(cx, &module_instance, assumptions);
                }
                let destination = if cx.settings.writes_scripts {
                    Destination::Script(deployment)
                } else {
                    Destination::MovedFile(holder)
                };
                return Ok(Some(Batch { destination, module_instance, moves, is_optional }));
            }
            (_, None) if is_optional => return Ok(None),
            (_, None) => {
                let unknown_key = module_instance.unknown_path.clone();
                unknown_key.unwrap_or_else(|| Cause::Unsupported("the new key of a module call".into()))
            }
        };
        let refusal = refusal_for(cx, &module_instance, "the addresses of its instances depend", &cause);
        skip_or_refuse(cx, &module_instance, refusal, assumptions)?;
        Ok(None)
    }
}

/// Each module on the route, from the block's own up to the root.
fn owning_modules(cx: &Context<'_>, route: &Route) -> Vec<OwningModule> {
    let at_depth = |depth: usize| {
        let id = route.calls.get(depth).map_or(cx.id, |call| call.caller);
        OwningModule { id, module_instances: cx.eval.descend(cx.eval.with_unknown_inputs(id), &route.calls[depth..]) }
    };
    (0..=route.calls.len()).rev().map(at_depth).collect()
}

/// The number of calls above the module that holds the moves.
///
/// The `moved` blocks of a module that is deployed itself reach its callers too, so those for its callers go there as well.
fn holder_depth(cx: &Context<'_>, route: &Route, home: Home) -> usize {
    let is_deployed = |depth: &usize| {
        let deployments = cx.workspace.deployments_of(route.calls.get(*depth).map_or(cx.id, |call| call.caller));
        deployments.iter().any(|id| !cx.workspace.deployment(*id).is_stand_in())
    };
    match home {
        Home::Root => (1..=route.calls.len()).rfind(is_deployed).unwrap_or(0),
        Home::OwnModule => route.calls.len(),
    }
}

/// The same move at the addresses that it has until the existing `moved` blocks below its holder are applied.
fn before_pending_moves(cx: &Context<'_>, (destination, statement): &PlacedMove) -> Vec<PlacedMove> {
    let (Some((from, callers)), Some(to)) = (statement.from.0.split_last(), statement.to.0.last()) else {
        return Vec::new();
    };
    let holder = destination.holder(cx.workspace);
    let origins = cx.eval.existing_moves.borrow_mut().origins_below(cx.workspace, holder, &Address(callers.to_vec()));
    let moved = |path: Address| Move {
        from: path.child(&from.block, from.key.clone()),
        to: path.child(&to.block, to.key.clone()),
    };
    origins.into_iter().map(|path| (*destination, moved(path))).collect()
}
