//! What to say of a value that is unknown, and what `--unsafe` may assume about it.

use super::context::Context;
use crate::base::provider_facts::VALIDATION_OPTIONS;
use crate::change::{Assumptions, Code, Decided, Refusal};
use crate::eval::value::{Cause, NoCopy};
use crate::instance::Instance;
use crate::model::state::EXPORT_COMMAND;
use crate::model::workspace::{Deployment, DeploymentKind, Replacement};

/// For something that is unknown in this module instance. `what` starts the sentence, as in "the list depends".
pub fn refusal_for(cx: &Context<'_>, module_instance: &Instance, what: &str, cause: &Cause) -> Refusal {
    let deployment = cx.eval.deployment_of(module_instance);
    let (code, source, mut next_step) = explain(cx, deployment, cause);
    if let Some(deployment) = deployment
        && !deployment.is_stand_in()
        && !cx.run.selection.modules.contains_key(&deployment.root)
        && !cause.is_known_after_apply()
    {
        next_step = format!("add {} to the paths, then {next_step}", cx.show_module(deployment.root));
    }
    let needs_a_place = module_instance.called_by.is_some() || deployment.is_some_and(|own| is_one_of_several(cx, own));
    let place = if needs_a_place { format!("in {}, ", cx.describe(module_instance)) } else { String::new() };
    let refusal = Refusal::new(code, format!("{place}{what} on {source}"), next_step);
    // What we cannot evaluate in a unit is mostly one of its inputs, such as the output of a dependency.
    let is_a_units_input = code == Code::NotEvaluated && deployment.is_some_and(|own| own.is_terragrunt);
    if is_a_units_input || matches!(code, Code::InputUnknown | Code::WorkspaceUnknown | Code::NeedsState) {
        pointing_to_migrate(cx, module_instance, refusal)
    } else {
        refusal
    }
}

/// For a refusal for lack of an input: puts `migrate` first among its next steps, since the engine knows every input.
pub fn pointing_to_migrate(cx: &Context<'_>, module_instance: &Instance, refusal: Refusal) -> Refusal {
    let Some(deployment) = cx.eval.deployment_of(module_instance) else { return refusal };
    if deployment.is_stand_in() || deployment.plan.is_some() {
        return refusal;
    }
    let root = cx.show_module(deployment.root);
    let command = if root == "." { "tfcodemod migrate".to_owned() } else { format!("tfcodemod migrate {root}") };
    let first = if deployment.is_terragrunt {
        "run `tfcodemod migrate` in the unit's folder, which asks the engine".to_owned()
    } else if is_one_of_several(cx, deployment) && !deployment.is_declared {
        format!("declare the deployments in `.tfcodemod.toml` and run `{command}`, which asks the engine")
    } else {
        format!("run `{command}`, which asks the engine")
    };
    Refusal { next_step: format!("{first}; or {}", refusal.next_step), ..refusal }
}

fn is_one_of_several(cx: &Context<'_>, deployment: &Deployment) -> bool {
    cx.workspace.deployments_of(deployment.root).len() > 1
}

/// How to give us the state of this deployment.
fn advice_on_state(cx: &Context<'_>, deployment: Option<&Deployment>) -> String {
    let root = deployment.map_or(String::new(), |deployment| cx.show_module(deployment.root));
    if deployment.is_some_and(|deployment| deployment.state.is_some()) {
        "give `--state` a JSON plan, since this state does not hold it".to_owned()
    } else if deployment.is_some_and(|deployment| deployment.is_terragrunt) {
        "run `terragrunt show -json > state.json` in the unit's folder and pass that with `--state`".to_owned()
    } else if deployment.is_some_and(|deployment| is_one_of_several(cx, deployment)) {
        format!("run `{EXPORT_COMMAND}` for each deployment of {root} and name each `state` in `.tfcodemod.toml`")
    } else if root == "." {
        format!("run `{EXPORT_COMMAND}` and pass `--state state.json`")
    } else {
        format!("run `{EXPORT_COMMAND}` in {root} and pass it with `--state`")
    }
}

/// The code, the unknown thing in words, and the next step.
fn explain(cx: &Context<'_>, deployment: Option<&Deployment>, cause: &Cause) -> (Code, String, String) {
    let by_state = advice_on_state(cx, deployment);
    let by_input = |name: &str| format!("give it with `--var {name}=…` or `--var-file FILE`, or {by_state}");
    match cause {
        Cause::Caller(name) => (
            Code::PublishedModule,
            format!("`{name}`, which callers elsewhere set"),
            "pass `--unsafe` for a breaking release".to_owned(),
        ),
        Cause::Input(name) => {
            let sign = deployment.and_then(|deployment| deployment.set_out_of_sight.get(name.as_str()));
            (
                Code::InputUnknown,
                format!("`var.{name}`, which {}", sign.map_or("nothing sets", String::as_str)),
                by_input(name),
            )
        }
        Cause::ZeroCountDefault(name) => {
            (Code::InputUnknown, format!("{name}, whose count comes from a default of zero"), by_input("NAME"))
        }
        Cause::EmptyDefault(name) => (
            Code::InputUnknown,
            format!("`var.{name}`, whose empty default says nothing about what is deployed"),
            by_input(name),
        ),
        Cause::Workspace => {
            let next = "pass `--workspace NAME`, or declare a deployment for each workspace in `.tfcodemod.toml`";
            (Code::WorkspaceUnknown, "`terraform.workspace`, which is not known".to_owned(), next.to_owned())
        }
        Cause::Data(address) => (Code::NeedsState, format!("{address}, which is read at plan time"), by_state),
        Cause::Unsupported(thing) => (
            Code::NotEvaluated,
            format!("{thing}, which we cannot evaluate"),
            format!("simplify that expression, or {by_state}"),
        ),
        Cause::Unreadable(file) => {
            let next = "mend that file, or declare the root's deployments in `.tfcodemod.toml`";
            (Code::UnreadableInput, format!("{file}, which could not be evaluated"), next.to_owned())
        }
        Cause::RemoteModule(address, why) => {
            let (clause, next) = explain_no_copy(*why);
            (Code::RemoteModule, format!("an output of {address}, {clause}"), next.to_owned())
        }
        Cause::Apply(address) if address.ends_with(VALIDATION_OPTIONS) => {
            let next = "key by `domain_name`, which needs a DNS-validated certificate whose domains are known and in lower case: pass `--var-file FILE` or `--workspace NAME` if they come from there";
            let source = format!("{address}, of which a new environment knows only the domains until apply");
            (Code::UnknownUntilApply, source, next.to_owned())
        }
        Cause::Resource(address) | Cause::Apply(address) => {
            let next = "give each item a name that the configuration holds, to serve as its key, and run again";
            (
                Code::UnknownUntilApply,
                format!("{address}, which a new environment may not know until apply"),
                next.to_owned(),
            )
        }
    }
}

/// What is wrong with a remote module's installed copy, and the next step.
fn explain_no_copy(why: NoCopy) -> (&'static str, &'static str) {
    let install = "run `terraform init` or `terraform get` in each root that uses it, and run again";
    let install_anew = "run `terraform get -update` in each root that uses it, and run again";
    match why {
        NoCopy::Missing => ("which is not installed", install),
        NoCopy::Stale => ("whose installed copy is stale: it is not of the call's `source` and `version`", install),
        NoCopy::Broken => ("whose installed copy is incomplete or cannot be parsed", install_anew),
        NoCopy::Differs => ("whose installed copies differ from one root to another", install_anew),
        NoCopy::Computed => (
            "whose `source` or `version` is computed",
            "write both as plain strings, run `terraform init`, and run again",
        ),
        NoCopy::Unpinned => (
            "of which callers elsewhere may install another version",
            "give the call an exact `version` or `ref`, run `terraform init`, and run again",
        ),
    }
}

/// Terragrunt may run other declarations than those that we read.
pub fn replaced_by_terragrunt(cx: &Context<'_>, module_instance: &Instance, replacement: &Replacement) -> Refusal {
    let declare = "if that changes no configuration, declare the deployments in `.tfcodemod.toml`";
    let (what, next) = match replacement {
        Replacement::File(name) => (
            format!("replaces declarations with its own {}", name.display()),
            "pass what differs as inputs, and run again",
        ),
        Replacement::LeftOut(name) => {
            (format!("may leave {} out of its copy, through `exclude_from_copy`", name.display()), declare)
        }
        Replacement::Unknown(construct) => (format!("may change the module's files through {construct}"), declare),
    };
    Refusal::new(Code::Overridden, format!("in {}, Terragrunt {what}", cx.describe(module_instance)), next)
}

/// For a module instance whose moves cannot be written. It is skipped under an assumption if its deployment is an
/// example or stands for unseen callers. A real deployment refuses the change.
pub fn skip_or_refuse(
    cx: &Context<'_>,
    module_instance: &Instance,
    refusal: Refusal,
    assumptions: &mut Assumptions,
) -> Decided<()> {
    let Some(deployment) = cx.eval.deployment_of(module_instance) else { return Ok(()) };
    match deployment.kind {
        DeploymentKind::Public => assume_a_breaking_release(cx, module_instance, deployment, assumptions),
        DeploymentKind::Example => assumptions.add(
            refusal.or_else_try("pass `--unsafe` if that example is not deployed"),
            "examples whose lists are not known are not deployed anywhere",
        ),
        DeploymentKind::Real | DeploymentKind::Unreadable(_) | DeploymentKind::TooManyRoutes => return Err(refusal),
    }
    Ok(())
}

fn assume_a_breaking_release(
    cx: &Context<'_>,
    module_instance: &Instance,
    callers: &Deployment,
    assumptions: &mut Assumptions,
) {
    // The report names the nearest published module.
    let is_published_itself = module_instance.called_by.is_none();
    if !is_published_itself && assumptions.has(Code::PublishedModule) {
        return;
    }
    let which = if is_published_itself {
        "that holds it".to_owned()
    } else {
        format!("in `{}`, which calls this one,", cx.show_module(callers.root))
    };
    let why = format!(
        "the module {which} looks published: the lists of its callers cannot be seen from here, so their moves cannot be written"
    );
    let next = "pass `--unsafe` and release it as a breaking change; if it is a root after all, declare it in `.tfcodemod.toml`";
    let assumption = "this goes out as a breaking release, and each user of the module runs `tfcodemod moves ROOT --state FILE` after upgrading";
    assumptions.put_first(Refusal::new(Code::PublishedModule, why, next), assumption);
}

/// For keys that come from a default, in a root that takes inputs from somewhere that we have not seen.
pub fn assume_defaults_are_deployed(cx: &Context<'_>, module_instance: &Instance, assumptions: &mut Assumptions) {
    let missing =
        cx.eval.deployment_of(module_instance).and_then(|deployment| deployment.missing.as_deref()).unwrap_or_default();
    let why = format!(
        "the keys come from a default, but nothing sets `var.{missing}` in {}, and whatever does may override that default too",
        cx.describe(module_instance)
    );
    let next =
        "pass the real inputs with `--var-file FILE` or `--var`, or `--unsafe` if the default is what is deployed";
    let assumption = format!("whatever sets `var.{missing}` leaves the defaults behind these keys alone");
    assumptions.add(pointing_to_migrate(cx, module_instance, Refusal::new(Code::InputUnknown, why, next)), assumption);
}
