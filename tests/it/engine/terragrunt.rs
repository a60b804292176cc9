//! Units that the real Terragrunt deploys.

use super::engine_name;
use crate::project::{Project, Ran, USERS_FROM_INPUT, isolated};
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

fn estate(prod_unit: &str) -> Project {
    Project::new(&[
        ("modules/users/main.tf", USERS_FROM_INPUT),
        ("live/root.hcl", ROOT),
        ("live/dev/env.hcl", "locals {\n  staff = [\"kim\", \"ada\"]\n}\n"),
        ("live/dev/users/terragrunt.hcl", &unit("", "")),
        ("live/prod/env.hcl", "locals {\n  staff = [\"kim\"]\n}\n"),
        ("live/prod/users/terragrunt.hcl", prod_unit),
    ])
}

fn in_unit(project: &Project, environment: &str, program: &str) -> Command {
    let mut command = isolated(program, &project.root.join("live").join(environment).join("users"));
    command.env("TG_TF_PATH", engine_name()).env("TG_NON_INTERACTIVE", "true").env("TERRAFORM", "terragrunt");
    command
}

fn migrate(project: &Project, fix: &[&str], run_scripts: bool) {
    for environment in ["dev", "prod"] {
        Ran::of(in_unit(project, environment, "terragrunt").args(["apply", "-auto-approve"]), b"").exits(0);
    }
    project.run(fix).exits(0).says("Converted 1 block");
    for environment in ["dev", "prod"] {
        if run_scripts {
            Ran::of(
                in_unit(project, environment, "sh")
                    .arg(project.root.join(format!("scripts/live-{environment}-users.sh"))),
                b"",
            )
            .exits(0);
        }
        let plan = project.root.join("plan.bin");
        Ran::of(in_unit(project, environment, "terragrunt").args(["plan", "-out"]).arg(&plan), b"").exits(0);
        let shown =
            Ran::of(in_unit(project, environment, "terragrunt").args(["show", "-json"]).arg(&plan), b"").exits(0);
        let plan = super::Plan(shown.json());
        assert_eq!(plan.changes(), Vec::<String>::new());
        assert_eq!(plan.moves() == 0, run_scripts);
    }
}

#[test]
#[ignore = "needs terragrunt, and terraform or tofu"]
fn units_with_different_lists_get_a_script_each() {
    let project = estate(&unit("expose = true", "inputs = { users = concat([\"ops\"], include.root.inputs.users) }"));
    project.run(&["check"]).says("deployments-disagree").says("live/dev/users").says("live/prod/users");
    migrate(&project, &["fix", "--moves-script", "scripts"], true);
}

#[test]
#[ignore = "needs terragrunt, and terraform or tofu"]
fn units_that_agree_share_the_moved_blocks_of_their_module() {
    let project = estate(&unit("merge_strategy = \"deep\"", "inputs = { users = [\"ada\", \"bo\"] }"));
    assert_eq!(project.keys(&[]), ["kim", "ada", "bo"]);
    migrate(&project, &["fix"], false);
}
