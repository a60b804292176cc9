//! What the paths, the flags and `.tfcodemod.toml` let a run change, and with which settings.

use super::arguments::{Exclude, PathArgument};
use super::config::{Choice, Config, suggestion};
use super::folder::Folder;
use super::folders::{Dirs, Folders};
use super::triggers::Triggers;
use super::{Request, VariableArgument};
use crate::model::settings::{Selection, Settings};
use crate::model::workspace::Workspace;
use anyhow::{Result, bail};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub struct Choices<'a> {
    request: &'a Request,
    arguments: &'a [PathArgument],
    configs: &'a BTreeMap<PathBuf, Config>,
    excludes: Vec<Exclude>,
    /// By the folder of each `.tfcodemod.toml`.
    triggers: BTreeMap<&'a Path, Triggers>,
    default_triggers: Triggers,
}

impl<'a> Choices<'a> {
    pub fn new(
        request: &'a Request,
        arguments: &'a [PathArgument],
        configs: &'a BTreeMap<PathBuf, Config>,
        cwd: &Path,
    ) -> Result<Self> {
        let excludes = request.exclude.iter().map(|glob| Exclude::new(cwd, glob)).collect::<Result<_>>()?;
        let triggers_of = |config: &Config| Triggers::of(&settings(request, config).codemods);
        let triggers = configs.iter().map(|(dir, config)| (dir.as_path(), triggers_of(config))).collect();
        Ok(Self { request, arguments, configs, excludes, triggers, default_triggers: triggers_of(&Config::default()) })
    }

    /// The triggers of the codemods that are enabled in this folder.
    pub fn triggers_in(&self, dir: &Path) -> &Triggers {
        dir.ancestors().find_map(|dir| self.triggers.get(dir)).unwrap_or(&self.default_triggers)
    }

    fn config_of(&self, path: &Path) -> Option<&Config> {
        if self.configs.is_empty() { None } else { path.ancestors().find_map(|dir| self.configs.get(dir)) }
    }

    fn is_excluded(&self, path: &Path) -> bool {
        let configured = self.config_of(path).into_iter().flat_map(|config| &config.exclude);
        self.excludes.iter().chain(configured).any(|exclude| exclude.matches(path))
    }

    fn may_write_in(&self, dir: &Path) -> bool {
        self.arguments.iter().any(|argument| argument.selects(dir) && !argument.escapes_to(dir))
    }

    /// The folders of the modules within the paths.
    pub fn modules(&self, folders: &Folders, only_root: Option<&Path>) -> Result<Dirs> {
        let is_wanted = |folder: &&Folder| {
            folder.is_module()
                && (only_root.is_some() || !folder.configuration.iter().all(|file| self.is_excluded(&file.path)))
        };
        let mut selected = Dirs::default();
        for argument in self.arguments {
            let below = folders
                .all()
                .iter()
                .take_while(|_| !argument.trees.is_empty())
                .filter(|folder| argument.selects(&folder.dir));
            let within = below.chain(argument.folders.iter().filter_map(|dir| folders.get(dir)));
            let within: Vec<_> = within.filter(|folder| only_root.is_none_or(|root| root == folder.dir)).collect();
            if !within.iter().any(|folder| folder.is_module() || (folder.has_unit && only_root.is_none())) {
                bail!("`{}` holds no Terraform files; name a folder with `.tf` files in or below it", argument.text);
            }
            within.into_iter().filter(is_wanted).for_each(|folder| _ = selected.insert(&folder.dir));
        }
        Ok(selected)
    }

    pub fn selection(&self, workspace: &Workspace, selected: &Dirs) -> Result<Selection> {
        let mut selection = Selection::default();
        let plain = Arc::new(settings(self.request, &Config::default()));
        for (id, module) in
            workspace.ids().map(|id| (id, workspace.module(id))).filter(|(_, module)| selected.contains(&module.dir))
        {
            let configured = self.config_of(&module.dir).map(|config| Arc::new(settings(self.request, config)));
            selection.modules.insert(id, configured.unwrap_or_else(|| Arc::clone(&plain)));
            let is_writable = self.may_write_in(&module.dir);
            selection.unwritable.extend((!is_writable).then_some(id));
            for file in &module.files {
                let source = &file.source;
                selection
                    .excluded
                    .extend((self.is_excluded(&file.path) || self.is_excluded(&source.path)).then_some(source.id));
                let is_inside = match source.path.as_os_str() == file.path.as_os_str() {
                    true => is_writable,
                    false => source.path.parent().is_some_and(|dir| self.may_write_in(dir)),
                };
                selection.outside.extend((!is_inside).then_some(source.id));
            }
        }
        check_names(self.request, workspace, &selection).map(|()| selection)
    }
}

fn settings(request: &Request, config: &Config) -> Settings {
    let mut codemods = if request.only.is_empty() {
        config.codemods.clone()
    } else {
        Choice { only: request.only.clone(), ..Choice::default() }
    };
    codemods.skip.extend(&request.skip);
    Settings {
        codemods: codemods.enabled(),
        targets: request.targets.clone(),
        keys: config.keys.iter().chain(&request.keys).cloned().collect(),
        positions: request.positions.or(config.positions).unwrap_or_default(),
        keep_guarded: request.keep_guarded || config.keep_guarded,
        oldest_engine: request.terraform_version.clone().or(config.terraform_version.clone()),
        allow_assumptions: request.allow_assumptions,
        writes_scripts: request.script_dir.is_some(),
        writes_guards: !request.no_guard && config.guard.unwrap_or(true),
    }
}

/// A misspelt `--key` or `--var` would otherwise lead to a conversion that the user did not ask for.
fn check_names(request: &Request, workspace: &Workspace, selection: &Selection) -> Result<()> {
    let selected = || workspace.ids().filter(|id| selection.modules.contains_key(id));
    if selected().any(|id| !workspace.module(id).problems.is_empty()) {
        return Ok(());
    }
    let flags = request
        .targets
        .iter()
        .map(|target| ("--target", target))
        .chain(request.keys.iter().map(|key| ("--key", &key.target)));
    for (flag, target) in flags {
        let blocks = || selected().flat_map(|id| workspace.module(id).blocks().map(move |(block, _)| (id, block)));
        let is_named = selected().any(|id| {
            let routes = workspace.routes(id);
            workspace.module(id).blocks().any(|(block, _)| target.covers(&routes, block))
        });
        if !is_named {
            let names: BTreeSet<String> = blocks().map(|(_, block)| block.to_string()).collect();
            bail!(
                "`{flag} {target}` names no block within the paths; {}",
                suggestion(&target.to_string(), names.iter().map(String::as_str))
            );
        }
    }
    let roots = || {
        selected().filter(|id| {
            workspace.deployments_of(*id).iter().any(|deployment| !workspace.deployment(*deployment).is_stand_in())
        })
    };
    let declared: BTreeSet<&str> = roots()
        .take_while(|_| !request.variables.is_empty())
        .flat_map(|id| workspace.module(id).variables())
        .map(|(name, _)| name)
        .collect();
    for argument in &request.variables {
        if let VariableArgument::Value(name, _) = argument
            && !declared.contains(name.as_str())
        {
            bail!(
                "`--var {name}` names no variable of a root within the paths; {}",
                suggestion(name, declared.iter().copied())
            );
        }
    }
    Ok(())
}
