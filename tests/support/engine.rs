//! Running Terraform or OpenTofu. `TERRAFORM` names the engine, and is `terraform` by default.

use super::process::{Ran, isolated};
use super::project::Project;
use serde_json::Value as Json;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

/// What the engine's `version` command prints.
static VERSION: LazyLock<String> =
    LazyLock::new(|| Ran::of(isolated(&engine_name(), Path::new(".")).arg("version"), b"").exits(0).stdout);

pub fn engine_name() -> String {
    std::env::var("TERRAFORM").unwrap_or("terraform".to_owned())
}

pub fn is_tofu() -> bool {
    VERSION.starts_with("OpenTofu")
}

/// Whether the engine meets a requirement such as `terraform>=1.15` or `tofu>=1.11`.
pub fn engine_is(requirement: &str) -> bool {
    let name = if is_tofu() { "tofu" } else { "terraform" };
    match requirement.split_once(">=") {
        Some((wanted @ ("terraform" | "tofu"), oldest)) => {
            wanted == name && major_and_minor(&VERSION) >= major_and_minor(oldest)
        }
        _ => panic!("{requirement:?} is neither `terraform>=VERSION` nor `tofu>=VERSION`"),
    }
}

fn major_and_minor(text: &str) -> Vec<u32> {
    text.split(|c: char| !c.is_ascii_digit()).filter_map(|part| part.parse().ok()).take(2).collect()
}

/// A root module with one set of inputs.
pub struct Root {
    pub dir: PathBuf,
    pub inputs: Vec<String>,
    pub workspace: String,
    /// More environment variables for the engine.
    pub environment: Vec<(&'static str, String)>,
}

impl Root {
    pub fn at(project: &Project, root: &str, inputs: &[&str]) -> Self {
        Self {
            dir: project.root.join(root),
            inputs: inputs.iter().map(ToString::to_string).collect(),
            workspace: "default".to_owned(),
            environment: Vec::new(),
        }
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = isolated(program, &self.dir);
        command.env("TF_WORKSPACE", &self.workspace).env("TERRAFORM", engine_name());
        command.envs(self.environment.iter().cloned());
        command
    }

    /// Runs the engine, which must succeed, and returns what it printed.
    #[track_caller]
    pub fn call(&self, args: &[&str]) -> String {
        Ran::of(self.command(&engine_name()).args(args), b"").exits(0).stdout
    }

    /// Installs the modules, and then runs the engine with this root's inputs.
    #[must_use = "check how the run ended"]
    #[track_caller]
    pub fn run_with_inputs(&self, args: &[&str]) -> Ran {
        self.call(&["get", "-update", "-no-color"]);
        Ran::of(self.command(&engine_name()).args(args).args(["-no-color", "-input=false"]).args(&self.inputs), b"")
    }

    #[track_caller]
    pub fn apply(&self) {
        self.run_with_inputs(&["apply", "-auto-approve"]).exits(0);
    }

    /// The value that the `console` of Terraform 0.13 gives an expression.
    #[track_caller]
    pub fn value_for_an_old_engine(&self, expression: &str) -> Json {
        // It mixes its warnings into the answer, so that gets a mark at each end.
        let question = format!("\"@@${{jsonencode({expression})}}@@\"\n");
        let printed = Ran::of(self.command("terraform-0.13").arg("console"), question.as_bytes()).exits(0).stdout;
        serde_json::from_str(printed.split("@@").nth(1).unwrap()).unwrap()
    }

    #[track_caller]
    pub fn create_only(&self, target: &str) {
        // OpenTofu goes on to fail on outputs that need more than the target, so the exit status says nothing.
        let ran = self.run_with_inputs(&["apply", "-auto-approve", "-target", target]);
        assert!(self.call(&["state", "list"]).contains(target), "{target} was not created:\n{}", ran.all());
    }

    /// Asserts that an unattended apply fails at the guard, and leaves the state as it was.
    #[track_caller]
    pub fn assert_stopped_by_guard(&self) {
        self.call(&["get", "-update", "-no-color"]);
        let before = self.call(&["state", "list"]);
        self.run_with_inputs(&["apply", "-auto-approve"]).exits(1).says("precondition failed").says("moved_guard.tf");
        assert_eq!(self.call(&["state", "list"]), before);
    }

    /// Makes a plan, which must succeed.
    #[track_caller]
    pub fn plan(&self) -> Plan {
        self.run_with_inputs(&["plan", "-out=plan.bin"]).exits(0);
        Plan(serde_json::from_str(&self.call(&["show", "-json", "plan.bin"])).unwrap())
    }
}

/// A plan, as `show -json` prints it.
pub struct Plan(pub Json);

impl Plan {
    fn resources(&self) -> impl Iterator<Item = &Json> {
        self.0["resource_changes"].as_array().into_iter().flatten()
    }

    /// Describes each change, as in `delete terraform_data.a["x"]` or `update output.ids`. A move is no change.
    pub fn changes(&self) -> Vec<String> {
        let mut changes = Vec::new();
        let mut add = |address: &str, change: &Json| {
            let actions: Vec<String> = serde_json::from_value(change["actions"].clone()).unwrap();
            if actions != ["no-op"] {
                changes.push(format!("{} {address}", actions.join("+")));
            }
        };
        for resource in self.resources() {
            add(resource["address"].as_str().unwrap(), &resource["change"]);
        }
        for (name, change) in self.0["output_changes"].as_object().into_iter().flatten() {
            add(&format!("output.{name}"), change);
        }
        changes
    }

    pub fn moves(&self) -> usize {
        self.resources().filter(|resource| resource["previous_address"].is_string()).count()
    }

    #[track_caller]
    pub fn assert_no_changes(&self) {
        assert_eq!(self.changes(), Vec::<String>::new(), "the plan holds more than moves");
    }

    #[track_caller]
    pub fn assert_only_moves(&self, count: usize) {
        self.assert_no_changes();
        assert_eq!(self.moves(), count, "the number of moves");
    }
}
