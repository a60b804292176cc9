//! Types, and the common type that the engine finds for several values.

use super::{Data, MapKind, SeqKind, Shared, Summarise, Value};
use crate::base::source::Word;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// No constraint, or a type that is not known.
    Any,
    Bool,
    Number,
    String,
    List(Arc<Type>),
    Set(Arc<Type>),
    Map(Arc<Type>),
    Tuple(Shared<Vec<Type>>),
    Object(Shared<BTreeMap<Word, Field>>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Field {
    pub ty: Type,
    /// Present for `optional()`, and null where that gives no default.
    pub default: Option<Value>,
}

impl Type {
    pub fn list(element: Self) -> Self {
        Self::List(Arc::new(element))
    }

    pub fn set(element: Self) -> Self {
        Self::Set(Arc::new(element))
    }

    pub fn map(element: Self) -> Self {
        Self::Map(Arc::new(element))
    }

    pub fn object(fields: impl IntoIterator<Item = (Word, Self)>) -> Self {
        Self::Object(fields.into_iter().map(|(name, ty)| (name, Field { ty, default: None })).collect())
    }

    pub fn is_primitive(&self) -> bool {
        matches!(self, Self::Bool | Self::Number | Self::String)
    }

    pub fn is_keyed(&self) -> bool {
        matches!(self, Self::Map(_) | Self::Object(_))
    }

    pub fn is_empty_tuple(&self) -> bool {
        matches!(self, Self::Tuple(items) if items.is_empty())
    }

    pub fn is_ordered(&self) -> bool {
        matches!(self, Self::List(_) | Self::Tuple(_))
    }

    pub fn parts(&self) -> Vec<&Self> {
        match self {
            Self::List(element) | Self::Set(element) | Self::Map(element) => vec![element],
            Self::Tuple(items) => items.iter().collect(),
            Self::Object(fields) => fields.values().map(|field| &field.ty).collect(),
            _ => Vec::new(),
        }
    }

    /// The type of the named attribute, or of any item.
    pub fn part(&self, name: Option<&str>) -> Self {
        match (self, name) {
            (Self::List(element) | Self::Set(element) | Self::Map(element), _) => Self::clone(element),
            (Self::Object(fields), Some(name)) => fields.get(name).map_or(Self::Any, |field| field.ty.clone()),
            _ => Self::Any,
        }
    }

    pub fn is_exact(&self) -> bool {
        *self != Self::Any && self.parts().into_iter().all(Self::is_exact)
    }

    /// The type of a value that meets this constraint.
    pub fn without_defaults(&self) -> Self {
        match self {
            _ if !self.summary().is_open => self.clone(),
            Self::List(element) => Self::list(element.without_defaults()),
            Self::Set(element) => Self::set(element.without_defaults()),
            Self::Map(element) => Self::map(element.without_defaults()),
            Self::Tuple(items) => Self::Tuple(items.iter().map(Self::without_defaults).collect()),
            Self::Object(fields) => fields.plain_type(|| {
                Self::object(fields.iter().map(|(name, field)| (name.clone(), field.ty.without_defaults())))
            }),
            other => other.clone(),
        }
    }
}

impl Value {
    /// The type that it carries beside its data: its own if it is null or unknown, and else that of its items.
    pub fn stated_type(&self) -> Option<&Type> {
        match &self.data {
            Data::Null(ty) | Data::Seq(SeqKind::List(ty) | SeqKind::Set(ty), _) | Data::Map(MapKind::Map(ty), _) => {
                Some(ty)
            }
            Data::Unknown(unknown) => Some(&unknown.ty),
            _ => None,
        }
    }

    /// The type that any item has.
    pub fn item_type(&self) -> Type {
        match (&self.data, self.stated_type()) {
            (Data::Null(_) | Data::Unknown(_), Some(own)) => own.part(None),
            (_, of_items) => of_items.cloned().unwrap_or(Type::Any),
        }
    }

    pub fn ty(&self) -> Type {
        match &self.data {
            Data::Null(ty) => ty.clone(),
            Data::Unknown(unknown) => unknown.ty.clone(),
            Data::Bool(_) => Type::Bool,
            Data::Number(_) => Type::Number,
            Data::String(_) => Type::String,
            Data::Seq(SeqKind::Tuple, items) => items.plain_type(|| Type::Tuple(items.iter().map(Self::ty).collect())),
            Data::Seq(SeqKind::List(element), _) => Type::list(element.clone()),
            Data::Seq(SeqKind::Set(element), _) => Type::set(element.clone()),
            Data::Map(MapKind::Object, entries) => entries.plain_type(|| {
                shared_with_last(Type::object(entries.iter().map(|(name, value)| (name.clone(), value.ty()))))
            }),
            Data::Map(MapKind::Map(element), _) => Type::map(element.clone()),
        }
    }
}

/// An object's type takes several times the room of the object, and the items of a list mostly have the same one.
fn shared_with_last(ty: Type) -> Type {
    thread_local! {
        static LAST: RefCell<Type> = const { RefCell::new(Type::Any) };
    }
    LAST.with_borrow_mut(|last| {
        if *last != ty {
            *last = ty;
        }
        last.clone()
    })
}

/// The one type to which all of these convert, if we can find it.
pub fn unify<'a>(types: impl IntoIterator<Item = &'a Type>) -> Option<Type> {
    unify_known(&types.into_iter().filter(|ty| **ty != Type::Any).collect::<Vec<_>>())
}

fn unify_known(types: &[&Type]) -> Option<Type> {
    let Some(&first) = types.first() else { return Some(Type::Any) };
    let all = |test: &dyn Fn(&Type) -> bool| types.iter().all(|ty| test(ty));
    let of_all_parts = || unify(types.iter().flat_map(|ty| ty.parts()));
    match first {
        _ if all(&|ty| ty == first) => Some(first.clone()),
        _ if all(&Type::is_primitive) => types.contains(&&Type::String).then_some(Type::String),
        Type::Object(fields) if all(&|ty| matches!(ty, Type::Object(other) if other.keys().eq(fields.keys()))) => {
            let field = |name: &Word| {
                let choices: Vec<Type> = types.iter().map(|ty| ty.part(Some(name))).collect();
                Some((name.clone(), unify(&choices)?))
            };
            Some(Type::object(fields.keys().map(field).collect::<Option<Vec<_>>>()?))
        }
        Type::Tuple(items) if all(&|ty| matches!(ty, Type::Tuple(other) if other.len() == items.len())) => {
            let rows: Vec<Vec<&Type>> = types.iter().map(|ty| ty.parts()).collect();
            (0..items.len())
                .map(|column| unify(rows.iter().map(|row| row[column])))
                .collect::<Option<_>>()
                .map(Type::Tuple)
        }
        _ if all(&Type::is_keyed) => of_all_parts().map(Type::map),
        _ if all(&Type::is_ordered) => of_all_parts().map(Type::list),
        _ if all(&|ty| matches!(ty, Type::Set(_))) => of_all_parts().map(Type::set),
        // Beside a tuple, a set keeps its own type.
        _ if all(&|ty| matches!(ty, Type::Set(_) | Type::Tuple(_))) => of_all_parts()
            .filter(|common| all(&|ty| !matches!(ty, Type::Set(own) if **own != Type::Any && **own != *common)))
            .map(Type::set),
        // Between a list and a set, the engine's choice turns on their element types.
        _ if all(&|ty| matches!(ty, Type::Set(_) | Type::List(_)) && ty.parts() == first.parts()) => {
            of_all_parts().map(Type::list)
        }
        _ => None,
    }
}
