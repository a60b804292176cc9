//! The rewrites, as functions with no I/O. A new one is a folder here and a line in [`ALL`].

mod context;
mod count_to_for_each;
mod engine_version;
mod index_to_one;
mod join_to_one;
mod one;
mod rekey;
mod stable_keys;
mod switch;
mod valid_for_each;

pub use context::{Context, Outcome, Run, Veto};
pub use rekey::{Renamings, pair_with_state};

use crate::base::address::BlockAddr;
use crate::change::{Code, Refusal};
use crate::model::module::Decl;

/// In the order in which they run.
pub const ALL: &[&Codemod] = &[
    &count_to_for_each::CODEMOD,
    &stable_keys::CODEMOD,
    &valid_for_each::CODEMOD,
    &index_to_one::CODEMOD,
    &join_to_one::CODEMOD,
];

type Recognise = for<'a> fn(&Context<'a>, &BlockAddr, Decl<'a>) -> Option<rekey::Recognised<'a>>;

pub struct Codemod {
    pub name: &'static str,
    pub summary: &'static str,
    /// What `explain` prints.
    pub page: &'static str,
    pub is_default: bool,
    /// A module whose text holds none of these is not parsed for this codemod.
    pub triggers: &'static [Trigger],
    /// Finds blocks that are addressed by position. Those of all codemods are given keys together, as families.
    recognise: Option<Recognise>,
    /// Runs after that.
    rewrite: Option<fn(&Context<'_>, &mut Outcome)>,
}

/// Something that a module's text must hold for a codemod to have work there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trigger {
    /// An argument of this name, such as `count`.
    Argument(&'static str),
    /// This text anywhere, such as the name of a function.
    Text(&'static str),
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

pub fn named(name: &str) -> Option<&'static Codemod> {
    ALL.iter().copied().find(|codemod| codemod.name == name)
}

pub fn run(cx: &Context<'_>) -> Outcome {
    let enabled = || ALL.iter().filter(|codemod| cx.settings.codemods.contains(&codemod.name));
    let mut outcome = Outcome::default();
    rekey::convert(cx, recognised(cx, &enabled().copied().collect::<Vec<_>>()), &mut outcome);
    enabled().filter_map(|codemod| codemod.rewrite).for_each(|rewrite| rewrite(cx, &mut outcome));
    outcome
}

/// Notes the lists of this module that a state contradicts, for the modules that are planned after it.
pub fn find_contradictions(cx: &Context<'_>) {
    rekey::find_contradictions(cx, recognised(cx, ALL));
}

fn recognised<'a>(cx: &Context<'a>, codemods: &[&Codemod]) -> Vec<rekey::Recognised<'a>> {
    let recognisers = || codemods.iter().filter_map(|codemod| codemod.recognise);
    cx.module
        .blocks()
        .filter_map(|(addr, decl)| recognisers().find_map(|recognise| recognise(cx, addr, decl)))
        .collect()
}

/// Refuses everything in a module whose evaluation has gone past the limit, since marks may have been lost.
pub fn give_up(cx: &Context<'_>, outcome: &mut Outcome, is_moves: bool) {
    let why = "evaluating this module, with those tied to it, takes more work than tfcodemod's limit allows";
    let next = "simplify the largest loops, products and chains of references there, and run again";
    let refusal = Refusal::new(Code::NotEvaluated, why, next);
    outcome.withdraw_changes(&refusal);
    outcome.refusals.iter_mut().for_each(|finding| *finding = finding.subject.refused(refusal.clone()));
    if is_moves {
        rekey::refuse_to_pair(cx, &refusal, outcome);
    }
}
