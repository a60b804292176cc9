//! The scripts of `--moves-script`, run on an engine that is a stand-in.

use crate::support::{Project, Ran, USERS, isolated};
use serde_json::json;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

/// What `fix --moves-script` of the first release wrote for `USERS`. It must never be edited.
const RELEASED: &str = include_str!("released_script.sh");
const SCRIPT: &str = "out/default.sh";
const KEYS: &str = "resource \"terraform_data\" \"key\" {\n  count = length(local.users)\n}\n";

const ENGINE: &str = r#"#!/bin/sh
case "$1 $2" in
  "workspace show") echo default ;;
  "state list") cat listing ;;
  "state pull") cat pulled ;;
  "state mv") printf 'moved %s\n' "$3" ;;
  *) exit 1 ;;
esac
"#;

/// A state file with two instances of each of these resources.
fn state(lineage: &str, names: &[&str]) -> String {
    let instance = |index: usize| json!({ "index_key": index, "attributes": { "lineage": "of an attribute" } });
    let resource = |name: &&str| json!({ "mode": "managed", "type": "terraform_data", "name": name, "instances": [instance(0), instance(1)] });
    let resources = json!(names.iter().map(resource).collect::<Vec<_>>());
    format!(r#"{{"version":4,"lineage":{},"resources":{resources}}}"#, json!(lineage))
}

/// A project whose state holds both users and both keys.
fn deployed() -> Project {
    let listing = "terraform_data.user[0]\nterraform_data.user[1]\nterraform_data.key[0]\nterraform_data.key[1]\n";
    let project = Project::new(&[("main.tf", USERS), ("engine", ENGINE), ("listing", listing)]);
    std::fs::set_permissions(project.root.join("engine"), PermissionsExt::from_mode(0o755)).unwrap();
    project
}

fn fix(project: &Project) -> Ran {
    project.run(&["fix", "--moves-script", "out"])
}

fn fix_with_state(project: &Project, state: &str) -> Ran {
    project.write("../state.json", state);
    project.run(&["fix", "--moves-script", "out", "--state", "../state.json"])
}

fn shell(project: &Project) -> Command {
    let mut command = isolated("sh", &project.root);
    command.env("TERRAFORM", "./engine");
    command
}

fn run_script(project: &Project) -> Ran {
    Ran::of(shell(project).arg(SCRIPT), b"")
}

fn run_script_on(project: &Project, lineage: &str) -> Ran {
    project.write("pulled", state(lineage, &["user"]));
    run_script(project)
}

#[test]
fn a_script_counts_down_over_all_that_was_added_and_resumes() {
    let project = deployed();
    fix(&project).exits(0);
    project.write("more.tf", KEYS);
    fix(&project).exits(0);
    project.replace("listing", "user[0]", "user[\"kim\"]");
    let expected = "Already moved: terraform_data.user[\"kim\"]\n\
        Moves left: 3 of 4\nmoved terraform_data.user[1]\n\
        Moves left: 2 of 4\nmoved terraform_data.key[0]\n\
        Moves left: 1 of 4\nmoved terraform_data.key[1]\n";
    assert_eq!(run_script(&project).exits(0).all(), expected);
}

#[test]
fn a_script_from_a_pipe_moves_without_a_count() {
    let project = deployed();
    fix(&project).exits(0);
    let ran = Ran::of(&mut shell(&project), project.read(SCRIPT).as_bytes()).exits(0);
    assert_eq!(ran.all(), "moved terraform_data.user[0]\nmoved terraform_data.user[1]\n");
}

#[test]
fn a_script_refuses_a_state_of_another_lineage() {
    let project = deployed();
    fix_with_state(&project, &state("dev-1", &["user"])).exits(0);
    run_script(&project).exits(1).says("The state cannot be read").never_says("moved");
    run_script_on(&project, "dev-1").exits(0).says("moved terraform_data.user[1]");
    run_script_on(&project, "dev-12").exits(1).says("lineage dev-1, and this one has dev-12").never_says("moved");
    Ran::of(shell(&project).arg(SCRIPT).env("TFCODEMOD_LINEAGE", "other"), b"").exits(1);
    Ran::of(shell(&project).arg(SCRIPT).env("TFCODEMOD_LINEAGE", "dev-12"), b"").exits(0).says("moved");
}

#[test]
fn a_declared_state_gives_its_lineage() {
    let project = deployed();
    project.write("dev.json", state("dev", &["user"]));
    project.write(".tfcodemod.toml", "[[deployment]]\nroot = \".\"\nname = \"default\"\nstate = \"dev.json\"\n");
    fix(&project).exits(0);
    run_script_on(&project, "prod").exits(1).says("lineage dev,");
}

#[test]
fn a_lineage_stays_text() {
    let lineage = "it's, $(touch ran) `touch ran` * %s";
    let project = deployed();
    fix_with_state(&project, &state(lineage, &["user"])).exits(0);
    run_script_on(&project, lineage).exits(0);
    run_script_on(&project, "other").exits(1).says(lineage);
    assert!(!project.has("ran"));
}

#[test]
fn a_lineage_that_is_absent_or_cannot_be_compared_is_not_checked() {
    let shown = json!({ "format_version": "1.0", "values": { "root_module": { "resources": [
        { "mode": "managed", "type": "terraform_data", "name": "user", "index": 0 },
        { "mode": "managed", "type": "terraform_data", "name": "user", "index": 1 },
    ] } } });
    for given in [shown.to_string(), state("", &["user"]), state("a\"\nb", &["user"])] {
        let project = deployed();
        fix_with_state(&project, &given).exits(0);
        run_script_on(&project, "other").exits(0).says("moved terraform_data.user[1]");
    }
}

#[test]
fn a_later_run_adds_only_to_the_script_of_the_same_lineage() {
    let project = deployed();
    fix_with_state(&project, &state("dev", &["user"])).exits(0);
    project.write("more.tf", KEYS);
    let before = project.tree();
    fix_with_state(&project, &state("prod", &["key"])).exits(2).says("a state of another lineage");
    assert!(project.tree() == before);
    fix_with_state(&project, &state("dev", &["key"])).exits(0);
    assert_eq!(project.read(SCRIPT).matches("require_lineage 'dev'").count(), 1);
    run_script_on(&project, "dev").exits(0).says("Moves left: 4 of 4");
}

/// A project that the first release has converted, and that has gained a block since.
fn with_released_script() -> Project {
    let project = deployed();
    fix(&project).exits(0);
    project.write(SCRIPT, RELEASED);
    project.write("more.tf", KEYS);
    project
}

const ALL_MOVED: &str = "moved terraform_data.user[0]\nmoved terraform_data.user[1]\n\
    moved terraform_data.key[0]\nmoved terraform_data.key[1]\n";

#[test]
fn a_released_script_is_kept_whole_and_added_to() {
    let project = with_released_script();
    fix(&project).exits(0);
    assert!(project.read(SCRIPT).starts_with(RELEASED));
    assert_eq!(run_script(&project).exits(0).all(), ALL_MOVED);
}

#[test]
fn a_released_script_gets_no_move_twice() {
    let project = deployed();
    project.write(SCRIPT, RELEASED);
    fix(&project).exits(0);
    assert_eq!(project.read(SCRIPT), RELEASED);
}

#[test]
fn a_released_script_gains_the_lineage_check_before_its_first_move() {
    let project = with_released_script();
    fix_with_state(&project, &state("dev", &["key"])).exits(0);
    let (script, (header, moves)) = (project.read(SCRIPT), RELEASED.split_once("\nlist_state\n").unwrap());
    assert!(script.starts_with(header) && script.contains(moves), "{script}");
    run_script_on(&project, "prod").exits(1).never_says("moved");
    assert_eq!(run_script_on(&project, "dev").exits(0).all(), ALL_MOVED);
}
