//! Conversion of a value to a type constraint, with `optional()` defaults.

use super::order::into_set_order;
use super::{Data, Evaluated, Failure, MapKind, SeqKind, Summarise, Type, Value, unify};
use crate::limits::MAX_PARTS;
use std::cell::Cell;

const WRONG_TYPE: Failure = Failure::Error("the value has the wrong type");

/// Defaults that hold objects with defaults can make a value of any size from a small one.
const MOST_GROWTH: usize = 64;
const ALWAYS_ALLOWED: usize = 200_000;

pub fn convert(value: &Value, to: &Type) -> Evaluated {
    within(value, to, &Cell::new(value.summary().parts.saturating_mul(MOST_GROWTH).clamp(ALWAYS_ALLOWED, MAX_PARTS)))
}

/// `left` is the number of parts that may still be made.
fn within(value: &Value, to: &Type, left: &Cell<usize>) -> Evaluated {
    left.set(left.get().checked_sub(1).ok_or(Failure::Unsure("a value that grows past tfcodemod's limit"))?);
    let converted: Value = match (&value.data, to) {
        (_, Type::Any) | (Data::String(_), Type::String) => return Ok(value.clone()),
        (Data::Null(_), _) => Data::Null(to.without_defaults()).into(),
        (Data::Unknown(_), _) => return Ok(value.clone().typed(to.without_defaults())),
        (_, Type::String) => value.to_text()?.into(),
        (_, Type::Number) => value.to_number()?.into(),
        (_, Type::Bool) => value.to_bool()?.into(),
        (Data::Seq(SeqKind::List(own), _), Type::List(element))
        | (Data::Map(MapKind::Map(own), _), Type::Map(element))
            if own == element.as_ref() && own.is_exact() =>
        {
            return Ok(value.clone());
        }
        (Data::Seq(..), Type::List(element)) => {
            let (element, items) = elements(value, element, left)?;
            Value::list(element, items)
        }
        (Data::Seq(..), Type::Set(element)) => set(value, element, left)?,
        (Data::Seq(SeqKind::Tuple, items), Type::Tuple(types)) if items.len() == types.len() => Value::tuple(
            items.iter().zip(types.iter()).map(|(item, ty)| within(item, ty, left)).collect::<Evaluated<Vec<_>>>()?,
        ),
        (Data::Seq(..), Type::Tuple(_)) => return Err(Failure::Unsure("a conversion to a tuple")),
        (Data::Map(_, entries), Type::Map(element)) => {
            let (element, values) = elements(value, element, left)?;
            Value::keyed(MapKind::Map(element), entries.keys().cloned().zip(values))
        }
        (Data::Map(_, entries), Type::Object(fields)) => {
            let entries = fields.iter().map(|(name, field)| {
                let chosen = match (entries.get(name), &field.default) {
                    (Some(given), Some(default)) if given.is_null() => default.clone().marked(given.marks),
                    (Some(given), _) => given.clone(),
                    (None, default) => default.clone().ok_or(Failure::Error("an attribute is missing"))?,
                };
                Ok((name.clone(), within(&chosen, &field.ty, left)?))
            });
            Value::object(entries.collect::<Evaluated<Vec<_>>>()?)
        }
        _ => return Err(WRONG_TYPE),
    };
    Ok(converted.marked(value.marks))
}

/// The children of a collection, converted to the constraint and then to one type.
fn elements(collection: &Value, constraint: &Type, left: &Cell<usize>) -> Evaluated<(Type, Vec<Value>)> {
    let all_to = |items: &mut dyn Iterator<Item = &Value>, ty: &Type| {
        items.map(|item| within(item, ty, left)).collect::<Evaluated<Vec<_>>>()
    };
    let items = all_to(&mut collection.children(), constraint)?;
    if items.is_empty() && *constraint == Type::Any {
        return Ok((collection.item_type(), items));
    }
    if constraint.is_exact() || items.is_empty() {
        return Ok((constraint.without_defaults(), items));
    }
    let types: Vec<Type> = items.iter().map(Value::ty).collect();
    let common = unify(&types).ok_or(Failure::Unsure("a collection of mixed types"))?;
    let items = all_to(&mut items.iter(), &common)?;
    Ok((common, items))
}

fn set(value: &Value, element: &Type, left: &Cell<usize>) -> Evaluated {
    let (element, items) = elements(value, element, left)?;
    // An unknown item may equal any other, so neither the size nor the order is known.
    if items.iter().any(|item| !item.is_wholly_known()) {
        return Ok(Value::unknown_from(&items).typed(Type::set(element)));
    }
    let ordered = into_set_order(items.iter().map(Value::without_marks).collect())?;
    Ok(Value::from(Data::Seq(SeqKind::Set(element), ordered.into())).marked(value.deep_marks()))
}
