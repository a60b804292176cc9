//! The standard streams: colour, and a closed pipe.

use crate::report::printable;
use anstream::adapter::strip_str;
use anstream::stream::{AsLockedWrite, RawStream};
use anstream::{AutoStream, ColorChoice};
use std::io::{self, ErrorKind, Write};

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

    /// Prints to stderr. A failure is dropped, since there is nowhere to report it.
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

/// A reader such as `head` may stop early, which is no error.
fn forgive_closed_pipe(result: io::Result<()>) -> io::Result<()> {
    match result {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        other => other,
    }
}
