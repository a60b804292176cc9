//! Finding what `rename` is to rename, and the inputs that set it if it is a variable.

use super::config::suggestion;
use super::conventions::UNIT_FILE;
use super::deployments::RepoIndex;
use super::request::RenameRequest;
use super::var_file::VarFile;
use crate::base::paths::holds_json;
use crate::base::source::{FileId, Span};
use crate::model::module::Name;
use crate::model::renaming::{Renaming, Setter};
use crate::model::workspace::{ModuleId, Workspace};
use crate::syntax::{json_variable_names, parse_body};
use anyhow::{Result, bail};
use std::collections::BTreeSet;
use std::ops::Range;
use std::path::{Path, PathBuf};

/// Returns `None` if the module has a file that cannot be read, which is reported by itself.
pub fn renaming(request: &RenameRequest, index: &RepoIndex<'_>, workspace: &mut Workspace) -> Result<Option<Renaming>> {
    let RenameRequest { dir, old, new } = request;
    let folder = index.inputs.show(dir);
    let Some(id) = workspace.at(dir) else {
        bail!("`{folder}` holds no Terraform files, or only those that other folders link; name the folder of a module")
    };
    let module = workspace.module(id);
    if !module.problems.is_empty() {
        return Ok(None);
    }
    if module.get(old).is_none() {
        let names: Vec<String> = module.declarations().map(|decl| decl.name.to_string()).collect();
        let hint = match module.get(new) {
            Some(_) => format!("`{new}` is, so it may have been renamed already"),
            None => suggestion(&old.to_string(), names.iter().map(String::as_str)),
        };
        bail!("`{old}` is not declared in `{folder}`; {hint}");
    }
    let mut renaming =
        Renaming { module: id, old: old.clone(), new: new.clone(), setters: Vec::new(), sets_the_new_name: None };
    if let (Name::Variable(old), Name::Variable(new)) = (old, new) {
        let inputs = Inputs::of(index, dir);
        renaming.setters = inputs.fixed_setters(old).into_iter().map(Setter::Fixed).collect();
        renaming.sets_the_new_name = inputs.certain_setter(new);
        for file in inputs.files.iter().filter(|file| file.is_closed || file.names.contains(old.as_str())) {
            renaming.setters.extend(inputs.setters_in(file, old, id, workspace));
        }
    }
    Ok(Some(renaming))
}

/// All that may set the variables of one root.
struct Inputs<'a> {
    index: &'a RepoIndex<'a>,
    dir: &'a Path,
    /// Each once, under its real path.
    files: Vec<VarFile>,
}

impl<'a> Inputs<'a> {
    fn of(index: &'a RepoIndex<'a>, dir: &'a Path) -> Self {
        let files = real_files_of(index, dir).iter().map(|path| VarFile::read(index.inputs.files, path)).collect();
        Self { index, dir, files }
    }

    /// Those that are no variable files, or whose files we cannot place.
    fn fixed_setters(&self, name: &str) -> Vec<String> {
        let (index, show) = (self.index, |path: &Path| self.index.inputs.show(path));
        let declared = index.declared_for(self.dir).iter().filter(|deployment| deployment.vars.contains_key(name));
        let units = index.units_of(self.dir).iter().filter(|unit| unit.may_set(name));
        let unplaced = index.var_files.unplaced_file(index.repositories.top_of(self.dir), name);
        let mut setters: Vec<String> = declared.map(|deployment| show(&deployment.file)).collect();
        setters.extend(units.map(|unit| show(&unit.dir.join(UNIT_FILE))));
        setters.extend(unplaced.map(|file| format!("{}, which fits too many roots to tell whose it is,", show(file))));
        setters
    }

    fn certain_setter(&self, name: &str) -> Option<String> {
        let units = self.index.units_of(self.dir).iter().filter(|unit| unit.inputs.get(name).is_some());
        let files = self.files.iter().filter(|file| file.names.contains(name)).map(|file| file.path.clone());
        units.map(|unit| unit.dir.join(UNIT_FILE)).chain(files).next().map(|path| self.index.inputs.show(&path))
    }

    fn setters_in(&self, file: &VarFile, name: &str, id: ModuleId, workspace: &mut Workspace) -> Vec<Setter> {
        let inputs = self.index.inputs;
        let fixed = |why: &str| vec![Setter::Fixed(format!("{}, which {why},", inputs.show(&file.path)))];
        let mut others = inputs.folders.all().iter().filter(|other| other.dir != self.dir && other.declares(name));
        if let Some(other) = others.find(|other| real_files_of(self.index, &other.dir).contains(&file.path)) {
            return fixed(&format!("also serves {}", inputs.show(&other.dir)));
        }
        if !file.path.starts_with(self.index.repositories.top_of(self.dir)) {
            return fixed("lies outside the repository");
        }
        let (Ok(text), Ok(_)) = (inputs.files.text(&file.path), &file.values) else { return fixed("cannot be read") };
        let places = places_of(name, file, &text);
        let file = workspace.add_variable_file(id, file.path.clone(), text);
        places.into_iter().map(|place| Setter::InFile(Span::new(file, place))).collect()
    }
}

/// The variable files of a root, with its samples and with those of its Terragrunt units.
fn real_files_of(index: &RepoIndex<'_>, dir: &Path) -> BTreeSet<PathBuf> {
    let units = index.units_of(dir).iter().flat_map(|unit| &unit.folders).map(PathBuf::as_path);
    let found =
        [dir].into_iter().chain(units).flat_map(|owner| index.var_files.with_samples(owner)).map(|own| &own.path);
    let declared = index.declared_for(dir).iter().flat_map(|deployment| &deployment.var_files);
    found
        .chain(declared)
        .map(|path| index.inputs.files.fs.canonicalize(path).unwrap_or_else(|_| path.clone()))
        .collect()
}

fn places_of(name: &str, file: &VarFile, text: &str) -> Vec<Range<usize>> {
    if holds_json(&file.path) {
        let keys = json_variable_names(text).into_iter().filter(|(key, _)| key == name);
        return keys.map(|(_, quoted)| quoted.start + 1..quoted.end - 1).collect();
    }
    let body = parse_body(FileId::DETACHED, text).unwrap_or_default();
    body.attribute(name).map(|attribute| attribute.name_span().range()).into_iter().collect()
}
