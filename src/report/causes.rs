//! Many refusals, grouped by their code and their next step.

use super::entry::{Entry, count_by_module};
use super::printable::printable;
use crate::base::wording::{counted, listed};
use crate::change::Code;
use anstyle::{AnsiColor, Style};
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt::Write;

/// For each code.
const MOST_STEPS: usize = 5;
/// For each step, besides its example.
const MOST_PLACES: usize = 2;
const HEADING: Style = AnsiColor::Yellow.on_default().bold();

/// What it takes to get past a refusal, from the most rewarding to the least.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Remedy {
    GiveAnInput,
    MakeAChoice,
    EditByHand,
    LeaveIt,
}

fn remedy(code: Code) -> Remedy {
    match code {
        Code::InputUnknown
        | Code::WorkspaceUnknown
        | Code::NeedsState
        | Code::UnreadableInput
        | Code::NotEvaluated
        | Code::RemoteModule
        | Code::OutsidePaths => Remedy::GiveAnInput,
        Code::PublishedModule
        | Code::NoKey
        | Code::DuplicateKey
        | Code::CountAssumed
        | Code::DeploymentsDisagree
        | Code::CannotGuard
        | Code::WaitsForLess
        | Code::NameIsPublic
        | Code::ModulePathChanges
        | Code::EngineTooOld => Remedy::MakeAChoice,
        // A family goes ahead once the member in its way does, and that member has a finding of its own.
        Code::FamilyRefused
        | Code::NamedByOrdinal
        | Code::DependencyCycle
        | Code::SpreadsSensitivity
        | Code::RevealsSecret
        | Code::ValueWouldChange => Remedy::LeaveIt,
        _ => Remedy::EditByHand,
    }
}

pub fn render(refusals: &[&Entry]) -> String {
    let mut codes = largest_first(refusals, |entry| entry.finding.code);
    codes.sort_by_key(|(code, _)| remedy(*code));
    let mut out = String::new();
    for (code, entries) in codes {
        let _ = writeln!(
            out,
            "{HEADING}left alone[{}]{HEADING:#}: {} in {}",
            code.name(),
            counted(entries.len(), "finding"),
            counted(count_by_module(&entries).len(), "folder")
        );
        let steps = largest_first(&entries, |entry| entry.finding.next_step.as_deref());
        for (step, entries) in steps.iter().take(MOST_STEPS) {
            write_step(&mut out, *step, entries);
        }
        let others: usize = steps.iter().skip(MOST_STEPS).map(|(_, entries)| entries.len()).sum();
        if others > 0 {
            let _ = writeln!(out, "{others:>7} more, with {}", counted(steps.len() - MOST_STEPS, "other next step"));
        }
        out.push('\n');
    }
    out + "These are grouped by cause, with the most useful next step first; -v shows each in full.\n\n"
}

fn write_step(out: &mut String, step: Option<&str>, entries: &[&Entry]) {
    let Some((example, others)) = entries.split_first() else { return };
    let place = |entry: &&Entry| format!("{}:{}", entry.location.path, entry.location.start.line);
    let such_as = if others.is_empty() { "for" } else { "like" };
    let said = format!("{}: {}", example.address(), example.finding.message);
    let _ = writeln!(out, "{:>7} {such_as} {}", entries.len(), printable(&said));
    let places: Vec<String> = entries.iter().map(place).collect();
    let _ = writeln!(out, "        at: {}", printable(&listed(&places, 1 + MOST_PLACES)));
    if let Some(step) = step {
        let _ = writeln!(out, "        next: {}", printable(step));
    }
}

fn largest_first<'e, K: Ord>(entries: &[&'e Entry], key: impl Fn(&'e Entry) -> K) -> Vec<(K, Vec<&'e Entry>)> {
    let mut groups: BTreeMap<K, Vec<&Entry>> = BTreeMap::new();
    for entry in entries {
        groups.entry(key(entry)).or_default().push(entry);
    }
    let mut groups = Vec::from_iter(groups);
    groups.sort_by_key(|(_, entries)| Reverse(entries.len()));
    groups
}
