//! Tracing a list back to what names its items.

use super::followed_list::{
    Length, Search, has_names, holds_positions, is_written_in_place, never_holds_ids, reads_its_whole_list,
};
use super::interfaces::{is_declared_plainly, is_private_module, may_become_a_map, may_gain_a_twin};
use super::moving_blocks::advice_on_moves;
use super::origin::{Followed, Origin, OriginKind};
use super::prefixes::joined;
use super::reference_names::reference_names;
use super::site::Site;
use crate::base::address::BlockAddr;
use crate::base::limits::Fuel;
use crate::base::provider_facts::TEXT_ATTRIBUTES;
use crate::change::{Assumptions, Code, Refusal};
use crate::codemods::rekey::keys::choice::{KeySample, choose_key};
use crate::codemods::rekey::keys::item_reads::ListInUse;
use crate::codemods::rekey::keys::keying::{Keying, list_name};
use crate::codemods::rekey::keys::sample::{Need, items_of};
use crate::codemods::shared::switch::{count_of, is_switch, peel_switches};
use crate::codemods::shared::{Context, block_label};
use crate::eval::value::{Type, Value};
use crate::model::module::{Decl, Module, Name};
use crate::model::workspace::ModuleId;
use crate::syntax::{Expr, ExprKind, For};

/// The expressions that one trace may pass through.
const MOST_STEPS: usize = 200;

pub struct Traced<'a> {
    pub origin: Origin<'a>,
    /// The blocks with `count` that the items come from. They shift unless they are converted too.
    pub follows: Vec<(ModuleId, BlockAddr)>,
    pub assumptions: Assumptions,
}

/// Fails with what the user could do about it, where there is something. `has_moves` says that a guard will stop a
/// deployment that we have not seen.
pub fn trace<'a>(cx: &Context<'a>, list: &'a Expr, has_moves: bool) -> Result<Traced<'a>, Option<String>> {
    let fuel = Fuel::of(MOST_STEPS);
    let mut tracer = Tracer {
        cx,
        fuel: &fuel,
        follows: Vec::new(),
        assumptions: Assumptions::default(),
        advice: None,
        is_in_an_output: false,
        has_moves,
    };
    let sites: Vec<Site> = cx.module_instances().iter().map(Site::of).collect();
    match tracer.origin(cx.id, &sites, list) {
        Some(origin) if origin.all().into_iter().any(names_unknown_items) => {
            Ok(Traced { origin, follows: tracer.follows, assumptions: tracer.assumptions })
        }
        _ => Err(tracer.advice),
    }
}

fn names_unknown_items(origin: &Origin<'_>) -> bool {
    match &origin.kind {
        OriginKind::Written(items, _) => items.iter().any(|item| item.string().is_none()),
        other => matches!(other, OriginKind::Optional(_) | OriginKind::Follows(_) | OriginKind::FromAMap(_)),
    }
}

struct Tracer<'t, 'a> {
    cx: &'t Context<'a>,
    fuel: &'t Fuel,
    follows: Vec<(ModuleId, BlockAddr)>,
    assumptions: Assumptions,
    advice: Option<String>,
    /// What the output gets from its callers is then left as it is, since the old output still reads it.
    is_in_an_output: bool,
    has_moves: bool,
}

impl<'a> Tracer<'_, 'a> {
    /// `sites` are where module `id` evaluates the list.
    fn origin(&mut self, id: ModuleId, sites: &[Site], list: &'a Expr) -> Option<Origin<'a>> {
        let list = list.without_parentheses();
        if sites.is_empty() || !self.fuel.take_step() {
            return None;
        }
        if let Some(advice) = advice_on_moves(self.cx, self.cx.workspace.module(id), sites, list) {
            self.advice = Some(advice);
            return None;
        }
        // The ways that change the fewest declarations come first, but a keyed output reads better than a zipped one.
        let kind = self
            .written(id, list)
            .or_else(|| self.optional(id, list))
            .or_else(|| self.known(id, sites, list))
            .or_else(|| self.output(id, list))
            .or_else(|| self.follows(id, sites, list))
            .or_else(|| self.declared(id, sites, list))
            .or_else(|| self.computed(id, sites, list))?;
        Some(Origin { module: id, list, kind })
    }

    fn written(&self, id: ModuleId, list: &'a Expr) -> Option<OriginKind<'a>> {
        let ExprKind::Tuple(items) = &list.kind else { return None };
        // The rewrite has to find the comma after each item.
        let has_its_comma = |pair: &[Expr]| {
            self.cx.text(list.span.after(pair[0].span).before(pair[1].span)).trim_start().starts_with(',')
        };
        if !items.windows(2).all(has_its_comma) {
            return None;
        }
        Some(OriginKind::Written(items, reference_names(self.cx.workspace.module(id), items)?))
    }

    fn optional(&self, id: ModuleId, list: &'a Expr) -> Option<OriginKind<'a>> {
        let ExprKind::Splat { source, .. } = &list.kind else { return None };
        let (module, block) = (self.cx.workspace.module(id), Name::block_of(source)?);
        if is_switch(module, count_of(module, &block)?) {
            Some(OriginKind::Optional(block_label(&block).to_owned()))
        } else {
            None
        }
    }

    fn known(&self, id: ModuleId, sites: &[Site], list: &'a Expr) -> Option<OriginKind<'a>> {
        if !never_holds_ids(self.cx, id, sites, list) || holds_positions(self.cx, id, list, self.fuel) {
            return None;
        }
        Some(OriginKind::Known(self.keying_of(sites, list)?))
    }

    fn keying_of(&self, sites: &[Site], list: &'a Expr) -> Option<Keying<'a>> {
        let values: Vec<Value> = sites.iter().map(|site| site.value(self.cx, list)).collect();
        if values.iter().any(|value| value.ty().is_keyed() || value.is_null() || value.is_primitive()) {
            return None;
        }
        let lists: Vec<Vec<Value>> = values.iter().map(|value| items_of(value).unwrap_or_default()).collect();
        let samples = sites.iter().zip(&lists).map(|(site, items)| KeySample {
            module_instance: &site.instance,
            items,
            need: Need::NotDeployed,
            is_partial: false,
        });
        let declared = values.iter().map(Value::item_type).find(|ty| *ty != Type::Any).unwrap_or(Type::Any);
        let choice = choose_key(self.cx, &ListInUse::unread(list), &Vec::from_iter(samples), &declared).ok()?;
        Some(choice.keying)
    }

    fn follows(&mut self, id: ModuleId, sites: &[Site], list: &'a Expr) -> Option<OriginKind<'a>> {
        let mut search = Search {
            cx: self.cx,
            fuel: self.fuel,
            length: Length::Same,
            blocks: Vec::new(),
            may_repeat: false,
            argument: None,
            advice: None,
        };
        let found = search.known_list(id, sites, list);
        self.advice = self.advice.take().or(search.advice);
        let is_a_map = |site: &Site| site.value(self.cx, list).ty().is_keyed();
        let followed = found?;
        let argument =
            search.argument.filter(|(_, argument)| argument.value().is(followed) && is_written_in_place(followed));
        if sites.iter().any(is_a_map)
            || holds_positions(self.cx, id, followed, self.fuel)
            || (is_written_in_place(followed) && argument.is_none())
        {
            return None;
        }
        let keying = self.keying_of(sites, followed)?;
        if search.length == Length::Unproven {
            let (ids, names) = (list_name(list), list_name(followed));
            let why = format!("{names} has a name for each item of {ids} only for today's inputs");
            let refusal = Refusal::new(Code::CountAssumed, why, "pass `--unsafe` if it always will");
            self.assumptions.add(refusal, format!("{ids} never has more items than {names}"));
        }
        self.follows.extend(search.blocks);
        let can_be_zipped = search.length == Length::Same && !search.may_repeat && self.has_moves;
        Some(OriginKind::Follows(Followed { list: followed, keying, can_be_zipped, prefix: None, argument }))
    }

    fn output(&mut self, id: ModuleId, list: &'a Expr) -> Option<OriginKind<'a>> {
        let cx = self.cx;
        let (call, name) = list.member()?;
        let call = Name::block_of(call)?;
        let callee = cx.workspace.callee(id, &call)?;
        let output = cx.workspace.module(callee).get(&Name::Output(name.into()))?;
        if cx.workspace.module(id).block(&call)?.is_repeated() || !may_gain_a_twin(cx, callee, output) {
            return None;
        }
        // The engine evaluates the new output in every call of the module, whether or not it is read there.
        let inner_sites: Vec<Site> =
            cx.instances_on_routes(&cx.workspace.routes(callee)).iter().map(Site::of).collect();
        let was_in_an_output = std::mem::replace(&mut self.is_in_an_output, true);
        let inner = output.value("value").and_then(|value| self.origin(callee, &inner_sites, value));
        self.is_in_an_output = was_in_an_output;
        Some(OriginKind::Output(call, output, Box::new(inner?)))
    }

    /// A local or a variable.
    fn declared(&mut self, id: ModuleId, sites: &[Site], list: &'a Expr) -> Option<OriginKind<'a>> {
        let decl = self.cx.workspace.module(id).get(&Name::of(list)?).filter(|decl| is_declared_plainly(*decl))?;
        match decl.name {
            Name::Local(_) => Some(OriginKind::Local(decl, Box::new(self.origin(id, sites, decl.local_value()?)?))),
            Name::Variable(_) if !self.is_in_an_output && may_become_a_map(decl) => self.variable(id, sites, decl),
            _ => None,
        }
    }

    fn variable(&mut self, id: ModuleId, sites: &[Site], variable: Decl<'a>) -> Option<OriginKind<'a>> {
        let (workspace, name) = (self.cx.workspace, variable.name.last_word());
        if !is_private_module(self.cx, id) {
            let advice =
                format!("make `var.{name}` a map from names to ids by hand, since users that we cannot see may set it");
            self.advice = Some(advice);
            return None;
        }
        let mut arguments = Vec::new();
        for call in workspace.callers(id) {
            let block = workspace.module(call.caller).block(&call.block).filter(|decl| is_declared_plainly(*decl))?;
            let Some(argument) = block.attribute(name) else { continue };
            let callers = sites.iter().filter_map(Site::caller);
            let callers = callers.filter(|(site, block)| site.instance.module == call.caller && **block == call.block);
            let callers: Vec<Site> = callers.map(|(site, _)| site).collect();
            arguments.push((call, argument, self.origin(call.caller, &callers, argument.value())?));
        }
        let default = match variable.value("default").map(Expr::without_parentheses) {
            Some(list) => Some(Box::new(Origin { module: id, list, kind: self.written(id, list)? })),
            None => None,
        };
        Some(OriginKind::Variable(variable, default, arguments))
    }

    fn computed(&mut self, id: ModuleId, sites: &[Site], list: &'a Expr) -> Option<OriginKind<'a>> {
        let (cx, module) = (self.cx, self.cx.workspace.module(id));
        let mut origins =
            |lists: &'a [Expr]| lists.iter().map(|part| self.origin(id, sites, part)).collect::<Option<Vec<_>>>();
        match &list.kind {
            ExprKind::Conditional { condition, then, otherwise } => {
                // Two maps would get one type for all their items, where two lists get one for each position.
                let has_one_side = then.is_empty_collection() || otherwise.is_empty_collection();
                if !has_one_side && ![then, otherwise].iter().all(|branch| holds_only_strings(cx, sites, branch)) {
                    return None;
                }
                let branches = [self.origin(id, sites, then)?, self.origin(id, sites, otherwise)?];
                Some(OriginKind::Either(condition, Box::new(branches)))
            }
            ExprKind::For(body) if body.key.is_none() && !reads_its_whole_list(module, body) => {
                let walks_a_map = sites.iter().all(|site| site.value(cx, &body.collection).ty().is_keyed());
                match (&body.key_var, &body.filter) {
                    (Some(key), _) if walks_a_map && key != "_" => {
                        let keys = cx.build_call("keys", &[&body.collection]);
                        if has_names(cx, sites, keys) && !holds_positions(cx, id, keys, self.fuel) {
                            Some(OriginKind::FromAMap(body))
                        } else {
                            None
                        }
                    }
                    (None, None) => Some(OriginKind::Loop(body, Box::new(self.origin(id, sites, &body.collection)?))),
                    _ => None,
                }
            }
            ExprKind::Call { name, args, expand: false } => match (name.as_str(), &args[..]) {
                ("concat", [_, ..]) => {
                    // It converts lists of different types, which `merge` would not.
                    let converts = |site: &Site| {
                        let types: Vec<Type> = args.iter().map(|part| type_once_on(cx, module, site, part)).collect();
                        types.iter().all(|ty| matches!(ty, Type::List(_))) && types.iter().any(|ty| *ty != types[0])
                    };
                    if sites.iter().any(converts) { None } else { Some(joined(origins(args)?)) }
                }
                ("flatten", [Expr { kind: ExprKind::Tuple(parts), .. }]) if !parts.is_empty() => {
                    // It would also take apart an item that is a list itself.
                    let is_flat =
                        |part: Value| part.as_items().is_some() && part.children().all(|item| item.ty().is_primitive());
                    let are_flat = sites.iter().all(|site| parts.iter().all(|part| is_flat(site.value(cx, part))));
                    if are_flat { Some(joined(origins(parts)?)) } else { None }
                }
                ("flatten", [Expr { kind: ExprKind::For(outer), .. }]) => {
                    let ExprKind::For(inner) = &outer.value.kind else { return None };
                    let is_plain = |body: &For| body.key.is_none() && body.key_var.is_none() && body.filter.is_none();
                    let gives_pairs = is_plain(outer)
                        && is_plain(inner)
                        && !reads_its_whole_list(module, outer)
                        && !reads_its_whole_list(module, inner)
                        && outer.value_var != inner.value_var
                        && !inner.collection.mentions(&outer.value_var)
                        && matches!(inner.value.kind, ExprKind::Object(_) | ExprKind::Template(_));
                    if !gives_pairs {
                        return None;
                    }
                    let parts =
                        vec![self.origin(id, sites, &outer.collection)?, self.origin(id, sites, &inner.collection)?];
                    Some(OriginKind::NestedLoops([outer, inner], parts))
                }
                ("setproduct", [_, _, ..]) => Some(OriginKind::Product(origins(args)?)),
                ("compact" | "distinct" | "sort" | "toset", [_]) => {
                    self.advice = Some(format!("leave out `{name}`, after which no position shows whose item it is"));
                    None
                }
                _ => None,
            },
            _ => None,
        }
    }
}

/// The type of a list. `on ? [one(a[*].id)] : []` has none while it is off, but will hold a string.
fn type_once_on(cx: &Context<'_>, module: &Module, site: &Site, list: &Expr) -> Type {
    let is_text = |item: &Expr| match item.argument_of("one").map(|argument| &argument.kind) {
        Some(ExprKind::Splat { each, .. }) => each.member().is_some_and(|(_, name)| TEXT_ATTRIBUTES.contains(&name)),
        _ => false,
    };
    let ty = site.value(cx, list).ty();
    match &peel_switches(module, list).1.kind {
        ExprKind::Tuple(items) if ty == Type::list(Type::Any) && items.iter().all(is_text) => Type::list(Type::String),
        _ => ty,
    }
}

fn holds_only_strings(cx: &Context<'_>, sites: &[Site], list: &Expr) -> bool {
    sites.iter().all(|site| {
        let ty = site.value(cx, list).ty();
        ty.is_ordered() && ty.parts().iter().all(|part| **part == Type::String)
    })
}
