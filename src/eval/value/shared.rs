//! The contents of a collection or a structured type. What a walk over them would find is worked out once.

use super::held::{Held, Weigh};
use super::{Data, Entries, Field, Marks, Type, Unknown, Value};
use crate::base::source::Word;
use std::collections::BTreeMap;
use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::Deref;
use std::sync::{Arc, OnceLock};

/// A string weighs as much as one value for each stretch of this length.
pub const BYTES_IN_A_PART: usize = 32;

#[derive(Clone, Copy, Debug, Default)]
pub struct Summary {
    /// Shared parts count each time, as they do for any walk.
    pub parts: usize,
    pub height: usize,
    pub marks: Marks,
    /// Whether a value has an unknown part, or a type an `optional()` one.
    pub is_open: bool,
}

impl Summary {
    const LEAF: Self = Self { parts: 1, height: 0, marks: Marks::empty(), is_open: false };

    fn around(children: impl IntoIterator<Item = Self>) -> Self {
        children.into_iter().fold(Self::LEAF, |whole, child| Self {
            parts: whole.parts.saturating_add(child.parts),
            height: whole.height.max(child.height + 1),
            marks: whole.marks | child.marks,
            is_open: whole.is_open || child.is_open,
        })
    }
}

pub trait Summarise {
    fn summary(&self) -> Summary;
}

#[derive(Debug)]
pub struct Shared<T>(Arc<Node<T>>);

#[derive(Debug)]
struct Node<T> {
    content: T,
    summary: Summary,
    digest: OnceLock<u64>,
    plain_type: OnceLock<Type>,
    unknown_parts: OnceLock<Option<Box<Unknown>>>,
    _held: Held,
}

impl<T> Shared<T> {
    pub(super) fn unknown_parts(&self, merge: impl FnOnce() -> Option<Unknown>) -> Option<&Unknown> {
        self.0.summary.is_open.then(|| self.0.unknown_parts.get_or_init(|| merge().map(Box::new)).as_deref())?
    }

    /// The type of the values, or the constraint without its defaults.
    pub(super) fn plain_type(&self, work_out: impl FnOnce() -> Type) -> Type {
        self.0.plain_type.get_or_init(work_out).clone()
    }
}

pub(super) fn digest(value: impl Hash) -> u64 {
    foldhash::quality::FixedState::default().hash_one(value)
}

impl<T: Summarise + Weigh> From<T> for Shared<T> {
    fn from(content: T) -> Self {
        Self(Arc::new(Node {
            summary: content.summary(),
            _held: Held::new(size_of::<Node<T>>() + content.own_bytes()),
            content,
            digest: OnceLock::new(),
            plain_type: OnceLock::new(),
            unknown_parts: OnceLock::new(),
        }))
    }
}

impl<Item, T: Summarise + Weigh + FromIterator<Item>> FromIterator<Item> for Shared<T> {
    fn from_iter<I: IntoIterator<Item = Item>>(items: I) -> Self {
        T::from_iter(items).into()
    }
}

impl<T> Clone for Shared<T> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl<T> Deref for Shared<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0.content
    }
}

impl<T: PartialEq> PartialEq for Shared<T> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.0.content == other.0.content
    }
}

impl<T: Eq> Eq for Shared<T> {}

impl<T: Hash> Hash for Shared<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(*self.0.digest.get_or_init(|| digest(&self.0.content)));
    }
}

impl Value {
    /// How many parts it takes to see that this equals `other`.
    pub fn parts_not_shared_with(&self, other: &Self) -> usize {
        let inside: usize = match (&self.data, &other.data) {
            (Data::Seq(_, own), Data::Seq(_, others)) if !Arc::ptr_eq(&own.0, &others.0) => {
                own.iter().zip(others.iter()).map(|(own, other)| own.parts_not_shared_with(other)).sum()
            }
            (Data::Map(_, own), Data::Map(_, others)) if !Arc::ptr_eq(&own.0, &others.0) => {
                own.values().zip(others.values()).map(|(own, other)| own.parts_not_shared_with(other)).sum()
            }
            (Data::String(text), _) => text.len() / BYTES_IN_A_PART,
            _ => 0,
        };
        1 + inside
    }
}

impl<T: Summarise> Summarise for Vec<T> {
    fn summary(&self) -> Summary {
        Summary::around(self.iter().map(T::summary))
    }
}

impl Summarise for Entries {
    fn summary(&self) -> Summary {
        let key_bytes: usize = self.keys().map(Word::len).sum();
        let values = Summary::around(self.values().map(Value::summary));
        Summary { parts: values.parts.saturating_add(key_bytes / BYTES_IN_A_PART), ..values }
    }
}

impl Summarise for BTreeMap<Word, Field> {
    fn summary(&self) -> Summary {
        let types = Summary::around(self.values().map(|field| field.ty.summary()));
        Summary { is_open: types.is_open || self.values().any(|field| field.default.is_some()), ..types }
    }
}

impl Summarise for Value {
    fn summary(&self) -> Summary {
        let inside = match &self.data {
            Data::Seq(_, items) => items.0.summary,
            Data::Map(_, entries) => entries.0.summary,
            Data::String(text) => Summary { parts: 1 + text.len() / BYTES_IN_A_PART, ..Summary::LEAF },
            Data::Unknown(_) => Summary { is_open: true, ..Summary::LEAF },
            Data::Null(_) | Data::Bool(_) | Data::Number(_) => Summary::LEAF,
        };
        Summary { marks: inside.marks | self.marks, ..inside }
    }
}

impl Summarise for Type {
    fn summary(&self) -> Summary {
        match self {
            Self::List(element) | Self::Set(element) | Self::Map(element) => Summary::around([element.summary()]),
            Self::Tuple(items) => items.0.summary,
            Self::Object(fields) => fields.0.summary,
            Self::Any | Self::Bool | Self::Number | Self::String => Summary::LEAF,
        }
    }
}
