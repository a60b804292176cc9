//! What a Terragrunt unit does to the files of the module that it deploys.

use super::repo_index::RepoIndex;
use crate::base::paths::{normalize, relative};
use crate::load::conventions::{BOOKKEEPING_FILES, NULL_INPUTS_FILE};
use crate::load::terragrunt::{AddedBlocks, Generated, Unit, UnitSource};
use crate::model::module::{ConfigFile, Dialect, Module};
use crate::model::workspace::{ModuleId, Overlay, Replacement, WorkingCopy, Workspace};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// Files that `fix` may write, which must reach the copy too.
const WRITTEN_BY_FIX: [&str; 3] = ["moved.tf", "moved_2.tf", "moved_guard.tf"];

pub struct Overlays<'a> {
    pub index: &'a RepoIndex<'a>,
    pub workspace: &'a Workspace,
}

/// A configuration file that a unit copies or generates.
struct Added<'a> {
    /// The path that it would have among the originals.
    path: PathBuf,
    /// `None` if it cannot be read.
    text: Option<&'a str>,
    is_copied: bool,
}

impl Overlays<'_> {
    /// What any of these units may do to the root.
    pub fn of(&self, root: ModuleId, units: &[&Unit]) -> Overlay {
        let mut overlay = Overlay::default();
        for unit in units {
            let copy = self.working_copy(self.workspace.module(root), unit);
            // Not knowing which module a unit deploys is no reason to leave them all alone.
            if !unit.source.is_unknown() {
                self.add_configuration(&mut overlay, root, unit, &copy);
            }
            overlay.copies.push(copy);
        }
        overlay
    }

    /// The folder that Terragrunt copies. For a remote source, that is the whole repository.
    pub fn copied_folder<'s>(&'s self, root: &'s Module, unit: &'s Unit) -> &'s Path {
        match &unit.source {
            UnitSource::Local { copied, .. } => copied,
            UnitSource::Elsewhere(_) => self.index.repositories.top_of(&root.dir),
        }
    }

    fn working_copy(&self, root: &Module, unit: &Unit) -> WorkingCopy {
        let mut generated: Vec<PathBuf> = generated_files(root, unit).into_iter().map(|(path, _)| path).collect();
        generated.extend(BOOKKEEPING_FILES.map(|name| root.dir.join(name)));
        if unit.inputs.values().any(|input| input.is_null() || input.as_unknown().is_some()) {
            generated.push(root.dir.join(NULL_INPUTS_FILE));
        }
        WorkingCopy {
            top: self.copied_folder(root, unit).to_owned(),
            rules: unit.effects.copy_rules.clone(),
            folders: unit.folders.iter().filter(|folder| **folder != root.dir).cloned().collect(),
            generated,
            is_unknown: unit.doubt_about_files().is_some(),
        }
    }

    fn add_configuration(&self, overlay: &mut Overlay, root_id: ModuleId, unit: &Unit, copy: &WorkingCopy) {
        let root = self.workspace.module(root_id);
        let from_root = |path: &Path| PathBuf::from(relative(path, &root.dir));
        if let Some(doubt) = unit.doubt_about_files() {
            overlay.replacement.get_or_insert(Replacement::Unknown(doubt.construct.clone()));
        }
        for module in self.with_callees(root_id).into_iter().map(|id| self.workspace.module(id)) {
            if let Some(path) = left_out(module, copy) {
                overlay.replacement.get_or_insert(Replacement::LeftOut(from_root(&path)));
            }
            for added in self.added_to(module, root, unit, copy) {
                if added.changes_declarations(module, root) {
                    overlay.replacement.get_or_insert(Replacement::File(from_root(&added.path)));
                }
                overlay.text.push_str(added.text.unwrap_or_default());
                overlay.configuration.push(from_root(&added.path));
            }
        }
    }

    /// The root, and every module that it calls, directly or not.
    fn with_callees(&self, root: ModuleId) -> BTreeSet<ModuleId> {
        let mut found = BTreeSet::new();
        let mut open = vec![root];
        while let Some(id) = open.pop() {
            if found.insert(id) {
                open.extend(self.workspace.callees(id));
            }
        }
        found
    }

    /// The configuration files that the unit puts into the folder of `module`.
    fn added_to<'s>(&'s self, module: &Module, root: &Module, unit: &'s Unit, copy: &WorkingCopy) -> Vec<Added<'s>> {
        let mut added = Vec::new();
        if let Ok(inner) = module.dir.strip_prefix(&root.dir) {
            let folders = self.index.inputs.folders;
            let origins = copy.folders.iter().filter_map(|folder| folders.get(&normalize(&folder.join(inner))));
            for file in origins.flat_map(|folder| &folder.configuration) {
                let path = module.dir.join(file.path.file_name().unwrap_or_default());
                added.push(Added { path, text: file.text.as_ref().ok().map(|text| text.as_str()), is_copied: true });
            }
        }
        for (path, file) in generated_files(root, unit) {
            if path.parent() == Some(&module.dir) && Dialect::of(&path).is_some() {
                added.push(Added { path, text: Some(&file.text), is_copied: false });
            }
        }
        added
    }
}

/// The files that the unit generates, each with the path that it would have among the originals.
fn generated_files<'u>(root: &Module, unit: &'u Unit) -> Vec<(PathBuf, &'u Generated)> {
    let mut written = Vec::new();
    for file in &unit.effects.generated {
        // What is written into the unit's folder is copied in on the next run.
        let path = normalize(&root.dir.join(file.path.strip_prefix(&unit.dir).unwrap_or(&file.path)));
        let is_skipped =
            file.keeps_existing && file.path.is_relative() && root.files.iter().any(|own| own.path == path);
        if !is_skipped {
            written.push((path, file));
        }
    }
    written
}

/// Units often replace the file that sets up the providers and the backend, which affects no address.
fn has_declarations(file: &ConfigFile) -> bool {
    file.body.blocks.iter().any(|block| !matches!(block.kind.as_str(), "provider" | "terraform"))
}

/// A file of the module that matters, and that the copy may lack.
fn left_out(module: &Module, copy: &WorkingCopy) -> Option<PathBuf> {
    if copy.rules.excluded.is_empty() {
        return None;
    }
    let own = module.files.iter().filter(|file| has_declarations(file)).map(|file| file.path.clone());
    own.chain(WRITTEN_BY_FIX.map(|name| module.dir.join(name))).find(|path| copy.rules.may_exclude(&copy.top, path))
}

impl Added<'_> {
    /// Whether the module may declare something else with this file than we have read.
    fn changes_declarations(&self, module: &Module, root: &Module) -> bool {
        let Some((text, dialect)) = self.text.zip(Dialect::of(&self.path)) else { return true };
        let Some(blocks) = AddedBlocks::of(text, dialect) else { return true };
        let overrides = dialect.is_override && blocks.has_declarations;
        // The paths in a copied file start in the module, but we have read them as starting in the unit.
        let calls_a_neighbour = self.is_copied && blocks.sources.iter().any(|source| source.starts_with('.'));
        // References in added text are looked for only where they lead to the root's own blocks.
        let may_refer_below =
            (blocks.has_declarations && module.dir != root.dir) || (blocks.has_addresses && text.contains("module."));
        self.replaces_declarations_of(module) || overrides || calls_a_neighbour || may_refer_below
    }

    fn replaces_declarations_of(&self, module: &Module) -> bool {
        // OpenTofu reads `main.tofu` in place of `main.tf`.
        let name = self.path.file_name().unwrap_or_default().to_string_lossy();
        let twin = self.path.with_file_name(name.replace(".tofu", ".tf"));
        module.files.iter().any(|file| (file.path == self.path || file.path == twin) && has_declarations(file))
    }
}
