//! Reading values. An `as_` method takes a value as it is, and a `to_` method converts it as the engine would.

use super::data::{Data, Entries, Evaluated, SeqKind, Value};
use super::failure::Failure;
use super::marks::Marks;
use super::number::Number;
use super::summary::Summarise;
use crate::base::source::Word;

impl Value {
    pub fn is_null(&self) -> bool {
        matches!(self.data, Data::Null(_))
    }

    pub fn is_set(&self) -> bool {
        matches!(self.data, Data::Seq(SeqKind::Set(_), _))
    }

    pub fn is_secret(&self) -> bool {
        self.marks.intersects(Marks::SECRET)
    }

    pub fn is_primitive(&self) -> bool {
        matches!(self.data, Data::Bool(_) | Data::Number(_) | Data::String(_))
    }

    pub fn as_str(&self) -> Option<&str> {
        match &self.data {
            Data::String(text) => Some(text),
            _ => None,
        }
    }

    pub fn as_items(&self) -> Option<&[Self]> {
        match &self.data {
            Data::Seq(_, items) => Some(items),
            _ => None,
        }
    }

    pub fn as_entries(&self) -> Option<&Entries> {
        match &self.data {
            Data::Map(_, entries) => Some(entries),
            _ => None,
        }
    }

    pub fn to_text(&self) -> Evaluated<String> {
        match &self.data {
            Data::String(text) => Ok(text.to_string()),
            Data::Bool(value) => Ok(value.to_string()),
            Data::Number(number) => Ok(number.to_string()),
            _ => Err(self.mismatch("a string is required")),
        }
    }

    pub fn to_word(&self) -> Evaluated<Word> {
        if let Data::String(text) = &self.data { Ok(text.clone()) } else { self.to_text().map(Word::from) }
    }

    pub fn to_bool(&self) -> Evaluated<bool> {
        match (&self.data, self.as_str()) {
            (Data::Bool(value), _) => Ok(*value),
            (_, Some("true" | "1")) => Ok(true),
            (_, Some("false" | "0")) => Ok(false),
            _ => Err(self.mismatch("a bool is required")),
        }
    }

    pub fn to_number(&self) -> Evaluated<Number> {
        match &self.data {
            Data::Number(number) => Ok(*number),
            Data::String(text) => Number::parse(text),
            _ => Err(self.mismatch("a number is required")),
        }
    }

    pub fn to_integer(&self) -> Evaluated<i64> {
        self.to_number()?.integer().ok_or(Failure::Error("a whole number is required"))
    }

    pub fn to_index(&self) -> Evaluated<usize> {
        usize::try_from(self.to_integer()?).map_err(|_| Failure::Error("a negative number is not allowed"))
    }

    /// A known value of the wrong type fails in the engine too. An unknown one may turn out to be right.
    fn mismatch(&self, complaint: &'static str) -> Failure {
        if self.as_unknown().is_some() { Failure::Unsure(complaint) } else { Failure::Error(complaint) }
    }

    /// The items of a list, tuple or set, or the values of an object or map.
    pub fn children(&self) -> impl Iterator<Item = &Self> {
        self.as_items().into_iter().flatten().chain(self.as_entries().into_iter().flat_map(Entries::values))
    }

    /// The keys and values that a `for` expression visits, in its order.
    pub fn iterate(&self) -> Evaluated<Vec<(Self, Self)>> {
        match &self.data {
            Data::Seq(SeqKind::Set(_), items) => Ok(items.iter().map(|item| (item.clone(), item.clone())).collect()),
            Data::Seq(_, items) => {
                Ok(items.iter().enumerate().map(|(index, item)| (index.into(), item.clone())).collect())
            }
            Data::Map(_, entries) => {
                Ok(entries.iter().map(|(key, value)| (key.clone().into(), value.clone())).collect())
            }
            _ => Err(self.mismatch("a collection is required")),
        }
    }

    /// The number of its direct children.
    pub fn width(&self) -> usize {
        self.as_items().map(<[Self]>::len).or(self.as_entries().map(Entries::len)).unwrap_or(0)
    }

    /// The marks on the value or on any part of it.
    pub fn deep_marks(&self) -> Marks {
        self.summary().marks
    }

    /// The engine's `==`, for values that are wholly known.
    pub fn equals(&self, other: &Self) -> bool {
        let same_children = || self.children().zip(other.children()).all(|(left, right)| left.equals(right));
        match (&self.data, &other.data) {
            (Data::Null(_), Data::Null(_)) => true,
            (Data::Seq(_, left), Data::Seq(_, right)) => {
                left.len() == right.len() && self.ty() == other.ty() && same_children()
            }
            (Data::Map(_, left), Data::Map(_, right)) => {
                left.keys().eq(right.keys()) && self.ty() == other.ty() && same_children()
            }
            (left, right) => left == right,
        }
    }
}
