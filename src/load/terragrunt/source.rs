//! The module that a unit's `source` names.

use super::config::Config;
use super::holes::{HOLE, known_ending};
use super::mounts::MountedFiles;
use super::sketch::{EvaluatedFile, with_holes};
use crate::base::paths::normalize;
use crate::load::discover::local_source;
use std::path::{Path, PathBuf};

pub enum UnitSource {
    Local {
        module: PathBuf,
        /// The folder that Terragrunt copies: the part before `//`, or else the module.
        copied: PathBuf,
    },
    /// It is remote, or computed from something unknown. This holds as much of its ending as is known.
    Elsewhere(String),
}

impl UnitSource {
    pub(super) const UNKNOWN: Self = Self::Elsewhere(String::new());

    /// Whether it may name any module.
    pub fn is_unknown(&self) -> bool {
        matches!(self, Self::Elsewhere(ending) if ending.is_empty())
    }

    pub(super) fn of(config: &Config<'_>) -> Self {
        let files = &config.reading.files;
        for file in config.merged() {
            let Some(expr) = file.file.body.blocks_of("terraform").find_map(|block| block.body.value("source")) else {
                continue;
            };
            if !file.value(expr).is_null() {
                return Self::named(files, config.unit, &with_holes(file, expr));
            }
        }
        if config.includes.iter().all(|include| include.config.is_some()) {
            Self::own(files, config.unit)
        } else {
            Self::UNKNOWN
        }
    }

    /// For a unit whose own folder is the module.
    pub(super) fn own(files: &MountedFiles<'_>, unit: &Path) -> Self {
        Self::named(files, unit, ".")
    }

    /// From the text between the quotes, for a file that cannot be evaluated.
    pub(super) fn written(files: &MountedFiles<'_>, unit: &Path, text: &str) -> Self {
        match text.rsplit_once('}') {
            Some((_, rest)) => Self::named(files, unit, &format!("{HOLE}{rest}")),
            None => Self::named(files, unit, text),
        }
    }

    /// `source` may have holes, and is relative to `base`.
    pub(super) fn named(files: &MountedFiles<'_>, base: &Path, source: &str) -> Self {
        let source = source.split('?').next().unwrap_or_default();
        let Some(path) = local_path(source).filter(|path| !path.contains(HOLE)) else {
            return Self::Elsewhere(known_ending(source));
        };
        let before_subfolder = path.split_once("//").map_or(path, |(before, _)| before);
        match folder_at(files, base, path) {
            Some(module) => {
                let copied = folder_at(files, base, before_subfolder).filter(|copied| module.starts_with(copied));
                Self::Local { copied: copied.unwrap_or_else(|| module.clone()), module }
            }
            None => Self::Elsewhere(known_ending(source)),
        }
    }
}

/// Returns `None` if the path does not name a folder here. `modules/a` does if there is one, and `host.com/a` does not.
fn folder_at(files: &MountedFiles<'_>, base: &Path, path: &str) -> Option<PathBuf> {
    let fs = files.real.fs;
    let spelled = local_source(fs, base, path);
    let is_surely_local = spelled.is_some();
    let dir = files.real_path(&spelled.unwrap_or_else(|| normalize(&base.join(path))))?;
    if fs.is_dir(&dir) {
        fs.canonicalize(&dir).ok()
    } else if is_surely_local {
        Some(dir)
    } else {
        None
    }
}

/// Returns `None` if the source is surely fetched in some other way than by copying a folder.
fn local_path(source: &str) -> Option<&str> {
    let source = source.strip_prefix("file::").unwrap_or(source);
    // We do not decode `%20` and the like.
    if let Some(url) = source.strip_prefix("file://")
        && !url.contains('%')
    {
        // Terragrunt passes over the host.
        return url.get(url.find('/')?..);
    }
    if source.contains("::") || source.contains("://") { None } else { Some(source) }
}
