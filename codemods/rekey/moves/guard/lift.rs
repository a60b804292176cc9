//! Spelling an expression of a called module in the terms of a module above it.
//!
//! Each variable gives way to the call's argument, and each local to its definition. The engine converts an argument
//! to the variable's type, so this stops wherever that conversion could change what the expression gives.

use crate::base::address::BlockAddr;
use crate::base::limits::Fuel;
use crate::codemods::rekey::keys::access;
use crate::codemods::shared::Context;
use crate::codemods::shared::switch::peel_switches;
use crate::edit::{EditSet, Hcl, Precedence, Text, literal, typed_literal};
use crate::eval::value::{Type, Value};
use crate::instance::{Instance, Repetition};
use crate::model::module::{Decl, MAX_ALIASES, Module, Name, meta_reference};
use crate::model::workspace::{Call, default_of, variable_type};
use crate::syntax::{Expr, ExprKind, parse_expr};
use std::rc::Rc;

/// For a longer expression, a guard that compares the inputs reads better.
const LONGEST_TEXT: usize = 600;

/// What is read of a collection, so that the types of its parts do not matter.
#[derive(Clone, Copy, PartialEq)]
enum Reading {
    ItemsInOrder,
    KeysOfAMap,
}

/// Spells expressions in the holder, which is the module of the guard. A depth is the number of calls between the
/// holder and another module.
pub struct Lifter<'s, 'a> {
    pub cx: &'s Context<'a>,
    /// From the holder to the block's module.
    pub calls: &'s [Call],
    /// The module instances at each depth while the holder's inputs are unknown.
    open: Vec<Vec<Rc<Instance>>>,
}

impl<'s, 'a> Lifter<'s, 'a> {
    pub fn new(cx: &'s Context<'a>, calls: &'s [Call]) -> Self {
        let mut open = vec![vec![cx.eval.with_unknown_inputs(calls.first().map_or(cx.id, |call| call.caller))]];
        for call in calls {
            let parents = open.last().into_iter().flatten();
            open.push(parents.flat_map(|parent| cx.eval.children(parent, &call.block)).collect());
        }
        Self { cx, calls, open }
    }

    /// The plain value that this has below the holder, whatever the holder's inputs are.
    pub fn constant(&self, expr: &Expr, depth: usize) -> Option<Value> {
        let reads_a_loop = expr.any(&|node| matches!(node.kind, ExprKind::Bound(_)));
        if depth == 0 || reads_a_loop {
            return None;
        }
        let mut values = self.open[depth].iter().map(|instance| self.cx.eval.value(instance, expr));
        let first = values.next()?;
        if first.is_primitive() && first.marks.is_empty() && values.all(|other| other == first) {
            Some(first)
        } else {
            None
        }
    }

    /// Something that has the same items in the same order as this list of the block's module.
    pub fn list(&self, list: &Expr) -> Option<Hcl> {
        self.collection(list, self.calls.len(), &[], Reading::ItemsInOrder, &Fuel::new())
    }

    /// Something that has the same keys as this map of the block's module.
    pub fn map(&self, map: &Expr) -> Option<Hcl> {
        self.collection(map, self.calls.len(), &[], Reading::KeysOfAMap, &Fuel::new())
    }

    /// The same value as this expression of the block's module, which stands where `bound` are loop variables.
    pub fn exact_within(&self, expr: &Expr, bound: &[&str]) -> Option<Hcl> {
        self.exact(expr, self.calls.len(), bound, &Fuel::new())
    }

    /// The expression as it stands today, whatever else this run changes in it.
    pub fn as_it_stands(&self, expr: &Expr, depth: usize) -> Option<Hcl> {
        Some(Hcl::respelled(expr, self.inlined(expr, depth, &[], &Fuel::new())?))
    }

    pub fn module(&self, depth: usize) -> &'a Module {
        self.calls.get(depth).map_or(self.cx.module, |call| self.cx.workspace.module(call.caller))
    }

    /// The call in the module at this depth that leads on to the block.
    pub fn call(&self, depth: usize) -> Option<Decl<'a>> {
        let call = self.module(depth).block(&self.calls.get(depth)?.block)?;
        if call.is_editable() && !call.is_ambiguous() { Some(call) } else { None }
    }

    /// Whether the call's count is 1 while it is switched on.
    pub fn is_single(&self, depth: usize) -> bool {
        let (module, count) = (self.module(depth), self.call(depth).and_then(|call| call.value("count")));
        count.is_some_and(|count| module.resolve(peel_switches(module, count).1).whole_number() == Some(1))
    }

    /// The loop variables that stand for the call's `count.index` or `each.key`, and for its `each.value`.
    pub fn loop_names(&self, depth: usize) -> (String, String) {
        let name = self.calls[depth].block.name();
        let is_repeated = self.calls[..depth].iter().any(|outer| outer.block.name() == name);
        let stem = if is_repeated { format!("{name}_{depth}") } else { name.to_owned() };
        let is_counted = self.call(depth).is_some_and(|call| call.has("count"));
        (format!("{stem}_{}", if is_counted { "index" } else { "key" }), format!("{stem}_value"))
    }

    /// The part of `expr` at `path`. Converting its items to a type keeps their order, and each key as text.
    fn collection(&self, expr: &Expr, depth: usize, path: &[String], reading: Reading, fuel: &Fuel) -> Option<Hcl> {
        if let Some((variable, own_path)) = self.part_of_a_variable(expr, depth) {
            let path = [&own_path[..], path].concat();
            let ty = path.iter().fold(variable_type(variable)?, |ty, name| ty.part(Some(name)));
            let Some(argument) = self.call(depth - 1)?.value(variable.name.last_word()) else {
                return Some(Hcl::name(self.default(variable)?).followed_by(access(&path)));
            };
            let above = || self.collection(argument, depth - 1, &path, reading, fuel);
            match (&ty, reading) {
                (Type::Any, _) | (Type::List(_), Reading::ItemsInOrder) | (Type::Map(_), Reading::KeysOfAMap) => {
                    return above();
                }
                (Type::Set(item), Reading::ItemsInOrder) if **item == Type::String => {
                    return Some(Hcl::call("sort", [Hcl::call("toset", [above()?])]));
                }
                _ => {}
            }
        }
        let whole = self.exact(expr.without_parentheses(), depth, &[], fuel)?;
        Some(if path.is_empty() { whole.bracketed_if_conditional() } else { whole.followed_by(access(path)) })
    }

    /// The variable and the attributes in `var.name.a.b`, below the holder.
    fn part_of_a_variable(&self, expr: &Expr, depth: usize) -> Option<(Decl<'a>, Vec<String>)> {
        let module = self.module(depth);
        let (mut expr, mut path) = (module.resolve(expr), Vec::new());
        while Name::of(expr).is_none() && path.len() < MAX_ALIASES {
            let (object, name) = expr.member()?;
            path.insert(0, name.to_owned());
            expr = module.resolve(object);
        }
        let name @ Name::Variable(_) = Name::of(expr)? else { return None };
        let variable = module.get(&name)?;
        if depth > 0 && !variable.is_ambiguous() { Some((variable, path)) } else { None }
    }

    /// What the holder says itself is copied, so that it follows the other edits of this run.
    fn exact(&self, expr: &Expr, depth: usize, bound: &[&str], fuel: &Fuel) -> Option<Hcl> {
        let reads_the_call = expr.any(&|node| matches!(meta_reference(node), Some(("count" | "each", _))));
        if depth == 0 && !reads_the_call {
            Some(expr.into())
        } else {
            Some(Hcl::respelled(expr, self.inlined(expr, depth, bound, fuel)?))
        }
    }

    /// The text with each name of a called module replaced by what it stands for. `bound` are the loop variables in scope.
    fn inlined(&self, expr: &Expr, depth: usize, bound: &[&str], fuel: &Fuel) -> Option<String> {
        if expr.is_built() {
            let text = match &expr.kind {
                ExprKind::Call { name, args, .. } => {
                    let inlined =
                        args.iter().map(|argument| self.inlined(argument, depth, bound, fuel).map(Text::from));
                    Text::call(name, inlined.collect::<Option<Vec<_>>>()?)
                }
                _ => expr.into(),
            };
            return self.without_comments(&text);
        }
        let (mut done, mut rest, mut is_possible) = (Text::default(), expr.span, fuel.take_step());
        expr.walk(&mut |ancestors, node| {
            let is_captured =
                |new: &str| loop_variables(ancestors).chain(bound.iter().copied()).any(|name| may_refer_to(new, name));
            match self.substitute(node, depth, fuel) {
                Substitute::Unchanged => return is_possible,
                Substitute::Text(new) if rest.contains(node.span) && !is_captured(&new) => {
                    done = std::mem::take(&mut done).then(rest.before(node.span)).then(new);
                    rest = rest.after(node.span);
                }
                Substitute::Text(_) | Substitute::Impossible => is_possible = false,
            }
            false
        });
        let text = self.without_comments(&done.then(rest))?;
        if is_possible && text.len() <= LONGEST_TEXT { Some(text) } else { None }
    }

    fn without_comments(&self, text: &Text) -> Option<String> {
        EditSet::new(&self.cx.workspace.sources, []).text_of(text).ok()
    }

    fn substitute(&self, node: &Expr, depth: usize, fuel: &Fuel) -> Substitute {
        let module = self.module(depth);
        if let Some(list) = node.argument_of("length").filter(|list| self.is_a_list_variable(list, depth)) {
            let length = || {
                let list = self.collection(list, depth, &[], Reading::ItemsInOrder, fuel)?;
                self.without_references(Hcl::call("length", [list]))
            };
            return self.constant(node, depth).and_then(|value| literal(&value)).or_else(length).into();
        }
        if let Some((object @ ("count" | "each"), attribute)) = meta_reference(node) {
            return self.call_repetition(object, attribute, depth).into();
        }
        let name = Name::of(node);
        if depth == 0 {
            // A reference to a repeated block may be rewritten, and this text would not follow.
            let may_be_rewritten = matches!(&name, Some(Name::Block(block)) if is_repeated(module, block));
            return if may_be_rewritten { Substitute::Impossible } else { Substitute::Unchanged };
        }
        let is_a_provider_function = matches!(&node.kind, ExprKind::Call { name, .. } if name.contains("::"));
        if is_a_provider_function || meta_reference(node) == Some(("path", "module")) {
            return Substitute::Impossible;
        }
        match name {
            Some(Name::Block(_)) => Substitute::Impossible,
            Some(Name::Local(_)) => {
                module.definition(node).and_then(|definition| self.operand(definition, depth, fuel)).into()
            }
            Some(name @ Name::Variable(_)) => {
                module.get(&name).and_then(|variable| self.variable(variable, depth, fuel)).into()
            }
            _ => Substitute::Unchanged,
        }
    }

    /// What stands for `count.index`, `each.key` or `each.value` in the call at this depth.
    fn call_repetition(&self, object: &str, attribute: &str, depth: usize) -> Option<String> {
        if depth == self.calls.len() {
            return None;
        }
        let (key, value) = self.loop_names(depth);
        Some(match (object, attribute) {
            ("count", _) if self.is_single(depth) => "0".to_owned(),
            ("each", "value") => value,
            _ => key,
        })
    }

    /// Whether this is a variable of a list type. Its length is that of its argument, with no need to convert the items.
    fn is_a_list_variable(&self, list: &Expr, depth: usize) -> bool {
        self.part_of_a_variable(list, depth).is_some_and(|(variable, path)| {
            path.is_empty()
                && variable.flag("nullable") != Some(false)
                && matches!(variable_type(variable), Some(Type::List(_)))
        })
    }

    /// The text as it stands today, unless it refers to a block of the holder whose references may be rewritten.
    fn without_references(&self, expression: Hcl) -> Option<String> {
        let text = self.without_comments(&expression.into())?;
        let may_be_rewritten =
            |node: &Expr| Name::block_of(node).is_some_and(|block| is_repeated(self.module(0), &block));
        if parse_expr(&text).ok()?.any(&may_be_rewritten) { None } else { Some(text) }
    }

    /// The inlined text, in a form that can take the place of a name.
    fn operand(&self, expr: &Expr, depth: usize, fuel: &Fuel) -> Option<String> {
        let text = self.inlined(expr.without_parentheses(), depth, &[], fuel)?;
        // A heredoc needs the end of its line.
        if text.starts_with("<<") {
            return None;
        }
        let needs_brackets = Precedence::of(expr.without_parentheses()) < Precedence::Operand || text.contains('\n');
        Some(if needs_brackets { format!("({text})") } else { text })
    }

    /// The call's argument, converted as the engine converts it to the variable's type.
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
        if variable.flag("sensitive") == Some(true) {
            return None;
        }
        typed_literal(&default).filter(|text| text.len() <= LONGEST_TEXT)
    }

    /// Whether the argument has this type for all inputs, with the type's defaults filled in.
    fn has_type(&self, argument: &Expr, depth: usize, ty: &Type) -> bool {
        let (module, eval) = (self.module(depth), self.cx.eval);
        if let Some(name @ Name::Variable(_)) = Name::of(module.resolve(argument)) {
            return module.get(&name).and_then(variable_type).as_ref() == Some(ty);
        }
        let caller = eval.with_unknown_inputs(self.calls[depth].caller);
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
    Unchanged,
    Text(String),
    Impossible,
}

impl From<Option<String>> for Substitute {
    fn from(text: Option<String>) -> Self {
        text.map_or(Self::Impossible, Self::Text)
    }
}

fn loop_variables<'e>(ancestors: &[&'e Expr]) -> impl Iterator<Item = &'e str> {
    let loops =
        ancestors.iter().filter_map(|outer| if let ExprKind::For(body) = &outer.kind { Some(body) } else { None });
    loops.flat_map(|body| body.key_var.iter().chain([&body.value_var])).map(|name| name.as_str())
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

/// Whether a loop variable of this name could capture something in the text.
fn may_refer_to(text: &str, name: &str) -> bool {
    let is_free = |node: &Expr| matches!(&node.kind, ExprKind::Root(root) if root == name);
    parse_expr(text).is_ok_and(|expr| expr.any(&is_free))
}
