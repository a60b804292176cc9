//! Running the engine's `plan` and `show -json`. It never applies.

use super::engine::{Ended, Engine};
use super::flags::{FOR_EVERY_COMMAND, Flags};
use super::interrupts::Interrupts;
use super::plan::Plan;
use super::private_folder::PrivateFolder;
use anyhow::{Result, anyhow, bail};
use std::ffi::OsString;
use std::path::Path;

/// A plan, with the JSON that it was read from.
pub struct MadePlan {
    pub plan: Plan,
    pub json: Vec<u8>,
}

/// For `verify`: plans `root` with the given engine, or else with `terraform` or `tofu`, and reads the plan.
pub fn run_plan(root: &Path, program: Option<&Path>, arguments: &[OsString]) -> Result<Plan> {
    let flags = Flags::read(arguments);
    if flags.has_argument("out") {
        bail!("`verify` keeps its own plan file; to keep one, run the plan yourself and pass its JSON as `--plan`");
    }
    if flags.has_argument("json") {
        bail!("leave out `-json`, which would hide the engine's errors; `verify` reads the plan as JSON anyway");
    }
    if !root.is_dir() {
        bail!("`{}` is not a folder", root.display());
    }
    let interrupts = Interrupts::watch()?;
    let mut engine = Engine::new(program, root, &interrupts)?;
    engine.if_missing = "name the program with `--engine`, or pass a JSON plan with `--plan`";
    match make_plan(&engine, arguments)? {
        Ok(made) => Ok(made.plan),
        Err(Ended { program, .. }) => bail!(
            "`{program} plan` failed, with the errors above; if the root is not initialised, run `init` there first"
        ),
    }
}

/// The inner error is a `plan` that has failed.
pub fn make_plan(engine: &Engine<'_>, arguments: &[OsString]) -> Result<Result<MadePlan, Ended>> {
    let flags = Flags::read(arguments);
    let folder = PrivateFolder::create()?;
    let file = folder.path().join("plan.bin");
    let mut out = OsString::from("-out=");
    out.push(&file);
    // The plan's text would show values, so only its errors are passed on.
    let planned =
        engine.run(&[&["plan".into(), "-input=false".into(), "-no-color".into(), out], arguments].concat())?;
    // With `-detailed-exitcode`, a plan that has changes exits with 2.
    let has_succeeded = planned.status == Some(0) || (planned.status == Some(2) && flags.has("detailed-exitcode"));
    if !has_succeeded {
        return Ok(Err(planned));
    }
    let mut engine = engine.clone();
    if flags.gap().is_some() {
        // `show` would fail on a flag such as `-target`, and hide what is really wrong.
        engine.environment.push((FOR_EVERY_COMMAND, None));
    }
    let Ended { program, status, output: json, errors } = engine.run(&["show".into(), "-json".into(), file.into()])?;
    if status != Some(0) {
        let errors =
            if errors.is_empty() { ", with the errors above".to_owned() } else { format!(": {}", errors.trim()) };
        bail!("`{program} show` failed{errors}");
    }
    let mut plan =
        Plan::parse(&json, None).map_err(|message| anyhow!("what `{program} show -json` printed: {message}"))?;
    plan.gap = flags.gap().or(plan.gap);
    Ok(Ok(MadePlan { plan, json }))
}
