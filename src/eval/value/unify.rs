//! The common type that the engine finds for several values, such as the two results of a conditional.

use super::data::Type;
use crate::base::source::Word;

/// The one type to which all of these convert. Returns `None` if there is none, or if we are not sure of it.
pub fn unify<'a>(types: impl IntoIterator<Item = &'a Type>) -> Option<Type> {
    let known: Vec<&Type> = types.into_iter().filter(|ty| **ty != Type::Any).collect();
    unify_known(&known)
}

fn unify_known(types: &[&Type]) -> Option<Type> {
    let Some(&first) = types.first() else { return Some(Type::Any) };
    let all = |test: &dyn Fn(&Type) -> bool| types.iter().all(|ty| test(ty));
    if all(&|ty| ty == first) {
        return Some(first.clone());
    }
    if all(&Type::is_primitive) {
        return types.contains(&&Type::String).then_some(Type::String);
    }

    // Objects with the same attributes, and tuples of the same length, are unified part by part.
    if let Type::Object(fields) = first
        && all(&|ty| matches!(ty, Type::Object(other) if other.keys().eq(fields.keys())))
    {
        let field = |name: &Word| {
            let choices: Vec<Type> = types.iter().map(|ty| ty.part(Some(name))).collect();
            Some((name.clone(), unify(&choices)?))
        };
        return Some(Type::object(fields.keys().map(field).collect::<Option<Vec<_>>>()?));
    }
    if let Type::Tuple(items) = first
        && all(&|ty| matches!(ty, Type::Tuple(other) if other.len() == items.len()))
    {
        let rows: Vec<Vec<&Type>> = types.iter().map(|ty| ty.parts()).collect();
        let columns = (0..items.len()).map(|column| unify(rows.iter().map(|row| row[column])));
        return Some(Type::Tuple(columns.collect::<Option<_>>()?));
    }

    // Anything else becomes a collection, whose element type fits all the parts.
    let element = || unify(types.iter().flat_map(|ty| ty.parts()));
    if all(&Type::is_keyed) {
        element().map(Type::map)
    } else if all(&Type::is_ordered) {
        element().map(Type::list)
    } else if all(&|ty| matches!(ty, Type::Set(_))) {
        element().map(Type::set)
    } else if all(&|ty| matches!(ty, Type::Set(_) | Type::Tuple(_))) {
        // Beside a tuple, a set keeps its inner element type.
        let common = element()?;
        let would_change = |ty: &&Type| matches!(ty, Type::Set(inner) if **inner != Type::Any && **inner != common);
        if types.iter().any(would_change) { None } else { Some(Type::set(common)) }
    } else if all(&|ty| matches!(ty, Type::Set(_) | Type::List(_)) && ty.parts() == first.parts()) {
        // If the element types differed, the engine's choice between list and set would depend on them.
        element().map(Type::list)
    } else {
        None
    }
}
