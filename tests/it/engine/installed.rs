//! Lists from a module that the engine has installed from git.

use crate::support::{Project, Ran, Root, isolated};

/// Commits a module that gives these names, through a module within it, and tags the commit.
fn release(library: &Project, names: &str, tag: &str) {
    let outer =
        "module \"inner\" {\n  source = \"./inner\"\n}\n\noutput \"names\" {\n  value = module.inner.names\n}\n";
    library.write("net/main.tf", outer);
    library.write("net/inner/main.tf", format!("output \"names\" {{\n  value = {names}\n}}\n"));
    let identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"];
    for args in [&["init", "-q"][..], &["add", "."], &["commit", "-qm", tag], &["tag", tag]] {
        Ran::of(isolated("git", &library.root).args(identity).args(args), b"").exits(0);
    }
}

fn caller(library: &Project, query: &str) -> Project {
    let source = format!("git::file://{}//net{query}", library.root.display());
    let hosts = "resource \"terraform_data\" \"host\" {\n  count = length(module.net.names)\n  input = module.net.names[count.index]\n}\n";
    Project::new(&[("main.tf", &format!("module \"net\" {{\n  source = \"{source}\"\n}}\n\n{hosts}"))])
}

#[test]
#[ignore = "needs git, and terraform or tofu"]
fn converts_a_pinned_list_once_the_copy_is_current() {
    let library = Project::new(&[]);
    release(&library, r#"["old"]"#, "v1.0.0");
    release(&library, r#"["web", "db"]"#, "v2.0.0");
    let project = caller(&library, "?ref=v1.0.0");
    let root = Root::at(&project, ".", &[]);
    root.call(&["get"]);
    project.replace("main.tf", "v1.0.0", "v2.0.0");
    project.run(&["fix"]).exits(0).says("stale");
    root.apply();
    project.run(&["fix"]).exits(0);
    assert!(!project.has("moved_guard.tf"));
    root.plan().assert_only_moves(2);
}

#[test]
#[ignore = "needs git, and terraform or tofu"]
fn stops_a_deployment_that_installs_another_list() {
    let library = Project::new(&[]);
    release(&library, r#"["web", "db"]"#, "v1.0.0");
    let project = caller(&library, "");
    let root = Root::at(&project, ".", &[]);
    root.apply();
    project.run(&["fix"]).exits(0);
    root.plan().assert_only_moves(2);
    release(&library, r#"["cache", "db"]"#, "v2.0.0");
    root.assert_stopped_by_guard();
}
