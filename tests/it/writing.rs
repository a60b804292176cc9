//! Nothing is lost when files are written.

use crate::project::{Project, USERS, USERS_FROM_INPUT};

#[cfg(unix)]
#[test]
fn modes_and_hard_links_are_kept() {
    use std::os::unix::fs::{MetadataExt, PermissionsExt};
    let project = Project::new(&[("a/main.tf", USERS), ("b/other.tf", "")]);
    let metadata = |name: &str| project.root.join(name).metadata().unwrap();
    std::fs::set_permissions(project.root.join("a/main.tf"), PermissionsExt::from_mode(0o640)).unwrap();
    std::fs::hard_link(project.root.join("a/main.tf"), project.root.join("b/main.tf")).unwrap();
    project.run(&["fix"]).exits(0);
    assert!(project.read("b/main.tf").contains("for_each"));
    assert_eq!(
        (metadata("a/main.tf").mode() & 0o777, metadata("a/main.tf").ino()),
        (0o640, metadata("b/main.tf").ino())
    );
    assert_eq!(
        project.tree().into_keys().collect::<Vec<_>>(),
        ["a/main.tf", "a/moved.tf", "b/main.tf", "b/moved.tf", "b/other.tf"]
    );
}

#[test]
fn columns_that_were_aligned_by_hand_stay_so() {
    let project =
        Project::new(&[("main.tf", &USERS.replace("count =", "count       =").replace("input =", "input       ="))]);
    project.run(&["fix"]).exits(0);
    assert!(project.read("main.tf").contains("  for_each    = toset(local.users)\n  input       = each.value\n"));
}

#[test]
fn a_local_that_becomes_unused_is_reported_and_kept() {
    let text = USERS.replace("length(local.users)", "local.total") + "\nlocals {\n  total = length(local.users)\n}\n";
    let project = Project::new(&[("main.tf", &text)]);
    project.run(&["fix"]).exits(0).says("`local.total` is now unused").never_says("`local.users` is now unused");
    assert!(project.read("main.tf").contains("total = length(local.users)"));
}

#[test]
fn nothing_changes_if_the_moves_cannot_be_written() {
    let project = Project::new(&[("a/main.tf", USERS), ("a/moved.tf/in-the-way", ""), ("b/main.tf", USERS)]);
    project.run(&["fix"]).exits(2).says("a/moved.tf: cannot be written").says("Converted 1 block");
    assert_eq!(project.read("a/main.tf"), USERS);
}

#[test]
fn a_run_that_stopped_after_the_moves_can_be_repeated() {
    let project = Project::new(&[("main.tf", USERS)]);
    project.run(&["fix"]).exits(0).says("Commit the new files with the rest: moved.tf.");
    let finished = project.tree();
    project.write("main.tf", USERS);
    project.run(&["fix"]).exits(0);
    assert!(project.tree() == finished);
}

#[test]
fn a_linked_file_changes_for_all_its_folders_or_for_none() {
    let project = Project::new(&[
        ("dev/main.tf", USERS_FROM_INPUT),
        ("dev/terraform.tfvars", "users = [\"kim\"]"),
        ("prod/other.tf", ""),
    ]);
    project.link("prod/main.tf", "../dev/main.tf");
    project.run(&["fix"]).exits(0).says("linked-file").says("input-unknown");
    project.run(&["fix", "dev"]).exits(0).says("add to the paths: prod");
    assert_eq!(project.read("dev/main.tf"), USERS_FROM_INPUT);
}

#[test]
fn moves_stay_out_of_a_moved_file_that_is_shared_or_hidden() {
    let project = Project::new(&[("a/main.tf", USERS), ("b/moved.tf", ""), ("c/main.tf", USERS), ("c/moved.tofu", "")]);
    project.link("a/moved.tf", "../b/moved.tf");
    project.run(&["fix"]).exits(0);
    assert_eq!(project.read("b/moved.tf"), "");
    assert!(project.has("a/moved_2.tf") && project.has("c/moved_2.tf"));
}

#[test]
fn a_script_is_added_to_and_another_file_is_never_replaced() {
    let project = Project::new(&[("main.tf", USERS), ("mine/default.sh", "echo mine\n")]);
    project.run(&["fix", "--moves-script", "mine"]).exits(2).says("choose another folder");
    project.run(&["fix", "--moves-script", "out"]).exits(0);
    project.write("more.tf", "resource \"terraform_data\" \"key\" {\n  count = length(local.users)\n}\n");
    project.run(&["fix", "--moves-script", "out"]).exits(0);
    assert_eq!(project.read("out/default.sh").matches("\nmove '").count(), 4);
}
