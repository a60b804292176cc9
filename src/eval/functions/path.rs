//! `basename` and `dirname`.

use super::args::only;
use crate::eval::value::{Evaluated, Failure, Value};

/// Splits a path into its folder and its name. The engine would first clean a path that is not plain, and we do not.
fn split_path(args: &[Value]) -> Evaluated<(String, String)> {
    let path = only(args)?.to_text()?;
    let path = path.strip_prefix("./").unwrap_or(&path);
    let mut steps = path.strip_prefix('/').unwrap_or(path).split('/');
    if path.contains('\\') || steps.any(|step| matches!(step, "" | "." | "..")) {
        return Err(Failure::Unsure("a path that is not plain"));
    }
    let (folder, name) = match path.rsplit_once('/') {
        Some(("", name)) => ("/", name),
        Some(parts) => parts,
        None => (".", path),
    };
    Ok((folder.to_owned(), name.to_owned()))
}

pub fn base_name(args: &[Value]) -> Evaluated {
    let (_, name) = split_path(args)?;
    Ok(name.into())
}

pub fn dir_name(args: &[Value]) -> Evaluated {
    let (folder, _) = split_path(args)?;
    Ok(folder.into())
}
