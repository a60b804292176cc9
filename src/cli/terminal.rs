//! The standard streams: colour, a closed pipe, and the progress bar.

use crate::load::Progress;
use crate::report::printable;
use anstream::adapter::strip_str;
use anstream::stream::{AsLockedWrite, RawStream};
use anstream::{AutoStream, ColorChoice};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use std::io::{self, ErrorKind, Write};
use std::sync::Once;
use std::time::{Duration, Instant};

/// A shorter run shows no bar.
const QUIET_FOR: Duration = Duration::from_millis(500);

#[derive(Clone, Copy)]
pub struct Terminal {
    colour: ColorChoice,
}

impl Terminal {
    pub fn new(choice: clap::ColorChoice) -> Self {
        let colour = match choice {
            clap::ColorChoice::Auto => ColorChoice::Auto,
            clap::ColorChoice::Always => ColorChoice::Always,
            clap::ColorChoice::Never => ColorChoice::Never,
        };
        Self { colour }
    }

    pub fn stdout_is_coloured(self) -> bool {
        AutoStream::new(io::stdout(), self.colour).current_choice() != ColorChoice::Never
    }

    /// Prints text whose colour codes are stripped where they are not wanted.
    pub fn print(self, styled: &str) -> io::Result<()> {
        forgive_closed_pipe(self.write(io::stdout().lock(), styled))
    }

    /// Prints data byte for byte.
    pub fn print_exactly(self, text: &str) -> io::Result<()> {
        let mut stdout = io::stdout().lock();
        forgive_closed_pipe(stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()))
    }

    /// There is nowhere to report a failure to write to stderr.
    pub fn tell(self, styled: &str) {
        let _ = self.write(io::stderr().lock(), styled);
    }

    fn write(self, raw: impl RawStream + AsLockedWrite, styled: &str) -> io::Result<()> {
        let mut stream = AutoStream::new(raw, self.colour);
        match stream.current_choice() {
            // The stream would make a system call for each stretch between two codes.
            ColorChoice::Never => stream.into_inner().write_all(String::from_iter(strip_str(styled)).as_bytes()),
            _ => stream.write_all(styled.as_bytes()),
        }
    }

    pub fn error(self, message: &str) {
        let style = anstyle::AnsiColor::Red.on_default().bold();
        self.tell(&format!("{style}error{style:#}: {}\n", printable(message)));
    }
}

fn forgive_closed_pipe(result: io::Result<()>) -> io::Result<()> {
    result.or_else(|error| if error.kind() == ErrorKind::BrokenPipe { Ok(()) } else { Err(error) })
}

/// Drawn on stderr if that is a terminal, and cleared when dropped.
pub struct Bar {
    bar: ProgressBar,
    started: Instant,
    shown: Once,
}

impl Bar {
    pub fn new() -> Self {
        let style = ProgressStyle::with_template("{msg:9} [{bar:40}] {pos}/{len}")
            .unwrap_or_else(|_| ProgressStyle::default_bar());
        Self {
            bar: ProgressBar::hidden().with_style(style.progress_chars("=> ")),
            started: Instant::now(),
            shown: Once::new(),
        }
    }

    pub fn clear(&self) {
        self.bar.finish_and_clear();
    }
}

impl Progress for Bar {
    fn begin(&self, phase: &'static str, total: usize) {
        self.bar.set_message(phase);
        self.bar.set_length(total as u64);
        self.bar.set_position(0);
    }

    fn grow(&self, more: usize) {
        if more > 0 {
            self.bar.inc_length(more as u64);
        }
    }

    fn step(&self) {
        if self.started.elapsed() > QUIET_FOR {
            self.shown.call_once(|| self.bar.set_draw_target(ProgressDrawTarget::stderr()));
        }
        self.bar.inc(1);
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        self.clear();
    }
}
