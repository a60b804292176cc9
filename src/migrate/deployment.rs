//! The engine's commands for one deployment.

use super::listener::Listener;
use super::lock_file::LockFile;
use crate::load::Declared;
use crate::model::schemas::Schemas;
use crate::model::state::State;
use crate::verify::{Ended, Engine, Flags, MadePlan, make_plan};
use anyhow::{Context, Result, bail};
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

/// With one of these, `init` may copy a state from one backend to another.
const COPYING_FLAGS: [&str; 2] = ["force-copy", "migrate-state"];

/// A deployment that the engine can plan.
pub struct LiveDeployment<'a> {
    engine: Engine<'a>,
    listener: &'a dyn Listener,
    plan_arguments: Vec<OsString>,
    is_unit: bool,
    pub declared_as: Option<String>,
    /// A declared deployment has one of its own, in place of the root's `.terraform`.
    pub data_dir: Option<PathBuf>,
}

impl<'a> LiveDeployment<'a> {
    /// The one that the root is initialised for.
    pub fn current(engine: Engine<'a>, listener: &'a dyn Listener, plan_arguments: &[OsString], is_unit: bool) -> Self {
        Self { engine, listener, plan_arguments: plan_arguments.to_vec(), is_unit, declared_as: None, data_dir: None }
    }

    /// Initialises a declared deployment of the same root in `folder`, which is private and not there yet.
    pub fn initialise(&self, declared: &Declared, folder: &Path, lock_file: &LockFile) -> Result<Self> {
        if let Some(flag) = COPYING_FLAGS.iter().find(|flag| Flags::of_init().has(flag)) {
            bail!("with `-{flag}`, `init` may write a state; take it out of TF_CLI_ARGS and TF_CLI_ARGS_init");
        }
        let (name, data_dir) = (&declared.name, folder.join("data"));
        let mut engine = self.engine.clone();
        engine.environment.push(("TF_DATA_DIR", Some(data_dir.clone().into())));
        // A backend or the source of a module may read variables, so `init` gets them too.
        let variables = variable_flags(declared, folder)?;
        let mut arguments = words(&["init", "-input=false", "-no-color"]);
        arguments.extend(lock_file.flag_for_init());
        arguments.extend(declared.backend_config.iter().map(|setting| flag("-backend-config=", setting)));
        arguments.extend(variables.iter().cloned());
        let mut deployment = Self {
            engine,
            plan_arguments: [&variables[..], &self.plan_arguments].concat(),
            declared_as: Some(name.clone()),
            data_dir: Some(data_dir),
            ..*self
        };
        self.listener.begin(&format!("Initialising {name}"));
        let ended = deployment.run_init(&arguments, declared.workspace.as_deref())?;
        if ended.status != Some(0) {
            self.listener.engine_errors(&ended.errors);
            bail!(
                "`{} init` failed for {name}, with the errors above; check your credentials, \
                 and its `backend-config` and `workspace` in `.tfcodemod.toml`",
                ended.program
            );
        }
        Ok(deployment)
    }

    /// `init` and `plan` create the workspace that is selected, so it is selected only once the backend has listed it.
    fn run_init(&mut self, arguments: &[OsString], workspace: Option<&str>) -> Result<Ended> {
        self.engine.environment.push(("TF_WORKSPACE", None));
        let ended = self.engine.run(arguments)?;
        let Some(workspace) = workspace else { return Ok(ended) };
        let has_worked = ended.status == Some(0);
        let list = self.ask(&["workspace", "list"])?.unwrap_or_default();
        if String::from_utf8_lossy(&list).lines().any(|line| line.trim_start_matches('*').trim() == workspace) {
            self.engine.environment.push(("TF_WORKSPACE", Some(workspace.into())));
            // A backend without a default workspace cannot finish until one is selected.
            return if has_worked { Ok(ended) } else { self.engine.run(arguments) };
        }
        if has_worked {
            let name = self.name();
            bail!("the backend of {name} lists no workspace `{workspace}`; check its `workspace` in `.tfcodemod.toml`");
        }
        Ok(ended)
    }

    /// How messages call it.
    pub fn name(&self) -> &str {
        self.declared_as.as_deref().unwrap_or(if self.is_unit { "the unit" } else { "the root" })
    }

    /// `purpose` ends the line of progress. The inner error is a `plan` that has failed.
    pub fn plan(&self, purpose: &str) -> Result<Result<MadePlan, Ended>> {
        self.listener.begin(&format!("Planning {} {purpose}", self.name()));
        let made = make_plan(&self.engine, &self.plan_arguments);
        self.listener.end();
        made
    }

    /// Plans the user's own files, so that a failure is theirs to mend.
    pub fn plan_unchanged(&self, purpose: &str) -> Result<MadePlan> {
        let name = self.name();
        match self.plan(purpose)? {
            Ok(made) => match &made.plan.gap {
                Some(gap) => bail!("for {name}, {}, and run again", gap.advice()),
                None => Ok(made),
            },
            Err(Ended { program, errors, .. }) => {
                self.listener.engine_errors(&errors);
                let next = if self.declared_as.is_some() {
                    "check your credentials, and its `var-files` and `vars` in `.tfcodemod.toml`"
                } else {
                    "run `init` there if you have not, check your credentials, and pass its inputs after `--`, \
                     as in `-- -var-file=prod.tfvars`"
                };
                bail!("`{program} plan` failed for {name} as it stands, with the errors above; {next}")
            }
        }
    }

    /// A plan does not record it.
    pub fn workspace(&self) -> Result<Option<String>> {
        let output = self.ask(&["workspace", "show"])?.unwrap_or_default();
        let text = String::from_utf8_lossy(&output);
        Ok(if let [name] = text.lines().collect::<Vec<_>>()[..] { Some(name.trim().to_owned()) } else { None })
    }

    /// A plan does not record it either, and a move script checks it.
    pub fn lineage(&self) -> Result<Option<String>> {
        Ok(self.ask(&["state", "pull"])?.and_then(|json| State::parse(&json).ok()?.lineage))
    }

    /// Without them, secrets are still told by their names, and the second plan still judges the result.
    pub fn schemas(&self) -> Result<Schemas> {
        self.listener.begin("Reading the providers' schemas");
        let output = self.ask(&["providers", "schema", "-json"])?;
        self.listener.end();
        Ok(output.and_then(|json| Schemas::parse(&json).ok()).unwrap_or_else(|| {
            self.listener.warn("`providers schema -json` failed, so sensitive attributes are told only by their names");
            Schemas::default()
        }))
    }

    /// What the command prints, or `None` if it fails.
    fn ask(&self, command: &[&str]) -> Result<Option<Vec<u8>>> {
        // By itself Terragrunt passes on only the commonest commands, and makes log lines of their output.
        let start: &[&str] = if self.is_unit { &["run", "--tf-forward-stdout", "--"] } else { &[] };
        let ended = self.engine.run(&words(&[start, command].concat()))?;
        Ok(if ended.status == Some(0) { Some(ended.output) } else { None })
    }
}

/// `vars` go through a file in `folder`, since other users can read a command line.
fn variable_flags(declared: &Declared, folder: &Path) -> Result<Vec<OsString>> {
    let mut flags: Vec<OsString> = declared.var_files.iter().map(|file| flag("-var-file=", file)).collect();
    std::fs::create_dir(folder).context("cannot create a temporary folder")?;
    if !declared.vars.is_empty() {
        let file = folder.join("vars.tfvars.json");
        std::fs::write(&file, serde_json::to_vec(&declared.vars)?).context("cannot write a temporary file")?;
        flags.push(flag("-var-file=", file));
    }
    Ok(flags)
}

fn flag(start: &str, value: impl AsRef<OsStr>) -> OsString {
    let mut flag = OsString::from(start);
    flag.push(value);
    flag
}

fn words(words: &[&str]) -> Vec<OsString> {
    words.iter().map(OsString::from).collect()
}
