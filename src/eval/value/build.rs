//! Making values.

use super::data::{Data, MapKind, SeqKind, Type, Value};
use super::marks::Marks;
use super::number::Number;
use crate::base::source::Word;
use unicode_normalization::UnicodeNormalization;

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

/// The engine keeps every string in Unicode's composed form, NFC.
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

    /// The items must already be of the type `element`.
    pub fn list(element: Type, items: impl IntoIterator<Item = Self>) -> Self {
        Data::Seq(SeqKind::List(element), items.into_iter().collect()).into()
    }

    pub fn strings<S: Into<Self>>(items: impl IntoIterator<Item = S>) -> Self {
        Self::list(Type::String, items.into_iter().map(Into::into))
    }

    pub fn object(entries: impl IntoIterator<Item = (impl Into<Word>, Self)>) -> Self {
        Self::keyed(MapKind::Object, entries)
    }

    /// An object or a map.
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

    /// The number, or an unknown one if we cannot hold it exactly.
    pub fn number_literal(digits: &str) -> Self {
        Number::parse(digits).map_or_else(|failure| Self::failed(&failure).typed(Type::Number), Self::from)
    }

    /// Adds these marks.
    pub fn marked(mut self, marks: Marks) -> Self {
        self.marks |= marks;
        self
    }

    /// The same kind of collection, with each item changed. Any other value stays as it is.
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

    /// The value without marks, at any depth.
    pub fn without_marks(&self) -> Self {
        if self.deep_marks().is_empty() { self.clone() } else { self.map_children(Self::without_marks).data.into() }
    }
}
