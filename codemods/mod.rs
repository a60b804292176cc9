//! The rewrites, as functions with no I/O. A new one is a folder here and a line in the list below.

mod api;
mod moves;
mod passes;
mod rekey;
mod rename;
mod shared;
#[cfg(test)]
mod tests;

pub use api::{Codemod, Trigger};
pub use passes::{find_contradictions, run};
pub use shared::{Context, Job, Run, Vetoes, must_wait, work_limit_refusal};

mod count_to_for_each;
mod element_to_index;
mod index_to_one;
mod join_to_one;
mod legacy_functions;
mod legacy_index;
mod legacy_quotes;
mod lookup_to_index;
mod snake_case_names;
mod stable_keys;
mod unused_locals;
mod unwrap_interpolation;
mod user_rules;
mod valid_for_each;

/// In the order in which they run. Where the edits of two overlap, the earlier one goes first.
pub const ALL: &[&Codemod] = &[
    &count_to_for_each::CODEMOD,
    &stable_keys::CODEMOD,
    &valid_for_each::CODEMOD,
    &index_to_one::CODEMOD,
    &join_to_one::CODEMOD,
    USER_RULES,
    &unused_locals::CODEMOD,
    &lookup_to_index::CODEMOD,
    &element_to_index::CODEMOD,
    &legacy_functions::CODEMOD,
    &legacy_quotes::CODEMOD,
    &legacy_index::CODEMOD,
    &unwrap_interpolation::CODEMOD,
    &snake_case_names::CODEMOD,
    #[cfg(test)]
    &tests::samples::FUNCTIONS,
    #[cfg(test)]
    &tests::samples::ARGUMENTS,
    #[cfg(test)]
    &tests::samples::RENAME,
];

/// A name for several codemods, which can stand wherever a codemod can be named.
pub struct Group {
    pub name: &'static str,
    pub summary: &'static str,
    pub members: &'static [&'static Codemod],
}

pub const GROUPS: &[Group] = &[
    Group {
        name: "legacy-syntax",
        summary: "the codemods that replace old syntax, and change no value",
        members: &[
            &legacy_index::CODEMOD,
            &unwrap_interpolation::CODEMOD,
            &legacy_functions::CODEMOD,
            &legacy_quotes::CODEMOD,
            &element_to_index::CODEMOD,
            &lookup_to_index::CODEMOD,
        ],
    },
    Group { name: "all", summary: "every codemod", members: ALL },
];

/// It runs where there are rules.
pub const USER_RULES: &Codemod = &user_rules::CODEMOD;

/// What the `rename` command runs in place of the others.
pub const RENAME: &Codemod = &rename::CODEMOD;

/// What the `moves` command runs in place of the others.
pub const MOVES: &Codemod = &moves::CODEMOD;

pub fn named(name: &str) -> Option<&'static Codemod> {
    ALL.iter().copied().find(|codemod| codemod.name == name)
}

/// The codemods that a name stands for: one, those of a group, or none.
pub fn names_in(name: &str) -> Vec<&'static str> {
    let group = GROUPS.iter().find(|group| group.name == name);
    let members = group.map_or_else(|| Vec::from_iter(named(name)), |group| group.members.to_vec());
    members.into_iter().map(|codemod| codemod.name).collect()
}

/// The names of all codemods and groups.
pub fn all_names() -> impl Iterator<Item = &'static str> {
    ALL.iter().map(|codemod| codemod.name).chain(GROUPS.iter().map(|group| group.name))
}

/// What makes a module worth parsing for the codemods of these names.
pub fn triggers(names: &[&str]) -> impl Iterator<Item = Trigger> {
    names.iter().filter_map(|name| named(name)).flat_map(|codemod| codemod.triggers).copied()
}
