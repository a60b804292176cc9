//! Tests on generated configurations. Each has a quick slice of seeds; `SEEDS=0..2000` or `SEEDS=17` chooses others.

mod addresses;
mod cure;
mod differential;
mod generator;
mod judge;
mod old_syntax;
mod patterns;
mod properties;
mod sandbox;
mod tally;

use crate::support::Project;
use generator::{Estate, ListBlock};
use serde_json::Value as Json;
use std::ops::Range;
use std::path::{Path, PathBuf};

fn estates(quick_slice: Range<u64>) -> Vec<Estate> {
    seeds(quick_slice).map(Estate::new).collect()
}

fn seeds(quick_slice: Range<u64>) -> Range<u64> {
    let seeds = match std::env::var("SEEDS") {
        Ok(text) => parse_seeds(&text),
        Err(_) => quick_slice,
    };
    assert!(!seeds.is_empty(), "SEEDS is an empty range");
    seeds
}

fn parse_seeds(text: &str) -> Range<u64> {
    let number = |text: &str| text.parse::<u64>().expect("SEEDS is a number, or a range such as 0..2000");
    match text.split_once("..") {
        Some((start, end)) => number(start)..number(end),
        None => number(text)..number(text) + 1,
    }
}

/// One folder with a root for each estate, so that one run of the binary serves them all.
fn side_by_side(estates: &[Estate]) -> Project {
    let project = Project::new(&[]);
    for estate in estates {
        estate.write_to(&project, &estate.folder());
    }
    project
}

/// Leaves the tree of a failed seed, as it was before `fix`, under `target/`.
fn keep(estate: &Estate) -> PathBuf {
    let mut project = Project::new(&[]);
    project.root = Path::new(env!("CARGO_TARGET_TMPDIR")).join("generated").join(estate.folder());
    let _ = std::fs::remove_dir_all(&project.root);
    estate.write_to(&project, "");
    project.root
}

/// Tries every estate, and names all that fail.
#[track_caller]
fn assert_for_each(estates: &[Estate], property: impl Fn(&Estate) -> Result<(), String>) {
    let mut failures = Vec::new();
    for estate in estates {
        if let Err(failure) = property(estate) {
            failures.push(describe(estate, &failure));
        }
    }
    assert!(failures.is_empty(), "{} of {} seeds failed:\n{}", failures.len(), estates.len(), failures.join("\n"));
}

fn describe(estate: &Estate, failure: &str) -> String {
    format!("seed {} (kept in {}): {failure}", estate.seed, keep(estate).display())
}

fn require(holds: bool, failure: impl FnOnce() -> String) -> Result<(), String> {
    if holds { Ok(()) } else { Err(failure()) }
}

/// The finding of a JSON report about a block's keys. `root` is the estate's folder in that run.
fn finding_for<'a>(report: &'a Json, root: &str, block: &ListBlock) -> Option<&'a Json> {
    let folder = format!("{root}{}", block.folder);
    let module = folder.strip_suffix('/').unwrap_or(".");
    let findings = report["findings"].as_array()?.iter();
    findings
        .filter(|finding| finding["codemod"] == "count-to-for-each" || finding["codemod"] == "stable-keys")
        .find(|finding| finding["module"] == module && finding["address"] == block.address.as_str())
}
