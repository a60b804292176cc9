//! The command line.

use super::baseline::BaselineOptions;
use super::rename::RenameOptions;
use super::verify::VerifyOptions;
use crate::load::{codemod_name, codemod_or_code, engine_version};
use crate::model::settings::{KeyChoice, Positions, Target};
use crate::report::Format;
use clap::{Args, ColorChoice, Parser, Subcommand};
use semver::Version;
use std::ffi::OsString;
use std::path::PathBuf;

const EXAMPLES: &str = "\
Examples:
  tfcodemod migrate                   convert one root, and prove it with the real plan
  tfcodemod check --statistics        count what can be done, and what stands in the way
  tfcodemod diff 'stacks/*'           review the change for some folders
  tfcodemod fix --state state.json    convert, with the lists that only the state knows
  tfcodemod verify                    prove that the plan holds moves only

Exit status: 0 done, even with refusals; 1 `check` has findings, or `verify` found changes;
2 something could not be read, parsed or written, or `rename` refused.";

/// Turn Terraform's count into for_each, with the moved blocks that keep the next plan harmless
#[derive(Parser)]
#[command(name = "tfcodemod", version, after_help = EXAMPLES, propagate_version = true)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,

    /// When to use colour; NO_COLOR is honoured too
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto", help_heading = "Output")]
    pub color: ColorChoice,

    /// How many threads to use [default: one per core]
    #[arg(short, long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(..=256), help_heading = "Output")]
    pub jobs: Option<u16>,

    /// List every finding and every deployment
    #[arg(short, long, global = true, help_heading = "Output")]
    pub verbose: bool,
}

#[derive(Subcommand)]
pub enum Command {
    /// Convert one root with what its real plan shows, and keep the change only if the next plan adds only moves
    #[command(
        after_help = "Examples:\n  tfcodemod migrate\n  tfcodemod migrate envs/prod -- -var-file=prod.tfvars\n  tfcodemod migrate --diff --engine tofu"
    )]
    Migrate(MigrateOptions),
    /// List findings, fixable or not, and change no configuration
    #[command(
        after_help = "Examples:\n  tfcodemod check -v\n  tfcodemod check --statistics 'repos/*'\n  tfcodemod check --format github"
    )]
    Check {
        /// Count the findings by codemod and code, in place of listing them
        #[arg(long)]
        statistics: bool,
        #[command(flatten)]
        baseline: BaselineOptions,
        #[command(flatten)]
        options: RewriteOptions,
    },
    /// Print the changes as a unified diff, with the report on stderr
    #[command(
        after_help = "Examples:\n  tfcodemod diff\n  tfcodemod diff modules envs > change.patch\n  tfcodemod diff --format markdown"
    )]
    Diff {
        /// Exit with 1 if anything would change
        #[arg(long)]
        exit_code: bool,
        #[command(flatten)]
        options: RewriteOptions,
    },
    /// Write the changes
    #[command(
        after_help = "Examples:\n  tfcodemod fix\n  tfcodemod fix --target aws_iam_user.dev --key aws_iam_user.dev=email\n  tfcodemod fix --moves-script migrate"
    )]
    Fix {
        /// Show each change with its moves, and ask before making it
        #[arg(short, long)]
        interactive: bool,
        #[command(flatten)]
        options: RewriteOptions,
    },
    /// Rename a block, a local, a variable or an output, with all that refers to it
    #[command(
        after_help = "Examples:\n  tfcodemod rename aws_instance.box aws_instance.web\n  tfcodemod rename var.size var.replicas modules/app --diff"
    )]
    Rename(RenameOptions),
    /// Write moves for blocks that already use for_each while the state still has indexes
    #[command(
        after_help = "Examples:\n  terraform init -upgrade && terraform show -json > state.json\n  tfcodemod moves --state state.json\n  tfcodemod moves envs/prod --state prod.json --moves-script migrate"
    )]
    Moves {
        /// The root module
        #[arg(default_value = ".")]
        root: PathBuf,
        #[command(flatten)]
        shared: SharedOptions,
    },
    /// Judge a real plan: it passes if it holds moves and nothing else
    #[command(
        after_help = "Examples:\n  tfcodemod verify envs/prod -- -var-file=prod.tfvars\n  tfcodemod verify --plan after.json --baseline before.json"
    )]
    Verify(VerifyOptions),
    /// Print the page of a codemod, of a code or of the guard, or list them all
    #[command(
        after_help = "Examples:\n  tfcodemod explain count-to-for-each\n  tfcodemod explain needs-state\n  tfcodemod explain moved-guard"
    )]
    Explain { name: Option<String> },
    /// Print a completion script for a shell
    #[command(after_help = "Examples:\n  source <(tfcodemod completions bash)")]
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
pub struct RewriteOptions {
    /// Folders, files or globs; a file selects its whole module
    #[arg(default_value = ".", value_name = "PATH|GLOB")]
    pub paths: Vec<PathBuf>,

    #[command(flatten)]
    pub choices: CodemodChoices,

    #[command(flatten)]
    pub shared: SharedOptions,
}

#[derive(Args)]
pub struct MigrateOptions {
    /// The root module, or a Terragrunt unit
    #[arg(default_value = ".")]
    pub root: PathBuf,

    /// The program to plan with [default: terragrunt in a unit, or else terraform, or else tofu]
    #[arg(long, value_name = "PROGRAM")]
    pub engine: Option<PathBuf>,

    /// Prove the change, and then only print it
    #[arg(long)]
    pub diff: bool,

    /// Passed on to each `plan`
    #[arg(last = true, value_name = "PLAN_ARGS")]
    pub arguments: Vec<OsString>,

    #[command(flatten)]
    pub choices: CodemodChoices,

    #[command(flatten)]
    pub moves: MoveChoices,

    /// How to print the result
    #[arg(long, value_enum, default_value_t, help_heading = "Output")]
    pub format: Format,
}

// The choices that `moves` does not have.
#[derive(Args)]
pub struct CodemodChoices {
    /// Keep only the findings of this codemod or with this code; `tfcodemod explain` lists them
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = codemod_or_code, help_heading = "Choices")]
    pub only: Vec<&'static str>,

    /// Also run this codemod, or a group: legacy-syntax or all
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = codemod_name, help_heading = "Choices")]
    pub enable: Vec<&'static str>,

    /// Also apply the rules in this file; `tfcodemod explain user-rules` shows how to write them
    #[arg(long, value_name = "FILE", help_heading = "Choices")]
    pub rules: Vec<PathBuf>,

    /// Leave out the findings of this codemod or with this code
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = codemod_or_code, help_heading = "Choices")]
    pub skip: Vec<&'static str>,

    /// Change nothing in paths that match
    #[arg(long, value_name = "GLOB", help_heading = "Choices")]
    pub exclude: Vec<String>,

    /// Key a block by these attributes of its items
    #[arg(long, value_name = "ADDRESS=ATTR[,ATTR]", value_parser = KeyChoice::by_attributes, help_heading = "Choices")]
    pub key: Vec<KeyChoice>,

    /// Key a block by an expression that is valid in it today, such as var.zones[count.index]
    #[arg(long, value_name = "ADDRESS=EXPR", value_parser = KeyChoice::by_expression, help_heading = "Choices")]
    pub key_expr: Vec<KeyChoice>,

    /// What to do where count.index is also a number [default: keep]
    #[arg(long, value_name = "HOW", help_heading = "Choices")]
    pub positions: Option<Positions>,

    /// Leave [0] alone where its own switch already guards it
    #[arg(long, help_heading = "Choices")]
    pub keep_guarded: bool,
}

// The choices of every command that writes moves.
#[derive(Args)]
pub struct MoveChoices {
    /// Change only this block, or what this module call holds
    #[arg(long, value_name = "ADDRESS", help_heading = "Choices")]
    pub target: Vec<Target>,

    /// The oldest engine that must accept the result
    #[arg(long, value_name = "X", value_parser = engine_version, help_heading = "Choices")]
    pub terraform_version: Option<Version>,

    /// Also make rewrites that rest on an assumption, and name each assumption
    #[arg(long = "unsafe", help_heading = "Choices")]
    pub allow_assumptions: bool,

    /// Write one `state mv` script per deployment here, in place of moved blocks
    #[arg(long, value_name = "DIR", help_heading = "Choices")]
    pub moves_script: Option<PathBuf>,

    /// Do not write moved_guard.tf, which stops the plan of a deployment with another list
    #[arg(long, help_heading = "Choices")]
    pub no_guard: bool,
}

#[derive(Args)]
pub struct SharedOptions {
    #[command(flatten)]
    pub moves: MoveChoices,

    /// Set a variable of the root, as the engine's -var does
    #[arg(long, value_name = "NAME=VALUE", help_heading = "Inputs")]
    pub var: Vec<String>,

    /// Read variables from this file, as the engine's -var-file does
    #[arg(long, value_name = "FILE", help_heading = "Inputs")]
    pub var_file: Vec<PathBuf>,

    /// The value of terraform.workspace
    #[arg(long, value_name = "NAME", help_heading = "Inputs")]
    pub workspace: Option<String>,

    /// A state file, `show -json` of a state, or a JSON plan; - reads stdin
    #[arg(long, value_name = "FILE", help_heading = "Inputs")]
    pub state: Option<PathBuf>,

    /// How to print the result
    #[arg(long, value_enum, default_value_t, help_heading = "Output")]
    pub format: Format,
}
