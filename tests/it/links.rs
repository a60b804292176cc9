//! Nothing is read or written outside the repository, and no link, pipe or device makes a run hang.

use crate::support::{Project, USERS, USERS_FROM_INPUT, read_tree, users_from};
use std::process::Command;

/// A repository in `repo`, beside a folder that tfcodemod must not read.
fn beside_a_secret(list: &str) -> Project {
    let main = users_from(list);
    Project::new(&[
        ("repo/.git/HEAD", ""),
        ("repo/app/main.tf", &main),
        ("repo/names", "kim"),
        ("outside/names", "s3cret"),
    ])
}

#[test]
fn file_functions_stay_in_the_repository() {
    for list in [
        r#"[file("../../outside/names")]"#,
        r#"[file("door/names")]"#,
        r#"[filebase64("name")]"#,
        r#"[filesha256("name")]"#,
        r#"[templatefile("${path.module}/door/../outside/names", {})]"#,
        r#"[tostring(fileexists("door/absent"))]"#,
        r#"fileset("door", "*")"#,
        r#"fileset(".", "**")"#,
        r#"[file("/dev/zero")]"#,
    ] {
        let project = beside_a_secret(list);
        project.link("repo/app/door", "../../outside");
        project.link("repo/app/name", "../../outside/names");
        project.run(&["diff"]).exits(0).says("a file outside the repository").never_says("s3cret");
    }
    assert_eq!(beside_a_secret(r#"[file("../names")]"#).keys(&["repo/app"]), ["kim"]);
    let unmatched = beside_a_secret(r#"tolist(fileset(".", "**/*.tf"))"#);
    unmatched.link("repo/app/door", "../../outside");
    assert_eq!(unmatched.keys(&[]), ["main.tf"]);
}

#[test]
fn pipes_and_devices_are_never_opened() {
    let project = beside_a_secret(r#"[file("pipe")]"#);
    for name in ["app/pipe", "app/pipe.tf", "app/pipe.tfvars", "app/pipe.tftest.hcl", ".gitignore"] {
        assert!(Command::new("mkfifo").arg(project.root.join("repo").join(name)).status().unwrap().success());
    }
    project.link("repo/app/zero.tf", "/dev/zero");
    project.run(&["fix"]).exits(0).says("a device, a pipe");
    project.link("repo/app/terragrunt.hcl", "pipe");
    project.run(&["fix"]).exits(2).says("not a plain file");
    project.run(&["fix", "--var-file", "/dev/zero"]).exits(2).says("limit of 32 MiB");
}

#[test]
fn link_loops_end() {
    let project = beside_a_secret(r#"fileset(".", "**")"#);
    project.link("repo/app/again", ".");
    project.run(&["fix"]).exits(0).says("link loop");
    project.link("repo/app/a.tf", "b.tf");
    project.link("repo/app/b.tf", "a.tf");
    project.run(&["fix"]).exits(2).says("a.tf: cannot be read");
    let through_a_link =
        Project::new(&[("main.tf", USERS), ("call.tf", "module \"a\" {\n  source = \"./again/again\"\n}\n")]);
    through_a_link.link("again", ".");
    through_a_link.run(&["fix"]).exits(0).says("in a circle");
}

#[test]
fn a_glob_ends_among_link_loops() {
    let project = Project::new(&[("app/main.tf", USERS)]);
    for name in ["app/a", "app/b", "app/c"] {
        project.link(name, ".");
    }
    project.write("envs/notes", "");
    project.link("envs/linked", "../app");
    for glob in ["**/*.tf", "./**/app/", "envs/**/*.tf", "envs/**/linked/main.tf"] {
        assert_eq!(project.keys(&[glob]), ["kim", "ada"], "{glob}");
    }
}

#[test]
fn no_write_follows_a_link_out_of_the_repository() {
    let project = beside_a_secret("[\"kim\"]");
    project.write("outside/team/main.tf", USERS);
    project.write("outside/moved.tf", "");
    project
        .write("outside/team/call.tf", "module \"a\" {\n  source = \"../../repo/shared\"\n  users  = [\"kim\"]\n}\n");
    project.write("repo/shared/main.tf", USERS_FROM_INPUT);
    project.write("repo/calls/main.tf", "module \"team\" {\n  source = \"../door/team\"\n}\n");
    project.write("repo/linked/other.tf", "");
    project.link("repo/door", "../outside");
    project.link("repo/linked/main.tf", "../../outside/team/main.tf");
    project.link("repo/app/moved.tf", "../../outside/moved.tf");
    let outside = read_tree(&project.root.join("outside"));
    project
        .run(&["fix", "repo/app", "--moves-script", "repo/door/scripts"])
        .exits(2)
        .says("leads out of the repository");
    for path in ["repo", "repo/door", "repo/door/team/main.tf", "repo/*"] {
        project.run(&["fix", path]).exits(0).says("outside-paths");
        assert!(read_tree(&project.root.join("outside")) == outside, "{path}");
    }
    assert!(project.read("repo/app/moved_2.tf").contains("kim"));
}
