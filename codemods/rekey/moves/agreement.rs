//! Merging the moves of several deployments that share a file.

use crate::base::address::{Address, Key, Move};
use crate::change::{Code, Decided, Refusal};
use crate::codemods::shared::Context;
use crate::instance::Instance;
use crate::moves::{Destination, PlacedMove};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;

/// The moves that one module instance needs.
pub struct Batch {
    pub destination: Destination,
    pub module_instance: Rc<Instance>,
    pub moves: Vec<Move>,
    /// The block is switched off there, so these moves give way to those of live deployments.
    pub is_optional: bool,
}

/// The other end of each move that is agreed so far, with the module instance that needs it.
#[derive(Default)]
struct Agreed {
    by_source: BTreeMap<(Destination, Address), (Address, Rc<Instance>)>,
    by_target: HashMap<(Destination, Address), (Address, Rc<Instance>)>,
}

/// One set of moves for each destination, in which no address is a source or a target twice.
/// The module instances whose moves are in it are taken out of `without_moves`.
pub fn agreed_moves(
    cx: &Context<'_>,
    mut batches: Vec<Batch>,
    without_moves: &mut BTreeSet<usize>,
) -> Decided<Vec<PlacedMove>> {
    batches.sort_by_key(|batch| batch.is_optional);
    let mut agreed = Agreed::default();
    for Batch { destination, module_instance, moves, is_optional } in batches {
        let clash = moves.iter().find_map(|own| Some((own, agreed.clash_with(destination, own)?)));
        if let Some((own, (theirs, other))) = clash {
            if is_optional {
                continue;
            }
            let (theirs, own) = (describe(cx, &theirs, other), describe(cx, own, &module_instance));
            let why = format!("no `moved` block can serve every deployment: {theirs}, but {own}");
            let next = "pass `--moves-script DIR` for one script per deployment; if one of them is not real, declare the others in `.tfcodemod.toml`";
            return Err(Refusal::new(Code::DeploymentsDisagree, why, next));
        }
        without_moves.remove(&module_instance.serial);
        for Move { from, to } in moves {
            agreed.by_target.insert((destination, to.clone()), (from.clone(), Rc::clone(&module_instance)));
            agreed.by_source.insert((destination, from), (to, Rc::clone(&module_instance)));
        }
    }
    agreed.into_moves()
}

impl Agreed {
    /// A move that shares just one of its ends with this one.
    fn clash_with(&self, destination: Destination, own: &Move) -> Option<(Move, &Instance)> {
        if let Some((to, other)) = self.by_source.get(&(destination, own.from.clone()))
            && *to != own.to
        {
            return Some((Move { from: own.from.clone(), to: to.clone() }, other));
        }
        let (from, other) = self.by_target.get(&(destination, own.to.clone()))?;
        if *from == own.from { None } else { Some((Move { from: from.clone(), to: own.to.clone() }, other)) }
    }

    fn into_moves(self) -> Decided<Vec<PlacedMove>> {
        let mut moves = Vec::new();
        for (source, (to, _)) in self.by_source {
            if source.1 == to {
                continue;
            }
            if self.by_target.contains_key(&source) {
                let why = format!(
                    "{} is both an old address and a new one, and the engine moves nothing away from an address that is still declared",
                    source.1
                );
                let next = "give the keys a prefix by hand, then run `tfcodemod moves --state FILE`";
                return Err(Refusal::new(Code::MoveConflict, why, next));
            }
            let (destination, from) = source;
            moves.push((destination, Move { from, to }));
        }
        Ok(moves)
    }
}

fn describe(cx: &Context<'_>, statement: &Move, module_instance: &Instance) -> String {
    let key = |address: &Address| address.last_key().map(Key::to_string).unwrap_or_default();
    let call = if module_instance.path.0.is_empty() { String::new() } else { format!("{} of ", module_instance.path) };
    format!("index {} is {} in {call}{}", key(&statement.from), key(&statement.to), cx.describe(module_instance))
}
