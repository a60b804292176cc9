//! What to say of a value that is unknown, and the assumptions that `--unsafe` allows.

use crate::change::{Code, Decided, Refusal};
use crate::codemods::Context;
use crate::eval::value::Cause;
use crate::instance::Instance;
use crate::model::state::EXPORT_COMMAND;
use crate::model::workspace::{DeploymentKind, Replacement};

/// `what` depends on something that is unknown in `site`.
pub fn refusal_for(cx: &Context<'_>, site: &Instance, what: &str, cause: &Cause) -> Refusal {
    let deployment = cx.eval.deployment_of(site);
    let has_state = deployment.is_some_and(|deployment| deployment.state.is_some());
    let is_one_of_several = deployment.is_some_and(|deployment| cx.workspace.deployments_of(deployment.root).len() > 1);
    let place = if is_one_of_several || site.called_by.is_some() {
        format!("in {}, ", cx.describe(site))
    } else {
        String::new()
    };
    let root = deployment.map_or(String::new(), |deployment| (cx.run.show)(&cx.workspace.module(deployment.root).dir));
    let by_state = match (has_state, is_one_of_several) {
        (true, _) => "give `--state` a JSON plan, since this state does not hold it".to_owned(),
        _ if deployment.is_some_and(|deployment| deployment.is_terragrunt) => {
            "run `terragrunt show -json > state.json` in the unit's folder and pass that with `--state`".to_owned()
        }
        (_, true) => {
            format!("run `{EXPORT_COMMAND}` for each deployment of {root} and name each `state` in `.tfcodemod.toml`")
        }
        _ if root == "." => format!("run `{EXPORT_COMMAND}` and pass `--state state.json`"),
        _ => format!("run `{EXPORT_COMMAND}` in {root} and pass it with `--state`"),
    };
    let by_input = |name: &str| format!("give it with `--var {name}=…` or `--var-file FILE`, or {by_state}");
    let (code, source, next_step) = match cause {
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
        Cause::RemoteModule(address) => {
            let next = "count a list that the configuration holds, such as the one given to that module, and run again";
            (
                Code::RemoteModule,
                format!("an output of {address}, whose source is elsewhere and may give values only after apply"),
                next.to_owned(),
            )
        }
        Cause::Resource(address) | Cause::Apply(address) => {
            let next = "give each item a name that the configuration holds, to serve as its key, and run again";
            (
                Code::UnknownUntilApply,
                format!("{address}, which a new environment may not know until apply"),
                next.to_owned(),
            )
        }
    };
    let is_outside = deployment.is_some_and(|deployment| {
        !deployment.is_stand_in() && !cx.run.selection.modules.contains_key(&deployment.root)
    });
    let next_step =
        if is_outside && !cause.is_late() { format!("add {root} to the paths, then {next_step}") } else { next_step };
    Refusal::new(code, format!("{place}{what} on {source}"), next_step)
}

/// Terragrunt may run other declarations than those that we read.
pub fn replaced(cx: &Context<'_>, site: &Instance, replacement: &Replacement) -> Refusal {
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
    Refusal::new(Code::Overridden, format!("in {}, Terragrunt {what}", cx.describe(site)), next)
}

/// What a change rests on. Each entry is a refusal, unless the user allows assumptions.
#[derive(Clone, Default)]
pub struct Assumptions(Vec<(Refusal, String)>);

impl Assumptions {
    pub fn add(&mut self, otherwise: Refusal, assumption: String) {
        if !self.0.iter().any(|(_, known)| *known == assumption) {
            self.0.push((otherwise, assumption));
        }
    }

    /// Goes on without moves for `site` if its deployment is not a real one, and refuses if it is.
    pub fn excuse(&mut self, cx: &Context<'_>, site: &Instance, refusal: Refusal) -> Decided<()> {
        let Some(deployment) = cx.eval.deployment_of(site) else { return Ok(()) };
        let root = (cx.run.show)(&cx.workspace.module(deployment.root).dir);
        match deployment.kind {
            DeploymentKind::Public => {
                let whose = if site.called_by.is_none() {
                    "that holds it".to_owned()
                } else {
                    format!("in `{root}`, which calls this one,")
                };
                let why = format!(
                    "the module {whose} looks published: the lists of its callers cannot be seen from here, so their moves cannot be written"
                );
                let next = "pass `--unsafe` and release it as a breaking change; if it is a root after all, declare it in `.tfcodemod.toml`";
                let assumption = "this goes out as a breaking release, and each user of the module runs `tfcodemod moves ROOT --state FILE` after upgrading";
                // The nearest published module is the one to name, and comes before other assumptions.
                if site.called_by.is_none() || self.0.iter().all(|(known, _)| known.code != Code::PublishedModule) {
                    self.0.retain(|(known, _)| known.code != Code::PublishedModule);
                    self.0.insert(0, (Refusal::new(Code::PublishedModule, why, next), assumption.to_owned()));
                }
            }
            DeploymentKind::Example => {
                let next_step = format!("{}; or pass `--unsafe` if that example is not deployed", refusal.next_step);
                self.add(
                    Refusal { next_step, ..refusal },
                    "examples whose lists are not known are not deployed anywhere".to_owned(),
                );
            }
            DeploymentKind::Real | DeploymentKind::Unreadable(_) | DeploymentKind::TooManyRoutes => {
                return Err(refusal);
            }
        }
        Ok(())
    }

    /// The keys come from a default, but the root takes inputs from somewhere that we have not seen.
    pub fn trust_defaults(&mut self, cx: &Context<'_>, site: &Instance) {
        let missing =
            cx.eval.deployment_of(site).and_then(|deployment| deployment.missing.as_deref()).unwrap_or_default();
        let why = format!(
            "the keys come from a default, but nothing sets `var.{missing}` in {}, and whatever does may override that default too",
            cx.describe(site)
        );
        let next =
            "pass the real inputs with `--var-file FILE` or `--var`, or `--unsafe` if the default is what is deployed";
        self.add(
            Refusal::new(Code::InputUnknown, why, next),
            format!("whatever sets `var.{missing}` leaves the defaults behind these keys alone"),
        );
    }

    pub fn settle(self, cx: &Context<'_>) -> Decided<Vec<String>> {
        match self.0.first() {
            Some((refusal, _)) if !cx.settings.allow_assumptions => Err(refusal.clone()),
            _ => Ok(self.0.into_iter().map(|(_, assumption)| assumption).collect()),
        }
    }
}
