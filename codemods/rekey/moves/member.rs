//! The moves and guards of one member of a family.

use super::guard::{Accepts, GuardedKeys, KeyOf, KnownGuards, SpelledSwitches, guard_pins, place_guarded, spelled};
use super::placed::Placed;
use super::placement::MoveRequest;
use crate::base::address::{BlockAddr, Key};
use crate::change::{Assumptions, Decided};
use crate::codemods::rekey::keys::{KeyPlan, Keying, items_of};
use crate::codemods::rekey::positions::PinnedNumber;
use crate::codemods::rekey::recognise::{CountEvidence, CountedList, Member};
use crate::codemods::shared::Context;
use crate::codemods::shared::switch::Switch;
use crate::instance::Instance;
use crate::moves::{MovedGuard, Protects};
use foldhash::HashSet;
use std::rc::Rc;

pub fn move_member<'a>(
    cx: &Context<'a>,
    plan: &KeyPlan<'a>,
    member: &Member<'a>,
    pinned: &[PinnedNumber<'a>],
    guards: &SharedGuards,
    assumptions: &mut Assumptions,
) -> Decided<Placed> {
    // With a number beside the list, the moves are right only where it is the list's length, so the guard checks both.
    let number = member.iteration.assumed_count.filter(|assumed| assumed.evidence == CountEvidence::PassedBeside);
    let keys_at = |module_instance: &Rc<Instance>| {
        let keys = plan.keys_at(cx, module_instance)?;
        let agrees = number.is_none_or(|own| cx.eval.value(module_instance, own.count).to_index() == Ok(keys.len()));
        if agrees { Some(keys) } else { None }
    };
    let unshared = KnownGuards::default();
    let known = if number.is_some() { &unshared } else { &guards.known };
    let pairs_at = |module_instance: &Rc<Instance>| {
        let keys = keys_at(module_instance)?.into_iter().enumerate();
        Some(keys.map(|(position, key)| (member.old_key(position), Key::Name(key))).collect())
    };
    let request = MoveRequest { switches: Some(&member.switches), ..MoveRequest::new_keys(member.address(), pairs_at) };
    let keys = GuardedKeys {
        protects: Protects::Moves,
        switches: &member.switches,
        list: if number.is_some() || plan.traced.is_some() { None } else { Some(plan.keys_rest_on.0) },
        key: KeyOf::Item(plan.keys_rest_on.1.clone()),
        accepts: Accepts::of_moves(cx),
        keys_at: &keys_at,
    };
    let keys_for = |placed: &Placed| GuardedKeys { switches: guards.switches_for(cx, member, placed), ..keys.clone() };
    let mut placed = place_guarded(cx, &request, &keys_for, known, assumptions)?;
    // A data source has no moves whose guard would also protect its pinned numbers.
    if !pinned.is_empty() && !member.address().needs_moves() {
        let keys = GuardedKeys { protects: Protects::PinnedPositions, accepts: Accepts::SeenLists, ..keys.clone() };
        placed.guards = guard_pins(cx, member.address(), &keys)?;
    }
    placed.guards.extend(guard_whole_numbers(cx, member.address(), &member.switches, pinned)?);
    Ok(placed)
}

/// A number such as `count.index + length(list)` is another one in a deployment with a shorter list, though its keys agree.
pub fn guard_whole_numbers<'a>(
    cx: &Context<'a>,
    block: &BlockAddr,
    switches: &[Switch<'a>],
    pinned: &[PinnedNumber<'a>],
) -> Decided<Vec<MovedGuard>> {
    let mut guards = Vec::new();
    for number in pinned {
        let Some(formula) = &number.formula else { continue };
        let keying = Keying::Expression(Rc::clone(formula));
        let keys_at = |module_instance: &Rc<Instance>| {
            let items = items_of(&cx.eval.value(module_instance, number.list))?;
            keying.keys(cx, module_instance, &items).ok().map(|(numbers, _)| numbers)
        };
        let (list, key) = (Some(number.list), KeyOf::Item(keying.clone()));
        let keys = GuardedKeys {
            protects: Protects::PinnedPositions,
            switches,
            list,
            key,
            accepts: Accepts::SeenLists,
            keys_at: &keys_at,
        };
        guards.extend(guard_pins(cx, block, &keys)?);
    }
    Ok(guards)
}

/// Lets the members over one list share one guard where they can.
pub struct SharedGuards {
    known: KnownGuards,
    /// The switches of each member that needs moves.
    switches: HashSet<SpelledSwitches>,
}

impl SharedGuards {
    pub fn new(cx: &Context<'_>, counted: &CountedList<'_>) -> Self {
        let moved = counted.members().iter().filter(|member| member.address().needs_moves());
        Self { known: KnownGuards::default(), switches: moved.map(|member| spelled(cx, &member.switches)).collect() }
    }

    /// A member that has only some of this one's switches is on whenever this one is, so its guard serves both.
    fn switches_for<'m, 'a>(&self, cx: &Context<'a>, member: &'m Member<'a>, placed: &Placed) -> &'m [Switch<'a>] {
        let own = &member.switches[..];
        if !placed.without_moves.is_empty() {
            return own;
        }
        let mut fewest_first = [&own[..0]].into_iter().chain((1..own.len()).flat_map(|length| own.windows(length)));
        fewest_first.find(|some| self.switches.contains(&spelled(cx, some))).unwrap_or(own)
    }
}
