//! What `rename` refuses. The cases in `tests/cases/rename` show what it changes.

use crate::support::Project;

const APP: (&str, &str) = (
    "app/main.tf",
    "variable \"size\" {\n  default = 1\n}\n\nlocals {\n  half = var.size / 2\n}\n\n\
     resource \"terraform_data\" \"box\" {\n  input = local.half\n}\n\noutput \"id\" {\n  value = terraform_data.box.id\n}\n",
);
const CALLER: (&str, &str) = ("main.tf", "module \"app\" {\n  source = \"./app\"\n  size   = 2\n}\n");

#[track_caller]
fn assert_refused(files: &[(&str, &str)], args: &str, code: &str) {
    let project = Project::new(&[&[APP], files].concat());
    let before = project.tree();
    let args: Vec<&str> = ["rename"].into_iter().chain(args.split(' ')).collect();
    project.run(&args).exits(2).says(&format!("left alone[{code}]"));
    assert!(project.tree() == before);
}

#[test]
fn a_local_is_renamed_and_reported_in_json() {
    let project = Project::new(&[APP]);
    let report = project.run(&["rename", "local.half", "local.part", "app", "--format", "json"]).exits(0).json();
    assert_eq!(project.read(APP.0), APP.1.replace("half", "part"));
    assert_eq!((&report["command"], &report["summary"]["renamed"]), (&"rename".into(), &1.into()));
    project.run(&["rename", "local.half", "local.part", "app"]).exits(2).says("renamed already");
}

#[test]
fn a_mistake_in_the_arguments_is_named() {
    let project = Project::new(&[APP, CALLER]);
    for (old, new, says) in [
        ("terraform_data.bax", "web", "did you mean `terraform_data.box`?"),
        ("terraform_data.box", "aws_instance.box", "only the last word can change"),
        ("terraform_data.box", "box", "has that name already"),
        ("terraform_data.box", "1st", "is no name like"),
        ("terraform_data.box", "a\"b", "is no name like"),
        ("terraform_data.box[0]", "web", "is no name like"),
        ("module.app.terraform_data.box", "web", "name that module's folder"),
    ] {
        project.run(&["rename", old, new, "app"]).exits(2).says(says);
    }
    project.run(&["rename", "local.half", "part", "absent"]).exits(2).says("is not a folder");
}

#[test]
fn a_name_that_is_taken_is_refused() {
    let web = "resource \"terraform_data\" \"web\" {}\n";
    assert_refused(&[("app/web.tofu", web)], "terraform_data.box web app", "name-taken");
    assert_refused(&[CALLER], "var.size version app", "name-taken");
    assert_refused(&[("app/terraform.tfvars", "replicas = 9\n")], "var.size replicas app --unsafe", "name-taken");
    let test = ("app/a.tftest.hcl", "variables {\n  replicas = 9\n}\n");
    assert_refused(&[CALLER, test], "var.size replicas app", "name-taken");
    let fallback = ("a.tf", "locals {\n  a = try(module.app.key, \"none\")\n}\n");
    assert_refused(&[CALLER, fallback], "output.id key app", "name-taken");
}

#[test]
fn a_file_that_another_folder_links_is_refused() {
    let project = Project::new(&[APP, ("other/own.tf", "")]);
    project.link("other/main.tf", "../app/main.tf");
    project.run(&["rename", "local.half", "part", "app"]).exits(2).says("[linked-file]").says("its own copy");
}

#[test]
fn the_data_source_of_a_check_is_renamed() {
    let check = "check \"a\" {\n  data \"http\" \"Old\" {}\n\n  assert {\n    condition = data.http.Old.ok\n  }\n}\n";
    let project = Project::new(&[("main.tf", check)]);
    project.run(&["rename", "data.http.Old", "New"]).exits(0);
    project.run(&["fix", "--only", "snake-case-names"]).exits(0);
    assert_eq!(project.read("main.tf"), check.replace("Old", "new"));
}

#[test]
fn a_name_that_an_earlier_move_left_is_refused() {
    let own = "moved {\n  from = terraform_data.web[0]\n  to   = terraform_data.box\n}\n";
    assert_refused(&[("app/moved.tf", own)], "terraform_data.box web app", "move-conflict");
    let callers = "removed {\n  from = module.app.terraform_data.web\n}\n";
    assert_refused(&[CALLER, ("removed.tf", callers)], "terraform_data.box web app", "move-conflict");
}

#[test]
fn a_reference_that_cannot_be_edited_is_refused() {
    let test = |body: &str| format!("run \"first\" {{\n{body}\n}}\n");
    let unit = "terraform {\n  source = \"../app\"\n}\ninputs = { size = 3 }\n";
    for (name, text, args) in [
        ("app/a.tf.json", r#"{"output": {"a": {"value": "${local.half}"}}}"#, "local.half part"),
        ("app/a.tftest.hcl", &test("assert {\ncondition = terraform_data.box.input == 1\n}"), "terraform_data.box web"),
        ("app/a.tf.json", r#"{"output": {"a": {"value": "${local.h\u0061lf}"}}}"#, "local.half part"),
        ("app/a.tfquery.hcl", "list \"a\" \"b\" {\n  limit = local.half\n}\n", "local.half part"),
        ("app/a.tftest.hcl", &test("variables {\nsize = 4\n}"), "var.size replicas"),
        ("app/a.tftest.hcl", &test("assert {\ncondition = output.id != \"\"\n}"), "output.id key"),
        ("a.tftest.hcl", &test("assert {\ncondition = module.app.id != \"\"\n}"), "output.id key"),
        ("a.tftest.hcl", "override_resource {\ntarget = module.app.terraform_data.box\n}\n", "terraform_data.box web"),
        ("a.tf.json", r#"{"module": {"more": {"source": "./app", "size": 3}}}"#, "var.size replicas"),
        ("a.tf", "output \"all\" {\n  value = module.app\n}\n", "output.id key"),
        ("a.tf", "locals {\n  a = try(module.app, var.other).id\n}\n", "output.id key"),
        ("a.tf", "locals {\n  a = module.app.id # tfcodemod:ignore\n}\n", "output.id key"),
        ("live/terragrunt.hcl", unit, "var.size replicas"),
        (".tfcodemod.toml", "[[deployment]]\nname = \"a\"\nroot = \"app\"\nvars = { size = 3 }\n", "var.size replicas"),
    ] {
        assert_refused(&[CALLER, (name, text)], &format!("{args} app --unsafe"), "fixed-reference");
    }
}

#[test]
fn a_variable_file_that_serves_another_root_too_is_refused() {
    let declared =
        |root: &str| format!("[[deployment]]\nname = \"a\"\nroot = \"{root}\"\nvar-files = [\"../all.tfvars\"]\n");
    let config = declared("app") + &declared("db");
    let files = [("db/main.tf", APP.1), ("all.tfvars", "size = 2\n"), (".tfcodemod.toml", &config)];
    assert_refused(&files, "var.size replicas app --unsafe", "fixed-reference");
}

#[test]
fn the_interface_of_a_root_or_a_published_module_needs_unsafe() {
    assert_refused(&[], "var.size replicas app", "name-is-public");
    assert_refused(&[], "output.id key app", "name-is-public");
    assert_refused(&[CALLER, (".tfcodemod.toml", "published = [\"app\"]")], "output.id key app", "name-is-public");
    Project::new(&[APP]).run(&["rename", "output.id", "key", "app", "--unsafe"]).exits(0).says("assumes");
}

#[test]
fn a_call_that_leads_to_a_remote_module_needs_unsafe() {
    let remote = ("app/remote.tf", "module \"fn\" {\n  source = \"acme/fn/aws\"\n}\n");
    assert_refused(&[CALLER, remote], "module.app web", "module-path-changes");
    Project::new(&[APP, CALLER]).run(&["rename", "module.app", "web"]).exits(0).says("terraform init");
}

#[test]
fn a_caller_that_does_not_parse_stops_the_rename_of_an_interface() {
    assert_refused(
        &[CALLER, ("broken.tf", "locals {\n  a = module.app.id +\n}\n")],
        "output.id key app --unsafe",
        "unreadable-input",
    );
}

#[test]
fn an_argument_or_a_provider_that_looks_like_the_name_stays() {
    let block = "resource \"kubernetes_secret\" \"a\" {\n  lifecycle {\n    ignore_changes = [local.half]\n  }\n}\n";
    let project = Project::new(&[APP, ("app/a.tf", block)]);
    project.run(&["rename", "local.half", "part", "app"]).exits(0);
    assert_eq!(project.read("app/a.tf"), block);
}

#[test]
fn a_removed_block_follows_the_call_that_it_leads_through() {
    let removed = "removed {\n  from = module.app.terraform_data.old\n}\n";
    let project = Project::new(&[APP, CALLER, ("removed.tf", removed)]);
    project.run(&["rename", "module.app", "web"]).exits(0);
    assert_eq!(project.read("removed.tf"), removed.replace("app", "web"));
    let in_json = r#"{"removed": [{"from": "module.app.terraform_data.old"}]}"#;
    assert_refused(&[CALLER, ("removed.tf.json", in_json)], "module.app web", "fixed-reference");
}
