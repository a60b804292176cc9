//! Telling from a file's text whether any enabled codemod may have work there.

use super::text_scan::sets_argument;
use crate::codemods::{self, Trigger};
use memchr::memmem::Finder;

/// The triggers of some codemods, ready to be searched for.
#[derive(Default)]
pub struct Triggers {
    arguments: Vec<Finder<'static>>,
    texts: Vec<Finder<'static>>,
    tests: Vec<fn(&str) -> bool>,
}

impl Triggers {
    pub fn of(codemod_names: &[&str]) -> Self {
        let mut all = Self::default();
        for trigger in codemods::triggers(codemod_names) {
            match trigger {
                Trigger::Argument(name) if all.has_argument(name) => {}
                Trigger::Argument(name) => all.arguments.push(Finder::new(name)),
                Trigger::Text(text) => all.texts.push(Finder::new(text)),
                Trigger::Test(test) => all.tests.push(test),
            }
        }
        all
    }

    fn has_argument(&self, name: &str) -> bool {
        self.arguments.iter().any(|finder| finder.needle() == name.as_bytes())
    }

    /// Whether every folder with a `count` or a `for_each` is parsed.
    pub fn find_all_repeated_blocks(&self) -> bool {
        self.has_argument("count") && self.has_argument("for_each")
    }

    pub fn occur_in(&self, text: &str) -> bool {
        self.arguments.iter().any(|finder| sets_argument(finder, text))
            || self.texts.iter().any(|finder| finder.find(text.as_bytes()).is_some())
            || self.tests.iter().any(|test| test(text))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_named_codemods_count() {
        let triggers = Triggers::of(&["count-to-for-each"]);
        assert!(triggers.occur_in("count = 2"));
        assert!(!triggers.occur_in("for_each = var.names\nnode_count = 2\nname = count.index"));
    }

    #[test]
    fn a_text_counts_anywhere() {
        let triggers = Triggers::of(&["lookup-to-index"]);
        assert!(triggers.occur_in("name = lookup(var.names, \"a\")"));
        assert!(!triggers.occur_in("name = var.names.a"));
    }
}
