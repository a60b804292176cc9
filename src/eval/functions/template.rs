//! Templates that are read from a string or a file.

use super::args::{BAD_ARGUMENTS, Caller, exactly};
use crate::base::address::is_identifier;
use crate::base::source::has_lone_return;
use crate::eval::value::{Evaluated, Failure, Type, Value};
use crate::syntax;

pub fn render(text: &str, variables: &Value, caller: &Caller<'_>) -> Evaluated {
    const UNPARSED: Failure = Failure::Unsure("a template that we cannot parse");
    caller.work.spend(text.len() + variables.width())?;
    if has_lone_return(text) {
        return Err(UNPARSED);
    }
    let template = syntax::parse_template(text).map_err(|_| UNPARSED)?;
    let variables = variables.as_entries().ok_or(BAD_ARGUMENTS)?;
    // The engine refuses a key that is no name, even if the template does not use it.
    if !variables.keys().all(|name| is_identifier(name)) {
        return Err(Failure::Unsure("a template variable with an unusual name"));
    }
    let result = (caller.render_template)(&template, variables)?;
    if result.is_null() { Err(Failure::Unsure("a template that gives null")) } else { Ok(result) }
}

/// `templatestring`.
pub fn render_string(args: &[Value], caller: &Caller<'_>) -> Evaluated {
    let [template, variables] = exactly(args)?;
    if args.iter().any(|arg| !arg.is_wholly_known()) {
        return Ok(Value::unknown_from(args));
    }
    let result = render(template.as_str().ok_or(BAD_ARGUMENTS)?, variables, caller)?;
    // Where a template is one `${…}`, Terraform converts its value to a string, and OpenTofu does not.
    if result.ty() != Type::String {
        return Err(Failure::Unsure("a `templatestring` that gives no string"));
    }
    Ok(result.marked(args.iter().map(Value::deep_marks).collect()))
}
