//! The files that `generate` and `remote_state` write.

use super::added_blocks::AddedBlocks;
use super::doubt::Reach;
use super::effects::{Effects, Generated};
use super::holes::{HOLE, known_ending};
use super::reading::Reading;
use crate::eval::value::{Entries, Value};
use crate::load::var_file::VarFile;
use crate::model::module::Dialect;
use std::path::PathBuf;

const IN_GENERATE: [&str; 8] =
    ["comment_prefix", "contents", "disable", "disable_signature", "hcl_fmt", "if_disabled", "if_exists", "path"];
const IN_REMOTE_STATE: [&str; 6] =
    ["backend", "config", "disable_dependency_optimization", "disable_init", "encryption", "generate"];

/// For `generate = { name = { … } }`.
pub fn add_generate_map(effects: &mut Effects, reading: &Reading<'_>, all: &Value) {
    if let Some(all) = all.as_entries() {
        for (name, settings) in all.iter() {
            add_generate(effects, reading, &format!("`generate.{name}`"), settings);
        }
    } else if !all.is_null() {
        effects.doubt("`generate`", Reach::Files);
    }
}

/// `title` names the block in messages.
pub fn add_generate(effects: &mut Effects, reading: &Reading<'_>, title: &str, settings: &Value) {
    let Some(settings) = understood(effects, title, settings, &IN_GENERATE) else { return };
    let is_off = settings.get("disable").is_some_and(|disable| disable.to_bool() == Ok(true));
    let removes_if_off = settings.get("if_disabled").is_some_and(|action| action.as_str() != Some("skip"));
    if is_off && !removes_if_off {
        return;
    }
    let Some(path) = path_in(effects, title, settings) else { return };
    let text = settings.get("contents").map(|contents| reading.sketch_of(contents)).unwrap_or_default();
    add_file(effects, title, Generated { path, text, keeps_existing: skips_existing(settings) && !removes_if_off });
}

pub fn add_remote_state(effects: &mut Effects, settings: &Value) {
    let title = "`remote_state`";
    if let Some(settings) = understood(effects, title, settings, &IN_REMOTE_STATE)
        && let Some(generate) = settings.get("generate")
        && let Some(generate) = understood(effects, title, generate, &IN_GENERATE)
        && let Some(path) = path_in(effects, title, generate)
    {
        // The file holds only the backend, so its text does not matter.
        add_file(effects, title, Generated { path, text: String::new(), keeps_existing: skips_existing(generate) });
    }
}

/// Returns `None` for null. It also does so, and adds a doubt, if the settings are not all among the `known` ones.
fn understood<'v>(effects: &mut Effects, title: &str, settings: &'v Value, known: &[&str]) -> Option<&'v Entries> {
    let entries = settings.as_entries().filter(|entries| entries.keys().all(|name| known.contains(&name.as_str())));
    if entries.is_none() && !settings.is_null() {
        effects.doubt(title, Reach::Files);
    }
    entries
}

/// Returns `None`, and adds a doubt, if the path is not known.
fn path_in(effects: &mut Effects, title: &str, settings: &Entries) -> Option<PathBuf> {
    let path = settings.get("path").and_then(Value::as_str).map(PathBuf::from);
    if path.is_none() {
        effects.doubt(format!("the path of {title}"), Reach::Files);
    }
    path
}

fn skips_existing(settings: &Entries) -> bool {
    settings.get("if_exists").and_then(Value::as_str) == Some("skip")
}

fn add_file(effects: &mut Effects, title: &str, file: Generated) {
    if let Some(dialect) = Dialect::of(&file.path) {
        match AddedBlocks::of(&file.text, dialect) {
            Some(blocks) => effects.calls.extend(blocks.sources.iter().map(|source| known_ending(source))),
            None => effects.doubt(format!("the contents of {title}"), Reach::Files),
        }
    } else if file.path.to_string_lossy().contains(".tfvars") {
        doubt_variables_in(effects, title, &VarFile::parse(&file.path, Ok(file.text.clone())));
    }
    effects.generated.push(file);
}

fn doubt_variables_in(effects: &mut Effects, title: &str, file: &VarFile) {
    // Any other file counts only through `extra_arguments`, which is a doubt of its own.
    if file.automatic_rank().is_none() {
        return;
    }
    if file.values.is_err() || file.names.iter().any(|name| name.contains(HOLE)) {
        effects.doubt(title, Reach::Inputs);
        return;
    }
    for name in &file.names {
        effects.doubt(title, Reach::Variable(name.clone()));
    }
}
