//! Functions on lists, maps and sets.

use super::args::{BAD_ARGUMENTS, exactly, items, only, texts};
use crate::base::source::Word;
use crate::eval::value::{
    Data, Entries, Evaluated, Failure, MapKind, Marks, SeqKind, Type, Value, convert, has_bare_null, unify,
};
use foldhash::HashSet;
use std::collections::BTreeMap;
use unicode_segmentation::UnicodeSegmentation;

const MIXED_TYPES: Failure = Failure::Unsure("arguments of mixed types");
const NOT_A_MAP: Failure = Failure::Error("a map is required");

fn entries(value: &Value) -> Evaluated<&Entries> {
    value.as_entries().ok_or(NOT_A_MAP)
}

/// The items of a list or tuple.
fn ordered_items(value: &Value) -> Evaluated<&[Value]> {
    if value.is_set() { Err(Failure::Error("a set has no positions")) } else { items(value) }
}

/// The items as a tuple if `model` is a tuple, and as a list if it is a list or a set.
fn same_kind_as(model: &Value, items: impl IntoIterator<Item = Value>) -> Value {
    match &model.data {
        Data::Seq(SeqKind::List(element) | SeqKind::Set(element), _) => Value::list(element.clone(), items),
        _ => Value::tuple(items),
    }
}

fn to_list(value: &Value) -> Evaluated {
    items(value)?;
    convert(value, &Type::list(Type::Any))
}

/// Converts the values to their common type.
fn in_one_type(values: &[Value]) -> Evaluated<Vec<Value>> {
    let types: Vec<Type> = values.iter().map(Value::ty).collect();
    let common = unify(&types).ok_or(MIXED_TYPES)?;
    let is_list_or_set = |value: &Value| matches!(value.data, Data::Seq(SeqKind::List(_) | SeqKind::Set(_), _));
    if values.iter().any(|value| is_list_or_set(value) && has_bare_null(value, &common)) {
        return Err(MIXED_TYPES);
    }
    values.iter().map(|value| convert(value, &common).map_err(|_| MIXED_TYPES)).collect()
}

/// The items of the only argument as bools, where null counts as false.
fn bools(args: &[Value]) -> Evaluated<Vec<bool>> {
    let list = convert(only(args)?, &Type::list(Type::Bool))?;
    items(&list)?.iter().map(|item| if item.is_null() { Ok(false) } else { item.to_bool() }).collect()
}

pub fn all_true(args: &[Value]) -> Evaluated {
    Ok((!bools(args)?.contains(&false)).into())
}

pub fn any_true(args: &[Value]) -> Evaluated {
    Ok(bools(args)?.contains(&true).into())
}

pub fn chunk(args: &[Value]) -> Evaluated {
    let [list, size] = exactly(args)?;
    let list = to_list(list)?;
    let size = match size.to_index()? {
        // A size of zero gives one chunk with everything.
        0 => list.width().max(1),
        size => size,
    };
    Ok(Value::list(list.ty(), items(&list)?.chunks(size).map(|chunk| same_kind_as(&list, chunk.to_vec()))))
}

pub fn coalesce(args: &[Value]) -> Evaluated {
    let found = in_one_type(args)?.into_iter().find(|value| !value.is_null() && value.as_str() != Some(""));
    found.ok_or(Failure::Error("every argument is null or empty"))
}

pub fn coalesce_list(args: &[Value]) -> Evaluated {
    if args.iter().any(Value::is_null) {
        return Err(BAD_ARGUMENTS);
    }
    let lists = args.iter().map(ordered_items).collect::<Evaluated<Vec<_>>>()?;
    let found = args.iter().zip(lists).find(|(_, items)| !items.is_empty());
    found.map(|(list, _)| list.clone()).ok_or(Failure::Error("every list is empty"))
}

pub fn compact(args: &[Value]) -> Evaluated {
    let list = convert(only(args)?, &Type::list(Type::String))?;
    let present = items(&list)?.iter().filter(|item| !item.is_null() && item.as_str() != Some(""));
    Ok(Value::strings(present.cloned()))
}

pub fn concat(args: &[Value]) -> Evaluated {
    let join = |lists: &[Value]| Ok(lists.iter().map(ordered_items).collect::<Evaluated<Vec<_>>>()?.concat());
    if !args.iter().all(|arg| matches!(arg.data, Data::Seq(SeqKind::List(_), _))) {
        return Ok(Value::tuple(join(args)?));
    }
    let lists = in_one_type(args)?;
    Ok(same_kind_as(lists.first().ok_or(BAD_ARGUMENTS)?, join(&lists)?))
}

pub fn contains(args: &[Value]) -> Evaluated {
    match exactly(args)? {
        [_, wanted] if wanted.is_null() => Err(BAD_ARGUMENTS),
        [list, wanted] => Ok(items(list)?.iter().any(|item| item.equals(wanted)).into()),
    }
}

pub fn distinct(args: &[Value]) -> Evaluated {
    let list = to_list(only(args)?)?;
    let mut seen = HashSet::default();
    Ok(same_kind_as(&list, items(&list)?.iter().filter(|item| seen.insert(*item)).cloned()))
}

pub fn element(args: &[Value]) -> Evaluated {
    let [list, position] = exactly(args)?;
    let list = ordered_items(list)?;
    let position = usize::try_from(position.to_integer()?)
        .map_err(|_| Failure::Unsure("a negative position, which only newer engines take"))?;
    if list.is_empty() {
        return Err(Failure::Error("the list is empty"));
    }
    Ok(list[position % list.len()].clone())
}

pub fn flatten(args: &[Value]) -> Evaluated {
    /// Returns `false` if an unknown item may itself be a list.
    fn gather(list: &[Value], flat: &mut Vec<Value>, marks: &mut Marks) -> Evaluated<bool> {
        let mut complete = true;
        for item in list {
            match &item.data {
                Data::Seq(_, inner) => {
                    *marks |= item.marks;
                    complete &= gather(inner, flat, marks)?;
                }
                Data::Null(Type::List(_) | Type::Set(_) | Type::Tuple(_)) => return Err(BAD_ARGUMENTS),
                Data::Unknown(unknown) if !unknown.ty.is_primitive() && !unknown.ty.is_keyed() => complete = false,
                _ => flat.push(item.clone()),
            }
        }
        Ok(complete)
    }
    let (mut flat, mut marks) = (Vec::new(), Marks::empty());
    let complete = gather(items(only(args)?)?, &mut flat, &mut marks)?;
    Ok(if complete { Value::tuple(flat).marked(marks) } else { Value::unknown_from(args).typed(Type::list(Type::Any)) })
}

/// `index(list, value)`.
pub fn position(args: &[Value]) -> Evaluated {
    let [list, wanted] = exactly(args)?;
    let found = ordered_items(list)?.iter().position(|item| item.equals(wanted) && !wanted.is_null());
    found.map(Value::from).ok_or(Failure::Error("the item is not in the list"))
}

pub fn keys(args: &[Value]) -> Evaluated {
    let map = only(args)?;
    let keys = entries(map)?.keys().map(|key| Value::from(key.clone()));
    Ok(if matches!(map.data, Data::Map(MapKind::Object, _)) { Value::tuple(keys) } else { Value::strings(keys) })
}

pub fn values(args: &[Value]) -> Evaluated {
    let map = only(args)?;
    let values = entries(map)?.values().cloned();
    Ok(match &map.data {
        Data::Map(MapKind::Map(element), _) => Value::list(element.clone(), values),
        _ => Value::tuple(values),
    })
}

pub fn length(args: &[Value]) -> Evaluated {
    match &only(args)?.data {
        Data::Seq(_, items) => Ok(items.len().into()),
        Data::Map(_, entries) => Ok(entries.len().into()),
        Data::String(text) => Ok(text.graphemes(true).count().into()),
        _ => Err(Failure::Error("this value has no length")),
    }
}

pub fn lookup(args: &[Value]) -> Evaluated {
    let [map, key, default @ ..] = args else { return Err(BAD_ARGUMENTS) };
    let default = match default.first() {
        Some(default) => Some(convert(default, &map.item_type()).map_err(|_| BAD_ARGUMENTS)?),
        None => None,
    };
    let found = entries(map)?.get(&key.to_word()?).cloned();
    let found = found.or(default).ok_or(Failure::Error("there is no such key"))?;
    // Until every value of the map is known, the engine gives none of them.
    Ok(if map.deep_cause().is_some_and(|cause| cause.is_known_after_apply()) {
        Value::unknown_from([map, &found])
    } else {
        found
    })
}

pub fn match_keys(args: &[Value]) -> Evaluated {
    let [values, keys, wanted] = exactly(args)?;
    let values = to_list(values)?;
    let unified = in_one_type(&[to_list(keys)?, to_list(wanted)?])?;
    let (keys, wanted) = (items(&unified[0])?, items(&unified[1])?);
    if keys.len() != items(&values)?.len() {
        return Err(Failure::Error("the lists differ in length"));
    }
    let kept = items(&values)?.iter().zip(keys).filter(|(_, key)| wanted.iter().any(|wanted| wanted.equals(key)));
    Ok(same_kind_as(&values, kept.map(|(value, _)| value.clone())))
}

pub fn merge(args: &[Value]) -> Evaluated {
    let (mut maps, mut checks_types) = (Vec::new(), true);
    for arg in args {
        match &arg.data {
            Data::Map(..) => maps.push(entries(arg)?),
            // The engine checks the types of the arguments only up to the first that has none.
            Data::Null(Type::Any) => checks_types = false,
            Data::Null(ty) if ty.is_keyed() || !checks_types => {}
            _ => return Err(if checks_types { NOT_A_MAP } else { BAD_ARGUMENTS }),
        }
    }
    // For null objects of one type, the engine expects a result of that type, and then fails on the empty object.
    if let Some(first @ Value { data: Data::Null(Type::Object(_)), .. }) = args.first()
        && args.iter().all(|arg| arg.data == first.data)
    {
        return Err(BAD_ARGUMENTS);
    }
    let kind = match args.first().map(Value::ty) {
        Some(Type::Map(element)) if args.iter().all(|arg| arg.ty() == Type::Map(element.clone())) => {
            MapKind::Map(Type::clone(&element))
        }
        _ => MapKind::Object,
    };
    Ok(Value::keyed(kind, maps.into_iter().flatten().cloned()))
}

pub fn one(args: &[Value]) -> Evaluated {
    let list = only(args)?;
    match items(list)? {
        [] => Ok(Data::Null(list.item_type()).into()),
        [item] => Ok(item.clone()),
        _ => Err(Failure::Error("there is more than one item")),
    }
}

pub fn reverse(args: &[Value]) -> Evaluated {
    let list = only(args)?;
    Ok(same_kind_as(list, items(list)?.iter().rev().cloned()))
}

/// The set of those items of any argument that `keep` takes. `keep` is given the members of each argument.
fn combine_sets(args: &[Value], keep: fn(&Value, &[HashSet<&Value>]) -> bool) -> Evaluated {
    let sets = args
        .iter()
        .map(|arg| items(arg).and_then(|_| convert(arg, &Type::set(Type::Any))))
        .collect::<Evaluated<Vec<_>>>()?;
    let sets = in_one_type(&sets)?;
    let members = sets.iter().map(items).collect::<Evaluated<Vec<_>>>()?;
    let indexed: Vec<HashSet<&Value>> = members.iter().map(|items| items.iter().collect()).collect();
    let kept = members.iter().copied().flatten().filter(|item| keep(item, &indexed)).cloned();
    convert(&Value::tuple(kept), &sets.first().ok_or(BAD_ARGUMENTS)?.ty())
}

pub fn union(args: &[Value]) -> Evaluated {
    combine_sets(args, |_, _| true)
}

pub fn intersection(args: &[Value]) -> Evaluated {
    combine_sets(args, |item, sets| sets.iter().all(|set| set.contains(item)))
}

pub fn subtract(args: &[Value]) -> Evaluated {
    combine_sets(exactly::<2>(args)?, |item, sets| !sets[1].contains(item))
}

pub fn product(args: &[Value]) -> Evaluated {
    let lists = args.iter().map(to_list).collect::<Evaluated<Vec<_>>>()?;
    let factors = lists.iter().map(items).collect::<Evaluated<Vec<_>>>()?;
    if args.len() < 2 {
        return Err(BAD_ARGUMENTS);
    }
    let mut rows: Vec<Vec<Value>> = vec![Vec::new()];
    for factor in factors {
        let mut longer_rows = Vec::new();
        for row in &rows {
            longer_rows.extend(factor.iter().map(|item| [row.as_slice(), std::slice::from_ref(item)].concat()));
        }
        rows = longer_rows;
    }
    let row_type = Type::Tuple(lists.iter().map(|list| list.item_type()).collect());
    let product = Value::list(row_type.clone(), rows.into_iter().map(Value::tuple));
    if args.iter().any(Value::is_set) { convert(&product, &Type::set(row_type)) } else { Ok(product) }
}

pub fn slice(args: &[Value]) -> Evaluated {
    let [list, from, to] = exactly(args)?;
    let part = ordered_items(list)?
        .get(from.to_index()?..to.to_index()?)
        .ok_or(Failure::Error("the slice is out of range"))?;
    Ok(same_kind_as(list, part.to_vec()))
}

pub fn sort(args: &[Value]) -> Evaluated {
    let mut sorted = texts(only(args)?)?;
    sorted.sort();
    Ok(Value::strings(sorted))
}

pub fn transpose(args: &[Value]) -> Evaluated {
    let mut swapped: BTreeMap<String, Vec<Word>> = BTreeMap::new();
    for (key, list) in entries(only(args)?)? {
        for item in texts(list)? {
            swapped.entry(item).or_default().push(key.clone());
        }
    }
    let entries = swapped.into_iter().map(|(key, list)| (key, Value::strings(list)));
    Ok(Value::keyed(MapKind::Map(Type::list(Type::String)), entries))
}

pub fn zip(args: &[Value]) -> Evaluated {
    let [keys, values] = exactly(args)?;
    if !keys.is_wholly_known() {
        return Ok(Value::unknown_from(args).typed(Type::map(Type::Any)));
    }
    let (names, list) = (texts(keys)?, ordered_items(values)?);
    if names.len() != list.len() {
        return Err(Failure::Error("the lists differ in length"));
    }
    let kind = match &values.data {
        Data::Seq(SeqKind::List(element), _) => MapKind::Map(element.clone()),
        _ => MapKind::Object,
    };
    Ok(Value::keyed(kind, names.into_iter().zip(list.iter().cloned())).marked(keys.deep_marks()))
}
