//! The table of the functions whose result depends on their arguments alone.

use super::args::only;
use super::{
    collection, encoding, format, format_date, hash, network, numeric, path, recent, string, timestamp, yaml,
    yaml_encode,
};
use crate::eval::value::{Evaluated, Type, Value, convert};

/// The interpreter calls these in place of the two functions, since the rounded result is known more often.
pub const CEIL_OF_LOG: &str = "ceil(log())";
pub const FLOOR_OF_LOG: &str = "floor(log())";

pub type Run = fn(&[Value]) -> Evaluated;

/// How far into its arguments a function looks.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    /// It needs every part, and a mark on any part spreads to the result.
    Deep,
    /// It only rearranges items, so they may be unknown, but their marks spread to the whole result.
    Spreading,
    /// It only rearranges items, so they may be unknown, and each keeps its own marks.
    Shallow,
}

/// The type that a function's result has even when its value is unknown.
#[derive(Clone, Copy)]
pub enum Returns {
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

pub fn signature(name: &str) -> Option<(Run, Reach, Returns)> {
    use Reach::*;
    use Returns::*;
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
        "toset" => (|args| convert(only(args)?, &Type::set(Type::Any)), Spreading, Set),
        "tostring" => (|args| convert(only(args)?, &Type::String), Deep, Text),

        "abs" => (|args| Ok(only(args)?.to_number()?.absolute().into()), Deep, Number),
        "ceil" => (|args| numeric::round(args, f64::ceil), Deep, Number),
        "floor" => (|args| numeric::round(args, f64::floor), Deep, Number),
        "log" => (numeric::log, Deep, Number),
        CEIL_OF_LOG => (|args| numeric::rounded_log(args, f64::ceil), Deep, Number),
        FLOOR_OF_LOG => (|args| numeric::rounded_log(args, f64::floor), Deep, Number),
        "max" => (|args| numeric::extreme(args, |a, b| a > b), Deep, Number),
        "min" => (|args| numeric::extreme(args, |a, b| a < b), Deep, Number),
        "parseint" => (numeric::parse_int, Deep, Number),
        "pow" => (numeric::power, Deep, Number),
        "signum" => (numeric::sign, Deep, Number),

        "chomp" => (|args| string::apply(args, |[text]| text.trim_end_matches(['\r', '\n']).into()), Deep, Text),
        "endswith" => (|args| string::apply(args, |[text, end]| text.ends_with(&end).into()), Deep, Bool),
        "format" => (format::format, Deep, Text),
        "formatlist" => (format::format_list, Deep, Strings),
        "indent" => (string::indent, Deep, Text),
        "join" => (string::join, Deep, Text),
        "lower" => (|args| string::change_case(args, char::to_lowercase), Deep, Text),
        "regex" => (string::regex, Deep, Anything),
        "regexall" => (string::regex_all, Deep, List),
        "replace" => (string::replace, Deep, Text),
        "split" => (string::split, Deep, Strings),
        "startswith" => (|args| string::apply(args, |[text, start]| text.starts_with(&start).into()), Deep, Bool),
        "strcontains" => (|args| string::apply(args, |[text, part]| text.contains(&part).into()), Deep, Bool),
        "strrev" => (string::reverse, Deep, Text),
        "substr" => (string::substring, Deep, Text),
        "title" => (string::title, Deep, Text),
        "trim" => (|args| string::apply(args, |[text, cut]| text.trim_matches(|c| cut.contains(c)).into()), Deep, Text),
        "trimprefix" => {
            (|args| string::apply(args, |[text, cut]| text.strip_prefix(&cut).unwrap_or(&text).into()), Deep, Text)
        }
        "trimspace" => (|args| string::apply(args, |[text]| text.trim().into()), Deep, Text),
        "trimsuffix" => {
            (|args| string::apply(args, |[text, cut]| text.strip_suffix(&cut).unwrap_or(&text).into()), Deep, Text)
        }
        "upper" => (|args| string::change_case(args, char::to_uppercase), Deep, Text),

        "base64decode" => (encoding::base64_decode, Deep, Text),
        "base64encode" => (encoding::base64_encode, Deep, Text),
        "csvdecode" => (|args| recent::decoded("CSV", args, encoding::csv_decode), Deep, List),
        "jsondecode" => (|args| recent::decoded("JSON", args, encoding::json_decode), Deep, Anything),
        "jsonencode" => (|args| Ok(encoding::json(only(args)?)?.into()), Deep, Text),
        "urldecode" => (encoding::url_decode, Deep, Text),
        "urlencode" => (encoding::url_encode, Deep, Text),
        "yamldecode" => (|args| recent::decoded("YAML", args, yaml::decode), Deep, Anything),
        "yamlencode" => (yaml_encode::encode, Deep, Text),

        "base64sha256" => (|args| hash::of_text(args, hash::base64::<sha2::Sha256>), Deep, Text),
        "base64sha512" => (|args| hash::of_text(args, hash::base64::<sha2::Sha512>), Deep, Text),
        "md5" => (|args| hash::of_text(args, hash::hex::<md5::Md5>), Deep, Text),
        "sha1" => (|args| hash::of_text(args, hash::hex::<sha1::Sha1>), Deep, Text),
        "sha256" => (|args| hash::of_text(args, hash::hex::<sha2::Sha256>), Deep, Text),
        "sha512" => (|args| hash::of_text(args, hash::hex::<sha2::Sha512>), Deep, Text),
        "uuidv5" => (hash::uuid_v5, Deep, Text),

        "formatdate" => (format_date::format_date, Deep, Text),
        "timeadd" => (timestamp::add, Deep, Text),
        "timecmp" => (timestamp::compare, Deep, Number),

        "basename" => (path::base_name, Deep, Text),
        "dirname" => (path::dir_name, Deep, Text),

        "cidrcontains" => (network::contains, Deep, Bool),
        "cidrhost" => (network::host, Deep, Text),
        "cidrnetmask" => (network::netmask, Deep, Text),
        "cidrsubnet" => (network::subnet, Deep, Text),
        "cidrsubnets" => (network::subnets, Deep, Strings),
        _ => return None,
    })
}

/// The type of a function's result, as far as it is known without the arguments.
pub fn result_type(name: &str) -> Type {
    signature(name).map_or(Type::Any, |(_, _, returns)| returns.ty(None))
}

impl Returns {
    pub fn ty(self, first_argument: Option<&Value>) -> Type {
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
