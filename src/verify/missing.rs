//! The moves that a failing plan seems to lack.

use super::plan::ResourceChange;
use crate::base::address::{Address, Move};
use crate::base::limits::Fuel;
use crate::model::state::parse_address;
use serde_json::Value as Json;

/// Each destroy is compared with each create. Past this many values, nothing is suggested.
const MOST_VALUES_COMPARED: usize = 20_000_000;

struct Candidate<'a> {
    own: &'a ResourceChange,
    address: Address,
    /// The positions of those on the other side that fit it.
    fitting: Vec<usize>,
}

impl Candidate<'_> {
    /// The one that fits, or else the one of its own block that does.
    fn partner(&self, others: &[Self]) -> Option<usize> {
        let is_sibling = |at: &&usize| others[**at].address.blocks().eq(self.address.blocks());
        let mut found = self.fitting.iter().filter(|at| self.fitting.len() == 1 || is_sibling(at));
        found.next().copied().filter(|_| found.next().is_none())
    }
}

/// Each destroy and create that fit each other and nothing else.
pub fn missing_moves(offenders: &[&ResourceChange]) -> Vec<Move> {
    let with = |wanted: &str| -> Vec<Candidate<'_>> {
        let found = offenders.iter().filter(|own| own.action.as_deref() == Some(wanted));
        found
            .filter_map(|own| Some(Candidate { own, address: parse_address(&own.address)?, fitting: Vec::new() }))
            .collect()
    };
    let (mut destroyed, mut created, fuel) = (with("destroy"), with("create"), Fuel::of(MOST_VALUES_COMPARED));
    for (gone_at, gone) in destroyed.iter_mut().enumerate() {
        let before = &gone.own.change["before"];
        for (new_at, new) in created.iter_mut().enumerate() {
            if gone.own.kind == new.own.kind && is_within(&new.own.change["after"], before, &fuel) {
                gone.fitting.push(new_at);
                new.fitting.push(gone_at);
            }
            if !fuel.take_step() {
                return Vec::new();
            }
        }
    }
    let pair = |(at, gone): (usize, &Candidate<'_>)| {
        let new = Some(&created[gone.partner(&created)?]).filter(|new| new.partner(&destroyed) == Some(at))?;
        Some(Move { from: gone.address.clone(), to: new.address.clone() })
    };
    destroyed.iter().enumerate().filter_map(pair).collect()
}

/// Whether all that is known of a new object holds for an old one.
fn is_within(planned: &Json, old: &Json, fuel: &Fuel) -> bool {
    match (planned, old) {
        _ if !fuel.take_step() => false,
        (Json::Null, _) => true,
        (Json::Object(fields), _) => fields.iter().all(|(name, value)| is_within(value, &old[name], fuel)),
        (Json::Array(items), Json::Array(old)) => {
            items.len() == old.len() && items.iter().zip(old).all(|(item, old)| is_within(item, old, fuel))
        }
        _ => planned == old,
    }
}
