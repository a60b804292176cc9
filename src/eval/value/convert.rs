//! Conversion of a value to a type constraint, with `optional()` defaults.

use super::data::{Data, Evaluated, MapKind, SeqKind, Type, Value};
use super::failure::Failure;
use super::order::{into_set_order, into_set_order_by_known_parts};
use super::summary::Summarise;
use super::unify::unify;
use crate::base::limits::{Fuel, MAX_PARTS};

const WRONG_TYPE: Failure = Failure::Error("the value has the wrong type");
const MISSING_ATTRIBUTE: Failure = Failure::Error("an attribute is missing");
const MIXED_TYPES: Failure = Failure::Unsure("a collection of mixed types");
const TO_A_TUPLE: Failure = Failure::Unsure("a conversion to a tuple");

/// How many times larger a conversion may make a value. Defaults that hold objects with defaults could otherwise make
/// a value of any size from a small one.
const MOST_GROWTH: usize = 64;
/// The parts that a conversion may make, however small the value is.
const PARTS_ALWAYS_ALLOWED: usize = 200_000;

pub fn convert(value: &Value, to: &Type) -> Evaluated {
    let allowed = value.summary().parts.saturating_mul(MOST_GROWTH).clamp(PARTS_ALWAYS_ALLOWED, MAX_PARTS);
    convert_part(value, to, &Fuel::of(allowed))
}

fn count_part(fuel: &Fuel) -> Evaluated<()> {
    if fuel.take_step() { Ok(()) } else { Err(Failure::Unsure("a value that grows past tfcodemod's limit")) }
}

/// Each part that is made takes one step of `fuel`.
fn convert_part(value: &Value, to: &Type, fuel: &Fuel) -> Evaluated {
    count_part(fuel)?;
    let converted: Value = match (&value.data, to) {
        (_, Type::Any) | (Data::String(_), Type::String) => return Ok(value.clone()),
        (Data::Null(actual), _) => {
            let plain = to.without_defaults();
            if *actual != plain {
                check_types(actual, to, fuel)?;
            }
            Data::Null(plain).into()
        }
        (Data::Unknown(_), _) => return Ok(value.clone().typed(to.without_defaults())),
        (_, Type::String) => value.to_text()?.into(),
        (_, Type::Number) => value.to_number()?.into(),
        (_, Type::Bool) => value.to_bool()?.into(),
        (Data::Seq(SeqKind::List(actual), _), Type::List(element))
        | (Data::Map(MapKind::Map(actual), _), Type::Map(element))
            if actual == element.as_ref() && actual.is_exact() =>
        {
            return Ok(value.clone());
        }
        (Data::Seq(..), Type::List(_)) if value.has_unknown_size() => {
            return Ok(Value::unknown_from([value]).typed(to.without_defaults()));
        }
        (Data::Seq(..), Type::List(element)) => {
            let (element, items) = convert_children(value, element, fuel)?;
            Value::list(element, items)
        }
        (Data::Seq(..), Type::Set(element)) => convert_to_set(value, element, fuel)?,
        (Data::Seq(SeqKind::Tuple, items), Type::Tuple(types)) if items.len() == types.len() => {
            let converted = items.iter().zip(types.iter()).map(|(item, ty)| convert_part(item, ty, fuel));
            Value::tuple(converted.collect::<Evaluated<Vec<_>>>()?)
        }
        (Data::Seq(..), Type::Tuple(_)) => return Err(TO_A_TUPLE),
        (Data::Map(_, entries), Type::Map(element)) => {
            let (element, values) = convert_children(value, element, fuel)?;
            Value::keyed(MapKind::Map(element), entries.keys().cloned().zip(values))
        }
        (Data::Map(_, entries), Type::Object(fields)) => {
            let entries = fields.iter().map(|(name, field)| {
                let chosen = match (entries.get(name), &field.default) {
                    (Some(given), Some(default)) if given.is_null() => default.clone().marked(given.marks),
                    (Some(given), _) => given.clone(),
                    (None, default) => default.clone().ok_or(MISSING_ATTRIBUTE)?,
                };
                Ok((name.clone(), convert_part(&chosen, &field.ty, fuel)?))
            });
            Value::object(entries.collect::<Evaluated<Vec<_>>>()?)
        }
        _ => return Err(WRONG_TYPE),
    };
    Ok(converted.marked(value.marks))
}

/// The engine compares the types before it looks at the value, so even a null can have the wrong type.
fn check_types(from: &Type, to: &Type, fuel: &Fuel) -> Evaluated<()> {
    count_part(fuel)?;
    match (from, to) {
        (Type::Any, _) | (_, Type::Any) => Ok(()),
        (Type::Bool, Type::Number) | (Type::Number, Type::Bool) => Err(WRONG_TYPE),
        (Type::Bool | Type::Number | Type::String, Type::Bool | Type::Number | Type::String) => Ok(()),
        (Type::List(_) | Type::Set(_) | Type::Tuple(_), Type::List(element) | Type::Set(element))
        | (Type::Map(_) | Type::Object(_), Type::Map(element)) => {
            if !element.is_exact() && unify(from.parts()).is_none() {
                return Err(MIXED_TYPES);
            }
            from.parts().into_iter().try_for_each(|part| check_types(part, element, fuel))
        }
        (Type::Tuple(actual), Type::Tuple(wanted)) if actual.len() == wanted.len() => {
            actual.iter().zip(wanted.iter()).try_for_each(|(actual, wanted)| check_types(actual, wanted, fuel))
        }
        (Type::List(_) | Type::Set(_), Type::Tuple(_)) => Err(TO_A_TUPLE),
        (Type::Object(actual), Type::Object(wanted)) => {
            wanted.iter().try_for_each(|(name, field)| match actual.get(name) {
                Some(actual) => check_types(&actual.ty, &field.ty, fuel),
                None if field.default.is_some() => count_part(fuel),
                None => Err(MISSING_ATTRIBUTE),
            })
        }
        (Type::Map(element), Type::Object(_)) => {
            let checked = to.parts().into_iter().try_for_each(|wanted| check_types(element, wanted, fuel));
            checked.map_err(|_| Failure::Unsure("a map whose items do not fit every attribute"))
        }
        _ => Err(WRONG_TYPE),
    }
}

/// Converts the children of a collection to the constraint, and then to one common type, which it returns too.
fn convert_children(collection: &Value, constraint: &Type, fuel: &Fuel) -> Evaluated<(Type, Vec<Value>)> {
    let convert_all = |items: &mut dyn Iterator<Item = &Value>, ty: &Type| {
        items.map(|item| convert_part(item, ty, fuel)).collect::<Evaluated<Vec<_>>>()
    };
    let items = convert_all(&mut collection.children(), constraint)?;
    if items.is_empty() && *constraint == Type::Any {
        return Ok((collection.item_type(), items));
    }
    if constraint.is_exact() || items.is_empty() {
        return Ok((constraint.without_defaults(), items));
    }
    let types: Vec<Type> = items.iter().map(Value::ty).collect();
    let common = unify(&types).ok_or(MIXED_TYPES)?;
    // The engine finds no one type for `[null, ["a"]]`, but a null that we read from a state may have had a type.
    let is_null_in_a_map = |item: &Value| item.is_null() && collection.as_entries().is_some();
    if *constraint == Type::Any && items.iter().any(|item| !is_null_in_a_map(item) && has_bare_null(item, &common)) {
        return Err(MIXED_TYPES);
    }
    let items = convert_all(&mut items.iter(), &common)?;
    Ok((common, items))
}

/// Whether the value has a null without a full type where `ty` has a collection or an object.
pub fn has_bare_null(value: &Value, ty: &Type) -> bool {
    match (&value.data, ty) {
        (Data::Null(actual), _) => actual != ty && !actual.is_exact() && *ty != Type::Any && !ty.is_primitive(),
        (Data::Seq(_, items), Type::Tuple(types)) => {
            items.iter().zip(types.iter()).any(|(item, ty)| has_bare_null(item, ty))
        }
        (Data::Map(_, entries), _) => entries.iter().any(|(name, item)| has_bare_null(item, &ty.part(Some(name)))),
        _ => value.children().any(|item| has_bare_null(item, &ty.part(None))),
    }
}

fn convert_to_set(value: &Value, element: &Type, fuel: &Fuel) -> Evaluated {
    let (element, items) = convert_children(value, element, fuel)?;
    let ordered = if items.iter().all(Value::is_wholly_known) {
        into_set_order(items.iter().map(Value::without_marks).collect())?
    } else if element.is_exact()
        && let Some(ordered) = into_set_order_by_known_parts(&items)
    {
        ordered
    } else {
        // An unknown item may equal any other, so neither the size nor the order is known.
        return Ok(Value::unknown_from(&items).typed(Type::set(element)));
    };
    Ok(Value::from(Data::Seq(SeqKind::Set(element), ordered.into())).marked(value.deep_marks()))
}
