//! Converting as much of each family as can be converted.

use super::family_change::{KeySource, plan_family};
use super::keys::{Preference, Traced, key_given_for, key_lists, preference, trace};
use super::positions::RemovalCosts;
use super::recognise::{CountedList, Family, FamilyError, Member, Recognised, Source, families, group};
use crate::base::address::BlockAddr;
use crate::change::{Change, Code, Finding, Outcome, Refusal};
use crate::codemods::shared::{Context, RepeatedBlock, is_wanted};
use crate::syntax::Expr;
use foldhash::{HashMap, HashSet};
use std::rc::Rc;

/// The refusals that the keys of another list may avoid.
const ABOUT_THE_KEYS: [Code; 5] =
    [Code::DeploymentsDisagree, Code::DuplicateKey, Code::NoKey, Code::UnknownUntilApply, Code::MoveConflict];

/// The refusals that the names of the items may avoid. A key repeats where only an id tells two items apart.
const ITEMS_ARE_UNKNOWN: [Code; 4] =
    [Code::UnknownUntilApply, Code::NeedsState, Code::RemoteModule, Code::DuplicateKey];

pub fn convert<'a>(cx: &Context<'a>, recognised: Vec<Recognised<'a>>, outcome: &mut Outcome) {
    for (block, refusal) in refused_with_followers(&recognised) {
        if is_wanted(cx, &block.subject) {
            outcome.refuse(&block.subject, refusal);
        }
    }
    let mut lists = group(cx, &recognised);
    for list in &mut lists {
        list.retain(|member| {
            let is_wanted = is_wanted(cx, &member.block.subject);
            if !is_wanted {
                outcome.passed_over.push(member.address().clone());
            }
            is_wanted
        });
    }
    // The first family is last, and what is left of one takes its place.
    let mut open: Vec<Family<'a>> = families(cx, lists).into_iter().rev().collect();
    while let Some(family) = open.pop() {
        open.extend(convert_family(cx, family, outcome).into_iter().rev());
    }
}

/// Converts the family, or refuses some of it and returns the rest, which is to be planned again.
fn convert_family<'a>(cx: &Context<'a>, mut family: Family<'a>, outcome: &mut Outcome) -> Vec<Family<'a>> {
    let refused = match ensure_no_orphans(&family).and_then(|()| plan_with_any_key(cx, &family)) {
        Ok(change) => {
            outcome.changes.push(change);
            return Vec::new();
        }
        Err(FamilyError(refused)) => refused,
    };
    // No key serves all of its lists, or one of them stops all. Each may still convert by itself.
    let refuses_all = refused.len() == family.members().count();
    if family.lists.len() > 1 && (refuses_all || refused.is_empty() || is_about_the_keys(&refused)) {
        return family.lists.into_iter().map(|list| Family { lists: vec![list] }).collect();
    }
    let costs = RemovalCosts::new(cx, &family, &[], HashMap::default());
    let mut gone = HashSet::default();
    for (block, refusal) in refused {
        let Some((list, member)) = family.find(block) else { continue };
        let finding = Finding::refused(&member.block.subject, refusal);
        outcome.refusals.push(Finding { removal_cost: costs.today(list, member), ..finding });
        gone.insert(block);
    }
    for list in &mut family.lists {
        list.retain(|member| !gone.contains(member.address()));
    }
    families(cx, family.lists)
}

/// The items give the keys where they are known, and else where they come from does.
fn plan_with_any_key<'a>(cx: &Context<'a>, family: &Family<'a>) -> Result<Change, FamilyError<'a>> {
    let Some(counted) = list_that_may_have_names(cx, family) else { return plan_with_each_key_list(cx, family) };
    let by_names = |traced: Traced<'a>| plan_family(cx, family, &KeySource::Origin(Rc::new(traced)));
    let has_moves = counted.members().iter().any(|member| member.address().needs_moves());
    match preference(cx, counted, has_moves) {
        Some(Preference::NamesOnly(traced)) => return by_names(traced),
        Some(Preference::NamesFirst(traced)) => {
            if let Ok(change) = by_names(traced) {
                return Ok(change);
            }
        }
        None => {}
    }
    let refused = match plan_with_each_key_list(cx, family) {
        Err(FamilyError(refused)) if refused.iter().all(|(_, own)| ITEMS_ARE_UNKNOWN.contains(&own.code)) => refused,
        decided => return decided,
    };
    match trace(cx, counted.collection, has_moves) {
        Ok(traced) => by_names(traced),
        Err(Some(advice)) => Err(FamilyError(
            refused.into_iter().map(|(block, refusal)| (block, refusal.or_else_try(&advice))).collect(),
        )),
        Err(None) => Err(FamilyError(refused)),
    }
}

/// The family's list, if it has just one that its blocks count, and the user has chosen no key for it.
fn list_that_may_have_names<'f, 'a>(cx: &Context<'a>, family: &'f Family<'a>) -> Option<&'f CountedList<'a>> {
    let [counted] = &family.lists[..] else { return None };
    let blocks: Vec<&BlockAddr> = counted.members().iter().map(Member::address).collect();
    let is_plain = counted.members().iter().all(Member::has_count) && !counted.is_walked_as_a_map;
    if is_plain && key_given_for(cx, &blocks).is_none() { Some(counted) } else { None }
}

/// The first change that one of the lists gives. Without any, it is the refusal that leaves most members.
fn plan_with_each_key_list<'a>(cx: &Context<'a>, family: &Family<'a>) -> Result<Change, FamilyError<'a>> {
    let mut first = None;
    for key_list in key_lists(cx, family) {
        let refused = match plan_family(cx, family, &KeySource::ItemsOf(key_list)) {
            Ok(change) => {
                note_borrowed_keys(cx, family, key_list);
                return Ok(change);
            }
            Err(FamilyError(refused)) => refused,
        };
        let leaves_some = refused.len() < family.members().count();
        if !is_about_the_keys(&refused) && (leaves_some || (first.is_none() && family.lists.len() == 1)) {
            return Err(FamilyError(refused));
        }
        first.get_or_insert(refused);
    }
    Err(FamilyError(first.unwrap_or_default()))
}

/// So that a block over the ids of these blocks gets the same keys as they do.
fn note_borrowed_keys(cx: &Context<'_>, family: &Family<'_>, key_list: &Expr) {
    for counted in family.lists.iter().filter(|counted| !cx.module.same(counted.collection, key_list)) {
        let blocks = counted.members().iter().map(|member| ((cx.id, member.address().clone()), key_list.clone()));
        cx.run.memory.borrowed_keys.borrow_mut().extend(blocks);
    }
}

fn is_about_the_keys(refused: &[(&BlockAddr, Refusal)]) -> bool {
    refused.iter().any(|(_, refusal)| ABOUT_THE_KEYS.contains(&refusal.code))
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
fn ensure_no_orphans<'a>(family: &Family<'a>) -> Result<(), FamilyError<'a>> {
    let mut followers: HashMap<&BlockAddr, Vec<&'a BlockAddr>> = HashMap::default();
    for (_, member) in family.members() {
        if let Some(parent) = member.parent() {
            followers.entry(parent).or_default().push(member.address());
        }
    }
    let mut gone: Vec<&BlockAddr> = followers.keys().copied().filter(|parent| family.find(parent).is_none()).collect();
    let mut refused = Vec::new();
    while let Some(parent) = gone.pop() {
        for follower in followers.remove(parent).unwrap_or_default() {
            refused.push((follower, orphaned(parent)));
            gone.push(follower);
        }
    }
    if refused.is_empty() { Ok(()) } else { Err(FamilyError(refused)) }
}

fn orphaned(parent: &BlockAddr) -> Refusal {
    let why = format!("it follows the instances of {parent}, which keeps its positions");
    Refusal::new(Code::FamilyRefused, why, format!("clear the way for {parent}, and convert both in one run"))
}
