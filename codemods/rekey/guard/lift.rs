//! Spelling an expression of a called module in the terms of a module above it.
//!
//! Each variable gives way to the call's argument, and each local to its definition. The engine converts an argument
//! to the variable's type, so this stops wherever that conversion could change what the expression gives.

use crate::base::address::BlockAddr;
use crate::base::limits::Fuel;
use crate::codemods::Context;
use crate::codemods::rekey::access;
use crate::codemods::switch::{Guard, peel_guards};
use crate::edit::{EditSet, Text, literal, text, typed_literal};
use crate::eval::value::{Type, Value};
use crate::instance::{Instance, Repetition};
use crate::model::module::{Decl, Module, Name, meta_reference};
use crate::model::workspace::{Call, default_of, variable_type};
use crate::syntax::{Expr, ExprKind, Operator, parse_expr};
use std::rc::Rc;

/// Comparing the inputs reads better than a longer expression.
const LONGEST_TEXT: usize = 600;

/// What stands around the comparison of the keys, outermost first.
pub enum Wrapper {
    Switch {
        condition: Text,
        on_when: bool,
    },
    /// Over the instances of the call at this depth.
    Loop {
        depth: usize,
        header: Text,
        key: String,
    },
}

impl Wrapper {
    pub fn depth_of_loop(&self) -> Option<usize> {
        if let Self::Loop { depth, .. } = self { Some(*depth) } else { None }
    }

    /// The step into the table of keys.
    pub fn lookup(&self) -> Option<String> {
        if let Self::Loop { key, .. } = self { Some(format!("[{key}]")) } else { None }
    }
}

/// What is read of a collection, so that the types of its parts do not matter.
#[derive(Clone, Copy, PartialEq)]
enum Reading {
    ItemsInOrder,
    KeysOfAMap,
}

/// A depth is the number of calls between the holder and a module.
pub struct Lifter<'s, 'a> {
    cx: &'s Context<'a>,
    calls: &'s [Call],
    /// The instances at each depth while the holder's inputs are unknown.
    open: Vec<Vec<Rc<Instance>>>,
}

impl<'s, 'a> Lifter<'s, 'a> {
    pub fn new(cx: &'s Context<'a>, calls: &'s [Call]) -> Self {
        let holder = vec![cx.eval.open(calls.first().map_or(cx.id, |call| call.caller))];
        let open = calls.iter().fold(vec![holder], |mut open, call| {
            let below =
                open.last().into_iter().flatten().flat_map(|parent| cx.eval.children(parent, &call.block)).collect();
            open.push(below);
            open
        });
        Self { cx, calls, open }
    }

    /// The loops and switches of the calls, and then the block's own switches.
    pub fn wrappers(&self, own: &[Guard<'a>]) -> Option<Vec<Wrapper>> {
        let mut wrappers = Vec::new();
        for depth in 0..self.calls.len() {
            let (module, call) = (self.module(depth), self.call(depth)?);
            let enabled = call.enabled_by().map(|condition| Guard { condition, on_when: true });
            wrappers.extend(self.switches(enabled.as_slice(), depth));
            let Some(repetition) = call.value("count").or(call.value("for_each")) else { continue };
            let (switches, inner) = peel_guards(module, repetition);
            wrappers.extend(self.switches(&switches, depth));
            if self.is_single(depth) {
                continue;
            }
            // The call may be converted in this run, so its `count` is copied as it stands today.
            let (key, value) = self.loop_names(depth);
            let header = if call.has("count") {
                format!("{key} in range({})", self.inlined(module.resolve(inner), depth, &[], &Fuel::new())?)
            } else {
                format!("{key}, {value} in {}", self.inlined(inner.bare(), depth, &[], &Fuel::new())?)
            };
            wrappers.push(Wrapper::Loop { depth, header: header.into(), key });
        }
        wrappers.extend(self.switches(own, self.calls.len()));
        Some(wrappers)
    }

    /// Without a switch the guard only gets stricter. An inner switch may rely on an outer one, and goes with it.
    fn switches(&self, switches: &[Guard<'_>], depth: usize) -> Vec<Wrapper> {
        let mut wrappers = Vec::new();
        for switch in switches {
            let mut parts = Vec::new();
            if switch.on_when && depth > 0 {
                self.conjuncts(switch.condition, depth, &Fuel::new(), &mut parts);
            } else {
                parts.push(switch.condition.bare());
            }
            parts.retain(|part| self.constant(part, depth).is_none_or(|value| value.to_bool() != Ok(switch.on_when)));
            let is_alone = parts.len() == 1;
            let Some(parts) =
                parts.iter().map(|part| self.condition(part, depth, is_alone)).collect::<Option<Vec<Text>>>()
            else {
                break;
            };
            let condition = parts.into_iter().reduce(|all, part| text![all, " && ", part]);
            wrappers.extend(condition.map(|condition| Wrapper::Switch { condition, on_when: switch.on_when }));
        }
        wrappers
    }

    /// The parts of `a && b && c`, through locals.
    fn conjuncts<'e>(&self, condition: &'e Expr, depth: usize, fuel: &Fuel, parts: &mut Vec<&'e Expr>)
    where
        'a: 'e,
    {
        let condition = self.module(depth).resolve(condition);
        match &condition.kind {
            ExprKind::Binary(left, Operator::And, right) if fuel.take_step() => {
                self.conjuncts(left, depth, fuel, parts);
                self.conjuncts(right, depth, fuel, parts);
            }
            _ => parts.push(condition),
        }
    }

    fn condition(&self, condition: &Expr, depth: usize, is_alone: bool) -> Option<Text> {
        // A call's switch may be dropped when the call is converted, and the references in it then stay as they were.
        let text = if depth == self.calls.len() {
            self.exact(condition, depth, &[], &Fuel::new())?
        } else {
            self.inlined(condition, depth, &[], &Fuel::new())?.into()
        };
        let is_open = match condition.kind {
            ExprKind::Conditional { .. } => true,
            ExprKind::Binary(_, Operator::Or, _) if !is_alone => true,
            _ => text.plain(&self.cx.workspace.sources).contains('\n'),
        };
        Some(if is_open { text!["(", text, ")"] } else { text })
    }

    /// The plain value that this has below the holder, whatever the holder's inputs are.
    fn constant(&self, expr: &Expr, depth: usize) -> Option<Value> {
        let reads_a_loop = expr.any(&|node| matches!(node.kind, ExprKind::Bound(_)));
        if depth == 0 || reads_a_loop {
            return None;
        }
        let mut values = self.open[depth].iter().map(|instance| self.cx.eval.value(instance, expr));
        let first = values.next()?;
        (first.is_primitive() && first.marks.is_empty() && values.all(|other| other == first)).then_some(first)
    }

    /// Something that has the same items in the same order as this list of the block's module.
    pub fn list(&self, list: &Expr) -> Option<Text> {
        self.collection(list, self.calls.len(), &[], Reading::ItemsInOrder, &Fuel::new())
    }

    /// Something that has the same keys as this map of the block's module.
    pub fn map(&self, map: &Expr) -> Option<Text> {
        self.collection(map, self.calls.len(), &[], Reading::KeysOfAMap, &Fuel::new())
    }

    /// The same value as this expression of the block's module, which stands where `bound` are loop variables.
    pub fn exact_within(&self, expr: &Expr, bound: &[&str]) -> Option<Text> {
        self.exact(expr, self.calls.len(), bound, &Fuel::new())
    }

    fn module(&self, depth: usize) -> &'a Module {
        self.calls.get(depth).map_or(self.cx.module, |call| self.cx.workspace.module(call.caller))
    }

    /// The call in the module at this depth that leads on to the block.
    fn call(&self, depth: usize) -> Option<Decl<'a>> {
        let call = self.module(depth).block(&self.calls.get(depth)?.block)?;
        (call.is_editable() && !call.is_ambiguous()).then_some(call)
    }

    /// Whether the call's count is 1 while it is switched on.
    fn is_single(&self, depth: usize) -> bool {
        let (module, count) = (self.module(depth), self.call(depth).and_then(|call| call.value("count")));
        count.is_some_and(|count| module.resolve(peel_guards(module, count).1).whole_number() == Some(1))
    }

    /// For `count.index` or `each.key`, and for `each.value`.
    fn loop_names(&self, depth: usize) -> (String, String) {
        let name = self.calls[depth].block.name();
        let is_repeated = self.calls[..depth].iter().any(|outer| outer.block.name() == name);
        let stem = if is_repeated { format!("{name}_{depth}") } else { name.to_owned() };
        let is_counted = self.call(depth).is_some_and(|call| call.has("count"));
        (format!("{stem}_{}", if is_counted { "index" } else { "key" }), format!("{stem}_value"))
    }

    /// The part of `expr` at `path`. Converting its items to a type keeps their order, and each key as text.
    fn collection(&self, expr: &Expr, depth: usize, path: &[String], reading: Reading, fuel: &Fuel) -> Option<Text> {
        if let Some((variable, own_path)) = self.part_of_a_variable(expr, depth) {
            let path = [&own_path[..], path].concat();
            let ty = path.iter().fold(variable_type(variable)?, |ty, name| ty.part(Some(name)));
            let Some(argument) = self.call(depth - 1)?.value(variable.name.last_word()) else {
                return Some(text![self.default(variable)?, access(&path)]);
            };
            let above = || self.collection(argument, depth - 1, &path, reading, fuel);
            match (&ty, reading) {
                (Type::Any, _) | (Type::List(_), Reading::ItemsInOrder) | (Type::Map(_), Reading::KeysOfAMap) => {
                    return above();
                }
                (Type::Set(item), Reading::ItemsInOrder) if **item == Type::String => {
                    return Some(text!["sort(toset(", above()?, "))"]);
                }
                _ => {}
            }
        }
        let whole = self.exact(expr.bare(), depth, &[], fuel)?;
        let needs_brackets = if path.is_empty() {
            matches!(expr.bare().kind, ExprKind::Conditional { .. })
        } else {
            !is_operand(expr.bare())
        };
        Some(if needs_brackets { text!["(", whole, ")"] } else { whole }.then(access(&path.to_vec())))
    }

    /// The variable and the attributes in `var.name.a.b`, below the holder.
    fn part_of_a_variable(&self, expr: &Expr, depth: usize) -> Option<(Decl<'a>, Vec<String>)> {
        let module = self.module(depth);
        let (mut expr, mut path) = (module.resolve(expr), Vec::new());
        while Name::of(expr).is_none() && path.len() < crate::model::module::MAX_ALIASES {
            let (object, name) = expr.member()?;
            path.insert(0, name.to_owned());
            expr = module.resolve(object);
        }
        let name @ Name::Variable(_) = Name::of(expr)? else { return None };
        let variable = module.get(&name)?;
        (depth > 0 && !variable.is_ambiguous()).then_some((variable, path))
    }

    /// What the holder says itself is copied, so that it follows the other edits of this run.
    fn exact(&self, expr: &Expr, depth: usize, bound: &[&str], fuel: &Fuel) -> Option<Text> {
        let reads_the_call = expr.any(&|node| matches!(meta_reference(node), Some(("count" | "each", _))));
        if depth == 0 && !reads_the_call {
            Some(expr.into())
        } else {
            self.inlined(expr, depth, bound, fuel).map(Text::from)
        }
    }

    fn inlined(&self, expr: &Expr, depth: usize, bound: &[&str], fuel: &Fuel) -> Option<String> {
        let (mut pieces, mut rest, mut is_spelled) = (Text::default(), expr.span, fuel.take_step());
        expr.walk(&mut |ancestors, node| {
            let loops = ancestors
                .iter()
                .filter_map(|outer| if let ExprKind::For(body) = &outer.kind { Some(body) } else { None });
            let mut bound = loops
                .flat_map(|body| body.key_var.iter().chain([&body.value_var]))
                .map(|name| name.as_str())
                .chain(bound.iter().copied());
            match self.substitute(node, depth, fuel) {
                Substitute::None => return is_spelled,
                Substitute::Text(new) if rest.contains(node.span) && !bound.any(|name| may_refer_to(&new, name)) => {
                    pieces = text![&pieces, rest.before(node.span), new];
                    rest = rest.after(node.span);
                }
                Substitute::Text(_) | Substitute::Impossible => is_spelled = false,
            }
            false
        });
        let text = EditSet::new(&self.cx.workspace.sources, []).text_of(&pieces.then(rest)).ok()?;
        (is_spelled && text.len() <= LONGEST_TEXT).then_some(text)
    }

    fn substitute(&self, node: &Expr, depth: usize, fuel: &Fuel) -> Substitute {
        let module = self.module(depth);
        if let Some(list) = node.argument_of("length").filter(|list| self.is_a_list_variable(list, depth)) {
            let length = || {
                let list = self.collection(list, depth, &[], Reading::ItemsInOrder, fuel)?;
                Some(format!("length({})", self.without_references(&list)?))
            };
            return self
                .constant(node, depth)
                .and_then(|value| literal(&value))
                .or_else(length)
                .map_or(Substitute::Impossible, Substitute::Text);
        }
        let text = match (meta_reference(node), Name::of(node)) {
            (Some(("count" | "each", _)), _) if depth == self.calls.len() => None,
            (Some(("count", _)), _) if self.is_single(depth) => Some("0".to_owned()),
            (Some(("each", "value")), _) => Some(self.loop_names(depth).1),
            (Some(("count" | "each", _)), _) => Some(self.loop_names(depth).0),
            (Some(("path", "module")), _) if depth > 0 => None,
            // A reference to a repeated block may be rewritten, and this text would not follow.
            (_, Some(Name::Block(block))) if depth > 0 || is_repeated(module, &block) => None,
            (_, Some(Name::Local(_))) if depth > 0 => {
                module.definition(node).and_then(|definition| self.operand(definition, depth, fuel))
            }
            (_, Some(name @ Name::Variable(_))) if depth > 0 => {
                module.get(&name).and_then(|variable| self.variable(variable, depth, fuel))
            }
            _ if depth > 0 && matches!(&node.kind, ExprKind::Call { name, .. } if name.contains("::")) => None,
            _ => return Substitute::None,
        };
        text.map_or(Substitute::Impossible, Substitute::Text)
    }

    /// Its length is that of its argument, with no need to convert the items.
    fn is_a_list_variable(&self, list: &Expr, depth: usize) -> bool {
        self.part_of_a_variable(list, depth).is_some_and(|(variable, path)| {
            path.is_empty()
                && variable.flag("nullable") != Some(false)
                && matches!(variable_type(variable), Some(Type::List(_)))
        })
    }

    /// The text as it stands today, unless it refers to a block of the holder whose references may be rewritten.
    fn without_references(&self, text: &Text) -> Option<String> {
        let text = EditSet::new(&self.cx.workspace.sources, []).text_of(text).ok()?;
        let may_be_rewritten =
            |node: &Expr| Name::block_of(node).is_some_and(|block| is_repeated(self.module(0), &block));
        (!parse_expr(&text).ok()?.any(&may_be_rewritten)).then_some(text)
    }

    fn operand(&self, expr: &Expr, depth: usize, fuel: &Fuel) -> Option<String> {
        let text = self.inlined(expr.bare(), depth, &[], fuel)?;
        // A heredoc needs the end of its line.
        (!text.starts_with("<<"))
            .then(|| if is_operand(expr.bare()) && !text.contains('\n') { text } else { format!("({text})") })
    }

    fn variable(&self, variable: Decl<'_>, depth: usize, fuel: &Fuel) -> Option<String> {
        let ty = variable_type(variable)?;
        let Some(argument) = self.call(depth - 1)?.value(variable.name.last_word()) else {
            return self.default(variable);
        };
        let mut text = self.operand(argument, depth - 1, fuel)?;
        let replaces_null = variable.flag("nullable") == Some(false) && variable.has("default");
        if variable.is_ambiguous() || (replaces_null && !ty.is_primitive()) {
            return None;
        }
        if replaces_null {
            text = format!("({text} == null ? {} : {text})", self.default(variable)?);
        }
        if ty == Type::Any || self.has_type(argument, depth - 1, &ty) {
            return Some(text);
        }
        // The loops fail on null, which stops the plan.
        Some(match &ty {
            Type::List(item) => format!("tolist([for value in {text} : {}(value)])", conversion_to(item)?),
            Type::Set(item) => format!("toset([for value in {text} : {}(value)])", conversion_to(item)?),
            Type::Map(item) => {
                format!("tomap({{ for key, value in {text} : key => {}(value) }})", conversion_to(item)?)
            }
            _ => format!("{}({text})", conversion_to(&ty)?),
        })
    }

    fn default(&self, variable: Decl<'_>) -> Option<String> {
        let default = default_of(variable, variable_type(variable).as_ref())?;
        typed_literal(&default).filter(|text| text.len() <= LONGEST_TEXT && variable.flag("sensitive") != Some(true))
    }

    /// Whether the argument has this type for all inputs, with the type's defaults filled in.
    fn has_type(&self, argument: &Expr, depth: usize, ty: &Type) -> bool {
        let (module, eval) = (self.module(depth), self.cx.eval);
        if let Some(name @ Name::Variable(_)) = Name::of(module.resolve(argument)) {
            return module.get(&name).and_then(variable_type).as_ref() == Some(ty);
        }
        let caller = eval.open(self.calls[depth].caller);
        let collection = self.call(depth).and_then(|call| call.value("for_each")).map(|each| eval.value(&caller, each));
        let any_instance = Repetition::Unknown(
            collection
                .filter(|known| known.as_unknown().is_some())
                .unwrap_or_else(|| Value::unsupported("any instance")),
        );
        ty.is_exact() && *ty == ty.without_defaults() && eval.value_in(&caller, &any_instance, argument).ty() == *ty
    }
}

enum Substitute {
    /// The node means the same in the holder.
    None,
    Text(String),
    Impossible,
}

fn conversion_to(ty: &Type) -> Option<&'static str> {
    match ty {
        Type::String => Some("tostring"),
        Type::Number => Some("tonumber"),
        Type::Bool => Some("tobool"),
        _ => None,
    }
}

fn is_repeated(module: &Module, block: &BlockAddr) -> bool {
    module.block(block).is_none_or(Decl::is_repeated)
}

/// Whether an attribute or an index may follow without brackets.
fn is_operand(expr: &Expr) -> bool {
    !matches!(
        expr.kind,
        ExprKind::Splat { .. }
            | ExprKind::Not(_)
            | ExprKind::Negate(_)
            | ExprKind::Binary(..)
            | ExprKind::Conditional { .. }
    )
}

/// Whether a loop variable of this name could capture something in the text.
fn may_refer_to(text: &str, name: &str) -> bool {
    let is_free = |node: &Expr| matches!(&node.kind, ExprKind::Root(root) if root == name);
    parse_expr(text).is_ok_and(|expr| expr.any(&is_free))
}
