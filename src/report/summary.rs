//! The whole report, and the figures and sentences that sum it up.

use super::baseline::BaselineEffect;
use super::entry::{DeploymentEntry, Entry};
use super::proof::Proof;
use crate::base::source::Problem;
use crate::base::wording::{counted, joined_with_and, listed};
use crate::change::{Code, Labels};
use crate::planner::{FileChange, GuardSummary};
use std::collections::{BTreeMap, BTreeSet};

/// The command that is being reported on.
#[derive(Clone, Copy, PartialEq)]
pub enum RunKind {
    Check,
    Diff,
    Fix,
    Moves,
}

pub struct Report<'a> {
    pub mode: RunKind,
    /// Set for `rename`, whose mode is that of `fix` or of `diff`.
    pub is_a_rename: bool,
    pub is_verbose: bool,
    pub entries: Vec<Entry>,
    pub passed_over: Vec<String>,
    /// Each with its path as it is shown. The same goes for files and guards.
    pub problems: Vec<(String, &'a Problem)>,
    pub deployments: Vec<DeploymentEntry>,
    pub files: Vec<(String, &'a FileChange)>,
    pub guards: Vec<(String, &'a GuardSummary)>,
    pub modules: usize,
    pub patch: Option<String>,
    /// With a baseline, `entries` holds only the new findings. Files, guards and deployments are those of all findings.
    pub baseline: Option<BaselineEffect>,
    /// Set for `migrate`, whose mode is that of `fix` or of `diff`.
    pub proof: Option<Proof>,
}

pub struct Totals {
    pub blocks: usize,
    pub renamed: usize,
    pub moves: usize,
    /// The rewritten expressions of every kind.
    pub expressions: usize,
    /// Those of them that their own switch guards already.
    pub guarded_references: usize,
    pub left_alone: usize,
}

impl Report<'_> {
    pub fn totals(&self) -> Totals {
        let count = |test: fn(&&Entry) -> bool| self.entries.iter().filter(test).count();
        Totals {
            blocks: count(|entry| entry.is_a_conversion()),
            renamed: count(|entry| entry.finding.code == Code::Renamed),
            moves: self.entries.iter().map(|entry| entry.finding.moves.len()).sum(),
            expressions: count(|entry| entry.is_an_expression()),
            guarded_references: count(|entry| entry.finding.is_behind_its_switch),
            left_alone: count(|entry| !entry.finding.is_fixable),
        }
    }

    pub fn has_written(&self) -> bool {
        matches!(self.mode, RunKind::Fix | RunKind::Moves)
    }

    pub fn has_excused(&self) -> bool {
        self.baseline.is_some_and(|baseline| baseline.excused > 0)
    }

    /// Whether a change comes with any finding that is listed.
    pub fn lists_changes(&self) -> bool {
        if self.has_excused() {
            self.entries.iter().any(|entry| entry.finding.is_fixable)
        } else {
            !self.files.is_empty()
        }
    }

    /// Inputs are not shown beside excused findings, since they may belong to those alone.
    pub fn shows_as_assumed(&self, deployment: &DeploymentEntry) -> bool {
        deployment.is_assumed && !self.has_excused()
    }

    /// For a reader that shows only so many: refusals, then blocks, and routine rewrites last.
    pub fn entries_by_urgency(&self) -> Vec<&Entry> {
        let mut entries: Vec<&Entry> = self.entries.iter().collect();
        entries.sort_by_key(|entry| (entry.finding.is_fixable, entry.is_an_expression(), entry.is_routine()));
        entries
    }

    /// One sentence on the whole run.
    pub fn summary(&self) -> String {
        if self.baseline.is_some() {
            return self.summary_of_new_findings();
        }
        if self.entries.is_empty() {
            return if !self.problems.is_empty() {
                "Nothing was changed.".to_owned()
            } else if self.mode == RunKind::Moves {
                "No moves are needed: no `for_each` block has indexes in the state.".to_owned()
            } else {
                format!("Nothing to do in {}.", counted(self.modules, "module"))
            };
        }
        let Totals { blocks, renamed, moves, expressions, left_alone, .. } = self.totals();
        if blocks + renamed + expressions == 0 {
            return format!("Nothing can be changed yet; {left_alone} left alone.");
        }
        let deeds = self.deeds();
        let rest = format!(", in {}; {left_alone} left alone.", counted(self.files.len(), "file"));
        match self.mode {
            RunKind::Moves => format!("Wrote {} for {}{rest}", counted(moves, "move"), counted(blocks, "block")),
            RunKind::Fix => format!("{}{}{rest}", deeds[..1].to_uppercase(), &deeds[1..]),
            RunKind::Check | RunKind::Diff => format!("Would {deeds}{rest}"),
        }
    }

    /// Such as `convert 1 block with 2 moves and rewrite 3 references`.
    fn deeds(&self) -> String {
        let [convert, rename, rewrite, remove] = match self.mode {
            RunKind::Fix => ["converted", "renamed", "rewrote", "removed"],
            _ => ["convert", "rename", "rewrite", "remove"],
        };
        let with_moves = |noun: &str, test: fn(&&Entry) -> bool| {
            let moves: Vec<usize> = self.entries.iter().filter(test).map(|entry| entry.finding.moves.len()).collect();
            let all = format!("{} with {}", counted(moves.len(), noun), counted(moves.iter().sum(), "move"));
            if moves.is_empty() { String::new() } else { all }
        };
        let deeds = [
            (convert, with_moves("block", |entry| entry.is_a_conversion())),
            (rename, with_moves("declaration", |entry| entry.finding.code == Code::Renamed)),
            (rewrite, self.by_noun(|entry| entry.is_an_expression() && entry.finding.code != Code::Removed)),
            (remove, self.by_noun(|entry| entry.finding.code == Code::Removed)),
        ];
        let done = deeds.into_iter().filter(|(_, what)| !what.is_empty());
        joined_with_and(&done.map(|(verb, what)| format!("{verb} {what}")).collect::<Vec<_>>())
    }

    fn summary_of_new_findings(&self) -> String {
        let (all, left_alone) = (self.entries.len(), self.totals().left_alone);
        if all == 0 {
            return format!("No new findings in {}.", counted(self.modules, "module"));
        }
        format!("{}: {} fixable, {left_alone} left alone.", counted(all, "new finding"), all - left_alone)
    }

    /// The sentences that follow the summary.
    pub fn remarks(&self) -> Vec<String> {
        [self.remark_on_baseline(), self.remark_on_guarded_references(), self.remark_on_rules()]
            .into_iter()
            .flatten()
            .collect()
    }

    fn remark_on_rules(&self) -> Option<String> {
        let applied = self.entries.iter().filter(|entry| entry.finding.is_fixable);
        let rules: BTreeSet<String> =
            applied.filter_map(|entry| Some(format!("`{}`", entry.finding.rule.as_ref()?))).collect();
        if rules.is_empty() || self.proof.is_some() {
            return None;
        }
        Some(format!(
            "tfcodemod cannot prove that your rules change no plan ({}); `tfcodemod migrate` can, with the same `--rules`.",
            listed(&Vec::from_iter(rules), 12)
        ))
    }

    pub fn remark_on_baseline(&self) -> Option<String> {
        let BaselineEffect { excused, stale } = self.baseline?;
        let stale = match stale {
            0 => "no entry is stale".to_owned(),
            1 => "1 entry is stale, which `--write-baseline` drops".to_owned(),
            _ => format!("{stale} entries are stale, which `--write-baseline` drops"),
        };
        Some(format!("The baseline excused {}; {stale}.", counted(excused, "finding")))
    }

    /// The rewrites that are only a matter of style, with the flag that leaves them out.
    fn remark_on_guarded_references(&self) -> Option<String> {
        match self.totals().guarded_references {
            0 => None,
            1 => Some("1 reference is guarded by its own switch already; `--keep-guarded` leaves it alone.".to_owned()),
            count => Some(format!(
                "{count} references are guarded by their own switch already; `--keep-guarded` leaves them alone."
            )),
        }
    }

    /// Such as `2 calls and 3 references`.
    fn by_noun(&self, test: fn(&&Entry) -> bool) -> String {
        let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
        for entry in self.entries.iter().filter(test) {
            *counts.entry(entry.finding.subject.codemod.labels.noun).or_default() += 1;
        }
        joined_with_and(&counts.into_iter().map(|(noun, count)| counted(count, noun)).collect::<Vec<_>>())
    }

    /// The routine rewrites, in one list for each heading that their codemods give.
    pub fn routine_by_labels(&self) -> BTreeMap<&'static Labels, Vec<&Entry>> {
        let mut lists: BTreeMap<&Labels, Vec<&Entry>> = BTreeMap::new();
        for entry in self.entries.iter().filter(|entry| entry.is_routine()) {
            lists.entry(entry.finding.subject.codemod.labels).or_default().push(entry);
        }
        lists
    }

    /// What the reader should know of the guards, one sentence at a time. It is empty if there are none.
    pub fn guard_remarks(&self) -> Vec<String> {
        if self.has_excused() && !self.entries.iter().any(|entry| entry.finding.is_guarded) {
            return Vec::new();
        }
        let files = Vec::from_iter(self.guards.iter().map(|(path, _)| path).collect::<BTreeSet<_>>());
        let tests =
            Vec::from_iter(self.guards.iter().flat_map(|(_, guard)| &guard.tripped_tests).collect::<BTreeSet<_>>());
        let mut remarks = Vec::new();
        if !files.is_empty() {
            remarks.push(format!("A guard stops the plan of any deployment with another list: {}.", listed(&files, 6)));
            remarks.push(
                "It stops the first edit of a list too, so delete it once every deployment has applied the moves; \
                 see `tfcodemod explain moved-guard`."
                    .to_owned(),
            );
        }
        if !tests.is_empty() {
            remarks
                .push(format!("Until then it also stops these tests, which set another list: {}.", listed(&tests, 20)));
        }
        remarks
    }

    /// How many findings there are of each codemod, outcome and code, most first.
    pub fn counts(&self) -> Vec<((&'static str, bool, Code), usize)> {
        let mut counts: BTreeMap<_, usize> = BTreeMap::new();
        for Entry { finding, .. } in &self.entries {
            *counts.entry((finding.subject.codemod.name, finding.is_fixable, finding.code)).or_default() += 1;
        }
        let mut counts: Vec<_> = counts.into_iter().collect();
        counts.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
        counts
    }
}
