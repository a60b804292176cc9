//! The built-in functions, and how each treats unknown and marked arguments.

mod args;
mod collection;
mod cost;
mod encoding;
mod file;
mod format;
mod network;
mod numeric;
mod path;
mod pattern;
mod recent;
mod signatures;
mod string;
pub(super) mod yaml;

pub(super) use args::Caller;
pub(super) use cost::TEXT_BYTES_IN_A_STEP;
pub(super) use signatures::result_type;

use crate::eval::value::{Cause, Evaluated, Marks, Summarise, Type, Value};
use crate::eval::work::{WIDEST_RECOMPUTED, Work};
use signatures::{Reach, Returns, Run, signature};

pub(super) fn call(name: &str, args: &[Value], caller: &Caller<'_>) -> Evaluated {
    let depending_on_arguments = |value: Value| Value::unknown_from(args.iter().chain([&value]));
    match (name, args) {
        ("sensitive", [value]) => Ok(value.clone().marked(Marks::SENSITIVE)),
        ("nonsensitive", [value]) => Ok(Value { marks: value.marks - Marks::SENSITIVE, data: value.data.clone() }),
        ("uuid" | "timestamp" | "plantimestamp" | "bcrypt", _) => {
            let different_each_time = Value::unknown(Cause::Apply(format!("{name}()").into()));
            Ok(depending_on_arguments(different_each_time).typed(Type::String))
        }
        ("file" | "filebase64" | "fileexists" | "fileset" | "templatefile", _) => file::call(name, args, caller),
        _ => match signature(name) {
            Some(signature) => call_pure(name, signature, args, caller.work),
            None => Ok(depending_on_arguments(Value::unsupported(format!("the function `{name}`")))),
        },
    }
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
        return Ok(Value::unknown_from(args).identified_by(name).typed(returns.ty(args.first())));
    }
    let compute = || {
        let steps = cost::steps_for(name, args, work);
        work.spend(steps)?;
        work.require_room(cost::bytes_for(name, steps, returns))?;
        let result = match reach {
            Reach::Shallow => run(args)?.marked(args.iter().map(|arg| arg.marks).collect()),
            Reach::Deep | Reach::Spreading => {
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
