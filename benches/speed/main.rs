//! `cargo bench -- --help` lists what this measures, and `docs/performance.md` has the figures.

mod growth;
mod measure;
mod peers;
mod trees;

use anyhow::Result;
use clap::{Parser, Subcommand};
use std::ffi::OsString;
use std::path::PathBuf;
use trees::Shape;

#[derive(Parser)]
struct Options {
    #[command(subcommand)]
    command: Option<Command>,
    /// How often to run each command; the median counts
    #[arg(long, global = true, default_value_t = 5, value_parser = clap::value_parser!(u16).range(1..))]
    runs: u16,
    /// Cargo passes this
    #[arg(long, global = true, hide = true)]
    bench: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Time `tfcodemod diff` beside grep, ast-grep, `terraform fmt` and `tflint --fix` in a folder of repositories
    Compare { folder: PathBuf },
    /// Time generated trees at two sizes, ten times apart; this is the default
    Growth { shapes: Vec<Shape> },
    /// Write a tree into a new folder
    Generate { shape: Shape, size: usize, folder: PathBuf },
    #[command(hide = true)]
    Measure {
        #[arg(last = true, required = true)]
        command: Vec<OsString>,
    },
}

fn main() -> Result<()> {
    let Options { command, runs, .. } = Options::parse();
    let out = &mut std::io::stdout();
    match command.unwrap_or(Command::Growth { shapes: Vec::new() }) {
        Command::Compare { folder } => peers::compare(&folder, runs.into(), out),
        Command::Growth { shapes } => growth::report(&shapes, runs.into(), out),
        Command::Generate { shape, size, folder } => shape.write(size, &folder),
        Command::Measure { command } => measure::as_parent(&command, out),
    }
}
