//! The definitions of values and types. A value carries types, and a type carries the defaults of its `optional()`
//! attributes, which are values.

use super::cause::Cause;
use super::failure::Failure;
use super::held::Held;
use super::marks::Marks;
use super::number::Number;
use super::summary::Summary;
use crate::base::source::Word;
use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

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
    /// A tuple, a list or a set.
    Seq(SeqKind, Shared<Vec<Value>>),
    /// An object or a map.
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

/// The entries of an object or a map, sorted by key. Most have few, and then a list is far smaller than a tree.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Entries(pub(super) Vec<(Word, Value)>);

/// What we can say about a value that we do not know.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Unknown {
    pub cause: Cause,
    pub ty: Type,
    /// The attributes, of the value or of its items, that the configuration sets to something sensitive.
    pub(super) secret_attributes: Vec<(Word, Marks)>,
    /// A hash that is equal for values that are computed in the same way from the same inputs.
    pub(super) identity: u64,
    /// For a resource, the attributes that are known before it is applied.
    pub(super) known_attributes: Option<Arc<Entries>>,
    /// Set if the value is unknown because something unknown picks among known ones.
    pub choice: Option<Choice>,
}

/// A place where an unknown condition or key picks one of several values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Choice {
    /// It is the same each time that this place is evaluated with the same inputs.
    pub id: u64,
    pub options: usize,
}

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

/// One attribute of an object type.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Field {
    pub ty: Type,
    /// Only an `optional()` attribute has one. It is null if `optional()` names no default.
    pub default: Option<Value>,
}

/// The contents of a collection or of a structured type. A clone shares them, and whatever a walk over them would find
/// is worked out only once.
#[derive(Debug)]
pub struct Shared<T>(pub(super) Arc<Node<T>>);

#[derive(Debug)]
pub(super) struct Node<T> {
    pub content: T,
    pub summary: Summary,
    pub hash: OnceLock<u64>,
    /// For values, their type. For a type, the same type without its defaults.
    pub plain_type: OnceLock<Type>,
    /// The unknown values among the contents, merged into one.
    pub unknown_parts: OnceLock<Option<Box<Unknown>>>,
    pub _held: Held,
}
