//! Building, comparing and hashing [`Shared`] contents.

use super::data::{Node, Shared, Type, Unknown};
use super::held::{Held, Weigh};
use super::summary::Summarise;
use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::Deref;
use std::sync::{Arc, OnceLock};

impl<T> Shared<T> {
    /// The unknown values among the contents, merged into one. `merge` runs at most once.
    pub(super) fn unknown_parts(&self, merge: impl FnOnce() -> Option<Unknown>) -> Option<&Unknown> {
        if !self.0.summary.has_unknown_or_optional {
            return None;
        }
        self.0.unknown_parts.get_or_init(|| merge().map(Box::new)).as_deref()
    }

    /// The type of the values, or the constraint without its defaults. `work_out` runs at most once.
    pub(super) fn plain_type(&self, work_out: impl FnOnce() -> Type) -> Type {
        self.0.plain_type.get_or_init(work_out).clone()
    }
}

/// A hash that is the same in every run.
pub(super) fn hash_of(value: impl Hash) -> u64 {
    foldhash::quality::FixedState::default().hash_one(value)
}

impl<T: Summarise + Weigh> From<T> for Shared<T> {
    fn from(content: T) -> Self {
        Self(Arc::new(Node {
            summary: content.summary(),
            _held: Held::new(size_of::<Node<T>>() + content.own_bytes()),
            content,
            hash: OnceLock::new(),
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
        state.write_u64(*self.0.hash.get_or_init(|| hash_of(&self.0.content)));
    }
}
