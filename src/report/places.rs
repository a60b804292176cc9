//! Turning spans and ids into paths and lines, while the modules are still in memory.

use super::entry::{DeploymentEntry, Entry, Location};
use crate::base::paths::relative;
use crate::base::source::Span;
use crate::change::{Code, Finding};
use crate::model::workspace::{DeploymentId, DeploymentKind, Workspace};
use crate::planner::Output;
use rayon::prelude::*;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// A generated file may have all its references on one line.
const LONGEST_EXCERPT: usize = 2000;
const ENTRIES_WORTH_A_THREAD: usize = 64;

pub struct Places<'a> {
    pub workspace: &'a Workspace,
    pub output: &'a Output<'a>,
    pub cwd: &'a Path,
}

impl Places<'_> {
    pub fn show(&self, path: &Path) -> String {
        relative(&self.cwd.join(path), self.cwd)
    }

    fn locate(&self, span: Span, finding: &Finding) -> Option<Location> {
        let file = self.workspace.sources.get(span.file)?;
        let (_, line) = file.line_at(span.start);
        let text = file.text.get(line.clone())?;
        // A refusal of a secret key may point at the very literal that is the secret.
        let may_show_a_secret = text.contains("sensitive(")
            || (finding.code == Code::SensitiveKey && text.contains(|c: char| c == '"' || c.is_ascii_digit()));
        let excerpt = if span.is_empty() || may_show_a_secret || text.len() > LONGEST_EXCERPT {
            None
        } else {
            Some((text.to_owned(), span.start - line.start..span.end.min(line.end).max(span.start) - line.start))
        };
        Some(Location {
            path: self.show(&file.path),
            start: file.position(span.start),
            end: file.position(span.end),
            bytes: span.range(),
            excerpt,
        })
    }

    fn entry(&self, finding: Finding) -> Option<Entry> {
        let mut files = BTreeMap::new();
        Some(Entry {
            location: self.locate(finding.subject.span, &finding)?,
            obstacle: finding
                .obstacle
                .filter(|span| !finding.subject.span.contains(*span))
                .and_then(|span| self.locate(span, &finding)),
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
            a.finding.subject.id() == b.finding.subject.id()
                && a.finding.message == b.finding.message
                && a.finding.moves.is_empty()
        });
        entries
    }

    /// The deployments in `listed`, and those that the entries rest on.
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
