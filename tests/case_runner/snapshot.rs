//! The snapshot test of a case, which needs no engine. `INSTA_UPDATE=always cargo test NAME` writes a snapshot anew.

use crate::case::{self, Case};
use crate::rewrite::Rewrite;
use crate::states;
use crate::support::{in_repository, read_tree};
use similar::TextDiff;

pub fn compare(case: &Case) {
    let project = case.before();
    let args = states::expand_args(case, &project, |export| states::recorded(case, export));
    let rewrite = Rewrite::run(case, &project, &args);
    let diff_and_report = match &rewrite.preview {
        Some(preview) => preview.all(),
        None => diff_of(&rewrite) + &rewrite.ran.all(),
    };
    let (codemod, name) = case.name.split_once('/').unwrap();
    insta::with_settings!({
        snapshot_path => in_repository("snapshots").join(codemod),
        prepend_module_to_snapshot => false,
        omit_expression => true,
        description => &case.about,
    }, {
        insta::assert_snapshot!(name, diff_and_report.replace('\r', "␍"));
    });
    rewrite.check(case);
}

/// Shows what a command wrote, for one that prints no diff of its own.
fn diff_of(rewrite: &Rewrite) -> String {
    let mut patch = String::new();
    for (name, new) in &rewrite.after {
        let (old_name, old) = match rewrite.before.get(name) {
            Some(old) => (format!("a/{name}"), str::from_utf8(old).unwrap()),
            None => ("/dev/null".to_owned(), ""),
        };
        let diff = TextDiff::from_lines(old, str::from_utf8(new).unwrap());
        patch += &diff.unified_diff().header(&old_name, &format!("b/{name}")).to_string();
    }
    if !patch.is_empty() {
        patch.push('\n');
    }
    patch
}

/// A snapshot that outlives its case would never be compared again.
pub fn assert_each_has_a_case() {
    let cases = case::names();
    let mut orphans = Vec::new();
    for file in read_tree(&in_repository("snapshots")).into_keys() {
        let Some(name) = file.strip_suffix(".snap") else { continue };
        let belongs_to_another_test = name == "evaluator" || name.starts_with("formats/");
        if !belongs_to_another_test && !cases.iter().any(|case| case == name) {
            orphans.push(file);
        }
    }
    assert!(orphans.is_empty(), "these snapshots have no case in tests/cases: {orphans:?}");
}
