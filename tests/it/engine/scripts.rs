//! The scripts of `--moves-script`.

use crate::support::{Project, Ran, Root, USERS, USERS_FROM_INPUT, engine_name};

#[test]
#[ignore = "needs sh, and terraform or tofu"]
fn a_script_finishes_after_failing_halfway() {
    let project = Project::new(&[("main.tf", &USERS.replace("\"ada\"", r#""a*d[a] $${x} \"q\" é""#))]);
    let root = Root::at(&project, ".", &[]);
    root.apply();
    project.run(&["fix", "--moves-script", "scripts"]).exits(0);
    let flaky = format!("#!/bin/sh\ncase \"$*\" in *'user[1]'*) exit 1 ;; esac\nexec {} \"$@\"\n", engine_name());
    project.write("flaky", flaky);
    Ran::of(root.command("sh").args(["-c", "chmod +x flaky && TERRAFORM=./flaky sh scripts/default.sh"]), b"").exits(1);
    Ran::of(root.command("sh").arg("scripts/default.sh"), b"").exits(0).says("Already moved");
    Ran::of(root.command("sh").arg("scripts/default.sh"), b"").exits(0).never_says("skipped");
    root.plan().assert_only_moves(0);
}

#[test]
#[ignore = "needs sh, and terraform or tofu"]
fn a_script_refuses_another_workspace_or_a_longer_state() {
    let files = [
        ("main.tf", USERS_FROM_INPUT),
        ("dev.tfvars", "users = [\"ada\"]\n"),
        ("prod.tfvars", "users = [\"kim\", \"ada\"]\n"),
    ];
    let project = Project::new(&files);
    std::fs::create_dir_all(project.root.join("terraform.tfstate.d/prod")).unwrap();
    let prod = Root { workspace: "prod".to_owned(), ..Root::at(&project, ".", &["-var-file=prod.tfvars"]) };
    prod.apply();
    project.run(&["fix", "--moves-script", "scripts"]).exits(0);
    Ran::of(prod.command("sh").arg("scripts/dev.sh"), b"").exits(1).says("not for the workspace \"prod\"");
    Ran::of(prod.command("sh").arg("scripts/dev.sh").env("TFCODEMOD_WORKSPACE", "prod"), b"")
        .exits(1)
        .says("for which there is no move");
    Ran::of(prod.command("sh").arg("scripts/prod.sh"), b"").exits(0);
    prod.plan().assert_only_moves(0);
}

#[test]
#[ignore = "needs sh, and terraform or tofu"]
fn a_script_refuses_while_an_earlier_move_is_pending() {
    let project = Project::new(&[("main.tf", &USERS.replace("\"user\"", "\"old\""))]);
    let root = Root::at(&project, ".", &[]);
    root.apply();
    project.write(
        "main.tf",
        format!("{USERS}\nmoved {{\n  from = terraform_data.old\n  to   = terraform_data.user\n}}\n"),
    );
    project.run(&["fix", "--moves-script", "scripts"]).exits(0);
    Ran::of(root.command("sh").arg("scripts/default.sh"), b"").exits(1).says("an earlier moved block is pending");
}

#[test]
#[ignore = "needs sh, and terraform or tofu"]
fn a_script_refuses_the_state_of_another_backend() {
    let [dev, prod] = [(); 2].map(|()| Project::new(&[("main.tf", USERS)]));
    let (dev_root, prod_root) = (Root::at(&dev, ".", &[]), Root::at(&prod, ".", &[]));
    dev_root.apply();
    prod_root.apply();
    dev.write("../state.json", dev_root.call(&["state", "pull"]));
    dev.run(&["fix", "--state", "../state.json", "--moves-script", "scripts"]).exits(0);
    let run_in = |root: &Root| Ran::of(root.command("sh").arg(dev.root.join("scripts/default.sh")), b"");
    let before = prod.tree();
    run_in(&prod_root).exits(1).says("These moves are for the state of lineage");
    assert!(prod.tree() == before);
    run_in(&dev_root).exits(0).says("Moves left: 2 of 2").says("Moves left: 1 of 2");
    run_in(&dev_root).exits(0).says("Already moved").never_says("Moves left");
    dev_root.plan().assert_only_moves(0);
}
