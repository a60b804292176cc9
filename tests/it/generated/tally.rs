//! How much of what was generated got converted.

use super::finding_for;
use super::generator::{Estate, Pattern};
use super::judge::{Judged, UnseenPlan};
use std::collections::BTreeMap;
use std::fmt;

#[derive(Default)]
pub struct Tally {
    seeds: usize,
    seeds_converted: usize,
    seeds_failed: usize,
    pub blocks: usize,
    pub blocks_converted: usize,
    /// The seed of each block that was left alone, by code.
    refusals: BTreeMap<String, Vec<u64>>,
    unseen: BTreeMap<UnseenPlan, usize>,
    /// How many blocks of each pattern got each code.
    patterns: BTreeMap<Pattern, BTreeMap<String, usize>>,
}

impl Tally {
    /// A seed that failed has no report, and none of its blocks count as converted.
    pub fn add(&mut self, estate: &Estate, judged: Option<&Judged>) {
        self.seeds += 1;
        self.blocks += estate.list_blocks.len();
        let Some(Judged { report, unseen }) = judged else {
            self.seeds_failed += 1;
            return;
        };
        for plan in unseen {
            *self.unseen.entry(*plan).or_default() += 1;
        }
        let earlier = self.blocks_converted;
        for block in &estate.list_blocks {
            let finding = finding_for(report, "", block);
            let code = finding.and_then(|finding| finding["code"].as_str()).unwrap_or("(no finding)");
            if finding.is_some_and(|finding| finding["fixable"] == true) {
                self.blocks_converted += 1;
            } else {
                self.refusals.entry(code.to_owned()).or_default().push(estate.seed);
            }
            if let Some(pattern) = block.pattern {
                *self.patterns.entry(pattern).or_default().entry(code.to_owned()).or_default() += 1;
            }
        }
        if self.blocks_converted > earlier {
            self.seeds_converted += 1;
        }
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { seeds, seeds_converted, seeds_failed, blocks, blocks_converted, refusals, unseen, patterns } = self;
        writeln!(out, "seeds: {seeds} run, {seeds_converted} with a conversion, {seeds_failed} failed")?;
        writeln!(out, "list blocks: {blocks} generated, {blocks_converted} converted")?;
        writeln!(out, "deployments that fix was not shown: {unseen:?}")?;
        for (code, seeds) in refusals {
            let mut examples = seeds.clone();
            examples.dedup();
            examples.truncate(6);
            writeln!(out, "{:6} {code}, as in seeds {examples:?}", seeds.len())?;
        }
        for (pattern, codes) in patterns {
            writeln!(out, "{pattern:?}: {codes:?}")?;
        }
        Ok(())
    }
}
