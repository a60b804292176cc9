//! `tfcodemod migrate` with the real engine.

use crate::support::{
    LIST_SOURCE, Project, Ran, Root, USERS, USERS_FROM_DATA, USERS_FROM_INPUT, engine_name, users_with_default,
};
use serde_json::json;

fn migrate(project: &Project, args: &[&str]) -> Ran {
    project.run(&[&["migrate", "--engine", &engine_name()], args].concat())
}

/// Adds the program `./engine`, which runs this line of shell and then the real engine.
fn wrap_engine(project: &Project, line: &str) {
    project.write("engine", format!("#!/bin/sh\n{line}\nexec {} \"$@\"\n", engine_name()));
    Ran::of(std::process::Command::new("chmod").arg("+x").arg(project.root.join("engine")), b"").exits(0);
}

fn applied(files: &[(&str, &str)]) -> Project {
    let project = Project::new(files);
    if project.has("source/main.tf") {
        Root::at(&project, "source", &[]).apply();
    }
    Root::at(&project, ".", &[]).apply();
    project
}

#[test]
#[ignore = "needs terraform or tofu"]
fn converts_a_list_that_only_the_engine_knows() {
    let project = applied(&[("main.tf", USERS_FROM_DATA), ("source/main.tf", LIST_SOURCE)]);
    project.run(&["fix"]).exits(0).says("next: run `tfcodemod migrate`, which asks the engine; or run");
    let mut expected = Vec::from_iter(project.tree().into_keys());
    let state = project.read("terraform.tfstate");

    migrate(&project, &[])
        .exits(0)
        .says("Planning the root as it stands")
        .says("Proved . (default): its plan holds 2 moves, and nothing else.")
        .never_says("Not planned");
    expected.extend(["moved.tf".into(), "moved_guard.tf".into()]);
    expected.sort();
    assert_eq!(Vec::from_iter(project.tree().into_keys()), expected);
    assert_eq!(project.read("terraform.tfstate"), state);
    Root::at(&project, ".", &[]).plan().assert_only_moves(2);
    migrate(&project, &[]).exits(0).says("Nothing to do");
}

#[test]
#[ignore = "needs terraform or tofu"]
fn diff_proves_the_change_and_only_prints_it() {
    let project = applied(&[("main.tf", USERS)]);
    let before = project.tree();
    let ran = migrate(&project, &["--diff"]).exits(0).says("Proved . (default)").says("without `--diff`");
    assert!(project.tree() == before);
    assert_eq!(ran.stdout, project.run(&["diff"]).exits(0).stdout);
}

#[test]
#[ignore = "needs terraform or tofu"]
fn a_change_that_fails_its_proof_is_undone_and_the_rest_is_kept() {
    let block = |name: &str| USERS.replace("users", &format!("{name}s")).replace("\"user\"", &format!("\"{name}\""));
    // Each of these reads a file as text, which no analysis of references can see.
    let readers = r#"locals {
  role_file = "role.tf"
}

resource "terraform_data" "digest" {
  input = filemd5("group.tf")
}

output "role" {
  value = null

  precondition {
    condition     = strcontains(file(local.role_file), "count.index")
    error_message = "The roles are not counted."
  }
}
"#;
    let (group, role) = (block("group"), block("role"));
    let files = [("main.tf", USERS), ("group.tf", &group), ("role.tf", &role), ("readers.tf", readers)];
    let project = applied(&files);
    migrate(&project, &[])
        .exits(0)
        .says("[not-proven]: terraform_data.group: with this change, the plan of the root would update terraform_data.digest")
        .says("[not-proven]: terraform_data.role: with this change, the plan of the root fails: Module output value precondition failed")
        .says("Converted 1 block with 2 moves");
    assert_eq!((project.read("group.tf"), project.read("role.tf")), (group, role));
    Root::at(&project, ".", &[]).plan().assert_only_moves(2);
}

#[test]
#[ignore = "needs terraform or tofu"]
fn if_nothing_can_be_proved_every_file_is_as_it_was() {
    let project =
        applied(&[("main.tf", USERS), ("digest.tf", "output \"digest\" {\n  value = filemd5(\"main.tf\")\n}\n")]);
    let before = project.tree();
    migrate(&project, &[]).exits(0).says("would update output.digest").never_says("Proved");
    assert!(project.tree() == before);
}

#[test]
#[ignore = "needs terraform or tofu"]
fn a_plan_that_changes_by_itself_is_not_blamed_on_a_change() {
    let clock = "output \"now\" {\n  value = plantimestamp()\n}\n";
    let project = applied(&[("main.tf", USERS), ("clock.tf", clock)]);
    // The clock counts whole seconds.
    wrap_engine(&project, r#"[ "$1" != plan ] || sleep 1"#);
    let before = project.tree();
    project.run(&["migrate", "--engine", "./engine"]).exits(2).says("with no change at all").says("output.now");
    assert!(project.tree() == before);
}

#[test]
#[ignore = "needs terraform or tofu"]
fn a_pending_change_is_excused_and_no_value_is_shown() {
    let login = "variable \"token\" {\n  default   = \"old-s3cret\"\n  sensitive = true\n}\n\n\
                 resource \"terraform_data\" \"login\" {\n  input = var.token\n}\n";
    let project = applied(&[("main.tf", USERS), ("login.tf", login)]);
    project.replace("main.tf", "\"ada\"", "\"ada\", \"bo\"");
    let ran = migrate(&project, &["--format", "json", "--", "-var", "token=new-s3cret"]).exits(0).never_says("s3cret");
    assert_eq!(ran.json()["command"], "migrate");
    let pending = ["update terraform_data.login (input)", "create terraform_data.user[\"bo\"]"];
    let proved = json!({ "root": ".", "name": "default", "moves": 2, "pending": pending, "empty_state": false });
    assert_eq!(ran.json()["proof"], json!({ "proved": [proved], "not_planned": [] }));
}

#[test]
#[ignore = "needs terraform or tofu"]
fn a_pending_edit_that_shifts_the_list_is_not_carried_over() {
    let project = applied(&[("main.tf", USERS)]);
    project.replace("main.tf", "\"kim\", ", "");
    let before = project.tree();
    migrate(&project, &[]).exits(0).says("the item of instance 1 is now at index 0").says("take that edit back");
    assert!(project.tree() == before);
}

const TWO_BACKENDS: &str = r#"[[deployment]]
name           = "dev"
vars           = { users = DEV }
backend-config = ["path=dev.tfstate"]

[[deployment]]
name           = "prod"
var-files      = ["prod.tfvars"]
backend-config = ["prod.backend.hcl"]
state          = "absent.json"
"#;

/// A root that is deployed to two backends, and left initialised for dev.
fn two_backends(dev_users: &str) -> Project {
    let project = Project::new(&[
        ("main.tf", USERS_FROM_INPUT),
        ("backend.tf", "terraform {\n  backend \"local\" {}\n}\n"),
        (".tfcodemod.toml", &TWO_BACKENDS.replace("DEV", dev_users)),
        ("prod.tfvars", "users = [\"kim\", \"ada\"]\n"),
        ("prod.backend.hcl", "path = \"prod.tfstate\"\n"),
    ]);
    initialised(&project, "prod", "-var-file=prod.tfvars").apply();
    initialised(&project, "dev", &format!("-var=users={dev_users}")).apply();
    project
}

fn initialised(project: &Project, name: &str, input: &str) -> Root {
    let root = Root::at(project, ".", &[input]);
    root.call(&["init", "-reconfigure", &format!("-backend-config=path={name}.tfstate")]);
    root
}

#[test]
#[ignore = "needs terraform or tofu"]
fn each_declared_deployment_is_proved_against_its_own_backend() {
    let project = two_backends(r#"["kim"]"#);
    let untouched = || ["dev.tfstate", "prod.tfstate", ".terraform/terraform.tfstate"].map(|name| project.read(name));
    let before = untouched();
    migrate(&project, &[])
        .exits(0)
        .says("Proved . (dev): its plan holds 1 move, and nothing else.")
        .says("Proved . (prod): its plan holds 2 moves, and nothing else.")
        .never_says("absent");
    assert_eq!(untouched(), before);
    assert!(!project.has("moved_guard.tf"));
    initialised(&project, "prod", "-var-file=prod.tfvars").plan().assert_only_moves(2);
}

#[test]
#[ignore = "needs terraform or tofu"]
fn scripts_are_proved_without_being_run() {
    let project = two_backends(r#"["ada"]"#);
    migrate(&project, &[]).exits(0).says("deployments-disagree");
    let states = || ["dev.tfstate", "prod.tfstate"].map(|name| project.read(name));
    let before = states();
    migrate(&project, &["--moves-script", "scripts"]).exits(0).says("(dev): its plan holds 1 move").says("(prod)");
    assert_eq!(states(), before);
    assert!(!project.has("moved.tf") && !project.has("tfcodemod-trial.tf"));

    let dev = initialised(&project, "dev", r#"-var=users=["ada"]"#);
    Ran::of(dev.command("sh").arg("scripts/prod.sh"), b"").exits(1).says("lineage");
    Ran::of(dev.command("sh").arg("scripts/dev.sh"), b"").exits(0);
    dev.plan().assert_only_moves(0);
}

#[test]
#[ignore = "needs terraform or tofu"]
fn another_root_that_shares_a_module_gets_its_moves_and_is_named() {
    let call = |users: &str| format!("module \"team\" {{\n  source = \"../../team\"\n  users  = {users}\n}}\n");
    let project = Project::new(&[
        ("team/main.tf", USERS_FROM_INPUT),
        ("envs/dev/main.tf", &call(r#"["kim"]"#)),
        ("envs/prod/main.tf", &call(r#"["ada", "kim"]"#)),
        ("envs/prod/own.tf", USERS),
    ]);
    let roots = ["envs/dev", "envs/prod"].map(|root| Root::at(&project, root, &[]));
    roots.iter().for_each(Root::apply);
    migrate(&project, &["envs/dev"])
        .exits(0)
        .says("Proved envs/dev (default)")
        .says("Not planned, though the change reaches them too: envs/prod (default).");
    assert_eq!(project.read("envs/prod/own.tf"), USERS);
    roots[1].plan().assert_only_moves(2);
}

#[test]
#[ignore = "needs terraform or tofu"]
fn the_plan_goes_to_the_deployment_of_its_variable_file_and_workspace() {
    let project = Project::new(&[
        (
            "main.tf",
            &USERS_FROM_INPUT
                .replace("users[count.index]", "users[count.index]\n\n  triggers_replace = terraform.workspace"),
        ),
        ("dev.tfvars", "users = [\"kim\"]\n"),
        ("prod.tfvars", "users = [\"kim\", \"ada\"]\n"),
    ]);
    let prod = Root { workspace: "prod".to_owned(), ..Root::at(&project, ".", &["-var-file=prod.tfvars"]) };
    prod.apply();
    let mut command = project.command(&["migrate", "--engine", &engine_name(), "--", "-var-file=prod.tfvars"]);
    Ran::of(command.env("TF_WORKSPACE", "prod"), b"")
        .exits(0)
        .says("Proved . (prod): its plan holds 2 moves")
        .says("Not planned, though the change reaches them too: . (dev");
    assert!(project.has("moved_guard.tf"));
}

#[test]
#[ignore = "needs terraform or tofu"]
fn a_declared_workspace_is_planned_but_never_created() {
    let project = Project::new(&[("main.tf", USERS)]);
    Root { workspace: "prod".to_owned(), ..Root::at(&project, ".", &[]) }.apply();
    project.write(".tfcodemod.toml", "[[deployment]]\nname = \"live\"\nworkspace = \"prud\"\n");
    migrate(&project, &[]).exits(2).says("prud");
    assert!(!project.has("terraform.tfstate.d/prud"));
    project.replace(".tfcodemod.toml", "prud", "prod");
    migrate(&project, &[]).exits(0).says("Proved . (live): its plan holds 2 moves");
}

#[test]
#[ignore = "needs terraform or tofu"]
fn what_a_schema_calls_sensitive_is_no_key() {
    let project = applied(&[("main.tf", USERS_FROM_DATA), ("source/main.tf", LIST_SOURCE)]);
    // The built-in provider has no sensitive attribute, so the test makes one up.
    let source =
        json!({ "terraform_remote_state": { "block": { "attributes": { "outputs": { "sensitive": true } } } } });
    let schemas = json!({ "provider_schemas": { "terraform": { "data_source_schemas": source } } });
    wrap_engine(&project, &format!(r#"[ "$1" != providers ] || exec echo '{schemas}'"#));
    project.run(&["migrate", "--engine", "./engine"]).exits(0).says("[sensitive-key]").never_says("kim");
}

#[test]
#[ignore = "needs terraform or tofu"]
fn an_empty_state_is_pointed_out() {
    let project = Project::new(&[("main.tf", &users_with_default(r#"["kim"]"#))]);
    migrate(&project, &[]).exits(0).says("The state of . (default) is empty");
    assert!(!project.has("terraform.tfstate"));
}

#[test]
#[ignore = "needs terraform or tofu"]
fn the_engines_own_error_comes_with_a_next_step() {
    let project =
        Project::new(&[("main.tf", "module \"team\" {\n  source = \"./team\"\n}\n"), ("team/main.tf", USERS)]);
    let before = project.tree();
    migrate(&project, &[]).exits(2).says("Module not installed").says("run `init` there");
    assert!(project.tree() == before);

    project.write(".tfcodemod.toml", "[[deployment]]\nname = \"dev\"\nbackend-config = [\"absent.hcl\"]\n");
    project.write("backend.tf", "terraform {\n  backend \"local\" {}\n}\n");
    migrate(&project, &[]).exits(2).says("absent.hcl").says("init` failed for dev").says("`backend-config`");
}

#[test]
fn what_cannot_work_is_refused_before_any_plan() {
    let project = Project::new(&[("main.tf", USERS), ("empty/notes.txt", "")]);
    let run = |args: &[&str]| project.run(&[&["migrate", "--engine", "no-such-engine"], args].concat()).exits(2);
    run(&[]).says("cannot find `no-such-engine`; install it, or name the program with `--engine`");
    run(&["--", "-target=terraform_data.user"]).says("it was made with `-target`");
    run(&["--", "-out=plan.bin"]).says("leave out `-out`");
    run(&["absent"]).says("`absent` is not a folder");
    run(&["empty"]).says("`empty` holds no Terraform files");

    project.write(".tfcodemod.toml", "[[deployment]]\nname = \"dev\"\n");
    let mut command = project.command(&["migrate", "--engine", "no-such-engine"]);
    Ran::of(command.env("TF_CLI_ARGS_init", "-force-copy"), b"").exits(2).says("`init` may write a state");
}

#[test]
#[ignore = "needs terraform or tofu"]
fn a_rule_is_proved_match_by_match() {
    let block = |name: &str, tag: &str| {
        format!("resource \"terraform_data\" \"{name}\" {{\n  input = replace(\"{tag}\", \"v\", \"\")\n}}\n")
    };
    let rule = "rule \"trim\" {\n  from = replace(X, \"v\", \"\")\n  to   = trimprefix(X, \"v\")\n}\n";
    let project =
        applied(&[("good.tf", &block("good", "v1")), ("bad.tf", &block("bad", "v1-dev")), ("rules.hcl", rule)]);
    migrate(&project, &["--rules", "rules.hcl"]).exits(0).says("[not-proven]").never_says("cannot prove");
    assert!(project.read("good.tf").contains("trimprefix"));
    assert_eq!(project.read("bad.tf"), block("bad", "v1-dev"));
}

#[test]
#[ignore = "needs terraform or tofu"]
fn a_local_state_is_never_moved_into_a_backend() {
    for (setting, status) in [("", 0), ("path = \"./terraform.tfstate\"", 2)] {
        let backend = format!("terraform {{\n  backend \"local\" {{ {setting} }}\n}}\n");
        let project = Project::new(&[("main.tf", USERS), ("backend.tf", &backend)]);
        let root = Root::at(&project, ".", &[]);
        root.call(&["init"]);
        root.apply();
        project.write(".tfcodemod.toml", "[[deployment]]\nname = \"dev\"\n");
        let before = project.tree();
        let says = if status == 0 { "its plan holds 2 moves" } else { "`terraform.tfstate` for an old state" };
        migrate(&project, &["--diff"]).exits(status).says(says);
        assert!(project.tree() == before);
    }
}

#[test]
#[ignore = "needs terraform or tofu"]
fn a_declared_deployment_that_lacks_an_input_is_not_converted() {
    let project = Project::new(&[("main.tf", &users_with_default(r#"["kim"]"#))]);
    Root::at(&project, ".", &[r#"-var=users=["kim","ada"]"#]).apply();
    project.write(".tfcodemod.toml", "[[deployment]]\nname = \"dev\"\n");
    let before = project.tree();
    migrate(&project, &[]).exits(0).says("it holds an instance 1, which the plan would destroy");
    assert!(project.tree() == before);
}

#[test]
#[ignore = "needs terraform or tofu"]
fn an_edit_during_the_trial_is_kept_and_stops_every_plan() {
    let project = applied(&[("main.tf", USERS)]);
    wrap_engine(&project, r##"[ "$1" = plan ] && [ -f moved.tf ] && echo "# mine" >> main.tf"##);
    project.run(&["migrate", "--engine", "./engine"]).exits(2).says("its old text is in `.tfcodemod-");
    assert!(project.read("main.tf").contains("# mine"));
    Root::at(&project, ".", &[]).run_with_inputs(&["plan"]).exits(1).says("tfcodemod-unfinished.tf");
}
