//! What a Terragrunt unit does to the files of the module that it deploys.

use super::survey::Survey;
use super::terragrunt::{Blocks, Generated, Reach, Unit, UnitSource};
use crate::base::paths::{normalize, relative};
use crate::model::module::{ConfigFile, Dialect, Module};
use crate::model::workspace::{ModuleId, Overlay, Replacement, WorkingCopy};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// What Terragrunt keeps beside the module's files.
const BOOKKEEPING: [&str; 5] = [
    ".terragrunt-init-required",
    ".terragrunt-module-manifest",
    ".terragrunt-source-version",
    "terragrunt.hcl",
    "terragrunt.values.hcl",
];
const NULL_INPUTS: &str = ".terragrunt-null-vars.auto.tfvars.json";
/// Files that `fix` may write, which must reach the copy too.
const WRITTEN_BY_FIX: [&str; 3] = ["moved.tf", "moved_2.tf", "moved_guard.tf"];

/// A configuration file that a unit copies or generates.
struct Added<'a> {
    /// As if it lay among the originals.
    path: PathBuf,
    /// Nothing if it cannot be read.
    text: Option<&'a str>,
    is_copied: bool,
}

impl Survey<'_> {
    pub(super) fn overlay_of<'u>(&self, root: ModuleId, units: impl IntoIterator<Item = &'u Unit>) -> Overlay {
        let mut overlay = Overlay::default();
        for unit in units {
            let copy = self.working_copy(self.workspace.module(root), unit);
            // Not knowing which module a unit deploys is no reason to leave them all alone.
            if !matches!(&unit.source, UnitSource::Elsewhere(end) if end.is_empty()) {
                self.add_configuration(&mut overlay, root, unit, &copy);
            }
            overlay.copies.push(copy);
        }
        overlay
    }

    pub(super) fn copied_folder<'s>(&'s self, root: &'s Module, unit: &'s Unit) -> &'s Path {
        match &unit.source {
            UnitSource::Local { copied, .. } => copied,
            UnitSource::Elsewhere(_) => self.around.top_of(&root.dir),
        }
    }

    fn working_copy(&self, root: &Module, unit: &Unit) -> WorkingCopy {
        let mut generated: Vec<PathBuf> = written_files(root, unit).map(|(path, _)| path).collect();
        generated.extend(BOOKKEEPING.map(|name| root.dir.join(name)));
        if unit.inputs.values().any(|input| input.is_null() || input.as_unknown().is_some()) {
            generated.push(root.dir.join(NULL_INPUTS));
        }
        WorkingCopy {
            top: self.copied_folder(root, unit).to_owned(),
            rules: unit.effects.copy_rules.clone(),
            folders: unit.folders.iter().filter(|folder| **folder != root.dir).cloned().collect(),
            generated,
            is_unknown: unit.effects.doubts.iter().any(|doubt| doubt.reach == Reach::Files),
        }
    }

    fn add_configuration(&self, overlay: &mut Overlay, root_id: ModuleId, unit: &Unit, copy: &WorkingCopy) {
        let root = self.workspace.module(root_id);
        let shown = |path: &Path| PathBuf::from(relative(path, &root.dir));
        if let Some(doubt) = unit.effects.doubts.iter().find(|doubt| doubt.reach == Reach::Files) {
            overlay.replacement.get_or_insert(Replacement::Unknown(doubt.construct.clone()));
        }
        for module in self.with_callees(root_id).into_iter().map(|id| self.workspace.module(id)) {
            if let Some(path) = left_out(module, copy) {
                overlay.replacement.get_or_insert(Replacement::LeftOut(shown(&path)));
            }
            for added in self.added_to(module, root, unit, copy) {
                if added.changes_declarations(module, root) {
                    overlay.replacement.get_or_insert(Replacement::File(shown(&added.path)));
                }
                overlay.text.push_str(added.text.unwrap_or_default());
                overlay.configuration.push(shown(&added.path));
            }
        }
    }

    fn with_callees(&self, root: ModuleId) -> BTreeSet<ModuleId> {
        let (mut found, mut open) = (BTreeSet::new(), vec![root]);
        while let Some(id) = open.pop() {
            if found.insert(id) {
                let calls = self.workspace.module(id).blocks().filter(|(block, _)| block.is_module());
                open.extend(calls.filter_map(|(block, _)| self.workspace.callee(id, block)));
            }
        }
        found
    }

    fn added_to<'s>(&'s self, module: &Module, root: &Module, unit: &'s Unit, copy: &WorkingCopy) -> Vec<Added<'s>> {
        let mut added = Vec::new();
        if let Ok(inner) = module.dir.strip_prefix(&root.dir) {
            let folders =
                copy.folders.iter().filter_map(|folder| self.estate.folders.get(&normalize(&folder.join(inner))));
            for file in folders.flat_map(|folder| &folder.configuration) {
                let path = module.dir.join(file.path.file_name().unwrap_or_default());
                added.push(Added { path, text: file.text.as_ref().ok().map(|text| text.as_str()), is_copied: true });
            }
        }
        for (path, file) in written_files(root, unit) {
            if path.parent() == Some(&module.dir) && Dialect::of(&path).is_some() {
                added.push(Added { path, text: Some(&file.text), is_copied: false });
            }
        }
        added
    }
}

/// The files that the unit generates, each as if it lay among the originals.
fn written_files<'u>(root: &Module, unit: &'u Unit) -> impl Iterator<Item = (PathBuf, &'u Generated)> {
    let placed = unit.effects.generated.iter().map(|file| {
        // What is written into the unit's folder is copied in on the next run.
        let path = normalize(&root.dir.join(file.path.strip_prefix(&unit.dir).unwrap_or(&file.path)));
        (path, file)
    });
    let is_own = |path: &Path| root.files.iter().any(|file| file.path == path);
    placed.filter(move |(path, file)| !(file.gives_way && file.path.is_relative() && is_own(path)))
}

/// Units often replace the file that sets up the providers and the backend, which bears on no address.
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
    fn changes_declarations(&self, module: &Module, root: &Module) -> bool {
        let Some((text, dialect)) = self.text.zip(Dialect::of(&self.path)) else { return true };
        let Some(blocks) = Blocks::of(text, dialect) else { return true };
        // OpenTofu reads `main.tofu` in place of `main.tf`.
        let twin = self
            .path
            .with_file_name(self.path.file_name().unwrap_or_default().to_string_lossy().replace(".tofu", ".tf"));
        let replaces =
            module.files.iter().any(|file| [&self.path, &twin].contains(&&file.path) && has_declarations(file));
        // The paths in a copied file start in the module, and we have read them as starting in the unit.
        let calls_a_neighbour = self.is_copied && blocks.sources.iter().any(|source| source.starts_with('.'));
        // References in added text are looked for only where they lead to the root's own blocks.
        let may_refer_below =
            (blocks.has_declarations && module.dir != root.dir) || (blocks.has_addresses && text.contains("module."));
        replaces || (dialect.is_override && blocks.has_declarations) || calls_a_neighbour || may_refer_below
    }
}
