//! The built-in functions, and how each treats unknown and marked arguments.

mod collection;
mod cost;
mod encoding;
mod file;
mod format;
mod network;
mod numeric;
mod recent;
mod string;
pub(super) mod yaml;

pub(super) use cost::TEXT_BYTES_IN_A_STEP;

use super::work::WIDEST_RECOMPUTED;
use super::{Scope, Work};
use crate::eval::value::{Cause, Evaluated, Failure, Marks, Type, Value, convert};

const BAD_ARGUMENTS: Failure = Failure::Unsure("a function call with unexpected arguments");

type Run = fn(&[Value]) -> Evaluated;

/// How far into its arguments a function looks.
#[derive(Clone, Copy, PartialEq)]
enum Reach {
    /// It needs every part, and a mark on any part spreads to the result.
    Deep,
    /// It only rearranges items, but still spreads their marks.
    Spreading,
    /// It only rearranges items, which keep their own marks.
    Shallow,
}

#[derive(Clone, Copy)]
enum Gives {
    Text,
    Number,
    Bool,
    Strings,
    List,
    Set,
    Map,
    /// A list of what the first argument holds.
    Items,
    Anything,
}

fn signature(name: &str) -> Option<(Run, Reach, Gives)> {
    use Gives::*;
    use Reach::*;
    Some(match name {
        "alltrue" => (collection::all_true, Deep, Bool),
        "anytrue" => (collection::any_true, Deep, Bool),
        "chunklist" => (collection::chunk, Shallow, List),
        "coalesce" => (collection::coalesce, Spreading, Anything),
        "coalescelist" => (collection::coalesce_list, Spreading, List),
        "compact" => (collection::compact, Deep, Strings),
        "concat" => (collection::concat, Shallow, List),
        "contains" => (collection::contains, Deep, Bool),
        "distinct" => (collection::distinct, Deep, Items),
        "element" => (collection::element, Shallow, Anything),
        "flatten" => (collection::flatten, Shallow, List),
        "index" => (collection::position, Deep, Number),
        "keys" => (collection::keys, Shallow, Strings),
        "length" => (collection::length, Shallow, Number),
        "lookup" => (collection::lookup, Shallow, Anything),
        "matchkeys" => (collection::match_keys, Deep, Items),
        "merge" => (collection::merge, Shallow, Map),
        "one" => (collection::one, Spreading, Anything),
        "range" => (numeric::range, Deep, List),
        "reverse" => (collection::reverse, Shallow, Items),
        "setintersection" => (collection::intersection, Deep, Set),
        "setproduct" => (collection::product, Spreading, Anything),
        "setsubtract" => (collection::subtract, Deep, Set),
        "setunion" => (collection::union, Deep, Set),
        "slice" => (collection::slice, Shallow, Items),
        "sort" => (collection::sort, Deep, Strings),
        "sum" => (numeric::sum, Deep, Number),
        "transpose" => (collection::transpose, Deep, Map),
        "values" => (collection::values, Shallow, Items),
        "zipmap" => (collection::zip, Shallow, Map),

        "tobool" => (|args| convert(only(args)?, &Type::Bool), Deep, Bool),
        "tolist" => (|args| convert(only(args)?, &Type::list(Type::Any)), Spreading, Items),
        "tomap" => (|args| convert(only(args)?, &Type::map(Type::Any)), Spreading, Map),
        "tonumber" => (|args| convert(only(args)?, &Type::Number), Deep, Number),
        "toset" => (|args| convert(only(args)?, &Type::set(Type::Any)), Deep, Set),
        "tostring" => (|args| convert(only(args)?, &Type::String), Deep, Text),

        "abs" => (|args| Ok(only(args)?.to_number()?.absolute().into()), Deep, Number),
        "ceil" => (|args| numeric::round(args, f64::ceil), Deep, Number),
        "floor" => (|args| numeric::round(args, f64::floor), Deep, Number),
        "max" => (|args| numeric::extreme(args, |a, b| a > b), Deep, Number),
        "min" => (|args| numeric::extreme(args, |a, b| a < b), Deep, Number),
        "parseint" => (numeric::parse_int, Deep, Number),
        "pow" => (numeric::power, Deep, Number),
        "signum" => (numeric::sign, Deep, Number),

        "chomp" => (|args| string::map(args, |[text]| text.trim_end_matches(['\r', '\n']).into()), Deep, Text),
        "endswith" => (|args| string::map(args, |[text, end]| text.ends_with(&end).into()), Deep, Bool),
        "format" => (format::format, Deep, Text),
        "formatlist" => (format::format_list, Deep, Strings),
        "indent" => (string::indent, Deep, Text),
        "join" => (string::join, Deep, Text),
        "lower" => (|args| string::recase(args, false), Deep, Text),
        "regex" => (string::regex, Deep, Anything),
        "regexall" => (string::regex_all, Deep, List),
        "replace" => (string::replace, Deep, Text),
        "split" => (string::split, Deep, Strings),
        "startswith" => (|args| string::map(args, |[text, start]| text.starts_with(&start).into()), Deep, Bool),
        "strcontains" => (|args| string::map(args, |[text, part]| text.contains(&part).into()), Deep, Bool),
        "strrev" => (string::reverse, Deep, Text),
        "substr" => (string::substring, Deep, Text),
        "title" => (string::title, Deep, Text),
        "trim" => (|args| string::map(args, |[text, cut]| text.trim_matches(|c| cut.contains(c)).into()), Deep, Text),
        "trimprefix" => {
            (|args| string::map(args, |[text, cut]| text.strip_prefix(&cut).unwrap_or(&text).into()), Deep, Text)
        }
        "trimspace" => (|args| string::map(args, |[text]| text.trim().into()), Deep, Text),
        "trimsuffix" => {
            (|args| string::map(args, |[text, cut]| text.strip_suffix(&cut).unwrap_or(&text).into()), Deep, Text)
        }
        "upper" => (|args| string::recase(args, true), Deep, Text),

        "base64decode" => (encoding::base64_decode, Deep, Text),
        "base64encode" => (encoding::base64_encode, Deep, Text),
        "csvdecode" => (|args| recent::decoded("CSV", args, encoding::csv_decode), Deep, List),
        "jsondecode" => (|args| recent::decoded("JSON", args, encoding::json_decode), Deep, Anything),
        "jsonencode" => (|args| Ok(encoding::json(only(args)?)?.into()), Deep, Text),
        "md5" => (encoding::digest::<md5::Md5>, Deep, Text),
        "sha1" => (encoding::digest::<sha1::Sha1>, Deep, Text),
        "sha256" => (encoding::digest::<sha2::Sha256>, Deep, Text),
        "sha512" => (encoding::digest::<sha2::Sha512>, Deep, Text),
        "urlencode" => (encoding::url_encode, Deep, Text),
        "yamldecode" => (|args| recent::decoded("YAML", args, yaml::decode), Deep, Anything),

        "basename" => (file::base_name, Deep, Text),
        "dirname" => (file::dir_name, Deep, Text),

        "cidrhost" => (network::host, Deep, Text),
        "cidrnetmask" => (network::netmask, Deep, Text),
        "cidrsubnet" => (network::subnet, Deep, Text),
        "cidrsubnets" => (network::subnets, Deep, Strings),
        _ => return None,
    })
}

pub(super) fn result_type(name: &str) -> Type {
    signature(name).map_or(Type::Any, |(_, _, gives)| gives.ty(None))
}

impl Gives {
    fn ty(self, first_argument: Option<&Value>) -> Type {
        match self {
            Self::Text => Type::String,
            Self::Number => Type::Number,
            Self::Bool => Type::Bool,
            Self::Strings => Type::list(Type::String),
            Self::List => Type::list(Type::Any),
            Self::Set => Type::set(Type::Any),
            Self::Map => Type::map(Type::Any),
            Self::Items => Type::list(first_argument.map_or(Type::Any, |list| list.item_type())),
            Self::Anything => Type::Any,
        }
    }
}

pub(super) fn call(name: &str, args: &[Value], scope: &dyn Scope, work: &Work, is_catching: bool) -> Evaluated {
    let depending_on_arguments = |value: Value| Value::unknown_from(args.iter().chain([&value]));
    match (name, args) {
        ("sensitive", [value]) => return Ok(value.clone().marked(Marks::SENSITIVE)),
        ("nonsensitive", [value]) => {
            return Ok(Value { marks: value.marks - Marks::SENSITIVE, data: value.data.clone() });
        }
        ("uuid" | "timestamp" | "plantimestamp" | "bcrypt", _) => {
            return Ok(
                depending_on_arguments(Value::unknown(Cause::Apply(format!("{name}()").into()))).typed(Type::String)
            );
        }
        ("file" | "filebase64" | "fileexists" | "fileset" | "templatefile", _) => {
            return file::call(name, args, scope, work, is_catching);
        }
        _ => {}
    }
    let Some((run, reach, gives)) = signature(name) else {
        return Ok(depending_on_arguments(Value::unsupported(format!("the function `{name}`"))));
    };
    let is_unknown = |(position, arg): (usize, &Value)| match reach {
        Reach::Deep => !arg.is_wholly_known(),
        _ => arg.as_unknown().is_some() && (name, position) != ("lookup", 2),
    };
    if args.iter().enumerate().any(is_unknown) {
        return Ok(Value::unknown_from(args).identified_by(name).typed(gives.ty(args.first())));
    }
    let compute = || {
        let steps = cost::of(name, args, work);
        work.spend(steps)?;
        work.require_room(cost::bytes_for(name, steps, matches!(gives, Gives::Text)))?;
        let result = match reach {
            Reach::Shallow => run(args)?.marked(args.iter().map(|arg| arg.marks).collect()),
            _ => run(&args.iter().map(Value::without_marks).collect::<Vec<_>>())?
                .marked(args.iter().map(Value::deep_marks).collect()),
        };
        work.spend(if name == "range" { result.width() } else { 0 }).map(|()| result)
    };
    let is_worth_keeping = match args {
        [only] => name.ends_with("decode") || (only.width() > WIDEST_RECOMPUTED && name != "length"),
        _ => false,
    };
    if is_worth_keeping { work.call_once(name, args, compute) } else { compute() }
}

fn exactly<const N: usize>(args: &[Value]) -> Evaluated<&[Value; N]> {
    args.try_into().map_err(|_| BAD_ARGUMENTS)
}

fn only(args: &[Value]) -> Evaluated<&Value> {
    exactly(args).map(|[only]| only)
}

/// The items of a list, tuple or set.
fn items(value: &Value) -> Evaluated<&[Value]> {
    value.as_items().ok_or(Failure::Error("a list is required"))
}

fn texts(value: &Value) -> Evaluated<Vec<String>> {
    items(value)?.iter().map(Value::to_text).collect()
}
