//! A key arrives unchanged in the report, in `moved.tf` and in the arguments that a script passes.

use super::generator::{Estate, ListBlock};
use super::{assert_for_each, estates, finding_for, require, side_by_side};
use crate::support::{Project, Ran, isolated};
use hcl_edit::expr::{Expression, TraversalOperator};
use regex::Regex;
use serde_json::Value as Json;
use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

type Move = (String, String);

static LAST_KEY: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#"\[(\d+|"(?:[^"\\]|\\.)*")\]$"#).unwrap());

/// The last key of an address. `hcl-edit` decodes it, so that the check does not rest on our own quoting.
pub fn last_key(address: &str) -> String {
    let spelling = &LAST_KEY.captures(address).unwrap_or_else(|| panic!("{address} has no key"))[1];
    let Ok(Expression::Traversal(traversal)) = format!("x[{spelling}]").parse() else {
        panic!("cannot parse {address}")
    };
    match traversal.operators[0].value() {
        TraversalOperator::Index(Expression::String(key)) => key.value().clone(),
        TraversalOperator::Index(Expression::Number(index)) => index.value().to_string(),
        _ => panic!("the key of {address} is not a literal"),
    }
}

fn moves_by_file<'a>(findings: impl IntoIterator<Item = &'a Json>) -> BTreeMap<String, BTreeSet<Move>> {
    let mut files = BTreeMap::<_, BTreeSet<_>>::new();
    for entry in findings.into_iter().flat_map(|finding| finding["moves"].as_array().unwrap()) {
        let [file, from, to] = ["file", "from", "to"].map(|field| entry[field].as_str().unwrap().to_owned());
        files.entry(file).or_default().insert((from, to));
    }
    files
}

fn findings_in<'a>(report: &'a Json, estate: &Estate) -> impl Iterator<Item = &'a Json> {
    let folder = estate.folder();
    let is_inside = move |finding: &&Json| finding["span"]["path"].as_str().unwrap().starts_with(&folder);
    report["findings"].as_array().unwrap().iter().filter(is_inside)
}

/// A block that is switched off somewhere may do without some of its moves, but never has others.
fn check_keys(block: &ListBlock, variants: &[Vec<String>], finding: &Json) -> Result<(), String> {
    let positions = variants.iter().flat_map(|keys| keys.iter().enumerate());
    let generated: BTreeSet<Move> = positions.map(|(position, key)| (position.to_string(), key.clone())).collect();
    let moves = moves_by_file([finding]).into_values().flatten();
    let moved: BTreeSet<Move> = moves.map(|(from, to)| (last_key(&from), last_key(&to))).collect();
    let reported: BTreeSet<String> = serde_json::from_value(finding["keys"].clone()).unwrap();
    let keys: BTreeSet<String> = variants.concat().into_iter().collect();
    let has_moves = !block.address.starts_with("data.");
    // A position key that is its item's key too stays where it is.
    let has_every_move = !has_moves || generated.difference(&moved).all(|(from, to)| from == to);
    let is_complete = reported == keys && has_every_move;
    let has_nothing_else = moved.is_subset(&generated) && reported.is_subset(&keys);
    require(has_nothing_else && (is_complete || !block.is_always_deployed), || {
        format!("{}{}: generated {variants:?}, reported {reported:?}, moved {moved:?}", block.folder, block.address)
    })
}

fn moves_in(text: &str) -> BTreeSet<Move> {
    let values = |name: &'static str| text.lines().filter_map(move |line| line.strip_prefix(name)).map(str::to_owned);
    values("  from = ").zip(values("  to   = ")).collect()
}

#[test]
fn the_moves_lead_to_the_generated_keys() {
    let estates = estates(0..40);
    let project = side_by_side(&estates);
    let report = project.run(&["fix", "--format", "json"]).exits(0).json();
    assert!(report["summary"]["moves"].as_u64().unwrap() > 0, "nothing was moved");
    let blocks_checked = Cell::new(0);
    assert_for_each(&estates, |estate| {
        for block in &estate.list_blocks {
            let finding = finding_for(&report, &estate.folder(), block).filter(|finding| finding["fixable"] == true);
            if let (Some(variants), Some(finding)) = (&block.keys, finding) {
                check_keys(block, variants, finding)?;
                blocks_checked.set(blocks_checked.get() + 1);
            }
        }
        for (file, reported) in moves_by_file(findings_in(&report, estate)) {
            let written = moves_in(&project.read(&file));
            require(written == reported, || format!("{file} holds {written:?}, but the report says {reported:?}"))?;
        }
        Ok(())
    });
    // A single seed may have no block whose keys the generator knows.
    assert!(blocks_checked.get() > 0 || estates.len() == 1, "no finding was matched with a generated block");
}

/// Stands in for the engine: it lists the addresses in `listing`, and records each `state mv`.
#[cfg(unix)]
const RECORDER: &str = r#"#!/bin/sh
case "$1 $2" in
  "workspace show") echo default ;;
  "state list") cat listing ;;
  "state mv") shift 2 && printf '%s\0' "$@" >> recorded ;;
  *) exit 1 ;;
esac
"#;

#[cfg(unix)]
#[test]
fn scripts_pass_each_address_as_one_unchanged_argument() {
    use std::os::unix::fs::PermissionsExt;
    let estates = estates(0..25);
    let project = side_by_side(&estates);
    let stub = Project::new(&[("recorder", RECORDER)]);
    std::fs::set_permissions(stub.root.join("recorder"), PermissionsExt::from_mode(0o755)).unwrap();
    let report = project.run(&["fix", "--moves-script", "scripts", "--format", "json"]).exits(0).json();
    assert!(report["summary"]["moves"].as_u64().unwrap() > 0, "nothing was moved");
    assert_for_each(&estates, |estate| {
        for (script, reported) in moves_by_file(findings_in(&report, estate)) {
            stub.write("listing", reported.iter().map(|(from, _)| format!("{from}\n")).collect::<String>());
            stub.write("recorded", "");
            let mut shell = isolated("sh", &stub.root);
            let ran = Ran::of(shell.arg(project.root.join(&script)).env("TERRAFORM", "./recorder"), b"");
            require(ran.succeeded(), || format!("{script} fails: {}", ran.all()))?;
            let recorded = stub.read("recorded");
            let arguments: Vec<&str> = recorded.split_terminator('\0').collect();
            let passed: BTreeSet<Move> = arguments.chunks(2).map(|pair| (pair[0].into(), pair[1].into())).collect();
            require(passed == reported, || format!("{script} passes {passed:?}, but the report says {reported:?}"))?;
        }
        Ok(())
    });
}
