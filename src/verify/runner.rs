//! Running the engine's `plan` and `show -json`. It never applies.

use super::flags::{FOR_EVERY_COMMAND, Flags};
use super::plan::Plan;
use crate::base::limits::MAX_STATE_BYTES;
use crate::files::read_at_most;
use anyhow::{Context, Result, anyhow, bail};
use signal_hook::consts::{SIGINT, SIGTERM};
use std::ffi::OsString;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

const POLL_INTERVAL: Duration = Duration::from_millis(20);
/// How many polls an interrupted engine gets to release its lock on the state.
const POLLS_BEFORE_KILL: usize = 500;

/// Catches interrupts for as long as it lives, so that the plan file, which holds secrets, is still removed.
struct Interrupts {
    signal: Arc<AtomicUsize>,
    handlers: Vec<signal_hook::SigId>,
}

impl Interrupts {
    fn watch() -> Result<Self> {
        #[cfg(unix)]
        let signals = [SIGINT, SIGTERM, signal_hook::consts::SIGHUP, signal_hook::consts::SIGQUIT];
        #[cfg(not(unix))]
        let signals = [SIGINT, SIGTERM];
        let signal = Arc::new(AtomicUsize::new(0));
        let handlers = signals
            .into_iter()
            .map(|number| signal_hook::flag::register_usize(number, Arc::clone(&signal), 1))
            .collect::<Result<_, _>>()?;
        Ok(Self { signal, handlers })
    }

    fn happened(&self) -> bool {
        self.signal.load(Ordering::Relaxed) != 0
    }
}

impl Drop for Interrupts {
    fn drop(&mut self) {
        for handler in self.handlers.drain(..) {
            signal_hook::low_level::unregister(handler);
        }
    }
}

/// Plans `root` with the given engine, or else with `terraform` or `tofu`, and reads the plan.
pub fn run_plan(root: &Path, engine: Option<&Path>, arguments: &[OsString]) -> Result<Plan> {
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
    let folder = private_folder().context("cannot create a temporary folder")?;
    let file = std::path::absolute(folder.path().join("plan.bin"))?;
    let mut out = OsString::from("-out=");
    out.push(&file);
    let candidates: Vec<PathBuf> = match engine {
        Some(path) if path.components().count() > 1 => vec![std::path::absolute(path)?],
        Some(name) => vec![name.to_owned()],
        None => vec!["terraform".into(), "tofu".into()],
    };
    let plan_arguments: Vec<OsString> = ["plan".into(), "-input=false".into(), "-no-color".into(), out]
        .into_iter()
        .chain(arguments.iter().cloned())
        .collect();
    // The plan's text would show values, so only its errors are passed on.
    let (engine, planning) = start_first_found(&candidates, root, &plan_arguments)?;
    let (status, _) = finish(planning, &interrupts)?;
    // With `-detailed-exitcode`, a plan that has changes exits with 2.
    let has_succeeded = status == Some(0) || (status == Some(2) && flags.has("detailed-exitcode"));
    if !has_succeeded {
        bail!(
            "`{} plan` failed, with the errors above; if the root is not initialised, run `init` there first",
            engine.display()
        );
    }
    let mut show = command(engine, root, &["show".into(), "-json".into(), file.into()]);
    if flags.gap().is_some() {
        // `show` would fail on a flag such as `-target`, and hide what is really wrong.
        show.env_remove(FOR_EVERY_COMMAND);
    }
    let (status, json) = finish(show.spawn()?, &interrupts)?;
    if status != Some(0) {
        bail!("`{} show` failed, with the errors above", engine.display());
    }
    let mut plan = Plan::parse(&json, None)
        .map_err(|message| anyhow!("what `{} show -json` printed: {message}", engine.display()))?;
    plan.gap = flags.gap().or(plan.gap);
    Ok(plan)
}

/// A temporary folder that only this user can read.
fn private_folder() -> std::io::Result<tempfile::TempDir> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.prefix("tfcodemod-").tempdir()
}

fn start_first_found<'a>(candidates: &'a [PathBuf], root: &Path, arguments: &[OsString]) -> Result<(&'a Path, Child)> {
    for engine in candidates {
        match command(engine, root, arguments).spawn() {
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            started => return Ok((engine, started.with_context(|| format!("cannot run `{}`", engine.display()))?)),
        }
    }
    let names: Vec<String> = candidates.iter().map(|engine| format!("`{}`", engine.display())).collect();
    bail!("cannot find {}; name the program with `--engine`, or pass a JSON plan with `--plan`", names.join(" or "))
}

fn command(engine: &Path, root: &Path, arguments: &[OsString]) -> Command {
    let mut command = Command::new(engine);
    // In its own process group the engine gets one interrupt, from us. A second would make it quit without unlocking.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    command.args(arguments).current_dir(root).stdin(Stdio::null()).stdout(Stdio::piped());
    command
}

/// Waits for the engine, and returns its exit status and what it printed.
fn finish(mut child: Child, interrupts: &Interrupts) -> Result<(Option<i32>, Vec<u8>)> {
    let mut stdout = child.stdout.take().context("the engine has no output")?;
    let reader = std::thread::spawn(move || {
        let read = read_at_most(&mut stdout, 0, MAX_STATE_BYTES);
        // A closed pipe would kill the engine while it holds the lock on the state.
        std::io::copy(&mut stdout, &mut std::io::sink()).and(read)
    });
    let mut polls_since_interrupt = 0;
    let status = loop {
        if let Some(status) = child.try_wait()? {
            break status;
        }
        if interrupts.happened() {
            stop(&mut child, polls_since_interrupt);
            polls_since_interrupt += 1;
        }
        std::thread::sleep(POLL_INTERVAL);
    };
    if interrupts.happened() {
        bail!("interrupted");
    }
    let read = reader.join().unwrap_or_else(|_| Err(ErrorKind::BrokenPipe.into()));
    Ok((status.code(), read.context("cannot read the engine's output")?))
}

/// Interrupts the engine, and kills it if it takes too long to end. An error only means that it has ended already.
fn stop(child: &mut Child, polls_since_interrupt: usize) {
    #[cfg(unix)]
    if polls_since_interrupt == 0 {
        let _ =
            rustix::process::kill_process_group(rustix::process::Pid::from_child(child), rustix::process::Signal::INT);
    }
    if polls_since_interrupt == POLLS_BEFORE_KILL {
        let _ = child.kill();
    }
}
