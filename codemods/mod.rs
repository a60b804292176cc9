//! The rewrites, as functions with no I/O. A new one is a folder here and a line in the list below.

mod api;
mod moves;
mod passes;
mod rekey;
mod shared;
#[cfg(test)]
mod tests;

pub use api::{Codemod, Trigger};
pub use passes::{find_contradictions, run};
pub use shared::{Context, Job, Run, Vetoes, work_limit_refusal};

mod count_to_for_each;
mod index_to_one;
mod join_to_one;
mod lookup_to_index;
mod stable_keys;
mod valid_for_each;

/// In the order in which they run. Where the edits of two overlap, the earlier one goes first.
pub const ALL: &[&Codemod] = &[
    &count_to_for_each::CODEMOD,
    &stable_keys::CODEMOD,
    &valid_for_each::CODEMOD,
    &index_to_one::CODEMOD,
    &join_to_one::CODEMOD,
    &lookup_to_index::CODEMOD,
    #[cfg(test)]
    &tests::samples::FUNCTIONS,
    #[cfg(test)]
    &tests::samples::ARGUMENTS,
    #[cfg(test)]
    &tests::samples::RENAME,
];

/// What the `moves` command runs in place of the others.
pub const MOVES: &Codemod = &moves::CODEMOD;

pub fn named(name: &str) -> Option<&'static Codemod> {
    ALL.iter().copied().find(|codemod| codemod.name == name)
}

/// What makes a module worth parsing for the codemods of these names.
pub fn triggers(names: &[&str]) -> Vec<Trigger> {
    let mut triggers = Vec::new();
    for trigger in names.iter().filter_map(|name| named(name)).flat_map(|codemod| codemod.triggers) {
        if !triggers.contains(trigger) {
            triggers.push(*trigger);
        }
    }
    triggers
}
