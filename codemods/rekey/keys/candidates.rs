//! The keys that are worth trying for a list, best first.

use super::conventions::{identity_rank, is_a_poor_key, names_ids};
use super::keying::Keying;
use crate::eval::part_at;
use crate::eval::value::{Type, Value};

/// Only this many attributes are combined, since there are many combinations.
const MAX_ATTRIBUTES: usize = 10;

struct ItemAttribute {
    name: String,
    is_a_string: bool,
    identity_rank: Option<usize>,
}

/// `lists` are the list's items in each deployment, and `declared` is the type of an item.
pub fn candidates(lists: &[&[Value]], declared: &Type) -> Vec<Keying> {
    let items: Vec<&Value> = lists.iter().copied().flatten().collect();
    let types: Vec<Type> =
        items.iter().map(|item| item.ty()).chain([declared.clone()]).filter(|ty| *ty != Type::Any).collect();
    if types.iter().all(Type::is_primitive) {
        return for_plain_items(&items, &types).into_iter().collect();
    }

    let usable = usable_attributes(&items, declared);
    let (identities, others): (Vec<&ItemAttribute>, Vec<&ItemAttribute>) =
        usable.iter().partition(|attribute| attribute.identity_rank.is_some());
    let mut combinations: Vec<Vec<&ItemAttribute>> = identities.iter().map(|identity| vec![*identity]).collect();
    // Any other attribute must show in real items that it is unique.
    if !items.is_empty() {
        // The members of a tuple, as `setproduct` gives them, belong together.
        if types.iter().all(Type::is_ordered) {
            combinations.push(others.clone());
        }
        if identities.is_empty() && lists.iter().any(|list| list.len() > 1) {
            combinations.extend(others.iter().filter(|other| other.is_a_string).map(|other| vec![*other]));
        }
        combinations.extend(pairs_and_triples(&usable));
        combinations.extend(others.iter().map(|other| vec![*other]));
        combinations.push(usable.iter().collect());
    }
    combinations.retain(|attributes| !attributes.is_empty());
    let keying = |attributes: Vec<&ItemAttribute>| {
        Keying::Fields(attributes.into_iter().map(|attribute| vec![attribute.name.clone()]).collect())
    };
    combinations.into_iter().map(keying).collect()
}

/// `types` are those that are known, of the items and of the declaration.
fn for_plain_items(items: &[&Value], types: &[Type]) -> Option<Keying> {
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

/// The attributes that may be part of a key: identities first, and then strings.
fn usable_attributes(items: &[&Value], declared: &Type) -> Vec<ItemAttribute> {
    let is_the_same_flag_in_all = |name: &String| {
        let is_always = |flag: bool| items.iter().all(|item| part_at(item, &[name]) == Ok(flag.into()));
        !items.is_empty() && (is_always(true) || is_always(false))
    };
    let mut usable = Vec::new();
    for (name, ty) in attribute_types(items, declared) {
        if (ty.is_primitive() || ty == Type::Any) && !is_a_poor_key(&name) && !is_the_same_flag_in_all(&name) {
            usable.push(ItemAttribute { identity_rank: identity_rank(&name), is_a_string: ty == Type::String, name });
        }
    }
    usable
        .sort_by_key(|attribute| (attribute.identity_rank.is_none(), attribute.identity_rank, !attribute.is_a_string));
    usable.truncate(MAX_ATTRIBUTES);
    // With no item to look at, an id is taken for what it usually is: known only after apply.
    if items.is_empty() {
        usable.retain(|attribute| !names_ids(&attribute.name));
    }
    usable
}

/// From the first item that has any attributes, or else from the declared type.
fn attribute_types(items: &[&Value], declared: &Type) -> Vec<(String, Type)> {
    match (items.iter().find(|item| item.children().next().is_some()), declared) {
        (Some(item), _) => {
            let entries = item.iterate().into_iter().flatten();
            entries.filter_map(|(name, value)| Some((name.to_text().ok()?, value.ty()))).collect()
        }
        (None, Type::Object(fields)) => {
            fields.iter().map(|(name, field)| (name.to_string(), field.ty.clone())).collect()
        }
        (None, _) => Vec::new(),
    }
}

fn pairs_and_triples<T>(all: &[T]) -> Vec<Vec<&T>> {
    let (mut pairs, mut triples) = (Vec::new(), Vec::new());
    for (a, first) in all.iter().enumerate() {
        for (b, second) in all.iter().enumerate().skip(a + 1) {
            pairs.push(vec![first, second]);
            triples.extend(all[b + 1..].iter().map(|third| vec![first, second, third]));
        }
    }
    pairs.extend(triples);
    pairs
}
