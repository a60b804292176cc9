//! `.tfcodemod.toml`.

use crate::support::{Project, Ran, USERS, USERS_FROM_INPUT};

const OBJECTS: &str = r#"locals {
  users = [{ name = "Kim", email = "k@x" }, { name = "Ada", email = "a@x" }]
}

resource "terraform_data" "user" {
  count = length(local.users)
  input = count.index
}
"#;

#[test]
fn it_is_found_upward_and_flags_win() {
    let config =
        "version = 1\npositions = \"skip\"\nexclude = [\"old\"]\n\n[keys]\n\"terraform_data.user\" = \"email\"\n";
    let project = Project::new(&[(".tfcodemod.toml", config), ("a/b/main.tf", OBJECTS), ("old/main.tf", USERS)]);
    assert_eq!(project.codes(&[]), ["position-needed terraform_data.user"]);
    Ran::of(project.command(&["check"]).current_dir(project.root.join("a/b")), b"").says("position-needed");
    assert_eq!(project.keys(&["--positions", "keep"]), ["k@x", "a@x"]);
    assert_eq!(project.keys(&["--positions", "keep", "--key", "terraform_data.user=name"]), ["Kim", "Ada"]);
}

#[test]
fn it_chooses_codemods() {
    let joined =
        "resource \"a\" \"b\" {\n  count = var.on ? 1 : 0\n}\n\noutput \"id\" {\n  value = join(\"\", a.b.*.id)\n}\n";
    let project = Project::new(&[("main.tf", USERS), ("out.tf", joined)]);
    assert_eq!(project.codes(&[]), ["converted terraform_data.user"]);
    project.write(".tfcodemod.toml", "enable = [\"join-to-one\"]\nskip = [\"count-to-for-each\"]\n");
    assert_eq!(project.codes(&[]), ["value-would-change a.b"]);
    assert_eq!(project.codes(&["--only", "count-to-for-each"]), ["converted terraform_data.user"]);
}

#[test]
fn declared_deployments_replace_discovery() {
    let config = r#"
[[deployment]]
root      = "app"
name      = "dev"
var-files = ["dev.tfvars"]

[[deployment]]
root      = "app"
name      = "prod"
workspace = "live"
vars      = { users = ["kim", "ada"] }
"#;
    let project = Project::new(&[
        ("app/main.tf", USERS_FROM_INPUT),
        ("app/dev.tfvars", "users = [\"kim\"]\n"),
        ("app/old.tfvars", "users = [\"bo\"]\n"),
    ]);
    assert_eq!(project.codes(&[]), ["deployments-disagree terraform_data.user"]);
    project.write(".tfcodemod.toml", config);
    assert_eq!(project.keys(&[]), ["kim", "ada"]);
    project.run(&["check", "-v"]).says("app (prod): deployment prod + workspace live").never_says("old.tfvars");
}

#[test]
fn a_module_can_be_declared_published() {
    let project = Project::new(&[("main.tf", USERS_FROM_INPUT), (".tfcodemod.toml", "published = [\".\"]\n")]);
    assert_eq!(project.codes(&[]), ["published-module terraform_data.user"]);
    project.run(&["fix", "--unsafe"]).exits(0).says("Converted 1 block with 0 moves").says("breaking release");
}

#[test]
fn a_mistake_is_an_error_with_a_suggestion() {
    for (config, complaint) in [
        ("postions = \"pin\"", ".tfcodemod.toml:1:1: unknown key `postions`; did you mean `positions`?"),
        ("positions = \"pinn\"", "did you mean `pin`?"),
        ("skip = [\"stable-key\"]", "did you mean `stable-keys`?"),
        ("[[deployment]]\nname = \"a\"\nvar_files = []", "did you mean `var-files`?"),
        ("[[deployment]]\nname = \"a\"\nvars = { user = [] }", "sets `user`, which its root does not declare"),
        ("[[deployment]]\nname = \"a\"\nvars = \"s3cret\"", "wrong type; expected a map"),
        ("version = 2\nnovel = true", "needs a newer tfcodemod"),
    ] {
        let project = Project::new(&[(".tfcodemod.toml", config), ("main.tf", USERS)]);
        project.run(&["fix"]).exits(2).says(complaint);
        assert_eq!(project.read("main.tf"), USERS);
    }
}

#[test]
fn a_declared_state_that_is_absent_is_only_a_note() {
    let config = "[[deployment]]\nname = \"prod\"\nstate = \"prod.json\"\n";
    let project = Project::new(&[("main.tf", USERS), (".tfcodemod.toml", config)]);
    project.run(&["fix"]).exits(0).says("prod.json: this file is absent").says("Converted 1 block");
    project.write("prod.json", "not a state");
    project.run(&["check"]).exits(2);
}
