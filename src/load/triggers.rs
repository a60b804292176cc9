//! Telling from a file's text whether any enabled codemod may have work there.

use super::glance::is_set_in;
use crate::codemods::{self, Trigger};
use memchr::memmem::Finder;

/// The triggers of some codemods, ready to be searched for.
pub struct Triggers(Vec<(Trigger, Finder<'static>)>);

impl Triggers {
    pub fn of(codemod_names: &[&str]) -> Self {
        let with_finder = |trigger| {
            let (Trigger::Argument(needle) | Trigger::Text(needle)) = trigger;
            (trigger, Finder::new(needle))
        };
        Self(codemods::triggers(codemod_names).into_iter().map(with_finder).collect())
    }

    pub fn occur_in(&self, text: &str) -> bool {
        self.0.iter().any(|(trigger, finder)| match trigger {
            Trigger::Argument(_) => is_set_in(finder, text),
            Trigger::Text(_) => finder.find(text.as_bytes()).is_some(),
        })
    }
}
