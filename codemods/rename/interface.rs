//! What a variable or an output needs besides: edits in the callers and in variable files.

use crate::base::source::{Span, Word};
use crate::change::{Change, Code, Decided, Refusal};
use crate::codemods::shared::{
    AttributeReads, Context, ensure_no_fixed_text_names, mention_in, named_in_json, renamed_read,
};
use crate::edit::Edit;
use crate::model::module::{Decl, Test};
use crate::model::references::Uses;
use crate::model::renaming::Setter;
use crate::model::workspace::{Call, DeploymentKind};

/// The engine keeps these for the arguments and blocks of a call.
const RESERVED: [&str; 8] =
    ["count", "depends_on", "for_each", "lifecycle", "locals", "providers", "source", "version"];

pub fn complete_variable(cx: &Context<'_>, old: &str, new: &str, mut change: Change) -> Decided<Change> {
    if RESERVED.contains(&new) {
        return Err(taken(format!("the engine allows no variable `{new}`")));
    }
    if let Some(renaming) = &cx.run.selection.renaming {
        if let Some(setter) = &renaming.sets_the_new_name {
            return Err(taken(format!("{setter} sets `{new}` already, and that value would start to count")));
        }
        for setter in &renaming.setters {
            change.edits.push(match setter {
                Setter::InFile(name) => Edit::new(*name, new),
                Setter::Fixed(what) => {
                    let why = format!("{what} may set it, and cannot be edited; the variable would lose that value");
                    let next = "take the input out there, run again, and put it back under the new name";
                    return Err(Refusal::new(Code::FixedReference, why, next));
                }
            });
        }
    }
    if let Some(span) = cx.module.tests.iter().find_map(|test| setter_in(test, old)) {
        return Err(Refusal::in_a_test(span));
    }
    if let Some(span) = cx.module.tests.iter().find_map(|test| setter_in(test, new)) {
        return Err(taken(format!("a test sets `{new}` already, and that value would start to count")).at(span));
    }
    for call in cx.workspace.callers(cx.id) {
        for (file, block) in declaration_of(cx, call)?.occurrences() {
            let Some(argument) = block.body.attribute(old) else { continue };
            if file.dialect.is_json {
                let why = "a call in a JSON file sets it, and JSON is never edited";
                return Err(Refusal::new(Code::FixedReference, why, "move that call to a `.tf` file").at(argument.span));
            }
            change.edits.push(Edit::new(argument.name_span(), new));
        }
    }
    assume_no_unseen_user(cx, &format!("`-var`, `TF_VAR_{old}` or a variable file elsewhere may set it"), change)
}

fn taken(why: String) -> Refusal {
    Refusal::new(Code::NameTaken, why, "choose another name")
}

fn setter_in(test: &Test, variable: &str) -> Option<Span> {
    let Some(body) = &test.body else { return mention_in(&test.source, variable) };
    let in_runs = test.runs().flat_map(|run| run.body.blocks_of("variables"));
    body.blocks_of("variables").chain(in_runs).find_map(|own| Some(own.body.attribute(variable)?.name_span()))
}

pub fn complete_output(cx: &Context<'_>, old: &Word, new: &Word, mut change: Change) -> Decided<Change> {
    let runs = cx.module.tests.iter().flat_map(|test| test.runs().map(move |run| (test, run.label())));
    let mut in_runs = runs.filter_map(|(test, run)| mention_in(&test.source, &format!("run.{run}.{old}")));
    if let Some(span) = in_runs.next() {
        return Err(Refusal::in_a_test(span));
    }
    // An override gives a module's outputs by their names.
    let mut overriding = cx.callers_tests().iter().filter(|test| test.source.text.contains("override_module"));
    if let Some(span) = overriding.find_map(|test| mention_in(&test.source, old)) {
        return Err(Refusal::in_a_test(span));
    }
    for call in cx.workspace.callers(cx.id) {
        let caller = cx.workspace.module(call.caller);
        let (uses, decl) = (Uses::new(caller), declaration_of(cx, call)?);
        let reads_of = |output: &Word| AttributeReads::of(caller, &uses, decl, std::slice::from_ref(output));
        let (reads, of_new_name) = (reads_of(old), reads_of(new));
        if let Some(read) = of_new_name.found.iter().chain(&of_new_name.fixed).next() {
            return Err(
                taken(format!("a caller looks for `{new}` already, and would start to find it")).at(read.span())
            );
        }
        if let Some(read) = reads.fixed.first() {
            if read.file.dialect.is_json {
                return Err(named_in_json(read.span()));
            }
            let why = format!("this read may apply to {} or to another value, which keeps the old name", call.block);
            return Err(Refusal::new(Code::FixedReference, why, "read it from each value by itself").at(read.span()));
        }
        if let Some(span) = reads.lost.first() {
            let why =
                format!("{} is handed on as a whole, and what reads it then cannot be followed or edited", call.block);
            return Err(
                Refusal::new(Code::FixedReference, why, "name the outputs that are needed there one by one").at(*span)
            );
        }
        let read_in_fixed_text = ensure_no_fixed_text_names(cx.workspace, call.caller, &call.block.to_string());
        if read_in_fixed_text.is_err() {
            ensure_no_fixed_text_names(cx.workspace, call.caller, &format!(".{old}"))?;
        }
        change.edits.extend(reads.found.iter().filter_map(|read| renamed_read(read.node, new)));
    }
    assume_no_unseen_user(cx, "pipelines and other states may read it", change)
}

/// Refuses a caller that cannot be read whole, since it may use the name in a file that is missing.
fn declaration_of<'a>(cx: &Context<'a>, call: &Call) -> Decided<Decl<'a>> {
    let caller = cx.workspace.module(call.caller);
    match caller.block(&call.block) {
        Some(decl) if caller.problems.is_empty() => Ok(decl),
        _ => Err(unreadable(&cx.show_module(call.caller))),
    }
}

fn unreadable(caller: &str) -> Refusal {
    Refusal::new(Code::UnreadableInput, format!("{caller} may use it, and cannot be read"), "mend that, and run again")
}

/// `in_a_root` says who may use the name if the module is deployed by itself.
fn assume_no_unseen_user(cx: &Context<'_>, in_a_root: &str, mut change: Change) -> Decided<Change> {
    for deployment in cx.workspace.deployments_of(cx.id) {
        let why = match &cx.workspace.deployment(*deployment).kind {
            DeploymentKind::Real | DeploymentKind::Example => format!("this is a root, so {in_a_root}"),
            DeploymentKind::Public => "this module is published, so callers elsewhere may use the name".to_owned(),
            DeploymentKind::Unreadable(caller) => format!("{caller} may lead here, and cannot be followed"),
            DeploymentKind::TooManyRoutes => continue,
        };
        let refusal = Refusal::new(Code::NameIsPublic, why, "pass `--unsafe`, and change those by hand");
        change.assumptions.add(refusal, "whatever uses the old name from outside is changed by hand");
    }
    Ok(change)
}
