//! `migrate` when it is interrupted or killed while its change is on trial.

use crate::support::{Project, Ran, Root, USERS, engine_name};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

/// Runs the real engine, and signals its caller once a plan of the changed files is on disk.
const ENGINE: &str = r#"#!/bin/sh
"$REAL_ENGINE" "$@" || exit
if [ "$1" = plan ] && [ -f moved.tf ]; then
  for word; do case $word in -out=*) test -s "${word#-out=}" && echo "${word#-out=}" >"$NOTE" ;; esac; done
  kill -s "$SIGNAL" $PPID
  sleep 1
fi
"#;

fn applied() -> Project {
    let outputs = "output \"names\" {\n  value = terraform_data.user[*].input\n}\n";
    let project = Project::new(&[("main.tf", USERS), ("outputs.tf", outputs)]);
    Root::at(&project, ".", &[]).apply();
    project
}

/// Also returns the path of the plan file.
fn signalled(project: &Project, signal: &str) -> (Ran, PathBuf) {
    let tools = Project::new(&[("engine", ENGINE)]);
    let engine = tools.root.join("engine");
    std::fs::set_permissions(&engine, std::fs::Permissions::from_mode(0o755)).unwrap();
    let mut command = project.command(&["migrate", "--engine", engine.to_str().unwrap()]);
    command.env("REAL_ENGINE", engine_name()).env("SIGNAL", signal).env("NOTE", tools.root.join("note"));
    (Ran::of(&mut command, b""), tools.read("note").trim().into())
}

/// After a kill it is another process that removes the folder.
fn assert_goes_away(plan_file: &Path) {
    let folder = plan_file.parent().unwrap();
    for _ in 0..1000 {
        if !folder.exists() {
            return;
        }
        std::thread::sleep(Duration::from_millis(20));
    }
    panic!("{} is still there", folder.display());
}

#[test]
#[ignore = "needs terraform or tofu"]
fn an_interrupt_leaves_the_files_as_they_were() {
    for signal in ["INT", "TERM"] {
        let project = applied();
        let before = project.tree();
        let (ran, plan_file) = signalled(&project, signal);
        ran.exits(2).says("interrupted");
        assert!(project.tree() == before);
        assert!(!plan_file.parent().unwrap().exists());
    }
}

#[test]
#[ignore = "needs terraform or tofu"]
fn after_a_kill_no_plan_file_stays_and_the_next_run_restores_the_files() {
    let engine = engine_name();
    for next in [&["migrate", "--diff", "--engine", &engine][..], &["fix", "--only", "join-to-one"]] {
        let project = applied();
        let before = project.tree();
        let (ran, plan_file) = signalled(&project, "KILL");
        assert_eq!(ran.status, None);
        assert_goes_away(&plan_file);
        assert!(project.has("moved.tf"));
        project.run(&["check"]).exits(2).says("was interrupted");
        project.run(next).exits(0);
        assert!(project.tree() == before);
    }
}
