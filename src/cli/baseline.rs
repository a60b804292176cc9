//! `check --baseline` and `check --write-baseline`: reading and writing the file.

use super::checked_paths::CheckedPaths;
use super::terminal::Terminal;
use crate::base::paths::{normalize, slashed};
use crate::base::wording::counted;
use crate::codemods;
use crate::driver::Results;
use crate::files::{decode, folder_of, read_at_most, read_plain_file};
use crate::load::Request;
use crate::report::{Baseline, BaselineEffect, Fingerprint, PathBase, printable};
use anyhow::{Context, Result, anyhow, bail};
use clap::Args;
use std::fs::File;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

const LARGEST_FILE: u64 = 256 << 20;

#[derive(Args, Default)]
pub struct BaselineOptions {
    /// List, and fail on, only the findings that this file does not hold
    #[arg(long, value_name = "FILE", help_heading = "Baseline")]
    baseline: Option<PathBuf>,

    /// Accept today's findings: write them to this file, and exit with 0
    #[arg(long, value_name = "FILE", conflicts_with = "baseline", help_heading = "Baseline")]
    write_baseline: Option<PathBuf>,
}

pub enum BaselineTask<'a> {
    Compare(&'a Path, Baseline),
    Write(&'a Path),
}

impl BaselineOptions {
    /// This comes before the run, so that a wrong file is reported at once.
    pub fn task(&self) -> Result<Option<BaselineTask<'_>>> {
        if let Some(path) = &self.baseline {
            let baseline = read(path).with_context(|| format!("cannot use the baseline {}", slashed(path)))?;
            return Ok(Some(BaselineTask::Compare(path, baseline)));
        }
        if let Some(path) = &self.write_baseline {
            check_replaceable(path).with_context(|| cannot_write(path))?;
            return Ok(Some(BaselineTask::Write(path)));
        }
        Ok(None)
    }
}

impl BaselineTask<'_> {
    /// Takes the accepted findings out of the results. There is no effect if the baseline could not be made.
    pub fn apply(
        self,
        results: &mut Results,
        request: &Request,
        cwd: &Path,
        terminal: Terminal,
    ) -> Result<Option<BaselineEffect>> {
        let (Self::Compare(path, _) | Self::Write(path)) = self;
        let checked = CheckedPaths::new(&request.paths, cwd);
        let base = PathBase { cwd, top: checked.repository_or(&home_of(path, cwd)) };
        let is_complete = results.problems.is_empty();
        let baseline = match self {
            Self::Compare(_, baseline) => baseline,
            Self::Write(_) if !is_complete => {
                terminal.tell("note: the baseline is not written, since errors may hide some findings\n");
                return Ok(None);
            }
            Self::Write(_) => {
                let baseline = Baseline::of(&results.entries, &base);
                std::fs::write(path, baseline.text()).with_context(|| cannot_write(path))?;
                let findings = counted(results.entries.len(), "finding");
                terminal.tell(&format!("Wrote {findings} to {}.\n", printable(&slashed(path))));
                baseline
            }
        };
        let looked_for = |fingerprint: &Fingerprint| {
            is_complete
                && runs(request, &fingerprint.codemod)
                && checked.holds_module(&normalize(&base.top.join(&fingerprint.module)))
        };
        Ok(Some(baseline.excuse(&mut results.entries, &base, looked_for)))
    }
}

/// The folder that holds the baseline. A pipe has none, so the working directory stands in.
fn home_of(path: &Path, cwd: &Path) -> PathBuf {
    if path.exists() && !path.is_file() {
        return cwd.to_owned();
    }
    dunce::canonicalize(folder_of(path)).unwrap_or_else(|_| cwd.to_owned())
}

/// Whether all findings of the codemod are reported. A code that is skipped may hide some of any codemod's.
fn runs(request: &Request, codemod: &str) -> bool {
    let covers = |name: &&str| codemods::names_in(name).contains(&codemod);
    let is_skipped = request.skip.iter().any(|name| covers(name) || codemods::names_in(name).is_empty());
    (request.only.is_empty() || request.only.iter().chain(&request.enable).any(covers)) && !is_skipped
}

/// The file may be a pipe, as in `--baseline <(git show main:FILE)`.
fn read(path: &Path) -> Result<Baseline> {
    let bytes = File::open(path).and_then(|file| read_at_most(file, 0, LARGEST_FILE));
    if bytes.as_ref().is_err_and(|error| error.kind() == ErrorKind::NotFound) {
        bail!("there is no such file; `check --write-baseline FILE` writes one");
    }
    let text = decode(path, bytes).map_err(|unreadable| anyhow!(unreadable.problem.message))?;
    Baseline::parse(&text)
}

/// Someone who forgets the file's name, as in `--write-baseline main.tf`, must not lose their configuration.
fn check_replaceable(path: &Path) -> Result<()> {
    let bytes = match read_plain_file(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
        other => other?,
    };
    if !bytes.is_empty() && !Baseline::has_header(&String::from_utf8_lossy(&bytes)) {
        bail!("the file holds something else; choose another name, or delete it first");
    }
    Ok(())
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write the baseline {}", slashed(path))
}
