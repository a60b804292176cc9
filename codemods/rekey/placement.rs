//! Where a block's moves go: to the module that fixes its keys, or to one script per deployment.

use super::doubt::{Assumptions, refusal_for};
use super::renamings::Turn;
use crate::base::address::{Address, BlockAddr, Key, Move, Step};
use crate::base::limits::{KEY_BYTES_IN_A_MOVE, MAX_MOVES, MAX_MOVES_COMPARED};
use crate::change::{Code, Decided, Destination, Finding, Refusal};
use crate::codemods::Context;
use crate::eval::value::{Cause, Marks};
use crate::instance::Instance;
use crate::model::workspace::{DeploymentKind, ModuleId, Route};
use crate::moves::{Comparison, MovedGuard};
use semver::Version;
use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::rc::Rc;

const MOVED_BLOCKS: Version = Version::new(1, 1, 0);
const MOVES_ACROSS_PACKAGES: Version = Version::new(1, 3, 0);

/// Each instance's key today, and after the change.
pub type Pairs = Vec<(Key, Key)>;
pub type PairsAt<'f> = &'f dyn Fn(&Rc<Instance>) -> Option<Pairs>;

/// Where the moves go that rest on a deployment's inputs.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Home {
    /// The nearest module on the way that is deployed itself.
    Root,
    OwnModule,
}

/// A route on which the keys are known only from the deployments that we saw.
pub struct Exposed {
    /// Its position among the module's routes.
    pub route: usize,
    /// The number of calls that lead to the home of the moves.
    pub holder_depth: usize,
}

pub struct Placed {
    block: BlockAddr,
    pub moves: Vec<(Destination, Move)>,
    pub version_note: Option<String>,
    /// Those that are written already.
    pub present: Vec<(Destination, Move)>,
    pub exposed: Vec<Exposed>,
    /// The serials of the module's deployed instances that get none.
    pub without_moves: BTreeSet<usize>,
    pub guards: Vec<MovedGuard>,
    by_instance: HashMap<usize, Pairs>,
}

impl Placed {
    pub fn new_keys(&self) -> Vec<String> {
        let names = self
            .moves
            .iter()
            .filter_map(|(_, own)| if let Key::Name(name) = own.to.last_key()? { Some(name) } else { None });
        let mut seen = HashSet::new();
        names.filter(|name| seen.insert(*name)).cloned().collect()
    }

    pub fn describe_in(&self, finding: &mut Finding) {
        finding.moves.clone_from(&self.moves);
        finding.guards.extend(self.guards.iter().cloned());
        finding.notes.extend(self.version_note.clone());
    }

    /// Lets later changes, here and in the modules below, know the new keys.
    pub fn record(self, cx: &Context<'_>) {
        let by_instance = self.by_instance.into_iter().map(|(serial, pairs)| (serial, pairs.into_iter().collect()));
        let mut renamings = cx.run.renamings.borrow_mut();
        if self.block.is_module() {
            for (destination, own) in self.moves.iter().chain(&self.present) {
                if let Destination::MovedFile(holder) = destination {
                    renamings.add_moved_call(*holder, &own.from);
                }
            }
        }
        renamings.add(cx.id, self.block, by_instance.collect());
    }
}

struct Batch {
    destination: Destination,
    site: Rc<Instance>,
    moves: Vec<Move>,
    /// Switched off, so these moves give way to those of live deployments.
    is_optional: bool,
}

pub fn place(
    cx: &Context<'_>,
    block: &BlockAddr,
    pairs_at: PairsAt<'_>,
    is_off: &dyn Fn(&Rc<Instance>) -> bool,
    home: Home,
    assumptions: &mut Assumptions,
) -> Decided<Placed> {
    let (moves, present, exposed, without_moves, guards, by_instance) = Default::default();
    let mut placed = Placed {
        block: block.clone(),
        moves,
        version_note: None,
        present,
        exposed,
        without_moves,
        guards,
        by_instance,
    };
    let turn = if block.is_module() && !cx.settings.writes_scripts {
        Turn::BeforeMovesWrittenBelow
    } else {
        Turn::AfterItsCallers
    };
    let moves_at = |site: &Rc<Instance>, calls: usize| {
        let (pairs, path) = (pairs_at(site)?, cx.run.renamings.borrow().path_of(site, calls, turn)?);
        let moved = |(old, new)| Move { from: path.child(block, Some(old)), to: path.child(block, Some(new)) };
        Some(pairs.into_iter().map(moved).collect::<Vec<_>>())
    };
    let mut batches = Vec::new();
    // Routes that end alike share the instances below a module whose inputs are unknown.
    let mut fixed_sites = HashSet::new();
    for (number, route) in cx.routes.iter().enumerate() {
        cx.run.move_count.ensure_within_limits()?;
        let (deployed, anchors) = (cx.sites_on(route), anchors(cx, route));
        let all_sites = deployed.iter().chain(anchors.iter().flat_map(|(_, sites)| sites));
        for site in all_sites {
            if !placed.by_instance.contains_key(&site.serial) {
                placed.by_instance.extend(pairs_at(site).map(|pairs| (site.serial, pairs)));
            }
        }
        if !block.needs_moves() {
            continue;
        }
        let holder_depth = holder_depth(cx, route, home);
        let calls_below = route.calls.len() - holder_depth;
        let fixed = anchors[..=calls_below].iter().find_map(|(anchor, sites)| {
            if sites.first().is_some_and(|site| fixed_sites.contains(&site.serial)) {
                return Some(Vec::new());
            }
            let batch = |site: &Rc<Instance>| {
                Some(Batch {
                    destination: Destination::MovedFile(*anchor),
                    site: Rc::clone(site),
                    moves: moves_at(site, calls_below)?,
                    is_optional: false,
                })
            };
            sites.iter().map(batch).collect::<Option<Vec<Batch>>>().filter(|batches| !batches.is_empty())
        });
        match fixed {
            None => placed.exposed.push(Exposed { route: number, holder_depth }),
            Some(_) if cx.settings.writes_scripts => {}
            Some(fixed) => {
                fixed_sites.extend(fixed.first().map(|batch| batch.site.serial));
                batches.extend(fixed);
                continue;
            }
        }
        placed.without_moves.extend(deployed.iter().map(|site| site.serial));
        let holder = route.calls.get(holder_depth).map_or(cx.id, |call| call.caller);
        for site in deployed {
            match pairs_at(&site) {
                None => {}
                Some(pairs) if pairs.is_empty() => _ = placed.without_moves.remove(&site.serial),
                Some(_) => {
                    let moves =
                        moves_at(&site, if cx.settings.writes_scripts { route.calls.len() } else { calls_below });
                    batches.extend(deployed_batch(cx, holder, moves, is_off(&site), site, assumptions)?);
                }
            }
        }
    }
    let counts = &cx.run.move_count;
    counts.add(&counts.compared, batches.iter().flat_map(|batch| &batch.moves))?;
    batches.sort_by_key(|batch| batch.is_optional);
    placed.moves = agreed_moves(cx, batches, &mut placed.without_moves)?;
    if turn == Turn::BeforeMovesWrittenBelow {
        let earlier: Vec<_> = placed.moves.iter().flat_map(|entry| before_pending_moves(cx, entry)).collect();
        placed.moves.extend(earlier);
    }
    counts.add(&counts.placed, placed.moves.iter().map(|(_, own)| own))?;
    check_destinations(cx, &mut placed)?;
    Ok(placed)
}

/// The same move at the addresses that it has until the existing `moved` blocks below its holder are applied.
fn before_pending_moves(cx: &Context<'_>, (destination, own): &(Destination, Move)) -> Vec<(Destination, Move)> {
    let Some((last, callers)) = own.from.0.split_last() else { return Vec::new() };
    let holder = destination.holder(cx.workspace);
    let origins = cx.eval.existing_moves.borrow_mut().origins_below(cx.workspace, holder, &Address(callers.to_vec()));
    let moved = |path: Address| Move {
        from: path.child(&last.block, last.key.clone()),
        to: path.child(&last.block, own.to.last_key().cloned()),
    };
    origins.into_iter().map(|path| (*destination, moved(path))).collect()
}

/// The `moved` blocks of a module that is deployed itself reach its callers too, so those of its callers go there as well.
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

/// The moves of a run so far, weighed by the lengths of their keys.
#[derive(Default)]
pub struct MoveCount {
    compared: Cell<usize>,
    placed: Cell<usize>,
}

impl MoveCount {
    fn add<'m>(&self, sum: &Cell<usize>, moves: impl Iterator<Item = &'m Move>) -> Decided<()> {
        let key_bytes = |step: &Step| if let Some(Key::Name(name)) = &step.key { name.len() } else { 0 };
        let weight = |own: &Move| 1 + own.to.0.iter().map(key_bytes).sum::<usize>() / KEY_BYTES_IN_A_MOVE;
        sum.set(sum.get() + moves.map(weight).sum::<usize>());
        self.ensure_within_limits()
    }

    fn ensure_within_limits(&self) -> Decided<()> {
        if self.compared.get() <= MAX_MOVES_COMPARED && self.placed.get() <= MAX_MOVES {
            return Ok(());
        }
        Err(too_many_moves())
    }
}

/// Refuses lists of these lengths before their keys and moves are made, which would fill the memory.
pub fn ensure_few_items(lengths: impl Iterator<Item = usize> + Clone) -> Decided<()> {
    if lengths.clone().any(|length| length > MAX_MOVES) || lengths.sum::<usize>() > MAX_MOVES_COMPARED {
        return Err(too_many_moves());
    }
    Ok(())
}

fn too_many_moves() -> Refusal {
    let why = "the moves of these modules, in all their deployments, are past tfcodemod's limit";
    Refusal::new(Code::NotEvaluated, why, "convert a few blocks at a time with `--target`")
}

/// Each module on the route, nearest first, with this module's instances when that one's inputs are unknown.
fn anchors(cx: &Context<'_>, route: &Route) -> Vec<(ModuleId, Vec<Rc<Instance>>)> {
    let anchor = |depth: usize| {
        let module = route.calls.get(depth).map_or(cx.id, |call| call.caller);
        (module, cx.eval.descend(cx.eval.open(module), &route.calls[depth..]))
    };
    (0..=route.calls.len()).rev().map(anchor).collect()
}

fn deployed_batch(
    cx: &Context<'_>,
    holder: ModuleId,
    moves: Option<Vec<Move>>,
    is_optional: bool,
    site: Rc<Instance>,
    assumptions: &mut Assumptions,
) -> Decided<Option<Batch>> {
    let Some((id, deployment)) = site.deployment.zip(cx.eval.deployment_of(&site)) else { return Ok(None) };
    let cause = match (&deployment.kind, moves) {
        (DeploymentKind::Public, _) => Cause::Caller(Default::default()),
        (DeploymentKind::Unreadable(file), _) => Cause::Unreadable(file.as_str().into()),
        (DeploymentKind::TooManyRoutes, _) => crate::model::workspace::too_many_routes(),
        (_, None) if is_optional => return Ok(None),
        (_, None) => {
            site.unknown_path.clone().unwrap_or_else(|| Cause::Unsupported("the new key of a module call".into()))
        }
        (_, Some(moves)) => {
            if site.path_marks.contains(Marks::UNCONFIRMED) {
                assumptions.trust_defaults(cx, &site);
            }
            let destination =
                if cx.settings.writes_scripts { Destination::Script(id) } else { Destination::MovedFile(holder) };
            return Ok(Some(Batch { destination, site, moves, is_optional }));
        }
    };
    assumptions
        .excuse(cx, &site, refusal_for(cx, &site, "the addresses of its instances depend", &cause))
        .map(|()| None)
}

/// One set of moves for each destination, in which no address is a source or a target twice.
/// The instances whose moves are in it leave `without_moves`.
fn agreed_moves(
    cx: &Context<'_>,
    batches: Vec<Batch>,
    without_moves: &mut BTreeSet<usize>,
) -> Decided<Vec<(Destination, Move)>> {
    let mut by_source: BTreeMap<(Destination, Address), (Address, Rc<Instance>)> = BTreeMap::new();
    let mut by_target: HashMap<(Destination, Address), (Address, Rc<Instance>)> = HashMap::new();
    for Batch { destination, site, moves, is_optional } in batches {
        let clash = moves.iter().find_map(|own| {
            let same_source = by_source.get(&(destination, own.from.clone())).filter(|(to, _)| *to != own.to);
            let same_target = || by_target.get(&(destination, own.to.clone())).filter(|(from, _)| *from != own.from);
            let other = same_source.map(|(to, other)| (Move { from: own.from.clone(), to: to.clone() }, other));
            other
                .or_else(|| same_target().map(|(from, other)| (Move { from: from.clone(), to: own.to.clone() }, other)))
                .map(|other| (own, other))
        });
        match clash {
            Some(_) if is_optional => continue,
            Some((own, (theirs, other))) => {
                let tell = |statement: &Move, site: &Instance| {
                    let key = |address: &Address| address.last_key().map(Key::to_string).unwrap_or_default();
                    let call = if site.path.0.is_empty() { String::new() } else { format!("{} of ", site.path) };
                    format!("index {} is {} in {call}{}", key(&statement.from), key(&statement.to), cx.describe(site))
                };
                let why = format!(
                    "no `moved` block can serve every deployment: {}, but {}",
                    tell(&theirs, other),
                    tell(own, &site)
                );
                let next = "pass `--moves-script DIR` for one script per deployment; if one of them is not real, declare the others in `.tfcodemod.toml`";
                return Err(Refusal::new(Code::DeploymentsDisagree, why, next));
            }
            None => {}
        }
        without_moves.remove(&site.serial);
        for Move { from, to } in moves {
            by_target.insert((destination, to.clone()), (from.clone(), Rc::clone(&site)));
            by_source.insert((destination, from), (to, Rc::clone(&site)));
        }
    }
    let moves: Vec<_> = by_source
        .into_iter()
        .map(|((destination, from), (to, _))| (destination, Move { from, to }))
        .filter(|(_, own)| own.from != own.to)
        .collect();
    match moves.iter().find(|(destination, own)| by_target.contains_key(&(*destination, own.from.clone()))) {
        Some((_, own)) => {
            let why = format!(
                "{} is both an old address and a new one, and the engine moves nothing away from an address that is still declared",
                own.from
            );
            Err(Refusal::new(
                Code::MoveConflict,
                why,
                "give the keys a prefix by hand, then run `tfcodemod moves --state FILE`",
            ))
        }
        None => Ok(moves),
    }
}

/// Drops the moves that are written already, and refuses where the rest cannot be.
fn check_destinations(cx: &Context<'_>, placed: &mut Placed) -> Decided<()> {
    let mut present = HashSet::new();
    let mut outside = BTreeSet::new();
    let mut needed = None;
    for entry @ (destination, own) in &placed.moves {
        let holder = destination.holder(cx.workspace);
        let mut existing = cx.eval.existing_moves.borrow_mut();
        let (comparison, next_step) = match (existing.compare(cx.workspace, holder, own), destination) {
            (Comparison::New, Destination::MovedFile(_)) => (
                existing.compare_with_set_aside(cx.workspace, holder, own),
                "that one was written for another list; pass `--moves-script DIR` to move this deployment's state by itself",
            ),
            (comparison, _) => {
                (comparison, "delete the old `moved` block once every deployment has applied it, and run again")
            }
        };
        match comparison {
            Comparison::New => {}
            Comparison::Present => _ = present.insert(entry.clone()),
            Comparison::Conflict(other, span) => {
                let why = format!(
                    "the move from {} to {} conflicts with the existing one from {} to {}",
                    own.from, own.to, other.from, other.to
                );
                return Err(Refusal::new(Code::MoveConflict, why, next_step).at(span));
            }
        }
        if matches!(destination, Destination::MovedFile(_)) {
            if !cx.may_write_in(holder) {
                outside.insert((cx.run.show)(&cx.workspace.module(holder).dir));
            }
            needed = needed.max(Some(if enters_a_package(cx, holder, &own.from) {
                MOVES_ACROSS_PACKAGES
            } else {
                MOVED_BLOCKS
            }));
        }
    }
    if !outside.is_empty() {
        let folders = outside.into_iter().collect::<Vec<_>>().join(" ");
        return Err(Refusal::new(
            Code::OutsidePaths,
            "its moves belong to callers that are excluded or outside the paths given",
            format!("add to the paths: {folders}"),
        ));
    }
    (placed.present, placed.moves) =
        std::mem::take(&mut placed.moves).into_iter().partition(|entry| present.contains(entry));
    let with_way_out = |refusal: Refusal| Refusal {
        next_step: format!("{}; or pass `--moves-script DIR`", refusal.next_step),
        ..refusal
    };
    if let Some(needed) = needed {
        placed.version_note = cx.require_engine("`moved` blocks", &needed).map_err(with_way_out)?;
    }
    Ok(())
}

fn enters_a_package(cx: &Context<'_>, mut module: ModuleId, address: &Address) -> bool {
    address.blocks().take(address.0.len().saturating_sub(1)).any(|call| {
        let source = cx.workspace.module(module).block(call).and_then(|decl| decl.value("source")?.string());
        module = cx.workspace.callee(module, call).unwrap_or(module);
        !source.is_some_and(|source| source.starts_with('.'))
    })
}
