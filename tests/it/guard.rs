//! When the guard is written, and how the report describes it. The `guard-` cases have an engine judge it.

use crate::support::{Project, Ran, USERS_FROM_INPUT};
use serde_json::json;

const TEAMS: &str = "variable \"teams\" {\n  default = [\"red\"]\n}\n\nresource \"terraform_data\" \"team\" {\n  count = length(var.teams)\n  input = var.teams[count.index]\n}\n";

fn with_users() -> Project {
    Project::new(&[("main.tf", USERS_FROM_INPUT), ("terraform.tfvars", "users = [\"kim\", \"ada\"]\n")])
}

#[test]
fn every_format_that_describes_the_change_tells_of_it_once() {
    let project = with_users();
    project.write("teams.tf", TEAMS);
    for format in ["text", "markdown"] {
        let said = project.run(&["check", "--format", format]).stdout;
        assert_eq!(said.matches("explain moved-guard").count(), 1, "{said}");
    }
    let report = project.run(&["diff", "--format", "json"]).json();
    let guard = |name: &str| json!({ "file": "moved_guard.tf", "output": format!("moved_guard_{name}"), "addresses": [format!("terraform_data.{name}")], "tripped_tests": [] });
    assert_eq!(report["guards"], json!([guard("user"), guard("team")]));
    assert_eq!(report["findings"][0]["guarded"], true);
    assert!(report["diff"].as_str().unwrap().contains("+++ b/moved_guard.tf"));
}

#[test]
fn the_flag_and_the_config_key_leave_it_out() {
    let (by_flag, by_config) = (with_users(), with_users());
    by_flag.run(&["fix", "--no-guard"]).exits(0).never_says("moved_guard");
    by_config.write(".tfcodemod.toml", "guard = false\n");
    by_config.run(&["fix"]).exits(0);
    for project in [by_flag, by_config] {
        assert!(project.has("moved.tf") && !project.has("moved_guard.tf"));
    }
}

#[test]
fn a_later_run_adds_to_it_under_a_free_name() {
    let project = with_users();
    project.write("teams.tf", format!("{TEAMS}\noutput \"moved_guard_team\" {{\n  value = 1\n}}\n"));
    project.run(&["fix", "--target", "terraform_data.user"]).exits(0);
    let first = project.read("moved_guard.tf");
    project.run(&["fix"]).exits(0);
    let added = project.read("moved_guard.tf").strip_prefix(&first).unwrap().to_owned();
    assert!(added.starts_with("\noutput \"moved_guard_team_2\" {\n"), "{added}");
}

#[test]
fn only_the_changes_that_are_accepted_are_guarded() {
    let project = with_users();
    project.write("teams.tf", TEAMS);
    Ran::of(&mut project.command(&["fix", "-i"]), b"n\ny\n").exits(0).says("+++ b/moved_guard.tf");
    let guard = project.read("moved_guard.tf");
    assert!(guard.contains("var.teams") && !guard.contains("var.users"), "{guard}");
}

#[test]
fn a_long_table_stands_in_a_local_that_goes_with_its_guard() {
    let users = |count: usize| format!("users = {:?}\n", (0..count).map(|n| format!("user-{n}")).collect::<Vec<_>>());
    let project = Project::new(&[]);
    for count in [20, 30] {
        project.write("main.tf", USERS_FROM_INPUT);
        project.write("terraform.tfvars", users(count));
        project.run(&["fix"]).exits(0);
        let guard = project.read("moved_guard.tf");
        assert!(guard.contains("try(local.moved_guard_user[i], null)"), "{guard}");
        assert_eq!((guard.matches("\"user-").count(), guard.matches("locals").count()), (count, 1));
    }
}

#[test]
fn an_engine_without_preconditions_needs_a_choice() {
    let project = with_users();
    project.run(&["check", "--terraform-version", "1.1"]).says("engine 1.2 is needed").says("--no-guard");
    assert_eq!(project.keys(&["--terraform-version", "1.1", "--no-guard"]), ["kim", "ada"]);
}

#[test]
fn an_input_that_is_named_like_a_secret_is_not_copied_into_it() {
    let fleet = USERS_FROM_INPUT
        .replace("list(string)", "list(object({ name = string, password = string }))")
        .replace("var.users", "local.on");
    let project = Project::new(&[
        ("main.tf", "variable \"users\" {}\n\nmodule \"fleet\" {\n  source = \"./fleet\"\n  users  = var.users\n}\n"),
        ("terraform.tfvars", "users = [{ name = \"kim\", password = \"hunter2\" }]\n"),
        (
            "fleet/main.tf",
            &format!("{fleet}\nlocals {{\n  on = [for user in var.users : user.name if user.password != \"\"]\n}}\n"),
        ),
    ]);
    project.run(&["fix"]).exits(0);
    assert!(!project.has("moved_guard.tf") && !project.read("fleet/moved_guard.tf").contains("hunter2"));
}
