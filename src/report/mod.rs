//! What a run found, in each format.

mod diff;
mod github;
mod json;
mod markdown;
mod sarif;
mod text;

pub use diff::unified_diff;
pub use text::{finding_text, printable, statistics};

use crate::base::paths::relative;
use crate::base::source::{Position, Problem, Span};
use crate::base::wording::counted;
use crate::change::{BlastRadius, Code, Finding};
use crate::model::workspace::{DeploymentId, DeploymentKind, Workspace};
use crate::planner::{FileChange, GuardSummary, Output};
use rayon::prelude::*;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// A generated file may have all its references on one line.
const LONGEST_EXCERPT: usize = 2000;
const ENTRIES_WORTH_A_THREAD: usize = 64;

#[derive(Clone, Copy, Debug, Default, PartialEq, clap::ValueEnum)]
pub enum Format {
    /// For people
    #[default]
    Text,
    /// For scripts: versioned, and described in docs/output.md
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// Annotations in a GitHub Actions workflow
    Github,
    /// The description of a pull request
    Markdown,
}

#[derive(Clone, Copy, PartialEq)]
pub enum RunKind {
    Check,
    Diff,
    Fix,
    Moves,
}

pub struct Location {
    pub path: String,
    pub start: Position,
    pub end: Position,
    pub bytes: std::ops::Range<usize>,
    /// The first line of source and the span's place in it, unless it may hold a secret or is very long.
    pub excerpt: Option<(String, std::ops::Range<usize>)>,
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

pub struct Report<'a> {
    pub mode: RunKind,
    pub is_verbose: bool,
    pub entries: Vec<Entry>,
    pub passed_over: Vec<String>,
    pub problems: Vec<(String, &'a Problem)>,
    pub deployments: Vec<DeploymentEntry>,
    pub files: Vec<(String, &'a FileChange)>,
    /// Each with its file.
    pub guards: Vec<(String, &'a GuardSummary)>,
    pub modules: usize,
    pub patch: Option<String>,
}

/// Turns spans and ids into paths as the user sees them.
pub struct Places<'a> {
    pub workspace: &'a Workspace,
    pub output: &'a Output<'a>,
    pub cwd: &'a Path,
}

impl Places<'_> {
    pub fn show(&self, path: &Path) -> String {
        relative(&self.cwd.join(path), self.cwd)
    }

    fn locate(&self, span: Span, may_hold_secret: bool) -> Option<Location> {
        let file = self.workspace.sources.get(span.file)?;
        let (_, line) = file.line_at(span.start);
        let text = file.text.get(line.clone())?;
        let is_withheld = text.len() > LONGEST_EXCERPT
            || text.contains("sensitive(")
            || (may_hold_secret && text.contains(|c: char| c == '"' || c.is_ascii_digit()));
        let excerpt = (!span.is_empty() && !is_withheld)
            .then(|| (text.to_owned(), span.start - line.start..span.end.min(line.end).max(span.start) - line.start));
        Some(Location {
            path: self.show(&file.path),
            start: file.position(span.start),
            end: file.position(span.end),
            bytes: span.range(),
            excerpt,
        })
    }

    fn entry(&self, finding: Finding) -> Option<Entry> {
        let is_secret = finding.code == Code::SensitiveKey;
        let mut files = BTreeMap::new();
        Some(Entry {
            location: self.locate(finding.subject.span, is_secret)?,
            obstacle: finding
                .obstacle
                .filter(|span| !finding.subject.span.contains(*span))
                .and_then(|span| self.locate(span, is_secret)),
            module: self.show(&self.workspace.module(finding.subject.module).dir),
            move_files: finding
                .moves
                .iter()
                .map(|(to, _)| files.entry(*to).or_insert_with(|| self.show(&self.output.path_of(*to))).clone())
                .collect(),
            finding,
        })
    }

    pub fn entries(&self, findings: Vec<Finding>) -> Vec<Entry> {
        // Entries are large, and a parallel filter would copy them all twice.
        let entries: Vec<Option<Entry>> =
            findings.into_par_iter().with_min_len(ENTRIES_WORTH_A_THREAD).map(|finding| self.entry(finding)).collect();
        #[expect(clippy::filter_map_identity, reason = "unlike `flatten`, this works in place")]
        let mut entries: Vec<Entry> = entries.into_iter().filter_map(std::convert::identity).collect();
        entries.sort_by(|a, b| a.place().cmp(&b.place()));
        // Each module that links a file finds the same things in it.
        entries.dedup_by(|a, b| {
            a.finding.subject.span == b.finding.subject.span
                && a.finding.message == b.finding.message
                && a.finding.moves.is_empty()
        });
        entries
    }

    /// Those of `listed`, and those that the entries rest on.
    pub fn deployments(&self, listed: impl Iterator<Item = DeploymentId>, entries: &[Entry]) -> Vec<DeploymentEntry> {
        let assumed: BTreeSet<DeploymentId> =
            entries.iter().flat_map(|entry| entry.finding.deployments.iter().copied()).collect();
        let all: BTreeSet<DeploymentId> = listed.chain(assumed.iter().copied()).collect();
        let entry = |id: &DeploymentId| {
            let deployment = self.workspace.deployment(*id);
            DeploymentEntry {
                root: self.show(&self.workspace.module(deployment.root).dir),
                name: deployment.name.clone(),
                inputs: if deployment.sources.is_empty() {
                    vec!["the defaults".to_owned()]
                } else {
                    deployment.sources.clone()
                },
                remarks: deployment.remarks.clone(),
                is_assumed: assumed.contains(id)
                    && matches!(deployment.kind, DeploymentKind::Real | DeploymentKind::Example),
            }
        };
        all.iter().map(entry).collect()
    }
}

impl Entry {
    /// What the entries are ordered by.
    pub fn place(&self) -> (&str, Position, &str) {
        (&self.location.path, self.location.start, &self.module)
    }

    pub fn address(&self) -> String {
        self.finding.subject.block.to_string()
    }

    /// Nothing to decide or to check.
    pub fn is_routine(&self) -> bool {
        self.finding.code == Code::Rewritten && self.finding.assumptions.is_empty()
    }

    pub fn is_reference(&self) -> bool {
        matches!(self.finding.code, Code::Rewritten | Code::ErrorBecomesNull)
    }

    /// What there is to say beyond the message, each with a label.
    pub fn details(&self) -> Vec<(&'static str, String)> {
        let finding = &self.finding;
        let mut details = Vec::new();
        if !finding.keys.is_empty() {
            details.push((
                "keys",
                crate::base::wording::listed(
                    &finding.keys.iter().map(|key| crate::base::address::quote(key)).collect::<Vec<_>>(),
                    8,
                ),
            ));
        }
        let per_file: Vec<String> =
            self.move_files.chunk_by(|a, b| a == b).map(|batch| format!("{} in {}", batch.len(), batch[0])).collect();
        details.extend((!per_file.is_empty()).then(|| ("moves", crate::base::wording::listed(&per_file, 4))));
        details.extend(finding.blast_radius.as_ref().map(|radius| ("cost", blast_text(radius))));
        if finding.is_fixable && !finding.shifting.is_empty() {
            details.push((
                "note",
                format!(
                    "it still depends on position, so these will shift: {}",
                    crate::base::wording::listed(&finding.shifting, 12)
                ),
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

fn blast_text(radius: &BlastRadius) -> String {
    let today = match radius.changed_today {
        0 => "no other instance".to_owned(),
        count => counted(count, "other instance"),
    };
    let after = match radius.changed_after_fix {
        None => String::new(),
        Some(0) => "; after the fix, none".to_owned(),
        Some(count) => format!("; after the fix, {count}"),
    };
    format!("removing {} changes {today}{after}", radius.removed)
}

pub struct Totals {
    pub blocks: usize,
    pub moves: usize,
    pub references: usize,
    pub left_alone: usize,
}

impl Report<'_> {
    pub fn totals(&self) -> Totals {
        let count = |test: fn(&&Entry) -> bool| self.entries.iter().filter(test).count();
        Totals {
            blocks: count(|entry| entry.finding.is_fixable && !entry.is_reference()),
            moves: self.entries.iter().map(|entry| entry.finding.moves.len()).sum(),
            references: count(|entry| entry.is_reference()),
            left_alone: count(|entry| !entry.finding.is_fixable),
        }
    }

    pub fn summary(&self) -> String {
        let Totals { blocks, moves, references, left_alone } = self.totals();
        let (convert, rewrite) =
            if self.mode == RunKind::Fix { ("converted", "rewrote") } else { ("convert", "rewrite") };
        let deeds = [
            (blocks > 0).then(|| format!("{convert} {} with {}", counted(blocks, "block"), counted(moves, "move"))),
            (references > 0).then(|| format!("{rewrite} {}", counted(references, "reference"))),
        ];
        let deeds = deeds.into_iter().flatten().collect::<Vec<_>>().join(" and ");
        let rest = format!(", in {}; {left_alone} left alone.", counted(self.files.len(), "file"));
        match self.mode {
            _ if self.entries.is_empty() && !self.problems.is_empty() => "Nothing was changed.".to_owned(),
            RunKind::Moves if self.entries.is_empty() => {
                "No moves are needed: no `for_each` block has indexes in the state.".to_owned()
            }
            _ if self.entries.is_empty() => format!("Nothing to do in {}.", counted(self.modules, "module")),
            _ if deeds.is_empty() => format!("Nothing can be changed yet; {left_alone} left alone."),
            RunKind::Moves => format!("Wrote {} for {}{rest}", counted(moves, "move"), counted(blocks, "block")),
            RunKind::Fix => format!("{}{}{rest}", deeds[..1].to_uppercase(), &deeds[1..]),
            RunKind::Check | RunKind::Diff => format!("Would {deeds}{rest}"),
        }
    }

    /// What to know of the guards, a sentence to each line. Empty without guards.
    pub fn guard_remarks(&self) -> Vec<String> {
        let files = Vec::from_iter(self.guards.iter().map(|(path, _)| path).collect::<BTreeSet<_>>());
        let tests =
            Vec::from_iter(self.guards.iter().flat_map(|(_, guard)| &guard.tripped_tests).collect::<BTreeSet<_>>());
        let mut remarks = Vec::new();
        if !files.is_empty() {
            remarks.push(format!(
                "A guard stops the plan of any deployment with another list: {}.",
                crate::base::wording::listed(&files, 6)
            ));
            remarks.push(
                "It stops the first edit of a list too, so delete it once every deployment has applied the moves; \
                 see `tfcodemod explain moved-guard`."
                    .to_owned(),
            );
        }
        if !tests.is_empty() {
            remarks.push(format!(
                "Until then it also stops these tests, which set another list: {}.",
                crate::base::wording::listed(&tests, 20)
            ));
        }
        remarks
    }

    /// How many findings there are of each codemod, outcome and code, most first.
    pub fn counts(&self) -> Vec<((&'static str, bool, Code), usize)> {
        let mut counts: BTreeMap<_, usize> = BTreeMap::new();
        for Entry { finding, .. } in &self.entries {
            *counts.entry((finding.subject.codemod, finding.is_fixable, finding.code)).or_default() += 1;
        }
        let mut counts: Vec<_> = counts.into_iter().collect();
        counts.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
        counts
    }

    /// Text has colour codes, for the stream to keep or strip. The errors are not part of it.
    pub fn render(&self, format: Format) -> String {
        match format {
            Format::Text => text::render(self),
            Format::Json => json::render(self),
            Format::Sarif => sarif::render(self),
            Format::Github => github::render(self),
            Format::Markdown => markdown::render(self),
        }
    }
}
