//! A temporary folder for plan files and backend settings, which hold secrets.

use anyhow::{Context, Result};
use std::path::{Path, PathBuf};
use std::process::Child;

/// Only this user can read it. It is removed when dropped, and also when this process is killed.
pub struct PrivateFolder {
    path: PathBuf,
    _folder: tempfile::TempDir,
    cleaner: Option<Child>,
}

impl PrivateFolder {
    pub fn create() -> Result<Self> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = builder.prefix("tfcodemod-").tempdir().context("cannot create a temporary folder")?;
        let path = std::path::absolute(folder.path())?;
        Ok(Self { cleaner: start_cleaner(&path), path, _folder: folder })
    }

    /// It is absolute.
    pub fn path(&self) -> &Path {
        &self.path
    }
}

impl Drop for PrivateFolder {
    fn drop(&mut self) {
        if let Some(cleaner) = &mut self.cleaner {
            // This closes its input first.
            let _ = cleaner.wait();
        }
    }
}

/// Starts a shell that removes the folder once its input closes, which the system sees to however this process ends.
#[cfg(unix)]
fn start_cleaner(folder: &Path) -> Option<Child> {
    use std::os::unix::process::CommandExt;
    use std::process::{Command, Stdio};
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", r#"read -r line; command -p rm -rf -- "$1""#, "sh"]).arg(folder);
    // A group of its own spares it the signal that ends ours.
    shell.process_group(0).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().ok()
}

#[cfg(not(unix))]
fn start_cleaner(_: &Path) -> Option<Child> {
    None
}
