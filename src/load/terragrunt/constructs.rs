//! The constructs of a unit that we understand. Any other is a doubt, so what Terragrunt adds next is safe too.

use super::commands::{is_an_engine, may_plan, reach_of_arguments, reach_of_environment, writes_nothing};
use super::config::Config;
use super::doubt::Reach;
use super::effects::Effects;
use super::generated::{add_generate, add_generate_map, add_remote_state};
use super::holes::HOLE;
use super::sketch::{EvaluatedFile, list_with_holes, with_holes};
use crate::eval::value::Value;
use crate::syntax::{Block, Body};

/// Blocks and attributes that affect no file, and on no variable other than through `inputs`.
const HARMLESS: [&str; 21] = [
    "catalog",
    "dependencies",
    "dependency",
    "download_dir",
    "errors",
    "exclude",
    "feature",
    "iam_assume_role_duration",
    "iam_assume_role_session_name",
    "iam_role",
    "iam_web_identity_token",
    "inputs",
    "locals",
    "prevent_destroy",
    "retry_max_attempts",
    "retry_sleep_interval_sec",
    "retryable_errors",
    "skip",
    "terraform_version_constraint",
    "terragrunt_version_constraint",
    // A comment in a JSON file.
    "//",
];
const IN_INCLUDE: [&str; 3] = ["path", "expose", "merge_strategy"];
const IN_HOOK: [&str; 7] = ["commands", "execute", "if", "on_errors", "run_on_error", "suppress_stdout", "working_dir"];
const IN_EXTRA_ARGUMENTS: [&str; 5] = ["arguments", "commands", "env_vars", "optional_var_files", "required_var_files"];

pub fn is_harmless(name: &str) -> bool {
    HARMLESS.contains(&name)
}

/// The block as its first line spells it.
fn title(block: &Block) -> String {
    match block.labels.first() {
        Some(label) => format!("`{} \"{label}\"`", block.kind),
        None => format!("`{}`", block.kind),
    }
}

/// The first attribute that is not among the `known` ones, or else the first nested block.
pub fn first_unknown_name<'a>(body: &'a Body, known: &[&str]) -> Option<&'a str> {
    let mut names = body.attributes.iter().map(|attribute| attribute.name.as_str());
    names.find(|name| !known.contains(name)).or(body.blocks.first().map(|block| block.kind.as_str()))
}

/// What the unit's file does, together with the files that it merges.
pub fn effects_of(unit: &Config<'_>) -> Effects {
    let mut effects = Effects::default();
    for config in unit.merged() {
        FileReader { config, effects: &mut effects }.read();
    }
    // Versions differ in whose `include_in_copy` survives a merge.
    if unit.merged().flat_map(|config| config.file.body.blocks_of("terraform")).count() > 1 {
        effects.copy_rules.included.clear();
    }
    effects.doubts.append(&mut unit.reading.doubts.borrow_mut());
    effects
}

/// Adds the effects of one file.
struct FileReader<'r, 'a> {
    config: &'r Config<'a>,
    effects: &'r mut Effects,
}

impl FileReader<'_, '_> {
    fn read(&mut self) {
        let config = self.config;
        for include in config.includes.iter().filter(|include| include.is_merged() && include.config.is_none()) {
            self.effects.doubt(format!("the file of `include \"{}\"`", include.label), Reach::Files);
        }
        for attribute in &config.file.body.attributes {
            match attribute.name.as_str() {
                "generate" => add_generate_map(self.effects, config.reading, &config.value(attribute.value())),
                "remote_state" => add_remote_state(self.effects, &config.value(attribute.value())),
                "terraform_binary" if is_an_engine(&with_holes(config, attribute.value())) => {}
                name if is_harmless(name) => {}
                name => self.effects.doubt(format!("`{name}`"), Reach::Files),
            }
        }
        for block in &config.file.body.blocks {
            match block.kind.as_str() {
                "include" => self.allow_only(block, &IN_INCLUDE),
                "terraform" => self.read_terraform(&block.body),
                "generate" => add_generate(self.effects, config.reading, &title(block), &config.settings(block)),
                "remote_state" => add_remote_state(self.effects, &config.settings(block)),
                kind if is_harmless(kind) => {}
                _ => self.effects.doubt(title(block), Reach::Files),
            }
        }
    }

    fn allow_only(&mut self, block: &Block, known: &[&str]) {
        if let Some(name) = first_unknown_name(&block.body, known) {
            self.effects.doubt(format!("`{name}` in {}", title(block)), Reach::Files);
        }
    }

    fn read_terraform(&mut self, body: &Body) {
        let config = self.config;
        for attribute in &body.attributes {
            let is_known = |patterns: &Vec<String>| !patterns.iter().any(|pattern| pattern.contains(HOLE));
            let patterns = || list_with_holes(config, attribute.value()).filter(is_known);
            match attribute.name.as_str() {
                "source" | "copy_terraform_lock_file" => {}
                "include_in_copy" => self.effects.copy_rules.include(&patterns().unwrap_or_default()),
                "exclude_from_copy" => match patterns() {
                    Some(patterns) => self.effects.copy_rules.exclude(&patterns),
                    None => self.effects.doubt("`exclude_from_copy`", Reach::Files),
                },
                name => self.effects.doubt(format!("`{name}` in `terraform`"), Reach::Files),
            }
        }
        for block in &body.blocks {
            match block.kind.as_str() {
                "extra_arguments" => self.read_extra_arguments(block),
                "before_hook" | "after_hook" | "error_hook" => self.read_hook(block),
                _ => self.effects.doubt(title(block), Reach::Files),
            }
        }
    }

    /// What a hook writes after one command is still there for the next, so it does not matter when it runs.
    fn read_hook(&mut self, hook: &Block) {
        self.allow_only(hook, &IN_HOOK);
        let is_off = hook.body.value("if").is_some_and(|condition| self.config.value(condition).to_bool() == Ok(false));
        let command = hook.body.value("execute").and_then(|command| list_with_holes(self.config, command));
        let is_quiet = command.is_some_and(|all| writes_nothing(&all.iter().map(String::as_str).collect::<Vec<_>>()));
        if !is_off && !is_quiet {
            self.effects.doubt(title(hook), Reach::Files);
        }
    }

    fn read_extra_arguments(&mut self, block: &Block) {
        self.allow_only(block, &IN_EXTRA_ARGUMENTS);
        let config = self.config;
        // A list that is not set is empty. `None` means that it is unknown.
        let list = |name: &str| block.body.value(name).map_or(Some(Vec::new()), |expr| list_with_holes(config, expr));
        if list("commands").is_some_and(|commands| !commands.iter().any(|command| may_plan(command))) {
            return;
        }
        let mut reaches = list("arguments").map_or(vec![Reach::Inputs], |arguments| reach_of_arguments(&arguments));
        // A pipeline may write an optional file, so its absence here proves nothing.
        let names_files = |name: &str| list(name).is_none_or(|files| !files.is_empty());
        if names_files("required_var_files") || names_files("optional_var_files") {
            reaches.push(Reach::Inputs);
        }
        let environment = block.body.value("env_vars").map_or(Value::null(), |expr| config.value(expr));
        if let Some(entries) = environment.as_entries() {
            reaches.extend(entries.keys().filter_map(|name| reach_of_environment(name)));
        } else if !environment.is_null() {
            reaches.push(Reach::Inputs);
        }
        for reach in reaches {
            self.effects.doubt(title(block), reach);
        }
    }
}
