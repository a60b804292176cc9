//! The keys that are worth trying for a list, best first.
//!
//! A key must last, and being unique in today's items shows nothing. So it is a name, or else all that tells the
//! objects apart.

use super::conventions::{
    Named, describes, holds_dns_records, is_part_of_a_rule, name_rank, named_by, qualifies_a_name,
};
use super::documents::{is_a_document, keys_for_documents};
use super::item_parts::{Flaw, Items, Part, parts_of};
use super::item_reads::ListInUse;
use super::key_expr::KeyExpr;
use super::keying::{Choice, Field, Keying, describe_fields};
use crate::base::address::BlockAddr;
use crate::codemods::rekey::recognise::inner_loop;
use crate::codemods::shared::Context;
use crate::eval::value::{Type, Value};
use std::rc::Rc;

/// With more parts, nearly any edit of an item would replace its object.
const MOST_PARTS: usize = 8;
/// More parts read better in a `join` than in a string.
const MOST_PARTS_IN_A_STRING: usize = 3;

pub fn candidates<'a>(cx: &Context<'a>, list: &ListInUse<'a>, items: &Items<'_>) -> Vec<Choice<'a>> {
    let all: Vec<&Value> = items.all().collect();
    let types: Vec<Type> =
        all.iter().map(|item| item.ty()).chain([items.declared.clone()]).filter(|ty| *ty != Type::Any).collect();
    let has_attributes = types.is_empty() && list.reads.iter().any(|read| !read.field.is_empty());
    if all.iter().copied().any(is_a_document) {
        return keys_for_documents(cx, &all);
    }
    if types.iter().all(Type::is_primitive) && !has_attributes {
        let choice = |keying| Choice::by_name(keying, "each item is a plain value");
        return for_plain_items(&all, &types).map(choice).into_iter().collect();
    }

    let parts = parts_of(cx, list, items);
    let mut choices = with_a_name(cx, &parts, list, items);
    // An item that has a name is not told apart by its other attributes, even if that name is too long for a key.
    if !items.are_partial && parts.iter().any(|part| part.flaw == Some(Flaw::Unfit) && part.field == ["name"]) {
        return choices;
    }
    // One attribute that is no name is unique only by luck, so the others join it even if they are not read.
    if parts.iter().filter(|part| part.flaw.is_none() && part.read.is_some()).count() > 1 {
        choices.extend(without_a_name(&parts, items, "all that the block reads of it", |part| part.read.is_some()));
    }
    choices.extend(without_a_name(&parts, items, "all of its attributes", |_| true));
    choices
}

/// Each name alone, and then the best one with what tells apart the items that share it.
fn with_a_name<'a>(cx: &Context<'a>, parts: &[Part], list: &ListInUse<'a>, items: &Items<'_>) -> Vec<Choice<'a>> {
    let (names, inner_loop) = (names(parts, list), inner_loop(cx.module, list.list));
    let repeats = |name: &Part| inner_loop.repeated.contains(&name.field[0].as_str());
    let mut choices = Vec::new();
    for (name, is_sure) in names.iter().filter(|(name, _)| !repeats(name)) {
        let (keying, shown) = (Keying::Fields(vec![name.field.clone()]), name.field.join("."));
        choices.push(if *is_sure {
            Choice::by_name(keying, format!("`{shown}` names the item"))
        } else {
            Choice::by_judgement(keying, format!("a judgement: `{shown}` is the only attribute that reads as a name"))
        });
    }
    let Some(&(name, _)) = names.iter().find(|(name, _)| name.flaw.is_none()) else { return choices };
    let with = |is_wanted: &dyn Fn(&Part) -> bool| {
        let others: Vec<&Part> = parts.iter().filter(|part| part.flaw.is_none() && is_wanted(part)).collect();
        if others.is_empty() { None } else { joined(&[vec![name], others].concat(), items) }
    };
    let is_for_dns = |block: &&BlockAddr| matches!(block, BlockAddr::Resource { kind, .. } if holds_dns_records(kind));
    if repeats(name) {
        let reason = format!("the list is built by nested loops, and `{}` names only the outer item", name.name());
        let keying = with(&|part| inner_loop.telling.contains(&part.field[0].as_str()));
        choices.extend(keying.map(|keying| Choice::by_name(keying, reason)));
    } else if list.blocks.iter().any(is_for_dns) && parts.iter().any(|part| part.name() == "type") {
        let keying = with(&|part| qualifies_a_name(part.name()));
        choices.splice(..0, keying.map(|keying| Choice::by_name(keying, "one name may have records of several types")));
    } else {
        let reason =
            format!("a judgement: `{}` repeats, and the rest says which item of that name is meant", name.name());
        choices.extend(with(&|part| qualifies_a_name(part.name())).map(|keying| Choice::by_judgement(keying, reason)));
    }
    choices
}

/// `types` are those that are known, of the items and of the declaration.
fn for_plain_items<'a>(items: &[&Value], types: &[Type]) -> Option<Keying<'a>> {
    if items.iter().any(|item| item.ty() == Type::Any) {
        Some(Keying::ItemAsText)
    } else if types.is_empty() {
        None
    } else if types.iter().all(|ty| *ty == Type::String) {
        Some(Keying::Item)
    } else {
        Some(Keying::ItemAsText)
    }
}

/// The attributes that name the item, best first, each with whether that is sure.
///
/// One that is not known stays among them, so that the refusal can say what it depends on.
fn names<'p>(parts: &'p [Part], list: &ListInUse<'_>) -> Vec<(&'p Part, bool)> {
    let is_a_candidate = |part: &Part| {
        part.could_be_a_name() && (part.field.len() == 1 || matches!(part.field[0].as_str(), "metadata" | "meta"))
    };
    let candidates = parts.iter().filter(|part| is_a_candidate(part));
    let mut ranked: Vec<(usize, &Part)> = candidates.filter_map(|part| Some((name_rank(part.name())?, part))).collect();
    ranked.sort_by_key(|(rank, _)| *rank);
    let mut names: Vec<(&Part, bool)> = ranked.into_iter().map(|(_, part)| (part, true)).collect();

    let is_a_rule = parts.iter().any(|part| is_part_of_a_rule(part.name()));
    let nouns = list.nouns();
    let mut named: Vec<(Named, &Part)> =
        parts.iter().filter_map(|part| Some((named_by(part.name(), &nouns)?, part))).collect();
    named.sort_by_key(|(named, _)| (!named.is_sure, named.rank));
    if let Some((best, _)) = named.first() {
        // An item that names a user and a group is neither of them.
        let has_a_rival = named.iter().any(|(other, _)| other.kind != best.kind && other.is_sure == best.is_sure);
        if !has_a_rival && (best.is_sure || !is_a_rule) {
            let own = named.iter().filter(|(other, part)| other.kind == best.kind && is_a_candidate(part));
            names.extend(own.map(|(named, part)| (*part, named.is_sure)));
        }
    } else if !is_a_rule {
        // In `{ queue = "orders", ttl = 60 }`, a key with `ttl` in it would replace the queue for a new setting.
        let is_a_text = |part: &&Part| part.flaw != Some(Flaw::Remark) && !part.is_a_setting && !describes(part.name());
        if let [only] = parts.iter().filter(is_a_text).collect::<Vec<_>>()[..]
            && is_a_candidate(only)
            && !only.name().is_empty()
            && !qualifies_a_name(only.name())
        {
            names.push((only, false));
        }
    }
    names
}

/// Joins the parts that pass `is_wanted`. `which` names them for the report.
fn without_a_name<'a>(
    parts: &[Part],
    items: &Items<'_>,
    which: &str,
    is_wanted: fn(&Part) -> bool,
) -> Option<Choice<'a>> {
    let (mut usable, mut missed): (Vec<&Part>, Vec<&Part>) =
        parts.iter().filter(|part| is_wanted(part)).partition(|part| part.flaw.is_none());
    usable.sort_by_key(|part| part.read.unwrap_or(usize::MAX));
    missed.retain(|part| matches!(part.flaw, Some(Flaw::Unfit | Flaw::Secret | Flaw::Unknown)));
    if usable.len() > MOST_PARTS {
        missed.extend(usable.extract_if(.., |part| !part.is_seen));
    }
    // Two rules for one port may differ only in a group's id, and the second would no longer plan.
    let is_only_a_rule = usable.iter().all(|part| part.is_a_setting || is_part_of_a_rule(part.name()));
    if is_only_a_rule && missed.iter().any(|part| part.flaw == Some(Flaw::Unknown) && !part.is_the_same_in_all) {
        return None;
    }
    let has_others = parts.iter().filter(|part| part.flaw != Some(Flaw::Remark)).count() > 1;
    if matches!(usable[..], [only] if !only.could_be_a_name() || (has_others && (only.is_a_setting || describes(only.name()))))
    {
        return None;
    }
    let mut reason = format!("a judgement: no attribute names the item, so the key joins {which}");
    if !missed.is_empty() {
        let fields: Vec<Field> = missed.iter().map(|part| part.field.clone()).collect();
        reason += &format!(" but {}, which cannot stand in a key", describe_fields(&fields));
    }
    reason += ". Editing a part of the key replaces the object; `--key` chooses another";
    Some(Choice::by_judgement(joined(&usable, items)?, reason))
}

fn joined<'a>(parts: &[&Part], items: &Items<'_>) -> Option<Keying<'a>> {
    let fields: Vec<Field> = parts.iter().map(|part| part.field.clone()).collect();
    let are_always_set = parts.iter().all(|part| part.is_always_set());
    if parts.is_empty() || parts.len() > MOST_PARTS {
        return None;
    }
    if items.are_partial || (are_always_set && parts.len() <= MOST_PARTS_IN_A_STRING) {
        return Some(Keying::Fields(fields));
    }
    let text = match parts {
        [only] => only.spelled(),
        _ => format!("join(\".\", [{}])", parts.iter().map(|part| part.spelled()).collect::<Vec<_>>().join(", ")),
    };
    Some(Keying::Expression(Rc::new(KeyExpr::new(text, describe_fields(&fields))?)))
}
