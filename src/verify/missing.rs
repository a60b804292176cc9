//! The moves that a failing plan seems to lack.

use super::change::ResourceChange;
use crate::base::address::{Address, Move};
use crate::base::limits::Fuel;
use crate::model::state::parse_address;
use serde_json::Value as Json;

/// Each destroy is compared with each create. Past this many values, nothing is suggested.
const MOST_VALUES_COMPARED: usize = 20_000_000;

/// A destroy or a create, which may be one half of a move.
struct Candidate<'a> {
    resource: &'a ResourceChange,
    address: Address,
    /// The positions of the candidates for the other half whose values fit.
    fitting: Vec<usize>,
}

impl Candidate<'_> {
    /// The only candidate that fits. If several do, the only one of them that belongs to the same block.
    fn partner(&self, others: &[Self]) -> Option<usize> {
        if let [only] = self.fitting[..] {
            return Some(only);
        }
        let mut siblings = self.fitting.iter().filter(|at| others[**at].address.blocks().eq(self.address.blocks()));
        match (siblings.next(), siblings.next()) {
            (Some(only), None) => Some(*only),
            _ => None,
        }
    }
}

fn candidates<'a>(offenders: &[&'a ResourceChange], action: &str) -> Vec<Candidate<'a>> {
    let with_action = offenders.iter().filter(|resource| resource.action.as_deref() == Some(action));
    with_action
        // A deposed object shares its address with a live one, which a move would take along.
        .filter(|resource| resource.deposed.is_none())
        .filter_map(|resource| {
            Some(Candidate { resource, address: parse_address(&resource.address)?, fitting: Vec::new() })
        })
        .collect()
}

/// A move for each destroy and create that fit each other and nothing else.
pub fn missing_moves(offenders: &[&ResourceChange]) -> Vec<Move> {
    let mut destroyed = candidates(offenders, "destroy");
    let mut created = candidates(offenders, "create");
    let fuel = Fuel::of(MOST_VALUES_COMPARED);
    for (old_at, old) in destroyed.iter_mut().enumerate() {
        let before = &old.resource.change["before"];
        for (new_at, new) in created.iter_mut().enumerate() {
            if old.resource.kind == new.resource.kind && values_fit(&new.resource.change["after"], before, &fuel) {
                old.fitting.push(new_at);
                new.fitting.push(old_at);
            }
            if !fuel.take_step() {
                return Vec::new();
            }
        }
    }
    let mut moves = Vec::new();
    for (old_at, old) in destroyed.iter().enumerate() {
        if let Some(new_at) = old.partner(&created)
            && created[new_at].partner(&destroyed) == Some(old_at)
        {
            moves.push(Move { from: old.address.clone(), to: created[new_at].address.clone() });
        }
    }
    moves
}

/// Whether all that is known of a new object holds for an old one.
fn values_fit(planned: &Json, old: &Json, fuel: &Fuel) -> bool {
    if !fuel.take_step() {
        return false;
    }
    match (planned, old) {
        (Json::Null, _) => true,
        (Json::Object(fields), _) => fields.iter().all(|(name, value)| values_fit(value, &old[name], fuel)),
        (Json::Array(items), Json::Array(old)) => {
            items.len() == old.len() && items.iter().zip(old).all(|(item, old)| values_fit(item, old, fuel))
        }
        _ => planned == old,
    }
}
