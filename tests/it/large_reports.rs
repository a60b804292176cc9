//! Reports with many findings, and what GitHub asks of them.

use crate::support::{Project, Ran, USERS, USERS_FROM_INPUT};
use serde_json::Value as Json;

const SWITCH: &str = "resource \"a\" \"b\" {\n  count = var.on ? 1 : 0\n}\n";

fn add_copies(project: &Project, name: &str, text: &str, copies: usize) {
    for index in 0..copies {
        project.write(&format!("{name}{index:03}/main.tf"), text);
    }
}

fn switch_with_references(count: usize) -> String {
    let outputs: String =
        (0..count).map(|index| format!("output \"o{index}\" {{\n  value = a.b[0].id\n}}\n")).collect();
    format!("{SWITCH}{outputs}")
}

fn sarif_run(project: &Project, folder: &str) -> Json {
    let mut command = project.command(&["check", "--format", "sarif"]);
    Ran::of(command.current_dir(project.root.join(folder)), b"").json()["runs"][0].take()
}

#[test]
fn refusals_are_grouped_once_there_are_more_than_twenty() {
    let project = Project::new(&[]);
    let in_full = |args: &[&str]| project.run(args).exits(1).stdout.matches("-->").count();
    add_copies(&project, "twice", &USERS.replace("ada", "kim"), 20);
    assert_eq!(in_full(&["check"]), 20);
    add_copies(&project, "unknown", USERS_FROM_INPUT, 7);
    assert_eq!((in_full(&["check"]), in_full(&["check", "-v"])), (0, 27));

    let ran = project.run(&["check"]).says("     20 like terraform_data.user: ");
    let ran = ran.says("at: twice000/main.tf:6, twice001/main.tf:6, twice002/main.tf:6 and 17 more\n        next: ");
    let report = ran.says("      2 more, with 2 other next steps\n").stdout;
    let headings: Vec<&str> = report.lines().filter(|line| line.starts_with("left alone")).collect();
    assert_eq!(
        headings,
        ["left alone[input-unknown]: 7 findings in 7 folders", "left alone[duplicate-key]: 20 findings in 20 folders"]
    );
}

#[test]
fn many_changes_are_counted_until_they_are_written() {
    let project = Project::new(&[]);
    add_copies(&project, "users", USERS, 21);
    add_copies(&project, "null", &format!("{SWITCH}resource \"c\" \"d\" {{\n  e = a.b[0].id\n}}\n"), 22);
    let counted = project.run(&["check"]).says("[converted]:\n      1 in users000\n").says("21 in all, in 21 folders");
    counted.says("[error-becomes-null]:\n      1 in null000\n").says("22 in all").never_says("main.tf");
    let written = project.run(&["fix"]).exits(0).stdout;
    assert_eq!((written.matches("fixed[converted]").count(), written.matches(": a.b[0].id").count()), (21, 22));
}

#[test]
fn markdown_fits_a_pull_request_and_says_what_it_lacks() {
    let project = Project::new(&[("switch/main.tf", &switch_with_references(1))]);
    add_copies(&project, "users", USERS, 300);
    add_copies(&project, "unknown", USERS_FROM_INPUT, 300);
    let ran = project.run(&["check", "--format", "markdown"]).exits(1);
    let report =
        ran.says("The single moves are left out").says("- `switch`: 1 reference").says("Before merging").stdout;
    assert!((64_000..=65_536).contains(&report.len()), "{}", report.len());
    for code in ["(`converted`)", "(`input-unknown`)"] {
        let shown = report.matches(code).count();
        let notice =
            format!("\n\n{} of these 300 are left out to fit GitHub's size limit; `tfcodemod check -v`", 300 - shown);
        assert!(shown > 50 && report.contains(&notice), "{report}");
    }
    assert!(report.lines().all(|line| line.matches('`').count() % 2 == 0));
}

#[test]
fn sarif_keeps_the_most_urgent_results_that_github_takes() {
    let project = Project::new(&[("z/main.tf", USERS_FROM_INPUT)]);
    add_copies(&project, "switch", &switch_with_references(500), 50);
    let ran = project.run(&["check", "--format", "sarif"]).exits(1);
    assert!(ran.stderr.starts_with("warning: SARIF holds only the 25000 most urgent of 25001 findings"));
    let run = ran.json()["runs"][0].take();
    assert_eq!(run["results"].as_array().unwrap().len(), 25_000);
    assert_eq!(run["results"][24_999]["ruleId"], "count-to-for-each/input-unknown");
    assert_eq!(run["invocations"][0]["toolExecutionNotifications"][0]["level"], "warning");
}

#[test]
fn sarif_fingerprints_are_distinct_and_survive_moved_lines() {
    let text = format!("{SWITCH}output \"id\" {{\n  value = [a.b[0].id, a.b[0].id]\n}}\n");
    let project = Project::new(&[(".git/HEAD", ""), ("app/main.tf", &text)]);
    let fingerprints = |folder: &str| {
        let run = sarif_run(&project, folder);
        [0, 1].map(|index| run["results"][index]["partialFingerprints"]["tfcodemod/v1"].as_str().unwrap().to_owned())
    };
    // The start of the SHA-256 of `app`, `index-to-one`, `a.b` and `output.id`, with tabs between them.
    let expected = ["f6b4499a4750569ecd4f6d4850c1f97c:1", "f6b4499a4750569ecd4f6d4850c1f97c:2"];
    assert_eq!(fingerprints("."), expected);
    project.write("app/main.tf", format!("\n\n{}", text.replace("  ", "    ")));
    assert_eq!(fingerprints("app"), expected);
}

#[test]
fn github_gets_paths_from_the_root_of_the_repository() {
    let project = Project::new(&[(".git/HEAD", ""), ("envs/app/main.tf", USERS), ("envs/broken/main.tf", "a = = 1")]);
    let run = sarif_run(&project, "envs");
    let uri = |item: &Json| item["locations"][0]["physicalLocation"]["artifactLocation"]["uri"].clone();
    assert_eq!(uri(&run["results"][0]), "envs/app/main.tf");
    assert_eq!(uri(&run["invocations"][0]["toolExecutionNotifications"][0]), "envs/broken/main.tf");

    let in_envs =
        |format| Ran::of(project.command(&["check", "--format", format]).current_dir(project.root.join("envs")), b"");
    in_envs("github").says("::warning file=envs/app/main.tf,").says("::error file=envs/broken/main.tf,");
    assert_eq!(in_envs("json").json()["findings"][0]["span"]["path"], "app/main.tf");
}
