//! The constructs of a unit that we understand. Any other is a doubt, so what Terragrunt adds next is safe too.

use super::commands::{is_an_engine, may_plan, reach_of_arguments, reach_of_environment, writes_nothing};
use super::config::Config;
use super::generated::Generated;
use super::sketch::{HOLE, with_holes, words};
use crate::eval::value::Value;
use crate::model::workspace::CopyRules;
use crate::syntax::{Block, Body, Expr, ExprKind};

/// Blocks and attributes that bear on no file, and on no variable other than through `inputs`.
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

/// A construct whose effect we cannot tell.
pub struct Doubt {
    /// Fit to be followed by "of the unit".
    pub construct: String,
    pub reach: Reach,
}

/// The most that a construct may change.
#[derive(PartialEq)]
pub enum Reach {
    Variable(String),
    Inputs,
    /// Any file in Terragrunt's copy, and so the inputs and the declarations too.
    Files,
}

impl Doubt {
    pub fn new(construct: impl Into<String>, reach: Reach) -> Self {
        Self { construct: construct.into(), reach }
    }
}

/// What a unit does besides naming a module and its inputs.
#[derive(Default)]
pub struct Effects {
    pub doubts: Vec<Doubt>,
    pub generated: Vec<Generated>,
    pub copy_rules: CopyRules,
    /// How the sources end of the modules that its generated files call.
    pub calls: Vec<String>,
}

pub fn is_harmless(name: &str) -> bool {
    HARMLESS.contains(&name)
}

/// The block as its first line spells it.
pub fn title(block: &Block) -> String {
    match block.labels.first() {
        Some(label) => format!("`{} \"{label}\"`", block.kind),
        None => format!("`{}`", block.kind),
    }
}

/// The first attribute that is not among the `known`, or else the first nested block.
pub fn stranger<'a>(body: &'a Body, known: &[&str]) -> Option<&'a str> {
    let mut names = body.attributes.iter().map(|attribute| attribute.name.as_str());
    names.find(|name| !known.contains(name)).or(body.blocks.first().map(|block| block.kind.as_str()))
}

/// A `run_cmd` in this file that may write something. It runs whether or not its result is used.
pub fn doubtful_command(config: &Config<'_>) -> Option<Doubt> {
    let may_write = |node: &Expr| match &node.kind {
        ExprKind::Call { name, args, expand } if name == "run_cmd" => {
            let command: Vec<String> = args.iter().map(|arg| with_holes(config, arg)).collect();
            let command = command.iter().map(String::as_str).skip_while(|word| word.starts_with("--terragrunt-"));
            *expand || !writes_nothing(&command.collect::<Vec<_>>())
        }
        _ => false,
    };
    let mut found = None;
    config.file.body.walk(&mut |_, attribute| {
        if attribute.may_mention("run_cmd") && attribute.value().any(&may_write) {
            found = Some(Doubt::new(format!("the `run_cmd` in `{}`", attribute.name), Reach::Files));
        }
    });
    found
}

impl Effects {
    pub(super) fn of(unit: &Config<'_>) -> Self {
        let mut effects = Self::default();
        for config in unit.merged() {
            effects.add_file(config);
        }
        // Versions differ in whose `include_in_copy` survives a merge.
        if unit.merged().flat_map(|config| config.file.body.blocks_of("terraform")).count() > 1 {
            effects.copy_rules.included.clear();
        }
        effects.doubts.append(&mut unit.reading.doubts.borrow_mut());
        effects
    }

    pub(super) fn doubt(&mut self, construct: impl Into<String>, reach: Reach) {
        self.doubts.push(Doubt::new(construct, reach));
    }

    fn allow_only(&mut self, block: &Block, known: &[&str]) {
        if let Some(name) = stranger(&block.body, known) {
            self.doubt(format!("`{name}` in {}", title(block)), Reach::Files);
        }
    }

    fn add_file(&mut self, config: &Config<'_>) {
        for include in config.includes.iter().filter(|include| include.is_merged() && include.config.is_none()) {
            self.doubt(format!("the file of `include \"{}\"`", include.label), Reach::Files);
        }
        for attribute in &config.file.body.attributes {
            match attribute.name.as_str() {
                "generate" => self.add_generate_map(config, &config.value(attribute.value())),
                "remote_state" => self.add_remote_state(&config.value(attribute.value())),
                "terraform_binary" if is_an_engine(&with_holes(config, attribute.value())) => {}
                name if is_harmless(name) => {}
                name => self.doubt(format!("`{name}`"), Reach::Files),
            }
        }
        for block in &config.file.body.blocks {
            match block.kind.as_str() {
                "include" => self.allow_only(block, &IN_INCLUDE),
                "terraform" => self.add_terraform(config, &block.body),
                "generate" => self.add_generate(config, &title(block), &config.settings(block)),
                "remote_state" => self.add_remote_state(&config.settings(block)),
                kind if is_harmless(kind) => {}
                _ => self.doubt(title(block), Reach::Files),
            }
        }
    }

    fn add_terraform(&mut self, config: &Config<'_>, body: &Body) {
        for attribute in &body.attributes {
            let patterns = || words(config, attribute.value()).filter(|all| !all.iter().any(|one| one.contains(HOLE)));
            match attribute.name.as_str() {
                "source" | "copy_terraform_lock_file" => {}
                "include_in_copy" => self.copy_rules.include(&patterns().unwrap_or_default()),
                "exclude_from_copy" => match patterns() {
                    Some(patterns) => self.copy_rules.exclude(&patterns),
                    None => self.doubt("`exclude_from_copy`", Reach::Files),
                },
                name => self.doubt(format!("`{name}` in `terraform`"), Reach::Files),
            }
        }
        for block in &body.blocks {
            match block.kind.as_str() {
                "extra_arguments" => self.add_extra_arguments(config, block),
                "before_hook" | "after_hook" | "error_hook" => self.add_hook(config, block),
                _ => self.doubt(title(block), Reach::Files),
            }
        }
    }

    /// What a hook writes after one command is still there for the next, so it does not matter when it runs.
    fn add_hook(&mut self, config: &Config<'_>, hook: &Block) {
        self.allow_only(hook, &IN_HOOK);
        let is_off = hook.body.value("if").is_some_and(|condition| config.value(condition).to_bool() == Ok(false));
        let command = hook.body.value("execute").and_then(|command| words(config, command));
        let is_quiet = command.is_some_and(|all| writes_nothing(&all.iter().map(String::as_str).collect::<Vec<_>>()));
        if !is_off && !is_quiet {
            self.doubt(title(hook), Reach::Files);
        }
    }

    fn add_extra_arguments(&mut self, config: &Config<'_>, block: &Block) {
        self.allow_only(block, &IN_EXTRA_ARGUMENTS);
        let list = |name: &str| block.body.value(name).map_or(Some(Vec::new()), |expr| words(config, expr));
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
        match environment.as_entries() {
            Some(entries) => reaches.extend(entries.keys().filter_map(|name| reach_of_environment(name))),
            None if environment.is_null() => {}
            None => reaches.push(Reach::Inputs),
        }
        for reach in reaches {
            self.doubt(title(block), reach);
        }
    }
}
