//! A Terragrunt unit as a deployment.

use super::folder::{FoundFile, UNIT_FILE};
use super::inputs::Root;
use super::survey::Survey;
use super::terragrunt::Unit;
use super::var_files::VarFile;
use crate::files::relative;
use crate::module::{Dialect, Module};
use crate::value::{Cause, Type, Value};
use crate::workspace::{Deployment, Input, Overlay, variable_type};
use std::path::PathBuf;

impl Survey<'_> {
    /// Terragrunt passes inputs through the environment, so variable files win over them.
    pub(super) fn of_unit(&self, root: &Root<'_>, unit: &Unit) -> Deployment {
        let shown = relative(&unit.dir, self.estate.cwd);
        let name = if shown == "." { "default".to_owned() } else { shown.replace("../", "").replace('/', "-") };
        let mut deployment =
            Deployment { is_terragrunt: true, ..Deployment::new(root.id, name, root.audience.clone()) };
        deployment.sources.push(relative(&unit.dir.join(UNIT_FILE), self.estate.cwd));
        for (name, variable) in root.module.variables() {
            let Some(value) = unit.inputs.as_ref().and_then(|inputs| inputs.get(name)) else { continue };
            // Without a declared type the engine takes the JSON text for a string, and Terragrunt leaves null out.
            let arrives_whole = value.as_str().is_some()
                || (variable.value("type").is_some()
                    && !value.is_null()
                    && (value.is_primitive()
                        || variable_type(variable).is_some_and(|ty| !ty.is_primitive() || ty == Type::Any)));
            let value = if arrives_whole || value.as_unknown().is_some() {
                as_json(value)
            } else {
                Value::unsupported(format!("the Terragrunt input `{name}`, as the engine reads it"))
            };
            deployment.inputs.insert(name.to_owned(), Input::Value(value));
        }
        let is_copied_in = unit.dir != root.module.dir;
        let own_files = if is_copied_in { self.around.files_of(&unit.dir).0 } else { Vec::new() };
        let mut automatic: Vec<&VarFile> = root
            .automatic
            .iter()
            .copied()
            .filter(|file| !own_files.iter().any(|own| own.automatic_rank() == file.automatic_rank()))
            .chain(own_files.clone())
            .collect();
        automatic.sort_by_key(|file| file.automatic_rank());
        let mut deployment =
            Root { automatic, named: Vec::new(), audience: root.audience.clone(), ..*root }.base(deployment);
        let copied: Vec<_> = self
            .estate
            .folders
            .get(&unit.dir)
            .filter(|_| is_copied_in)
            .iter()
            .flat_map(|folder| &folder.configuration)
            .collect();
        deployment.overlay = overlay(root.module, unit, &copied);
        if unit.inputs.is_none() || !copied.is_empty() {
            root.forget(&mut deployment, |_| {
                Some(Cause::Unsupported(format!("the inputs of the Terragrunt unit {shown}").into()))
            });
        }
        deployment
    }
}

fn overlay(module: &Module, unit: &Unit, copied: &[&FoundFile]) -> Overlay {
    let copied_names = || copied.iter().filter_map(|file| file.path.file_name()).map(PathBuf::from);
    let generated = unit.generated_paths.iter().filter(|path| Dialect::of(path).is_some());
    let configuration: Vec<PathBuf> = copied_names().chain(generated.cloned()).collect();
    // Units often replace the file that sets up the providers and the backend, which bears on no address.
    let replaces_declarations = |name: &&PathBuf| {
        let replaced = module.files.iter().filter(|file| file.path == module.dir.join(name));
        replaced
            .flat_map(|file| &file.body.blocks)
            .any(|block| !matches!(block.kind.as_str(), "provider" | "terraform"))
    };
    let overrides = copied.iter().find(|file| file.dialect.is_override).map(|file| &file.path);
    let texts = copied.iter().filter_map(|file| Some(file.text.as_ref().ok()?.as_str()));
    Overlay {
        folder: Some(unit.dir.clone()).filter(|dir| *dir != module.dir),
        generated: unit.generated_paths.clone(),
        replacement: configuration
            .iter()
            .find(replaces_declarations)
            .or(overrides)
            .and_then(|path| path.file_name())
            .map(PathBuf::from),
        configuration,
        text: texts.chain([unit.generated.as_str()]).collect(),
    }
}

/// The value as it is after a trip through JSON, where a set is just a list.
fn as_json(value: &Value) -> Value {
    match (value.as_items(), value.as_entries()) {
        (Some(items), _) => Value::tuple(items.iter().map(as_json)).marked(value.marks),
        (_, Some(entries)) => {
            Value::object(entries.iter().map(|(key, entry)| (key.clone(), as_json(entry)))).marked(value.marks)
        }
        _ => value.clone(),
    }
}
