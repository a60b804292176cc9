//! The instances that `count` or `for_each` gives a block.

use crate::base::address::Key;
use crate::base::limits::MAX_INSTANCES;
use crate::eval::value::{Data, Marks, Value};
use std::rc::Rc;

/// What `count.index` and `each` mean in one instance of a block.
#[derive(Clone, Debug)]
pub enum Repetition {
    /// The block has neither `count` nor `for_each`.
    Single,
    Index(usize),
    /// `each.key` and `each.value`.
    Each(String, Value),
    /// Any instance of a block whose `count` or `for_each` has this unknown value.
    Unknown(Value),
}

impl Repetition {
    pub fn is_known(&self) -> bool {
        !matches!(self, Self::Unknown(_))
    }

    pub fn key(&self) -> Option<Key> {
        match self {
            Self::Index(index) => Some(Key::Index(*index)),
            Self::Each(key, _) => Some(Key::Name(key.clone())),
            Self::Single | Self::Unknown(_) => None,
        }
    }
}

/// The meta-argument that repeats a block.
#[derive(Clone, Copy)]
pub(super) enum RepeatedBy {
    Count,
    ForEach,
}

/// All the instances of one block.
#[derive(Clone)]
pub struct Expansion {
    /// A single [`Repetition::Unknown`] if we cannot tell which there are.
    pub instances: Rc<[Repetition]>,
    /// The marks on the value of `count` or `for_each`.
    pub marks: Marks,
}

impl Expansion {
    pub(super) fn single() -> Self {
        Self { instances: Rc::new([Repetition::Single]), marks: Marks::empty() }
    }

    pub(super) fn unknown(value: Value) -> Self {
        Self { marks: value.marks, instances: Rc::new([Repetition::Unknown(value)]) }
    }

    /// The instances of a block whose `count` or `for_each` has this value.
    pub(super) fn of(repeated_by: RepeatedBy, value: Value) -> Self {
        if value.as_unknown().is_some() {
            return Self::unknown(value);
        }
        let instances = match repeated_by {
            RepeatedBy::Count => count_instances(&value),
            RepeatedBy::ForEach => for_each_instances(&value),
        };
        match instances {
            Some(instances) => Self { instances, marks: value.marks },
            None => {
                let invalid = Value::unsupported("a `count` or `for_each` that is not valid");
                Self::unknown(Value::unknown_from([&value, &invalid]))
            }
        }
    }

    pub fn keys(&self) -> Vec<Key> {
        self.instances.iter().filter_map(Repetition::key).collect()
    }

    /// The instance with this key. Returns `None` if there is none, or if the instances are unknown.
    pub fn find(&self, key: Option<&Key>) -> Option<&Repetition> {
        if self.unknown_value().is_some() {
            return None;
        }
        let position = match key {
            None => 0,
            Some(Key::Index(index)) => *index,
            Some(Key::Name(name)) => {
                self.instances.partition_point(|other| matches!(other, Repetition::Each(other, _) if other < name))
            }
        };
        let has_key = |repetition: &&Repetition| repetition.key().as_ref() == key;
        // The keys are sorted, unless `for_each` is given a list, which the engine refuses.
        self.instances.get(position).filter(has_key).or_else(|| self.instances.iter().find(has_key))
    }

    /// The value of `count` or `for_each`, if it is unknown.
    pub fn unknown_value(&self) -> Option<&Value> {
        match &self.instances[..] {
            [Repetition::Unknown(value)] => Some(value),
            _ => None,
        }
    }
}

fn count_instances(value: &Value) -> Option<Rc<[Repetition]>> {
    let count = value.to_index().ok().filter(|count| *count <= MAX_INSTANCES)?;
    Some((0..count).map(Repetition::Index).collect())
}

fn for_each_instances(value: &Value) -> Option<Rc<[Repetition]>> {
    let each = |key: &str, item: &Value| Repetition::Each(key.to_owned(), item.clone());
    match &value.data {
        Data::Map(_, entries) => Some(entries.iter().map(|(key, item)| each(key, item)).collect()),
        Data::Seq(_, items) => items.iter().map(|item| Some(each(item.as_str()?, item))).collect(),
        _ => None,
    }
}
