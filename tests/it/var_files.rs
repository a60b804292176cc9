//! Which variable files count as evidence, and for which root.

use crate::support::{Project, Ran, USERS_FROM_INPUT, users_with_default};

const KIM: &str = "users = [\"kim\"]\n";

fn with_default() -> String {
    users_with_default(r#"["kim"]"#)
}

/// Describes each deployment that `check` finds, as `ROOT: INPUTS`.
fn deployments(project: &Project) -> Vec<String> {
    let report = project.run(&["check", "--format", "json"]).json();
    let line = |deployment: &serde_json::Value| {
        let inputs: Vec<String> = serde_json::from_value(deployment["inputs"].clone()).unwrap();
        format!("{}: {}", deployment["root"].as_str().unwrap(), inputs.join(" + "))
    };
    report["deployments"].as_array().unwrap().iter().map(line).collect()
}

#[test]
fn a_sample_that_sets_the_list_shows_an_unseen_file() {
    for sample in ["example.tfvars", "terraform.tfvars.example", "prod.auto.tfvars.tpl", "sample-env/terraform.tfvars"]
    {
        let project = Project::new(&[("main.tf", &with_default()), (sample, "users = ${jsonencode(users)}\n")]);
        project.run(&["check"]).exits(1).says("input-unknown").says(&format!("the sample {sample} sets"));
        assert_eq!(project.keys(&["--var", "users=[\"bo\"]"]), ["bo"]);
    }
}

#[test]
fn a_sample_stands_in_nobodys_way_where_a_real_file_sets_the_list_or_it_sets_something_else() {
    let beside_a_real_file =
        Project::new(&[("main.tf", USERS_FROM_INPUT), ("example.tfvars", "users = [\"x\"]\n"), ("prod.tfvars", KIM)]);
    assert_eq!(beside_a_real_file.keys(&[]), ["kim"]);
    let region = format!("{}\nvariable \"region\" {{\n  default = \"a\"\n}}\n", with_default());
    assert_eq!(Project::new(&[("main.tf", &region), ("example.tfvars", "region = \"b\"\n")]).keys(&[]), ["kim"]);
    assert_eq!(Project::new(&[("main.tf", USERS_FROM_INPUT), ("example.auto.tfvars", KIM)]).keys(&[]), ["kim"]);
}

#[test]
fn a_file_below_a_root_counts_in_an_ignored_folder_and_beside_stray_configuration() {
    let ignored = (".gitignore", "env/\nvendor/\n");
    let backend = ("env/prod/backend.tf", "terraform {\n  backend \"local\" {}\n}\n");
    let declaration = ("env/prod/variables.tf", "variable \"users\" {}\n");
    let resource = ("env/prod/extra.tf", "resource \"terraform_data\" \"a\" {}\n");
    for more in [&[ignored][..], &[backend], &[declaration], &[resource], &[ignored, backend]] {
        let project = Project::new(&[&[("main.tf", USERS_FROM_INPUT), ("env/prod/app.tfvars", KIM)], more].concat());
        assert_eq!(project.keys(&[]), ["kim"], "{more:?}");
    }
    let vendored = Project::new(&[
        ("main.tf", USERS_FROM_INPUT),
        ignored,
        ("vendor/a/main.tf", USERS_FROM_INPUT),
        ("vendor/a/a.tfvars", KIM),
    ]);
    assert_eq!(vendored.codes(&[]), ["input-unknown terraform_data.user"]);
}

#[test]
fn a_called_folder_with_a_variable_file_is_a_root_too() {
    let call = "module \"team\" {\n  source = \"../team\"\n  users  = [\"ada\"]\n}\n";
    let project =
        Project::new(&[("all/main.tf", call), ("team/main.tf", USERS_FROM_INPUT), ("team/env/prod.tfvars", KIM)]);
    assert_eq!(project.codes(&[]), ["deployments-disagree terraform_data.user"]);
    project.write("team/env/prod.tfvars", "other = 1\n");
    assert_eq!(project.keys(&[]), ["ada"]);
}

#[test]
fn a_common_file_lies_under_each_environment_though_every_variable_has_a_default() {
    let main = format!("{}\nvariable \"size\" {{\n  default = 1\n}}\n", with_default());
    let project = Project::new(&[("main.tf", &main), ("env/common.tfvars", KIM), ("env/prod.tfvars", "size = 3\n")]);
    assert_eq!(deployments(&project), [".: the defaults", ".: env/common.tfvars + env/prod.tfvars"]);
    let peers = Project::new(&[("main.tf", USERS_FROM_INPUT), ("shared.tfvars", KIM), ("prod.tfvars", KIM)]);
    assert_eq!(deployments(&peers), [".: prod.tfvars", ".: shared.tfvars"]);
}

#[test]
fn a_file_that_fits_one_root_in_full_is_not_for_a_root_that_lacks_a_variable() {
    let with_bucket = format!("{USERS_FROM_INPUT}\nvariable \"bucket\" {{}}\n");
    let project = Project::new(&[
        ("app/main.tf", USERS_FROM_INPUT),
        ("store/main.tf", &with_bucket),
        ("vars/one.tfvars", KIM),
        ("vars/two.tfvars", "users = [\"ada\"]\nbucket = \"b\"\n"),
    ]);
    assert_eq!(deployments(&project), ["app: vars/one.tfvars", "store: vars/one.tfvars", "store: vars/two.tfvars"]);
}

fn many_roots(file_name: fn(usize, &str) -> String) -> Project {
    let project = Project::new(&[]);
    for root in 0..200 {
        project.write(&format!("app-{root}/main.tf"), with_default());
        for stage in ["dev", "prod"] {
            project.write(&format!("vars/{}.tfvars", file_name(root, stage)), KIM);
        }
    }
    project
}

#[test]
fn files_in_one_shared_folder_go_to_the_roots_that_they_name() {
    let found = deployments(&many_roots(|root, stage| format!("{stage}_app-{root}")));
    assert_eq!(found.len(), 600);
    assert_eq!(found[3..6], ["app-1: the defaults", "app-1: vars/dev_app-1.tfvars", "app-1: vars/prod_app-1.tfvars"]);
}

#[test]
fn too_many_files_that_fit_every_root_are_not_guessed_at() {
    let project = many_roots(|root, stage| format!("{stage}{root}"));
    project.run(&["check"]).says("200 left alone").says("too many roots to tell whose they are");
}

#[test]
fn the_engines_argument_lists_set_variables() {
    let project =
        Project::new(&[("main.tf", USERS_FROM_INPUT), ("terraform.tfvars", KIM), ("ci.vars", "users = [\"ada\"]\n")]);
    let keys = |lists: &[(&str, &str)]| {
        let report = Ran::of(project.command(&["check", "--format", "json"]).envs(lists.iter().copied()), b"").json();
        report["findings"][0]["keys"].to_string()
    };
    assert_eq!(keys(&[("TF_CLI_ARGS_plan", "-lock=false -var 'users=[\"bo\"]'")]), r#"["bo"]"#);
    assert_eq!(
        keys(&[("TF_CLI_ARGS", "--var-file=ci.vars"), ("TF_CLI_ARGS_plan", "-var='users=[\"bo\"]'")]),
        r#"["ada"]"#
    );
    assert_eq!(keys(&[("TF_CLI_ARGS", "-var-file=of-another-root.tfvars -var other=1")]), r#"["kim"]"#);
}
