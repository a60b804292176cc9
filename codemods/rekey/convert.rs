//! Converting as much of each family as can be converted.

use super::family_change::plan_family;
use super::recognise::{Family, FamilyError, Recognised, Source, group};
use super::removal_cost::RemovalCosts;
use crate::base::address::BlockAddr;
use crate::change::{Code, Finding, Outcome, Refusal};
use crate::codemods::shared::{Context, RepeatedBlock, is_wanted};
use foldhash::{HashMap, HashSet};

pub fn convert<'a>(cx: &Context<'a>, recognised: Vec<Recognised<'a>>, outcome: &mut Outcome) {
    for (block, refusal) in refused_with_followers(&recognised) {
        if is_wanted(cx, &block.subject) {
            outcome.refuse(&block.subject, refusal);
        }
    }
    for mut family in group(cx, &recognised) {
        family.retain(|member| {
            let is_wanted = is_wanted(cx, &member.block.subject);
            if !is_wanted {
                outcome.passed_over.push(member.address().clone());
            }
            is_wanted
        });
        convert_family(cx, family, outcome);
    }
}

/// Plans the family again and again, each time without the members that were refused.
fn convert_family<'a>(cx: &Context<'a>, mut family: Family<'a>, outcome: &mut Outcome) {
    while !family.members().is_empty() {
        let costs = RemovalCosts::new(cx, &family);
        let refused = match ensure_no_orphans(&family).and_then(|()| plan_family(cx, &family, &costs)) {
            Ok(change) => return outcome.changes.push(change),
            Err(FamilyError::Members(refused)) => refused,
            Err(FamilyError::All(refusal)) => (0..family.members().len()).map(|at| (at, refusal.clone())).collect(),
        };
        let mut gone = HashSet::default();
        for (position, refusal) in refused {
            let member = &family.members()[position];
            let finding = Finding::refused(&member.block.subject, refusal);
            outcome.refusals.push(Finding { removal_cost: costs.today(member), ..finding });
            gone.insert(member.address());
        }
        family.retain(|member| !gone.contains(member.address()));
    }
}

/// The blocks that their codemod has refused, and all that follow those.
fn refused_with_followers<'r, 'a>(recognised: &'r [Recognised<'a>]) -> Vec<(&'r RepeatedBlock<'a>, Refusal)> {
    let mut refused = Vec::new();
    let mut followers: HashMap<&BlockAddr, Vec<&RepeatedBlock<'a>>> = HashMap::default();
    for Recognised { block, iteration } in recognised {
        match iteration.as_ref().map(|iteration| &iteration.source) {
            Ok(Source::Block(parent)) => followers.entry(parent).or_default().push(block),
            Ok(Source::List(_) | Source::Map(_)) => {}
            Err(refusal) => refused.push((block, refusal.clone())),
        }
    }
    let mut done = 0;
    while let Some(parent) = refused.get(done).map(|(block, _)| block.address) {
        let own = followers.remove(parent).unwrap_or_default();
        refused.extend(own.into_iter().map(|follower| (follower, orphaned(parent))));
        done += 1;
    }
    refused
}

/// Refuses the members whose parent has left the family, and at once all that follow those.
fn ensure_no_orphans(family: &Family<'_>) -> Result<(), FamilyError> {
    let mut followers: HashMap<&BlockAddr, Vec<usize>> = HashMap::default();
    for (position, member) in family.members().iter().enumerate() {
        if let Some(parent) = member.parent() {
            followers.entry(parent).or_default().push(position);
        }
    }
    let mut gone: Vec<&BlockAddr> =
        followers.keys().copied().filter(|parent| family.member(parent).is_none()).collect();
    let mut refused = Vec::new();
    while let Some(parent) = gone.pop() {
        for position in followers.remove(parent).unwrap_or_default() {
            refused.push((position, orphaned(parent)));
            gone.push(family.members()[position].address());
        }
    }
    if refused.is_empty() { Ok(()) } else { Err(FamilyError::Members(refused)) }
}

fn orphaned(parent: &BlockAddr) -> Refusal {
    let why = format!("it follows the instances of {parent}, which keeps its positions");
    Refusal::new(Code::FamilyRefused, why, format!("clear the way for {parent}, and convert both in one run"))
}
