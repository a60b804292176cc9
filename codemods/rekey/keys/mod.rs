//! The second stage: what a family's lists hold in each deployment, and which key serves them all.

mod candidates;
mod choice;
mod compare;
mod conventions;
mod count_check;
mod distrust;
mod documents;
mod family_keys;
mod given_key;
mod item_parts;
mod item_reads;
mod key_expr;
mod key_plan;
mod keying;
mod list_shape;
mod lookups;
mod member_check;
mod sample;
mod sample_policy;
mod state_arguments;
mod state_check;
mod state_items;

pub use choice::{KeySample, choose_key, sensitive_refusal};
pub use compare::contradicts;
pub use conventions::names_a_secret;
pub use distrust::find_contradictions;
pub use family_keys::{key_lists, plans_keyed_by};
pub use item_reads::ListInUse;
pub use key_expr::{KeyExpr, POSITION};
pub use key_plan::KeyPlan;
pub use keying::{Choice, Keying, LoopNames, access, list_name};
pub use lookups::{Base, IndexedList, resolve_indexed_list};
pub use member_check::check_member;
pub use sample::{Need, items_of};
pub use state_arguments::configured_arguments;
