//! Units that the real Terragrunt deploys.

use crate::support::{Plan, Project, Ran, USERS_FROM_INPUT, engine_name, isolated, users_from};

use std::process::Command;

const ROOT: &str = r#"locals {
  env = read_terragrunt_config(find_in_parent_folders("env.hcl"))
}

remote_state {
  backend  = "local"
  config   = { path = "${get_terragrunt_dir()}/terraform.tfstate" }
  generate = { path = "backend.tf", if_exists = "overwrite" }
}

inputs = { users = local.env.locals.staff }
"#;

fn unit(include: &str, inputs: &str) -> String {
    let include = format!("include \"root\" {{\n  path = find_in_parent_folders(\"root.hcl\")\n  {include}\n}}\n");
    format!("{include}\nterraform {{\n  source = \"../../../modules//users\"\n}}\n\n{inputs}\n")
}

fn repository(prod_unit: &str) -> Project {
    Project::new(&[
        ("modules/users/main.tf", USERS_FROM_INPUT),
        ("live/root.hcl", ROOT),
        ("live/dev/env.hcl", "locals {\n  staff = [\"kim\", \"ada\"]\n}\n"),
        ("live/dev/users/terragrunt.hcl", &unit("", "")),
        ("live/prod/env.hcl", "locals {\n  staff = [\"kim\"]\n}\n"),
        ("live/prod/users/terragrunt.hcl", prod_unit),
    ])
}

fn in_folder(project: &Project, folder: &str, program: &str) -> Command {
    let mut command = isolated(program, &project.root.join(folder));
    command.env("TG_TF_PATH", engine_name()).env("TG_NON_INTERACTIVE", "true").env("TERRAFORM", "terragrunt");
    command
}

fn terragrunt(project: &Project, folder: &str, args: &[&str]) -> Ran {
    Ran::of(in_folder(project, folder, "terragrunt").args(args), b"").exits(0)
}

fn plan_without_changes(project: &Project, unit: &str) -> Plan {
    let file = project.root.join("plan.bin");
    let file = file.to_str().unwrap();
    terragrunt(project, unit, &["plan", "-out", file]);
    let plan = Plan(terragrunt(project, unit, &["show", "-json", file]).json());
    plan.assert_no_changes();
    plan
}

/// Applies the units of both environments, and then converts their module.
fn apply_and_fix(project: &Project, fix: &[&str]) {
    for unit in ["live/dev/users", "live/prod/users"] {
        terragrunt(project, unit, &["apply", "-auto-approve"]);
    }
    project.run(fix).exits(0).says("Converted 1 block");
}

#[test]
#[ignore = "needs terragrunt, and terraform or tofu"]
fn units_with_different_lists_get_a_script_each() {
    let project =
        repository(&unit("expose = true", "inputs = { users = concat([\"ops\"], include.root.inputs.users) }"));
    project.run(&["check"]).says("deployments-disagree").says("live/dev/users").says("live/prod/users");
    apply_and_fix(&project, &["fix", "--moves-script", "scripts"]);
    for environment in ["dev", "prod"] {
        let unit = format!("live/{environment}/users");
        let script = project.root.join(format!("scripts/live-{environment}-users.sh"));
        Ran::of(in_folder(&project, &unit, "sh").arg(script), b"").exits(0);
        assert_eq!(plan_without_changes(&project, &unit).moves(), 0);
    }
}

#[test]
#[ignore = "needs terragrunt, and terraform or tofu"]
fn a_script_refuses_the_state_of_another_unit() {
    let (project, dev, prod) = (repository(&unit("", "")), "live/dev/users", "live/prod/users");
    for unit in [dev, prod] {
        terragrunt(&project, unit, &["apply", "-auto-approve"]);
    }
    project.write("../live-dev-users.json", terragrunt(&project, dev, &["state", "pull"]).stdout);
    project.run(&["fix", "--moves-script", "scripts", "--state", "../live-dev-users.json"]).exits(0);
    let script = project.root.join("scripts/live-dev-users.sh");
    Ran::of(in_folder(&project, prod, "sh").arg(&script), b"").exits(1).says("for the state of lineage");
    Ran::of(in_folder(&project, dev, "sh").arg(&script), b"").exits(0).says("Moves left: 1 of 2");
    assert_eq!(plan_without_changes(&project, dev).moves(), 0);
}

#[test]
#[ignore = "needs terragrunt, and terraform or tofu"]
fn units_that_agree_share_the_moved_blocks_of_their_module() {
    let project = repository(&unit("merge_strategy = \"deep\"", "inputs = { users = [\"ada\", \"bo\"] }"));
    assert_eq!(project.keys(&[]), ["kim", "ada", "bo"]);
    apply_and_fix(&project, &["fix"]);
    assert_eq!(plan_without_changes(&project, "live/dev/users").moves(), 2);
    assert_eq!(plan_without_changes(&project, "live/prod/users").moves(), 3);
}

/// Applies the unit, converts its module, and returns the number of moves in the next plan.
fn moves_after_fix(project: &Project, unit: &str) -> usize {
    terragrunt(project, unit, &["apply", "-auto-approve"]);
    project.run(&["fix"]).exits(0);
    plan_without_changes(project, unit).moves()
}

#[test]
#[ignore = "needs terragrunt, and terraform or tofu"]
fn a_unit_of_a_stack_moves_with_its_values() {
    let stack =
        "unit \"users\" {\n  source = \"../../units/users\"\n  path   = \"users\"\n  values = { more = [\"bo\"] }\n}\n";
    let template = unit("expose = true", "inputs = { users = concat(include.root.inputs.users, values.more) }");
    let project = Project::new(&[
        ("modules/users/main.tf", USERS_FROM_INPUT),
        ("units/users/terragrunt.hcl", &template.replace("../../../", "../../../../")),
        ("live/root.hcl", ROOT),
        ("live/prod/env.hcl", "locals {\n  staff = [\"kim\"]\n}\n"),
        ("live/prod/terragrunt.stack.hcl", stack),
    ]);
    terragrunt(&project, "live/prod", &["stack", "generate"]);
    assert_eq!(moves_after_fix(&project, "live/prod/.terragrunt-stack/users"), 2);
}

#[test]
#[ignore = "needs terragrunt, and terraform or tofu"]
fn a_file_url_with_harmless_settings_converts() {
    let settings = r#"source = "file://${get_terragrunt_dir()}/../../../modules/users"
  extra_arguments "wait" {
    commands  = get_terraform_commands_that_need_locking()
    arguments = ["-lock-timeout=${get_env("WAIT", "1m")}"]
  }
  before_hook "greet" {
    commands = ["plan"]
    execute  = ["echo", "hello"]
  }"#;
    let prod = unit("", "inputs = { users = try(include.root.inputs.users, [\"kim\", \"ada\", \"bo\"]) }");
    let project = repository(&prod.replace("source = \"../../../modules//users\"", settings));
    assert_eq!(moves_after_fix(&project, "live/prod/users"), 3);
}

#[test]
#[ignore = "needs terragrunt, and terraform or tofu"]
fn a_listing_converts_only_where_the_copy_gives_the_same() {
    for (pattern, moves) in [("*.txt", 2), ("*", 0)] {
        let project = repository(&unit("", ""));
        project.write(
            "modules/users/main.tf",
            users_from(&format!("sort(fileset(\"${{path.module}}/staff\", \"{pattern}\"))")),
        );
        project.write("modules/users/staff/ada.txt", "");
        project.write("modules/users/staff/kim.txt", "");
        assert_eq!(moves_after_fix(&project, "live/prod/users"), moves);
    }
}

#[test]
#[ignore = "needs terragrunt"]
fn migrate_in_a_unit_learns_an_input_that_only_terragrunt_knows() {
    let project = repository(&unit("", "inputs = { users = split(\",\", get_env(\"STAFF\", \"kim,ada,bo\")) }"));
    for unit in ["live/dev/users", "live/prod/users"] {
        terragrunt(&project, unit, &["apply", "-auto-approve"]);
    }
    project.run(&["fix"]).exits(0).says("run `tfcodemod migrate` in the unit's folder");
    let mut migrate = in_folder(&project, "live/prod/users", env!("CARGO_BIN_EXE_tfcodemod"));
    Ran::of(migrate.arg("migrate"), b"")
        .exits(0)
        .says("Proved ../../../modules/users (default): its plan holds 3 moves, and nothing else.")
        .says("Not planned, though the change reaches them too: ../../../modules/users (dev-users).")
        .says("its plan + workspace default\n")
        .never_says("warning");
    assert!(project.has("modules/users/moved_guard.tf"));
    for unit in ["live/dev/users", "live/prod/users"] {
        plan_without_changes(&project, unit);
    }
}
