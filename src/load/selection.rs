//! What the paths, the flags and `.tfcodemod.toml` let a run change, and with which settings.

use super::config::{CodemodChoice, Config, Configs, Exclude};
use super::discover::{Dirs, Folder, Folders, PathArgument, Triggers};
use super::request::Request;
use crate::codemods::USER_RULES;
use crate::model::module::ConfigFile;
use crate::model::rules::Rule;
use crate::model::settings::{Selection, Settings};
use crate::model::workspace::Workspace;
use anyhow::{Result, bail};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub struct Selector<'a> {
    arguments: &'a [PathArgument],
    /// From `--exclude`.
    excludes: Vec<Exclude>,
    /// By the folder of each `.tfcodemod.toml`.
    configured: BTreeMap<&'a Path, Choices>,
    /// For the folders that have no such file above them.
    unconfigured: Choices,
    /// Set for `migrate`, whose codemods run only in these. The other modules only follow their changes.
    migrated: Option<&'a BTreeSet<PathBuf>>,
}

/// What one `.tfcodemod.toml` and the flags say together.
struct Choices {
    settings: Arc<Settings>,
    triggers: Triggers,
    excludes: Vec<Exclude>,
}

impl Choices {
    fn new(request: &Request, given_rules: &[Arc<Rule>], config: &Config) -> Self {
        let settings = settings(request, given_rules, config);
        Self {
            triggers: Triggers::of(&settings.codemods),
            settings: Arc::new(settings),
            excludes: config.exclude.clone(),
        }
    }
}

impl<'a> Selector<'a> {
    /// `given_rules` are those of `--rules`.
    pub fn new(
        request: &'a Request,
        given_rules: &[Arc<Rule>],
        arguments: &'a [PathArgument],
        configs: &'a Configs,
        cwd: &Path,
    ) -> Result<Self> {
        let choices = |config| Choices::new(request, given_rules, config);
        Ok(Self {
            arguments,
            excludes: request.exclude.iter().map(|glob| Exclude::new(cwd, glob)).collect::<Result<_>>()?,
            configured: configs.iter().map(|(dir, config)| (dir.as_path(), choices(config))).collect(),
            unconfigured: Choices::new(request, given_rules, &Config::default()),
            migrated: request.migration.as_ref().map(|migration| &migration.scope.modules),
        })
    }

    /// The triggers of the codemods that are enabled in this folder.
    pub fn triggers_in(&self, dir: &Path) -> &Triggers {
        &self.choices_for(dir).triggers
    }

    /// The folders of the modules within the paths.
    pub fn modules(&self, folders: &Folders, only_root: Option<&Path>) -> Result<Dirs> {
        let mut selected = Dirs::default();
        for argument in self.arguments {
            let mut within = argument.selected_among(folders);
            if let Some(root) = only_root {
                within.retain(|folder| folder.dir == root);
            }
            if !within.iter().any(|folder| folder.is_module() || (folder.has_unit && only_root.is_none())) {
                bail!("`{}` holds no Terraform files; name a folder with `.tf` files in or below it", argument.text);
            }
            for folder in within {
                if folder.is_module() && (only_root.is_some() || !self.excludes_all_of(folder)) {
                    selected.insert(&folder.dir);
                }
            }
        }
        Ok(selected)
    }

    pub fn selection(&self, workspace: &Workspace, selected: &Dirs) -> Selection {
        let mut selection = Selection::default();
        for id in workspace.ids() {
            let module = workspace.module(id);
            if !selected.contains(&module.dir) {
                continue;
            }
            selection.modules.insert(id, self.settings_for(&module.dir));
            let is_writable = self.may_write_in(&module.dir);
            if !is_writable {
                selection.unwritable.insert(id);
            }
            for file in &module.files {
                if self.is_excluded(&file.path) || self.is_excluded(&file.source.path) {
                    selection.excluded.insert(file.source.id);
                }
                let is_inside = if is_link(file) {
                    file.source.path.parent().is_some_and(|dir| self.may_write_in(dir))
                } else {
                    is_writable
                };
                if !is_inside {
                    selection.outside.insert(file.source.id);
                }
            }
        }
        selection
    }

    fn settings_for(&self, dir: &Path) -> Arc<Settings> {
        let settings = &self.choices_for(dir).settings;
        if self.migrated.is_none_or(|modules| modules.contains(dir)) {
            Arc::clone(settings)
        } else {
            Arc::new(Settings { codemods: Vec::new(), ..Settings::clone(settings) })
        }
    }

    /// The nearest `.tfcodemod.toml` applies alone.
    fn choices_for(&self, path: &Path) -> &Choices {
        if self.configured.is_empty() {
            return &self.unconfigured;
        }
        path.ancestors().find_map(|dir| self.configured.get(dir)).unwrap_or(&self.unconfigured)
    }

    fn is_excluded(&self, path: &Path) -> bool {
        self.excludes.iter().chain(&self.choices_for(path).excludes).any(|exclude| exclude.matches(path))
    }

    fn excludes_all_of(&self, folder: &Folder) -> bool {
        folder.configuration.iter().all(|file| self.is_excluded(&file.path))
    }

    fn may_write_in(&self, dir: &Path) -> bool {
        self.arguments.iter().any(|argument| argument.selects(dir) && !argument.escapes_to(dir))
    }
}

/// Whether the file's text is written under another path.
fn is_link(file: &ConfigFile) -> bool {
    file.source.path.as_os_str() != file.path.as_os_str()
}

fn settings(request: &Request, given_rules: &[Arc<Rule>], config: &Config) -> Settings {
    let given = CodemodChoice::new(&request.only, &request.enable, &request.skip, !given_rules.is_empty());
    let codemods = given.over(&config.codemods);
    let mut enabled = codemods.enabled();
    let rules = [given_rules, &config.rules].concat();
    if rules.is_empty() {
        enabled.retain(|name| *name != USER_RULES.name);
    }
    Settings {
        codemods: enabled,
        rules,
        codes: codemods.code_filter(),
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
