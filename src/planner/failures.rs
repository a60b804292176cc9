//! What to say when the changes to a group of modules cannot be written.

use crate::base::source::{Problem, Word};
use crate::change::{Change, Finding};
use std::collections::BTreeSet;
use std::path::Path;

pub(super) fn our_fault(path: &Path, what: &str) -> Problem {
    left_unchanged(path, what, "this is a fault in tfcodemod, so please report it")
}

pub(super) fn does_not_parse(path: &Path, changes: &[&Change], error: &str) -> Problem {
    our_fault(path, &format!("the result of {} would not parse ({error})", authors(changes)))
}

pub(super) fn past_the_limit(path: &Path, changes: &[&Change]) -> Problem {
    if holds_a_rule(changes) {
        let what = format!("the result of {} would be past tfcodemod's limit", authors(changes));
        return left_unchanged(path, &what, "change the rules so that they copy less, and no result matches again");
    }
    let next = "split the file, or convert a few blocks at a time with `--target` and rename `moved.tf` in between";
    left_unchanged(path, "the result would be past tfcodemod's limit", next)
}

/// Edits that overlap are held back before this, so with a user's rule it is copies of copies that grow too large.
pub(super) fn cannot_splice(path: &Path, changes: &[&Change]) -> Problem {
    if holds_a_rule(changes) { past_the_limit(path, changes) } else { our_fault(path, "its edits overlap") }
}

pub(super) fn never_settles(path: &Path, changes: &[&Change], earlier_rules: &[Word]) -> Problem {
    let what = format!("{} would rewrite it without end", authors_with(changes, earlier_rules));
    if holds_a_rule(changes) {
        left_unchanged(path, &what, "change the rules so that no result matches again")
    } else {
        our_fault(path, &what)
    }
}

fn left_unchanged(path: &Path, what: &str, next_step: &str) -> Problem {
    Problem::new(path, format!("left unchanged, with the modules tied to it, because {what}; {next_step}"))
}

fn holds_a_rule(changes: &[&Change]) -> bool {
    changes.iter().flat_map(|change| &change.findings).any(|finding| finding.rule.is_some())
}

/// The names of the codemods and the rules that make these changes.
fn authors(changes: &[&Change]) -> String {
    authors_with(changes, &[])
}

fn authors_with(changes: &[&Change], more_rules: &[Word]) -> String {
    let of_rule = |rule: &Word| format!("the rule `{rule}`");
    let author = |finding: &Finding| match &finding.rule {
        Some(rule) => of_rule(rule),
        None => finding.subject.codemod.name.to_owned(),
    };
    let mut names: BTreeSet<String> = changes.iter().flat_map(|change| &change.findings).map(author).collect();
    names.extend(more_rules.iter().map(of_rule));
    // Only `verify` writes without a change.
    if names.is_empty() { "verify".to_owned() } else { Vec::from_iter(names).join(", ") }
}
