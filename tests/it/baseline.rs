//! `check --baseline` and `check --write-baseline`.

use crate::support::{Project, Ran, USERS, USERS_FROM_INPUT};
use serde_json::json;

const SWITCH: &str = "resource \"a\" \"b\" {\n  count = var.on ? 1 : 0\n}\n\noutput \"id\" {\n  value = [a.b[0].id, a.b[0].tags[\"hunter2\"]]\n}\n";
const BASELINE: &str =
    "tfcodemod baseline 1\napp\tcount-to-for-each\tterraform_data.user\t-\t1\nnet\tindex-to-one\ta.b\toutput.id\t2\n";

fn project() -> Project {
    Project::new(&[("app/main.tf", USERS), ("net/main.tf", SWITCH), ("known", BASELINE)])
}

fn check(project: &Project, args: &[&str]) -> Ran {
    project.run(&[&["check", "--baseline", "known"], args].concat())
}

fn run_in(project: &Project, folder: &str, args: &[&str]) -> Ran {
    Ran::of(project.command(args).current_dir(project.root.join(folder)), b"")
}

#[test]
fn the_file_is_sorted_and_holds_only_names_and_counts() {
    let project = project();
    project.run(&["check", "--write-baseline", "new"]).exits(0).says("Wrote 3 findings to new.");
    assert_eq!(project.read("new"), BASELINE);
    let report = check(&project, &[]).exits(0).stdout;
    assert_eq!(report, "No new findings in 2 modules.\nThe baseline excused 3 findings; no entry is stale.\n");
}

#[test]
fn only_a_new_finding_is_listed_in_every_format() {
    let project = project();
    project.write("new/main.tf", USERS_FROM_INPUT);
    for format in ["text", "markdown", "github", "sarif"] {
        let ran = check(&project, &["--format", format]).exits(1);
        ran.says("new/main.tf").says("The baseline excused 3 findings").never_says("app").never_says("a.b");
    }
    check(&project, &["--statistics"]).says("1 new finding: 0 fixable, 1 left alone.\nThe baseline excused 3");
    assert_eq!(project.codes(&["--baseline", "known"]), ["input-unknown terraform_data.user"]);
    assert_eq!(check(&project, &["--format", "json"]).json()["baseline"], json!({ "excused": 3, "stale": 0 }));
}

#[test]
fn a_finding_stays_excused_when_it_moves_or_its_code_changes() {
    let project = project();
    project.remove("net/main.tf");
    project.write("net/other.tf", format!("# Moved.\n\n{}", SWITCH.replace("  ", "\t").replace(", ", ",\n")));
    project.write("app/main.tf", USERS_FROM_INPUT);
    check(&project, &[]).exits(0).says("excused 3 findings; no entry is stale");
}

#[test]
fn one_more_repeat_is_new() {
    let project = project();
    project.replace("net/main.tf", "[a.b", "[a.b[0].arn, a.b");
    assert_eq!(project.codes(&["--baseline", "known"]), ["rewritten a.b"]);
    check(&project, &[]).says("excuses 2 like the one of `a.b`").says("take in the excused findings too");
}

#[test]
fn an_entry_is_stale_only_if_the_run_looked_for_it() {
    let project = project();
    let stale = |args: &[&str]| {
        check(&project, &[args, &["--format", "json"]].concat()).json()["baseline"]["stale"].as_u64().unwrap()
    };
    project.replace("net/main.tf", "a.b[0].id, ", "");
    check(&project, &[]).exits(0).says("excused 2 findings; 1 entry is stale");
    for args in [&["net"][..], &["n*"], &["net/main.tf"], &["--only", "index-to-one"]] {
        assert_eq!(stale(args), 1, "{args:?}");
    }
    for args in [&["app"][..], &["a*"], &["app/main.tf"], &["--skip", "index-to-one"]] {
        assert_eq!(stale(args), 0, "{args:?}");
    }
    std::fs::remove_dir_all(project.root.join("app")).unwrap();
    assert_eq!(stale(&[]), 2);
    project.write("net/main.tf", "a = = 1");
    assert_eq!(stale(&[]), 0);
}

#[test]
fn the_working_directory_does_not_matter() {
    let project = project();
    run_in(&project, "app", &["check", "..", "--write-baseline", "../new"]).exits(0);
    assert_eq!(project.read("new"), BASELINE);
    run_in(&project, "net", &["check", "--baseline", "../known"]).exits(0).says("excused 2 findings; no entry");

    // In a repository, the place of the file does not matter either.
    project.write(".git/HEAD", "");
    for file in ["inside", "../../outside"] {
        run_in(&project, "app", &["check", "..", "--write-baseline", file]).exits(0);
        assert_eq!(project.read(&format!("app/{file}")), BASELINE);
    }
    run_in(&project, "..", &["check", "project", "--baseline", "outside"]).exits(0).says("excused 3");
}

#[test]
fn crlf_and_a_byte_order_mark_read_the_same() {
    let project = project();
    project.write("known", format!("\u{feff}{}\r\n", BASELINE.replace('\n', "\r\n")));
    check(&project, &[]).exits(0).says("excused 3 findings; no entry is stale");
    project.run(&["check", "--write-baseline", "known"]).exits(0);
    assert_eq!(project.read("known"), BASELINE);
}

#[cfg(unix)]
#[test]
fn a_baseline_can_come_from_a_pipe() {
    let project = project();
    let mut command = project.command(&["check", "--baseline", "/dev/stdin"]);
    Ran::of(&mut command, BASELINE.as_bytes()).exits(0).says("excused 3 findings");
}

#[cfg(unix)]
#[test]
fn any_name_of_a_folder_can_be_read_back() {
    let project = Project::new(&[(" a\tb\n#é/main.tf", USERS)]);
    project.run(&["check", "--write-baseline", "known"]).exits(0);
    check(&project, &[]).exits(0).says("excused 1 finding;");
}

#[test]
fn a_file_that_cannot_be_used_is_an_error_that_quotes_none_of_it() {
    let project = project();
    for (text, error) in [
        ("tfcodemod baseline 2\nhunter2", "it has format version 2, and this tfcodemod reads only version 1; upgrade"),
        ("password = hunter2", "its first line is not `tfcodemod baseline 1`"),
        ("", "its first line is not"),
        ("tfcodemod baseline 1\n\n<<<<<<< hunter2\n", "line 3 is not four names and a count"),
        ("tfcodemod baseline 1\na\tb\tc\td\t-1\n", "line 2 is not"),
    ] {
        project.write("known", text);
        check(&project, &[]).exits(2).says(&format!("cannot use the baseline known: {error}")).never_says("hunter2");
    }
    project.remove("known");
    check(&project, &[]).exits(2).says("there is no such file");
    check(&project, &["--write-baseline", "new"]).exits(2).says("cannot be used with");
}

#[test]
fn nothing_is_written_over_another_file_or_after_errors() {
    let project = project();
    project.write("net/main.tf", "a = = 1");
    let before = project.tree();
    project.run(&["check", "app", "--write-baseline", "app/main.tf"]).exits(2).says("the file holds something else");
    project.run(&["check", "app", "--write-baseline", "app"]).exits(2).says("cannot write the baseline app");
    project.run(&["check", "--write-baseline", "known"]).exits(2).says("the baseline is not written");
    assert!(project.tree() == before);
}
