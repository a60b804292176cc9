//! What the real plans of `migrate` have shown, and which deployments they do not cover.

use crate::base::wording::{counted, listed};
use serde_json::{Value, json};

pub struct Proof {
    pub deployments: Vec<ProvenDeployment>,
    /// The root and the name of each deployment that a change reaches, but that was not planned.
    pub not_planned: Vec<(String, String)>,
}

pub struct ProvenDeployment {
    pub root: String,
    pub name: String,
    pub moves: usize,
    /// The changes that were pending before, each as its action and address.
    pub pending: Vec<String>,
    /// Nothing is deployed there, which may also mean that the backend is the wrong one.
    pub is_state_empty: bool,
}

impl Proof {
    pub(super) fn sentences(&self) -> Vec<String> {
        let mut sentences = Vec::new();
        for ProvenDeployment { root, name, moves, pending, is_state_empty } in &self.deployments {
            let moves = counted(*moves, "move");
            let rest = match pending.len() {
                0 => "nothing else".to_owned(),
                count => format!("{} pending before: {}", counted(count, "change"), listed(pending, 4)),
            };
            sentences.push(format!("Proved {root} ({name}): its plan holds {moves}, and {rest}."));
            if *is_state_empty {
                sentences.push(format!(
                    "The state of {root} ({name}) is empty, so that shows little; check its backend and workspace."
                ));
            }
        }
        if !self.not_planned.is_empty() {
            let names: Vec<String> = self.not_planned.iter().map(|(root, name)| format!("{root} ({name})")).collect();
            sentences.push(format!(
                "Not planned, though the change reaches them too: {}. Check each with `tfcodemod verify`, \
                 which in a Terragrunt unit needs `--engine terragrunt`.",
                names.join(", ")
            ));
        }
        sentences
    }

    pub(super) fn json(&self) -> Value {
        let proven = |own: &ProvenDeployment| {
            json!({
                "root": own.root,
                "name": own.name,
                "moves": own.moves,
                "pending": own.pending,
                "empty_state": own.is_state_empty,
            })
        };
        json!({
            "proved": self.deployments.iter().map(proven).collect::<Value>(),
            "not_planned": self.not_planned.iter().map(|(root, name)| json!({ "root": root, "name": name })).collect::<Value>(),
        })
    }
}
