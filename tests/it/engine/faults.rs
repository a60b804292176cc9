//! A kill or an error at every system call that writes, injected into the real program by `strace`.

use crate::support::{Project, Ran, Root, Tree, engine_name, isolated};
use rayon::prelude::*;
use serde_json::Value as Json;
use std::collections::BTreeSet;
use std::io::Write;

/// `openat` also covers the reads. Those with a `?` exist on some processors only.
const CALLS: [&str; 12] = [
    "openat",
    "write",
    "fchown",
    "fchmod",
    "fdatasync",
    "linkat",
    "?rename",
    "?renameat",
    "?renameat2",
    "?unlink",
    "unlinkat",
    "flock",
];

const CALL: &str = "module \"team\" {\n  source = \"../team\"\n  users  = [\"kim\", \"ada\"]\n}\n";

const USER: &str = r#"variable "users" {}

resource "terraform_data" "user" {
  count = length(var.users)
  input = var.users[count.index]
}
"#;

/// With only one of the two files changed, `try` hides the error and the badge is replaced.
const BADGE: &str = r#"resource "terraform_data" "badge" {
  triggers_replace = try(terraform_data.user[0].id, null)
}
"#;

const LOOKUP: &str = r#"locals {
  states = ["a.json"]
}

data "terraform_remote_state" "other" {
  count   = length(local.states)
  backend = "local"
  config  = { path = local.states[count.index] }
}
"#;

/// A data block has no moves that would stop a plan halfway.
const READER: &str = r#"resource "terraform_data" "reader" {
  triggers_replace = try(data.terraform_remote_state.other[0].backend, null)
}
"#;

const FILES: [(&str, &str); 8] = [
    ("team/main.tf", USER),
    ("team/badge.tf", BADGE),
    ("dev/main.tf", CALL),
    ("prod/main.tf", CALL),
    ("prod/moved.tf", "# Earlier moves.\n"),
    ("data/a.json", r#"{"version": 4, "terraform_version": "1.0.0", "serial": 1, "lineage": "x", "outputs": {}}"#),
    ("data/lookup.tf", LOOKUP),
    ("data/reader.tf", READER),
];

/// The folders that one change spans.
const GROUPS: [&[&str]; 2] = [&["team/", "dev/", "prod/"], &["data/"]];

/// Injects the fault at the `nth` such call. Returns `None` if the run makes fewer.
/// `strace` counts per thread, so the run uses only one.
fn fix_with_fault(project: &Project, call: &str, fault: &str, nth: usize) -> Option<Ran> {
    let log = project.root.with_file_name("strace.log");
    let mut strace = isolated("strace", &project.root);
    strace
        .args(["-f", "-e", &format!("trace={call}"), "-e", &format!("inject={call}:{fault}:when={nth}"), "-o"])
        .arg(&log);
    let ran = Ran::of(strace.args([env!("CARGO_BIN_EXE_tfcodemod"), "fix", "-j1"]), b"");
    let log = std::fs::read_to_string(log).unwrap();
    if log.contains("(INJECTED)") || log.contains("killed by SIGKILL") {
        return Some(ran);
    }
    // Without a fault the run must succeed. This also catches a `strace` that cannot trace.
    ran.exits(0);
    None
}

/// Injects the fault at each call in turn, and returns the trees that those runs leave.
/// Each tree must pass `check`, and another `fix` must turn it into `finished`.
fn at_every_call(start: &Tree, finished: &Tree, fault: &str, check: impl Fn(&Ran, &Tree) + Sync) -> Vec<Tree> {
    let at = |call: &str, nth: usize| {
        let project = Project::of(start);
        let ran = fix_with_fault(&project, call, fault, nth)?;
        let left = project.tree();
        check(&ran, &left);
        project.run(&["fix"]).exits(0);
        assert!(project.tree() == *finished, "{fault} at {call} {nth}: {:?}", project.tree().keys());
        Some(left)
    };
    let trees: Vec<Tree> = CALLS.par_iter().flat_map_iter(|call| (1..).map_while(|nth| at(call, nth))).collect();
    assert!(!trees.is_empty(), "no fault was injected");
    trees
}

fn before_and_after() -> (Tree, Tree) {
    let project = Project::new(&FILES);
    let before = project.tree();
    project.run(&["fix"]).exits(0).says("Converted 2 blocks with 4 moves, in 6 files");
    (before, project.tree())
}

fn only(tree: &Tree, is_wanted: impl Fn(&str) -> bool) -> Tree {
    tree.clone().into_iter().filter(|(name, _)| is_wanted(name)).collect()
}

fn without_hidden_files(tree: &Tree) -> Tree {
    only(tree, |name| !name.contains("/."))
}

fn tell(what: &str, count: usize) {
    // Unlike `eprintln!`, this is shown when the test passes too.
    writeln!(std::io::stderr(), "\n{what}: {count}").unwrap();
}

#[test]
#[ignore = "needs strace, and terraform or tofu"]
fn after_a_kill_at_any_point_nothing_is_cut_or_destroyed_and_fix_finishes() {
    let (before, after) = before_and_after();
    let is_whole = |_: &Ran, left: &Tree| {
        for name in after.keys() {
            assert!([before.get(name), after.get(name)].contains(&left.get(name)), "{name} is cut");
        }
    };
    let mut states = at_every_call(&before, &after, "signal=KILL", is_whole);
    tell("kills", states.len());
    // A run that was killed after it had changed three files of the larger change.
    let is_half_made = |state: &&Tree| {
        let changed = after
            .keys()
            .filter(|name| name.contains("team/") || name.contains("moved"))
            .filter(|name| state.get(*name) != before.get(*name));
        changed.count() == 3
    };
    let half_made = states.iter().find(is_half_made).unwrap().clone();
    let in_recovery = at_every_call(&half_made, &after, "signal=KILL", is_whole);
    tell("kills while a killed run is undone and redone", in_recovery.len());
    states.extend(in_recovery);

    let deployed = Project::of(&before);
    let distinct: BTreeSet<Tree> = states.iter().map(without_hidden_files).collect();
    tell("distinct trees planned", distinct.len());
    for root in ["dev", "prod", "data"] {
        Root::at(&deployed, root, &[]).apply();
        let is_read = |name: &str| name.starts_with(root) || (root != "data" && name.starts_with("team"));
        let trees: BTreeSet<Tree> = distinct.iter().map(|tree| only(tree, is_read)).collect();
        let state = deployed.read(&format!("{root}/terraform.tfstate"));
        let planned = trees.par_iter().filter(|tree| plans_without_harm(tree, root, &state)).count();
        assert!(planned >= 2, "in {root}, not even the trees from before and after the run plan");
    }
}

/// Returns whether the tree plans. A plan may fail, which destroys nothing, but one that succeeds must only move.
fn plans_without_harm(tree: &Tree, root: &str, state: &str) -> bool {
    let project = Project::of(tree);
    project.write(&format!("{root}/terraform.tfstate"), state);
    let root = Root::at(&project, root, &[]);
    root.call(&["get"]);
    let plan = Ran::of(root.command(&engine_name()).args(["plan", "-json"]), b"");
    if !plan.succeeded() {
        return false;
    }
    for line in plan.stdout.lines() {
        let event: Json = serde_json::from_str(line).unwrap();
        if event["type"] == "planned_change" {
            assert_eq!(event["change"]["action"], "move", "{:?}:\n{}", tree.keys(), plan.stdout);
        }
    }
    true
}

#[test]
#[ignore = "needs strace"]
fn after_an_error_at_any_point_each_change_is_whole_or_absent() {
    let (before, after) = before_and_after();
    let is_whole_or_absent = |ran: &Ran, left: &Tree| {
        for folders in GROUPS {
            let is_as_in = |tree: &Tree| {
                after
                    .keys()
                    .filter(|name| folders.iter().any(|dir| name.starts_with(dir)))
                    .all(|name| left.get(name) == tree.get(name))
            };
            assert!(is_as_in(&before) || is_as_in(&after), "{}", ran.all());
        }
        assert!(*left == after || (!ran.succeeded() && ran.stderr.contains("error")), "{}", ran.all());
    };
    tell("full disks", at_every_call(&before, &after, "error=ENOSPC", is_whole_or_absent).len());
}
