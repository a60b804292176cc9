//! What is known of a Terragrunt unit, and what is not.

use crate::support::{Project, USERS_FROM_INPUT, users_from};

const NOT_EVALUATED: [&str; 1] = ["not-evaluated terraform_data.user"];
const OVERRIDDEN: [&str; 1] = ["overridden terraform_data.user"];
const UNSEEN: [&str; 1] = ["unreadable-input terraform_data.user"];
const DISAGREE: [&str; 1] = ["deployments-disagree terraform_data.user"];

/// The unit `live` deploys `users` with one user. `settings` go into its `terraform` block.
fn unit(settings: &str, more: &str) -> Project {
    let unit =
        format!("terraform {{\nsource = \"../users\"\n{settings}\n}}\ninputs = {{ users = [\"kim\"] }}\n{more}\n");
    Project::new(&[(".git/HEAD", ""), ("users/main.tf", USERS_FROM_INPUT), ("live/terragrunt.hcl", &unit)])
}

fn extra(body: &str) -> String {
    format!("extra_arguments \"a\" {{\ncommands = get_terraform_commands_that_need_vars()\n{body}\n}}")
}

fn hook(command: &str) -> String {
    format!("before_hook \"a\" {{\ncommands = [\"plan\"]\nexecute = {command}\n}}")
}

fn generate(path: &str, contents: &str) -> String {
    format!("generate \"a\" {{\npath = \"{path}\"\nif_exists = \"overwrite\"\ncontents = <<-EOT\n{contents}\nEOT\n}}")
}

#[test]
fn harmless_settings_leave_the_inputs_known() {
    for settings in [
        extra("arguments = [\"-lock-timeout=${get_env(\"WAIT\")}\", \"-parallelism\", \"2\", \"--no-color\"]"),
        extra("arguments = [\"-var\", \"region=${get_env(\"REGION\")}\"]"),
        extra("env_vars = { AWS_PROFILE = get_env(\"PROFILE\"), TF_LOG = \"info\", TF_VAR_region = \"a\" }"),
        "extra_arguments \"a\" {\ncommands = [\"init\"]\narguments = split(\" \", get_env(\"A\"))\n}".to_owned(),
        hook("[\"echo\", get_env(\"A\")]"),
        hook("[\"tflint\"]"),
        hook("[\"bash\", \"-c\", \"echo start && terraform validate\"]"),
        hook("[\"./prepare.sh\"]\nif = false"),
        "exclude_from_copy = [\"**/*.md\"]\ninclude_in_copy = [\".tflint.hcl\"]".to_owned(),
    ] {
        assert_eq!(unit(&settings, "").keys(&[]), ["kim"], "{settings}");
    }
}

#[test]
fn harmless_blocks_leave_the_inputs_known() {
    let provider = "provider \"aws\" {\n  region = \"${get_env(\"REGION\")}\"\n  ${get_env(\"MORE\")}\n}";
    for more in [
        "dependency \"a\" {\nconfig_path = \"../a\"\n}\ndependencies {\npaths = []\n}".to_owned(),
        "retry_max_attempts = 3\nprevent_destroy = true\nterraform_binary = \"tofu\"\nerrors {\n}".to_owned(),
        "remote_state {\nbackend = \"s3\"\nconfig = { key = get_env(\"A\") }\ngenerate = { path = \"b.tf\" }\n}"
            .to_owned(),
        "locals {\nrevision = run_cmd(\"--terragrunt-quiet\", \"git\", \"rev-parse\", \"HEAD\")\n}".to_owned(),
        generate("provider.tf", provider),
        generate("any_override.tf", provider),
        generate(
            "provider.tf",
            &format!("  %{{ for a in split(\",\", get_env(\"A\")) ~}}\n{provider}\n  %{{ endfor ~}}"),
        ),
        generate("region.auto.tfvars", "region = \"${get_env(\"REGION\")}\""),
        generate("a.auto.tfvars", "users = []").replace("path =", "disable = true\npath ="),
    ] {
        assert_eq!(unit("", &more).keys(&[]), ["kim"], "{more}");
    }
}

#[test]
fn what_may_set_the_variable_is_named() {
    let locals = "locals {\nflags = [\"-var-file=a.tfvars\"]\nname = \"TF_VAR_users\"\n}";
    for body in [
        "arguments = local.flags",
        "arguments = [join(\"\", [\"-v\", \"ar\"]), \"users=[]\"]",
        "arguments = [get_env(\"A\")]",
        "arguments = [\"-brand-new\"]",
        "env_vars = { (local.name) = \"[]\" }",
        "env_vars = { TF_CLI_ARGS_plan = \"a\" }",
        "optional_var_files = [\"a.tfvars\"]",
    ] {
        let project = unit(&extra(body), locals);
        assert_eq!(project.codes(&[]), NOT_EVALUATED, "{body}");
        project.run(&["check"]).says("`extra_arguments \"a\"`");
        project.write("users/main.tf", users_from("[\"ada\"]"));
        assert_eq!(project.keys(&[]), ["ada"]);
    }
    for contents in ["users = []", "%{if get_env(\"A\") == \"\"}# none%{else}users = []%{endif}"] {
        assert_eq!(unit("", &generate("a.auto.tfvars", contents)).codes(&[]), NOT_EVALUATED, "{contents}");
    }
}

#[test]
fn what_may_write_any_file_is_named_and_stops_even_a_fixed_list() {
    for (settings, more, named) in [
        (hook("[\"cp\", \"a\", \"override.tf\"]"), String::new(), "`before_hook \"a\"`"),
        (hook("[\"sh\", \"-c\", \"echo a > b.tf\"]"), String::new(), "`before_hook \"a\"`"),
        ("brand_new = true".to_owned(), String::new(), "`brand_new`"),
        (String::new(), "engine {\n}".to_owned(), "`engine`"),
        (String::new(), "terraform_binary = \"./wrapper\"".to_owned(), "`terraform_binary`"),
        (String::new(), "locals {\nunused = run_cmd(\"./write\")\n}".to_owned(), "`run_cmd`"),
        (String::new(), "generate = jsondecode(get_env(\"A\"))".to_owned(), "`generate`"),
        (String::new(), generate("a.tf", "${get_env(\"A\")}"), "`generate \"a\"`"),
        (String::new(), generate("provider_override.tf", "locals {\nusers = []\n}"), "provider_override.tf"),
        (String::new(), generate("main.tofu", ""), "main.tofu"),
        (String::new(), "remote_state = { generate = { path = \"main.tf\" } }".to_owned(), "main.tf"),
        ("exclude_from_copy = [\"moved*\"]".to_owned(), String::new(), "moved.tf"),
    ] {
        let project = unit(&settings, &more);
        project.write("users/main.tf", users_from("[\"ada\"]"));
        assert_eq!(project.codes(&[]), OVERRIDDEN, "{settings}{more}");
        project.run(&["check"]).says(named);
    }
}

#[test]
fn generate_as_an_attribute_is_read_like_the_block() {
    let project = unit("", "locals {\nall = read_terragrunt_config(\"../all.hcl\")\n}\ngenerate = local.all.generate");
    project.write("all.hcl", generate("provider.tf", "provider \"a\" {\nb = \"${get_env(\"B\")}\"\n}"));
    assert_eq!(project.keys(&[]), ["kim"]);
    project.write("all.hcl", generate("a.auto.tfvars", "users = []"));
    assert_eq!(project.codes(&[]), NOT_EVALUATED);
}

#[test]
fn only_an_exposed_include_can_be_read() {
    let project = unit("", "include \"root\" {\npath = \"../root.hcl\"\n}");
    project.write("root.hcl", "locals {\nusers = [\"ada\"]\n}\n");
    project.replace("live/terragrunt.hcl", "[\"kim\"]", "try(include.root.locals.users, [\"kim\"])");
    assert_eq!(project.keys(&[]), ["kim"]);
    project.replace("live/terragrunt.hcl", "path =", "expose = true\npath =");
    assert_eq!(project.keys(&[]), ["ada"]);
}

#[test]
fn a_source_is_followed_in_each_spelling() {
    let spelled = |source: &str| {
        let project = unit("", "");
        project.replace("live/terragrunt.hcl", "../users", source);
        project.replace("users/main.tf", "list(string)", "list(string)\n  default = [\"ada\"]");
        project
    };
    for source in ["file://${get_repo_root()}/users", "file://localhost${get_repo_root()}//users", "file::../users"] {
        assert_eq!(spelled(source).keys(&[]), ["kim"], "{source}");
    }
    for source in ["${get_repo_root()}/${get_env(\"A\")}", "../us${get_env(\"A\")}", "git::ssh://host/users.git?ref=a"]
    {
        assert_eq!(spelled(source).codes(&[]), UNSEEN, "{source}");
    }
}

#[test]
fn a_generated_module_call_is_a_caller() {
    let project = unit("", "");
    project
        .write("other/terragrunt.hcl", generate("main.tf", "module \"a\" {\nsource = \"${get_repo_root()}/users\"\n}"));
    assert_eq!(project.codes(&[]), UNSEEN);
}

#[test]
fn a_unit_may_write_over_a_called_module() {
    let project = unit("", &generate("inner/override.tf", "locals {\nusers = []\n}"));
    project.write("users/main.tf", "module \"inner\" {\n  source = \"./inner\"\n}\n");
    project.write("users/inner/main.tf", users_from("[\"ada\"]"));
    assert_eq!(project.codes(&[]), OVERRIDDEN);
}

#[test]
fn a_file_counts_only_if_it_is_surely_in_the_copy() {
    let reading = |settings: &str, list: &str| {
        let project = unit(settings, "");
        project.write("users/main.tf", users_from(list));
        for name in ["users/items/a.json", "users/.hidden/a.json", "outside.json"] {
            project.write(name, "[\"ada\"]");
        }
        project
    };
    let file = |name: &str| format!("try(jsondecode(file(\"${{path.module}}/{name}\")), [\"none\"])");
    let names = |pattern: &str| format!("sort(fileset(path.module, \"{pattern}\"))");
    assert_eq!(reading("", &names("items/*.json")).keys(&[]), ["items/a.json"]);
    assert_eq!(reading("include_in_copy = [\".hidden\"]", &file(".hidden/a.json")).keys(&[]), ["ada"]);
    for (settings, list) in [
        ("", names("items/*")),
        ("", names("*/a.json")),
        ("", file(".hidden/a.json")),
        ("", file("../outside.json")),
        ("", file("../users/items/a.json")),
        ("exclude_from_copy = [\"items\"]", file("items/a.json")),
        ("exclude_from_copy = [\"**/a.*\"]", names("items/*.json")),
    ] {
        assert_eq!(reading(settings, &list).codes(&[]), NOT_EVALUATED, "{settings} {list}");
    }
    let project = reading("", &file("../outside.json"));
    project.replace("live/terragrunt.hcl", "../users", "..//users");
    assert_eq!(project.keys(&[]), ["ada"]);
}

#[test]
fn a_variable_file_counts_only_if_it_is_surely_in_the_copy() {
    for (settings, name) in [
        ("", "users/.a.auto.tfvars"),
        ("", "live/.a.auto.tfvars"),
        ("exclude_from_copy = [\"*.tfvars\"]", "users/terraform.tfvars"),
    ] {
        let project = unit(settings, "");
        project.write(name, "users = [\"ada\"]\n");
        assert_eq!(project.codes(&[]), NOT_EVALUATED, "{name}");
    }
}

/// The stack `live` makes a unit from `units/users`, whose list is `users`.
fn stack(users: &str, more: &str) -> Project {
    let unit = format!("terraform {{\nsource = \"${{get_repo_root()}}/users\"\n}}\ninputs = {{ users = {users} }}\n");
    let stack = format!("unit \"a\" {{\nsource = \"../units/users\"\npath = \"a\"\n{more}\n}}\n");
    Project::new(&[
        (".git/HEAD", ""),
        ("users/main.tf", USERS_FROM_INPUT),
        ("units/users/terragrunt.hcl", &unit),
        ("live/terragrunt.stack.hcl", &stack),
    ])
}

#[test]
fn a_unit_of_a_stack_is_evaluated_where_it_is_generated() {
    let project = stack("concat(values.users, [basename(get_terragrunt_dir())])", "values = { users = [\"kim\"] }");
    project.write("live/.terragrunt-stack/a/main.tf", users_from("[\"stale\"]"));
    assert_eq!(project.keys(&[]), ["kim", "a"]);
    project.write("units/users/terraform.tfvars", "users = [\"ada\"]\n");
    assert_eq!(project.keys(&[]), ["ada"]);

    let project = stack("read_terragrunt_config(find_in_parent_folders(\"staff.hcl\")).locals.users", "");
    project.write("live/staff.hcl", "locals {\nusers = [\"kim\"]\n}\n");
    assert_eq!(project.keys(&[]), ["kim"]);
    // Now the original can run too.
    project.write("staff.hcl", "locals {\nusers = [\"ada\"]\n}\n");
    assert_eq!(project.codes(&[]), DISAGREE);
}

#[test]
fn a_stack_passes_values_through_another() {
    let project = stack("values.users", "values = { users = values.staff }");
    project.replace("live/terragrunt.stack.hcl", "..", "${get_repo_root()}");
    let outer = "stack \"b\" {\nsource = \"../live\"\npath = \"b\"\nvalues = { staff = [\"kim\"] }\n}\n";
    project.write("prod/terragrunt.stack.hcl", outer);
    assert_eq!(project.keys(&[]), ["kim"]);
}

#[test]
fn a_stack_that_we_cannot_follow_is_an_unseen_caller() {
    let circle = "stack \"a\" {\nsource = \"${get_repo_root()}/prod\"\npath = \"a\"\n}\n";
    for text in [
        "unit \"a\" {\nsource = \"git::ssh://host/a.git//units/a\"\npath = \"a\"\n}\n",
        "unit \"a\" {\nsource = \"../units/users\"\npath = get_env(\"A\")\n}\n",
        "include \"a\" {\npath = \"a.hcl\"\n}\n",
        "unit {",
        &circle.repeat(3),
    ] {
        let project = stack("values.users", "values = { users = [\"kim\"] }");
        project.write("prod/terragrunt.stack.hcl", text);
        assert_eq!(project.codes(&[]), UNSEEN, "{text}");
    }
}

#[test]
fn a_stack_may_generate_a_unit_among_other_files() {
    let project = stack("values.users", "values = { users = [\"kim\"] }\nno_dot_terragrunt_stack = true");
    assert_eq!(project.keys(&[]), ["kim"]);
    project.write("live/a/more.auto.tfvars", "users = [\"ada\"]\n");
    assert_eq!(project.codes(&[]), OVERRIDDEN);
    project.write("live/a/terragrunt.hcl", project.read("units/users/terragrunt.hcl"));
    assert_eq!(project.keys(&[]), ["ada"]);
}

#[test]
fn the_json_file_wins_over_the_native_one() {
    let project = unit("", "");
    project.write("live/terragrunt.hcl.json", r#"{"terraform": {"source": "../users"}, "inputs": {"users": []}}"#);
    assert_eq!(project.codes(&[]), NOT_EVALUATED);
}

#[test]
fn an_item_that_looks_like_a_template_is_unknown() {
    let project = unit("", "");
    project.replace("live/terragrunt.hcl", "kim", "$${kim}");
    assert_eq!(project.codes(&[]), NOT_EVALUATED);
}

#[test]
fn a_unit_that_its_neighbour_includes_still_counts() {
    let project = unit("", "");
    project.write(
        "prod/terragrunt.hcl",
        "include {\npath = \"../live/terragrunt.hcl\"\n}\ninputs = { users = [\"ada\"] }\n",
    );
    assert_eq!(project.codes(&[]), DISAGREE);
}
