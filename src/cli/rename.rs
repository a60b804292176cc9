//! `rename`: from its arguments to the request that the driver takes.

use super::rewrite::working_directory;
use crate::files::{FileSystem, RealDisk, search_root};
use crate::load::{RenameRequest, Request};
use crate::model::module::Name;
use crate::report::Format;
use crate::syntax::parse_expr;
use anyhow::{Result, bail};
use clap::Args;
use std::path::PathBuf;

#[derive(Args)]
pub struct RenameOptions {
    /// Such as aws_instance.web, data.aws_ami.base, module.net, local.x, var.x or output.x
    #[arg(value_parser = declaration)]
    old: Name,

    /// The same with the new name, or just that name
    new: String,

    /// The module that declares it
    #[arg(default_value = ".")]
    folder: PathBuf,

    /// Print the change, and write nothing
    #[arg(long)]
    pub diff: bool,

    /// Also rename what may be used from outside, such as a root's variable
    #[arg(long = "unsafe")]
    allow_assumptions: bool,

    /// How to print the result
    #[arg(long, value_enum, default_value_t, help_heading = "Output")]
    pub format: Format,
}

impl RenameOptions {
    pub fn into_request(self) -> Result<Request> {
        let Self { old, new, folder, allow_assumptions, .. } = self;
        let new =
            if is_a_word(&new) { old.with_last_word(&new) } else { declaration(&new).map_err(anyhow::Error::msg)? };
        if old.with_last_word(new.last_word()) != new {
            bail!("only the last word can change, so `{old}` cannot become `{new}`");
        }
        if old == new {
            bail!("`{old}` has that name already");
        }
        let cwd = working_directory()?;
        let dir = match RealDisk.canonicalize(&cwd.join(&folder)) {
            Ok(dir) if dir.is_dir() => dir,
            _ => bail!("`{}` is not a folder", folder.display()),
        };
        let paths = vec![dir.clone(), search_root(&RealDisk, &dir, &cwd).to_owned()];
        Ok(Request { paths, rename: Some(RenameRequest { dir, old, new }), allow_assumptions, ..Request::default() })
    }
}

fn declaration(text: &str) -> Result<Name, String> {
    let words: Vec<&str> = text.split('.').collect();
    match Name::from_words(&words) {
        Some(name) if words.iter().all(|word| is_a_word(word)) => Ok(name),
        _ if words.len() > 3 && words[0] == "module" => {
            Err(format!("`{text}` lies in another module; leave out the calls, and name that module's folder"))
        }
        _ => {
            Err(format!("`{text}` is no name like `aws_instance.web`, `module.net`, `local.x`, `var.x` or `output.x`"))
        }
    }
}

/// Whether the engine takes this for one name.
fn is_a_word(text: &str) -> bool {
    parse_expr(&format!("a.{text}")).is_ok_and(|read| read.member().is_some_and(|(_, name)| name == text))
}
