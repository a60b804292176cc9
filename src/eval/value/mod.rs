//! Values as the engine sees them: typed, possibly unknown, possibly marked.

mod convert;
mod entries;
mod held;
mod number;
mod order;
mod shared;
mod types;
mod unknown;

pub use convert::{convert, has_bare_null};
pub use entries::Entries;
pub use held::held_bytes;
pub use number::Number;
pub use shared::{BYTES_IN_A_PART, Shared, Summarise, Summary};
pub use types::{Field, Type, unify};
pub use unknown::{Cause, Unknown, marks_by_name};

use crate::base::source::Word;
use std::sync::Arc;
use unicode_normalization::UnicodeNormalization;

bitflags::bitflags! {
    /// Facts about a value that spread to whatever is computed from it.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
    pub struct Marks: u8 {
        const SENSITIVE = 1;
        const EPHEMERAL = 1 << 1;
        const SECRET = Self::SENSITIVE.bits() | Self::EPHEMERAL.bits();
        /// A module's path, spelled as we see it and not as the engine does. Good only for reading files.
        const LOCATION = 1 << 2;
        /// A default of a root whose inputs must come from somewhere that we have not seen.
        const UNCONFIRMED = 1 << 3;
        /// A root's default of `""`, `0` or `null`, which is no evidence that a list is empty.
        const BLANK = 1 << 4;
        /// Read from a state, whose JSON does not tell a set from a list.
        const FROM_STATE = 1 << 5;
        /// Beside `SENSITIVE` on an unknown value, of which the engine marks only some parts.
        const SECRET_INSIDE = 1 << 6;
    }
}

/// Why an expression has no value. The text never quotes a value, which may be a secret.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Failure {
    /// The engine fails too, so `try` may move on.
    Error(&'static str),
    /// We cannot tell what the engine does.
    Unsure(&'static str),
}

pub type Evaluated<T = Value> = Result<T, Failure>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Value {
    pub data: Data,
    pub marks: Marks,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Data {
    Null(Type),
    Bool(bool),
    Number(Number),
    String(Word),
    Seq(SeqKind, Shared<Vec<Value>>),
    Map(MapKind, Shared<Entries>),
    Unknown(Arc<Unknown>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum SeqKind {
    Tuple,
    List(Type),
    /// Its items are distinct and in the engine's order.
    Set(Type),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum MapKind {
    Object,
    Map(Type),
}

impl From<Data> for Value {
    fn from(data: Data) -> Self {
        Self { data, marks: Marks::empty() }
    }
}

impl From<bool> for Value {
    fn from(value: bool) -> Self {
        Data::Bool(value).into()
    }
}

impl From<Number> for Value {
    fn from(number: Number) -> Self {
        Data::Number(number).into()
    }
}

impl From<usize> for Value {
    fn from(count: usize) -> Self {
        Number::from(count).into()
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Word::from(text).into()
    }
}

impl From<Word> for Value {
    fn from(text: Word) -> Self {
        Data::String(normalized(text)).into()
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        text.as_str().into()
    }
}

/// The engine keeps every string in composed form.
fn normalized(text: Word) -> Word {
    if text.is_ascii() { text } else { text.nfc().collect() }
}

impl Value {
    pub fn null() -> Self {
        Data::Null(Type::Any).into()
    }

    pub fn tuple(items: impl IntoIterator<Item = Self>) -> Self {
        Data::Seq(SeqKind::Tuple, items.into_iter().collect()).into()
    }

    /// The items must already be of this type.
    pub fn list(element: Type, items: impl IntoIterator<Item = Self>) -> Self {
        Data::Seq(SeqKind::List(element), items.into_iter().collect()).into()
    }

    pub fn strings<S: Into<Self>>(items: impl IntoIterator<Item = S>) -> Self {
        Self::list(Type::String, items.into_iter().map(Into::into))
    }

    pub fn object(entries: impl IntoIterator<Item = (impl Into<Word>, Self)>) -> Self {
        Self::keyed(MapKind::Object, entries)
    }

    pub fn keyed(kind: MapKind, entries: impl IntoIterator<Item = (impl Into<Word>, Self)>) -> Self {
        let entries = entries.into_iter().map(|(key, value)| (normalized(key.into()), value));
        Data::Map(kind, entries.collect()).into()
    }

    /// Reads JSON as `jsondecode` does.
    pub fn from_json(json: &serde_json::Value) -> Self {
        use serde_json::Value as Json;
        match json {
            Json::Null => Self::null(),
            Json::Bool(value) => (*value).into(),
            Json::Number(number) => Self::number_literal(&number.to_string()),
            Json::String(text) => text.as_str().into(),
            Json::Array(items) => Self::tuple(items.iter().map(Self::from_json)),
            Json::Object(entries) => Self::object(entries.iter().map(|(key, value)| (key, Self::from_json(value)))),
        }
    }

    pub fn number_literal(digits: &str) -> Self {
        Number::parse(digits).map_or_else(|failure| Self::failed(&failure).typed(Type::Number), Self::from)
    }

    pub fn marked(mut self, marks: Marks) -> Self {
        self.marks |= marks;
        self
    }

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

    fn mismatch(&self, complaint: &'static str) -> Failure {
        if self.as_unknown().is_some() { Failure::Unsure(complaint) } else { Failure::Error(complaint) }
    }

    pub fn children(&self) -> impl Iterator<Item = &Self> {
        self.as_items().into_iter().flatten().chain(self.as_entries().into_iter().flat_map(Entries::values))
    }

    pub fn map_children(&self, change: impl Fn(&Self) -> Self) -> Self {
        let data = match &self.data {
            Data::Seq(kind, items) => Data::Seq(kind.clone(), items.iter().map(change).collect()),
            Data::Map(kind, entries) => {
                Data::Map(kind.clone(), entries.iter().map(|(key, value)| (key.clone(), change(value))).collect())
            }
            other => other.clone(),
        };
        Self { data, marks: self.marks }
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

    /// How many items or entries it has itself.
    pub fn width(&self) -> usize {
        self.as_items().map(<[Self]>::len).or(self.as_entries().map(Entries::len)).unwrap_or(0)
    }

    /// The marks on the value or on any part of it.
    pub fn deep_marks(&self) -> Marks {
        self.summary().marks
    }

    pub fn without_marks(&self) -> Self {
        if self.deep_marks().is_empty() { self.clone() } else { self.map_children(Self::without_marks).data.into() }
    }

    /// `==` on values that are wholly known.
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
