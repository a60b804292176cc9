//! Which variables and outputs may change so that names can pass through a call.

use crate::codemods::shared::{Context, would_see_a_new_output};
use crate::eval::value::Type;
use crate::model::module::Decl;
use crate::model::workspace::{ModuleId, variable_type};

/// Whether we see every user of the module: it is no root, is not published, and has no tests that set its variables.
pub fn is_private_module(cx: &Context<'_>, id: ModuleId) -> bool {
    let workspace = cx.workspace;
    workspace.as_installed(id).is_none()
        && workspace.deployments_of(id).is_empty()
        && !workspace.callers(id).is_empty()
        && !workspace.has_too_many_routes(id)
        && workspace.module(id).tests.is_empty()
}

/// Whether one block in a `.tf` file declares it.
pub fn is_declared_plainly(decl: Decl<'_>) -> bool {
    decl.is_editable() && decl.occurrences().count() == 1
}

/// Whether the variable's type can become a map of the same items. A sensitive map would be no `for_each`.
pub fn may_become_a_map(variable: Decl<'_>) -> bool {
    let has_a_fitting_type = match variable_type(variable) {
        Some(Type::Any) => true,
        Some(Type::List(item) | Type::Set(item)) => item.is_primitive(),
        _ => false,
    };
    has_a_fitting_type && is_declared_plainly(variable) && !variable.has("sensitive") && !variable.has("ephemeral")
}

/// Whether an output beside this one needs nothing but its value, and would change nothing for the module's callers.
pub fn may_gain_a_twin(cx: &Context<'_>, id: ModuleId, output: Decl<'_>) -> bool {
    let is_plain = output.attributes().iter().all(|(_, own)| matches!(own.name.as_str(), "value" | "description"));
    is_plain
        && is_declared_plainly(output)
        && is_private_module(cx, id)
        && cx.may_write_in(id)
        && !would_see_a_new_output(cx.workspace, id)
}
