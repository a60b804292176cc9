//! Giving stable keys to blocks that are addressed by position.
//!
//! Blocks over one list, or over each other, are a family. It gets one key, and is one change.

mod blast;
mod candidates;
mod compare;
mod distrust;
mod doubt;
mod evidence;
mod family;
mod grouping;
mod guard;
mod imports;
mod inside;
mod keying;
mod lookup;
mod module_types;
mod outside;
mod pair;
mod pin;
mod placement;
mod renamings;
mod spelling;
mod state_check;
mod test_references;
mod walk;

pub use distrust::{Distrusted, find_contradictions};
pub use doubt::{Assumptions, refusal_for};
pub use evidence::is_off;
pub use guard::{Accepts, GuardedKeys, KeyOf, KnownGuards, guard_here, guard_pins, place_guarded};
pub use keying::{KeySample, Keying, Need, access, names_a_secret, sensitive};
pub use lookup::{projection_of_block, steps_text};
pub use module_types::{Rebuilt, with_old_type};
pub use outside::uneditable;
pub use pair::{pair_with_state, refuse_to_pair};
pub use pin::{Pins, stays_live};
pub use placement::{Home, MoveCount, Pairs, place};
pub use renamings::Renamings;
pub use spelling::{filter_clause, instance_name, item_name, replace};
pub use test_references::ensure_no_test_refers_to;
pub use walk::{Numbering, Recognised, Source, Walk, ensure_declared_once};

use super::{Context, Outcome};
use crate::base::address::BlockAddr;
use crate::change::{Code, Finding, Refusal, Subject};
use family::{Family, Setback};
use foldhash::{HashMap, HashSet};

pub fn convert<'a>(cx: &Context<'a>, recognised: Vec<Recognised<'a>>, outcome: &mut Outcome) {
    let (mut walks, mut refused) = (Vec::new(), Vec::new());
    for candidate in recognised {
        match candidate {
            Recognised::Walk(walk) => walks.push(walk),
            Recognised::Refused(subject, refusal) => refused.push((subject, refusal)),
        }
    }
    add_followers(&walks, &mut refused);
    for (subject, refusal) in refused {
        if cx.is_wanted(&subject) && cx.is_targeted(&subject.block) {
            outcome.record(&subject, Err(refusal));
        }
    }
    for mut family in grouping::group(cx, &walks) {
        family.retain(|member| {
            let is_wanted = cx.is_wanted(&member.walk.subject) && cx.is_targeted(member.block());
            outcome.passed_over.extend((!is_wanted).then(|| member.walk.subject.clone()));
            is_wanted
        });
        convert_family(cx, family, outcome);
    }
}

/// Converts as much of the family as can be, by leaving out the members that are refused.
fn convert_family<'a>(cx: &Context<'a>, mut family: Family<'a>, outcome: &mut Outcome) {
    while !family.members().is_empty() {
        let planned = ensure_no_orphans(&family).and_then(|()| family.plan(cx));
        let refused = match planned {
            Ok(change) => return outcome.changes.push(change),
            Err(Setback::Members(refused)) => refused,
            Err(Setback::All(refusal)) => (0..family.members().len()).map(|at| (at, refusal.clone())).collect(),
        };
        let mut gone = HashSet::default();
        for (at, refusal) in refused {
            let member = &family.members()[at];
            outcome.refusals.push(Finding {
                blast_radius: blast::today(cx, &family, member),
                ..member.walk.subject.refused(refusal)
            });
            gone.insert(member.block().clone());
        }
        family.retain(|member| !gone.contains(member.block()));
    }
}

/// The blocks that follow a refused one are refused with it.
fn add_followers(walks: &[Walk<'_>], refused: &mut Vec<(Subject, Refusal)>) {
    let mut followers: HashMap<&BlockAddr, Vec<&Subject>> = HashMap::default();
    for walk in walks {
        if let Source::Block(parent) = &walk.source {
            followers.entry(parent).or_default().push(&walk.subject);
        }
    }
    let mut done = 0;
    while let Some(parent) = refused.get(done).map(|(subject, _)| subject.block.clone()) {
        let own = followers.remove(&parent).unwrap_or_default();
        refused.extend(own.into_iter().map(|subject| (subject.clone(), orphaned(&parent))));
        done += 1;
    }
}

/// Refuses the members whose parent has left the family, and at once all that follow those.
fn ensure_no_orphans(family: &Family<'_>) -> Result<(), Setback> {
    let mut followers: HashMap<&BlockAddr, Vec<usize>> = HashMap::default();
    for (at, member) in family.members().iter().enumerate() {
        member.parent().into_iter().for_each(|parent| followers.entry(parent).or_default().push(at));
    }
    let mut gone: Vec<&BlockAddr> =
        followers.keys().copied().filter(|parent| family.member(parent).is_none()).collect();
    let mut refused = Vec::new();
    while let Some(parent) = gone.pop() {
        for at in followers.remove(parent).unwrap_or_default() {
            refused.push((at, orphaned(parent)));
            gone.push(family.members()[at].block());
        }
    }
    if refused.is_empty() { Ok(()) } else { Err(Setback::Members(refused)) }
}

fn orphaned(parent: &BlockAddr) -> Refusal {
    let why = format!("it follows the instances of {parent}, which keeps its positions");
    Refusal::new(Code::FamilyRefused, why, format!("clear the way for {parent}, and convert both in one run"))
}
