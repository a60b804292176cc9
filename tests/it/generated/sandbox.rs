//! Running the engine on a copy of an estate.

use super::require;
use crate::support::{Project, Ran, engine_name, isolated};
use serde_json::Value as Json;
use std::process::Command;

/// A private copy of the code, with one state.
pub struct Sandbox {
    pub project: Project,
    pub inputs: Vec<String>,
    pub workspace: &'static str,
}

impl Sandbox {
    pub fn command(&self, program: &str) -> Command {
        let mut command = isolated(program, &self.project.root);
        // The engine's runs are short, and would spend much of their time collecting garbage.
        command.env("TERRAFORM", engine_name()).env("TF_WORKSPACE", self.workspace).env("GOGC", "400");
        command
    }

    /// Runs `plan` or `apply`, and returns its messages or its first errors.
    pub fn call(&self, args: &[&str]) -> Result<Vec<Json>, String> {
        let ran =
            Ran::of(self.command(&engine_name()).args(args).args(["-json", "-input=false"]).args(&self.inputs), b"");
        let messages: Vec<Json> = ran.stdout.lines().filter_map(|line| serde_json::from_str(line).ok()).collect();
        if ran.succeeded() {
            return Ok(messages);
        }
        let errors = messages.iter().filter(|message| message["@level"] == "error");
        Err(errors.take(3).map(|error| describe_diagnostic(&error["diagnostic"])).collect::<String>() + &ran.stderr)
    }

    pub fn deploy(&self) -> Result<(), String> {
        let rejected = |errors: String| format!("GENERATOR FAULT: the engine rejects the tree before fix: {errors}");
        if self.project.has("modules") || self.project.has("batch.tf") {
            let ran = Ran::of(self.command(&engine_name()).args(["get", "-no-color"]), b"");
            require(ran.succeeded(), || rejected(ran.all()))?;
        }
        self.call(&["apply", "-auto-approve"]).map(drop).map_err(rejected)
    }

    /// Everything but moves that the next plan holds.
    pub fn changes(&self) -> Result<Vec<String>, String> {
        let messages = self.call(&["plan"]).map_err(|errors| format!("the plan fails: {errors}"))?;
        require(messages.iter().any(|message| message["type"] == "change_summary"), || "no plan was made".to_owned())?;
        let mut changes = Vec::new();
        let mut add = |name: &str, change: &Json| {
            let action = change["action"].as_str().unwrap();
            if action != "move" && action != "noop" {
                changes.push(format!("{action} {name}"));
            }
        };
        for message in &messages {
            if message["type"] == "planned_change" {
                add(message["change"]["resource"]["addr"].as_str().unwrap(), &message["change"]);
            } else if message["type"] == "outputs" {
                for (name, change) in message["outputs"].as_object().unwrap() {
                    add(name, change);
                }
            }
        }
        Ok(changes)
    }

    /// The next plan must hold moves only, and a new environment must still plan.
    pub fn check_plans(&self) -> Result<(), String> {
        let changes = self.changes()?;
        require(changes.is_empty(), || format!("the plan holds more than moves: {changes:?}"))?;
        let fresh = self.call(&["plan", "-state=fresh.tfstate"]);
        fresh.map(drop).map_err(|errors| format!("a new environment does not plan: {errors}"))
    }
}

fn describe_diagnostic(diagnostic: &Json) -> String {
    let (file, line) = (&diagnostic["range"]["filename"], &diagnostic["range"]["start"]["line"]);
    format!("\n  {file}:{line}: {} {}", diagnostic["summary"], diagnostic["detail"])
}
