//! The module that a unit's `source` names.

use super::config::Config;
use super::mounts::Mounts;
use super::sketch::{HOLE, with_holes};
use crate::base::paths::normalize;
use crate::load::sources::local_source;
use std::path::{Path, PathBuf};

pub enum UnitSource {
    Local {
        module: PathBuf,
        /// The folder that Terragrunt copies: the part before `//`, or else the module.
        copied: PathBuf,
    },
    /// Remote, or computed from something unknown: all that we have is how it ends.
    Elsewhere(String),
}

impl UnitSource {
    pub(super) const UNKNOWN: Self = Self::Elsewhere(String::new());

    pub(super) fn of(config: &Config<'_>) -> Self {
        let mounts = config.reading.files.mounts;
        for file in config.merged() {
            let Some(expr) = file.file.body.blocks_of("terraform").find_map(|block| block.body.value("source")) else {
                continue;
            };
            if !file.value(expr).is_null() {
                return Self::named(mounts, config.unit, &with_holes(file, expr));
            }
        }
        if config.includes.iter().all(|include| include.config.is_some()) {
            Self::own(mounts, config.unit)
        } else {
            Self::UNKNOWN
        }
    }

    /// The unit's folder is the module.
    pub(super) fn own(mounts: &Mounts, unit: &Path) -> Self {
        Self::named(mounts, unit, ".")
    }

    /// From the text between the quotes, where that cannot be evaluated.
    pub(super) fn written(mounts: &Mounts, unit: &Path, text: &str) -> Self {
        match text.rsplit_once('}') {
            Some((_, rest)) => Self::named(mounts, unit, &format!("{HOLE}{rest}")),
            None => Self::named(mounts, unit, text),
        }
    }

    /// `source` may have holes, and is relative to `base`.
    pub(super) fn named(mounts: &Mounts, base: &Path, source: &str) -> Self {
        let source = source.split('?').next().unwrap_or_default();
        let Some(path) = local_path(source).filter(|path| !path.contains(HOLE)) else {
            return Self::Elsewhere(ending(source));
        };
        let folder = |path: &str| {
            let spelled = local_source(base, path);
            let is_surely_local = spelled.is_some();
            let dir = mounts.on_disk(&spelled.unwrap_or_else(|| normalize(&base.join(path))))?;
            // `modules/a` is a folder if there is one, and `host.com/a` is not.
            if dir.is_dir() { dunce::canonicalize(dir).ok() } else { is_surely_local.then_some(dir) }
        };
        let before_subfolder = path.split_once("//").map_or(path, |(before, _)| before);
        match folder(path) {
            Some(module) => {
                let copied = folder(before_subfolder).filter(|copied| module.starts_with(copied));
                Self::Local { copied: copied.unwrap_or_else(|| module.clone()), module }
            }
            None => Self::Elsewhere(ending(source)),
        }
    }
}

/// Nothing if the source is surely fetched in some other way than by copying a folder.
fn local_path(source: &str) -> Option<&str> {
    let source = source.strip_prefix("file::").unwrap_or(source);
    match source.strip_prefix("file://") {
        // Terragrunt passes over the host. We do not decode `%20` and the like.
        Some(url) if !url.contains('%') => url.get(url.find('/')?..),
        _ if source.contains("::") || source.contains("://") => None,
        _ => Some(source),
    }
}

/// The last steps of a source, as far as they are known. Empty if it may end in any way.
pub(super) fn ending(source: &str) -> String {
    let source = source.split('?').next().unwrap_or_default();
    let known = match source.rsplit_once(HOLE).or(source.rsplit_once('%')) {
        Some((_, rest)) => rest.find('/').and_then(|slash| rest.get(slash..)).unwrap_or_default(),
        None => source,
    };
    if known.trim_matches(['/', '.']).is_empty() { String::new() } else { known.to_owned() }
}
