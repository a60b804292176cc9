//! What `migrate` works on: one root, the local modules that it calls, and whatever else calls those.

use super::config::{Declared, read_configs};
use super::describe::describe;
use super::discover::{Callers, Folder, Folders, PathArgument, Scan, read_folder};
use super::local_states::state_that_init_would_move;
use super::progress::Silent;
use super::terragrunt::{UnitSource, read_units};
use super::tracked_files::TrackedFiles;
use crate::base::paths::relative;
use crate::files::{FileSystem, repository_of};
use anyhow::{Result, anyhow, bail};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// All its paths are absolute, and without links.
#[derive(Clone)]
pub struct Scope {
    pub root: PathBuf,
    /// The Terragrunt unit that deploys the root, if the engine is run there.
    pub unit: Option<PathBuf>,
    /// The root and all that it calls. The codemods run in these.
    pub modules: BTreeSet<PathBuf>,
    /// Those, and all their callers, which may need moves and edits to follow a change.
    pub writable: BTreeSet<PathBuf>,
    /// The folder in which the callers were looked for.
    pub top: PathBuf,
    /// The root's deployments in `.tfcodemod.toml`. A unit has none.
    pub declared: Vec<Declared>,
    /// The writable folders in which a run that was killed has left files.
    pub interrupted: Vec<PathBuf>,
}

impl Scope {
    /// `folder` is the root, or else a unit.
    pub fn find(files: &TrackedFiles<'_>, folder: &Path, is_unit: bool) -> Result<Self> {
        let fs = files.fs;
        let root = if is_unit { module_of_unit(files, folder)? } else { folder.to_owned() };
        let Some(root_folder) = read_folder(fs, &root).ok().filter(Folder::is_module) else {
            let shown = relative(&root, &files.cwd);
            bail!("`{shown}` holds no Terraform files; name one root as the path, or use `tfcodemod fix` for many");
        };
        let modules = called_from(fs, &root);
        let top = match repository_of(fs, &root) {
            Some(repository) => repository,
            None => {
                let holds_all = |dir: &&Path| folder.starts_with(dir) && modules.iter().all(|own| own.starts_with(dir));
                root.ancestors().find(holds_all).filter(|dir| dir.parent().is_some()).unwrap_or(&root)
            }
        };
        let arguments = [PathArgument::expand(fs, &files.cwd, top)?, PathArgument::expand(fs, &files.cwd, &root)?];
        let Scan { folders, .. } = Scan::around(fs, &arguments, &files.cwd, &Silent);
        let writable = Callers::among(&folders).with_all_callers(&modules);
        let configs =
            read_configs(files, &folders, &arguments).map_err(|problem| anyhow!(describe(&problem, &files.cwd)))?;
        let mut declared: Vec<Declared> = configs.into_values().flat_map(|config| config.deployments).collect();
        declared.retain(|deployment| deployment.root == root && !is_unit);
        if let Some(state) = state_that_init_would_move(fs, &root_folder, &declared) {
            bail!(
                "`init` for a declared deployment would take `{}` for an old state, and move it into the backend; \
                 move that file away if it is left over, or else migrate without declaring this root's deployments",
                relative(&state, &files.cwd)
            );
        }
        Ok(Self {
            interrupted: with_leftovers(fs, &folders, &writable),
            unit: if is_unit { Some(folder.to_owned()) } else { None },
            top: top.to_owned(),
            root,
            modules,
            writable,
            declared,
        })
    }
}

fn module_of_unit(files: &TrackedFiles<'_>, dir: &Path) -> Result<PathBuf> {
    let folder = read_folder(files.fs, dir).map_err(|problem| anyhow!(describe(&problem, &files.cwd)))?;
    let Some(unit) = read_units(files, &[folder]).into_iter().find(|unit| unit.dir == dir) else {
        bail!("there is no Terragrunt unit here; run `tfcodemod migrate` in the folder of a `terragrunt.hcl`");
    };
    match (unit.source, unit.problem) {
        (UnitSource::Local { module, .. }, _) => Ok(module),
        (UnitSource::Elsewhere(_), Some(problem)) => bail!(describe(&problem, &files.cwd)),
        (UnitSource::Elsewhere(_), None) => bail!(
            "this unit's `source` is remote or computed, so its plan would not see a change here; \
             point it at a local path for now, or use `tfcodemod fix` in the module"
        ),
    }
}

/// The root and the local modules below it. One outside the root's repository belongs to somebody else.
fn called_from(fs: &dyn FileSystem, root: &Path) -> BTreeSet<PathBuf> {
    let repository = repository_of(fs, root);
    let (mut modules, mut open) = (BTreeSet::new(), vec![root.to_owned()]);
    while let Some(dir) = open.pop() {
        if repository.is_none_or(|top| dir.starts_with(top))
            && !modules.contains(&dir)
            && let Ok(folder) = read_folder(fs, &dir)
            && folder.is_module()
        {
            open.extend(folder.local_callees().cloned());
            modules.insert(dir);
        }
    }
    modules
}

fn with_leftovers(fs: &dyn FileSystem, folders: &Folders, dirs: &BTreeSet<PathBuf>) -> Vec<PathBuf> {
    let has_leftovers = |dir: &&PathBuf| match folders.get(dir) {
        Some(folder) => folder.has_leftovers,
        None => read_folder(fs, dir).is_ok_and(|folder| folder.has_leftovers),
    };
    dirs.iter().filter(has_leftovers).cloned().collect()
}
