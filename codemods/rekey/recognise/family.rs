//! The blocks that get one key, and are converted together: those over one list, or over lists that they read in step.

use super::counted_list::{CountedList, Member};
use super::derived_lists::{FirstItems, zero_while};
use super::in_step::{may_wrap_around, relation};
use super::projection::projection_of_block;
use crate::base::address::BlockAddr;
use crate::change::{Decided, Refusal};
use crate::codemods::shared::Context;
use crate::codemods::shared::switch::Switch;
use crate::model::references::Use;
use crate::syntax::Expr;
use foldhash::HashMap;
use petgraph::unionfind::UnionFind;

pub struct Family<'a> {
    /// Most families have one.
    pub lists: Vec<CountedList<'a>>,
}

/// The members that cannot be converted as the family stands. The others may still convert without them.
pub struct FamilyError<'a>(pub Vec<(&'a BlockAddr, Refusal)>);

impl<'a> Family<'a> {
    /// Each member, with the position of its list in `lists`.
    pub fn members(&self) -> impl Iterator<Item = (usize, &Member<'a>)> {
        self.lists.iter().enumerate().flat_map(|(list, own)| own.members().iter().map(move |member| (list, member)))
    }

    pub fn find(&self, block: &BlockAddr) -> Option<(&CountedList<'a>, &Member<'a>)> {
        self.lists.iter().find_map(|list| Some((list, list.member(block)?)))
    }

    pub fn refusing_all(&self, refusal: &Refusal) -> FamilyError<'a> {
        FamilyError(self.members().map(|(_, member)| (member.address(), refusal.clone())).collect())
    }

    /// Runs `step` for each member with the position of its list, and fails with all that it refuses.
    pub fn try_each<T>(
        &self,
        mut step: impl FnMut(usize, &Member<'a>) -> Decided<T>,
    ) -> Result<Vec<T>, FamilyError<'a>> {
        self.try_each_with(std::iter::repeat(()), |list, member, ()| step(list, member))
    }

    /// The same, where each member also gets the next of `extras`.
    pub fn try_each_with<E, T>(
        &self,
        extras: impl IntoIterator<Item = E>,
        mut step: impl FnMut(usize, &Member<'a>, E) -> Decided<T>,
    ) -> Result<Vec<T>, FamilyError<'a>> {
        let (mut passed, mut refused) = (Vec::new(), Vec::new());
        for ((list, member), extra) in self.members().zip(extras) {
            match step(list, member, extra) {
                Ok(result) => passed.push(result),
                Err(refusal) => refused.push((member.address(), refusal)),
            }
        }
        if refused.is_empty() { Ok(passed) } else { Err(FamilyError(refused)) }
    }
}

/// Joins two lists where a block over one finds the instances over the other by its position.
pub fn families<'a>(cx: &Context<'a>, mut lists: Vec<CountedList<'a>>) -> Vec<Family<'a>> {
    lists.retain(|list| !list.members().is_empty());
    let mut list_of: HashMap<&BlockAddr, usize> = HashMap::default();
    for (position, list) in lists.iter().enumerate() {
        list_of.extend(list.members().iter().map(|member| (member.address(), position)));
    }
    let mut joined = UnionFind::<usize>::new(lists.len());
    for (own, list) in lists.iter().enumerate() {
        for member in list.members() {
            for place in cx.uses.repetition_in(member.address()) {
                for (other, theirs) in lists.iter().enumerate().filter(|(_, own)| own.collection.is_built()) {
                    if reads_shared_instance(cx, (list, member), place, theirs).is_some() {
                        joined.union(own, other);
                    }
                }
                let Some(lookup) = place.unwrapped().up() else { continue };
                let block = lookup.node.as_index().and_then(|(collection, _)| projection_of_block(cx, collection));
                if let Some((block, _)) = block
                    && let Some(&other) = list_of.get(&block)
                    && !joined.equiv(own, other)
                    && reads_instance_in_step(cx, (list, member), &lookup, (&lists[other], &block))
                {
                    joined.union(own, other);
                }
            }
        }
    }
    let (mut families, mut positions) = (Vec::<Family<'a>>::new(), HashMap::default());
    for (list, label) in lists.into_iter().zip(joined.into_labeling()) {
        let position = *positions.entry(label).or_insert(families.len());
        if position == families.len() {
            families.push(Family { lists: Vec::new() });
        }
        families[position].lists.push(list);
    }
    families
}

/// The block and the traversals in `other[count.index]` or `element(other[*].id, count.index)`, if `other` counts another
/// list of the family, and has an instance at each position of the reader.
pub fn instance_read_in_step<'a>(
    cx: &Context<'a>,
    family: &Family<'a>,
    reader: &Member<'a>,
    lookup: &Use<'a>,
) -> Option<(BlockAddr, Vec<&'a Expr>)> {
    let (block, steps) = projection_of_block(cx, lookup.node.as_index()?.0)?;
    let (own, other) = (family.find(reader.address())?, family.find(&block)?.0);
    if reads_instance_in_step(cx, own, lookup, (other, &block)) { Some((block, steps)) } else { None }
}

/// A look-up that finds the one instance which serves all items, or else the reader's own.
pub struct SharedInstanceRead<'a> {
    pub lookup: Use<'a>,
    pub block: BlockAddr,
    pub steps: Vec<&'a Expr>,
    /// While it is on, there is only one instance.
    pub is_shared: Switch<'a>,
}

/// For `element(other[*].id, count.index)` or `other[single ? 0 : count.index]`, where the reader counts a list, and
/// `other` has the count `single ? 1 : length(list)`.
pub fn shared_instance_read<'a>(
    cx: &Context<'a>,
    family: &Family<'a>,
    reader: &Member<'a>,
    position: &Use<'a>,
) -> Option<SharedInstanceRead<'a>> {
    let own = family.find(reader.address())?;
    family.lists.iter().find_map(|theirs| reads_shared_instance(cx, own, position, theirs))
}

fn reads_shared_instance<'a>(
    cx: &Context<'a>,
    (own_list, reader): (&CountedList<'a>, &Member<'a>),
    position: &Use<'a>,
    other_list: &CountedList<'a>,
) -> Option<SharedInstanceRead<'a>> {
    let (is_shared, otherwise) = FirstItems::of(other_list.collection)?.one_for_all(cx.module)?;
    let is_own_list = |list| cx.module.same(list, own_list.collection);
    let is_one_for_each = is_own_list(FirstItems::of(other_list.collection)?.list)
        && cx.module.resolve(otherwise).argument_of("length").is_some_and(is_own_list);
    if !is_one_for_each || !reader.has_count() || !reader.is_position(position.node) {
        return None;
    }
    let conditional = zero_while(cx.module, is_shared, position);
    let index = conditional.clone().unwrap_or_else(|| position.unwrapped());
    let lookup = index.up().filter(|lookup| {
        !lookup.in_try() && !lookup.is_address() && (conditional.is_some() || lookup.node.is_element())
    })?;
    let (collection, _) = lookup.node.as_index().filter(|(_, own)| own.is(index.node))?;
    let (block, steps) = projection_of_block(cx, collection)?;
    other_list.member(&block)?;
    Some(SharedInstanceRead { lookup, block, steps, is_shared })
}

fn reads_instance_in_step<'a>(
    cx: &Context<'a>,
    (own_list, reader): (&CountedList<'a>, &Member<'a>),
    lookup: &Use<'a>,
    (other_list, block): (&CountedList<'a>, &BlockAddr),
) -> bool {
    let is_plain = |member: &Member<'a>| member.has_count() && member.iteration.assumed_count.is_none();
    let wraps = lookup.node.is_element();
    lookup.node.as_index().is_some_and(|(_, index)| reader.is_position(index.without_parentheses()))
        && is_plain(reader)
        && other_list.member(block).is_some_and(is_plain)
        && !own_list.is_walked_as_a_map
        && !other_list.is_walked_as_a_map
        && !(wraps && may_wrap_around(cx, own_list.collection, other_list.collection))
        // A `try` that no switch explains expects a shorter list. It would also hide a key that fails to wrap around.
        && !(lookup.in_try() && (wraps || other_list.member(block).is_some_and(|other| other.switches.is_empty())))
        && relation(cx, own_list.collection, &reader.switches, other_list.collection, wraps).keeps_pairs()
}
