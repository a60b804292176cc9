//! Operators on values that are already evaluated.

use crate::eval::value::{Data, Evaluated, Failure, Marks, SeqKind, Type, Value, convert, has_bare_null, unify};
use crate::syntax::Operator;

const DIFFERENT_TYPES: Failure = Failure::Unsure("a conditional whose results differ in type");

/// `collection[key]`.
pub fn index(collection: &Value, key: &Value) -> Evaluated {
    if key.is_null() {
        return Err(Failure::Error("null is no index"));
    }
    let found = match &collection.data {
        Data::Null(_) => return Err(Failure::Error("null has no items or attributes")),
        Data::Bool(_) | Data::Number(_) | Data::String(_) | Data::Seq(SeqKind::Set(_), _) => {
            return Err(Failure::Error("this value cannot be indexed"));
        }
        Data::Unknown(_) | Data::Seq(..) | Data::Map(..) if key.as_unknown().is_some() => {
            return Ok(Value::unknown_from([collection, key]).typed(collection.item_type()));
        }
        Data::Unknown(_) => collection.unknown_part(key.as_str()).identified_by(key),
        Data::Seq(_, items) => items.get(key.to_index()?).ok_or(Failure::Error("the index is out of range"))?.clone(),
        Data::Map(_, entries) => entries.get(&key.to_word()?).ok_or(Failure::Error("there is no such key"))?.clone(),
    };
    Ok(found.marked(collection.marks | key.marks))
}

/// `object.name`.
pub(super) fn attribute(object: &Value, name: &str) -> Evaluated {
    match object.as_entries().and_then(|entries| entries.get(name)) {
        Some(found) => Ok(found.clone().marked(object.marks)),
        None => index(object, &name.into()),
    }
}

/// `value.a.b.c`, for the names `a`, `b` and `c`.
pub fn part_at(value: &Value, names: &[impl AsRef<str>]) -> Evaluated {
    names.iter().try_fold(value.clone(), |value, name| attribute(&value, name.as_ref()))
}

pub(super) fn binary(left: &Value, operator: Operator, right: &Value) -> Evaluated {
    use Operator::*;
    let marks = left.deep_marks() | right.deep_marks();
    let is_arithmetic = matches!(operator, Plus | Minus | Mul | Div | Mod);
    if let Some(result) = decided_early(left, operator, right).or_else(|| decided_early(right, operator, left)) {
        return Ok(Value::from(result).marked(marks));
    }
    if !left.is_wholly_known() || !right.is_wholly_known() {
        let ty = if is_arithmetic { Type::Number } else { Type::Bool };
        return Ok(Value::unknown_from([left, right]).identified_by(operator.as_str()).typed(ty));
    }
    let result: Value = match operator {
        Eq => left.equals(right).into(),
        NotEq => (!left.equals(right)).into(),
        // Both sides must be bools, so neither is skipped.
        And => (left.to_bool()? & right.to_bool()?).into(),
        Or => (left.to_bool()? | right.to_bool()?).into(),
        Less => (left.to_number()? < right.to_number()?).into(),
        LessEq => (left.to_number()? <= right.to_number()?).into(),
        Greater => (left.to_number()? > right.to_number()?).into(),
        GreaterEq => (left.to_number()? >= right.to_number()?).into(),
        Plus => left.to_number()?.combine(right.to_number()?, |a, b| a + b)?.into(),
        Minus => left.to_number()?.combine(right.to_number()?, |a, b| a - b)?.into(),
        Mul => left.to_number()?.combine(right.to_number()?, |a, b| a * b)?.into(),
        Div => left.to_number()?.divide(right.to_number()?)?.into(),
        // Adding zero turns a negative zero into a plain one.
        Mod => left.to_number()?.combine(right.to_number()?, |a, b| a % b + 0.0)?.into(),
    };
    Ok(result.marked(marks))
}

/// The result, if one side settles it although the other is not wholly known.
fn decided_early(known: &Value, operator: Operator, other: &Value) -> Option<bool> {
    let is_late = other.deep_cause()?.is_known_after_apply();
    match (operator, &known.data) {
        // Older engines leave the result unknown until both sides are known.
        (Operator::And, Data::Bool(false)) if !is_late => Some(false),
        (Operator::Or, Data::Bool(true)) if !is_late => Some(true),
        (Operator::Eq | Operator::NotEq, Data::Null(_)) if other.as_unknown().is_none() => {
            Some(operator == Operator::NotEq)
        }
        _ => None,
    }
}

/// The chosen branch of a conditional, converted to the type that it shares with the other.
pub(super) fn chosen_branch(chosen: Value, other: &Value) -> Evaluated {
    let chosen = chosen.marked(other.marks & Marks::SECRET);
    if other.as_unknown().is_some_and(|unknown| unknown.ty == Type::Any) && would_change_as_a_set(&chosen) {
        return Ok(Value::unknown_from([&chosen, other]));
    }
    let common = unify([&chosen.ty(), &other.ty()]).ok_or(DIFFERENT_TYPES)?;
    // A tuple that becomes a list needs one type among its own items, which a null can spoil.
    if matches!(common, Type::List(_)) && chosen.as_items().is_some() && has_bare_null(&chosen, &common) {
        convert(&chosen, &Type::list(Type::Any)).map_err(|_| DIFFERENT_TYPES)?;
    }
    convert(&chosen, &common).map_err(|_| DIFFERENT_TYPES)
}

/// Whether a tuple would lose items or change order as a set. It becomes one if the other branch is a set.
fn would_change_as_a_set(value: &Value) -> bool {
    let Data::Seq(SeqKind::Tuple, items) = &value.data else { return false };
    let unchanged = |set: Value| {
        set.as_items()
            .is_some_and(|sorted| sorted.iter().map(|item| &item.data).eq(items.iter().map(|item| &item.data)))
    };
    items.len() > 1 && !convert(value, &Type::set(Type::Any)).is_ok_and(unchanged)
}
