//! The edits to the locals, variables and outputs that a named list passes through.

use super::expressions::{Namer, Shape, indent_at};
use crate::base::address::BlockAddr;
use crate::base::names::first_free;
use crate::base::source::{Span, Word};
use crate::change::{Code, Decided, Refusal};
use crate::codemods::rekey::keys::{NAME_FIELD, Origin, OriginKind};
use crate::codemods::shared::{item_name, replace};
use crate::edit::{Edit, Hcl, Text};
use crate::eval::value::{Data, SeqKind, Type, Value};
use crate::model::module::{Decl, Name};
use crate::model::workspace::{ModuleId, variable_type};
use crate::syntax::{Attribute, ExprKind};

impl<'a> Namer<'_, 'a> {
    pub(super) fn local(
        &mut self,
        origin: &Origin<'a>,
        local: Decl<'a>,
        inner: &Origin<'a>,
        shape: Shape,
    ) -> Decided<Hcl> {
        let name = local.name.last_word();
        let attribute = local.attribute(name).ok_or_else(|| cannot_keep(inner))?;
        if !self.other_uses.keeps(origin.module, local) {
            self.name_in_place(attribute, inner, shape)?;
            return Ok(origin.list.into());
        }
        ensure_has_a_line(self, local, attribute, inner)?;
        let (new, named, plain) = self.new_local(name, inner)?;
        let indent = indent_at(self.cx, attribute.span);
        let text = Text::from(format!("{new} = ")).then(named);
        self.edits.push(Edit::new(attribute.span, text.then(format!("\n\n{indent}{name} = ")).then(plain)));
        Ok(Hcl::name(format!("local.{new}")))
    }

    /// Gives the list in a call's argument a name, so that it is still written only once.
    pub(super) fn moved_into_a_local(&mut self, id: ModuleId, call: Decl<'a>, argument: &Attribute) -> Hcl {
        let value = argument.value();
        let stem = format!("{}_{}", call.name.last_word(), argument.name);
        let name = self.new_name(id, Name::Local, &stem, (value.span, &value.into()));
        let reference = Hcl::name(format!("local.{name}"));
        let local = Text::from(format!("\n\nlocals {{\n  {name} = ")).then(value).then("\n}");
        self.edits.extend(call.span().map(|block| Edit::new(block.at_end(), local)));
        self.edits.push(Edit::new(argument.span, Text::from(argument.span.before(value.span)).then(reference.clone())));
        reference
    }

    /// The edit spans the whole argument, since another change may replace exactly its value.
    fn name_in_place(&mut self, attribute: &Attribute, value: &Origin<'a>, shape: Shape) -> Decided<()> {
        let text = self.in_place(attribute.span, std::slice::from_ref(value), shape)?;
        self.edits.push(Edit::new(attribute.span, text));
        Ok(())
    }

    /// A name for a new declaration, which is for this place and has this value. Changes that need the very same one
    /// share it.
    fn new_name(&mut self, id: ModuleId, kind: fn(Word) -> Name, stem: &str, (place, value): (Span, &Hcl)) -> String {
        let cx = self.cx;
        let (own, earlier) = ((place, value.plain(&cx.workspace.sources)), cx.run.memory.new_declarations.borrow());
        let name = first_free(stem, "_", |name| {
            let key = (id, kind(name.into()));
            let added = self.new_declarations.get(&key).or(earlier.get(&key));
            cx.workspace.module(id).get(&key.1).is_none() && added.is_none_or(|added| *added == own)
        });
        self.new_declarations.insert((id, kind(name.as_str().into())), own);
        name
    }

    /// The name and the value of a new local for the named list, and the expression that gives the plain list from that.
    fn new_local(&mut self, stem: &str, origin: &Origin<'a>) -> Decided<(String, Hcl, Hcl)> {
        let (cx, named) = (self.cx, self.named(origin, Shape::List)?);
        let name = self.new_name(origin.module, Name::Local, &format!("named_{stem}"), (origin.list.span, &named));
        let plain = Hcl::name(format!("local.{name}")).splat(format!(".{}", self.field));

        // A splat gives a tuple where the old value may have been a list, and a plan shows the difference.
        let old = cx.eval.value(&cx.eval.with_unknown_inputs(origin.module), origin.list);
        let is_a_tuple = |value: &Value| matches!(value.data, Data::Seq(SeqKind::Tuple, _));
        if is_a_tuple(&old) || gives_a_tuple(origin) || has_its_old_type(origin) {
            Ok((name, named, plain))
        } else if old.width() > 0 && !old.is_set() {
            Ok((name, named, Hcl::call("tolist", [plain])))
        } else {
            Err(cannot_keep(origin))
        }
    }

    pub(super) fn variable(&mut self, origin: &Origin<'a>, shape: Shape) -> Decided<Hcl> {
        let cx = self.cx;
        let OriginKind::Variable(variable, default, arguments) = &origin.kind else { return Ok(origin.list.into()) };
        for (_, attribute, argument) in arguments {
            self.name_in_place(attribute, argument, shape)?;
        }
        if let Some((attribute, default)) = variable.attribute("default").zip(default.as_deref()) {
            self.name_in_place(attribute, default, shape)?;
        }
        if let Some(old) = variable.value("type")
            && let Some(item) = old.argument_of("list").or(old.argument_of("set"))
        {
            let new = match shape {
                Shape::Map => Hcl::call("map", [item.into()]),
                Shape::List => {
                    let fields = [(NAME_FIELD.to_owned(), "string".into()), (self.field.to_owned(), item.into())];
                    Hcl::call("list", [Hcl::call("object", [Hcl::object(fields)])])
                }
            };
            self.edits.push(new.replacing(old.span));
        }
        let name = variable.name.last_word();
        for place in self.other_uses.of_variable(origin.module, *variable) {
            self.edits.extend(replace(cx, place, Hcl::name(format!("var.{name}")).splat(format!(".{}", self.field))));
        }
        let what = match shape {
            Shape::Map => "a map from names to items".to_owned(),
            Shape::List => format!("a list of `{{ {NAME_FIELD}, {} }}`", self.field),
        };
        let folder = cx.show_module(origin.module);
        self.notes
            .push(format!("the interface of {folder} changed: `var.{name}` is now {what}, in all its callers too"));
        Ok(origin.list.into())
    }

    pub(super) fn output(
        &mut self,
        call: &BlockAddr,
        output: Decl<'a>,
        inner: &Origin<'a>,
        shape: Shape,
    ) -> Decided<Hcl> {
        let (cx, old_name) = (self.cx, output.name.last_word());
        let (block, attribute) = output.span().zip(output.attribute("value")).ok_or_else(|| cannot_keep(inner))?;
        let value = if self.other_uses.keeps(inner.module, output) {
            let (new, named, plain) = self.new_local(old_name, inner)?;
            let local = Text::from(format!("\n\nlocals {{\n  {new} = ")).then(named).then("\n}");
            self.edits
                .push(Edit::new(attribute.span, Text::from(attribute.span.before(attribute.value().span)).then(plain)));
            self.edits.push(Edit::new(block.at_end(), local));
            Hcl::name(format!("local.{new}"))
        } else {
            self.named(inner, shape)?.fit_for_any_place(&cx.workspace.sources)
        };

        let stem = match (shape, &inner.kind) {
            (Shape::List, _) => format!("named_{old_name}"),
            (Shape::Map, OriginKind::Follows(followed)) => format!("{old_name}_by_{}", item_name(followed.list, &[])),
            (Shape::Map, _) => format!("{old_name}_by_name"),
        };
        let name = self.new_name(inner.module, Name::Output, &stem, (block, &value));
        let text = Text::from(format!("\n\noutput \"{name}\" {{\n  value = ")).then(value).then("\n}");
        self.edits.push(Edit::new(block.at_end(), text));
        let folder = cx.show_module(inner.module);
        self.notes.push(format!("the interface of {folder} changed: it has the new output `{name}`"));
        Ok(Hcl::name(format!("{call}.{name}")))
    }
}

/// Whether the list is a tuple for all inputs, and so is its named form.
fn gives_a_tuple(origin: &Origin<'_>) -> bool {
    match &origin.kind {
        OriginKind::Written(..) | OriginKind::FromAMap(_) | OriginKind::Loop(..) | OriginKind::NestedLoops(..) => true,
        OriginKind::Joined(parts) => origin.list.call("flatten").is_some() || parts.iter().any(gives_a_tuple),
        OriginKind::Local(_, inner) | OriginKind::Output(_, _, inner) | OriginKind::Prefixed(_, inner) => {
            gives_a_tuple(inner)
        }
        OriginKind::Optional(_) => true,
        // The instances of a block are a tuple, and so is the result of a loop.
        OriginKind::Follows(_) => {
            matches!(origin.list.kind, ExprKind::For(_))
                || origin.list.traversed().and_then(Name::block_of).is_some_and(|block| !block.is_module())
        }
        _ => false,
    }
}

/// Whether its named form is a list just where it was one itself.
fn has_its_old_type(origin: &Origin<'_>) -> bool {
    match &origin.kind {
        OriginKind::Variable(variable, ..) => matches!(variable_type(*variable), Some(Type::List(_))),
        OriginKind::Either(_, branches) => {
            branches.iter().all(|branch| gives_a_tuple(branch) || has_its_old_type(branch))
        }
        OriginKind::Local(_, inner) => has_its_old_type(inner),
        _ => false,
    }
}

/// `locals { a = … }` on one line has no room for a second local.
fn ensure_has_a_line(namer: &Namer<'_, '_>, local: Decl<'_>, attribute: &Attribute, inner: &Origin<'_>) -> Decided<()> {
    if local.span().is_some_and(|block| namer.cx.text(block.before(attribute.span)).contains('\n')) {
        return Ok(());
    }
    let why = "a local has to be added to a `locals` block that stands on one line";
    Err(Refusal::new(Code::FixedReference, why, "give its local a line of its own, and run again").at(inner.list.span))
}

fn cannot_keep(origin: &Origin<'_>) -> Refusal {
    let why = "other code reads the list too, and it might not keep its type once it carries the names of its items";
    let next = "give the block a list of its own, and run again";
    Refusal::new(Code::FixedReference, why, next).at(origin.list.span)
}
