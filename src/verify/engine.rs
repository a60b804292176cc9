//! Running one command of the engine.

use super::interrupts::Interrupts;
use crate::base::limits::MAX_STATE_BYTES;
use crate::files::read_at_most;
use anyhow::{Context, Result, bail};
use std::ffi::OsString;
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::thread::JoinHandle;
use std::time::Duration;

const POLL_INTERVAL: Duration = Duration::from_millis(20);
/// How many polls an interrupted engine gets to release its lock on the state.
const POLLS_BEFORE_KILL: usize = 500;

#[derive(Clone)]
pub struct Engine<'a> {
    /// The first that exists is run.
    candidates: Vec<PathBuf>,
    dir: &'a Path,
    interrupts: &'a Interrupts,
    /// Environment variables to set, or to remove if they have no value.
    pub environment: Vec<(&'static str, Option<OsString>)>,
    /// Whether its errors are returned, in place of going to our stderr as they come.
    pub captures_errors: bool,
    /// The next step if there is no such program.
    pub if_missing: &'static str,
}

/// A command that has ended.
pub struct Ended {
    pub program: String,
    pub status: Option<i32>,
    pub output: Vec<u8>,
    /// Empty unless the engine captures its errors.
    pub errors: String,
}

impl<'a> Engine<'a> {
    /// The given program, or else `terraform` or `tofu`, to be run in `dir`.
    pub fn new(program: Option<&Path>, dir: &'a Path, interrupts: &'a Interrupts) -> Result<Self> {
        let candidates = match program {
            Some(path) if path.components().count() > 1 => vec![std::path::absolute(path)?],
            Some(name) => vec![name.to_owned()],
            None => vec!["terraform".into(), "tofu".into()],
        };
        let if_missing = "install it, or name the program with `--engine`";
        Ok(Self { candidates, dir, interrupts, environment: Vec::new(), captures_errors: false, if_missing })
    }

    /// Fails only if the engine cannot be started or is interrupted, and not for its exit status.
    pub fn run(&self, arguments: &[OsString]) -> Result<Ended> {
        self.interrupts.ensure_none()?;
        for program in &self.candidates {
            let name = program.display().to_string();
            match self.command(program, arguments).spawn() {
                Err(error) if error.kind() == ErrorKind::NotFound => {}
                started => return self.finish(started.with_context(|| format!("cannot run `{name}`"))?, name),
            }
        }
        let names: Vec<String> = self.candidates.iter().map(|program| format!("`{}`", program.display())).collect();
        bail!("cannot find {}; {}", names.join(" or "), self.if_missing)
    }

    fn command(&self, program: &Path, arguments: &[OsString]) -> Command {
        let mut command = Command::new(program);
        // In its own process group the engine gets one interrupt, from us. A second would make it quit without unlocking.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        command.args(arguments).current_dir(self.dir).stdin(Stdio::null()).stdout(Stdio::piped());
        if self.captures_errors {
            command.stderr(Stdio::piped());
        }
        for (name, value) in &self.environment {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        command
    }

    fn finish(&self, mut child: Child, program: String) -> Result<Ended> {
        let (output, errors) = (child.stdout.take().map(start_reading), child.stderr.take().map(start_reading));
        let mut polls_since_interrupt = 0;
        let status = loop {
            if let Some(status) = child.try_wait()? {
                break status;
            }
            if self.interrupts.happened() {
                stop(&mut child, polls_since_interrupt);
                polls_since_interrupt += 1;
            }
            std::thread::sleep(POLL_INTERVAL);
        };
        self.interrupts.ensure_none()?;
        let errors = String::from_utf8_lossy(&all_read(errors)?).into_owned();
        Ok(Ended { program, status: status.code(), output: all_read(output)?, errors })
    }
}

type Reader = JoinHandle<io::Result<Vec<u8>>>;

fn start_reading(mut pipe: impl Read + Send + 'static) -> Reader {
    std::thread::spawn(move || {
        let read = read_at_most(&mut pipe, 0, MAX_STATE_BYTES);
        // A closed pipe would kill the engine while it holds the lock on the state.
        io::copy(&mut pipe, &mut io::sink()).and(read)
    })
}

fn all_read(reader: Option<Reader>) -> Result<Vec<u8>> {
    let Some(reader) = reader else { return Ok(Vec::new()) };
    reader.join().unwrap_or_else(|_| Err(ErrorKind::BrokenPipe.into())).context("cannot read the engine's output")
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
