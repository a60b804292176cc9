//! Generated expressions have the same value, type and sensitivity in `console` before and after `legacy-syntax`.
//!
//! Each seed gives a hundred of them.

mod generator;

use super::generator::Random;
use super::seeds;
use crate::support::{Project, Ran, Root, engine_name};
use generator::{COMMON, Expressions, WITH_RESOURCES};

const PER_SEED: usize = 100;

/// `main.tf` holds each expression twice. Those of `local.old` are under an ignore comment.
fn rewritten(seed: u64, is_for_an_old_engine: bool) -> (Project, Vec<String>) {
    let expressions = Expressions { random: Random::new(seed), is_for_an_old_engine };
    let all: Vec<String> = (0..PER_SEED).map(|_| expressions.any()).collect();
    let locals = |prefix: &str| {
        let lines: String =
            all.iter().enumerate().map(|(number, text)| format!("{prefix}{number} = {text}\n")).collect();
        format!("locals {{\n{lines}}}\n")
    };
    let version = if is_for_an_old_engine { "terraform {\nrequired_version = \"< 0.15\"\n}\n" } else { WITH_RESOURCES };
    let main = format!("{COMMON}{version}# tfcodemod:ignore\n{}", locals("old"));
    let project = Project::new(&[("main.tf", &main), ("new.tf", &locals("new"))]);
    project.run(&["fix", "--only", "legacy-syntax"]).exits(0).says("Rewrote");
    assert_eq!(project.read("main.tf"), main);
    project.run(&["diff", "--only", "legacy-syntax", "--exit-code"]).exits(0);
    (project, all)
}

/// A tuple with one item for each expression. `#` stands for its number.
fn for_all(item: &str) -> String {
    let items: Vec<String> = (0..PER_SEED).map(|number| item.replace('#', &number.to_string())).collect();
    format!("[{}]", items.join(", "))
}

fn console(project: &Project, around: &str, item: &str) -> String {
    let question = format!("{around}({})\n", for_all(item));
    let mut engine = Root::at(project, ".", &[]).command(&engine_name());
    Ran::of(engine.arg("console"), question.as_bytes()).exits(0).stdout
}

#[test]
#[ignore = "needs terraform or tofu"]
fn legacy_syntax_keeps_each_value_with_its_type_and_sensitivity() {
    for seed in seeds(0..3) {
        let (project, _) = rewritten(seed, false);
        Root::at(&project, ".", &[]).apply();
        // The first shows what is sensitive, the second what it hides, and the third the types.
        let revealed = "nonsensitive(sensitive(jsonencode(local.@#)))";
        for (around, item) in [("", "[#, local.@#]"), ("", revealed), ("type", "local.@#")] {
            let [old, new] = ["old", "new"].map(|side| console(&project, around, &item.replace('@', side)));
            assert!(old.lines().count() >= PER_SEED, "{old}");
            let difference = similar::TextDiff::from_lines(&old, &new).unified_diff().context_radius(6).to_string();
            assert!(old == new, "seed {seed}:\n{difference}\n{}\n{}", project.read("main.tf"), project.read("new.tf"));
        }
    }
}

#[test]
#[ignore = "needs Terraform 0.13 as terraform-0.13"]
fn with_an_old_engine_list_and_map_keep_each_value_and_its_type() {
    let old_call = regex::Regex::new(r"\b(list|map)\(").unwrap();
    for seed in seeds(0..3) {
        let (project, all) = rewritten(seed, true);
        assert!(!old_call.is_match(&project.read("new.tf")));
        // `==` compares the types too.
        let answers = Root::at(&project, ".", &[]).value_for_an_old_engine(&for_all("local.old# == local.new#"));
        let answers: [bool; PER_SEED] = serde_json::from_value::<Vec<bool>>(answers).unwrap().try_into().unwrap();
        let different: Vec<&String> =
            all.iter().zip(answers).filter(|(_, is_same)| !is_same).map(|(text, _)| text).collect();
        assert!(different.is_empty(), "seed {seed}: {different:#?}\n{}", project.read("new.tf"));
    }
}
