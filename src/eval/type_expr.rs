//! Type constraints, as written in `variable` blocks.

use super::constant::constant;
use crate::eval::value::{Field, Type, Value};
use crate::syntax::{Expr, ExprKind};

/// Reads a type such as `list(string)`. Returns `None` if the expression is no valid type.
pub fn type_constraint(expr: &Expr) -> Option<Type> {
    let expr = expr.without_parentheses();
    if let Some(keyword) = expr.keyword().or(expr.string()) {
        return match keyword {
            "any" => Some(Type::Any),
            "bool" => Some(Type::Bool),
            "number" => Some(Type::Number),
            "string" => Some(Type::String),
            "list" => Some(Type::list(Type::Any)),
            "map" => Some(Type::map(Type::Any)),
            _ => None,
        };
    }
    let ExprKind::Call { name, args, .. } = &expr.kind else { return None };
    let [argument] = &args[..] else { return None };
    match (name.as_str(), &argument.kind) {
        ("list", _) => type_constraint(argument).map(Type::list),
        ("set", _) => type_constraint(argument).map(Type::set),
        ("map", _) => type_constraint(argument).map(Type::map),
        ("tuple", ExprKind::Tuple(items)) => items.iter().map(type_constraint).collect::<Option<_>>().map(Type::Tuple),
        ("object", ExprKind::Object(fields)) => {
            let fields = fields.iter().map(|(name, ty)| Some((name.string()?.into(), field(ty)?)));
            Some(Type::Object(fields.collect::<Option<_>>()?))
        }
        _ => None,
    }
}

fn field(expr: &Expr) -> Option<Field> {
    let (ty, default) = match expr.call("optional") {
        None => (expr, None),
        Some([ty]) => (ty, Some(Value::null())),
        Some([ty, default]) => (ty, Some(constant(default))),
        Some(_) => return None,
    };
    Some(Field { ty: type_constraint(ty)?, default })
}
