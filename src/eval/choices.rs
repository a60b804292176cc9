//! Places where an unknown condition or key picks one of several values.
//!
//! The result is unknown, and remembers the place. Whoever needs to can evaluate it again for each option.

use super::scope::Scope;
use super::value::{Choice, Data, SeqKind, Value};
use crate::base::source::Span;
use std::hash::BuildHasher;

/// What to evaluate with in place of a condition or a key.
pub(super) struct Picker {
    pub value: Value,
    /// Set if the value is still unknown, and the options could be tried.
    pub open_choice: Option<Choice>,
}

impl Picker {
    pub fn condition(scope: &dyn Scope, place: Span, condition: Value) -> Self {
        Self::new(scope, place, condition, 2, |option| (option == 0).into())
    }

    /// With `may_miss`, a key that the collection lacks is an option too.
    pub fn key(scope: &dyn Scope, place: Span, collection: &Value, key: Value, may_miss: bool) -> Self {
        let width = if matches!(collection.data, Data::Seq(SeqKind::Set(_), _)) { 0 } else { collection.width() };
        let options = if width == 0 { 0 } else { width + usize::from(may_miss) };
        Self::new(scope, place, key, options, |option| match collection.as_entries() {
            Some(entries) => {
                let longer_than_all = || entries.keys().fold("_".to_owned(), |text, key| text + key).into();
                entries.keys().nth(option).map_or_else(longer_than_all, |key| key.clone().into())
            }
            None => option.into(),
        })
    }

    fn new(scope: &dyn Scope, place: Span, value: Value, options: usize, option: impl Fn(usize) -> Value) -> Self {
        // What is known only after apply may leave the result unknown for the engine too.
        if options == 0 || value.cause().is_none_or(|cause| cause.is_known_after_apply()) {
            return Self { value, open_choice: None };
        }
        let id = foldhash::quality::FixedState::default().hash_one((scope.instance_id(), place, &value, options));
        match scope.assumed_option(id) {
            Some(assumed) => Self { value: option(assumed).marked(value.marks), open_choice: None },
            None => Self { value, open_choice: Some(Choice { id, options }) },
        }
    }
}
