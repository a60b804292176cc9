//! Writing files so that nothing is lost: all are staged first, then renamed into place in order.

use crate::engine::FileChange;
use crate::source::Problem;
use std::fs;
use std::io::{self, Write};
use std::path::Path;
use tempfile::{Builder, NamedTempFile};

/// The engine ignores files whose names start with a dot.
const STAGING_PREFIX: &str = ".tfcodemod-";

pub fn is_leftover(name: &str) -> bool { name.starts_with(STAGING_PREFIX) }

pub fn write_all(files: &[FileChange]) -> Result<(), Problem> {
    let failed = |file: &FileChange, error: io::Error, outcome: &str| {
        Problem::new(&file.path, format!("cannot be written: {error}; {outcome}"))
    };
    let untouched = "nothing that belongs with it was changed";
    let staged = files
        .iter()
        .map(|file| stage(file).map_err(|error| failed(file, error, untouched)))
        .collect::<Result<Vec<_>, _>>()?;
    for (done, (file, staged)) in files.iter().zip(staged).enumerate() {
        let half_done = "files that belong with it were changed already, so restore them from version control";
        commit(file, staged).map_err(|error| failed(file, error, if done == 0 { untouched } else { half_done }))?;
    }
    Ok(())
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(Path::new("."))
}

fn stage(file: &FileChange) -> io::Result<NamedTempFile> {
    let unchanged = match &file.old {
        Some(old) => fs::read(&file.path)? == old.as_bytes(),
        None => fs::symlink_metadata(&file.path).is_err(),
    };
    if !unchanged {
        return Err(io::Error::other("it is not as it was when it was read"));
    }
    if file.is_script {
        fs::create_dir_all(folder_of(&file.path))?;
    }
    let mut builder = Builder::new();
    #[cfg(unix)]
    if file.old.is_none() {
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(if file.is_script { 0o777 } else { 0o666 }));
    }
    let mut staged = builder.prefix(STAGING_PREFIX).tempfile_in(folder_of(&file.path))?;
    staged.write_all(file.new.as_bytes())?;
    if file.old.is_some() {
        let metadata = fs::metadata(&file.path)?;
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            // Only a privileged user may give a file away, and for anyone else this changes nothing that matters.
            let _ = fchown(staged.as_file(), Some(metadata.uid()), Some(metadata.gid()));
        }
        staged.as_file().set_permissions(metadata.permissions())?;
    }
    staged.as_file().sync_data()?;
    Ok(staged)
}

fn commit(file: &FileChange, staged: NamedTempFile) -> io::Result<()> {
    staged.persist(&file.path)?;
    for name in &file.hard_links {
        Builder::new()
            .prefix(STAGING_PREFIX)
            .make_in(folder_of(name), |link| fs::hard_link(&file.path, link))?
            .persist(name)?;
    }
    Ok(())
}
