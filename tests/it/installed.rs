//! Lists that come from the outputs of installed modules. See also `engine/installed.rs`.

use crate::support::{Project, Tree};
use serde_json::json;

const SOURCE: &str = "acme/net/aws";
const RECORDED: &str = "registry.terraform.io/acme/net/aws";
const NAMES: &str = "output \"names\" {\n  value = [\"web\", \"db\"]\n}\n";
const HOSTS: &str = "resource \"terraform_data\" \"host\" {\n  count = length(module.net.names)\n  input = module.net.names[count.index]\n}\n";
const COPY: &str = ".terraform/modules/net/main.tf";
const MANIFEST: &str = ".terraform/modules/modules.json";

fn call(version: &str) -> String {
    format!("module \"net\" {{\n  source  = \"{SOURCE}\"\n  version = \"{version}\"\n}}\n\n")
}

/// Writes a root's manifest. Each record is a key, a source, and a folder below `.terraform/modules`.
fn record(project: &Project, root: &str, records: &[(&str, &str, &str)]) {
    let entry = |(key, source, dir): &(&str, &str, &str)| json!({ "Key": key, "Source": source, "Version": "1.4.2", "Dir": format!(".terraform/modules/{dir}") });
    let manifest = json!({ "Modules": records.iter().map(entry).collect::<Vec<_>>() });
    project.write(&format!("{root}/{MANIFEST}"), manifest.to_string());
}

/// A root that counts the names of a module, of which version 1.4.2 is installed.
fn installed(version: &str) -> Project {
    let project = Project::new(&[("main.tf", &(call(version) + HOSTS)), (COPY, NAMES)]);
    record(&project, ".", &[("net", RECORDED, "net")]);
    project
}

/// The roots `dev` and `prod` call a local module that counts the names. Only `dev` is initialised.
fn two_roots(version: &str) -> Project {
    let root = "module \"app\" {\n  source = \"../app\"\n}\n";
    let project =
        Project::new(&[("dev/main.tf", root), ("prod/main.tf", root), ("app/main.tf", &(call(version) + HOSTS))]);
    install_in(&project, "dev", NAMES);
    project
}

fn install_in(project: &Project, root: &str, text: &str) {
    project.write(&format!("{root}/.terraform/modules/app.net/main.tf"), text);
    record(project, root, &[("app.net", RECORDED, "app.net")]);
}

fn data_folder(project: &Project) -> Tree {
    project.tree().into_iter().filter(|(name, _)| name.contains(".terraform/")).collect()
}

#[track_caller]
fn assert_refused(project: &Project, words: &str) {
    assert_eq!(project.codes(&[]), ["remote-module terraform_data.host"]);
    let before = project.tree();
    project.run(&["fix"]).exits(0).says(words);
    assert_eq!(project.tree(), before);
}

#[test]
fn a_pinned_list_converts_without_a_guard() {
    let project = installed("1.4.2");
    assert_eq!(project.keys(&[]), ["web", "db"]);
    project.run(&["fix"]).exits(0);
    assert!(project.read("moved.tf").contains("terraform_data.host[\"db\"]"));
    assert!(!project.has("moved_guard.tf"));
}

#[test]
fn an_unpinned_list_gets_a_guard_even_where_deployments_are_declared() {
    for config in ["", "[[deployment]]\nroot = \".\"\nname = \"prod\"\n"] {
        let project = installed("~> 1.2");
        project.write(".tfcodemod.toml", config);
        project.run(&["fix"]).exits(0);
        assert!(project.read("moved_guard.tf").contains("in module.net.names"), "{config}");
    }
}

#[test]
fn a_copy_is_never_written_reported_or_counted() {
    let project = installed("~> 1.2");
    let convertible = "locals {\n  all = [\"a\", \"b\"]\n}\n\nresource \"terraform_data\" \"inner\" {\n  count = length(local.all)\n  input = local.all[count.index]\n}\n";
    project.write(".terraform/modules/net/inner.tf", convertible);
    let before = data_folder(&project);
    project.run(&["fix", "--unsafe"]).exits(0).never_says("inner");
    assert!(project.has("moved.tf"));
    assert_eq!(data_folder(&project), before);
    project.run(&["check"]).exits(0).says("1 module");
}

#[test]
fn code_that_reads_no_output_is_treated_as_without_the_copy() {
    let main = format!(
        "locals {{\n  all = [\"a\", \"b\"]\n}}\n\nmodule \"net\" {{\n  source = \"{SOURCE}\"\n  count  = length(local.all)\n  name   = local.all[count.index]\n}}\n"
    );
    let project = Project::new(&[("main.tf", &main)]);
    let without = project.run(&["check", "--format", "json"]).exits(1).says("module.net").stdout;
    project.write(COPY, "terraform {\n  required_version = \"< 1.0\"\n}\n");
    record(&project, ".", &[("net", RECORDED, "net")]);
    assert_eq!(project.run(&["check", "--format", "json"]).stdout, without);
}

#[test]
fn ids_and_secrets_in_a_copy_are_seen_for_what_they_are() {
    let project = installed("1.4.2");
    let ids = "resource \"terraform_data\" \"table\" {\n  count = 2\n}\n\noutput \"names\" {\n  value = terraform_data.table[*].id\n}\n";
    project.write(COPY, ids);
    assert_eq!(project.codes(&[]), ["unknown-until-apply terraform_data.host"]);
    project.write(COPY, NAMES.replace("value", "sensitive = true\n  value"));
    project.run(&["fix"]).exits(0).says("sensitive");
    assert!(!project.has("moved.tf"));
}

#[test]
fn a_module_that_is_not_installed_asks_for_init() {
    assert_refused(&Project::new(&[("main.tf", &(call("1.4.2") + HOSTS))]), "run `terraform init`");
}

#[test]
fn a_copy_of_another_source_or_version_is_stale() {
    assert_refused(&installed("1.5.0"), "stale");
    assert_refused(&installed("~> 2.0"), "stale");
    for source in ["acme/dns/aws", "acme/net/aws//modules/inner", "example.com/acme/net/aws"] {
        let project = installed("1.4.2");
        project.replace("main.tf", SOURCE, source);
        assert_refused(&project, "stale");
    }
}

#[test]
fn a_computed_version_is_not_matched() {
    let project = installed("1.4.2");
    project.replace("main.tf", "\"1.4.2\"", "var.release");
    project.write("variables.tf", "variable \"release\" {\n  default = \"1.4.2\"\n}\n");
    assert_refused(&project, "is computed");
}

#[test]
fn a_broken_install_does_not_fail_the_run() {
    for (file, text, words) in [
        (MANIFEST, "{\"Modules\": [{\"Key\": \"net\"", "not installed"),
        (MANIFEST, "{\"Modules\": [7, {\"Key\": \"net\", \"Dir\": \"gone\"}]}", "not installed"),
        (COPY, "output \"names\" {\n  value = [\"web\"", "incomplete"),
        (COPY, "", "incomplete"),
    ] {
        let project = installed("1.4.2");
        project.write(file, text);
        assert_refused(&project, words);
    }
}

#[test]
fn an_instance_of_a_repeated_call_is_read() {
    let project = installed("1.4.2");
    let repeated = call("1.4.2").replace("{\n", "{\n  for_each = toset([\"eu\"])\n");
    project.write("main.tf", repeated + &HOSTS.replace("module.net", "module.net[\"eu\"]"));
    assert_eq!(project.keys(&[]), ["web", "db"]);
    project.write(COPY, "");
    assert_refused(&project, "incomplete");
}

#[test]
fn calls_within_a_copy_are_followed() {
    let passing_on = |name: &str, arguments: &str| {
        format!("module \"{name}\" {{\n{arguments}\n}}\n\noutput \"names\" {{\n  value = module.{name}.names\n}}\n")
    };
    for (version, has_guard) in [("1.4.2", false), (">= 1.0", true)] {
        let project = installed("1.4.2");
        project.write(COPY, passing_on("inner", "source = \"./inner\""));
        let arguments = format!("source = \"acme/names/aws\"\nversion = \"{version}\"");
        project.write(".terraform/modules/net/inner/main.tf", passing_on("far", &arguments));
        project.write(".terraform/modules/net.inner.far/main.tf", NAMES);
        let records = [
            ("net", RECORDED, "net"),
            ("net.inner", "./inner", "net/inner"),
            ("net.inner.far", "registry.opentofu.org/acme/names/aws", "net.inner.far"),
        ];
        record(&project, ".", &records);
        assert_eq!(project.keys(&[]), ["web", "db"]);
        project.run(&["fix"]).exits(0);
        assert_eq!(project.has("moved_guard.tf"), has_guard, "{version}");
    }
}

#[test]
fn one_copy_of_a_pinned_module_serves_every_root() {
    let project = two_roots("1.4.2");
    project.run(&["fix"]).exits(0);
    assert!(project.read("app/moved.tf").contains("terraform_data.host[\"db\"]"));
}

#[test]
fn an_unpinned_module_must_be_the_same_in_every_root() {
    let project = two_roots("~> 1.2");
    assert_refused(&project, "not installed");
    install_in(&project, "prod", &NAMES.replace("web", "cache"));
    assert_refused(&project, "differ");
    install_in(&project, "prod", NAMES);
    project.run(&["fix"]).exits(0);
    assert!(project.read("app/moved_guard.tf").contains("in module.net.names"));
}

#[test]
fn a_published_module_needs_its_call_pinned() {
    for (version, code) in [("1.4.2", "converted"), ("~> 1.2", "remote-module")] {
        let project = installed(version);
        project.write(".tfcodemod.toml", "published = [\".\"]\n");
        assert_eq!(project.codes(&[]), [format!("{code} terraform_data.host")]);
    }
}
