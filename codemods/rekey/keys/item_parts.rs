//! The attributes of a list's items, and what each of them offers a key.

use super::conventions::{is_a_payload, is_a_remark, name_rank, names_a_position, names_ids};
use super::documents::{LONGEST_KEY, is_a_document};
use super::item_reads::{ItemRead, ListInUse};
use super::key_expr::ITEM;
use super::keying::{Field, access};
use crate::base::address::{position_in, quote};
use crate::codemods::rekey::recognise::numbered_parts;
use crate::codemods::shared::Context;
use crate::edit::literal;
use crate::eval::part_at;
use crate::eval::value::{Marks, Type, Value};
use crate::model::module::Name;
use crate::model::workspace::variable_type;
use std::collections::BTreeSet;

/// Only this many attributes are looked at.
const MOST_ATTRIBUTES: usize = 64;
/// What stands in a key for an optional attribute, unless the block has a default for it.
const UNSET: &str = "none";

/// The items of a list in all deployments.
pub struct Items<'s> {
    pub lists: Vec<&'s [Value]>,
    /// The type of an item.
    pub declared: &'s Type,
    /// Some are read from a state, which shows only those attributes that are an argument.
    pub are_partial: bool,
}

impl Items<'_> {
    pub fn all(&self) -> impl Iterator<Item = &Value> {
        self.lists.iter().copied().flatten()
    }
}

pub struct Part {
    pub field: Field,
    /// The position of the first read that covers it.
    pub read: Option<usize>,
    /// Why it cannot be in a key.
    pub flaw: Option<Flaw>,
    /// It is a number or a bool, which says little by itself.
    pub is_a_setting: bool,
    /// Several items have it, all with one value.
    pub is_the_same_in_all: bool,
    /// Some item has it.
    pub is_seen: bool,
    is_a_list: bool,
    /// Nothing shows whether it is a list.
    has_no_type: bool,
    is_set_wherever_seen: bool,
    may_be_absent: bool,
    may_be_null: bool,
    default: Option<Value>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Flaw {
    /// Nobody misses it in a key.
    Remark,
    /// It is a position, which changes with the items before it.
    Position,
    /// It is long or nested, or a state does not show it.
    Unfit,
    Secret,
    /// Whether it would do cannot be told, since it is not known.
    Unknown,
}

impl Part {
    pub fn name(&self) -> &str {
        self.field.iter().rfind(|step| position_in(step).is_none()).map_or("", String::as_str)
    }

    /// Whether every item has one plain value there.
    pub fn is_always_set(&self) -> bool {
        !(self.is_a_list || self.may_be_absent || self.may_be_null)
    }

    /// An attribute that is set in every item that we see is a name, even if the block has a default for it.
    pub fn could_be_a_name(&self) -> bool {
        let is_worth_a_refusal = self.flaw == Some(Flaw::Unknown) && (self.is_seen || !names_ids(self.name()));
        (self.flaw.is_none() || is_worth_a_refusal || self.flaw == Some(Flaw::Secret))
            && !self.is_a_list
            && (self.is_always_set() || self.is_set_wherever_seen)
    }

    /// Its text within a key. `lookup` is avoided, since it gives an unknown for an item with any unknown part.
    pub fn spelled(&self) -> String {
        let plain = format!("{ITEM}{}", access(&self.field));
        let default =
            self.default.as_ref().filter(|own| own.ty().is_primitive() && !own.is_null() && !is_a_document(own));
        let unset = default.filter(|default| default.as_str() != Some("")).and_then(literal).unwrap_or(quote(UNSET));
        if self.has_no_type {
            return format!("try(join(\",\", flatten([{plain}])), {unset})");
        }
        match (self.is_a_list, self.may_be_absent, self.may_be_null) {
            (false, false, false) => plain,
            (false, true, false) => format!("try({plain}, {unset})"),
            (false, false, true) => format!("coalesce({plain}, {unset})"),
            (false, true, true) => format!("try(coalesce({plain}), {unset})"),
            (true, false, false) => format!("join(\",\", {plain})"),
            (true, ..) => format!("try(join(\",\", {plain}), {unset})"),
        }
    }
}

pub fn parts_of<'a>(cx: &Context<'a>, list: &ListInUse<'a>, items: &Items<'_>) -> Vec<Part> {
    let numbered = numbered_parts(cx, list.list);
    let mut parts = Vec::new();
    for field in fields(list, items) {
        let mut part = survey(field, list, items);
        part.may_be_null |= is_declared_optional(cx, list, &part.field);
        if numbered.contains(&part.field.first().map(String::as_str)) {
            part.flaw = Some(Flaw::Position);
        }
        parts.push(part);
    }
    parts
}

/// Each attribute. In place of one that is an object stands its name, or else what the blocks read of it.
fn fields(list: &ListInUse<'_>, items: &Items<'_>) -> Vec<Field> {
    let mut names: BTreeSet<String> = items.all().flat_map(attribute_names).collect();
    match items.declared {
        Type::Object(declared) => names.extend(declared.keys().map(ToString::to_string)),
        _ => names.extend(list.reads.iter().filter_map(|read| read.field.first().cloned())),
    }
    let mut fields = Vec::new();
    for name in names.into_iter().take(MOST_ATTRIBUTES) {
        let inner = items.all().filter_map(|item| part_at(item, &[&name]).ok()).find(|own| own.as_entries().is_some());
        let inner_names = inner.iter().flat_map(attribute_names);
        let own_name = inner_names.filter_map(|inner| Some((name_rank(&inner)?, inner))).min();
        let reads = list.reads.iter().filter(|read| inner.is_some() && read.field.len() > 1 && read.field[0] == name);
        let read_fields: BTreeSet<&Field> = reads.map(|read| &read.field).collect();
        match own_name {
            Some((_, inner)) => fields.push(vec![name, inner]),
            None if read_fields.is_empty() => fields.push(vec![name]),
            None => fields.extend(read_fields.into_iter().cloned()),
        }
    }
    fields
}

fn attribute_names(item: &Value) -> Vec<String> {
    item.iterate().into_iter().flatten().filter_map(|(name, _)| name.to_text().ok()).collect()
}

fn survey(field: Field, list: &ListInUse<'_>, items: &Items<'_>) -> Part {
    let found: Vec<Option<Value>> = items.all().map(|item| part_at(item, &field).ok()).collect();
    let values: Vec<&Value> = found.iter().flatten().filter(|value| !value.is_null()).collect();
    let own_reads: Vec<&ItemRead> = list.reads.iter().filter(|read| read.field == field).collect();
    let default = own_reads.iter().find_map(|read| read.default.clone());
    let declared = field.iter().fold(items.declared.clone(), |ty, name| ty.part(Some(name)));
    let declared = match (declared, &default) {
        (Type::Any, Some(default)) => default.ty(),
        (declared, _) => declared,
    };
    let types: Vec<Type> =
        if values.is_empty() { vec![declared] } else { values.iter().map(|value| value.ty()).collect() };
    let is_a_list_of_texts = |ty: &Type| {
        matches!(ty, Type::List(_) | Type::Set(_) | Type::Tuple(_)) && ty.parts().iter().all(|part| part.is_primitive())
    };
    let is_declared = matches!(items.declared, Type::Object(_));
    let mut part = Part {
        read: list.reads.iter().position(|read| field.starts_with(&read.field) || read.field.first() == field.first()),
        flaw: None,
        is_the_same_in_all: items.lists.iter().any(|list| list.len() > 1)
            && found.iter().all(|value| *value == found[0]),
        is_seen: !values.is_empty(),
        is_set_wherever_seen: !values.is_empty() && values.len() == found.len(),
        is_a_setting: types.iter().all(|ty| matches!(ty, Type::Number | Type::Bool)),
        has_no_type: values.is_empty() && types == [Type::Any],
        is_a_list: types.iter().all(is_a_list_of_texts),
        // A default shows that the block expects items without the attribute, even if we see none.
        may_be_absent: found.iter().any(Option::is_none) || (default.is_some() && !is_declared),
        may_be_null: found.iter().flatten().any(Value::is_null)
            || default.as_ref().is_some_and(|own| own.is_null() || is_declared),
        default,
        field,
    };
    let name = part.name();
    let is_plain = part.is_a_list || types.iter().all(|ty| ty.is_primitive() || *ty == Type::Any);
    let is_hidden = items.are_partial && (part.is_a_list || found.iter().any(Option::is_none));
    let is_long = |value: &&Value| {
        is_a_document(value) || value.children().filter_map(Value::as_str).map(str::len).sum::<usize>() > LONGEST_KEY
    };
    let is_a_number = |value: &&Value| value.to_index().is_ok();
    let is_an_index =
        own_reads.iter().any(|read| read.is_an_index) && !values.is_empty() && values.iter().all(is_a_number);
    part.flaw = if part.field.iter().any(|step| is_a_remark(step)) {
        Some(Flaw::Remark)
    } else if names_a_position(name) && !is_an_index && counts_the_items(&part.field, items) {
        Some(Flaw::Position)
    } else if !is_plain || is_hidden || is_a_payload(name) || values.iter().any(is_long) {
        Some(Flaw::Unfit)
    } else if values.iter().any(|value| value.deep_marks().intersects(Marks::SECRET)) {
        Some(Flaw::Secret)
    } else if values.iter().any(|value| !value.is_wholly_known())
        || (found.is_empty() && (names_ids(name) || part.has_no_type))
    {
        // With no item to look at, an id is taken for what it usually is: known only after apply.
        Some(Flaw::Unknown)
    } else {
        None
    };
    part.is_a_setting |= is_an_index || names_a_position(part.name());
    part
}

/// Whether the field is 0, 1, 2 or 1, 2, 3 in each list.
fn counts_the_items(field: &Field, items: &Items<'_>) -> bool {
    let counts_from = |first: usize| {
        let is_at = |(position, item): (usize, &Value)| {
            part_at(item, field).and_then(|own| own.to_index()) == Ok(first + position)
        };
        items.lists.iter().all(|list| list.iter().enumerate().all(is_at))
    };
    counts_from(0) || counts_from(1)
}

/// Whether the list is a variable whose type lets the attribute be left out, with no default.
fn is_declared_optional(cx: &Context<'_>, list: &ListInUse<'_>, field: &Field) -> bool {
    let variable = Name::of(cx.module.resolve(list.list)).and_then(|name| cx.module.get(&name));
    let Some(Type::Object(attributes)) = variable.and_then(variable_type).map(|ty| ty.part(None)) else { return false };
    field.first().and_then(|name| attributes.get(name.as_str())?.default.as_ref()).is_some_and(Value::is_null)
}
