//! The blocks that share a list, and the one change that converts them.

use super::evidence::{Evidence, is_off};
use super::guard::{self, Accepts, GuardedKeys, KeyOf, KnownGuards, place_guarded};
use super::inside::{Inside, PositionUse};
use super::keying::Keying;
use super::lookup::Base;
use super::pin::{Pins, stays_live};
use super::placement::{Pairs, Placed};
use super::spelling::Speller;
use super::test_references::ensure_no_test_refers_to;
use super::walk::{Numbering, Source, Walk, ensure_declared_once};
use super::{blast, distrust, state_check};
use crate::base::address::{BlockAddr, Key, position_in};
use crate::base::limits::MAX_SWITCHES;
use crate::base::wording::listed;
use crate::change::{Change, Code, Decided, Finding, Refusal};
use crate::codemods::Context;
use crate::codemods::switch::Guard;
use crate::edit::{Edit, Removed};
use crate::instance::Instance;
use crate::model::module::{Name, meta_reference};
use crate::model::references::Use;
use crate::model::settings::Positions;
use crate::moves::Protects;
use crate::syntax::{Expr, ExprKind};
use foldhash::{HashMap, HashSet};
use semver::Version;
use std::cell::{OnceCell, RefCell};
use std::collections::BTreeSet;
use std::rc::Rc;

pub struct Family<'a> {
    pub collection: &'a Expr,
    /// Walked through `keys()` or `values()`. A plain `length(map)` shows only in its value.
    pub is_map: bool,
    members: Vec<Member<'a>>,
    positions: OnceCell<HashMap<BlockAddr, usize>>,
    blocks: OnceCell<Rc<HashSet<BlockAddr>>>,
    /// Each instance of the module, by its serial, with an item taken out of the list.
    pub shortened: RefCell<HashMap<usize, Rc<Instance>>>,
}

pub struct Member<'a> {
    pub walk: Walk<'a>,
    /// Its own, then those of the blocks that it follows.
    pub guards: Vec<Guard<'a>>,
    /// Whether some items have no instance.
    pub is_filtered: bool,
}

/// Why a family cannot be converted as it stands.
pub enum Setback {
    All(Refusal),
    /// Each with its position in the family.
    Members(Vec<(usize, Refusal)>),
}

impl Member<'_> {
    pub fn block(&self) -> &BlockAddr {
        &self.walk.subject.block
    }

    pub fn parent(&self) -> Option<&BlockAddr> {
        if let Source::Block(parent) = &self.walk.source { Some(parent) } else { None }
    }

    pub fn is_position(&self, expr: &Expr) -> bool {
        meta_reference(expr) == Some(if self.walk.numbering.is_count() { ("count", "index") } else { ("each", "key") })
    }

    pub fn old_key(&self, position: usize) -> Key {
        if self.walk.numbering.is_count() { Key::Index(position) } else { Key::Name(position.to_string()) }
    }
}

impl<'a> Family<'a> {
    pub fn new(collection: &'a Expr, first: Member<'a>, is_map: bool) -> Self {
        let (positions, blocks, shortened) = Default::default();
        Self { collection, is_map, members: vec![first], positions, blocks, shortened }
    }

    pub fn add(&mut self, member: Member<'a>, walks_a_map: bool) {
        self.is_map |= walks_a_map;
        self.members.push(member);
        (self.positions, self.blocks, self.shortened) = Default::default();
    }

    pub fn member(&self, block: &BlockAddr) -> Option<&Member<'a>> {
        let index = || self.members.iter().enumerate().map(|(at, member)| (member.block().clone(), at)).collect();
        self.members.get(*self.positions.get_or_init(index).get(block)?)
    }

    pub fn members(&self) -> &[Member<'a>] {
        &self.members
    }

    pub fn blocks(&self) -> Rc<HashSet<BlockAddr>> {
        Rc::clone(self.blocks.get_or_init(|| Rc::new(self.members.iter().map(Member::block).cloned().collect())))
    }

    pub fn retain(&mut self, keep: impl FnMut(&Member<'a>) -> bool) {
        self.members.retain(keep);
        (self.positions, self.blocks, self.shortened) = Default::default();
    }

    /// Whether some member indexes the collection as it is, which a set does not allow.
    pub fn is_indexed(&self, cx: &Context<'a>) -> bool {
        let mut positions = self.members.iter().flat_map(|member| cx.uses.repetition_in(member.block()));
        positions.any(|place| {
            !place.in_try()
                && place.parent().and_then(Expr::lookup).is_some_and(|(list, _)| cx.module.same(list, self.collection))
        })
    }

    /// Whether an item that repeats in a list that we have not seen would change a value, and no guard would stop that.
    pub fn has_unguarded_repeats(&self, cx: &Context<'a>) -> bool {
        let reads_its_item = |place: &Use<'a>| {
            place
                .unwrapped()
                .parent()
                .and_then(Expr::lookup)
                .is_some_and(|(list, _)| cx.module.same(list, self.collection))
        };
        let counts_it = |place: &Use<'a>| place.last_step().passed_to("length").is_some();
        let shows_repeats = |member: &Member<'a>| {
            !cx.uses.repetition_in(member.block()).iter().all(reads_its_item)
                || cx.uses.of_block(member.block()).iter().any(counts_it)
        };
        let (moved, unmoved): (Vec<_>, Vec<_>) = self.members.iter().partition(|member| member.block().needs_moves());
        !moved.iter().any(|member| member.guards.is_empty()) && unmoved.into_iter().any(shows_repeats)
    }

    /// Runs `step` for each member, and blames all that it refuses.
    pub fn each<T>(&self, mut step: impl FnMut(usize, &Member<'a>) -> Decided<T>) -> Result<Vec<T>, Setback> {
        let mut refused = Vec::new();
        let results = self.members.iter().enumerate();
        let results = results.filter_map(|(at, member)| step(at, member).map_err(|why| refused.push((at, why))).ok());
        let passed = results.collect();
        if refused.is_empty() { Ok(passed) } else { Err(Setback::Members(refused)) }
    }

    pub fn plan(&self, cx: &Context<'a>) -> Result<Change, Setback> {
        self.each(|_, member| {
            ensure_declared_once(member.walk.decl)?;
            if member.guards.len() > MAX_SWITCHES {
                let why = "the switches of the blocks that it follows are more than tfcodemod's limit allows";
                return Err(Refusal::new(
                    Code::NotEvaluated,
                    why,
                    "count the list itself, under one condition, and run again",
                ));
            }
            let first_with_for_each =
                if member.block().is_module() { Version::new(0, 13, 0) } else { Version::new(0, 12, 6) };
            cx.require_engine("`for_each`", &first_with_for_each)
        })?;
        let evidence = Evidence::gather(cx, self).map_err(Setback::All)?;
        let speller = Speller { cx, family: self, evidence: &evidence };
        let uses = self.each(|_, member| Ok(speller.position_uses(member)))?;
        self.ensure_map_is_walked(&evidence, &uses).map_err(Setback::All)?;
        let pins = self.pins(cx, &evidence, &uses)?;
        let mut parts =
            self.each(|index, member| self.rewrite_member(&speller, member, &uses[index], pins.as_ref()))?;
        if let Some(((pins, first), (_, block))) = pins
            .as_ref()
            .zip(parts.first_mut())
            .zip(self.members.first().and_then(|member| member.walk.decl.occurrences().next()))
        {
            first.edits.push(pins.table(cx, block));
        }

        let removed = Removed::by(parts.iter().flat_map(|part| &part.edits));
        let guards = SharedGuards::new(cx, self);
        let converted = self.each(|index, member| {
            let part = &mut parts[index];
            part.edits.extend(self.rewrite_references(&speller, member, &removed)?);
            let (finding, placed) = self.move_member(cx, &evidence, member, part, &guards)?;
            cx.permit(&member.walk.subject, &part.edits)?;
            Ok((finding, placed))
        })?;
        let (mut findings, placed): (Vec<Finding>, Vec<Placed>) = converted.into_iter().unzip();
        placed.into_iter().for_each(|placed| placed.record(cx));
        pins.iter().for_each(|pins| pins.record(cx));
        let edits: Vec<Edit> = parts.into_iter().flat_map(|part| part.edits).collect();
        if let Some(first) = findings.first_mut() {
            first.notes.extend(unused_locals(cx, &edits));
        }
        Ok(Change { edits, findings })
    }

    /// A count that only borrows a map's size pairs instances with its keys by chance.
    fn ensure_map_is_walked(&self, evidence: &Evidence, uses: &[Vec<PositionUse<'a>>]) -> Decided<()> {
        let reads_map = uses
            .iter()
            .flatten()
            .any(|found| found.reads.as_ref().is_some_and(|reads| !matches!(reads.base, Base::Sibling(_))));
        let uses_position = uses.iter().flatten().any(|found| found.reads.is_none());
        let is_positional = |keys: &Vec<String>| {
            !keys.is_empty() && keys.iter().all(|key| position_in(key).is_some_and(|number| number < keys.len()))
        };
        if evidence.keying != Keying::MapKey {
            Ok(())
        } else if evidence.samples.iter().filter_map(|sample| sample.keys.as_ref()).any(is_positional) {
            Err(Refusal::new(
                Code::PositionalKey,
                "the keys of the map that it counts are positions themselves",
                "give that map real keys, and run again",
            ))
        } else if uses_position && !reads_map {
            let why = "it counts a map or a keyed block, but does not read it through `keys()` or `values()`, so nothing ties an instance to a key";
            Err(Refusal::new(Code::NoKey, why, "count the list that it reads, and run again"))
        } else {
            Ok(())
        }
    }

    fn pins(
        &self,
        cx: &Context<'a>,
        evidence: &Evidence,
        uses: &[Vec<PositionUse<'a>>],
    ) -> Result<Option<Pins>, Setback> {
        let is_pinnable =
            |found: &PositionUse<'a>| found.reads.is_none() && !stays_live(cx, &found.place, self.collection);
        let Some(needy) =
            uses.iter().position(|uses| cx.settings.positions == Positions::Pin && uses.iter().any(is_pinnable))
        else {
            return Ok(None);
        };
        let table = || {
            let mut pins = Pins::new(cx, self.collection)?;
            for sample in &evidence.samples {
                sample
                    .keys
                    .iter()
                    .flatten()
                    .enumerate()
                    .try_for_each(|(number, key)| pins.add(cx, &sample.site, key, number))?;
            }
            Ok(Some(pins))
        };
        table().map_err(|refusal| Setback::Members(vec![(needy, refusal)]))
    }

    fn rewrite_member(
        &self,
        speller: &Speller<'_, 'a>,
        member: &Member<'a>,
        uses: &[PositionUse<'a>],
        pins: Option<&Pins>,
    ) -> Decided<Inside> {
        let reads_item = uses.iter().any(|found| found.reads.as_ref().is_some_and(|reads| reads.base == Base::Items));
        speller.needs_filter(member)?;
        let (edits, each_value) = speller.for_each(member, reads_item)?;
        let mut inside = speller.rewrite_inside(member, uses, each_value, pins)?;
        if speller.cx.settings.positions == Positions::Skip && !inside.shifting.is_empty() {
            let why = format!(
                "it uses its position in {}, and `--positions skip` leaves such blocks alone",
                listed(&inside.shifting, 6)
            );
            return Err(Refusal::new(
                Code::PositionNeeded,
                why,
                "use `--positions pin` or `keep`, or put these values into the items",
            ));
        }
        inside.edits.extend(edits);
        Ok(inside)
    }

    fn rewrite_references(
        &self,
        speller: &Speller<'_, 'a>,
        member: &Member<'a>,
        removed: &Removed,
    ) -> Decided<Vec<Edit>> {
        ensure_no_test_refers_to(speller.cx, member.block())?;
        let mut edits = speller.rewrite_callers_imports(member)?;
        for reference in speller.cx.uses.of_block(member.block()) {
            let heir = reference
                .owner()
                .and_then(|owner| self.member(&owner))
                .filter(|heir| matches!(heir.walk.numbering, Numbering::Inherited));
            let passes_keys_on = heir.is_some_and(|heir| {
                heir.parent() == Some(member.block()) && is_walked_by(speller.cx, heir, reference.node)
            });
            if !passes_keys_on && !removed.holds(reference.node.span) {
                edits.extend(speller.rewrite_reference(member, reference)?);
            }
        }
        Ok(edits)
    }

    fn move_member(
        &self,
        cx: &Context<'a>,
        evidence: &Evidence,
        member: &Member<'a>,
        inside: &Inside,
        guards: &SharedGuards,
    ) -> Decided<(Finding, Placed)> {
        let mut assumptions = evidence.assumptions.clone();
        evidence.check_count(cx, member, &mut assumptions)?;
        for sample in &evidence.samples {
            state_check::check(cx, self, evidence, member, sample)?;
            distrust::ensure_trusted(cx, self, member.block(), &sample.site)?;
        }
        let pairs_at = |site: &Rc<Instance>| {
            let keys = evidence.keys_at(cx, self, site)?.into_iter().enumerate();
            Some(keys.map(|(position, key)| (member.old_key(position), Key::Name(key))).collect::<Pairs>())
        };
        let keys_at = |site: &Rc<Instance>| evidence.keys_at(cx, self, site);
        let keys = |protects, switches| GuardedKeys {
            protects,
            switches,
            list: Some(self.collection),
            key: KeyOf::Item(evidence.keying.clone()),
            accepts: Accepts::of_moves(cx),
            keys_at: &keys_at,
        };
        let keys_for = |placed: &Placed| keys(Protects::Moves, guards.switches_for(cx, member, placed));
        let is_off = |site: &Rc<Instance>| is_off(cx, site, &member.guards);
        let mut placed =
            place_guarded(cx, member.block(), &pairs_at, &is_off, &keys_for, &guards.known, &mut assumptions)?;
        if !inside.pinned.is_empty() && !member.block().needs_moves() {
            let pinned = GuardedKeys { accepts: Accepts::SeenLists, ..keys(Protects::PinnedPositions, &member.guards) };
            placed.guards = guard::guard_pins(cx, member.block(), &pinned)?;
        }
        let what = if member.walk.numbering.is_count() {
            "`count` becomes `for_each`, keyed by"
        } else {
            "its position keys give way to"
        };
        let mut finding = member.walk.subject.fixed(Code::Converted, format!("{what} {}", evidence.keying.describe()));
        finding.assumptions = assumptions.settle(cx)?;
        placed.describe_in(&mut finding);
        finding.deployments = evidence.samples.iter().filter_map(|sample| sample.site.deployment).collect();
        let mut seen = HashSet::default();
        finding.keys = evidence
            .samples
            .iter()
            .flat_map(|sample| sample.keys.iter().flatten())
            .filter(|key| seen.insert(*key))
            .cloned()
            .collect();
        if evidence.samples.iter().any(|sample| sample.is_from_state) {
            finding.notes.push(
                "the keys are read from the state, which is right unless the provider changed how they are spelled"
                    .to_owned(),
            );
        }
        if !inside.shifting.is_empty() {
            finding.code = Code::PositionRemains;
            finding.shifting.clone_from(&inside.shifting);
            finding.next_step =
                Some("to stop that, use `--positions pin`, or put these values into the items".to_owned());
        }
        let settled: Vec<String> =
            inside.pinned.iter().filter(|argument| !inside.shifting.contains(argument)).cloned().collect();
        finding.blast_radius = blast::before_and_after(cx, self, member, evidence, &settled);
        Ok((finding, placed))
    }
}

/// Lets the members share one guard where they can.
struct SharedGuards {
    known: KnownGuards,
    /// Those of each member that needs moves.
    switches: HashSet<Vec<(String, bool)>>,
}

impl SharedGuards {
    fn new(cx: &Context<'_>, family: &Family<'_>) -> Self {
        let moved = family.members().iter().filter(|member| member.block().needs_moves());
        Self {
            known: KnownGuards::default(),
            switches: moved.map(|member| guard::spelled(cx, &member.guards)).collect(),
        }
    }

    /// A member that has fewer of the switches is on whenever this one is, so its guard serves both.
    fn switches_for<'m, 'a>(&self, cx: &Context<'a>, member: &'m Member<'a>, placed: &Placed) -> &'m [Guard<'a>] {
        let own = &member.guards[..];
        if !placed.without_moves.is_empty() {
            return own;
        }
        let mut fewest_first = [&own[..0]].into_iter().chain((1..own.len()).flat_map(|length| own.windows(length)));
        fewest_first.find(|some| self.switches.contains(&guard::spelled(cx, some))).unwrap_or(own)
    }
}

/// Whether `reference` is the very block that `heir` takes its keys from.
fn is_walked_by(cx: &Context<'_>, heir: &Member<'_>, reference: &Expr) -> bool {
    let inner = crate::codemods::switch::peel_guards(cx.module, heir.walk.attribute.value()).1.bare();
    match &inner.kind {
        ExprKind::For(body) => body.collection.bare().is(reference),
        _ => inner.is(reference),
    }
}

fn unused_locals(cx: &Context<'_>, edits: &[Edit]) -> Vec<String> {
    let removed = Removed::by(edits);
    let words =
        edits.iter().flat_map(|edit| cx.text(edit.span).split(|c: char| !c.is_alphanumeric() && !"_-".contains(c)));
    let unused = words.collect::<BTreeSet<&str>>().into_iter().filter(|word| {
        let uses = cx.module.get(&Name::Local((*word).into())).map_or(&[][..], |decl| cx.uses.of(decl.name));
        !uses.is_empty() && uses.iter().all(|place| removed.holds(place.node.span))
    });
    unused.map(|name| format!("`local.{name}` is now unused, and can be deleted")).collect()
}
