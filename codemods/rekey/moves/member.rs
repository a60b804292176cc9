//! The moves and guards of one member of a family.

use super::guard::{Accepts, GuardedKeys, KeyOf, KnownGuards, SpelledSwitches, guard_pins, place_guarded, spelled};
use super::placed::Placed;
use super::placement::MoveRequest;
use crate::base::address::Key;
use crate::change::{Assumptions, Decided};
use crate::codemods::rekey::keys::KeyPlan;
use crate::codemods::rekey::recognise::{Family, Member};
use crate::codemods::rekey::rewrite::BlockRewrite;
use crate::codemods::shared::Context;
use crate::codemods::shared::switch::Switch;
use crate::instance::Instance;
use crate::moves::Protects;
use foldhash::HashSet;
use std::rc::Rc;

pub fn move_member<'a>(
    cx: &Context<'a>,
    family: &Family<'a>,
    plan: &KeyPlan,
    member: &Member<'a>,
    rewrite: &BlockRewrite,
    guards: &FamilyGuards,
    assumptions: &mut Assumptions,
) -> Decided<Placed> {
    let keys_at = |module_instance: &Rc<Instance>| plan.keys_at(cx, family, module_instance);
    let pairs_at = |module_instance: &Rc<Instance>| {
        let keys = keys_at(module_instance)?.into_iter().enumerate();
        Some(keys.map(|(position, key)| (member.old_key(position), Key::Name(key))).collect())
    };
    let request = MoveRequest { switches: Some(&member.switches), ..MoveRequest::new_keys(member.address(), pairs_at) };
    let keys = GuardedKeys {
        protects: Protects::Moves,
        switches: &member.switches,
        list: Some(family.collection),
        key: KeyOf::Item(plan.keying.clone()),
        accepts: Accepts::of_moves(cx),
        keys_at: &keys_at,
    };
    let keys_for = |placed: &Placed| GuardedKeys { switches: guards.switches_for(cx, member, placed), ..keys.clone() };
    let mut placed = place_guarded(cx, &request, &keys_for, &guards.known, assumptions)?;
    // A data source has no moves whose guard would also protect its pinned numbers.
    if !rewrite.pinned.is_empty() && !member.address().needs_moves() {
        let pinned = GuardedKeys { protects: Protects::PinnedPositions, accepts: Accepts::SeenLists, ..keys.clone() };
        placed.guards = guard_pins(cx, member.address(), &pinned)?;
    }
    Ok(placed)
}

/// Lets the members of a family share one guard where they can.
pub struct FamilyGuards {
    known: KnownGuards,
    /// The switches of each member that needs moves.
    switches: HashSet<SpelledSwitches>,
}

impl FamilyGuards {
    pub fn new(cx: &Context<'_>, family: &Family<'_>) -> Self {
        let moved = family.members().iter().filter(|member| member.address().needs_moves());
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
