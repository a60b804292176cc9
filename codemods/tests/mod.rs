//! What the framework does for any codemod.

pub mod samples;

use crate::change::Code;
use crate::driver::tests::{Run, changed_files};
use crate::driver::{Answer, Results};
use crate::load::Request;

fn only(codemods: &[&'static str]) -> Run {
    Run { request: Request { only: codemods.to_vec(), ..Request::default() }, ..Run::default() }
}

fn locals(value: &str) -> String {
    format!("locals {{\n  a = {value}\n}}\n")
}

/// Each as `codemod line:column code`.
fn findings(results: &Results) -> Vec<String> {
    let describe = |entry: &crate::report::Entry| {
        let (finding, start) = (&entry.finding, entry.location.start);
        format!("{} {}:{} {}", finding.subject.codemod.name, start.line, start.column, finding.code.name())
    };
    results.entries.iter().map(describe).collect()
}

#[test]
fn a_rewritten_expression_gets_the_brackets_that_its_place_needs() {
    for (old, new) in [
        ("either(x, y)", "x || y"),
        ("(either(x, y))", "(x || y)"),
        ("either(x, y) || z", "x || y || z"),
        ("z || either(x, y)", "z || (x || y)"),
        ("either(x, y) && z", "(x || y) && z"),
        ("!either(x, y)", "!(x || y)"),
        ("either(x, y).z", "(x || y).z"),
        ("either(x, y) ? 1 : 2", "x || y ? 1 : 2"),
        ("either(x ? y : z, x && y)", "(x ? y : z) || x && y"),
        ("{ either(x, y) = 1 }", "{ (x || y) = 1 }"),
        // The inner call is written for its old place, and the outer one then copies it to another.
        ("either(x, either(y, z))", "x || (y || z)"),
        ("lookup(either(x, y), either(x, z))", "(x || y)[x || z]"),
    ] {
        let results = only(&["sample-functions", "lookup-to-index"]).on(".", &[("main.tf", &locals(old))]);
        assert_eq!(changed_files(&results), [("main.tf".to_owned(), locals(new).as_str())], "{old}");
    }
}

#[test]
fn of_two_edits_of_one_span_the_second_is_made_on_the_result_of_the_first() {
    let text = "locals {\n  a = [outdated(1), outdated(\"old\")]\n}\n";
    let results = only(&["sample-functions", "sample-arguments"]).on(".", &[("main.tf", text)]);
    assert_eq!(changed_files(&results), [("main.tf".to_owned(), locals("[current(1), current(\"new\")]").as_str())]);
    assert_eq!(results.files[0].old_text(), Some(text));
    let expected =
        ["sample-functions 2:8 rewritten", "sample-functions 2:21 rewritten", "sample-arguments 2:21 rewritten"];
    assert_eq!(findings(&results), expected);
}

#[test]
fn a_result_that_matches_again_is_rewritten_in_the_same_run() {
    let results = only(&["sample-functions"]).on(".", &[("main.tf", &locals("ancient(1)"))]);
    assert_eq!(changed_files(&results), [("main.tf".to_owned(), locals("current(1)").as_str())]);
}

#[test]
fn a_change_that_had_to_wait_is_not_made_behind_a_reviewers_back() {
    let run = Run { answer: Some(Answer::Yes), ..only(&["sample-functions", "sample-arguments"]) };
    let results = run.on(".", &[("main.tf", &locals("outdated(\"old\")"))]);
    assert_eq!(changed_files(&results), [("main.tf".to_owned(), locals("current(\"old\")").as_str())]);
    assert_eq!(results.entries[1].finding.code, Code::OverlappingEdit);
}

#[test]
fn codemods_that_never_settle_are_named_and_change_nothing() {
    let results =
        only(&["sample-functions", "sample-arguments"]).with_problems(".", &[("main.tf", &locals("ping(\"old\")"))]);
    assert!(results.files.is_empty());
    assert!(
        results.problems[0].message.contains("sample-functions would rewrite it without end"),
        "{:?}",
        results.problems
    );
}

#[test]
fn a_change_can_rename_any_declaration_with_its_references_and_add_files() {
    let old = "variable \"old\" {\n  default = 1\n}\n\nresource \"terraform_data\" \"old\" {\n  input = var.old\n}\n\n\
               output \"id\" {\n  value = terraform_data.old.id\n}\n";
    let results = only(&["sample-rename"]).on(".", &[("main.tf", old)]);
    let new = old.replace("old", "new");
    let expected = [
        ("main.tf", new.as_str()),
        ("moved.tf", "moved {\n  from = terraform_data.old\n  to   = terraform_data.new\n}\n"),
        ("renamed.tf", "locals {\n  renamed_var = true\n}\n"),
        ("renamed_2.tf", "locals {\n  renamed_terraform_data = true\n}\n"),
    ];
    assert_eq!(changed_files(&results), expected.map(|(name, text)| (name.to_owned(), text)));
    assert_eq!(
        results.entries.iter().map(|entry| entry.address()).collect::<Vec<_>>(),
        ["var.old", "terraform_data.old"]
    );
}

#[test]
fn a_target_covers_its_block_or_all_that_a_module_declares() {
    let root = "module \"child\" {\n  source = \"./child\"\n}\n\nresource \"terraform_data\" \"a\" {\n  input = outdated(1)\n}\n";
    let child = locals("outdated(2)");
    for (target, changed) in [("module.child", "child/main.tf"), ("terraform_data.a", "main.tf")] {
        let mut run = only(&["sample-functions"]);
        run.request.targets.push(target.parse().unwrap());
        let results = run.on(".", &[("main.tf", root), ("child/main.tf", &child)]);
        assert_eq!(changed_files(&results).into_iter().map(|(name, _)| name).collect::<Vec<_>>(), [changed]);
    }
}
