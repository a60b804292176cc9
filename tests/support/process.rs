//! Running a program, and asserting on what it printed.

use std::io::Write;
use std::path::Path;
use std::process::{Child, Command, Stdio};

/// A command that does not inherit the caller's settings for Terraform, for AWS or for colour.
pub fn isolated(program: &str, dir: &Path) -> Command {
    let mut command = Command::new(program);
    for (name, _) in std::env::vars_os() {
        if ["TF_", "AWS_", "CLICOLOR", "NO_COLOR"].iter().any(|prefix| name.to_string_lossy().starts_with(prefix)) {
            command.env_remove(name);
        }
    }
    command.current_dir(dir).env("CHECKPOINT_DISABLE", "1");
    command
}

/// A finished run. Making one fails the test if the program panicked.
pub struct Ran {
    /// `None` if a signal ended the program.
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    #[must_use = "check how the run ended"]
    #[track_caller]
    pub fn of(command: &mut Command, stdin: &[u8]) -> Self {
        match command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn() {
            Ok(child) => Self::answered(child, stdin),
            Err(error) => panic!("cannot run {command:?}: {error}"),
        }
    }

    /// Gives a running program its input, and waits for it to end.
    #[must_use = "check how the run ended"]
    #[track_caller]
    pub fn answered(mut child: Child, stdin: &[u8]) -> Self {
        // A program may exit without reading its input, and this write then fails.
        let _ = child.stdin.take().unwrap().write_all(stdin);
        let output = child.wait_with_output().unwrap();
        let ran = Self {
            status: output.status.code(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        };
        ran.never_says("panicked at").never_says("this is a fault in tfcodemod")
    }

    pub fn succeeded(&self) -> bool {
        self.status == Some(0)
    }

    /// Standard output, followed by standard error.
    pub fn all(&self) -> String {
        format!("{}{}", self.stdout, self.stderr)
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "{}", self.all());
        self
    }

    #[track_caller]
    pub fn says(self, words: &str) -> Self {
        assert!(self.all().contains(words), "{words:?} is not in:\n{}", self.all());
        self
    }

    #[track_caller]
    pub fn never_says(self, words: &str) -> Self {
        assert!(!self.all().contains(words), "{words:?} is in:\n{}", self.all());
        self
    }

    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}:\n{}", self.all()))
    }
}
