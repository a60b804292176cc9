//! `tfcodemod moves` on what `fix` wrote, as after a module's breaking release. See also `tests/cases/moves`.

use crate::support::{Project, Ran, Root, USERS, USERS_FROM_INPUT, isolated};

fn caller(source: &str) -> String {
    format!("module \"team\" {{\n  source = \"{source}\"\n  users  = [\"kim\", \"ada\", \"bo\"]\n}}\n")
}

fn run_moves(project: &Project, root: &Root, args: &[&str]) -> Ran {
    let state = root.dir.join("terraform.tfstate");
    project.run(&[&["moves", &root.dir.to_string_lossy(), "--state", &state.to_string_lossy()], args].concat())
}

#[test]
#[ignore = "needs terraform or tofu"]
fn follows_the_release_of_a_local_module() {
    let project = Project::new(&[("app/main.tf", &caller("../users")), ("users/main.tf", USERS_FROM_INPUT)]);
    let root = Root::at(&project, "app", &[]);
    root.apply();
    let release = Project::new(&[("modules/users/main.tf", USERS_FROM_INPUT)]);
    release.run(&["fix", "--unsafe"]).exits(0).says("breaking release");
    project.write("users/main.tf", release.read("modules/users/main.tf"));
    run_moves(&project, &root, &[]).exits(0).says("Wrote 3 moves");
    root.plan().assert_only_moves(3);
    run_moves(&project, &root, &[]).exits(0).says("No moves are needed");
}

#[test]
#[ignore = "needs git, and terraform or tofu"]
fn follows_the_release_of_a_module_from_git() {
    let library = Project::new(&[("main.tf", USERS_FROM_INPUT), ("examples/simple/main.tf", &caller("../.."))]);
    let release = |tag: &str| {
        let identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"];
        for args in [&["init", "-q"][..], &["add", "."], &["commit", "-qm", tag], &["tag", tag]] {
            Ran::of(isolated("git", &library.root).args(identity).args(args), b"").exits(0);
        }
        caller(&format!("git::file://{}?ref={tag}", library.root.display()))
    };
    let project = Project::new(&[("main.tf", &release("v1"))]);
    let root = Root::at(&project, ".", &[]);
    root.apply();
    library.run(&["fix", "--unsafe"]).exits(0);
    project.write("main.tf", release("v2"));
    run_moves(&project, &root, &[]).exits(0).says("terraform init -upgrade");
    assert_eq!(root.plan().changes().len(), 6);
    run_moves(&project, &root, &[]).exits(0);
    root.plan().assert_only_moves(3);
}

#[test]
#[ignore = "needs terraform or tofu"]
fn pairs_a_module_call_and_its_contents_in_one_run() {
    let teams = "locals {\n  teams = [\"red\", \"blue\"]\n}\n\nmodule \"team\" {\n  source = \"./users\"\n  count  = length(local.teams)\n  users  = [local.teams[count.index], \"all\"]\n}\n";
    let project = Project::new(&[("main.tf", teams), ("users/main.tf", USERS_FROM_INPUT)]);
    let root = Root::at(&project, ".", &[]);
    root.apply();
    project.run(&["fix"]).exits(0);
    project.remove("moved.tf");
    run_moves(&project, &root, &[]).exits(0);
    root.plan().assert_only_moves(4);
}

#[test]
#[ignore = "needs terraform or tofu"]
fn takes_the_order_from_a_sibling_where_the_list_was_sorted_since() {
    let follower = "resource \"terraform_data\" \"key\" {\n  count = length(local.users)\n  input = terraform_data.user[count.index].id\n}\n";
    let project = Project::new(&[("main.tf", USERS), ("key.tf", follower)]);
    let root = Root::at(&project, ".", &[]);
    root.apply();
    project.run(&["fix"]).exits(0);
    project.remove("moved.tf");
    project.replace("main.tf", r#"["kim", "ada"]"#, r#"["ada", "kim"]"#);
    run_moves(&project, &root, &[]).exits(0);
    root.plan().assert_only_moves(4);
}

#[test]
#[ignore = "needs terraform or tofu"]
fn writes_no_blocks_that_would_harm_another_deployment() {
    let project = Project::new(&[
        ("main.tf", USERS_FROM_INPUT),
        ("dev.tfvars", "users = [\"bo\"]\n"),
        ("prod.tfvars", "users = [\"kim\"]\n"),
    ]);
    let root = Root::at(&project, ".", &["-var-file=prod.tfvars"]);
    root.apply();
    project.run(&["fix", "--moves-script", "unused"]).exits(0);
    run_moves(&project, &root, &["--var-file", "prod.tfvars"]).exits(0).says("deployments-disagree");
    assert!(!project.has("moved.tf"));
}
