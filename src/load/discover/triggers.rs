//! Telling from a file's text whether any enabled codemod may have work there.

use super::text_scan::sets_argument;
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

    /// Whether every folder with a `count` or a `for_each` is parsed.
    pub fn find_all_repeated_blocks(&self) -> bool {
        ["count", "for_each"].into_iter().all(|name| self.0.iter().any(|(own, _)| *own == Trigger::Argument(name)))
    }

    pub fn occur_in(&self, text: &str) -> bool {
        self.0.iter().any(|(trigger, finder)| match trigger {
            Trigger::Argument(_) => sets_argument(finder, text),
            Trigger::Text(_) => finder.find(text.as_bytes()).is_some(),
        })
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
        let triggers = Triggers(vec![(Trigger::Text("lookup"), Finder::new("lookup"))]);
        assert!(triggers.occur_in("name = lookup(var.names, \"a\")"));
        assert!(!triggers.occur_in("name = var.names.a"));
    }
}
