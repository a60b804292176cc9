//! Nothing is lost when files are written.

use crate::support::{Project, Ran, Tree, USERS, USERS_FROM_INPUT, users_from};
use std::io::Read;
use std::process::Stdio;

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

#[test]
fn a_read_only_file_stops_its_whole_change() {
    let project = Project::new(&[("a/main.tf", USERS), ("b/main.tf", USERS)]);
    let mut permissions = project.root.join("a/main.tf").metadata().unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(project.root.join("a/main.tf"), permissions).unwrap();
    project.run(&["fix"]).exits(2).says("a/main.tf: cannot be written: it is read-only").says("Converted 1 block");
    assert_eq!(project.tree().into_keys().collect::<Vec<_>>(), ["a/main.tf", "b/main.tf", "b/moved.tf"]);
    assert_eq!(project.read("a/main.tf"), USERS);
}

#[cfg(unix)]
#[test]
#[ignore = "needs root, which alone can give a file to another user"]
fn as_root_a_file_of_another_user_is_changed_only_by_its_group_and_stays_in_it() {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
    use std::os::unix::process::CommandExt;
    assert!(rustix::process::geteuid().is_root(), "run this as root, or leave it out with `--skip as_root`");
    let (owner, group, other) = (1234, 4242, 65534);
    let project = Project::new(&[("main.tf", USERS)]);
    let (main, tool) = (project.root.join("main.tf"), project.root.join("tool"));
    let allow = |path: &std::path::Path, mode| std::fs::set_permissions(path, PermissionsExt::from_mode(mode)).unwrap();
    std::fs::copy(env!("CARGO_BIN_EXE_tfcodemod"), &tool).unwrap();
    allow(project.root.parent().unwrap(), 0o755);
    chown(&main, Some(owner), Some(group)).unwrap();
    allow(&main, 0o664);
    // New files here get the folder's group, and not the user's.
    allow(&project.root, 0o2777);
    let fix_as_member_of = |group| {
        let mut command = crate::support::isolated(tool.to_str().unwrap(), &project.root);
        Ran::of(command.arg("fix").uid(other).gid(group), b"")
    };
    fix_as_member_of(other).exits(2).says("read-only for this user");
    assert_eq!(project.read("main.tf"), USERS);
    fix_as_member_of(group).exits(0);
    assert!(project.read("main.tf").contains("for_each"));
    assert_eq!(main.metadata().unwrap().gid(), group);
}

/// Runs `meanwhile` after `fix` has read everything, while it waits for an answer.
fn fix_around(project: &Project, meanwhile: impl FnOnce()) -> Ran {
    let mut command = project.command(&["fix", "--interactive"]);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    // The first byte of the question shows that the reading is over.
    child.stderr.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    meanwhile();
    Ran::answered(child, b"a\n")
}

#[test]
fn nothing_is_written_over_or_from_a_file_that_changes_during_the_run() {
    let main = USERS_FROM_INPUT.replace("var.users", "local.users");
    let list = "locals {\n  users = concat(var.users, [file(\"more\")], fileexists(\"flag\") ? [\"bo\"] : [])\n}\n";
    let files = [("main.tf", &*main), ("list.tf", list), ("terraform.tfvars", "users = [\"kim\"]\n"), ("more", "ada")];
    for name in ["main.tf", "list.tf", "terraform.tfvars", "more", "moved.tf", "new.tf", "new.auto.tfvars", "flag"] {
        let (project, mut edited) = (Project::new(&files), Tree::new());
        let edit = || {
            project.write(name, "# edited\n");
            edited = project.tree();
        };
        fix_around(&project, edit).exits(2).says(&format!("{name}: this changed during the run"));
        assert!(project.tree() == edited, "{name}");
    }
}

#[test]
fn nothing_is_written_from_a_listing_that_changes_during_the_run() {
    let main = users_from(r#"sort(fileset("people", "*"))"#);
    let project = Project::new(&[("main.tf", &main), ("people/kim", "")]);
    fix_around(&project, || project.write("people/ada", "")).exits(2).says("people: this changed during the run");
    fix_around(&project, || {}).exits(0).says("\"ada\", \"kim\"");
}

#[test]
fn of_two_runs_at_once_one_writes() {
    let project = Project::new(&[("main.tf", USERS)]);
    let another_run = || {
        project.run(&["fix"]).exits(0);
    };
    fix_around(&project, another_run).exits(2).says("changed during the run");
    assert_eq!(project.read("moved.tf").matches("moved {").count(), 2);

    let output = "output \"ids\" {\n  value = terraform_data.user[*].id\n}\n";
    let mut before = Tree::new();
    for number in 0..40 {
        before.insert(format!("m{number}/main.tf"), USERS.into());
        before.insert(format!("m{number}/out.tf"), output.into());
    }
    let (alone, raced) = (Project::of(&before), Project::of(&before));
    alone.run(&["fix"]).exits(0);
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                let ran = raced.run(&["fix"]);
                assert!(ran.succeeded() || ran.stderr.contains("again"), "{}", ran.all());
            });
        }
    });
    raced.run(&["fix"]).exits(0);
    assert!(raced.tree() == alone.tree());
}

#[test]
fn what_a_killed_run_left_is_cleared_within_the_paths_unless_its_journal_is_lost() {
    let stray = ".tfcodemod-0123456789abcdef-new-0";
    let project = Project::new(&[("a/main.tf", USERS), ("a/.tfcodemod-notes", "mine"), (&format!("a/{stray}"), "")]);
    project.write("b/main.tf", USERS);
    project.write("b/tfcodemod-unfinished.tf", "");
    project.run(&["check"]).exits(2).says("run `tfcodemod fix` again");
    project.run(&["fix", "b"]).exits(2).says("its journal is gone").says("version control");
    project.run(&["fix", "a"]).exits(0);
    let names = ["a/.tfcodemod-notes", "a/main.tf", "a/moved.tf", "b/main.tf", "b/tfcodemod-unfinished.tf"];
    assert_eq!(project.tree().into_keys().collect::<Vec<_>>(), names);
}

#[test]
fn a_position_in_a_sibling_over_the_sorted_list_is_never_pinned() {
    let block = |name: &str, more: &str| {
        format!(
            "resource \"terraform_data\" \"{name}\" {{\n  count = length(local.users)\n  \
             input = [sort(local.users)[count.index]{more}]\n}}\n"
        )
    };
    let blocks = block("a", "") + &block("b", ", element(terraform_data.a[*].id, count.index + 1)");
    let project = Project::new(&[("main.tf", &format!("locals {{\n  users = [\"kim\", \"ada\"]\n}}\n{blocks}"))]);
    project.run(&["fix", "--positions", "pin"]).exits(0);
    assert!(project.read("main.tf").contains("each.value + 1"));
}
