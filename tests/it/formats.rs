//! Each `--format`, with a key and a path that are full of special characters.

use crate::support::{Project, Ran, USERS, USERS_FROM_INPUT, in_repository, read_tree};

fn project() -> Project {
    let awkward = USERS.replace("\"ada\"", r#""a`d<b>|%0A::x\n{0}""#);
    let switch = "resource \"a\" \"b\" {\n  count = var.on ? 1 : 0\n}\n\noutput \"id\" {\n  value = a.b[0].id\n}\n";
    Project::new(&[
        ("my app,1/main.tf", &awkward),
        // Only a user would choose a key of several lines.
        ("my app,1/.tfcodemod.toml", "[key-exprs]\n\"terraform_data.user\" = \"local.users[count.index]\"\n"),
        ("other/main.tf", USERS_FROM_INPUT),
        ("other/switch.tf", switch),
        ("broken/main.tf", "a = = 1\n"),
    ])
}

#[test]
fn each_format_gives_its_snapshot() {
    let formats = ["github", "json", "markdown", "sarif", "text"];
    for format in formats {
        let ran = project().run(&["check", "--format", format]).exits(2);
        assert_eq!(ran.stderr, "error: broken/main.tf:1:5: syntax error: expected an expression\n");
        insta::with_settings!({ snapshot_path => "../../snapshots/formats", prepend_module_to_snapshot => false, omit_expression => true }, {
            insta::assert_snapshot!(format, ran.stdout.replace(env!("CARGO_PKG_VERSION"), "VERSION"));
        });
    }
    let files = read_tree(&in_repository("snapshots/formats"));
    let snapshots: Vec<&str> = files.keys().filter_map(|name| name.strip_suffix(".snap")).collect();
    assert_eq!(snapshots, formats, "a snapshot has no format");
}

#[test]
fn json_holds_keys_as_they_are_and_the_patch_of_diff() {
    let project = project();
    assert_eq!(project.keys(&["my app,1"]), ["kim", "a`d<b>|%0A::x\n{0}"]);
    let patch = project.run(&["diff"]).exits(2).says("+++ b/").stdout;
    assert_eq!(project.run(&["diff", "--format", "json"]).exits(2).json()["diff"], patch);
}

#[test]
fn statistics_count_by_codemod_and_code() {
    project()
        .run(&["check", "--statistics", "other"])
        .exits(1)
        .says("      1  count-to-for-each  left alone  input-unknown\n")
        .never_says("-->");
}

#[test]
fn refusals_are_not_buried_under_routine_rewrites() {
    let outputs: String = (0..500).map(|index| format!("output \"o{index}\" {{\n  value = a.b[0].id\n}}\n")).collect();
    let project = project();
    project.write("other/outputs.tf", outputs);
    let report = project.run(&["check", "other"]).says("501 in all").says("left alone[input-unknown]");
    assert!(report.stdout.lines().count() < 25);
    assert!(project.run(&["check", "-v", "other"]).stdout.lines().count() > 500);
}

#[test]
fn colour_follows_the_flag_and_the_environment() {
    let project = Project::new(&[("main.tf", USERS)]);
    project.run(&["diff"]).exits(0).says("+++ b/").never_says("\x1b[");
    assert!(project.run(&["diff", "--color", "always"]).stdout.contains("\x1b[7m"), "the changed words are not marked");
    Ran::of(project.command(&["check"]).env("CLICOLOR_FORCE", "1"), b"").says("\x1b[");
    Ran::of(project.command(&["check"]).env("CLICOLOR_FORCE", "1").env("NO_COLOR", "1"), b"")
        .exits(1)
        .never_says("\x1b[");
}

#[test]
fn a_closed_pipe_is_no_error() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let project = Project::new(&[("main.tf", USERS)]);
    let output = project.command(&["diff", "--format", "json"]).stdout(writer).output().unwrap();
    assert_eq!((output.status.code(), output.stderr.len()), (Some(0), 0));
}

#[test]
fn the_output_is_the_same_for_any_number_of_threads() {
    let project = Project::copy_of(&in_repository("tests/cases"));
    let with = |jobs: &str| project.run(&["diff", "-v", "-j", jobs]).all();
    let on_one_thread = with("1");
    assert!(on_one_thread.len() > 50_000);
    assert!(on_one_thread == with("7"));
}

#[cfg(unix)]
#[test]
fn no_name_of_a_folder_can_start_a_line_of_the_text_report() {
    let switch = "locals {\n  on = true\n}\nresource \"terraform_data\" \"a\" {\n  count = local.on ? 1 : 0\n}\noutput \"a\" {\n  value = terraform_data.a[0].id\n}\n";
    let project = Project::new(&[]);
    for folder in ["a\n::error::x", "b\r::error::x", "::error::x"] {
        for (name, text) in [("fixable", USERS), ("unknown", USERS_FROM_INPUT), ("broken", "a = ("), ("switch", switch)]
        {
            project.write(&format!("{folder}/{name}/main.tf"), text);
        }
    }
    for args in [&["check", "-v"][..], &["check", "nothing\n::error::x"], &["fix", "--moves-script", "s\n::error::x"]] {
        let said = project.run(args).says("::error::x").all();
        assert!(!said.split(['\n', '\r']).any(|line| line.trim_start().starts_with("::")), "{said}");
    }
}

#[test]
fn a_block_that_shifts_and_is_left_alone_does_not_count_as_converted() {
    let shifting = "resource \"terraform_data\" \"desk\" {\n  for_each = { for number, name in [\"a\", \"b\"] : name => number }\n  \
                    input    = each.value\n}\n";
    let project = Project::new(&[("main.tf", USERS), ("desks.tf", shifting)]);
    project
        .run(&["check"])
        .exits(1)
        .says("[position-remains]")
        .says("Would convert 1 block with 2 moves")
        .says("1 left alone");
}
