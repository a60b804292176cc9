//! The size of each kind of value and type, in parts and in bytes.

use super::data::{Data, Entries, Field, SeqKind, Type, Unknown, Value};
use super::held::Weigh;
use super::summary::{BYTES_IN_A_PART, Summarise, Summary};
use crate::base::source::Word;
use std::collections::BTreeMap;
use std::sync::Arc;

impl Value {
    /// How many parts must be compared to see that this equals `other`. Shared collections need no comparison.
    pub fn parts_not_shared_with(&self, other: &Self) -> usize {
        let inside: usize = match (&self.data, &other.data) {
            (Data::Seq(_, left), Data::Seq(_, right)) if !Arc::ptr_eq(&left.0, &right.0) => {
                left.iter().zip(right.iter()).map(|(left, right)| left.parts_not_shared_with(right)).sum()
            }
            (Data::Map(_, left), Data::Map(_, right)) if !Arc::ptr_eq(&left.0, &right.0) => {
                left.values().zip(right.values()).map(|(left, right)| left.parts_not_shared_with(right)).sum()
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
        let mut summary = Summary::around(self.values().map(|field| field.ty.summary()));
        summary.has_unknown_or_optional |= self.values().any(|field| field.default.is_some());
        summary
    }
}

impl Summarise for Value {
    fn summary(&self) -> Summary {
        let inside = match &self.data {
            Data::Seq(SeqKind::Set(_), items) if items.len() > 1 && items.0.summary.has_unknown_or_optional => {
                Summary { has_set_of_unknown_size: true, ..items.0.summary }
            }
            Data::Seq(_, items) => items.0.summary,
            Data::Map(_, entries) => entries.0.summary,
            Data::String(text) => Summary { parts: 1 + text.len() / BYTES_IN_A_PART, ..Summary::LEAF },
            Data::Unknown(_) => Summary { has_unknown_or_optional: true, ..Summary::LEAF },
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

impl Weigh for Word {
    fn own_bytes(&self) -> usize {
        // The clone that is made to ask for the count is the second owner.
        let is_only_owner = self.is_heap_allocated() && Arc::strong_count(&Arc::<str>::from(self.clone())) == 2;
        if is_only_owner { self.len() } else { 0 }
    }
}

impl Weigh for Value {
    fn own_bytes(&self) -> usize {
        match &self.data {
            Data::String(text) => text.own_bytes(),
            Data::Unknown(unknown) if Arc::strong_count(unknown) == 1 => size_of::<Unknown>(),
            _ => 0,
        }
    }
}

impl Weigh for Vec<Value> {
    fn own_bytes(&self) -> usize {
        self.capacity() * size_of::<Value>() + self.iter().map(Value::own_bytes).sum::<usize>()
    }
}

impl Weigh for Entries {
    fn own_bytes(&self) -> usize {
        self.iter().map(|(key, value)| size_of::<(Word, Value)>() + key.own_bytes() + value.own_bytes()).sum()
    }
}

impl Weigh for Vec<Type> {
    fn own_bytes(&self) -> usize {
        self.capacity() * size_of::<Type>()
    }
}

impl Weigh for BTreeMap<Word, Field> {
    fn own_bytes(&self) -> usize {
        // Each node of a `BTreeMap` has room for this many entries.
        const NODE_SIZE: usize = 11;
        self.len().next_multiple_of(NODE_SIZE) * size_of::<(Word, Field)>()
    }
}
