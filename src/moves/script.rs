//! `state mv` scripts, for deployments that cannot share `moved` blocks.

use crate::base::address::{Address, Key, Move};
use crate::model::workspace::Deployment;
use std::collections::HashSet;

/// A later run recognises a script by the line that starts with this, and then adds to it.
pub const SCRIPT_MARKER: &str = "# Written by tfcodemod for";

/// An earlier script keeps the functions that it was written with, so [`script_lines`] may call only those that every
/// released version defines.
const FUNCTIONS: &str = include_str!("functions.sh");
/// This comes with its call, so that it can be added to a script of any version.
const LINEAGE_FUNCTION: &str = include_str!("lineage.sh");
const LINEAGE_CALL: &str = "require_lineage ";
/// The last line of every header. Nothing has been moved before it.
const END_OF_HEADER: &str = "\nlist_state\n";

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
         set -eu\n\n{FUNCTIONS}\nworkspace={current}\nrequire_workspace {workspaces}{END_OF_HEADER}"
    )
}

/// The script with a check that the state has this lineage. Returns `None` if it already checks for another.
pub fn with_lineage_check(script: &str, lineage: &str) -> Option<String> {
    if !is_comparable(lineage) {
        return Some(script.to_owned());
    }
    let call = format!("{LINEAGE_CALL}{}", shell_word(lineage));
    if let Some(earlier) = script.lines().find(|line| line.starts_with(LINEAGE_CALL)) {
        return if earlier == call { Some(script.to_owned()) } else { None };
    }
    let check = format!("\n{LINEAGE_FUNCTION}\n{call}\n");
    match script.split_once(END_OF_HEADER) {
        Some((header, moves)) => Some(format!("{header}\n{check}list_state\n{moves}")),
        // Someone has edited the header. The check still comes before the moves that are added now.
        None => Some(format!("{script}{check}")),
    }
}

/// A script compares the lineage as the engine spells it in JSON, so it must need no escape. The engine's own never do.
fn is_comparable(lineage: &str) -> bool {
    let is_plain = |c: char| (c == ' ' || c.is_ascii_graphic()) && !r#""\<>&"#.contains(c);
    !lineage.is_empty() && lineage.chars().all(is_plain)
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
