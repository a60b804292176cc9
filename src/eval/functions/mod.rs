//! The built-in functions, and how each treats unknown and marked arguments.

mod args;
mod collection;
mod cost;
mod encoding;
mod file;
mod format;
mod format_date;
mod format_float;
mod hash;
mod network;
mod numeric;
mod path;
mod pattern;
mod recent;
mod signatures;
mod string;
mod template;
mod timestamp;
pub(super) mod yaml;
mod yaml_encode;

pub(super) use args::Caller;
pub(super) use cost::TEXT_BYTES_IN_A_STEP;
pub(super) use signatures::{CEIL_OF_LOG, FLOOR_OF_LOG, result_type};

use crate::eval::value::{Cause, Evaluated, Failure, Marks, Summarise, Type, Value};
use crate::eval::work::{WIDEST_RECOMPUTED, Work};
use signatures::{Reach, Returns, Run, signature};

/// Terraform fails on these, so where a call must succeed for anything to plan, OpenTofu's value is the only one.
pub(super) const ONLY_IN_OPENTOFU: [&str; 2] = ["cidrcontains", "urldecode"];

pub(super) fn call(name: &str, args: &[Value], caller: &Caller<'_>) -> Evaluated {
    let depending_on_arguments = |value: Value| Value::unknown_from(args.iter().chain([&value]));
    // The engines also differ in which calls of `templatestring` fail.
    if caller.is_catching && (ONLY_IN_OPENTOFU.contains(&name) || name == "templatestring") {
        return Ok(depending_on_arguments(Value::unsupported(format!("`{name}` where an engine's error is caught"))));
    }
    match (name, args) {
        ("issensitive", [value]) => is_sensitive(value),
        ("sensitive", [value]) => Ok(value.clone().marked(Marks::SENSITIVE)),
        ("nonsensitive", [value]) => Ok(Value { marks: value.marks - Marks::SENSITIVE, data: value.data.clone() }),
        ("uuid" | "timestamp" | "plantimestamp" | "bcrypt", _) => {
            let different_each_time = Value::unknown(Cause::Apply(format!("{name}()").into()));
            Ok(depending_on_arguments(different_each_time).typed(Type::String))
        }
        // They fail from engine 0.15 on, so only their kind is sure.
        ("list" | "map", _) => {
            let kind = if name == "list" { Type::list(Type::Any) } else { Type::map(Type::Any) };
            Ok(depending_on_arguments(Value::unsupported(format!("the function `{name}`"))).typed(kind))
        }
        ("file" | "filebase64" | "fileexists" | "fileset" | "templatefile", _) => file::call(name, args, caller),
        _ if hash::file_hasher(name).is_some() => file::call(name, args, caller),
        ("templatestring", _) => template::render_string(args, caller),
        _ => match signature(name) {
            Some(signature) => call_pure(name, signature, args, caller.work),
            None => Ok(depending_on_arguments(Value::unsupported(format!("the function `{name}`")))),
        },
    }
}

/// We spread marks further than some engines do, so only their absence tells us anything.
fn is_sensitive(value: &Value) -> Evaluated {
    if !value.is_wholly_known() {
        return Ok(Value::unknown_from([value]).typed(Type::Bool));
    }
    // A state may not show what a provider marks.
    if value.deep_marks().intersects(Marks::SECRET | Marks::FROM_STATE) {
        return Err(Failure::Unsure("`issensitive` of a value that may be sensitive"));
    }
    Ok(Value::from(false).marked(value.deep_marks()))
}

/// Calls a function whose result depends on its arguments alone.
fn call_pure(name: &str, (run, reach, returns): (Run, Reach, Returns), args: &[Value], work: &Work) -> Evaluated {
    let is_needed_but_unknown = |(position, arg): (usize, &Value)| match reach {
        Reach::Deep => !arg.is_wholly_known(),
        // `lookup` may not need its default.
        Reach::Spreading | Reach::Shallow => arg.as_unknown().is_some() && (name, position) != ("lookup", 2),
    };
    let cannot_be_counted = args.iter().any(|arg| arg.summary().has_set_of_unknown_size);
    if cannot_be_counted || args.iter().enumerate().any(is_needed_but_unknown) {
        // Lists of one type give a list of that type.
        let joins_alike = name == "concat" && args.windows(2).all(|pair| pair[0].ty() == pair[1].ty());
        let ty = if joins_alike { Returns::Items } else { returns }.ty(args.first());
        return Ok(Value::unknown_from(args).identified_by(name).typed(ty));
    }
    let compute = || {
        let steps = cost::steps_for(name, args, work);
        work.spend(steps)?;
        work.require_room(cost::bytes_for(name, steps, returns))?;
        let result = match reach {
            Reach::Shallow => run(args)?.marked(args.iter().map(|arg| arg.marks).collect()),
            // The items keep their marks too, since `nonsensitive` takes only the outer one away.
            Reach::Spreading => run(args)?.marked(args.iter().map(Value::deep_marks).collect()),
            Reach::Deep => {
                let unmarked: Vec<Value> = args.iter().map(Value::without_marks).collect();
                run(&unmarked)?.marked(args.iter().map(Value::deep_marks).collect())
            }
        };
        // The size of a range is known only now.
        if name == "range" {
            work.spend(result.width())?;
        }
        Ok(result)
    };
    let is_worth_caching = match args {
        [only] => name.ends_with("decode") || (only.width() > WIDEST_RECOMPUTED && name != "length"),
        _ => false,
    };
    if is_worth_caching { work.call_once(name, args, compute) } else { compute() }
}
