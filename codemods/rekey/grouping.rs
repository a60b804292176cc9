//! Sorting the blocks of a module into families.

use super::family::{Family, Member};
use super::lookup::projected;
use super::walk::{Numbering, Source, Walk};
use crate::base::address::BlockAddr;
use crate::base::limits::MAX_SWITCHES;
use crate::codemods::Context;
use crate::codemods::switch::{Guard, peel_guards};
use crate::syntax::{Expr, ExprKind};
use foldhash::HashMap;

/// A block that follows one which walks no list belongs to no family.
pub fn group<'a>(cx: &Context<'a>, walks: &[Walk<'a>]) -> Vec<Family<'a>> {
    let mut families: Vec<Family<'a>> = Vec::new();

    let mut counted: HashMap<u64, Vec<&'a Expr>> = HashMap::default();
    for list in walks.iter().filter_map(|walk| if let Source::List(list) = walk.source { Some(list) } else { None }) {
        counted.entry(cx.module.fingerprint(list)).or_default().push(list);
    }
    let mut by_fingerprint: HashMap<u64, Vec<usize>> = HashMap::default();
    for (member, first) in members(cx, walks).into_iter().flatten() {
        let (collection, is_map) = match first.source {
            Source::List(list) if first.numbering.is_count() => (shared_source(cx, &counted, list), false),
            Source::List(list) => (list, false),
            Source::Map(map) => (map, true),
            Source::Block(_) => continue,
        };
        let alike = by_fingerprint.entry(cx.module.fingerprint(collection)).or_default();
        match alike.iter().find(|known| cx.module.same(families[**known].collection, collection)) {
            Some(&known) => families[known].add(member, is_map),
            None => {
                alike.push(families.len());
                families.push(Family::new(collection, member, is_map));
            }
        }
    }
    families
}

/// Each walk as a member, with the first block of the line that it follows. Nothing for blocks that follow each other in a circle.
fn members<'w, 'a>(cx: &Context<'a>, walks: &'w [Walk<'a>]) -> Vec<Option<(Member<'a>, &'w Walk<'a>)>> {
    let mut followers: HashMap<&BlockAddr, Vec<usize>> = HashMap::default();
    let mut open: Vec<(usize, Option<usize>)> = Vec::new();
    for (at, walk) in walks.iter().enumerate() {
        match &walk.source {
            Source::Block(parent) => followers.entry(parent).or_default().push(at),
            _ => open.push((at, None)),
        }
    }
    let mut members: Vec<Option<(Member<'a>, &Walk<'a>)>> = walks.iter().map(|_| None).collect();
    while let Some((at, parent)) = open.pop() {
        let (walk, parent) = (&walks[at], parent.and_then(|parent| members[parent].as_ref()));
        let is_own = |inherited: &Guard<'_>| {
            walk.guards
                .iter()
                .any(|own| own.on_when == inherited.on_when && cx.module.same(own.condition, inherited.condition))
        };
        let inherited = parent.iter().flat_map(|(parent, _)| &parent.guards).filter(|guard| !is_own(guard));
        let member = Member {
            walk: walk.clone(),
            guards: walk.guards.iter().chain(inherited).take(MAX_SWITCHES + 1).copied().collect(),
            is_filtered: has_filter(cx, walk) || parent.is_some_and(|(parent, _)| parent.is_filtered),
        };
        members[at] = Some((member, parent.map_or(walk, |(_, first)| first)));
        open.extend(followers.remove(&walk.subject.block).into_iter().flatten().map(|follower| (follower, Some(at))));
    }
    members
}

fn has_filter(cx: &Context<'_>, walk: &Walk<'_>) -> bool {
    let inner = cx.module.resolve(peel_guards(cx.module, walk.attribute.value()).1);
    matches!(walk.numbering, Numbering::Custom(..) | Numbering::Inherited)
        && matches!(&inner.kind, ExprKind::For(body) if body.filter.is_some())
}

/// A block that counts `users[*].team` joins those that count `users`, if there are any.
fn shared_source<'a>(cx: &Context<'a>, lists: &HashMap<u64, Vec<&'a Expr>>, list: &'a Expr) -> &'a Expr {
    let counted = |source: &Expr| {
        lists.get(&cx.module.fingerprint(source))?.iter().copied().find(|other| cx.module.same(other, source))
    };
    let is_over_a_list = |source: &&Expr| cx.sites().iter().all(|site| cx.eval.value(site, source).ty().is_ordered());
    projected(cx.module.resolve(list)).and_then(|(source, _)| counted(source)).filter(is_over_a_list).unwrap_or(list)
}
