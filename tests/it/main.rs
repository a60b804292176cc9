//! Tests that run the binary, apart from the cases in `tests/cases`.
//! Those that need other programs are ignored by default; `.ci/run` runs them.
#![cfg(test)]

mod bad_input;
mod baseline;
mod config;
mod cured;
mod deployments;
mod encodings;
mod engine;
mod engine_versions;
mod formats;
mod generated;
mod guard;
mod installed;
mod keys;
mod large_reports;
mod limits;
#[cfg(unix)]
mod links;
mod manual;
mod modernize;
mod provider_facts;
mod providers;
mod rename;
mod review;
mod rules;
#[cfg(unix)]
mod scripts;
mod selection;
mod sources;
mod states;
#[path = "../support/mod.rs"]
pub mod support;
mod terragrunt;
mod var_files;
mod verdicts;
mod writing;
mod written_moves;
