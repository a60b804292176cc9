//! Findings and deployments as every format shows them.

use crate::base::address::quote;
use crate::base::source::Position;
use crate::base::wording::{counted, listed};
use crate::change::{Changed, Code, Finding, RemovalCost};
use std::collections::BTreeMap;
use std::ops::Range;

pub struct Location {
    pub path: String,
    pub start: Position,
    pub end: Position,
    pub bytes: Range<usize>,
    /// The first line of source and the span's place in it, unless it may hold a secret or is very long.
    pub excerpt: Option<(String, Range<usize>)>,
}

/// A finding, with its places spelled out.
pub struct Entry {
    pub finding: Finding,
    pub location: Location,
    pub obstacle: Option<Location>,
    pub module: String,
    /// The file of each move.
    pub move_files: Vec<String>,
}

pub struct DeploymentEntry {
    pub root: String,
    pub name: String,
    pub inputs: Vec<String>,
    pub remarks: Vec<&'static str>,
    /// Whether a change rests on these inputs.
    pub is_assumed: bool,
}

impl Entry {
    /// What the entries are ordered by.
    pub fn place(&self) -> (&str, Position, &str) {
        (&self.location.path, self.location.start, &self.module)
    }

    pub fn address(&self) -> String {
        self.finding.subject.declaration.to_string()
    }

    /// Whether it leaves the reader nothing to decide or to check.
    pub fn is_routine(&self) -> bool {
        matches!(self.finding.code, Code::Rewritten | Code::Removed | Code::RuleApplied)
            && self.finding.assumptions.is_empty()
    }

    /// Whether it is about an expression that is rewritten or removed, and not about a block that moves.
    pub fn is_an_expression(&self) -> bool {
        matches!(self.finding.code, Code::Rewritten | Code::ErrorBecomesNull | Code::Removed | Code::RuleApplied)
    }

    /// Whether it is about a block that gets new keys.
    pub fn is_a_conversion(&self) -> bool {
        self.finding.is_fixable && !self.is_an_expression() && self.finding.code != Code::Renamed
    }

    /// What there is to say beyond the message, each with a label.
    pub fn details(&self) -> Vec<(&'static str, String)> {
        let finding = &self.finding;
        let mut details = Vec::new();
        if !finding.keys.is_empty() {
            details.push(("keys", listed(&finding.keys.iter().map(|key| quote(key)).collect::<Vec<_>>(), 8)));
        }
        details.extend(finding.key_reason.iter().map(|reason| ("why", reason.clone())));
        let per_file: Vec<String> =
            self.move_files.chunk_by(|a, b| a == b).map(|batch| format!("{} in {}", batch.len(), batch[0])).collect();
        if !per_file.is_empty() {
            details.push(("moves", listed(&per_file, 4)));
        }
        details.extend(finding.removal_cost.as_ref().map(|cost| ("cost", cost_text(cost))));
        if finding.is_fixable && !finding.shifting.is_empty() {
            details.push((
                "note",
                format!("it still depends on position, so these will shift: {}", listed(&finding.shifting, 12)),
            ));
        }
        if !finding.lists_in_step.is_empty() {
            let lists = listed(&finding.lists_in_step, 8);
            details.push((
                "note",
                format!("these lists are read in step, so add or remove at the same place in each: {lists}"),
            ));
        }
        details.extend(finding.notes.iter().map(|note| ("note", note.clone())));
        details.extend(finding.assumptions.iter().map(|assumption| ("assumes", assumption.clone())));
        details.extend(finding.next_step.iter().map(|step| ("next", step.clone())));
        details
    }

    /// The message and the details, one to a line.
    pub fn paragraph(&self) -> String {
        let obstacle = self.obstacle.iter().map(|at| format!("\nsee: {}:{}", at.path, at.start.line));
        let details = self.details().into_iter().map(|(label, text)| format!("\n{label}: {text}"));
        format!("{}: {}{}", self.address(), self.finding.message, obstacle.chain(details).collect::<String>())
    }
}

fn cost_text(cost: &RemovalCost) -> String {
    let up_to = |changed: Changed| if changed.is_at_most { "up to " } else { "" };
    let today = match cost.today.count {
        0 => "no other instance".to_owned(),
        count => format!("{}{}", up_to(cost.today), counted(count, "other instance")),
    };
    let how = if cost.only_destroys_the_last { ", since the last one is destroyed in its place" } else { "" };
    let after = match cost.after_fix {
        None => String::new(),
        Some(Changed { count: 0, .. }) => "; after the fix, none".to_owned(),
        Some(changed) => format!("; after the fix, {}{}", up_to(changed), changed.count),
    };
    format!("removing {} changes {today}{how}{after}", cost.removed)
}

/// How many of the entries lie in each module.
pub fn count_by_module<'e>(entries: &[&'e Entry]) -> BTreeMap<&'e str, usize> {
    let mut counts = BTreeMap::new();
    for entry in entries {
        *counts.entry(entry.module.as_str()).or_default() += 1;
    }
    counts
}
