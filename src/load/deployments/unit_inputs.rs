//! A Terragrunt unit as a deployment.

use super::root::{DEFAULT_NAME, Root};
use super::unit_overlay::Overlays;
use crate::eval::value::{Cause, Type, Value};
use crate::load::conventions::{STACK_FOLDER, UNIT_FILE};
use crate::load::terragrunt::{Unit, after_json};
use crate::load::var_file::VarFile;
use crate::model::module::Decl;
use crate::model::workspace::{Deployment, Input, variable_type};

pub fn unit_deployment(overlays: &Overlays<'_>, root: &Root<'_>, unit: &Unit) -> Deployment {
    let shown = root.inputs.show(&unit.dir);
    let mut deployment = Deployment {
        is_terragrunt: true,
        sources: vec![root.inputs.show(&unit.dir.join(UNIT_FILE))],
        overlay: overlays.of(root.id, &[unit]),
        ..Deployment::new(root.id, name_of(&shown), root.kind.clone())
    };
    for (name, variable) in root.module.variables() {
        if let Some(value) = unit.inputs.get(name) {
            deployment.inputs.insert(name.to_owned(), Input::Value(as_the_engine_reads(value, name, variable)));
        }
    }
    // Terragrunt passes its inputs through the environment, so variable files win over them.
    let files = CopiedVarFiles::of(overlays, root, unit);
    root.apply_automatic_inputs(&mut deployment, &files.certain);
    root.make_unknown(&mut deployment, |name| {
        let construct = what_may_change(name, root, unit, &files)?;
        Some(Cause::Unsupported(format!("{construct} of the Terragrunt unit {shown}").into()))
    });
    deployment
}

/// `live-prod-vpc` for `live/prod/vpc`.
fn name_of(shown_dir: &str) -> String {
    let steps: Vec<&str> = shown_dir.split('/').filter(|step| !matches!(*step, "." | ".." | STACK_FOLDER)).collect();
    if steps.is_empty() { DEFAULT_NAME.to_owned() } else { steps.join("-") }
}

/// Terragrunt passes a string as it is, and any other value as JSON.
fn as_the_engine_reads(value: &Value, name: &str, variable: Decl<'_>) -> Value {
    if value.as_str().is_some() || value.as_unknown().is_some() {
        return value.clone();
    }
    // Without a declared type the engine takes the JSON text for a string, and Terragrunt leaves null out.
    let fits_the_type =
        || value.is_primitive() || variable_type(variable).is_some_and(|ty| !ty.is_primitive() || ty == Type::Any);
    if variable.value("type").is_some() && !value.is_null() && fits_the_type() {
        without_templates(&after_json(value))
    } else {
        Value::unsupported(format!("the Terragrunt input `{name}`, as the engine reads it"))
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

/// Describes something in the unit that may give the variable another value than we have found.
fn what_may_change(variable: &str, root: &Root<'_>, unit: &Unit, files: &CopiedVarFiles<'_>) -> Option<String> {
    if let Some(doubt) = unit.doubt_about(variable) {
        return Some(doubt.construct.clone());
    }
    if unit.inputs.get(variable).is_some_and(Value::is_null) {
        // Newer versions pass null in a variable file, which may win over the others.
        return Some(format!("the null input `{variable}`"));
    }
    let file = files.uncertain.iter().find(|file| file.is_closed || file.names.contains(variable))?;
    Some(format!("the place of {} in the copy", root.inputs.show(&file.path)))
}

/// The automatic variable files in the folder where Terragrunt runs the engine.
#[derive(Default)]
struct CopiedVarFiles<'a> {
    /// In the engine's order.
    certain: Vec<&'a VarFile>,
    /// Those that may be left out of the copy, or written over.
    uncertain: Vec<&'a VarFile>,
}

impl<'a> CopiedVarFiles<'a> {
    fn of(overlays: &Overlays<'a>, root: &Root<'a>, unit: &Unit) -> Self {
        // The module is copied first, and then the unit's own folders over it.
        let mut copied = vec![(overlays.copied_folder(root.module, unit), root.automatic.clone())];
        for folder in unit.folders.iter().filter(|folder| **folder != root.module.dir) {
            copied.push((folder, overlays.index.var_files.of(folder).automatic));
        }
        let mut all = Self::default();
        for (top, files) in copied {
            for file in files {
                let is_generated =
                    unit.effects.generated.iter().any(|generated| generated.path.file_name() == file.path.file_name());
                if is_generated || unit.effects.copy_rules.may_leave_out(top, &file.path) {
                    all.uncertain.push(file);
                } else {
                    all.certain.retain(|earlier| earlier.path.file_name() != file.path.file_name());
                    all.certain.push(file);
                }
            }
        }
        all.certain.sort_by_key(|file| file.automatic_rank());
        all
    }
}
