//! Making and reading types, and finding the type of a value.

use super::data::{Data, Field, MapKind, SeqKind, Type, Value};
use super::summary::Summarise;
use crate::base::source::Word;
use std::cell::RefCell;
use std::sync::Arc;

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

    /// The types directly within this one.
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

    /// Whether it has no `any` at any depth.
    pub fn is_exact(&self) -> bool {
        *self != Self::Any && self.parts().into_iter().all(Self::is_exact)
    }

    /// The type of a value that meets this constraint.
    pub fn without_defaults(&self) -> Self {
        if !self.summary().has_unknown_or_optional {
            return self.clone();
        }
        match self {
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
    /// The type that is stored with the value: its own if it is null or unknown, or that of its items if it is a list,
    /// set or map.
    pub fn stated_type(&self) -> Option<&Type> {
        match &self.data {
            Data::Null(ty) | Data::Seq(SeqKind::List(ty) | SeqKind::Set(ty), _) | Data::Map(MapKind::Map(ty), _) => {
                Some(ty)
            }
            Data::Unknown(unknown) => Some(&unknown.ty),
            _ => None,
        }
    }

    /// The type that all its items have, or `any` if it has no single one.
    pub fn item_type(&self) -> Type {
        match (&self.data, self.stated_type()) {
            (Data::Null(_) | Data::Unknown(_), Some(whole)) => whole.part(None),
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

/// Reuses the type that was made last, if it is equal. An object's type takes several times the memory of the object,
/// and the items of a list mostly have the same type.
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
