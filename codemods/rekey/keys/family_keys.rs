//! Which of a family's lists gives the keys of all.

use super::choice::{KeySample, choose_key};
use super::conventions::may_name_other_items;
use super::given_key::{key_given_for, list_given_as_key};
use super::item_reads::ListInUse;
use super::key_plan::KeyPlan;
use super::keying::{Choice, Keying, list_name};
use super::sample::{Need, items_of};
use crate::change::Decided;
use crate::codemods::rekey::recognise::{
    CountedList, Family, FirstItems, ListReaders, Relation, may_wrap_around, relation,
};
use crate::codemods::shared::{Context, name_in};
use crate::eval::value::{Type, Value};
use crate::model::module::Name;
use crate::model::settings::ChosenKey;
use crate::syntax::{Expr, ExprKind};

/// Each one that is tried plans the whole family.
const MOST_KEY_LISTS: usize = 6;

/// The lists that could give the keys, best first: those that are counted, and then those that are only read in step.
pub fn key_lists<'a>(cx: &Context<'a>, family: &Family<'a>) -> Vec<&'a Expr> {
    let indexed = indexed_lists(cx, family);
    if let Some(lists) = for_given_keys(cx, family, &indexed) {
        return lists;
    }
    let can_lend_its_keys = |list| can_be_shared(cx, family, list) && name_in(list).is_none_or(may_name_other_items);
    let mut lists: Vec<(&'a Expr, usize)> = Vec::new();
    for counted in &family.lists {
        if family.lists.len() == 1 || can_lend_its_keys(counted.collection) {
            let reads = indexed.iter().filter(|(other, _)| cx.module.same(other, counted.collection)).count();
            lists.push((counted.collection, counted.members().len() + reads));
        }
    }
    // The list that most blocks go by is the one that the others are about, as zones are beside ranges.
    lists.sort_by_key(|(_, uses)| std::cmp::Reverse(*uses));
    let mut lists: Vec<&'a Expr> = lists.into_iter().map(|(list, _)| list).collect();
    for (other, _) in indexed.into_iter().filter(|(_, is_in_step)| *is_in_step) {
        if lists.len() < MOST_KEY_LISTS
            && !lists.iter().any(|known| cx.module.same(known, other))
            && can_lend_its_keys(other)
        {
            lists.push(other);
        }
    }
    lists.truncate(MOST_KEY_LISTS);
    lists
}

/// Each list that a member indexes with its position, and whether it is read in step.
fn indexed_lists<'a>(cx: &Context<'a>, family: &Family<'a>) -> Vec<(&'a Expr, bool)> {
    let mut indexed = Vec::new();
    for (list, member) in family.members() {
        let own = family.lists[list].collection;
        let positions = cx.uses.repetition_in(member.address()).iter().filter(|place| member.is_position(place.node));
        for lookup in positions.filter_map(|place| place.unwrapped().up()) {
            let Some((other, _)) = lookup.node.as_index() else { continue };
            let wraps = lookup.node.is_element();
            let relation = relation(cx, own, &member.switches, other, wraps);
            let is_spread = wraps && may_wrap_around(cx, own, other);
            indexed.push((other, matches!(relation, Relation::InStep | Relation::Longer) && !is_spread));
        }
    }
    indexed
}

/// The key lists if the user has chosen a key. There is none if two lists got different keys, so that they part.
fn for_given_keys<'a>(cx: &Context<'a>, family: &Family<'a>, indexed: &[(&'a Expr, bool)]) -> Option<Vec<&'a Expr>> {
    let given = given_keys(cx, family);
    let &(list, key) = given.first()?;
    let own = family.lists[list].collection;
    if given.iter().any(|(_, other)| *other != key) {
        return Some(if given.iter().all(|(other, _)| *other == list) { vec![own] } else { Vec::new() });
    }
    let mut known =
        family.lists.iter().map(|counted| counted.collection).chain(indexed.iter().map(|(other, _)| *other));
    let named = list_given_as_key(key).and_then(|named| known.find(|other| cx.module.same(other, &named)));
    Some(vec![named.filter(|named| can_be_shared(cx, family, named)).unwrap_or(own)])
}

/// The user's key for each member that has one, with the position of its list.
fn given_keys<'a>(cx: &Context<'a>, family: &Family<'a>) -> Vec<(usize, &'a ChosenKey)> {
    family.members().filter_map(|(list, member)| Some((list, key_given_for(cx, &[member.address()])?.1))).collect()
}

/// Whether the `for_each` of any member can index this list: it has a name, and does not wait for one of them.
fn can_be_shared<'a>(cx: &Context<'a>, family: &Family<'a>, list: &'a Expr) -> bool {
    let is_named =
        !list.without_parentheses().any(&|node| !matches!(node.kind, ExprKind::Attr(..) | ExprKind::Root(_)));
    let members =
        family.members().flat_map(|(_, member)| cx.uses.of_block(member.address()).first()).map(|place| place.node);
    is_named
        && Name::block_of(list).is_none()
        && (cx.module.definition(list).is_none() || !ListReaders::new(cx.module, members).is_read_by(list))
}

/// One plan for each list of the family.
pub fn plans_keyed_by<'a>(cx: &Context<'a>, family: &Family<'a>, key_list: &'a Expr) -> Decided<Vec<KeyPlan<'a>>> {
    let position = family.lists.iter().position(|counted| counted.collection.is(key_list));
    let own = position.map(|position| KeyPlan::make(cx, &family.lists[position], None)).transpose()?;
    let theirs = match &own {
        Some(plan) => plan.choice.clone(),
        None => key_of_a_list_that_is_only_read(cx, key_list)?,
    };
    let reason = if !given_keys(cx, family).is_empty() {
        "you chose this key".to_owned()
    } else {
        format!("its list is read in step with {}, which gives keys that serve every deployment", list_name(key_list))
    };
    let keying = Keying::InStep(key_list.without_parentheses(), Box::new(theirs.keying.clone()));
    let shared = Choice { keying, reason, ..theirs };
    let others = family.lists.iter().filter(|counted| !counted.collection.is(key_list));
    let choice_for = |counted: &CountedList<'a>| {
        let is_its_start = FirstItems::of(counted.collection).is_some_and(|own| cx.module.same(own.list, key_list));
        if is_its_start { &theirs } else { &shared }
    };
    let mut plans =
        others.map(|counted| KeyPlan::make(cx, counted, Some(choice_for(counted)))).collect::<Decided<Vec<_>>>()?;
    if let Some((position, own)) = position.zip(own) {
        plans.insert(position, own);
    }
    Ok(plans)
}

fn key_of_a_list_that_is_only_read<'a>(cx: &Context<'a>, list: &'a Expr) -> Decided<Choice<'a>> {
    let items = |own| items_of(&cx.eval.value(own, list)).unwrap_or_default();
    let lists: Vec<Vec<Value>> = cx.module_instances().iter().map(items).collect();
    let sample =
        |(module_instance, items)| KeySample { module_instance, items, need: Need::NotDeployed, is_partial: false };
    let samples: Vec<KeySample<'_>> =
        cx.module_instances().iter().zip(lists.iter().map(Vec::as_slice)).map(sample).collect();
    choose_key(cx, &ListInUse::unread(list), &samples, &Type::Any)
}
