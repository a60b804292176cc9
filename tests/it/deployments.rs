//! Which inputs count as evidence of what is deployed.

use crate::support::{Project, Ran, USERS, USERS_FROM_INPUT, users_with_default};

const REFUSED: [&str; 1] = ["input-unknown terraform_data.user"];
const DISAGREE: [&str; 1] = ["deployments-disagree terraform_data.user"];

#[test]
fn inputs_have_the_precedence_of_the_engine() {
    let project =
        Project::new(&[("main.tf", &users_with_default("[\"default\"]")), ("../given.tfvars", "users = [\"file\"]")]);
    let from_environment = || Ran::of(project.command(&["check"]).env("TF_VAR_users", "[\"environment\"]"), b"");
    from_environment().says("keys: \"environment\"").says("TF_VAR_users");
    project.write("terraform.tfvars", "users = [\"automatic\"]");
    from_environment().says("keys: \"automatic\"");
    assert_eq!(project.keys(&["--var", "users=[\"flag\"]", "--var-file", "../given.tfvars"]), ["file"]);
    assert_eq!(project.keys(&["--var-file", "../given.tfvars", "--var", "users=[\"flag\"]"]), ["flag"]);
    project.run(&["check", "--var", "user=[]"]).exits(2).says("did you mean `users`?");
}

#[test]
fn text_for_a_variable_without_a_type_is_a_string() {
    let project = Project::new(&[("main.tf", &USERS_FROM_INPUT.replace("type = list(string)", ""))]);
    project.run(&["check", "--var", "users=[\"kim\"]"]).says("count-not-a-length").says("give the variable a type");
}

#[test]
fn variable_files_are_found_behind_a_link() {
    let project = Project::new(&[
        ("app/main.tf", &users_with_default("[\"kim\"]")),
        ("../elsewhere/prod.tfvars", "users = [\"ada\"]"),
    ]);
    project.link("app/envs", "../../elsewhere");
    assert_eq!(project.codes(&[]), DISAGREE);
}

#[test]
fn a_folder_of_shared_files_is_no_root() {
    let project = Project::new(&[("common/main.tf", USERS_FROM_INPUT), ("dev/terraform.tfvars", "users = [\"kim\"]")]);
    project.link("dev/main.tf", "../common/main.tf");
    assert_eq!(project.keys(&[]), ["kim"]);
}

#[test]
fn an_included_file_is_no_unit_and_what_it_generates_can_block_the_change() {
    let project = Project::new(&[
        ("users/main.tf", USERS_FROM_INPUT),
        ("live/terragrunt.hcl", "terraform {\n  source = \"${get_parent_terragrunt_dir()}/../users\"\n}\n"),
        (
            "live/prod/terragrunt.hcl",
            "include {\n  path = find_in_parent_folders()\n}\n\ninputs = { users = [\"kim\"] }\n",
        ),
    ]);
    assert_eq!(project.keys(&[]), ["kim"]);
    project.run(&["check", "live"]).exits(2).says("name that as the path: users");
    let generated = "generate \"a\" {\n  path     = \"a.tf\"\n  contents = \"output \\\"a\\\" { value = terraform_data.user[0].id }\"\n}\n";
    project.replace("live/terragrunt.hcl", "terraform {", &format!("{generated}terraform {{"));
    assert_eq!(project.codes(&[]), ["fixed-reference terraform_data.user"]);
}

#[test]
fn naming_one_variable_file_does_not_hide_the_others() {
    let project = Project::new(&[
        ("main.tf", USERS_FROM_INPUT),
        ("dev.tfvars", "users = [\"ada\"]"),
        ("prod.tfvars", "users = [\"kim\"]"),
    ]);
    assert_eq!(project.codes(&["--var-file", "prod.tfvars"]), DISAGREE);
}

#[test]
fn a_common_file_lies_under_the_others() {
    let region = "variable \"region\" {}\n";
    let files = [
        ("main.tf", USERS_FROM_INPUT),
        ("region.tf", region),
        ("env/common.tfvars", "region = \"a\""),
        ("env/prod.tfvars", "users = [\"kim\"]"),
    ];
    assert_eq!(Project::new(&files).keys(&[]), ["kim"]);
}

#[test]
fn a_default_is_doubted_where_other_inputs_must_come_from_somewhere() {
    let project =
        Project::new(&[("main.tf", &users_with_default("[\"kim\"]")), ("more.tf", "variable \"region\" {}\n")]);
    assert_eq!(project.codes(&[]), REFUSED);
    assert_eq!(project.keys(&["--var", "region=a"]), ["kim"]);
    project.run(&["check", "--unsafe"]).says("assumes: whatever sets `var.region`");
    project.write("more.tf", "variable \"on\" {\n  type = bool\n}\n\nvariable \"password\" {\n  sensitive = true\n}\n");
    assert_eq!(project.keys(&[]), ["kim"]);
}

#[test]
fn a_list_that_a_blank_default_empties_is_no_evidence() {
    let text = "variable \"csv\" {\n  default = \"\"\n}\n\nresource \"terraform_data\" \"user\" {\n  count = length(compact(split(\",\", var.csv)))\n}\n";
    assert_eq!(Project::new(&[("main.tf", text)]).codes(&["--unsafe"]), REFUSED);
}

#[test]
fn a_default_of_one_empty_string_is_no_evidence() {
    assert_eq!(Project::new(&[("main.tf", &users_with_default("[\"\"]"))]).codes(&["--unsafe"]), REFUSED);
}

#[test]
fn what_a_secret_store_holds_is_sensitive_however_it_is_read() {
    for secret in ["data.a_secret.s[0].value", "one(data.a_secret.s[*].value)", "local.whole.value"] {
        let store = "data \"a_secret\" \"s\" {\n  count = 1\n}\n\nlocals {\n  whole = data.a_secret.s[0]\n}\n";
        let guarded = USERS.replace("length(local.users)", &format!("{secret} == \"\" ? 0 : length(local.users)"));
        assert_eq!(
            Project::new(&[("main.tf", &guarded), ("data.tf", store)]).codes(&[]),
            ["sensitive-key terraform_data.user"]
        );
    }
}

#[test]
fn local_workspaces_are_deployments() {
    let text = "resource \"terraform_data\" \"user\" {\n  count = length([terraform.workspace])\n}\n";
    let project = Project::new(&[("main.tf", text)]);
    assert_eq!(project.codes(&[]), ["workspace-unknown terraform_data.user"]);
    assert_eq!(project.keys(&["--workspace", "prod"]), ["prod"]);
    for name in ["dev", "prod"] {
        project.write(&format!("terraform.tfstate.d/{name}/terraform.tfstate"), "{}");
    }
    assert_eq!(project.codes(&["--workspace", "prod"]), DISAGREE);
    project.run(&["fix", "--moves-script", "out"]).exits(0);
    assert!(project.read("out/dev.sh").contains("move 'terraform_data.user[0]' 'terraform_data.user[\"dev\"]'"));
}

#[test]
fn a_caller_or_a_variable_file_that_does_not_parse_blocks_the_change() {
    let caller = "module \"a\" {\n  source = \"../users\"\n  users  = [\"kim\"]\n}\n";
    let project = Project::new(&[
        ("users/main.tf", USERS_FROM_INPUT),
        ("dev/main.tf", caller),
        ("prod/main.tf", &caller.replace(']', "")),
    ]);
    assert_eq!(project.codes(&["--unsafe"]), ["unreadable-input terraform_data.user"]);
    let project = Project::new(&[("main.tf", &users_with_default("[\"kim\"]")), ("prod.tfvars", "users = [\"ada\"")]);
    project.run(&["fix"]).exits(2).says("prod.tfvars:1").says("unreadable-input");
}

#[test]
fn a_module_is_published_if_a_remote_source_or_a_unit_may_point_at_it() {
    let remote = "git::https://example.com/infra.git//stacks/users?ref=v1";
    let project = Project::new(&[
        ("stacks/users/main.tf", &users_with_default("[\"kim\"]")),
        ("app/main.tf", &format!("module \"a\" {{\n  source = \"{remote}\"\n}}\n")),
    ]);
    assert_eq!(project.codes(&[]), ["published-module terraform_data.user"]);
    project.write("app/main.tf", "");
    project.write("live/terragrunt.hcl", format!("terraform {{\n  source = \"{remote}\"\n}}\n"));
    assert_eq!(project.codes(&[]), ["unreadable-input terraform_data.user"]);
}

#[test]
fn what_a_unit_cannot_show_is_unknown() {
    let project = Project::new(&[
        ("main.tf", &users_with_default("[\"kim\"]")),
        ("terragrunt.hcl", "inputs = { users = [\"ada\"] }\n"),
    ]);
    assert_eq!(project.keys(&[]), ["ada"]);
    for unit in [
        "inputs = { users = dependency.a.outputs.users }",
        "inputs = yamldecode(sops_decrypt_file(\"a\"))",
        "include {\n  path = get_env(\"A\")\n}",
    ] {
        project.write("terragrunt.hcl", format!("{unit}\n"));
        project.run(&["check"]).exits(1).says("left alone[").never_says("fixable");
    }
}

/// The unit `live` deploys `users`, and has `more` in its file.
fn deployed_by_a_unit(list: &str, more: &str) -> Project {
    let unit = format!("terraform {{\n  source = \"../users\"\n}}\n{more}");
    let main = "resource \"terraform_data\" \"user\" {\n  count = length(local.users)\n}\n";
    Project::new(&[
        (".git/HEAD", ""),
        ("users/main.tf", main),
        ("users/list.tf", &format!("locals {{\n  users = {list}\n}}\n")),
        ("users/provider.tf", "terraform {}\n"),
        ("users/kim.json", "[\"kim\"]"),
        ("live/terragrunt.hcl", &unit),
    ])
}

fn generating(path: &str) -> String {
    format!("generate \"a\" {{\n  path     = \"{path}\"\n  contents = \"\"\n}}\n")
}

#[test]
fn a_file_that_a_unit_copies_or_generates_is_not_read_from_the_module() {
    for (list, key) in [
        ("jsondecode(file(\"${path.module}/kim.json\"))", "kim"),
        ("sort(fileset(path.module, \"*.json\"))", "kim.json"),
    ] {
        let project = deployed_by_a_unit(list, &generating("other.txt"));
        project.write("live/notes.txt", "");
        assert_eq!(project.keys(&[]), [key]);
        project.write("live/kim.json", "[\"ada\"]");
        assert_eq!(project.codes(&[]), ["not-evaluated terraform_data.user"]);
        assert_eq!(deployed_by_a_unit(list, &generating("kim.json")).codes(&[]), ["not-evaluated terraform_data.user"]);
    }
}

#[test]
fn a_unit_may_replace_a_modules_settings_but_not_its_declarations() {
    let overridden = ["overridden terraform_data.user"];
    assert_eq!(deployed_by_a_unit("[\"kim\"]", &generating("provider.tf")).keys(&[]), ["kim"]);
    assert_eq!(deployed_by_a_unit("[\"kim\"]", &generating("./list.tf")).codes(&[]), overridden);
    for name in ["list.tf", "list_override.tf"] {
        let project = deployed_by_a_unit("[\"kim\"]", "");
        project.write(&format!("live/{name}"), "locals {\n  users = [\"ada\"]\n}\n");
        assert_eq!(project.codes(&["users"]), overridden);
    }
}

#[test]
fn moves_stay_out_of_a_file_that_a_unit_generates() {
    let project = deployed_by_a_unit("[\"kim\"]", &generating("moved.tf"));
    project.run(&["fix"]).exits(0);
    assert!(project.has("users/moved_2.tf") && !project.has("users/moved.tf"));
}

#[test]
fn an_environment_called_test_is_no_example() {
    let caller = "module \"a\" {\n  source = \"../../users\"\n  users  = [\"kim\"]\n}\n";
    assert_eq!(Project::new(&[("users/main.tf", USERS_FROM_INPUT), ("envs/test/main.tf", caller)]).keys(&[]), ["kim"]);
}
