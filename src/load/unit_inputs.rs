//! A Terragrunt unit as a deployment.

use super::folder::{STACK_FOLDER, UNIT_FILE};
use super::inputs::Root;
use super::survey::Survey;
use super::terragrunt::Unit;
use super::var_files::VarFile;
use crate::base::paths::relative;
use crate::eval::value::{Cause, Type, Value};
use crate::model::workspace::{Deployment, Input, variable_type};

impl Survey<'_> {
    /// Terragrunt passes inputs through the environment, so variable files win over them.
    pub(super) fn of_unit(&self, root: &Root<'_>, unit: &Unit) -> Deployment {
        let shown = relative(&unit.dir, self.estate.cwd);
        let steps: Vec<&str> = shown.split('/').filter(|step| !matches!(*step, "." | ".." | STACK_FOLDER)).collect();
        let name = if steps.is_empty() { "default".to_owned() } else { steps.join("-") };
        let mut deployment = Deployment { is_terragrunt: true, ..Deployment::new(root.id, name, root.kind.clone()) };
        deployment.sources.push(relative(&unit.dir.join(UNIT_FILE), self.estate.cwd));
        for (name, variable) in root.module.variables() {
            let Some(value) = unit.inputs.get(name) else { continue };
            // Without a declared type the engine takes the JSON text for a string, and Terragrunt leaves null out.
            let arrives_whole = variable.value("type").is_some()
                && !value.is_null()
                && (value.is_primitive()
                    || variable_type(variable).is_some_and(|ty| !ty.is_primitive() || ty == Type::Any));
            let value = if value.as_str().is_some() || value.as_unknown().is_some() {
                value.clone()
            } else if arrives_whole {
                without_templates(&as_json(value))
            } else {
                Value::unsupported(format!("the Terragrunt input `{name}`, as the engine reads it"))
            };
            deployment.inputs.insert(name.to_owned(), Input::Value(value));
        }
        deployment.overlay = self.overlay_of(root.id, [unit]);
        let (automatic, unsure) = self.automatic_files(root, unit);
        let mut deployment = Root { automatic, named: Vec::new(), kind: root.kind.clone(), ..*root }.base(deployment);
        root.forget(&mut deployment, |name| {
            let construct = if let Some(doubt) = unit.doubt_about(name) {
                doubt.construct.clone()
            } else if unit.inputs.get(name).is_some_and(Value::is_null) {
                // Newer versions pass null in a variable file, which may win over the others.
                format!("the null input `{name}`")
            } else {
                let file = unsure.iter().find(|file| file.is_closed || file.names.contains(name))?;
                format!("the place of {} in the copy", relative(&file.path, self.estate.cwd))
            };
            Some(Cause::Unsupported(format!("{construct} of the Terragrunt unit {shown}").into()))
        });
        deployment
    }

    /// The automatic variable files of the unit's copy, in order, and those that may be left out of it or written over.
    fn automatic_files<'r>(&'r self, root: &Root<'r>, unit: &Unit) -> (Vec<&'r VarFile>, Vec<&'r VarFile>) {
        let top = self.copied_folder(root.module, unit);
        let mut layers = vec![(top, root.automatic.clone())];
        for folder in unit.folders.iter().filter(|folder| **folder != root.module.dir) {
            layers.push((folder, self.around.files_of(folder).0));
        }
        let (mut automatic, mut unsure): (Vec<&VarFile>, Vec<&VarFile>) = Default::default();
        for (top, files) in layers {
            for file in files {
                let is_generated =
                    unit.effects.generated.iter().any(|own| own.path.file_name() == file.path.file_name());
                if is_generated || unit.effects.copy_rules.may_leave_out(top, &file.path) {
                    unsure.push(file);
                } else {
                    automatic.retain(|other| other.automatic_rank() != file.automatic_rank());
                    automatic.push(file);
                }
            }
        }
        automatic.sort_by_key(|file| file.automatic_rank());
        (automatic, unsure)
    }
}

/// The value as it is after a trip through JSON, where a set is just a list.
pub(super) fn as_json(value: &Value) -> Value {
    match (value.as_items(), value.as_entries()) {
        (Some(items), _) => Value::tuple(items.iter().map(as_json)).marked(value.marks),
        (_, Some(entries)) => {
            Value::object(entries.iter().map(|(key, entry)| (key.clone(), as_json(entry)))).marked(value.marks)
        }
        _ => value.clone(),
    }
}

/// The engine reads a string within a collection as a template, and only some versions of Terragrunt escape it.
fn without_templates(value: &Value) -> Value {
    match value.as_str() {
        Some(text) if text.contains("${") || text.contains("%{") => {
            Value::unsupported("a Terragrunt input that holds `${` or `%{`").typed(Type::String).marked(value.marks)
        }
        _ => value.map_children(without_templates),
    }
}
