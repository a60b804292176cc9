//! Deciding which modules need a guard, and finding a condition for each.

use super::earlier::earlier_guards;
use super::guarded_keys::{Check, GuardedKeys, KeyOf};
use super::seen::{Seen, SwitchState};
use super::{by_inputs, by_keys, test_runs};
use crate::base::address::{Address, BlockAddr};
use crate::change::{Assumptions, Code, Decided, Refusal};
use crate::codemods::rekey::moves::placed::Placed;
use crate::codemods::rekey::moves::placement::{Home, MoveRequest, place};
use crate::codemods::shared::switch::Switch;
use crate::codemods::shared::{Context, Job, would_see_a_new_output};
use crate::edit::Hcl;
use crate::eval::value::{Marks, Value};
use crate::instance::{Instance, ProbeInputs};
use crate::model::workspace::{Call, DeploymentKind, ModuleId};
use crate::moves::{EarlierGuards, MovedGuard, Protects};
use foldhash::HashMap;
use semver::Version;
use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

/// The first engine that has preconditions.
const FIRST_ENGINE: Version = Version::new(1, 2, 0);
const WAYS_OUT: &str = "declare every deployment in `.tfcodemod.toml`, or pass `--no-guard`";

/// A guard is needed, and none can be written.
struct CannotGuard;

impl From<CannotGuard> for Refusal {
    fn from(_: CannotGuard) -> Self {
        let why =
            "its moves are right only for the deployments seen here, and no guard can be written that stops the others";
        Self::new(Code::CannotGuard, why, WAYS_OUT)
    }
}

/// The guards that are worked out already, since the members of a family need the same ones.
#[derive(Default)]
pub struct KnownGuards(RefCell<HashMap<Situation, Result<Vec<MovedGuard>, CannotGuard>>>);

/// All that a family's guards depend on.
#[derive(PartialEq, Eq, Hash)]
struct Situation {
    home: Home,
    switches: SpelledSwitches,
    without_moves: BTreeSet<usize>,
}

/// The text of each condition, with the value for which it is on. It tells one list of switches from another.
pub type SpelledSwitches = Vec<(String, bool)>;

pub fn spelled(cx: &Context<'_>, switches: &[Switch<'_>]) -> SpelledSwitches {
    switches
        .iter()
        .map(|switch| (Hcl::from(cx.module.canonical(switch.condition)).plain(&cx.workspace.sources), switch.on_when))
        .collect()
}

/// Places the moves, with the guards that they need. `keys_for` may choose the switches by how the moves were placed.
pub fn place_guarded<'g, 'a: 'g>(
    cx: &Context<'a>,
    request: &MoveRequest<'_>,
    keys_for: &dyn Fn(&Placed) -> GuardedKeys<'g, 'a>,
    known: &KnownGuards,
    assumptions: &mut Assumptions,
) -> Decided<Placed> {
    for home in [Home::Root, Home::OwnModule] {
        let mut placed = match place(cx, request, home, assumptions) {
            // The user should hear that the root could not be guarded, and not why the last resort failed.
            Err(_) if home == Home::OwnModule => break,
            placed => placed?,
        };
        if placed.unproven_routes.is_empty() {
            return Ok(placed);
        }
        let keys = keys_for(&placed);
        let situation =
            Situation { home, switches: spelled(cx, keys.switches), without_moves: placed.without_moves.clone() };
        let mut known = known.0.borrow_mut();
        if let Ok(guards) = known.entry(situation).or_insert_with(|| guards_of(cx, request.to, &keys, &placed)) {
            let for_this_block = |guard: &MovedGuard| {
                let path = Address(guard.block.0[..guard.block.0.len() - 1].to_vec());
                MovedGuard { block: path.child(request.to, None), ..guard.clone() }
            };
            placed.guards = guards.iter().map(for_this_block).collect();
            placed.version_note = require_engine(cx, &placed.guards)?.or(placed.version_note);
            return Ok(placed);
        }
    }
    Err(CannotGuard.into())
}

/// The guards of numbers that are pinned in a root, from the lists that we saw.
pub fn guard_pins<'a>(cx: &Context<'a>, block: &BlockAddr, keys: &GuardedKeys<'_, 'a>) -> Decided<Vec<MovedGuard>> {
    let guards = Vec::from_iter(guard_in(cx, block, keys, &[], cx.module_instances(), &BTreeSet::new())?);
    require_engine(cx, &guards)?;
    Ok(guards)
}

/// A guard in this module, with a condition that is spelled already.
pub fn guard_here(cx: &Context<'_>, block: &BlockAddr, condition: Hcl, table: Value) -> Decided<Vec<MovedGuard>> {
    if !is_needed(cx, cx.id, cx.module_instances()) {
        return Ok(Vec::new());
    }
    ensure_can_hold_a_guard(cx, cx.id)?;
    let guards = vec![MovedGuard {
        holder: cx.id,
        block: Address::default().child(block, None),
        protects: Protects::Moves,
        condition: condition.into(),
        table: Some(table),
        tripped_tests: Vec::new(),
        earlier: EarlierGuards::default(),
    }];
    require_engine(cx, &guards)?;
    Ok(guards)
}

fn require_engine(cx: &Context<'_>, guards: &[MovedGuard]) -> Decided<Option<String>> {
    if guards.is_empty() {
        return Ok(None);
    }
    cx.require_engine("`moved_guard.tf`", &FIRST_ENGINE).map_err(|refusal| refusal.or_else_try(WAYS_OUT))
}

fn guards_of<'a>(
    cx: &Context<'a>,
    block: &BlockAddr,
    keys: &GuardedKeys<'_, 'a>,
    placed: &Placed,
) -> Result<Vec<MovedGuard>, CannotGuard> {
    // Routes that end alike below a module share its guard.
    let mut endings: Vec<(&[Call], Vec<Rc<Instance>>)> = Vec::new();
    let mut positions: HashMap<&[Call], usize> = HashMap::default();
    for unproven in &placed.unproven_routes {
        let route = &cx.routes[unproven.route];
        let (above, below) = route.calls.split_at(unproven.holder_depth);
        let position = *positions.entry(below).or_insert(endings.len());
        if position == endings.len() {
            endings.push((below, Vec::new()));
        }
        endings[position].1.extend(cx.roots_of(route).flat_map(|root| cx.eval.descend(root, above)));
    }
    let mut guards = Vec::new();
    for (calls, holders) in &endings {
        guards.extend(guard_in(cx, block, keys, calls, holders, &placed.without_moves)?);
    }
    Ok(guards)
}

/// The guard in the module from which `calls` lead to the block, if one is needed. `holders` are that module's instances.
fn guard_in<'a>(
    cx: &Context<'a>,
    block: &BlockAddr,
    keys: &GuardedKeys<'_, 'a>,
    calls: &[Call],
    holders: &[Rc<Instance>],
    without_moves: &BTreeSet<usize>,
) -> Result<Option<MovedGuard>, CannotGuard> {
    let holder = calls.first().map_or(cx.id, |call| call.caller);
    if !is_needed(cx, holder, holders) && !is_needed_for_an_unpinned_module(cx, holder, keys, calls, holders) {
        return Ok(None);
    }
    let seen = Seen::gather(cx, keys, calls, holders, without_moves);
    // `--unsafe` has named the assumption that an example whose list is not known is not deployed.
    let is_an_example =
        |own: &Rc<Instance>| cx.is_in_deployment(own, |deployment| deployment.kind == DeploymentKind::Example);
    if seen.served.is_empty() && holders.iter().all(is_an_example) {
        return Ok(None);
    }
    // The keys may rest on no input after all, as where a root reads a file by a relative path.
    let rests_on_no_input = |own: &Rc<Instance>| {
        !cx.is_in_deployment(own, |deployment| deployment.is_terragrunt)
            && seen.has_the_keys_of(&cx.eval.probe(own, ProbeInputs::default()), own, SwitchState::AsTheyAre)
    };
    let blocks = calls.iter().map(|call| &call.block).chain([block]);
    let address = blocks.fold(Address::default(), |path, step| path.child(step, None));
    let earlier = match cx.run.job {
        Job::Moves => earlier_guards(cx, holder, &address, &seen),
        Job::Codemods | Job::Rename => EarlierGuards::default(),
    };
    if holders.iter().all(rests_on_no_input) || (earlier.one_passes && earlier.stopping.is_empty()) {
        return Ok(None);
    }
    ensure_can_hold_a_guard(cx, holder)?;
    let check = find_condition(&seen).ok_or(CannotGuard)?;
    let tripped_tests = test_runs::tripped_by(cx, holders, &check);
    let Check { condition, table } = check;
    Ok(Some(MovedGuard { holder, block: address, protects: keys.protects, condition, table, tripped_tests, earlier }))
}

fn find_condition(seen: &Seen<'_, '_>) -> Option<Check> {
    // A `for_each` that was written by hand may have lost the old order, which an input of the root may still have.
    let is_filtered = matches!(seen.keys.key, KeyOf::Loop(body) if body.filter.is_some());
    if seen.cx.run.job == Job::Moves && (seen.is_unordered || is_filtered) {
        by_inputs::check(seen).or_else(|| by_keys::check(seen))
    } else {
        by_keys::check(seen).or_else(|| by_inputs::check(seen))
    }
}

/// Declaring a root's deployments says that it has no others, so that there is nothing for a guard to stop.
fn is_needed(cx: &Context<'_>, holder: ModuleId, holders: &[Rc<Instance>]) -> bool {
    let may_have_unseen_peers = |own: &Rc<Instance>| {
        cx.is_in_deployment(own, |deployment| !deployment.is_declared && !deployment.is_stand_in())
    };
    writes_guards(cx, holder) && holders.iter().any(may_have_unseen_peers)
}

/// Even a declared deployment may install another version of a module than the one that we read.
fn is_needed_for_an_unpinned_module(
    cx: &Context<'_>,
    holder: ModuleId,
    keys: &GuardedKeys<'_, '_>,
    calls: &[Call],
    holders: &[Rc<Instance>],
) -> bool {
    let rests_on_one = |own: Rc<Instance>| {
        let of_list = keys.list.map_or(Marks::empty(), |list| cx.eval.value(&own, list).deep_marks());
        (of_list | own.path_marks).contains(Marks::UNPINNED)
    };
    writes_guards(cx, holder) && holders.iter().flat_map(|own| cx.eval.descend(Rc::clone(own), calls)).any(rests_on_one)
}

fn writes_guards(cx: &Context<'_>, holder: ModuleId) -> bool {
    cx.run.selection.modules.get(&holder).map_or(cx.settings, AsRef::as_ref).writes_guards
}

fn ensure_can_hold_a_guard(cx: &Context<'_>, holder: ModuleId) -> Result<(), CannotGuard> {
    if cx.may_write_in(holder) && !would_see_a_new_output(cx.workspace, holder) { Ok(()) } else { Err(CannotGuard) }
}
