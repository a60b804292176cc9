//! `state mv` scripts, for deployments that cannot share `moved` blocks.

use crate::base::address::{Address, Key, Move};
use crate::model::workspace::Deployment;
use std::collections::HashSet;

/// A later run recognises a script by the line that starts with this, and then adds to it.
pub const SCRIPT_MARKER: &str = "# Written by tfcodemod for";

const FUNCTIONS: &str = include_str!("functions.sh");

fn shell_word(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

/// `root` is the folder in which to run the script.
pub fn script_header(deployment: &Deployment, root: &str) -> String {
    let name = &deployment.name;
    let workspaces = match &deployment.workspace {
        Some(workspace) => shell_word(workspace),
        // Variable files do not say which workspace they go with.
        None if name == "default" => shell_word(name),
        None => format!("'default' {}", shell_word(name)),
    };
    let (how, current) = if deployment.is_terragrunt {
        ("in that unit's folder with TERRAFORM=terragrunt", "${TF_WORKSPACE:-default}")
    } else {
        ("in that folder, initialised for that deployment's state", r#"$("${TERRAFORM:-terraform}" workspace show)"#)
    };
    let (shown_name, root) = (name.escape_debug(), root.escape_debug());
    format!(
        "#!/bin/sh\n{SCRIPT_MARKER} the deployment \"{shown_name}\" of {root}\n\
         # Run it {how}, before the next plan.\n\
         # It can be run again: what has moved already is skipped.\n\
         set -eu\n\n{FUNCTIONS}\nworkspace={current}\nrequire_workspace {workspaces}\nlist_state\n"
    )
}

/// The moves of one block, after checks that the state is no longer than the list, and holds none of `origins`.
pub fn script_lines(moves: &[Move], origins: &[Address]) -> String {
    let sources: HashSet<_> = moves.iter().map(|statement| &statement.from).collect();
    let past_the_end = moves.iter().filter_map(|statement| match statement.from.last_key()? {
        Key::Index(index) => Some(statement.from.with_last_key(Some(Key::Index(index + 1)))),
        Key::Name(_) => None,
    });
    let checks = past_the_end
        .filter(|next| !sources.contains(next))
        .map(|next| format!("require_absent {}\n", shell_word(&next.to_string())));
    let moves = moves.iter().map(|statement| {
        format!("move {} {}\n", shell_word(&statement.from.to_string()), shell_word(&statement.to.to_string()))
    });
    let applied = origins.iter().map(|origin| format!("require_moved_from {}\n", shell_word(&origin.to_string())));
    applied.chain(checks).chain(moves).collect()
}
