//! What shows that a configuration runs on an old engine, and what new engines allow.

use crate::support::{Project, USERS};

const CONVERTED: [&str; 1] = ["converted terraform_data.user"];
const TOO_OLD: [&str; 1] = ["engine-too-old terraform_data.user"];

fn codes(more: &[(&str, &str)]) -> Vec<String> {
    Project::new(&[&[("app/main.tf", USERS)], more].concat()).codes(&[])
}

fn requires(constraint: &str) -> String {
    format!("terraform {{\n  required_version = \"{constraint}\"\n}}\n")
}

#[test]
fn the_nearest_version_file_bounds_the_engine() {
    for old in [
        ("app/.terraform-version", "1.0.11\n"),
        (".terraform-version", "\u{feff}v0.14.11\r\n"),
        (".terraform-version", "latest:^0.13"),
        (".opentofu-version", "1.0"),
        (".tool-versions", "nodejs 20.1.0\nterraform 0.12.31 1.5.7 # both\n"),
    ] {
        assert_eq!(codes(&[old]), TOO_OLD, "{old:?}");
    }
    for new in [
        (".terraform-version", "latest"),
        (".terraform-version", "1.5.7"),
        (".tool-versions", "terragrunt 0.50.0\n"),
        ("other/.terraform-version", "0.12.1"),
    ] {
        assert_eq!(codes(&[new]), CONVERTED, "{new:?}");
    }
    assert_eq!(codes(&[(".terraform-version", "0.12.31"), ("app/.tool-versions", "terraform 1.9.0")]), CONVERTED);
    assert_eq!(codes(&[(".terraform-version", "min-required"), ("app/versions.tf", &requires(">= 0.13"))]), TOO_OLD);
    let project = Project::new(&[("main.tf", USERS), (".terraform-version", "1.0.11\n")]);
    project.run(&["check"]).says(".terraform-version asks for 1.0.11");
}

#[test]
fn an_override_replaces_required_version() {
    let (old, new) = (requires("~> 0.14.0"), requires(">= 1.5"));
    assert_eq!(codes(&[("app/versions.tf", &old), ("app/override.tf", &new)]), CONVERTED);
    assert_eq!(codes(&[("app/versions.tf", &new), ("app/override.tf", &old)]), TOO_OLD);
    assert_eq!(codes(&[("app/versions.tf", &old), ("app/override.tofu", &new)]), TOO_OLD);
}

#[test]
fn code_that_no_new_engine_loads_shows_an_old_one() {
    let call = ("app/call.tf", "module \"tags\" {\n  source = \"../tags\"\n}\n");
    for old in [
        "locals {\n  a = map(\"k\", 1)\n}\n",
        "output \"a\" {\n  value = \"${list (1)}\"\n}\n",
        "variable \"a\" {\n  type = \"string\"\n  default = \"\"\n}\n",
    ] {
        assert_eq!(codes(&[("app/old.tf", old)]), TOO_OLD, "{old}");
        assert_eq!(codes(&[call, ("tags/main.tf", old)]), TOO_OLD, "{old}");
        assert_eq!(codes(&[("tags/main.tf", old)]), CONVERTED, "{old}");
    }
    let new =
        "# list(1)\noutput \"a\" {\n  type  = list(string)\n  value = convert(tolist([\"map(\"]), list(string))\n}\n";
    assert_eq!(codes(&[("app/new.tf", new)]), CONVERTED);
}

#[test]
fn an_action_trigger_takes_no_computed_index() {
    let trigger = "  lifecycle {\n    action_trigger {\n      events  = [after_create]\n      actions = [action.mail_send.hello[count.index]]\n    }\n  }\n}\n";
    let project = Project::new(&[("main.tf", &format!("{}{trigger}", USERS.strip_suffix("}\n").unwrap()))]);
    assert_eq!(project.codes(&[]), ["fixed-reference terraform_data.user"]);
    project.replace("main.tf", "hello[count.index]", "hello[0]");
    assert_eq!(project.codes(&[]), CONVERTED);
}

#[test]
fn an_import_in_a_child_module_follows_the_instance() {
    let project = Project::new(&[
        ("main.tf", "module \"team\" {\n  source = \"./team\"\n  count  = 2\n}\n"),
        (
            "team/main.tf",
            "module \"users\" {\n  source = \"../users\"\n}\n\nimport {\n  to = module.users.terraform_data.user[1]\n  id = \"a\"\n}\n",
        ),
        ("users/main.tf", USERS),
    ]);
    project.run(&["fix"]).exits(0);
    assert!(project.read("team/main.tf").contains("to = module.users.terraform_data.user[\"ada\"]"));
}

#[test]
fn a_test_refers_to_the_blocks_of_the_module_that_its_run_names() {
    let run = |module: &str| {
        format!(
            "run \"a\" {{\n{module}  assert {{\n    condition     = terraform_data.user[0].input == \"kim\"\n    error_message = \"No.\"\n  }}\n}}\n"
        )
    };
    let files = [("app/main.tf", USERS), ("app/setup/main.tf", USERS)];
    let refused_in = |test: &str| {
        let findings = Project::new(&[files[0], files[1], ("app/tests/a.tftest.hcl", test)]).findings(&[]);
        assert_eq!(findings.len(), 2);
        let refused = findings.iter().filter(|finding| finding["code"] == "fixed-reference");
        refused.map(|finding| finding["module"].as_str().unwrap().to_owned()).collect::<Vec<_>>()
    };
    assert_eq!(refused_in(&run("")), ["app"]);
    assert_eq!(refused_in(&run("  module {\n    source = \"./setup\"\n  }\n")), ["app/setup"]);
    assert_eq!(refused_in("// terraform_data.user[0]\n/* terraform_data.user[1] */\n"), [""; 0]);
    assert_eq!(refused_in("run \"broken\" { terraform_data.user[0]"), ["app"]);
}

#[test]
fn a_test_that_overrides_an_instance_in_a_child_keeps_its_index() {
    let call = ("main.tf", "module \"app\" {\n  source = \"./app\"\n}\n");
    let test = |target: &str| format!("override_resource {{\n  target = module.app.{target}\n}}\n");
    assert_eq!(
        codes(&[call, ("a.tftest.hcl", &test("terraform_data.user[0]"))]),
        ["fixed-reference terraform_data.user"]
    );
    assert_eq!(codes(&[call, ("a.tftest.hcl", &test("terraform_data.user"))]), CONVERTED);
}

#[test]
fn a_configuration_file_is_read_though_its_name_holds_tftest() {
    let project = Project::new(&[
        ("main.tf", USERS),
        ("ids.tftest.tf", "output \"a\" {\n  value = terraform_data.user[0].id\n}\n"),
    ]);
    project.run(&["fix"]).exits(0);
    assert!(project.read("ids.tftest.tf").contains("terraform_data.user[local.users[0]].id"));
}
