//! Sorting the blocks of a module by the list that they count.

use super::counted_list::{CountedList, Member};
use super::iteration::{Iteration, Numbering, Recognised, Source};
use super::projection::projected;
use crate::base::address::BlockAddr;
use crate::base::limits::MAX_SWITCHES;
use crate::codemods::shared::switch::{Switch, peel_switches};
use crate::codemods::shared::{Context, RepeatedBlock};
use crate::syntax::{Expr, ExprKind};
use foldhash::HashMap;

type Iterating<'r, 'a> = (&'r RepeatedBlock<'a>, &'r Iteration<'a>);

/// A member, with the iteration of the first block in the line that it follows.
type Traced<'r, 'a> = (Member<'a>, &'r Iteration<'a>);

/// The lists that blocks walk, by their fingerprints.
type Lists<'a> = HashMap<u64, Vec<&'a Expr>>;

/// A block that is refused belongs to no list, nor does one that follows a block which walks no list.
pub fn group<'a>(cx: &Context<'a>, recognised: &[Recognised<'a>]) -> Vec<CountedList<'a>> {
    let blocks: Vec<Iterating<'_, 'a>> =
        recognised.iter().filter_map(|own| Some((&own.block, own.iteration.as_ref().ok()?))).collect();
    let mut lists = Lists::default();
    for (_, iteration) in &blocks {
        if let Source::List(list) = iteration.source {
            lists.entry(cx.module.fingerprint(list)).or_default().push(list);
        }
    }

    let mut counted: Vec<CountedList<'a>> = Vec::new();
    let mut by_fingerprint: HashMap<u64, Vec<usize>> = HashMap::default();
    for (member, first) in trace_members(cx, &blocks).into_iter().flatten() {
        let collection = match (&first.source, first.numbering) {
            (Source::List(list), Numbering::Count) => shared_source(cx, &lists, list),
            (Source::List(collection) | Source::Map(collection), _) => collection,
            (Source::Block(_), _) => continue,
        };
        let alike = by_fingerprint.entry(cx.module.fingerprint(collection)).or_default();
        let known = alike.iter().copied().find(|known| cx.module.same(counted[*known].collection, collection));
        let position = known.unwrap_or(counted.len());
        if known.is_none() {
            alike.push(position);
            counted.push(CountedList::over(collection));
        }
        counted[position].is_walked_as_a_map |= matches!(first.source, Source::Map(_));
        counted[position].add(member);
    }
    counted
}

/// One entry for each block. It is `None` for those from which no line of parents leads to a list.
fn trace_members<'r, 'a>(cx: &Context<'a>, blocks: &[Iterating<'r, 'a>]) -> Vec<Option<Traced<'r, 'a>>> {
    let mut followers: HashMap<&BlockAddr, Vec<usize>> = HashMap::default();
    // The positions of a block and of its parent.
    let mut open: Vec<(usize, Option<usize>)> = Vec::new();
    for (position, (_, iteration)) in blocks.iter().enumerate() {
        match &iteration.source {
            Source::Block(parent) => followers.entry(parent).or_default().push(position),
            Source::List(_) | Source::Map(_) => open.push((position, None)),
        }
    }
    let mut traced: Vec<Option<Traced<'r, 'a>>> = blocks.iter().map(|_| None).collect();
    while let Some((position, parent)) = open.pop() {
        let (block, iteration) = blocks[position];
        let parent = parent.and_then(|parent| traced[parent].as_ref());
        let first = parent.map_or(iteration, |(_, first)| first);
        traced[position] = Some((member(cx, block, iteration, parent.map(|(parent, _)| parent)), first));
        let own_followers = followers.remove(block.address).unwrap_or_default();
        open.extend(own_followers.into_iter().map(|follower| (follower, Some(position))));
    }
    traced
}

fn member<'a>(
    cx: &Context<'a>,
    block: &RepeatedBlock<'a>,
    iteration: &Iteration<'a>,
    parent: Option<&Member<'a>>,
) -> Member<'a> {
    let is_own = |other: &Switch<'_>| {
        iteration
            .switches
            .iter()
            .any(|own| own.on_when == other.on_when && cx.module.same(own.condition, other.condition))
    };
    let inherited = parent.iter().flat_map(|parent| &parent.switches).filter(|switch| !is_own(switch));
    let inner = cx.module.resolve(peel_switches(cx.module, block.attribute.value()).1);
    let has_a_filter = matches!(iteration.numbering, Numbering::Custom(..) | Numbering::Inherited)
        && matches!(&inner.kind, ExprKind::For(body) if body.filter.is_some());
    Member {
        block: block.clone(),
        iteration: iteration.clone(),
        // One more than the limit is enough to refuse it.
        switches: iteration.switches.iter().chain(inherited).take(MAX_SWITCHES + 1).copied().collect(),
        is_filtered: has_a_filter || parent.is_some_and(|parent| parent.is_filtered),
    }
}

/// A block that counts `users[*].team` joins those that count `users`, if there are any.
fn shared_source<'a>(cx: &Context<'a>, lists: &Lists<'a>, list: &'a Expr) -> &'a Expr {
    let walked = |source: &Expr| {
        lists.get(&cx.module.fingerprint(source))?.iter().copied().find(|other| cx.module.same(other, source))
    };
    let is_a_list =
        |source: &&Expr| cx.module_instances().iter().all(|own| cx.eval.value(own, source).ty().is_ordered());
    projected(cx.module.resolve(list)).and_then(|(source, _)| walked(source)).filter(is_a_list).unwrap_or(list)
}
