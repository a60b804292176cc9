//! Paths, globs, targets and ignore comments.

use crate::support::{Project, USERS, USERS_FROM_INPUT};

fn changed(project: &Project, args: &[&str]) -> Vec<String> {
    let report = project.run(&[&["diff", "--format", "json"], args].concat()).exits(0).json();
    let paths = report["files"].as_array().unwrap().iter().map(|file| file["path"].as_str().unwrap().to_owned());
    paths.filter(|path| !path.ends_with("moved.tf")).collect()
}

#[test]
fn paths_globs_and_excludes_choose_modules() {
    let project = Project::new(&[
        ("a/main.tf", USERS),
        ("a/empty.tf", ""),
        ("a/inner/main.tf", USERS),
        ("b/main.tf", USERS),
        ("b/.terraform/modules/x/main.tf", USERS),
        ("built/main.tf", USERS),
        (".gitignore", "built/\n"),
    ]);
    assert_eq!(changed(&project, &[]), ["a/inner/main.tf", "a/main.tf", "b/main.tf"]);
    assert_eq!(changed(&project, &["a/empty.tf"]), ["a/main.tf"]);
    assert_eq!(changed(&project, &["**/main.tf"]), ["a/inner/main.tf", "a/main.tf", "b/main.tf"]);
    assert_eq!(changed(&project, &["built"]), ["built/main.tf"]);
    assert_eq!(changed(&project, &["--exclude", "inner", "--exclude", "b/**"]), ["a/main.tf"]);
    project.run(&["fix", "a", "nowhere/*"]).exits(2).says("`nowhere/*` matches nothing");
    assert!(!project.has("a/moved.tf"));
}

#[test]
fn several_repositories_keep_their_own_variable_files() {
    let project = Project::new(&[
        ("one/.git/HEAD", ""),
        ("one/stack/main.tf", USERS_FROM_INPUT),
        ("one/variables/prod.tfvars", "users = [\"kim\"]\n"),
        ("two/.git/HEAD", ""),
        ("two/stack/main.tf", USERS_FROM_INPUT),
        ("two/variables/prod.tfvars", "users = [\"ada\"]\n"),
    ]);
    let both = ["one/stack/main.tf", "one/stack/moved_guard.tf", "two/stack/main.tf", "two/stack/moved_guard.tf"];
    assert_eq!(changed(&project, &["one", "two"]), both);
    assert_eq!(changed(&project, &[]), both);
}

#[test]
fn a_target_chooses_a_block_and_a_misspelt_one_is_an_error() {
    let other = "resource \"terraform_data\" \"key\" {\n  count = length(local.users)\n}\n";
    let project = Project::new(&[("main.tf", USERS), ("other.tf", other)]);
    assert_eq!(changed(&project, &["--target", "terraform_data.key"]), ["other.tf"]);
    project.run(&["fix", "--target", "terraform_data.usr"]).exits(2).says("did you mean `terraform_data.user`?");
    project.run(&["fix", "--key", "terraform_data.usr=name"]).exits(2).says("names no block");
    project.run(&["fix", "--only", "index-to-on"]).exits(2).says("did you mean `index-to-one`?");
}

#[test]
fn an_ignore_comment_covers_a_block_or_a_line_for_the_codemods_that_it_names() {
    let codes = |old: &str, new: &str| Project::new(&[("main.tf", &USERS.replace(old, new))]).codes(&[]);
    let none = Vec::<String>::new();
    assert_eq!(codes("resource", "// tfcodemod:ignore count-to-for-each\n# Why: history.\nresource"), none);
    assert_eq!(codes("resource", "# tfcodemod:ignore count-to-foreach\nresource"), none);
    assert_eq!(codes("  count", "  # tfcodemod:ignore\n  count"), none);
    assert_eq!(codes("users)", "users) # tfcodemod:ignore"), none);
    assert_eq!(codes("resource", "# tfcodemod:ignore index-to-one\nresource"), ["converted terraform_data.user"]);
    assert_eq!(codes("  input", "  # tfcodemod:ignore\n  input"), ["fixed-reference terraform_data.user"]);
}

#[test]
fn a_for_each_is_not_mended_under_references_that_rely_on_its_old_keys() {
    let by_hand = USERS
        .replace("count = length(local.users)", "for_each = local.users")
        .replace("local.users[count.index]", "each.value");
    let project = Project::new(&[
        ("main.tf", &by_hand),
        ("out.tf", "output \"first\" {\n  value = terraform_data.user[0].id\n}\n"),
    ]);
    assert_eq!(project.codes(&[]), ["fixed-reference terraform_data.user"]);
    let chained = "resource \"a\" \"b\" {\n  count = 2\n}\n\nresource \"a\" \"c\" {\n  for_each = toset(a.b[*].id)\n}\n\nresource \"a\" \"d\" {\n  for_each = a.c\n}\n";
    assert_eq!(Project::new(&[("main.tf", chained)]).codes(&[]), ["fixed-reference a.c"]);
}

#[test]
fn a_reference_from_a_test_or_an_excluded_file_blocks_the_change() {
    let project =
        Project::new(&[("main.tf", USERS), ("out.tf", "output \"first\" {\n  value = terraform_data.user[0].id\n}\n")]);
    assert_eq!(project.codes(&["--exclude", "out.tf"]), ["outside-paths terraform_data.user"]);
    project.write(
        "tests/a.tftest.hcl",
        "run \"a\" {\n  assert {\n    condition = length(terraform_data.user) == 2\n  }\n}\n",
    );
    assert_eq!(project.codes(&[]), ["converted terraform_data.user"]);
    project.replace("tests/a.tftest.hcl", "length(terraform_data.user)", "terraform_data.user[0].input");
    assert_eq!(project.codes(&[]), ["fixed-reference terraform_data.user"]);
}

const FOUR_CODES: &str = r#"variable "on" {
  type = bool
}

variable "teams" {
  type = list(string)
}

resource "terraform_data" "switch" {
  count = var.on ? 1 : 0
}

resource "terraform_data" "team" {
  count = length(var.teams)
  input = var.teams[count.index]
}

output "guarded" {
  value = var.on ? terraform_data.switch[0].id : ""
}

resource "terraform_data" "bare" {
  input = terraform_data.switch[0].id
}
"#;

#[test]
fn only_and_skip_take_codes_beside_codemods() {
    let project = Project::new(&[("a.tf", USERS), ("b.tf", FOUR_CODES)]);
    let codes = |args: &[&str]| Vec::from_iter(project.findings(args).iter().map(|finding| finding["code"].clone()));
    assert_eq!(codes(&[]), ["converted", "input-unknown", "rewritten", "error-becomes-null"]);
    assert_eq!(codes(&["--skip", "error-becomes-null,input-unknown"]), ["converted", "rewritten"]);
    assert_eq!(codes(&["--only", "input-unknown"]), ["input-unknown"]);
    assert_eq!(codes(&["--only", "converted,index-to-one"]), ["converted", "rewritten", "error-becomes-null"]);
    project.run(&["check", "--only", "no-key"]).exits(0);
    project.run(&["check", "--skip", "error-become-null"]).exits(2).says("did you mean `error-becomes-null`?");

    project.write(".tfcodemod.toml", "skip = [\"converted\"]\n");
    project.run(&["fix", "--skip", "error-becomes-null"]).exits(0);
    assert_eq!(project.read("a.tf"), USERS);
    let expected = FOUR_CODES.replace("? terraform_data.switch[0].id", "? one(terraform_data.switch[*].id)");
    assert_eq!(project.read("b.tf"), expected);
}
