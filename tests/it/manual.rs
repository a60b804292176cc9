//! The manual says what the program does.

use crate::support::{Project, in_repository};

fn page(path: &str) -> String {
    std::fs::read_to_string(in_repository(path)).unwrap().replace("\r\n", "\n")
}

fn code_blocks<'a>(page: &'a str, language: &'a str) -> impl Iterator<Item = &'a str> {
    page.split("```").skip(1).step_by(2).filter_map(move |block| block.strip_prefix(language)?.strip_prefix('\n'))
}

#[test]
fn the_readme_shows_the_real_output_of_its_example() {
    let readme = page("README.md");
    assert!(readme.contains("cargo run -q -- diff examples/subnets\n"));
    let project = Project::new(&[("examples/subnets/main.tf", &page("examples/subnets/main.tf"))]);
    let ran = project.run(&["diff", "examples/subnets"]).exits(0);
    let trimmed = |text: &str| text.trim().lines().map(str::trim_end).collect::<Vec<_>>().join("\n");
    assert_eq!(trimmed(code_blocks(&readme, "diff").next().unwrap()), trimmed(&ran.stdout));
    assert_eq!(trimmed(code_blocks(&readme, "text").next().unwrap()), trimmed(&ran.stderr));
}

#[test]
fn every_codemod_and_code_has_a_page() {
    let project = Project::new(&[]);
    let list = project.run(&["explain"]).exits(0).stdout;
    let names: Vec<&str> = list.lines().filter_map(|line| line.strip_prefix("  ")?.split(' ').next()).collect();
    assert!(names.len() > 30);
    for name in names {
        assert!(project.run(&["explain", name]).exits(0).stdout.starts_with(&format!("# {name}\n\n")), "{name}");
    }
    project.run(&["explain", "need-state"]).exits(2).says("did you mean `needs-state`?");
}

#[test]
fn every_flag_is_in_the_manual() {
    let (project, manual) = (
        Project::new(&[]),
        ["commands", "verify", "adoption", "migrate"].map(|name| page(&format!("docs/{name}.md"))).concat(),
    );
    for command in ["check", "diff", "fix", "migrate", "moves", "rename", "verify"] {
        let help = project.run(&[command, "--help"]).exits(0).says("Examples:").stdout;
        let flags: Vec<&str> =
            help.split_whitespace().filter(|word| word.starts_with("--") && word.len() > 2).collect();
        assert!(flags.contains(&"--color"), "no flags were found in:\n{help}");
        for flag in flags {
            assert!(manual.contains(flag), "the manual lacks {flag}");
        }
    }
}

#[test]
fn the_sample_configuration_is_valid() {
    let project = Project::new(&[
        ("stacks/network/main.tf", ""),
        ("stacks/network/env/dev.tfvars", ""),
        ("stacks/network/prod.json", r#"{"format_version": "1.0"}"#),
    ]);
    project.write(".tfcodemod.toml", code_blocks(&page("docs/config.md"), "toml").next().unwrap());
    project.run(&["check", "-v"]).exits(0).says("stacks/network (prod)");
}

#[test]
fn version_and_completions_are_printed() {
    let project = Project::new(&[]);
    project.run(&["--version"]).exits(0).says(env!("CARGO_PKG_VERSION"));
    project.run(&["completions", "bash"]).exits(0).says("--moves-script");
}
