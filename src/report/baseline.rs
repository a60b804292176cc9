//! The findings that a repository has accepted, and the text of the file that lists them.

use super::entry::Entry;
use super::fingerprint::Fingerprint;
use super::path_base::PathBase;
use crate::base::source::BYTE_ORDER_MARK;
use anyhow::{Context, Result, bail};
use std::collections::BTreeMap;

/// The first line is this and the version.
const HEADER: &str = "tfcodemod baseline ";
const FORMAT_VERSION: u64 = 1;

/// How many findings are accepted for each fingerprint.
pub struct Baseline(BTreeMap<Fingerprint, usize>);

/// What a baseline did to a report.
#[derive(Clone, Copy)]
pub struct BaselineEffect {
    pub excused: usize,
    /// The lines of the baseline that accept more findings than there are.
    pub stale: usize,
}

impl Baseline {
    pub fn of(entries: &[Entry], base: &PathBase<'_>) -> Self {
        let mut counts = BTreeMap::new();
        for entry in entries {
            *counts.entry(fingerprint(entry, base)).or_default() += 1;
        }
        Self(counts)
    }

    /// Whether the text starts as a baseline of any version does.
    pub fn has_header(text: &str) -> bool {
        text.trim_start_matches(BYTE_ORDER_MARK).starts_with(HEADER)
    }

    /// No error quotes the text, since a file that was named by mistake may hold secrets.
    pub fn parse(text: &str) -> Result<Self> {
        let mut lines = text.trim_start_matches(BYTE_ORDER_MARK).lines();
        let version = lines.next().and_then(|line| line.strip_prefix(HEADER)?.trim().parse::<u64>().ok());
        match version {
            Some(FORMAT_VERSION) => {}
            Some(version) if version > FORMAT_VERSION => bail!(
                "it has format version {version}, and this tfcodemod reads only version {FORMAT_VERSION}; upgrade tfcodemod"
            ),
            _ => bail!("its first line is not `{HEADER}{FORMAT_VERSION}`; `check --write-baseline FILE` writes one"),
        }
        let mut counts: BTreeMap<Fingerprint, usize> = BTreeMap::new();
        for (line, number) in lines.zip(2_usize..) {
            if line.trim().is_empty() {
                continue;
            }
            let (fingerprint, count) = parse_line(line).with_context(|| {
                format!("line {number} is not four names and a count with tabs between them; mend it, or write the file again")
            })?;
            let total = counts.entry(fingerprint).or_default();
            *total = total.saturating_add(count);
        }
        Ok(Self(counts))
    }

    pub fn text(&self) -> String {
        let lines: String = self.0.iter().map(|(fingerprint, count)| format!("{fingerprint}\t{count}\n")).collect();
        format!("{HEADER}{FORMAT_VERSION}\n{lines}")
    }

    /// Leaves only the new findings in `entries`. A line can be stale only if the run `looked_for` it.
    pub fn excuse(
        &self,
        entries: &mut Vec<Entry>,
        base: &PathBase<'_>,
        looked_for: impl Fn(&Fingerprint) -> bool,
    ) -> BaselineEffect {
        let before = entries.len();
        let mut found = Self(BTreeMap::new());
        entries.retain_mut(|entry| {
            let fingerprint = fingerprint(entry, base);
            let accepted = self.0.get(&fingerprint).copied().unwrap_or(0);
            let seen = found.0.entry(fingerprint).or_default();
            *seen += 1;
            let is_new = *seen > accepted;
            if is_new && accepted > 0 {
                entry.finding.notes.push(format!(
                    "the baseline excuses {accepted} like the one of `{}`, so the new one may be earlier in the same declaration",
                    entry.address()
                ));
            }
            is_new
        });
        let stale = self.0.iter().filter(|(fingerprint, accepted)| {
            found.0.get(fingerprint).copied().unwrap_or(0) < **accepted && looked_for(fingerprint)
        });
        BaselineEffect { excused: before - entries.len(), stale: stale.count() }
    }
}

fn fingerprint(entry: &Entry, base: &PathBase<'_>) -> Fingerprint {
    Fingerprint::of(entry, &base.show(&entry.module))
}

fn parse_line(line: &str) -> Option<(Fingerprint, usize)> {
    let fields: Vec<String> = line.split('\t').map(str::to_owned).collect();
    let [module, codemod, address, written_in, count] = <[String; 5]>::try_from(fields).ok()?;
    Some((Fingerprint { module, codemod, address, written_in }, count.trim().parse().ok()?))
}
