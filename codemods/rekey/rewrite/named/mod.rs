//! Making a list of ids carry the names of its items, in each declaration that it passes through.
//!
//! It becomes a map from names to ids. Where its order is read, it becomes a list of `{ name, id }` instead.

mod declarations;
mod expressions;
mod other_uses;

use crate::base::source::Span;
use crate::change::{Code, Decided, Refusal};
use crate::codemods::rekey::keys::{Origin, OriginKind};
use crate::codemods::shared::Context;
use crate::edit::{Edit, Hcl};
pub use expressions::Shape;
use expressions::{Namer, NewDeclarations};
use other_uses::OtherUses;

/// A list as it is once it carries its names.
pub struct NamedList {
    /// What takes the place of the list.
    pub text: Hcl,
    pub shape: Shape,
    /// The attribute that holds the item in a list.
    pub field: &'static str,
    /// Whether `text` is only a reference.
    pub is_a_name: bool,
    /// The edits to the declarations that it passes through.
    pub edits: Vec<Edit>,
    /// One for each variable or output that changes.
    pub notes: Vec<String>,
    new_declarations: NewDeclarations,
}

impl NamedList {
    /// `is_own` tells the text that the caller replaces, so that the references in it need not keep their meaning.
    pub fn of<'a>(
        cx: &Context<'a>,
        origin: &Origin<'a>,
        is_own: &dyn Fn(Span) -> bool,
        order_is_read: bool,
    ) -> Decided<Self> {
        let other_uses = OtherUses::find(cx, origin, is_own)?;
        let shape = if order_is_read || other_uses.read_the_order() { Shape::List } else { Shape::Map };
        let comes_from_a_map = origin.all().iter().any(|part| matches!(part.kind, OriginKind::FromAMap(_)));
        let field = if comes_from_a_map { "value" } else { "id" };
        let mut namer = Namer {
            cx,
            other_uses: &other_uses,
            field,
            edits: Vec::new(),
            notes: Vec::new(),
            new_declarations: NewDeclarations::default(),
        };
        let text = namer.named(origin, shape)?.fit_for_any_place(&cx.workspace.sources);
        let is_a_name =
            matches!(origin.kind, OriginKind::Local(..) | OriginKind::Variable(..) | OriginKind::Output(..));
        let named = Self {
            text,
            shape,
            field,
            is_a_name,
            edits: namer.edits,
            notes: namer.notes,
            new_declarations: namer.new_declarations,
        };
        named.ensure_no_clash(cx)?;
        Ok(named)
    }

    /// Two changes may share an edit, but not want two different ones in one place.
    fn ensure_no_clash(&self, cx: &Context<'_>) -> Decided<()> {
        let earlier = cx.run.memory.named_lists.borrow();
        for (position, edit) in self.replacements().enumerate() {
            let text = edit.text.plain(&cx.workspace.sources);
            let own = self.replacements().take(position).find(|other| other.span == edit.span);
            let other =
                own.map(|own| own.text.plain(&cx.workspace.sources)).or_else(|| earlier.get(&edit.span).cloned());
            if other.is_some_and(|other| other != text) {
                let why = "a list that it shares with another block would have to carry its names in two ways";
                let next = "give each of the two a list of its own, and run again";
                return Err(Refusal::new(Code::FixedReference, why, next).at(edit.span));
            }
        }
        Ok(())
    }

    /// Call it once the change is admitted.
    pub fn record(&self, cx: &Context<'_>) {
        let texts = self.replacements().map(|edit| (edit.span, edit.text.plain(&cx.workspace.sources)));
        cx.run.memory.named_lists.borrow_mut().extend(texts);
        cx.run.memory.new_declarations.borrow_mut().extend(self.new_declarations.clone());
    }

    fn replacements(&self) -> impl Iterator<Item = &Edit> {
        self.edits.iter().filter(|edit| !edit.span.is_empty())
    }
}
