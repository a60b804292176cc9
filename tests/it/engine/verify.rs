//! `tfcodemod verify` on real plans.

use crate::support::{Project, Ran, Root, USERS, engine_name, is_tofu};

/// A project that was applied with `count`, and then converted.
fn migrated() -> Project {
    let project = Project::new(&[
        ("main.tf", USERS),
        ("outputs.tf", "output \"names\" {\n  value = terraform_data.user[*].input\n}\n"),
    ]);
    Root::at(&project, ".", &[]).apply();
    project.run(&["fix"]).exits(0);
    project
}

fn verify(project: &Project, args: &[&str]) -> Ran {
    project.run(&[&["verify", "--engine", &engine_name()], args].concat())
}

#[test]
#[ignore = "needs terraform or tofu"]
fn passes_a_good_migration_and_applies_nothing() {
    let project = migrated();
    let before = project.tree();
    verify(&project, &[])
        .exits(0)
        .says("terraform_data.user[0] -> terraform_data.user[\"kim\"]")
        .says("2 moves and nothing else");
    assert!(project.tree() == before);
}

#[test]
#[ignore = "needs terraform or tofu"]
fn fails_a_missing_move_and_suggests_it() {
    let project = migrated();
    let missing = "moved {\n  from = terraform_data.user[1]\n  to   = terraform_data.user[\"ada\"]\n}\n";
    project.replace("moved.tf", missing, "");
    verify(&project, &[]).exits(1).says("destroy terraform_data.user[1]").says(missing);
}

#[test]
#[ignore = "needs terraform or tofu"]
fn passes_once_the_missing_move_is_written() {
    let project = migrated();
    let whole = project.read("moved.tf");
    project.replace(
        "moved.tf",
        "\nmoved {\n  from = terraform_data.user[1]\n  to   = terraform_data.user[\"ada\"]\n}\n",
        "",
    );
    verify(&project, &["--write-moves", "--", "-target=terraform_data.user"]).exits(2).says("Wrote no moves");
    verify(&project, &["--write-moves"]).exits(1).says("Wrote 1 move to moved.tf");
    assert_eq!(project.read("moved.tf"), whole);
    assert_eq!(verify(&project, &["--format", "json"]).exits(0).json()["moves"].as_array().unwrap().len(), 2);
}

#[test]
#[ignore = "needs terraform or tofu"]
fn passes_once_the_moves_inside_a_module_are_written() {
    let call = |name: &str| format!("module \"{name}\" {{\n  source = \"./users\"\n  count  = 1\n}}\n");
    let renamed = call("staff") + "\nmoved {\n  from = module.team\n  to   = module.staff\n}\n";
    for root in [call("team"), renamed] {
        let project = Project::new(&[("main.tf", &call("team")), ("users/main.tf", USERS)]);
        Root::at(&project, ".", &[]).apply();
        project.replace("users/main.tf", "count = length(local.users)", "for_each = toset(local.users)");
        project.replace("users/main.tf", "local.users[count.index]", "each.key");
        project.write("main.tf", root);
        Root::at(&project, ".", &[]).call(&["get"]);
        verify(&project, &["--write-moves"]).exits(1).says("Wrote 2 moves to moved.tf");
        assert!(!project.has("users/moved.tf"));
        verify(&project, &[]).exits(0).says("2 moves and nothing else");
    }
}

#[test]
#[ignore = "needs terraform or tofu"]
fn fails_swapped_moves_that_only_update_in_place() {
    let project = migrated();
    project.write("moved.tf", project.read("moved.tf").replace("kim", "?").replace("ada", "kim").replace('?', "ada"));
    verify(&project, &[]).exits(1).says("update terraform_data.user[\"kim\"] (input)").never_says("destroy");
}

#[test]
#[ignore = "needs terraform or tofu"]
fn fails_a_reordered_output() {
    let project = migrated();
    project.write("outputs.tf", "output \"names\" {\n  value = values(terraform_data.user)[*].input\n}\n");
    verify(&project, &[]).exits(1).says("update output.names");
}

#[test]
#[ignore = "needs terraform or tofu"]
fn a_baseline_excuses_only_what_was_pending() {
    let secret = "variable \"token\" {\n  sensitive = true\n}\n\nresource \"terraform_data\" \"login\" {\n  input = var.token\n}\n";
    let project = Project::new(&[("main.tf", USERS), ("login.tf", secret)]);
    Root::at(&project, ".", &["-var=token=old-s3cret"]).apply();
    project.replace("main.tf", "\"ada\"", "\"ada\", \"bo\"");
    project.write("before.json", Root::at(&project, ".", &["-var=token=new-s3cret"]).plan().0.to_string());
    project.run(&["fix"]).exits(0);
    verify(&project, &["--", "-var=token=new-s3cret"]).exits(1).never_says("s3cret");
    verify(&project, &["--baseline", "before.json", "--", "-var=token=new-s3cret"])
        .exits(0)
        .says("create terraform_data.user[\"bo\"]");
    verify(&project, &["--baseline", "before.json", "--", "-var=token=other"])
        .exits(1)
        .says("update terraform_data.login");
}

#[test]
#[ignore = "needs terraform or tofu"]
fn an_error_or_a_targeted_plan_is_no_pass() {
    let project = migrated();
    verify(&project, &["--", "-target=terraform_data.user"]).exits(2).says("incomplete");
    project.write("broken.tf", "output \"x\" {\n  value = local.nothing\n}\n");
    verify(&project, &[]).exits(2).says("undeclared local value");
}

/// Judges a plan that the engine made with these flags, from its JSON.
fn verify_saved(project: &Project, flags: &[&str]) -> Ran {
    project.write("plan.json", Root::at(project, ".", flags).plan().0.to_string());
    project.run(&["verify", "--plan", "plan.json"])
}

#[test]
#[ignore = "needs terraform or tofu"]
fn a_plan_that_hides_a_destroy_or_a_create_is_no_pass() {
    let block = |name: &str| format!("resource \"terraform_data\" \"{name}\" {{}}\n");
    for (before, after) in [(block("other"), String::new()), (String::new(), block("other"))] {
        let project = Project::new(&[("main.tf", USERS), ("other.tf", &before)]);
        Root::at(&project, ".", &[]).apply();
        project.run(&["fix"]).exits(0);
        project.write("other.tf", after);
        verify_saved(&project, &[]).exits(1).says("terraform_data.other");
        let mut flags = vec!["-refresh-only", "--target=terraform_data.user"];
        if is_tofu() {
            flags.push("-exclude=terraform_data.other");
        }
        for flag in flags {
            verify(&project, &["--", flag]).exits(2).says("incomplete");
            verify_saved(&project, &[flag]).exits(2).says("incomplete");
            let mut command = project.command(&["verify", "--engine", &engine_name()]);
            Ran::of(command.env("TF_CLI_ARGS", flag), b"").exits(2).says("out of TF_CLI_ARGS");
        }
    }
}

#[test]
#[ignore = "needs terraform or tofu"]
fn passes_beside_a_check_and_blocks_without_instances() {
    let others = r#"
check "peer" {
  data "terraform_remote_state" "peer" {
    backend = "local"
    config  = { path = "peer.json" }
  }
  assert {
    condition     = data.terraform_remote_state.peer.backend == "local"
    error_message = "It is remote."
  }
}

resource "terraform_data" "none" {
  for_each = toset([])
}

module "none" {
  source = "./child"
  count  = max(0, 0)
}

output "nothing" {
  value = null
}
"#;
    let project = Project::new(&[
        ("main.tf", USERS),
        ("others.tf", others),
        ("child/main.tf", "resource \"terraform_data\" \"inner\" {}\n"),
        ("peer.json", r#"{"version": 4, "serial": 1, "lineage": "a", "resources": []}"#),
    ]);
    if is_tofu() {
        project.write("off.tf", "resource \"terraform_data\" \"off\" {\n  lifecycle {\n    enabled = false\n  }\n}\n");
    }
    Root::at(&project, ".", &[]).apply();
    project.run(&["fix", "--target", "terraform_data.user"]).exits(0);
    verify(&project, &[]).exits(0).says("2 moves and nothing else");
    verify_saved(&project, &[]).exits(0).says("2 moves and nothing else");
}
