//! Giving stable keys to blocks that are addressed by position.
//!
//! Blocks over one list, or over each other, are a family. It gets one key, and is one change.

mod blast;
mod compare;
mod doubt;
mod evidence;
mod family;
mod imports;
mod inside;
mod keying;
mod lookup;
mod outside;
mod pair;
mod pin;
mod placement;
mod spelling;
mod state_check;
mod walk;

pub use doubt::{Assumptions, refusal_for};
pub use evidence::is_off;
pub use keying::{KeySample, Keying, Need, sensitive};
pub use lookup::{projection_of_block, steps_text};
pub use outside::{ensure_no_test_refers_to, uneditable};
pub use pair::pair_with_state;
pub use pin::{Pins, stays_live};
pub use placement::{Pairs, Renamings, place};
pub use spelling::{filter_clause, instance_name, item_name, replace};
pub use walk::{Numbering, Recognised, Source, Walk, ensure_declared_once};

use super::{Context, Outcome};
use crate::finding::{Code, Refusal};
use family::{Family, Member, Setback};

pub fn convert<'a>(cx: &Context<'a>, recognised: Vec<Recognised<'a>>, outcome: &mut Outcome) {
    let mut walks = Vec::new();
    for candidate in recognised {
        match candidate {
            Recognised::Walk(walk) => walks.push(walk),
            Recognised::Refused(subject, refusal) if cx.is_wanted(&subject) && cx.is_targeted(&subject.block) => {
                outcome.record(&subject, Err(refusal))
            }
            Recognised::Refused(..) => {}
        }
    }
    for mut family in family::group(cx, &walks) {
        let (wanted, passed_over) = family
            .members
            .into_iter()
            .partition(|member: &Member<'_>| cx.is_wanted(&member.walk.subject) && cx.is_targeted(member.block()));
        family.members = wanted;
        outcome.passed_over.extend(passed_over.into_iter().map(|member| member.walk.subject.clone()));
        convert_family(cx, family, outcome);
    }
}

/// Converts as much of the family as can be, by leaving out one refused member after another.
fn convert_family<'a>(cx: &Context<'a>, mut family: Family<'a>, outcome: &mut Outcome) {
    while !family.members.is_empty() {
        let (refused, refusal) = match orphan(&family).map_or_else(|| family.plan(cx, outcome), Err) {
            Ok(change) => return outcome.changes.push(change),
            Err(Setback { member: Some(index), refusal }) => (index..index + 1, refusal),
            Err(Setback { member: None, refusal }) => (0..family.members.len(), refusal),
        };
        for member in &family.members[refused.clone()] {
            let mut finding = member.walk.subject.refused(refusal.clone());
            finding.blast_radius = blast::today(cx, &family, member);
            outcome.refusals.push(finding);
        }
        family.members.drain(refused);
    }
}

fn orphan(family: &Family<'_>) -> Option<Setback> {
    family.members.iter().enumerate().find_map(|(index, member)| {
        let parent = member.parent().filter(|parent| family.member(parent).is_none())?;
        let why = format!("it follows the instances of {parent}, which keeps its positions");
        Some(Setback {
            member: Some(index),
            refusal: Refusal::new(
                Code::FamilyRefused,
                why,
                format!("clear the way for {parent}, and convert both in one run"),
            ),
        })
    })
}
