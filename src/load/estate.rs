//! The deployments of every root, and which of them the command line describes.

use super::config::Declared;
use super::disk::Disk;
use super::environment::Environment;
use super::folders::{Dirs, Folders};
use super::inputs::{Given, Overrides, Root, StateFile};
use super::parts::Callers;
use super::surroundings::Surroundings;
use super::survey::{EXAMPLE_FOLDERS, Survey};
use super::terragrunt::{Unit, UnitSource, read_units};
use super::var_files::VarFile;
use crate::base::paths::relative;
use crate::base::source::Problem;
use crate::model::workspace::{Deployment, DeploymentKind, ModuleId, Workspace};
use rayon::prelude::*;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// Everything found beside the modules themselves.
pub struct Estate<'a> {
    pub cwd: &'a Path,
    pub disk: &'a Disk,
    /// Folders and configuration files that could not be opened, and so may call any module.
    pub closed: Vec<PathBuf>,
    pub folders: &'a Folders,
    pub callers: &'a Callers,
    pub selected: &'a Dirs,
    pub is_in_paths: &'a (dyn Fn(&Path) -> bool + Sync),
    pub declared: Vec<&'a Declared>,
    pub published: Vec<&'a PathBuf>,
    pub environment: Environment,
    pub overrides: Overrides<'a>,
    /// For `moves`, whose root is a root whatever it looks like.
    pub only_root: Option<&'a Path>,
}

impl Estate<'_> {
    pub fn var_files(&self) -> Vec<VarFile> {
        let paths: Vec<&PathBuf> = self.folders.all().iter().flat_map(|folder| &folder.var_files).collect();
        paths.par_iter().map(|path| VarFile::parse(path, self.disk.text(path))).collect()
    }

    pub fn units(&self) -> Result<Vec<Unit>, Problem> {
        if self.only_root.is_some() {
            return Ok(Vec::new());
        }
        let units = read_units(self.disk, self.folders.all());
        let deployed_from_paths =
            units.iter().filter(|_| self.selected.is_empty()).find_map(|unit| match &unit.source {
                UnitSource::Local { module, .. }
                    if (self.is_in_paths)(&unit.dir) && module.is_dir() && *module != unit.dir =>
                {
                    Some((unit, module))
                }
                _ => None,
            });
        if let Some((unit, module)) = deployed_from_paths {
            return Err(Problem::new(
                &unit.dir,
                format!("this unit only deploys a module; name that as the path: {}", relative(module, self.cwd)),
            ));
        }
        Ok(units)
    }
}

impl Surroundings<'_> {
    /// Adds every root's deployments. The problems are those of variable files and units that matter.
    pub fn deploy(
        &self,
        workspace: &mut Workspace,
        read_state: &(dyn Fn(&Path) -> Result<StateFile, Problem> + Sync),
    ) -> Result<Vec<Problem>, Problem> {
        let survey = Survey::new(self, workspace);
        let state_root = survey.root_of_state()?;
        let takers = survey.takers_of_the_inputs();
        let of_module = |id: ModuleId| {
            let mut problems = Vec::new();
            Ok((survey.deployments_of(id, state_root == Some(id), &takers, read_state, &mut problems)?, problems))
        };
        let found: Vec<Result<_, Problem>> =
            workspace.ids().collect::<Vec<_>>().into_par_iter().with_max_len(16).map(of_module).collect();
        let mut problems = Vec::new();
        for found in found {
            let (deployments, mut own) = found?;
            deployments.into_iter().for_each(|deployment| workspace.add_deployment(deployment));
            problems.append(&mut own);
        }
        workspace.trace_routes();
        Ok(problems)
    }
}

/// The selected roots of which `--var` or `--var-file` sets a variable.
struct Takers {
    roots: BTreeSet<ModuleId>,
    /// The innermost one that holds such a file.
    holder: Option<ModuleId>,
}

impl Survey<'_> {
    fn takers_of_the_inputs(&self) -> Takers {
        let (given, dir) = (self.estate.overrides.given, |id: ModuleId| &self.workspace.module(id).dir);
        let takes_some = |other: &ModuleId| {
            given.iter().any(|given| self.sets_variable_of(given, *other))
                && self.estate.selected.contains(dir(*other))
                && self.is_root(*other)
        };
        let roots: BTreeSet<ModuleId> = self.workspace.ids().filter(takes_some).collect();
        let holds_a_file = |root: &&ModuleId| {
            given.iter().any(|given| matches!(given, Given::File(file) if file.path.starts_with(dir(**root))))
        };
        Takers {
            holder: roots.iter().filter(holds_a_file).max_by_key(|root| dir(**root).components().count()).copied(),
            roots,
        }
    }

    /// Whether `--var` and `--var-file` are meant for this root. A file that lies in one root is not for the others.
    fn takes_the_inputs(&self, id: ModuleId, Takers { roots: takers, holder }: &Takers) -> Result<bool, Problem> {
        let (given, dir) = (self.estate.overrides.given, |id: ModuleId| &self.workspace.module(id).dir);
        if let Some(holder) = holder {
            return Ok(*holder == id);
        }
        let is_overridden = |file: &&VarFile| given.iter().any(|given| file.names.iter().any(|name| given.sets(name)));
        match self
            .around
            .files_of(dir(id))
            .0
            .into_iter()
            .find(is_overridden)
            .filter(|_| takers.len() > 1 && takers.contains(&id))
        {
            Some(file) => Err(Problem::new(
                &file.path,
                "`--var` or `--var-file` would override this, and fits other roots too; name one root as the path",
            )),
            None => Ok(true),
        }
    }

    /// The root that declares most of what the state holds.
    fn root_of_state(&self) -> Result<Option<ModuleId>, Problem> {
        let Some(file) = self.estate.overrides.state else { return Ok(None) };
        let held: BTreeSet<_> = file.state.instances.keys().filter_map(|address| address.blocks().next()).collect();
        let dir = |id: &ModuleId| &self.workspace.module(*id).dir;
        let score = |id: &ModuleId| {
            let module = self.workspace.module(*id);
            let moved = module.moved();
            let known = held
                .iter()
                .filter(|block| {
                    module.block(block).is_some()
                        || moved.iter().any(|(own, _)| own.from.blocks().next() == Some(**block))
                })
                .count();
            (known > 0, self.estate.selected.contains(dir(id)), known, file.path.starts_with(dir(id)))
        };
        let roots: Vec<ModuleId> = self
            .workspace
            .ids()
            .filter(|id| self.is_root(*id) || self.around.units_of(dir(id)).next().is_some())
            .collect();
        let best = roots.iter().map(score).max();
        match roots.iter().filter(|id| Some(score(id)) == best).collect::<Vec<_>>()[..] {
            [only] if held.is_empty() || score(only).0 => Ok(Some(*only)),
            [first, second, ..] if score(first).0 => {
                let names = [first, second].map(|id| relative(dir(id), self.estate.cwd));
                let message = format!(
                    "this state fits both {} and {}; name one root as the path, or give each deployment its `state` in `.tfcodemod.toml`",
                    names[0], names[1]
                );
                Err(Problem::new(&file.path, message))
            }
            _ => Err(Problem::new(
                &file.path,
                "this state holds nothing that a root here declares; export it in the root that you are converting",
            )),
        }
    }

    fn deployments_of(
        &self,
        id: ModuleId,
        has_state: bool,
        takers: &Takers,
        read_state: &(dyn Fn(&Path) -> Result<StateFile, Problem> + Sync),
        problems: &mut Vec<Problem>,
    ) -> Result<Vec<Deployment>, Problem> {
        let (estate, module) = (self.estate, self.workspace.module(id));
        let is_selected = estate.selected.contains(&module.dir);
        let (automatic, named) = self.around.files_of(&module.dir);
        let is_example = self.around.is_within(&module.dir, &EXAMPLE_FOLDERS)
            && module.backend().is_none()
            && !has_state
            && estate.only_root.is_none();
        let overrides = if (is_selected && self.takes_the_inputs(id, takers)?) || has_state {
            Overrides { state: estate.overrides.state.filter(|_| has_state), ..estate.overrides }
        } else {
            Overrides::default()
        };
        let kind = if is_example { DeploymentKind::Example } else { DeploymentKind::Real };
        let root = Root {
            id,
            folder: estate.folders.get(&module.dir),
            module,
            kind,
            automatic,
            named,
            environment: &estate.environment,
            disk: estate.disk,
            overrides,
            cwd: estate.cwd,
        };
        let mut deployments = Vec::new();
        let declared = self.around.declared_for(&module.dir);
        let is_only = declared.len() == 1;
        for declared in declared {
            let mut deployment = root.declared(declared, is_only)?;
            if let Some(path) = declared.state.as_ref().filter(|_| !has_state || estate.declared.len() > 1) {
                root.attach(&mut deployment, &read_state(path)?);
            }
            deployment.overlay.copies = self.overlay_of(id, self.around.units_of(&module.dir)).copies;
            deployments.push(deployment);
        }
        if declared.is_empty() {
            if self.is_root(id) {
                deployments = root.discovered();
                problems.extend(
                    root.automatic
                        .iter()
                        .chain(&root.named)
                        .filter(|_| is_selected)
                        .filter_map(|file| file.values.as_ref().err().cloned()),
                );
            }
            for unit in self.around.units_of(&module.dir) {
                problems.extend(unit.problem.clone().filter(|_| is_selected));
                deployments.push(self.of_unit(&root, unit));
            }
        }
        root.attach_override(&mut deployments, declared.is_empty() && self.is_root(id))?;
        root.finish(&mut deployments, self.around.set_out_of_sight(module));
        if estate.only_root.is_none() {
            deployments.extend(self.stand_ins(id, !declared.is_empty()));
        }
        Ok(deployments)
    }
}
