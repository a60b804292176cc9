//! Callers whose `source` is not one plain string.

use crate::support::{Project, USERS_FROM_INPUT};

const UNSEEN_CALLER: [&str; 1] = ["unreadable-input terraform_data.user"];
const VARIABLE: &str = "variable \"x\" {}\n";

/// `dev` calls `modules/users` by a plain path, and `prod` has a call with this `source`.
fn called_through(source: &str, declarations: &str) -> Project {
    let call = |source: &str, user: &str| format!("module \"a\" {{\n  source = {source}\n  users = [\"{user}\"]\n}}\n");
    Project::new(&[
        (".git/HEAD", ""),
        ("modules/users/main.tf", USERS_FROM_INPUT),
        ("dev/main.tf", &call("\"../modules/users\"", "kim")),
        ("prod/main.tf", &call(source, "ada")),
        ("prod/names.tf", declarations),
    ])
}

#[test]
fn a_caller_whose_source_is_a_local_is_found_when_it_is_not_named() {
    let project = called_through("local.path", "locals {\n  path = \"../modules/users\"\n}\n");
    project.run(&["check", "modules/users", "dev"]).says("add to the paths: prod");
    assert_eq!(project.keys(&[]), ["kim", "ada"]);
}

#[test]
fn a_computed_source_may_be_a_caller_of_whatever_it_can_name() {
    let declarations =
        "variable \"x\" {}\nlocals {\n  top = \"../modules\"\n  table = { a = \"../modules/users\" }\n}\n";
    for paths in [&["modules/users", "dev"][..], &[]] {
        for source in [
            "var.x",
            "\"../modules/${var.x}\"",
            "\"${local.top}/users\"",
            "\"${path.module}/../modules/users\"",
            "var.x ? \"../modules/users\" : \"../other\"",
            "local.table[var.x]",
            "\"a\" == var.x ? \"../modules/users\" : \"../other\"",
            "\"./${var.x}\"",
            "\"${path.module}/${var.x}\"",
        ] {
            let codes = called_through(source, declarations).codes(paths);
            assert_eq!(codes, UNSEEN_CALLER, "{source}");
        }
        for source in ["\"git::https://example.com/a.git?ref=${var.x}\"", "\"../other/${var.x}\"", "\"${local.top}/b\""]
        {
            assert_eq!(called_through(source, declarations).keys(paths), ["kim"], "{source}");
        }
    }
}

#[test]
fn a_source_leaves_its_first_folder_through_a_link_or_a_variable_file() {
    let project = || called_through("\"./stacks/${var.x}\"", VARIABLE);
    assert_eq!(project().keys(&[]), ["kim"]);
    let linked = project();
    linked.write("shelf/README.md", "");
    linked.write("prod/stacks/README.md", "");
    linked.link("prod/stacks/shelf", "../../shelf");
    linked.link("shelf/users", "../modules/users");
    assert_eq!(linked.codes(&[]), UNSEEN_CALLER);
    let climbing = project();
    climbing.write("prod/terraform.tfvars", "x = \"../../modules/users\"\n");
    assert_eq!(climbing.codes(&[]), UNSEEN_CALLER);
}

#[test]
fn a_variable_file_does_not_show_that_a_module_has_no_caller() {
    let project = called_through("var.x", VARIABLE);
    project.write("dev/main.tf", "");
    project.write("modules/users/terraform.tfvars", "users = [\"kim\"]\n");
    assert_eq!(project.codes(&[]), UNSEEN_CALLER);
    project.write("modules/users/backend.tf", "terraform {\n  backend \"local\" {}\n}\n");
    assert_eq!(project.keys(&[]), ["kim"]);
}

#[test]
fn a_computed_source_in_a_broken_file_may_be_any() {
    let project = called_through("local.path", "locals {\n  path = \"../modules/users\"\n}\n");
    project.replace("prod/main.tf", "]", "");
    assert_eq!(project.codes(&[]), UNSEEN_CALLER);
}

#[test]
fn a_broken_file_with_no_computed_local_source_hides_no_caller() {
    for (name, text) in [
        ("a.tf", "resource \"a\" \"b\" {\n  source = \"${path.module}/f.zip\"\n"),
        ("a.tf", "module \"a\" {\n  source = \"git::https://example.com/a.git?ref=${var.x}\"\n"),
        ("a.tofu", "module \"a\" {\n  source = \"./a\"\n  b = path.module\n"),
        ("a.tf.json", "{\"module\": {\"a\": {\"source\": \"./a\"}}"),
    ] {
        let project = called_through("\"../other\"", "");
        project.write(&format!("broken/{name}"), text);
        assert_eq!(project.keys(&["modules/users", "dev"]), ["kim"], "{text}");
    }
}

#[test]
fn a_link_serves_each_caller_that_can_reach_it() {
    let project = called_through("\"../shelf/${var.x}\"", VARIABLE);
    let call = "module \"b\" {\n  source = \"../shelf/${var.x}\"\n}\n";
    project.write("zoo/main.tf", USERS_FROM_INPUT);
    project.write("zoo/call.tf", call);
    project.write("zoo/terraform.tfvars", "users = [\"kim\"]");
    project.write("shelf/README.md", "");
    project.link("shelf/zoo", "../zoo");
    assert_eq!(project.codes(&["zoo"]), UNSEEN_CALLER);
}

#[test]
fn each_engine_calls_the_source_in_its_own_twin() {
    for (for_terraform, for_tofu) in [("modules/users", "other"), ("other", "modules/users")] {
        let project = called_through(&format!("\"../{for_terraform}\""), "");
        project.write("other/main.tf", "variable \"users\" {}\n");
        project.write("prod/main.tofu", project.read("prod/main.tf").replace(for_terraform, for_tofu));
        project.run(&["fix"]).says("left alone[");
        assert_eq!(project.read("modules/users/main.tf"), USERS_FROM_INPUT);
    }
}

#[test]
fn a_source_is_composed_as_the_engine_composes_any_text() {
    let call = "module \"a\" {\n  source = \"../e\u{301}quipe\"\n  users  = [\"ada\"]\n}\n";
    assert_eq!(Project::new(&[("\u{e9}quipe/main.tf", USERS_FROM_INPUT), ("prod/main.tf", call)]).keys(&[]), ["ada"]);
}

#[test]
fn a_source_with_too_many_alternatives_may_be_any() {
    let table: String = (0..25_000).map(|at| format!("k{at} = \"./{at}\"\n")).collect();
    let long = "a".repeat(1 << 20);
    let declarations = format!("{VARIABLE}locals {{\n  table = {{\n{table}}}\n  long = \"{long}\"\n}}\n");
    let product = format!("\"{}{}\"", "${var.x ? \"./\" : \"../\"}".repeat(6), "${local.long}".repeat(100));
    assert_eq!(called_through("local.table[var.x]", &declarations).codes(&[]), UNSEEN_CALLER);
    assert_eq!(called_through(&product, &declarations).codes(&[]), UNSEEN_CALLER);
}

#[test]
fn a_computed_source_does_not_bring_its_folder_into_a_run_on_another_root() {
    let project = called_through("var.x", "variable \"x\" {\n");
    project.write("dev/state.json", r#"{"version": 4, "resources": []}"#);
    project.run(&["moves", "dev", "--state", "dev/state.json"]).exits(0);
}
