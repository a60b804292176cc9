//! The references to a traced local or variable that must go on reading the plain list.

use crate::base::source::Span;
use crate::change::{Code, Decided, Refusal};
use crate::codemods::rekey::keys::{Origin, OriginKind};
use crate::codemods::rekey::recognise::ListReaders;
use crate::codemods::shared::switch::is_switch;
use crate::codemods::shared::{Context, in_json_refusal};
use crate::eval::value::Type;
use crate::model::module::Decl;
use crate::model::references::{Use, Uses};
use crate::model::workspace::{ModuleId, variable_type};
use foldhash::{HashMap, HashSet};

/// A module, and the number of a declaration in it.
type DeclId = (ModuleId, usize);

#[derive(Default)]
pub struct OtherUses<'a> {
    /// The locals and outputs that keep their value, and get it from a new local.
    kept: HashSet<DeclId>,
    of_variables: HashMap<DeclId, Vec<Use<'a>>>,
}

impl<'a> OtherUses<'a> {
    pub fn find(cx: &Context<'a>, origin: &Origin<'a>, is_own: &dyn Fn(Span) -> bool) -> Decided<Self> {
        ensure_is_replaced(origin, is_own)?;
        let all = origin.all();
        // The old output stays, and with it the references that it holds.
        let outputs = all.iter().filter(|part| matches!(part.kind, OriginKind::Output(..)));
        let staying: Vec<Span> = outputs.flat_map(|output| output.parts()).map(|inner| inner.list.span).collect();
        let traced: HashSet<Span> =
            all.iter().map(|part| part.list.span).filter(|span| !staying.contains(span)).collect();
        let is_other = |id: ModuleId, place: &&Use<'a>| {
            let span = place.node.span;
            !traced.contains(&span) && !is_own(span) && !is_only_counted(cx, id, place)
        };

        let (mut found, mut uses) = (Self::default(), HashMap::default());
        for part in all {
            let id = part.module;
            let mut others = |decl: Decl<'a>| -> Vec<Use<'a>> {
                let uses = uses.entry(id).or_insert_with(|| Uses::new(cx.workspace.module(id)));
                uses.of(decl.name).iter().filter(|place| is_other(id, place)).cloned().collect()
            };
            match &part.kind {
                OriginKind::Local(local, _) if !others(*local).is_empty() || is_read_out_of_sight(cx, id, *local) => {
                    found.kept.insert((id, local.number));
                }
                OriginKind::Variable(variable, ..) => {
                    let others = others(*variable);
                    ensure_can_read_the_ids(cx, part, *variable, &others, is_own)?;
                    found.of_variables.insert((id, variable.number), others);
                }
                OriginKind::Output(_, output, inner) if !is_repeatable(inner) => {
                    found.kept.insert((inner.module, output.number));
                }
                _ => {}
            }
        }
        Ok(found)
    }

    pub fn read_the_order(&self) -> bool {
        !self.kept.is_empty() || self.of_variables.values().any(|uses| !uses.is_empty())
    }

    pub fn keeps(&self, id: ModuleId, decl: Decl<'_>) -> bool {
        self.kept.contains(&(id, decl.number))
    }

    pub fn of_variable(&self, id: ModuleId, variable: Decl<'_>) -> &[Use<'a>] {
        self.of_variables.get(&(id, variable.number)).map_or(&[], Vec::as_slice)
    }
}

/// A list that stays where it is, as within a local that holds the count, may name declarations but not compute.
fn ensure_is_replaced(origin: &Origin<'_>, is_own: &dyn Fn(Span) -> bool) -> Decided<()> {
    if origin.list.is_built() {
        return origin.parts().into_iter().try_for_each(|part| ensure_is_replaced(part, is_own));
    }
    if is_own(origin.list.span) || is_repeatable(origin) || matches!(origin.kind, OriginKind::Variable(..)) {
        return Ok(());
    }
    let why =
        "its list is written twice, once for the count and once for the items, and only one could carry the names";
    let next = "put the list in a local of its own, and run again";
    Err(Refusal::new(Code::FixedReference, why, next).at(origin.list.span))
}

/// Whether a second output can be written beside the first without copying any item.
fn is_repeatable(origin: &Origin<'_>) -> bool {
    use OriginKind::*;
    matches!(origin.kind, Known(_) | Optional(_) | Follows(_) | FromAMap(_) | Local(..) | Output(..))
}

/// The length stays the same. A block that counts it may still be converted in another way, and then reads its items.
fn is_only_counted(cx: &Context<'_>, id: ModuleId, place: &Use<'_>) -> bool {
    place.passed_to("length").is_some()
        && (!place.is_in("count") || is_switch(cx.workspace.module(id), place.attribute.value()))
}

/// Whether a test, or text that Terragrunt adds, may read the local.
fn is_read_out_of_sight(cx: &Context<'_>, id: ModuleId, local: Decl<'_>) -> bool {
    let reference = format!("local.{}", local.name.last_word());
    let mut deployments = cx.workspace.deployments_of(id).iter().map(|own| cx.workspace.deployment(*own));
    cx.workspace.module(id).tests.iter().any(|test| test.source.text.contains(&reference))
        || deployments.any(|deployment| deployment.overlay.text.contains(&reference))
}

/// Refuses unless `var.NAME[*].id` can take the place of each of these references.
fn ensure_can_read_the_ids<'a>(
    cx: &Context<'a>,
    origin: &Origin<'a>,
    variable: Decl<'a>,
    others: &[Use<'a>],
    is_own: &dyn Fn(Span) -> bool,
) -> Decided<()> {
    let Some(first) = others.first() else { return Ok(()) };
    if let Some(place) = others.iter().find(|place| place.file.dialect.is_json) {
        return Err(in_json_refusal(place));
    }
    // The keys and guards of other blocks are worked out from the variable as it is today.
    let module = cx.workspace.module(origin.module);
    let readers = ListReaders::new(module, [origin.list]);
    let decides_other_instances = module.blocks().any(|(block, decl)| {
        let repetition = decl.attribute("count").or(decl.attribute("for_each"));
        let is_a_member = repetition.is_some_and(|repetition| is_own(repetition.value().span));
        let passed_on = if block.is_module() { decl.arguments() } else { Vec::new() };
        let mut values =
            repetition.map(|own| own.value()).into_iter().chain(passed_on.into_iter().map(|(_, value)| value));
        !is_a_member && values.any(|value| readers.is_read_by(value))
    });
    if decides_other_instances || !matches!(variable_type(variable), Some(Type::List(_))) {
        let name = variable.name.last_word();
        let why = format!("`var.{name}` would have to carry the names of its items, and other code reads it as it is");
        let next = "let that code read a variable of its own, or make it a map by hand, and run again";
        return Err(Refusal::new(Code::FixedReference, why, next).at(first.span()));
    }
    Ok(())
}
