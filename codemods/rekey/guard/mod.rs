//! The guard of moves that are right only for the deployments that we saw.
//!
//! It stands beside the moves, and tries three ways in turn:
//!
//! 1. It compares the keys, spelled in the root's own terms.
//! 2. It compares the root's inputs on which the keys rest.
//! 3. The moves and the guard go into the block's own module, where the keys can always be spelled.

mod by_inputs;
mod by_keys;
mod callers;
mod lift;
mod seen;
mod test_runs;
mod written_keys;

pub use by_keys::KeyOf;
pub use written_keys::WrittenKeys;

use super::doubt::Assumptions;
use super::placement::{Home, PairsAt, Placed, place};
use crate::base::address::{Address, BlockAddr};
use crate::change::{Code, Decided, Refusal};
use crate::codemods::Context;
use crate::codemods::switch::Guard;
use crate::edit::Text;
use crate::eval::value::Value;
use crate::instance::{Instance, ProbeInputs};
use crate::model::workspace::{Call, DeploymentKind, ModuleId};
use crate::moves::{EarlierGuards, MovedGuard, Protects, is_guard_file, written_guards};
use crate::syntax::Expr;
use foldhash::HashMap;
use seen::{Seen, Switches};
use semver::Version;
use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

/// The first engine that has preconditions.
const FIRST_ENGINE: Version = Version::new(1, 2, 0);
const WAYS_OUT: &str = "declare every deployment in `.tfcodemod.toml`, or pass `--no-guard`";

/// The keys of a block, in the order of its old positions.
pub struct GuardedKeys<'g, 'a> {
    pub protects: Protects,
    /// The conditions without which the block has no instances.
    pub switches: &'g [Guard<'a>],
    /// What the keys are taken from, unless that cannot be copied.
    pub list: Option<&'a Expr>,
    pub key: KeyOf<'a>,
    pub accepts: Accepts,
    pub keys_at: &'g dyn Fn(&Rc<Instance>) -> Option<Vec<String>>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Accepts {
    /// One set of `moved` blocks serves any list that agrees with it on every index that the list has.
    AgreeingLists,
    /// Each deployment has moves of its own.
    SeenLists,
}

impl Accepts {
    pub fn of_moves(cx: &Context<'_>) -> Self {
        if cx.settings.writes_scripts { Self::SeenLists } else { Self::AgreeingLists }
    }
}

/// A condition, with the table of keys that it reads.
#[derive(Clone)]
struct Check {
    condition: Text,
    table: Option<Value>,
}

/// The guards that are worked out already, since the members of a family need the same ones.
#[derive(Default)]
pub struct KnownGuards(RefCell<HashMap<Situation, Option<Vec<MovedGuard>>>>);

/// All that a family's guards depend on: their home, the text of the switches, and the instances that got no moves.
type Situation = (Home, Vec<(String, bool)>, BTreeSet<usize>);

/// Tells one list of switches from another.
pub fn spelled(cx: &Context<'_>, switches: &[Guard<'_>]) -> Vec<(String, bool)> {
    switches
        .iter()
        .map(|switch| (cx.text(cx.module.canonical(switch.condition).span).to_owned(), switch.on_when))
        .collect()
}

/// Places the block's moves, with the guards that they need. `keys_for` may choose the switches by how that went.
pub fn place_guarded<'g, 'a: 'g>(
    cx: &Context<'a>,
    block: &BlockAddr,
    pairs_at: PairsAt<'_>,
    is_off: &dyn Fn(&Rc<Instance>) -> bool,
    keys_for: &dyn Fn(&Placed) -> GuardedKeys<'g, 'a>,
    known: &KnownGuards,
    assumptions: &mut Assumptions,
) -> Decided<Placed> {
    for home in [Home::Root, Home::OwnModule] {
        let mut placed = match place(cx, block, pairs_at, is_off, home, assumptions) {
            Err(_) if home == Home::OwnModule => break,
            placed => placed?,
        };
        if placed.exposed.is_empty() {
            return Ok(placed);
        }
        let keys = keys_for(&placed);
        let situation = (home, spelled(cx, keys.switches), placed.without_moves.clone());
        let mut known = known.0.borrow_mut();
        if let Some(guards) = known.entry(situation).or_insert_with(|| guards_of(cx, block, &keys, &placed)) {
            let for_this_block = |guard: &MovedGuard| {
                let path = Address(guard.block.0[..guard.block.0.len() - 1].to_vec());
                MovedGuard { block: path.child(block, None), ..guard.clone() }
            };
            placed.guards = guards.iter().map(for_this_block).collect();
            placed.version_note = require_engine(cx, &placed.guards)?.or(placed.version_note);
            return Ok(placed);
        }
    }
    Err(cannot_guard())
}

/// The guards of numbers that are pinned in a root, from the lists that we saw.
pub fn guard_pins<'a>(cx: &Context<'a>, block: &BlockAddr, keys: &GuardedKeys<'_, 'a>) -> Decided<Vec<MovedGuard>> {
    let holders: Vec<Rc<Instance>> = cx.sites().to_vec();
    let guard = guard_in(cx, block, keys, &[], &holders, &BTreeSet::new()).ok_or_else(cannot_guard)?;
    let guards = Vec::from_iter(guard);
    require_engine(cx, &guards)?;
    Ok(guards)
}

/// A guard in this module, with a condition that is spelled already.
pub fn guard_here(cx: &Context<'_>, block: &BlockAddr, condition: Text, table: Value) -> Decided<Vec<MovedGuard>> {
    if !cx.sites().iter().any(|site| may_have_unseen_peers(cx, site)) || !is_wanted_in(cx, cx.id) {
        return Ok(Vec::new());
    }
    if !can_hold_a_guard(cx, cx.id) {
        return Err(cannot_guard());
    }
    let block = Address::default().child(block, None);
    let guard = MovedGuard {
        holder: cx.id,
        block,
        protects: Protects::Moves,
        condition,
        table: Some(table),
        tripped_tests: Vec::new(),
        earlier: EarlierGuards::default(),
    };
    let guards = vec![guard];
    require_engine(cx, &guards)?;
    Ok(guards)
}

/// Whether a guard that is written in this module stops a deployment for which we have a state.
pub fn stops_a_deployment(cx: &Context<'_>) -> bool {
    let has_state = |site: &&Rc<Instance>| cx.eval.deployment_of(site).is_some_and(|own| own.state.is_some());
    let files = cx.module.files.iter().filter(|file| is_guard_file(file));
    files.flat_map(|file| written_guards(&file.body)).any(|guard| {
        cx.sites().iter().filter(has_state).any(|site| cx.eval.value(site, guard.condition).to_bool() == Ok(false))
    })
}

fn cannot_guard() -> Refusal {
    let why =
        "its moves are right only for the deployments seen here, and no guard can be written that stops the others";
    Refusal::new(Code::CannotGuard, why, WAYS_OUT)
}

fn require_engine(cx: &Context<'_>, guards: &[MovedGuard]) -> Decided<Option<String>> {
    if guards.is_empty() {
        return Ok(None);
    }
    let with_ways_out =
        |refusal: Refusal| Refusal { next_step: format!("{}; or {WAYS_OUT}", refusal.next_step), ..refusal };
    cx.require_engine("`moved_guard.tf`", &FIRST_ENGINE).map_err(with_ways_out)
}

/// Nothing if one of them cannot be written.
fn guards_of<'a>(
    cx: &Context<'a>,
    block: &BlockAddr,
    keys: &GuardedKeys<'_, 'a>,
    placed: &Placed,
) -> Option<Vec<MovedGuard>> {
    // Routes that end alike below a module share its guard.
    let mut endings: Vec<(&[Call], Vec<Rc<Instance>>)> = Vec::new();
    let mut positions: HashMap<&[Call], usize> = HashMap::default();
    for exposed in &placed.exposed {
        let route = &cx.routes[exposed.route];
        let (above, below) = route.calls.split_at(exposed.holder_depth);
        let at = *positions.entry(below).or_insert(endings.len());
        if at == endings.len() {
            endings.push((below, Vec::new()));
        }
        endings[at].1.extend(cx.roots_of(route).flat_map(|root| cx.eval.descend(root, above)));
    }
    let guards =
        endings.iter().map(|(calls, holders)| guard_in(cx, block, keys, calls, holders, &placed.without_moves));
    Some(guards.collect::<Option<Vec<_>>>()?.into_iter().flatten().collect())
}

/// The guard in the module from which `calls` lead to the block, if one is needed. Nothing if it cannot be written.
fn guard_in<'a>(
    cx: &Context<'a>,
    block: &BlockAddr,
    keys: &GuardedKeys<'_, 'a>,
    calls: &[Call],
    holders: &[Rc<Instance>],
    without_moves: &BTreeSet<usize>,
) -> Option<Option<MovedGuard>> {
    let holder = calls.first().map_or(cx.id, |call| call.caller);
    if !is_wanted_in(cx, holder) || !holders.iter().any(|instance| may_have_unseen_peers(cx, instance)) {
        return Some(None);
    }
    let seen = Seen::gather(cx, keys, calls, holders, without_moves);
    // `--unsafe` has named the assumption that an example whose list is not known is not deployed.
    let is_an_example = |instance: &Rc<Instance>| {
        cx.eval.deployment_of(instance).is_some_and(|own| own.kind == DeploymentKind::Example)
    };
    if seen.served.is_empty() && holders.iter().all(is_an_example) {
        return Some(None);
    }
    // The keys may rest on no input after all, as where a root reads a file by a relative path.
    let rests_on_no_input = |instance: &Rc<Instance>| {
        !cx.eval.deployment_of(instance).is_some_and(|deployment| deployment.is_terragrunt)
            && seen.has_the_keys_of(&cx.eval.probe(instance, ProbeInputs::default()), instance, Switches::AsTheyAre)
    };
    let address = calls
        .iter()
        .map(|call| &call.block)
        .chain([block])
        .fold(Address::default(), |path, step| path.child(step, None));
    let earlier =
        if cx.run.is_pairing { earlier_guards(cx, holder, &address, &seen) } else { EarlierGuards::default() };
    if holders.iter().all(rests_on_no_input) || (earlier.one_passes && earlier.stopping.is_empty()) {
        return Some(None);
    }
    if !can_hold_a_guard(cx, holder) {
        return None;
    }
    // A `for_each` that was written by hand may have lost the old order, which an input of the root may still have.
    let has_lost_the_order =
        cx.run.is_pairing && (seen.is_unordered || matches!(keys.key, KeyOf::Loop(body) if body.filter.is_some()));
    let ways = if has_lost_the_order { [by_inputs::check, by_keys::check] } else { [by_keys::check, by_inputs::check] };
    let check = ways.into_iter().find_map(|way| way(&seen))?;
    let tripped_tests = test_runs::tripped_by(cx, holders, &check);
    let Check { condition, table } = check;
    Some(Some(MovedGuard { holder, block: address, protects: keys.protects, condition, table, tripped_tests, earlier }))
}

/// Declaring a root's deployments says that it has no others.
fn may_have_unseen_peers(cx: &Context<'_>, instance: &Instance) -> bool {
    cx.eval.deployment_of(instance).is_some_and(|deployment| !deployment.is_declared && !deployment.is_stand_in())
}

fn is_wanted_in(cx: &Context<'_>, holder: ModuleId) -> bool {
    cx.run.selection.modules.get(&holder).map_or(cx.settings, AsRef::as_ref).writes_guards
}

fn can_hold_a_guard(cx: &Context<'_>, holder: ModuleId) -> bool {
    cx.may_write_in(holder) && !callers::would_see_a_new_output(cx.workspace, holder)
}

fn earlier_guards(cx: &Context<'_>, holder: ModuleId, block: &Address, seen: &Seen<'_, '_>) -> EarlierGuards {
    let (block, mut earlier) = (block.to_string(), EarlierGuards::default());
    let files = cx.workspace.module(holder).files.iter().filter(|file| is_guard_file(file));
    for guard in files.flat_map(|file| written_guards(&file.body)) {
        if guard.protects != Protects::Moves || !guard.blocks.contains(block.as_str()) {
            continue;
        }
        if seen.served.values().all(|served| cx.eval.value(&served.holder, guard.condition).to_bool() == Ok(true)) {
            earlier.one_passes = true;
        } else {
            earlier.stopping.push(guard.name.to_owned());
        }
    }
    earlier
}
