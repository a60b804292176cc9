//! The walk over an expression.

use super::choices::Picker;
use super::functions::{self, Caller};
use super::operators::{attribute, binary, chosen_branch, index};
use super::scope::Scope;
use super::value::{Data, Entries, Evaluated, Failure, Marks, Number, SeqKind, Summarise, Type, Value, unify};
use super::work::{WIDEST_RECOMPUTED, Work};
use crate::base::source::{BYTE_ORDER_MARK, Word};
use crate::syntax::{Expr, ExprKind, For, Operator, TemplatePart};
use std::collections::BTreeMap;

const STEPS_FOR_AN_OBJECT: usize = 4;
const STEPS_FOR_A_ROUND: usize = 2;

/// The name under which a splat binds its current element. No identifier can be spelled so.
const ELEMENT: &str = "*";

pub struct Interpreter<'s> {
    scope: &'s dyn Scope,
    work: &'s Work,
    /// The variables of the enclosing `for` expressions and splats, innermost last.
    bound: Vec<(&'s str, Value)>,
    /// Whether the engine goes on after an error here, as it does within `try` or `can`.
    is_catching: bool,
}

impl<'s> Interpreter<'s> {
    pub fn new(scope: &'s dyn Scope, work: &'s Work) -> Self {
        Self { scope, work, bound: Vec::new(), is_catching: false }
    }

    /// Starts as if within `try`, or not. It is for the expressions in a file that another expression reads.
    pub fn within_try(self, is_catching: bool) -> Self {
        Self { is_catching, ..self }
    }

    /// The value, where a failure counts as unknown.
    pub fn value(&mut self, expr: &'s Expr) -> Value {
        self.eval(expr).unwrap_or_else(|failure| Value::failed(&failure))
    }

    /// Fails only where the engine does. What we are unsure of becomes an unknown value.
    pub fn eval(&mut self, expr: &'s Expr) -> Evaluated {
        match self.work.step(|| self.scope.named(expr).unwrap_or_else(|| self.compute(expr))) {
            Err(unsure @ Failure::Unsure(_)) => Ok(Value::failed(&unsure)),
            result => result,
        }
    }

    /// Evaluates an expression whose failure the engine catches.
    fn attempt(&mut self, expr: &'s Expr) -> Evaluated {
        let outer = std::mem::replace(&mut self.is_catching, true);
        let result = self.eval(expr);
        self.is_catching = outer;
        result
    }

    fn compute(&mut self, expr: &'s Expr) -> Evaluated {
        match &expr.kind {
            ExprKind::Null => Ok(Value::null()),
            ExprKind::Bool(value) => Ok((*value).into()),
            ExprKind::Number(digits) => Ok(Value::number_literal(digits)),
            ExprKind::String(text) => Ok(text.clone().into()),
            ExprKind::Template(parts) => self.template(parts),
            ExprKind::Tuple(items) => Ok(Value::tuple(self.eval_all(items)?)),
            ExprKind::Object(items) => self.object(items),
            ExprKind::Wrapped(inner) => self.eval(inner),
            ExprKind::Root(name) => Ok(Value::unsupported(format!("the name `{name}`"))),
            ExprKind::Bound(name) => self.binding(name),
            ExprKind::Element => self.binding(ELEMENT),
            ExprKind::Attr(object, name) => attribute(&self.object_for_attribute(object, name)?, name),
            ExprKind::Index(collection, key) => self.index(collection, key),
            ExprKind::Splat { source, each } => self.splat(source, each),
            ExprKind::Call { name, args, expand } => self.call(name, args, *expand),
            ExprKind::Not(operand) => self.unary(operand, Type::Bool, |value| Ok((!value.to_bool()?).into())),
            ExprKind::Negate(operand) => {
                self.unary(operand, Type::Number, |value| Ok(value.to_number()?.negated()?.into()))
            }
            ExprKind::Binary(left, operator, right) => self.binary(left, *operator, right),
            ExprKind::Conditional { condition, then, otherwise } => self.conditional(condition, then, otherwise),
            ExprKind::For(body) => self.for_expr(body),
        }
    }

    fn index(&mut self, collection: &'s Expr, key: &'s Expr) -> Evaluated {
        let collection = self.eval(collection)?;
        let key = Picker::key(self.scope, key.span, &collection, self.eval(key)?, self.is_catching);
        Ok(index(&collection, &key.value)?.picked_at(key.open_choice))
    }

    /// Evaluates `object` in `object.attribute`. The scope may save work if it knows which attribute will be read.
    fn object_for_attribute(&mut self, object: &'s Expr, attribute: &str) -> Evaluated {
        let (whole, key) = match &object.kind {
            ExprKind::Index(whole, key) => (&**whole, Some(key)),
            _ => (object, None),
        };
        match (self.scope.named_for(whole, attribute), key) {
            (Some(whole), Some(key)) => index(&whole, &self.eval(key)?),
            (Some(whole), None) => Ok(whole),
            (None, _) => self.eval(object),
        }
    }

    /// Spends the steps for a walk over all of these.
    fn spend_on<'v>(&self, values: impl IntoIterator<Item = &'v Value>) -> Evaluated<()> {
        values.into_iter().try_for_each(|value| self.work.spend(value.summary().parts))
    }

    fn eval_all(&mut self, exprs: &'s [Expr]) -> Evaluated<Vec<Value>> {
        let mut values = Vec::with_capacity(exprs.len());
        for expr in exprs {
            values.push(self.eval(expr)?);
        }
        Ok(values)
    }

    fn binding(&self, name: &str) -> Evaluated {
        let found = self.bound.iter().rfind(|(bound, _)| *bound == name);
        found.map(|(_, value)| value.clone()).ok_or(Failure::Unsure("the iterator of a dynamic block"))
    }

    fn with_bindings<T>(
        &mut self,
        bindings: impl IntoIterator<Item = (&'s str, Value)>,
        run: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let depth = self.bound.len();
        self.bound.extend(bindings);
        let result = run(self);
        self.bound.truncate(depth);
        result
    }

    fn unary(&mut self, operand: &'s Expr, ty: Type, apply: fn(&Value) -> Evaluated) -> Evaluated {
        let operand = self.eval(operand)?;
        match operand.as_unknown() {
            Some(_) => Ok(Value::unknown_from([&operand]).typed(ty)),
            None => Ok(apply(&operand)?.marked(operand.marks)),
        }
    }

    fn binary(&mut self, left: &'s Expr, operator: Operator, right: &'s Expr) -> Evaluated {
        let (left, right) = (self.eval(left), self.eval(right));
        // Comparing two collections of the same size walks them.
        if let (Ok(left), Ok(right)) = (&left, &right)
            && left.width() > 0
            && left.width() == right.width()
        {
            self.spend_on([left])?;
        }
        let may_short_circuit = |side: &Value| match operator {
            Operator::And => side.to_bool() != Ok(true),
            Operator::Or => side.to_bool() != Ok(false),
            _ => false,
        };
        if let (Ok(side), Err(_)) | (Err(_), Ok(side)) = (&left, &right)
            && may_short_circuit(side)
        {
            let unsure = Value::unsupported("an error beside `&&` or `||`, which only newer engines skip");
            return Ok(Value::unknown_from([side, &unsure]).typed(Type::Bool));
        }
        let (left, right) = (left?, right?);
        if (left.is_null() || right.is_null()) && may_short_circuit(&left) {
            return Err(Failure::Unsure("null beside `&&` or `||`"));
        }
        keeping_marks(binary(&left, operator, &right), &[left, right])
    }

    fn conditional(&mut self, condition: &'s Expr, then: &'s Expr, otherwise: &'s Expr) -> Evaluated {
        let Picker { value: condition, open_choice } =
            Picker::condition(self.scope, condition.span, self.eval(condition)?);
        if condition.as_unknown().is_some() {
            let results: Vec<Value> = [self.eval(then), self.eval(otherwise)].into_iter().flatten().collect();
            self.spend_on(&results)?;
            let types: Vec<Type> = results.iter().map(Value::ty).collect();
            let ty = if types.contains(&Type::Any) { Type::Any } else { unify(&types).unwrap_or(Type::Any) };
            return Ok(Value::unknown_from(results.iter().chain([&condition])).typed(ty).picked_at(open_choice));
        }
        let (chosen, other) = if condition.to_bool()? { (then, otherwise) } else { (otherwise, then) };
        let chosen = self.eval(chosen)?.marked(condition.marks);
        // The other branch only has a say in the type, and the engine ignores its errors.
        let Ok(other) = self.attempt(other) else { return Ok(chosen) };
        let branches = [chosen, other];
        let [chosen, other] = &branches;
        let convert = || {
            self.spend_on(&branches)?;
            chosen_branch(chosen.clone(), other)
        };
        let is_worth_caching = chosen.width() > WIDEST_RECOMPUTED;
        let result = if is_worth_caching { self.work.call_once("?", &branches, convert) } else { convert() };
        keeping_marks(result, std::slice::from_ref(chosen))
    }

    fn template(&mut self, parts: &'s [TemplatePart]) -> Evaluated {
        let mut pieces = Vec::new();
        for part in parts {
            match part {
                TemplatePart::Text(text) => pieces.push(text.as_str().into()),
                TemplatePart::UnsureText => pieces.push(Value::unsupported("a heredoc with directives or `~`")),
                TemplatePart::Value(expr) => pieces.push(self.eval(expr)?),
                TemplatePart::Loop(expr) => match self.eval(expr)? {
                    Value { data: Data::Seq(_, rounds), marks } => {
                        pieces.extend(rounds.iter().cloned());
                        // The marks of the loop count even if it has no rounds.
                        pieces.push(Value::from("").marked(marks));
                    }
                    unknown => pieces.push(unknown),
                },
            }
        }
        self.spend_on(&pieces)?;
        let parts: usize = pieces.iter().map(|piece| piece.summary().parts).sum();
        self.work.require_room(parts.saturating_mul(functions::TEXT_BYTES_IN_A_STEP))?;
        if pieces.iter().any(|piece| piece.as_unknown().is_some()) {
            return Ok(Value::unknown_from(&pieces).typed(Type::String));
        }
        let text = pieces.iter().map(Value::to_text).collect::<Evaluated<String>>()?;

        Ok(Value::from(text).marked(pieces.iter().map(|piece| piece.marks).collect()))
    }

    fn object(&mut self, items: &'s [(Expr, Expr)]) -> Evaluated {
        let items =
            items.iter().map(|(key, value)| Ok((self.eval(key)?, self.eval(value)?))).collect::<Evaluated<Vec<_>>>()?;
        self.work.spend(STEPS_FOR_AN_OBJECT)?;
        self.spend_on(items.iter().map(|(key, _)| key))?;
        if items.iter().any(|(key, _)| key.as_unknown().is_some()) {
            let inputs = items.iter().flat_map(|(key, value)| [key, value]);
            return Ok(Value::unknown_from(inputs).typed(Type::map(Type::Any)));
        }
        let marks = items.iter().map(|(key, _)| key.marks).collect();
        let entries = items.into_iter().map(|(key, value)| Ok((key.to_word()?, value)));
        Ok(Value::object(entries.collect::<Evaluated<Vec<_>>>()?).marked(marks))
    }

    fn splat(&mut self, source: &'s Expr, each: &'s Expr) -> Evaluated {
        let source = self.eval(source)?;
        let mut apply = |element: Value| self.with_bindings([(ELEMENT, element)], |this| this.eval(each));
        let result = match &source.data {
            Data::Seq(..) if source.has_unknown_size() => Value::unknown_from([&source]).typed(Type::list(Type::Any)),
            Data::Unknown(_) => {
                let sample = apply(source.unknown_part(None))?;
                let element = if source.ty().is_ordered() { sample.ty() } else { Type::Any };
                Value::unknown_from([&source, &sample]).typed(Type::list(element))
            }
            Data::Null(Type::List(_) | Type::Set(_) | Type::Tuple(_)) => {
                return Err(Failure::Error("a null list has no items"));
            }
            Data::Null(_) => Value::tuple([]),
            Data::Seq(kind, items) => {
                let results = items.iter().cloned().map(&mut apply).collect::<Evaluated<Vec<_>>>()?;
                match (kind, results.first()) {
                    (SeqKind::Tuple, _) => Value::tuple(results),
                    (_, Some(first)) => Value::list(first.ty(), results),
                    (SeqKind::List(element) | SeqKind::Set(element), None) => {
                        Value::list(apply(Value::unsupported("no item").typed(element.clone()))?.ty(), [])
                    }
                }
            }
            _ => Value::tuple([apply(source.clone())?]),
        };
        Ok(result.marked(source.marks))
    }

    fn for_expr(&mut self, body: &'s For) -> Evaluated {
        let collection = self.eval(&body.collection)?;
        let Rounds { rows, marks, undecided } = self.rounds(body, &collection, Some(&body.value))?;
        if !undecided.is_empty() {
            let results = rows.iter().flat_map(|(key, value)| key.iter().chain([value]));
            let ty = if body.key.is_some() { Type::map(Type::Any) } else { Type::list(Type::Any) };
            return Ok(Value::unknown_from(undecided.iter().chain(results)).typed(ty).marked(marks));
        }
        if body.key.is_none() {
            return Ok(Value::tuple(rows.into_iter().map(|(_, value)| value)).marked(marks));
        }
        self.work.spend(STEPS_FOR_AN_OBJECT)?;
        self.spend_on(rows.iter().flat_map(|(key, _)| key))?;
        let mut groups: BTreeMap<Word, Vec<Value>> = BTreeMap::new();
        for (key, value) in rows {
            groups.entry(key.unwrap_or_else(Value::null).to_word()?).or_default().push(value);
        }
        let entries = groups.into_iter().map(|(key, mut values)| {
            if body.grouped {
                Ok((key, Value::tuple(values)))
            } else if values.len() == 1 {
                Ok((key, values.swap_remove(0)))
            } else {
                Err(Failure::Error("two items give the same key"))
            }
        });
        Ok(Value::object(entries.collect::<Evaluated<Vec<_>>>()?).marked(marks))
    }

    /// The key of each round of an object `for`, in the order of its collection.
    pub fn keys_in_order(&mut self, body: &'s For) -> Evaluated<Vec<Value>> {
        let collection = self.eval(&body.collection)?;
        let Rounds { rows, marks, undecided } = self.rounds(body, &collection, None)?;
        let keys: Vec<Value> =
            rows.into_iter().filter_map(|(key, _)| key).map(|key| key.marked(marks & Marks::SECRET)).collect();
        let only_keys_are_unknown = undecided.len() == keys.iter().filter(|key| key.as_unknown().is_some()).count();
        if only_keys_are_unknown { Ok(keys) } else { Err(Failure::Unsure("a loop whose rounds are not known")) }
    }

    /// Runs the loop. Without `value`, only the keys are evaluated, and each row's value is null.
    fn rounds(&mut self, body: &'s For, collection: &Value, value: Option<&'s Expr>) -> Evaluated<Rounds> {
        let mut rounds = Rounds { rows: Vec::new(), marks: collection.marks, undecided: Vec::new() };
        let is_sample = collection.as_unknown().is_some();
        let pairs = if is_sample {
            // One round over an unknown item shows what else the result would depend on.
            rounds.undecided.push(collection.clone());
            vec![(collection.clone().typed(Type::Any), collection.unknown_part(None))]
        } else {
            collection.iterate()?
        };
        for (key, item) in pairs {
            self.work.spend(STEPS_FOR_A_ROUND)?;
            let key_binding = body.key_var.as_deref().map(|name| (name, key));
            let bindings = key_binding.into_iter().chain([(body.value_var.as_str(), item)]);
            let undecided_before = rounds.undecided.len();
            let result = self.with_bindings(bindings, |this| this.round(body, value, &mut rounds));
            // A failure counts only in a round that is sure to run.
            if !is_sample && rounds.undecided.len() == undecided_before {
                result?;
            }
        }
        Ok(rounds)
    }

    fn round(&mut self, body: &'s For, value: Option<&'s Expr>, rounds: &mut Rounds) -> Evaluated<()> {
        if let Some(filter) = &body.filter {
            let keep = self.eval(filter)?;
            rounds.marks |= keep.marks;
            if keep.as_unknown().is_some() {
                rounds.undecided.push(keep);
            } else if !keep.to_bool()? {
                return Ok(());
            }
        }
        let key = body.key.as_ref().map(|key| self.eval(key)).transpose()?;
        if let Some(key) = &key {
            rounds.marks |= key.marks;
            if key.as_unknown().is_some() {
                rounds.undecided.push(key.clone());
            }
        }
        let value = match value {
            Some(value) => self.eval(value)?,
            None => Value::null(),
        };
        rounds.rows.push((key, value));
        Ok(())
    }

    fn call(&mut self, name: &str, args: &'s [Expr], expand: bool) -> Evaluated {
        // These functions need their arguments as expressions.
        match (name, args) {
            ("try" | "can", _) if expand => return Err(Failure::Unsure("`try` with `...`")),
            ("try", _) => return self.first_success(args),
            ("can", [attempt]) => {
                return Ok(match self.attempt(attempt) {
                    Ok(value) if !value.is_wholly_known() => Value::unknown_from([&value]).typed(Type::Bool),
                    result => result.is_ok().into(),
                });
            }
            ("ceil" | "floor", [number]) if !expand => {
                let divide = if name == "ceil" { usize::div_ceil } else { usize::div_euclid };
                if let Some(rounded) = self.rounded_quotient(number, divide) {
                    return Ok(rounded);
                }
                if let Some(args) = number.call("log") {
                    let both = if name == "ceil" { functions::CEIL_OF_LOG } else { functions::FLOOR_OF_LOG };
                    return self.call(both, args, false);
                }
            }
            _ => {}
        }
        let mut values = self.eval_all(args)?;
        // Terraform refuses any other template, so a guard that spelled one out would stop every plan.
        if name == "templatestring" && !args.first().is_some_and(is_reference) {
            return keeping_marks(Err(Failure::Unsure("a `templatestring` whose template is no reference")), &values);
        }
        if expand && let Some(last) = values.pop() {
            self.work.spend(last.width())?;
            match &last.data {
                Data::Seq(_, items) => values.extend(items.iter().map(|item| item.clone().marked(last.marks))),
                Data::Unknown(_) => {
                    return Ok(Value::unknown_from(values.iter().chain([&last])).typed(functions::result_type(name)));
                }
                _ => return Err(Failure::Error("only a list can be expanded")),
            }
        }
        if let ("lookup", [map, key, default @ ..], [_, place, ..]) = (name, &mut values[..], args) {
            let picker = Picker::key(self.scope, place.span, map, key.clone(), self.is_catching || !default.is_empty());
            *key = picker.value;
            return Ok(self.call_with_values(name, values)?.picked_at(picker.open_choice));
        }
        self.call_with_values(name, values)
    }

    fn call_with_values(&self, name: &str, mut args: Vec<Value>) -> Evaluated {
        match (name, &mut args[..]) {
            // The engine fails on a byte-order mark, so nothing plans until the file is saved without it. We give the
            // value that it will have then.
            ("jsondecode", [text]) if !self.is_catching => {
                if let Some(clean) = text.as_str().and_then(|text| text.strip_prefix(BYTE_ORDER_MARK)) {
                    *text = Value::from(clean).marked(text.marks);
                }
            }
            // Where errors are caught, it matters whether the engine refuses a text that we can read.
            ("yamldecode", [text])
                if self.is_catching && text.as_str().is_some_and(functions::yaml::may_be_refused) =>
            {
                return keeping_marks(Err(Failure::Unsure("YAML that the engine may refuse")), &args);
            }
            _ => {}
        }
        let render = |template: &Expr, variables: &Entries| {
            Interpreter::new(&TemplateScope(variables), self.work).within_try(self.is_catching).eval(template)
        };
        let caller =
            Caller { scope: self.scope, work: self.work, is_catching: self.is_catching, render_template: &render };
        let result = self.scope.function(name, &args).unwrap_or_else(|| functions::call(name, &args, &caller));
        keeping_marks(result, &args)
    }

    /// `try(a, b, …)`.
    fn first_success(&mut self, attempts: &'s [Expr]) -> Evaluated {
        let mut candidates = Vec::new();
        for attempt in attempts {
            match self.attempt(attempt) {
                Ok(value) if value.is_wholly_known() && candidates.is_empty() => return Ok(value),
                // What is unknown to us may still fail for the engine.
                Ok(value) => candidates.push(value),
                Err(_) => {}
            }
        }
        if candidates.is_empty() {
            Err(Failure::Error("no argument of `try` succeeds"))
        } else {
            Ok(Value::unknown_from(&candidates))
        }
    }

    /// `ceil(a / b)` is exact for whole numbers even where the quotient is not.
    fn rounded_quotient(&mut self, quotient: &'s Expr, divide: fn(usize, usize) -> usize) -> Option<Value> {
        let ExprKind::Binary(left, Operator::Div, right) = &quotient.without_parentheses().kind else { return None };
        let (left, right) = (self.eval(left).ok()?, self.eval(right).ok()?);
        let (dividend, divisor) = (left.to_index().ok()?, right.to_index().ok().filter(|divisor| *divisor > 0)?);
        Some(Value::from(Number::from(divide(dividend, divisor))).marked(left.marks | right.marks))
    }
}

/// The variables that `templatefile` or `templatestring` passes to a template.
struct TemplateScope<'a>(&'a Entries);

impl Scope for TemplateScope<'_> {
    fn named(&self, expr: &Expr) -> Option<Evaluated> {
        let ExprKind::Root(name) = &expr.kind else { return None };
        self.0.get(name).cloned().map(Ok)
    }

    fn function(&self, name: &str, _: &[Value]) -> Option<Evaluated> {
        match name {
            // The first could render itself without end, and the second cannot see a mark on all the variables.
            "templatestring" | "issensitive" => Some(Err(Failure::Unsure("this function within a template"))),
            _ => None,
        }
    }
}

/// What the rounds of a `for` expression have given.
struct Rounds {
    /// A key, if the result is an object, and a value.
    rows: Vec<(Option<Value>, Value)>,
    marks: Marks,
    /// The unknown values that decide which rows there are.
    undecided: Vec<Value>,
}

/// Whether the expression is a name, with any attributes and indexes.
fn is_reference(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Root(_) | ExprKind::Bound(_) => true,
        ExprKind::Attr(inner, _) | ExprKind::Index(inner, _) => is_reference(inner),
        _ => false,
    }
}

/// Turns a result that we are unsure of into an unknown value, which keeps the marks and causes of its inputs.
fn keeping_marks(result: Evaluated, inputs: &[Value]) -> Evaluated {
    match result {
        Err(unsure @ Failure::Unsure(_)) => Ok(Value::unknown_from(inputs.iter().chain([&Value::failed(&unsure)]))),
        other => other,
    }
}
