//! Whole runs on repositories in memory.

use super::{Answer, Driver, Proposal, Results, Reviewer};
use crate::base::paths::relative;
use crate::files::MemoryFiles;
use crate::load::{Environment, Request, Silent};
use std::path::Path;

const REPOSITORY: &str = "/only/in/memory";

const COUNTED: &str = r#"variable "names" {
  type = list(string)
}

resource "terraform_data" "user" {
  count = length(var.names)
  input = var.names[count.index]
}
"#;

const KEYED: &str = r#"variable "names" {
  type = list(string)
}

resource "terraform_data" "user" {
  for_each = toset(var.names)
  input    = each.value
}
"#;

const MOVED: &str = r#"moved {
  from = terraform_data.user[0]
  to   = terraform_data.user["ann"]
}

moved {
  from = terraform_data.user[1]
  to   = terraform_data.user["bob"]
}
"#;

impl Reviewer for Answer {
    fn ask(&self, _: &Proposal) -> anyhow::Result<Answer> {
        Ok(*self)
    }
}

#[derive(Default)]
pub struct Run {
    pub request: Request,
    pub environment: Environment,
    pub answer: Option<Answer>,
    pub stdin: &'static str,
}

impl Run {
    pub fn on(self, path: &str, files: &[(&str, &str)]) -> Results {
        let results = self.with_problems(path, files);
        assert_eq!(results.problems, []);
        results
    }

    pub fn with_problems(self, path: &str, files: &[(&str, &str)]) -> Results {
        let driver = Driver {
            request: &Request { paths: vec![path.into()], no_guard: true, ..self.request },
            fs: &MemoryFiles::new(Path::new(REPOSITORY), files),
            cwd: Path::new(REPOSITORY),
            environment: &self.environment,
            progress: &Silent,
            reviewer: self.answer.as_ref().map(|answer| answer as &dyn Reviewer),
            prover: None,
        };
        driver.run(&mut self.stdin.as_bytes()).unwrap()
    }
}

/// Each file that would be written, with its new text.
pub fn changed_files(results: &Results) -> Vec<(String, &str)> {
    results.files.iter().map(|file| (relative(&file.path, Path::new(REPOSITORY)), file.new.as_str())).collect()
}

fn assert_converts_app(results: &Results) {
    assert_eq!(changed_files(results), [("app/main.tf".to_owned(), KEYED), ("app/moved.tf".to_owned(), MOVED)]);
}

const APP: (&str, &str) = ("app/main.tf", COUNTED);
const NAMES: (&str, &str) = ("app/terraform.tfvars", r#"names = ["ann", "bob"]"#);

#[test]
fn a_repository_in_memory_is_planned() {
    let ignored = [(".gitignore", "vendor/\n"), ("vendor/main.tf", COUNTED), ("vendor/terraform.tfvars", NAMES.1)];
    let files = [&[(".git/HEAD", ""), APP, NAMES], &ignored[..]].concat();
    for path in [".", "app", "a*", "**/app", "app/main.tf"] {
        assert_converts_app(&Run::default().on(path, &files));
    }
}

#[test]
fn terragrunt_and_its_functions_read_from_memory() {
    let unit = "terraform {\n  source = \"../app\"\n}\ninputs = { names = jsondecode(file(\"names.json\")) }\n";
    let files = [APP, ("live/terragrunt.hcl", unit), ("live/names.json", r#"["ann", "bob"]"#)];
    assert_converts_app(&Run::default().on(".", &files));
}

#[test]
fn the_environment_is_the_one_handed_in() {
    let environment = Environment::new([("TF_VAR_names".into(), r#"["ann", "bob"]"#.into())]);
    assert_converts_app(&Run { environment, ..Run::default() }.on(".", &[APP]));
}

#[test]
fn stdin_is_the_one_handed_in() {
    let stdin = r#"{"version": 4, "resources": [{"mode": "managed", "type": "terraform_data", "name": "user",
        "instances": [{"index_key": 0, "attributes": {"input": "ann"}}, {"index_key": 1, "attributes": {"input": "bob"}}]
    }]}"#;
    let request = Request { state: Some("-".into()), ..Request::default() };
    assert_converts_app(&Run { request, stdin, ..Run::default() }.on(".", &[APP]));
}

#[test]
fn the_reviewer_decides() {
    assert_converts_app(&Run { answer: Some(Answer::Yes), ..Run::default() }.on(".", &[APP, NAMES]));
    assert!(Run { answer: Some(Answer::No), ..Run::default() }.on(".", &[APP, NAMES]).files.is_empty());
}

#[test]
fn the_nearest_config_says_which_triggers_count() {
    let for_each_only = (".tfcodemod.toml", r#"only = ["stable-keys"]"#);
    assert!(Run::default().on(".", &[for_each_only, APP, NAMES]).files.is_empty());
    assert_converts_app(&Run::default().on(".", &[for_each_only, ("app/.tfcodemod.toml", ""), APP, NAMES]));
}
