//! Tests judged by a real plan. `TERRAFORM` names the engine, and is `terraform` by default.

mod blast;
mod cases;
#[cfg(target_os = "linux")]
mod faults;
mod guard;
mod moves;
mod scripts;
mod terragrunt;
mod verify;

use crate::project::{Project, Ran, isolated};
use serde_json::Value as Json;
use std::path::PathBuf;
use std::process::Command;

pub fn engine_name() -> String {
    std::env::var("TERRAFORM").unwrap_or("terraform".to_owned())
}

/// Whether the engine is the one that `needs` names, as in `terraform>=1.15` or `tofu>=1.11`.
pub fn engine_is(needs: &str) -> bool {
    let (name, floor) = needs.split_once(">=").unwrap();
    let printed = Ran::of(isolated(&engine_name(), std::path::Path::new(".")).arg("version"), b"").exits(0).stdout;
    let numbers = |text: &str| {
        text.split(|c: char| !c.is_ascii_digit()).filter_map(|part| part.parse().ok()).take(2).collect::<Vec<u32>>()
    };
    printed.starts_with("OpenTofu") == (name == "tofu") && numbers(&printed) >= numbers(floor)
}

/// A root module with one set of inputs.
pub struct Root {
    pub dir: PathBuf,
    pub inputs: Vec<String>,
    pub workspace: String,
}

pub struct Plan(pub Json);

impl Root {
    pub fn at(project: &Project, root: &str, inputs: &[&str]) -> Self {
        Self {
            dir: project.root.join(root),
            inputs: inputs.iter().map(ToString::to_string).collect(),
            workspace: "default".to_owned(),
        }
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = isolated(program, &self.dir);
        command.env("TF_WORKSPACE", &self.workspace).env("TERRAFORM", engine_name());
        command
    }

    #[track_caller]
    pub fn call(&self, args: &[&str]) -> String {
        Ran::of(self.command(&engine_name()).args(args), b"").exits(0).stdout
    }

    #[track_caller]
    fn with_inputs(&self, args: &[&str]) {
        self.call(&["get", "-update", "-no-color"]);
        let inputs = self.inputs.iter().map(String::as_str);
        self.call(&args.iter().copied().chain(["-no-color", "-input=false"]).chain(inputs).collect::<Vec<_>>());
    }

    #[track_caller]
    pub fn apply(&self) {
        self.with_inputs(&["apply", "-auto-approve"]);
    }

    /// Judged by the state, since OpenTofu goes on to fail on outputs that need more than the target.
    #[track_caller]
    pub fn create_only(&self, target: &str) {
        self.call(&["get", "-no-color"]);
        Ran::of(
            self.command(&engine_name()).args(["apply", "-auto-approve", "-target", target]).args(&self.inputs),
            b"",
        );
        assert!(self.call(&["state", "list"]).contains(target), "{target} was not created");
    }

    /// An apply that asks nobody must fail at the guard, with the state as it was.
    #[track_caller]
    pub fn assert_stopped_by_guard(&self) {
        self.call(&["get", "-update", "-no-color"]);
        let before = self.call(&["state", "list"]);
        let mut apply = self.command(&engine_name());
        let ran = Ran::of(apply.args(["apply", "-auto-approve", "-no-color", "-input=false"]).args(&self.inputs), b"");
        ran.exits(1).says("precondition failed").says("moved_guard.tf");
        assert_eq!(self.call(&["state", "list"]), before);
    }

    #[track_caller]
    pub fn plan(&self) -> Plan {
        self.with_inputs(&["plan", "-out=plan.bin"]);
        Plan(serde_json::from_str(&self.call(&["show", "-json", "plan.bin"])).unwrap())
    }
}

impl Plan {
    fn resources(&self) -> impl Iterator<Item = &Json> {
        self.0["resource_changes"].as_array().into_iter().flatten()
    }

    /// Such as `delete terraform_data.a["x"]` and `update output.ids`.
    pub fn changes(&self) -> Vec<String> {
        let resources =
            self.resources().map(|resource| (resource["address"].as_str().unwrap().to_owned(), &resource["change"]));
        let outputs = self.0["output_changes"]
            .as_object()
            .into_iter()
            .flatten()
            .map(|(name, change)| (format!("output.{name}"), change));
        let actions =
            |change: &Json| serde_json::from_value::<Vec<String>>(change["actions"].clone()).unwrap().join("+");
        resources
            .chain(outputs)
            .map(|(address, change)| format!("{} {address}", actions(change)))
            .filter(|line| !line.starts_with("no-op"))
            .collect()
    }

    pub fn moves(&self) -> usize {
        self.resources().filter(|resource| resource["previous_address"].is_string()).count()
    }

    #[track_caller]
    pub fn assert_only_moves(&self, count: usize) {
        assert_eq!((self.changes(), self.moves()), (Vec::new(), count));
    }
}
