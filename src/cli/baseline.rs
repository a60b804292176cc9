//! `check --baseline` and `check --write-baseline`.

use clap::Args;

#[derive(Args, Default)]
pub struct BaselineOptions {}
