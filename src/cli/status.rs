//! The exit status.

use std::process::ExitCode;

#[derive(Clone, Copy)]
pub enum Status {
    Done = 0,
    Findings = 1,
    Failed = 2,
}

impl From<Status> for ExitCode {
    fn from(status: Status) -> Self {
        Self::from(status as u8)
    }
}
